//! The arguments of `/goal`.

use std::{fmt::Display, str::FromStr};

use super::TermsPatch;

pub const HINT: &str = "[options] <objective> | edit | pause | resume | clear";

pub const WORDS: &str = "status edit pause resume clear accept restore \
    --check --protect --rounds --time --tokens --cost --no-judge --judge --no-check --no-protect";

pub const USAGE: &str = "\
Usage: /goal [options] <objective>
       /goal edit [options] [<objective>]
       /goal pause | resume | clear | status
Options: --check \"cargo test\"  --protect \"tests/**\"  --no-judge
         --rounds 100  --time 2h  --tokens 2M  --cost 5";

#[derive(Debug, Clone, PartialEq)]
pub enum GoalInput {
    Status,
    Create(TermsPatch),
    Edit(TermsPatch),
    Pause,
    Resume,
    Clear,
    /// Lets the changes to protected files stand.
    Accept,
    /// Puts the protected files back.
    Restore,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum GrammarError {
    #[error("Unknown option {0}. If the objective starts that way, put -- before it.")]
    UnknownOption(String),
    #[error("{0} starts with a long dash. Options take two hyphens; before an objective, put --.")]
    LongDash(String),
    #[error("{0} needs a value.")]
    MissingValue(String),
    #[error("{0} takes no value.")]
    UnwantedValue(String),
    #[error("{option} {value}: {problem}.")]
    BadValue { option: String, value: String, problem: String },
    #[error("A quote ({0}) is never closed.")]
    OpenQuote(char),
}

pub fn parse(args: &str) -> Result<GoalInput, GrammarError> {
    let args = args.trim();
    let (first, rest) = split_word(args);
    Ok(match (first.to_ascii_lowercase().as_str(), rest) {
        ("" | "status" | "help", "") => GoalInput::Status,
        ("pause", "") => GoalInput::Pause,
        ("resume", "") => GoalInput::Resume,
        ("clear", "") => GoalInput::Clear,
        ("accept", "") => GoalInput::Accept,
        ("restore", "") => GoalInput::Restore,
        ("edit", _) => GoalInput::Edit(parse_terms(rest)?),
        _ => GoalInput::Create(parse_terms(args)?),
    })
}

/// Options, then the objective. Only options are unquoted, so an objective may hold any text.
fn parse_terms(text: &str) -> Result<TermsPatch, GrammarError> {
    let mut patch = TermsPatch::default();
    let mut rest = text;
    while rest.starts_with("--") {
        let (option, after) =
            rest.split_at(rest.find(|c: char| c == '=' || c.is_whitespace()).unwrap_or(rest.len()));
        rest = after;
        match option {
            "--" => return Ok(with_objective(patch, rest)),
            "--check" => patch.checks.get_or_insert_default().push(take_value(option, &mut rest)?),
            "--protect" => patch.protect.get_or_insert_default().push(take_value(option, &mut rest)?),
            "--no-check" | "--no-protect" | "--judge" | "--no-judge" if rest.starts_with('=') => {
                return Err(GrammarError::UnwantedValue(option.into()));
            }
            "--no-check" => patch.checks = Some(Vec::new()),
            "--no-protect" => patch.protect = Some(Vec::new()),
            "--judge" | "--no-judge" => patch.judge = Some(option == "--judge"),
            "--rounds" => patch.rounds = Some(take_value::<Rounds>(option, &mut rest)?.0),
            "--time" => patch.time = Some(take_value(option, &mut rest)?),
            "--tokens" => patch.tokens = Some(take_value(option, &mut rest)?),
            "--cost" => patch.cost = Some(take_value(option, &mut rest)?),
            _ => return Err(GrammarError::UnknownOption(option.into())),
        }
        rest = rest.trim_start();
    }
    // Smart punctuation turns `--cost` into `—cost`, which would silently drop the budget.
    if rest.strip_prefix(['—', '–']).is_some_and(|name| name.starts_with(|c: char| c.is_ascii_lowercase()))
    {
        return Err(GrammarError::LongDash(split_word(rest).0.into()));
    }
    Ok(with_objective(patch, rest))
}

fn with_objective(patch: TermsPatch, text: &str) -> TermsPatch {
    TermsPatch { objective: Some(text.trim()).filter(|text| !text.is_empty()).map(Into::into), ..patch }
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

struct Rounds(u32);

impl FromStr for Rounds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self).map_err(|_| "expected a whole number, such as 20")
    }
}

