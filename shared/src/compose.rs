//! What a client offers while a person types, and how much of a long text it shows at first.

use crate::command::CommandInfo;

/// A Chinese input method types `、` for the `/` key.
const COMMAND_MARKS: [char; 2] = ['/', '、'];

/// The commands whose name the draft has begun. A whole name comes first, as `commands` is sorted.
pub fn suggestions(draft: &str, commands: &[CommandInfo]) -> Vec<CommandInfo> {
    let Some(begun) = draft.strip_prefix(COMMAND_MARKS) else { return Vec::new() };
    commands.iter().filter(|command| command.name.starts_with(begun)).cloned().collect()
}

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
    fn the_menu_is_offered_only_while_a_name_is_typed() {
        let command = |name: &str| CommandInfo { name: name.into(), description: String::new(), hint: None };
        let commands = [command("goal"), command("help")];
        for (draft, names) in [
            ("/", "goal help"),
            ("、g", "goal"),
            ("/goal", "goal"),
            ("/goal ", ""),
            ("/Goal", ""),
            ("goal", ""),
            ("", ""),
        ] {
            let offered: Vec<_> = suggestions(draft, &commands).into_iter().map(|found| found.name).collect();
            assert_eq!(offered.join(" "), names, "{draft:?}");
        }
    }

    #[test]
    fn a_text_is_cut_by_lines_or_between_characters() {
        for (text, start) in
            [("a\nb\n", None), ("a\nb\nc", Some("a\nb")), ("修复修复", Some("修复")), ("", None)]
        {
            assert_eq!(clamp(text, 2, 8), start, "{text:?}");
        }
    }
}
