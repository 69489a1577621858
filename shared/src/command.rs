//! Slash commands: what counts as one, and the events of a run.

use serde::{Deserialize, Serialize};

use crate::{ids::InvocationId, message::Block};

/// A prompt that is addressed to the host instead of the model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CommandLine<'a> {
    /// The first word without its `/`. It may be no valid name at all, as in `/etc/hosts`.
    pub name: &'a str,
    /// Everything after the name, separator included.
    pub args: Option<&'a str>,
}

impl<'a> CommandLine<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let line = text.strip_prefix('/')?;
        let (name, args) = line.split_at(line.find(char::is_whitespace).unwrap_or(line.len()));
        Some(Self { name, args: (!args.is_empty()).then_some(args) })
    }

    /// Only a lone text block is a candidate: richer content is never flattened into a command.
    pub fn of(content: &'a [Block]) -> Option<Self> {
        match content {
            [Block::Text { text }] => Self::parse(text),
            _ => None,
        }
    }
}

pub fn is_valid_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-'))
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CommandInfo {
    pub name: String,
    pub description: String,
    /// The arguments it takes, in usage notation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

/// The client that a command was typed in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Client {
    Web,
    Tui,
    Acp,
    Run,
    #[default]
    Rpc,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CommandRun {
    pub invocation_id: InvocationId,
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub args: Option<String>,
    pub source: Client,
}

impl CommandRun {
    /// As it was typed, without white space at its end.
    pub fn line(&self) -> String {
        format!("/{}{}", self.name, self.args.as_deref().unwrap_or_default().trim_end())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CommandDone {
    pub invocation_id: InvocationId,
    pub kind: CommandKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum CommandKind {
    Success,
    Error,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::message::ImageType;

    #[test]
    fn arguments_keep_their_separator_and_line_breaks() {
        for (text, name, args) in [
            ("/goal", "goal", None),
            ("/goal ", "goal", Some(" ")),
            ("/goal\n a\n b ", "goal", Some("\n a\n b ")),
            ("/goal\u{3000}修复", "goal", Some("\u{3000}修复")),
            ("/etc/hosts is odd", "etc/hosts", Some(" is odd")),
            ("/", "", None),
        ] {
            assert_eq!(CommandLine::parse(text), Some(CommandLine { name, args }), "{text:?}");
        }
    }

    proptest::proptest! {
        #[test]
        fn a_line_is_its_name_and_its_arguments_and_nothing_else(text in "/?[a-zA-Z/_ \\t\\n\u{3000}修-]{0,12}(?s:.){0,8}") {
            let Some(CommandLine { name, args }) = CommandLine::parse(&text) else {
                assert!(!text.starts_with('/'));
                return Ok(());
            };
            assert_eq!(format!("/{name}{}", args.unwrap_or_default()), text);
            assert!(!name.contains(char::is_whitespace) && args.is_none_or(|args| args.starts_with(char::is_whitespace)));
        }
    }

    #[test]
    fn only_a_lone_text_block_with_a_leading_slash_is_a_candidate() {
        let image = Block::Image { media_type: ImageType::Png, data: "/goal".into() };
        for content in
            [vec![], vec![image], vec![Block::text(" /goal")], vec![Block::text("/goal"), Block::text("x")]]
        {
            assert_eq!(CommandLine::of(&content), None, "{content:?}");
        }
    }
}
