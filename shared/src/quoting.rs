//! Putting foreign text into Markdown so that it stays text.

/// One line that no Markdown reader takes for markup.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.split_whitespace().collect::<Vec<_>>().join(" ").chars() {
        escaped.extend("\\`*[]<>".contains(c).then_some('\\'));
        escaped.push(c);
    }
    escaped
}

pub fn quote(text: &str) -> String {
    text.lines().map(|line| format!("> {line}")).collect::<Vec<_>>().join("\n")
}

pub fn code(text: &str) -> String {
    let (fence, pad) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{pad}{}{pad}{fence}", text.replace(['\n', '\r'], " "))
}

pub fn block(text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}\n{}\n{fence}", text.trim_end())
}

/// More backticks than `text` has in a row.
fn fence(text: &str, at_least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(at_least))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn foreign_text_cannot_leave_its_place() {
        assert_eq!(escape("done\n\n### Evidence\n- `x` <b>"), "done ### Evidence - \\`x\\` \\<b\\>");
        assert_eq!(code("a`b\nc"), "`` a`b c ``");
        assert_eq!(block("```\nx\n"), "````\n```\nx\n````");
    }
}
