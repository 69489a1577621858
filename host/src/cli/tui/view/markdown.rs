//! The shared Markdown tree, written to a sheet.

use ratatui::style::Style;
use shared::markdown::{Kind, Node};

use super::{
    ACCENT, BOLD, DIM, PLAIN,
    paragraph::Body,
    sheet::Sheet,
    table::{self, Cell},
};

impl Sheet {
    pub fn markdown(&mut self, nodes: &[Node]) {
        self.nodes(nodes, PLAIN, true);
    }

    /// With `spaced`, an empty line parts the blocks.
    fn nodes(&mut self, nodes: &[Node], style: Style, spaced: bool) {
        for (index, node) in nodes.iter().enumerate() {
            if spaced && index > 0 {
                self.close();
                self.new_line();
            }
            match node {
                Node::Text(text) => drop(self.write(text, style)),
                Node::Element(kind, children) => self.element(kind, children, style),
            }
        }
    }

    fn element(&mut self, kind: &Kind, children: &[Node], style: Style) {
        match kind {
            Kind::Paragraph | Kind::Item | Kind::Row | Kind::Cell { .. } => self.block(children, style),
            Kind::Heading(1 | 2) => self.block(children, ACCENT.bold()),
            Kind::Heading(_) => self.block(children, BOLD),
            Kind::Quote => self.barred(DIM, |sheet| sheet.nodes(children, style.italic(), true)),
            Kind::CodeBlock { .. } => self.barred(ACCENT, |sheet| sheet.nodes(children, PLAIN, false)),
            Kind::List { start } => {
                for (index, item) in (0..).zip(children) {
                    let marker = start.map_or("•".into(), |start| format!("{}.", start + index));
                    self.marked(&marker, DIM, |sheet| sheet.nodes(std::slice::from_ref(item), style, false));
                }
            }
            Kind::Task { done } => drop(self.write(if *done { "[x] " } else { "[ ] " }, DIM)),
            Kind::Table => {
                self.close();
                table::rows(children.iter().map(cells).collect()).for_each(|row| self.add(Body::Table(row)));
            }
            Kind::Rule => {
                self.close();
                self.add(Body::Rule(String::new()));
            }
            Kind::Break => self.new_line(),
            Kind::Emphasis => self.nodes(children, style.italic(), false),
            Kind::Strong => self.nodes(children, style.bold(), false),
            Kind::Struck => self.nodes(children, style.crossed_out(), false),
            Kind::Code => self.nodes(children, style.patch(ACCENT), false),
            Kind::Link(address) => {
                self.nodes(children, style.underlined(), false);
                if !matches!(children, [Node::Text(text)] if text == address.trim_start_matches("mailto:")) {
                    self.write(&format!(" ({address})"), DIM);
                }
            }
        }
    }

    fn block(&mut self, children: &[Node], style: Style) {
        self.close();
        self.nodes(children, style, false);
        self.close();
    }
}

fn cells(row: &Node) -> Vec<Cell> {
    let Node::Element(_, cells) = row else { return Vec::new() };
    let cell = |node: &Node| {
        let Node::Element(Kind::Cell { head, align }, content) = node else { return None };
        let mut sheet = Sheet::default();
        sheet.nodes(content, if *head { BOLD } else { PLAIN }, false);
        let spans = sheet
            .finish()
            .into_iter()
            .flat_map(|it| if let Body::Text(spans) = it.body { spans } else { Vec::new() });
        Some((*align, spans.collect()))
    };
    cells.iter().filter_map(cell).collect()
}

#[cfg(test)]
mod tests {
    use shared::markdown::parse;

    use super::{super::wrap, *};

    #[test]
    fn blocks_are_laid_out_for_the_width() {
        for (markdown, expected) in [
            ("# Title\nwords that go past the edge", "Title\n\nwords that go past\nthe edge"),
            (
                "- one that goes past the edge\n  1. two\n- [x] three",
                "• one that goes past\n  the edge\n  1. two\n• [x] three",
            ),
            ("> said\n\n```sh\na\n\n\tb\n```", "│ said\n\n│ a\n│\n│     b"),
            ("[a](https://b.c) \u{1b}[2J", "a (https://b.c) ␛[2J"),
            (
                "|n|名前|\n|-:|-|\n|10|a long cell that wraps|",
                " n │ 名前\n───┼────────────────\n10 │ a long cell\n   │ that wraps",
            ),
        ] {
            let mut sheet = Sheet::default();
            sheet.markdown(&parse(markdown));
            let rows: Vec<_> =
                wrap(&sheet.finish(), 20).iter().map(|row| row.to_string().trim_end().to_owned()).collect();
            assert_eq!(rows.join("\n"), expected);
        }
    }
}
