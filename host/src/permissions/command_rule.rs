//! Which later commands an approval may cover.

use shared::approval::{Reach, Rule};

/// Programs and subcommands whose arguments are themselves a command.
const LAUNCHERS: &[&str] = &[
    "bash", "bun", "bunx", "command", "dash", "deno", "dlx", "doas", "env", "eval", "exec", "find", "fish",
    "nice", "node", "nohup", "npx", "perl", "python", "ruby", "run", "setsid", "sh", "source", "ssh", "sudo",
    "time", "timeout", "uvx", "watch", "x", "xargs", "zsh",
];

/// A program and its subcommand, such as `npm install`, where the command has that form.
pub(crate) fn rule_for_command(command: &str, reach: Reach) -> Rule {
    let is_launcher = |word: &str| {
        let name = word.rsplit('/').next().unwrap_or(word);
        LAUNCHERS.contains(&name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.'))
    };
    let made_of =
        |word: &str, marks: &str| word.chars().all(|it| it.is_ascii_alphanumeric() || marks.contains(it));
    match plain_words(command).as_deref() {
        Some(&[program, subcommand, ..])
            if made_of(program, "-_./+")
                && made_of(subcommand, "-_:")
                && !subcommand.starts_with('-')
                && !is_launcher(program)
                && !is_launcher(subcommand) =>
        {
            Rule::Prefix { words: vec![program.into(), subcommand.into()], reach }
        }
        _ => Rule::Exact { command: command.into(), reach },
    }
}

pub(super) fn has_prefix(command: &str, prefix: &[String]) -> bool {
    plain_words(command).is_some_and(|words| words.get(..prefix.len()).is_some_and(|start| start == prefix))
}

/// `None` if the shell could make anything of it but one program with arguments.
/// Quotes earn no exception, so there is no parser for bash to disagree with.
fn plain_words(command: &str) -> Option<Vec<&str>> {
    let command = command.trim_matches([' ', '\n']);
    let command = command.strip_suffix(" 2>&1").unwrap_or(command);
    let is_plain = !command.contains(|it: char| it.is_control() || ";&|<>$`(){}\\".contains(it));
    is_plain.then(|| command.split(' ').filter(|word| !word.is_empty()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prefix_covers_only_one_plain_command() {
        let prefix = ["npm".to_owned(), "install".to_owned()];
        for command in ["npm install", " npm  install 'left-pad' -D 2>&1\n"] {
            assert!(has_prefix(command, &prefix), "{command}");
        }
        for rest in
            ["; x", " && x", " | x", " & x", "\nx", " $(x)", " `x`", " > x", " <(x)", " \"${x}\"", "er"]
        {
            assert!(!has_prefix(&format!("npm install{rest}"), &prefix), "{rest}");
        }
        for command in ["A=1 npm install", "npm", "./npm install", "\u{a0}npm install"] {
            assert!(!has_prefix(command, &prefix), "{command}");
        }
    }

    #[test]
    fn a_command_that_runs_its_arguments_is_remembered_exactly() {
        let is_exact = |command| matches!(rule_for_command(command, Reach::Outside), Rule::Exact { .. });
        for command in
            ["sudo make", "python3.12 x", "uv run x", "git -c a=b push", "A=1 make", "bash", "a b; c"]
        {
            assert!(is_exact(command), "{command}");
        }
        assert!(!is_exact("cargo fetch --locked"));
    }
}
