//! How much of a long text a client shows at first.

/// The start of `text`, if the whole has more lines or bytes than given.
pub fn clamp(text: &str, lines: usize, bytes: usize) -> Option<&str> {
    let start = &text[..text.floor_char_boundary(bytes)];
    let end = start.match_indices('\n').nth(lines.saturating_sub(1)).map_or(start.len(), |(end, _)| end);
    (end < text.trim_end().len()).then(|| &text[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_cut_by_lines_or_between_characters() {
        for (text, start) in
            [("a\nb\n", None), ("a\nb\nc", Some("a\nb")), ("修复修复", Some("修复")), ("", None)]
        {
            assert_eq!(clamp(text, 2, 8), start, "{text:?}");
        }
    }
}
