//! A command whose front matter makes it a goal.

use std::{fmt::Display, str::FromStr};

use anyhow::{Context, anyhow, bail, ensure};
use shared::goal::{Limit, TermsPatch};

use super::{
    arguments,
    front_matter::{Document, without_comment},
};

const PROOF_KEYS: [&str; 3] = ["check", "checks", "protect"];
const BUDGET_KEYS: [&str; 4] = ["rounds", "time", "tokens", "cost"];
const OTHER_KEYS: [&str; 5] = ["goal", "judge", "name", "description", "argument-hint"];

/// Everything but the objective. `None`: it is an ordinary command.
pub(super) fn terms(document: &Document) -> anyhow::Result<Option<TermsPatch>> {
    let known = [&PROOF_KEYS[..], &BUDGET_KEYS, &OTHER_KEYS].concat();
    document.refuse_misspelt(&known)?;
    let terms = [&PROOF_KEYS[..], &BUDGET_KEYS, &["goal", "judge"]].concat();
    for (above, field) in &document.fields {
        if let Some(key) = field.indented_keys().find(|key| terms.contains(&key.as_str())) {
            bail!("`{key}:` is indented, which makes it part of `{above}`. Start its line with it");
        }
    }
    let first_of =
        |keys: &[&'static str]| keys.iter().copied().find(|key| document.fields.contains_key(*key));
    if !document.flag("goal")?.unwrap_or(first_of(&PROOF_KEYS).is_some()) {
        return match first_of(&PROOF_KEYS).or(first_of(&BUDGET_KEYS)) {
            Some(key) => bail!("`{key}` counts only for a goal. Add `goal: true`"),
            None => Ok(None),
        };
    }
    // A misspelt budget or check must not be dropped in silence.
    if let Some((key, field)) = document.fields.iter().find(|(key, _)| !known.contains(&key.as_str())) {
        bail!("line {}: a goal has no `{key}`. It may have: {}", field.line, known.join(", "));
    }
    let checks = [list(document, "check")?, list(document, "checks")?].concat();
    ensure!(
        !checks.iter().any(|check| check.contains(arguments::ALL)),
        "a check cannot use {}: arguments go only into the objective",
        arguments::ALL
    );
    if let Some(digit) = checks.iter().find_map(|check| numbered_argument(check)) {
        bail!("a check cannot use ${digit}: arguments go only into the objective");
    }
    let protect = list(document, "protect")?.iter().map(|glob| without_comment(glob).into()).collect();
    Ok(Some(TermsPatch {
        objective: None,
        checks: Some(checks),
        protect: Some(protect),
        judge: document.flag("judge")?,
        rounds: value(document, "rounds")?,
        time: value(document, "time")?,
        tokens: value(document, "tokens")?,
        cost: value(document, "cost")?,
    }))
}

/// The first of `$1` to `$9` that the shell would replace with nothing. In single quotes it is another program's.
fn numbered_argument(check: &str) -> Option<char> {
    let (mut chars, mut open, mut previous) = (check.chars(), Vec::new(), ' ');
    while let Some(c) = chars.next() {
        let in_quotes = open.last() == Some(&'"');
        match c {
            '\\' => _ = chars.next(),
            '\'' if !in_quotes => _ = chars.find(|c| *c == '\''),
            '#' if !in_quotes && previous.is_whitespace() => _ = chars.find(|c| *c == '\n'),
            '"' if in_quotes => _ = open.pop(),
            ')' if !in_quotes => _ = open.pop(),
            '"' => open.push(c),
            '(' if !in_quotes || previous == '$' => open.push(c),
            '$' => {
                if let Some(digit @ '1'..='9') = chars.clone().find(|c| *c != '{') {
                    return Some(digit);
                }
            }
            _ => {}
        }
        previous = c;
    }
    None
}

/// For `/trust`. Quotes and escapes keep a value from hiding part of itself.
pub(super) fn describe(terms: &TermsPatch, objective: &str) -> Vec<String> {
    let mut lines = vec![format!("goal {objective:?}")];
    lines.extend(terms.checks.iter().flatten().map(|check| format!("runs the check {check:?}")));
    lines.extend(terms.protect.iter().flatten().map(|glob| format!("protects {glob:?}")));
    lines.extend(terms.judge.filter(|judge| !judge).map(|_| "has no judge".into()));
    lines.extend(terms.rounds.map(|rounds| format!("rounds: {rounds}")));
    lines.extend(terms.time.map(|time| format!("time: {time}")));
    lines.extend(terms.tokens.map(|tokens| limit("tokens", tokens)));
    lines.extend(terms.cost.map(|cost| limit("cost", cost)));
    lines
}

fn limit(name: &str, Limit(limit): Limit<impl Display>) -> String {
    limit.map_or_else(|| format!("{name}: no limit"), |limit| format!("{name}: {limit}"))
}

fn list(document: &Document, key: &str) -> anyhow::Result<Vec<String>> {
    let Some(field) = document.fields.get(key) else { return Ok(Vec::new()) };
    let values = field.list().with_context(|| format!("`{key}`"))?;
    ensure!(!values.iter().any(String::is_empty), "`{key}` has no value");
    Ok(values)
}

fn value<T: FromStr<Err: Display>>(document: &Document, key: &str) -> anyhow::Result<Option<T>> {
    let parse =
        |text: String| without_comment(&text).parse().map_err(|error| anyhow!("`{key}: {text}`: {error}"));
    document.fields.get(key).map(|field| parse(field.text())).transpose()
}
