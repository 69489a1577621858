//! What a client offers while a person types.

use crate::{
    command::CommandInfo,
    event::{Event, EventBody},
    message::{Author, text_of},
};

/// A Chinese input method types `、` for the `/` key.
const COMMAND_MARKS: [char; 2] = ['/', '、'];

/// The commands whose name the draft has begun. A whole name comes first, as `commands` is sorted.
pub fn suggestions(draft: &str, commands: &[CommandInfo]) -> Vec<CommandInfo> {
    let Some(begun) = draft.strip_prefix(COMMAND_MARKS) else { return Vec::new() };
    commands.iter().filter(|command| command.name.starts_with(begun)).cloned().collect()
}

/// The command that a `!line` draft stands for. `![` starts a Markdown image, and is no shell line.
pub fn shell_command(draft: &str) -> Option<String> {
    let line = draft.strip_prefix('!').filter(|line| !line.starts_with('[') && !line.trim().is_empty())?;
    Some(format!("/shell {line}"))
}

/// Whether the draft is addressed to the host, and so can carry no attachment.
pub fn is_command(draft: &str) -> bool {
    draft.starts_with('/') || shell_command(draft).is_some()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Completable {
    Name,
    Argument,
    File,
}

/// A word that can be completed, and the byte at which it starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Begun {
    pub what: Completable,
    pub start: usize,
}

/// The word at the end of `typed`, if there is anything to offer for it.
pub fn begun(typed: &str) -> Option<Begun> {
    let start = typed.trim_end_matches(|c: char| !c.is_whitespace()).len();
    // Chinese has no spaces, so there a mention may follow a word directly. In an address it follows ASCII.
    let at = typed[start..].find('@').map(|at| start + at);
    let (what, start) = match at.filter(|at| !typed[..*at].ends_with(|c: char| c.is_ascii_graphic())) {
        Some(at) => (Completable::File, at),
        None if start == 0 && typed.starts_with(COMMAND_MARKS) => (Completable::Name, 0),
        None if typed.starts_with('/') && !typed.contains('\n') => (Completable::Argument, start),
        None => return None,
    };
    Some(Begun { what, start })
}

pub fn mention(path: &str) -> String {
    if path.contains(char::is_whitespace) { format!("@\"{path}\"") } else { format!("@{path}") }
}

/// The start of `text`, up to a caret that is counted in UTF-16 units, as a browser does.
pub fn before_caret(text: &str, caret: usize) -> &str {
    let mut units = 0;
    let past_caret = |c: char| {
        units += c.len_utf16();
        units > caret
    };
    &text[..text.find(past_caret).unwrap_or(text.len())]
}

/// What a person typed to cause the event, for recalling it.
pub fn typed(event: &Event) -> Option<String> {
    let text = match &event.body {
        EventBody::UserMessage(message) if message.source == Author::User => text_of(&message.content),
        EventBody::CommandRun(run) => format!("/{}{}", run.name, run.args.as_deref().unwrap_or_default()),
        _ => return None,
    };
    Some(text).filter(|text| !text.is_empty())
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
    fn only_a_bang_before_a_line_is_for_the_shell() {
        assert_eq!(shell_command("!ls -l").as_deref(), Some("/shell ls -l"));
        for draft in ["![logo](a.png)", "!", "! ", " !ls", "ls!"] {
            assert_eq!(shell_command(draft), None, "{draft:?}");
        }
    }

    #[test]
    fn the_word_before_the_caret_is_completed() {
        for (draft, caret, expected) in [
            ("/go", 3, Some((Completable::Name, "/go"))),
            ("/goal --c fix", 9, Some((Completable::Argument, "--c"))),
            ("/goal fix @sr", 13, Some((Completable::File, "@sr"))),
            ("😀看@ma 吧", 6, Some((Completable::File, "@ma"))),
            ("me@example.com", 14, None),
            ("@a b", 4, None),
        ] {
            let typed = before_caret(draft, caret);
            assert_eq!(begun(typed).map(|begun| (begun.what, &typed[begun.start..])), expected, "{draft:?}");
        }
    }
}
