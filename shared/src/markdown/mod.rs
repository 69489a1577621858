//! Markdown as a tree that is safe to draw: it has no raw HTML, no image, and only web and mail links.

mod prose;
mod stream;
#[cfg(test)]
mod tests;

use pulldown_cmark::{Alignment, CodeBlockKind, Event, LinkType, Options, Parser, Tag};

pub use self::stream::{Stream, Tail};

/// Deeper elements give up their content to their parent, so walking a tree cannot exhaust the stack.
const MAX_DEPTH: usize = 32;
const LINK_SCHEMES: [&str; 3] = ["http://", "https://", "mailto:"];

#[derive(Debug, Clone, PartialEq)]
pub enum Node {
    Text(String),
    Element(Kind, Vec<Node>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Paragraph,
    /// From 1 to 6.
    Heading(u8),
    Quote,
    CodeBlock {
        language: String,
    },
    List {
        start: Option<u64>,
    },
    Item,
    Task {
        done: bool,
    },
    Table,
    Row,
    Cell {
        head: bool,
        align: Align,
    },
    Rule,
    Break,
    Emphasis,
    Strong,
    Struck,
    Code,
    Link(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Start,
    Center,
    End,
}

pub fn parse(text: &str) -> Vec<Node> {
    Builder::read(text).blocks
}

#[derive(Default)]
struct Builder {
    blocks: Vec<Node>,
    /// Where each of `blocks` starts in the text.
    starts: Vec<usize>,
    open: Vec<(Kind, Vec<Node>)>,
    /// For each open tag, whether it is in `open`.
    kept: Vec<bool>,
    columns: Vec<Alignment>,
    in_head: bool,
}

impl Builder {
    fn read(text: &str) -> Self {
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
        let mut builder = Self::default();
        for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
            builder.take(event);
            builder.starts.resize(builder.blocks.len(), range.start);
        }
        builder
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Start(tag) => {
                let kind = self.kind_of(tag).filter(|_| self.open.len() < MAX_DEPTH);
                self.kept.push(kind.is_some());
                self.open.extend(kind.map(|kind| (kind, Vec::new())));
            }
            Event::End(_) => {
                if self.kept.pop() == Some(true)
                    && let Some((kind, children)) = self.open.pop()
                {
                    self.add(kind, children);
                }
            }
            Event::Code(code) => self.add(Kind::Code, vec![Node::Text(code.into_string())]),
            Event::SoftBreak | Event::HardBreak => self.add(Kind::Break, Vec::new()),
            Event::Rule => self.add(Kind::Rule, Vec::new()),
            Event::TaskListMarker(done) => self.add(Kind::Task { done }, Vec::new()),
            Event::Text(text)
            | Event::Html(text)
            | Event::InlineHtml(text)
            | Event::InlineMath(text)
            | Event::DisplayMath(text)
            | Event::FootnoteReference(text) => match self.siblings().last_mut() {
                Some(Node::Text(before)) => before.push_str(&text),
                _ => self.siblings().push(Node::Text(text.into_string())),
            },
        }
    }

    fn kind_of(&mut self, tag: Tag) -> Option<Kind> {
        Some(match tag {
            Tag::Paragraph | Tag::HtmlBlock => Kind::Paragraph,
            Tag::Heading { level, .. } => Kind::Heading(level as u8),
            Tag::BlockQuote(_) => Kind::Quote,
            Tag::CodeBlock(CodeBlockKind::Indented) => Kind::CodeBlock { language: String::new() },
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                Kind::CodeBlock { language: info.split([' ', ',']).next().unwrap_or_default().into() }
            }
            Tag::List(start) => Kind::List { start },
            Tag::Item => Kind::Item,
            Tag::Table(columns) => {
                self.columns = columns;
                Kind::Table
            }
            Tag::TableHead | Tag::TableRow => {
                self.in_head = tag == Tag::TableHead;
                Kind::Row
            }
            Tag::TableCell => {
                let column = self.siblings().len();
                let align = match self.columns.get(column) {
                    Some(Alignment::Center) => Align::Center,
                    Some(Alignment::Right) => Align::End,
                    _ => Align::Start,
                };
                Kind::Cell { head: self.in_head, align }
            }
            Tag::Emphasis => Kind::Emphasis,
            Tag::Strong => Kind::Strong,
            Tag::Strikethrough => Kind::Struck,
            Tag::Link { link_type: LinkType::Email, dest_url, .. } => {
                Kind::Link(format!("mailto:{dest_url}"))
            }
            // An image becomes a link: fetching it could carry the conversation to another host.
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } if is_safe_link(&dest_url) => {
                Kind::Link(dest_url.into_string())
            }
            _ => return None,
        })
    }

    fn add(&mut self, kind: Kind, mut children: Vec<Node>) {
        if let (Kind::Link(address), true) = (&kind, children.is_empty()) {
            children.push(Node::Text(address.clone()));
        }
        if !matches!(kind, Kind::Code | Kind::CodeBlock { .. }) {
            children = prose::mark(children, prose::wide_bold);
            let mut around = self.open.iter().map(|(open, _)| open).chain([&kind]);
            if !around.any(|kind| matches!(kind, Kind::Link(_))) {
                children = prose::mark(children, prose::bare_link);
            }
        }
        self.siblings().push(Node::Element(kind, children));
    }

    fn siblings(&mut self) -> &mut Vec<Node> {
        self.open.last_mut().map_or(&mut self.blocks, |(_, children)| children)
    }
}

fn is_safe_link(address: &str) -> bool {
    let has =
        |scheme: &&str| address.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    LINK_SCHEMES.iter().any(has)
}