/// Takes `=VALUE` or ` VALUE` off the front of `rest`.
fn take_value<T: FromStr<Err: Display>>(option: &str, rest: &mut &str) -> Result<T, GrammarError> {
    let text = rest.strip_prefix('=').unwrap_or_else(|| rest.trim_start());
    if text.is_empty() || text.starts_with("--") || text.starts_with(char::is_whitespace) {
        return Err(GrammarError::MissingValue(option.into()));
    }
    let value;
    (value, *rest) = unquote_word(text)?;
    value.parse().map_err(|problem: T::Err| GrammarError::BadValue {
        option: option.into(),
        problem: problem.to_string(),
        value,
    })
}

/// One word with a shell's quotes and backslashes, and the text after it. Curly quotes count as
/// quotes, since keyboards put them in unasked.
fn unquote_word(text: &str) -> Result<(String, &str), GrammarError> {
    let mut word = String::new();
    let mut quotes: Option<(char, char)> = None;
    let mut chars = text.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        match (quotes, c) {
            (Some((_, close)), _) if c == close => quotes = None,
            (Some(('"', _)), '\\') => {
                word.push(chars.next_if(|(_, next)| "\"\\$`".contains(*next)).map_or(c, |(_, next)| next));
            }
            (Some(_), _) => word.push(c),
            (None, '"' | '\'') => quotes = Some((c, c)),
            (None, '“') => quotes = Some((c, '”')),
            (None, '‘') => quotes = Some((c, '’')),
            (None, '\\') => word.push(chars.next().map_or(c, |(_, next)| next)),
            (None, _) if c.is_whitespace() => return Ok((word, &text[at..])),
            (None, _) => word.push(c),
        }
    }
    quotes.map_or(Ok((word, "")), |(open, _)| Err(GrammarError::OpenQuote(open)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        goal::Limit,
        units::{Span, Tokens, Usd},
    };

    fn objective(text: &str) -> TermsPatch {
        TermsPatch { objective: Some(text.into()), ..TermsPatch::default() }
    }

    #[test]
    fn control_words_count_only_as_the_whole_input() {
        for (args, input) in [
            ("", GoalInput::Status),
            (" Help ", GoalInput::Status),
            (" STATUS", GoalInput::Status),
            (" Pause\n", GoalInput::Pause),
            (" resume", GoalInput::Resume),
            (" clear", GoalInput::Clear),
            (" pause after the tests pass", GoalInput::Create(objective("pause after the tests pass"))),
            (" editorial pass", GoalInput::Create(objective("editorial pass"))),
            (" -- pause", GoalInput::Create(objective("pause"))),
            (" EDIT\nthe docs", GoalInput::Edit(objective("the docs"))),
            (" edit", GoalInput::Edit(TermsPatch::default())),
        ] {
            assert_eq!(parse(args), Ok(input), "{args:?}");
        }
    }

    #[test]
    fn options_come_first_and_the_objective_is_verbatim() {
        let text = "don't \"quote\"\n  me --rounds 9";
        let expected = TermsPatch {
            rounds: Some(2),
            time: Some(Span::from_secs(5400)),
            tokens: Some(Limit(Some(Tokens(2_000_000)))),
            cost: Some(Limit(Some(Usd(5.0)))),
            ..objective(text)
        };
        let args = format!(" --rounds=2 --time '1h 30m'\n--tokens “2M” --cost \\$5 {text} ");
        assert_eq!(parse(&args), Ok(GoalInput::Create(expected)));
    }

    #[test]
    fn checks_and_patterns_repeat_and_are_quoted_as_in_a_shell() {
        let args = r#"--check "grep -q \"a b\" x\.txt" --check='echo $HOME' --protect tests/** --no-judge --cost none"#;
        let expected = TermsPatch {
            checks: Some(vec![r#"grep -q "a b" x\.txt"#.into(), "echo $HOME".into()]),
            protect: Some(vec!["tests/**".into()]),
            judge: Some(false),
            cost: Some(Limit(None)),
            ..TermsPatch::default()
        };
        assert_eq!(parse(&format!("edit {args}")), Ok(GoalInput::Edit(expected)));
    }

    #[test]
    fn a_bad_option_is_named() {
        for (args, message) in [
            ("--nope x", "Unknown option --nope. If the objective starts that way, put -- before it."),
            ("--rounds", "--rounds needs a value."),
            ("--rounds --time 1h x", "--rounds needs a value."),
            ("--rounds fix it", "--rounds fix: expected a whole number, such as 20."),
            ("--time \"2h x", "A quote (\") is never closed."),
            (
                "—cost 5 x",
                "—cost starts with a long dash. Options take two hyphens; before an objective, put --.",
            ),
        ] {
            assert_eq!(parse(args).unwrap_err().to_string(), message);
        }
    }

    /// The value in single quotes, in double quotes or with backslashes.
    fn quote(value: &str, style: u8) -> String {
        let escaped = |special: fn(char) -> bool| -> String {
            value.chars().flat_map(|c| special(c).then_some('\\').into_iter().chain([c])).collect()
        };
        match style {
            0 => format!("'{}'", value.replace('\'', r"'\''")),
            1 => format!("\"{}\"", escaped(|c| "\"\\$`".contains(c))),
            _ => escaped(|c| !c.is_alphanumeric()),
        }
    }

    proptest::proptest! {
        #[test]
        fn options_in_any_order_and_any_quoting_mean_what_was_written(
            options in proptest::collection::vec(
                (0..7u8, "[-a-z '\"\\\\$`“”=*\\n修]{1,12}", 1..9999u32, 0..3u8, "=| |\\n\\t"), 0..8),
            text in "[a-z]{2} \\PC*",
        ) {
            let (mut args, mut expected) = (String::new(), objective(text.trim()));
            for (kind, words, number, style, joint) in options {
                let (name, value) = match kind {
                    0 => ("check", expected.checks.get_or_insert_default().push_mut(words).clone()),
                    1 => ("protect", expected.protect.get_or_insert_default().push_mut(words).clone()),
                    2 => ("rounds", expected.rounds.insert(number).to_string()),
                    3 => ("time", expected.time.insert(Span::from_secs(number.into())).to_string()),
                    4 => {
                        expected.tokens = Some(Limit(Some(Tokens(u64::from(number) * 1000))));
                        ("tokens", format!("{number}k"))
                    }
                    5 => {
                        expected.cost = Some(Limit(Some(Usd(number.into()))));
                        ("cost", format!("${number}"))
                    }
                    _ => {
                        expected.judge = Some(false);
                        args += " --no-judge";
                        continue;
                    }
                };
                args += &format!(" --{name}{joint}{}", quote(&value, style));
            }
            assert_eq!(parse(&format!("edit{args} {text}")), Ok(GoalInput::Edit(expected.clone())));
            assert_eq!(parse(&format!("{args} {text}")), Ok(GoalInput::Create(expected)));
        }

        #[test]
        fn any_text_is_refused_or_ends_in_its_objective(
            args in "(edit|--|--check|--rounds|--time|--cost|--no-judge|[-=—'\"“”\\\\ \\n7h修]){0,14}",
        ) {
            if let Ok(GoalInput::Create(terms) | GoalInput::Edit(terms)) = parse(&args) {
                assert!(args.trim_end().ends_with(&terms.objective.unwrap_or_default()));
            }
        }

        #[test]
        fn any_text_after_two_hyphens_is_the_objective(text in "\\PC*[a-z]\\PC*") {
            assert_eq!(parse(&format!(" -- {text}")), Ok(GoalInput::Create(objective(text.trim()))));
        }
    }
}
