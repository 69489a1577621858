//! Which later commands an approval may cover.

use shared::approval::{Reach, Rule};

/// Programs whose first word says what they do. For any other it may be an operand, as in `rm build -r`.
const WITH_SUBCOMMANDS: &[&str] = &[
    "apt",
    "apt-get",
    "brew",
    "bundle",
    "cargo",
    "composer",
    "conda",
    "dart",
    "dnf",
    "docker",
    "dotnet",
    "flutter",
    "gem",
    "gh",
    "git",
    "go",
    "helm",
    "kubectl",
    "npm",
    "pdm",
    "pip",
    "pip3",
    "pipenv",
    "pipx",
    "pnpm",
    "podman",
    "poetry",
    "rustup",
    "swift",
    "terraform",
    "uv",
    "yarn",
];

/// Subcommands whose arguments are themselves a command.
const LAUNCHERS: &[&str] = &["dlx", "env", "exec", "node", "run", "sh", "ssh", "watch", "x"];

/// A program and its subcommand, such as `npm install`, where the command has that form.
pub(crate) fn rule_for_command(command: &str, reach: Reach) -> Rule {
    let made_of =
        |word: &str, marks: &str| word.chars().all(|it| it.is_ascii_alphanumeric() || marks.contains(it));
    match plain_words(command).as_deref() {
        Some(&[program, subcommand, ..])
            if made_of(program, "-_./+")
                && made_of(subcommand, "-_:")
                && !subcommand.starts_with('-')
                && WITH_SUBCOMMANDS.contains(&program.rsplit('/').next().unwrap_or(program))
                && !LAUNCHERS.contains(&subcommand) =>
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
    fn only_a_known_programs_subcommand_becomes_a_prefix() {
        let is_exact = |command| matches!(rule_for_command(command, Reach::Outside), Rule::Exact { .. });
        for command in
            ["sudo make", "python3.12 x", "uv run x", "git -c a=b push", "A=1 make", "bash", "a b; c"]
        {
            assert!(is_exact(command), "{command}");
        }
        for operand_first in ["rm build -r", "cp a b", "curl localhost -o x"] {
            assert!(is_exact(operand_first), "{operand_first}");
        }
        assert!(!is_exact("cargo fetch --locked") && !is_exact(".venv/bin/pip install x"));
    }
}
