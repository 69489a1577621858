//! Putting foreign text into Markdown so that it stays text.

/// One line that no Markdown reader takes for markup.
pub fn escape(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut escaped = String::with_capacity(line.len());
    for (at, c) in line.char_indices() {
        let (before, after) = (&line[..at], &line[at + c.len_utf8()..]);
        // The common harmless uses stay as they are, since people also read the source.
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '~' => true,
            '_' => !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
            '&' => after.starts_with(|c: char| c.is_alphabetic() || c == '#'),
            '#' | '-' | '+' => at == 0,
            '.' | ')' => after.starts_with(' ') && at > 0 && before.bytes().all(|byte| byte.is_ascii_digit()),
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\'));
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
        assert_eq!(escape("- a/__init__.py ~~b_c~~ &lt; & d"), r"\- a/\_\_init\_\_.py \~\~b_c\~\~ \&lt; & d");
        assert_eq!(escape("1. and 2. too"), r"1\. and 2. too");
        assert_eq!(code("a`b\nc"), "`` a`b c ``");
        assert_eq!(block("```\nx\n"), "````\n```\nx\n````");
    }
}
