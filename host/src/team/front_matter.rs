//! The `key: value` lines between `---` at the top of a Markdown file.
//!
//! This is the part of YAML that such files use, read as their authors mean it: a YAML parser refuses the
//! common `argument-hint: [issue] [priority]`, and cuts `description: Fix #12` short.

use std::collections::BTreeMap;

use anyhow::{Context, bail, ensure};
use similar::get_close_matches;

/// `chek` is this like `check`, and `project` is less like `protect`.
const MISSPELT_LIKENESS: f32 = 0.86;

pub(super) struct Document<'a> {
    /// Keys are in lower case, with `-` for `_`.
    pub fields: BTreeMap<String, Field<'a>>,
    pub body: &'a str,
}

pub(super) struct Field<'a> {
    pub line: usize,
    /// What follows the colon.
    first: &'a str,
    /// The indented lines and list items under it.
    rest: Vec<&'a str>,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> anyhow::Result<Self> {
        let is_fence = |line: &str| line.trim_end() == "---";
        let mut lines = text.split_inclusive('\n').zip(1..).skip_while(|(line, _)| line.trim().is_empty());
        let mut fields: Vec<(String, Field)> = Vec::new();
        if !lines.next().is_some_and(|(line, _)| is_fence(line.trim_start())) {
            return Ok(Self { fields: BTreeMap::new(), body: text.trim() });
        }
        let end = loop {
            let (line, number) = lines.next().context("its front matter is never closed with ---")?;
            let line = line.trim_end();
            match (fields.last_mut(), line.split_once(':')) {
                _ if is_fence(line) => break number,
                _ if line.starts_with('#') => {}
                (Some((_, field)), _) if line.is_empty() || line.starts_with([' ', '\t', '-']) => {
                    field.rest.push(line);
                }
                (None, _) if line.is_empty() => {}
                (_, Some((key, value))) => {
                    let key = key.trim().to_lowercase().replace('_', "-");
                    ensure!(
                        fields.iter().all(|(other, _)| *other != key),
                        "line {number}: `{key}` is given twice"
                    );
                    fields.push((key, Field { line: number, first: value.trim(), rest: Vec::new() }));
                }
                _ => bail!("line {number}: expected `key: value`, or --- to close the front matter"),
            }
        };
        let header: usize = text.split_inclusive('\n').take(end).map(str::len).sum();
        Ok(Self { fields: fields.into_iter().collect(), body: text[header..].trim() })
    }

    /// Other programs' keys are let be, but not one that is nearly a `known` key which the file lacks.
    pub fn refuse_misspelt(&self, known: &[&str]) -> anyhow::Result<()> {
        let lacking: Vec<&str> =
            known.iter().copied().filter(|key| !self.fields.contains_key(*key)).collect();
        for (key, field) in self.fields.iter().filter(|(key, _)| !known.contains(&key.as_str())) {
            if let [meant] = get_close_matches(key.as_str(), &lacking, 1, MISSPELT_LIKENESS)[..] {
                bail!("line {}: `{key}` is not a key, but `{meant}` is", field.line);
            }
        }
        Ok(())
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.fields.get(key).map(Field::text).filter(|text| !text.is_empty())
    }

    pub fn flag(&self, key: &str) -> anyhow::Result<Option<bool>> {
        match self.fields.get(key).map(|field| without_comment(&field.text()).to_lowercase()).as_deref() {
            None => Ok(None),
            Some("true" | "yes" | "on") => Ok(Some(true)),
            Some("false" | "no" | "off") => Ok(Some(false)),
            Some(_) => bail!("`{key}` must be true or false"),
        }
    }
}

impl Field<'_> {
    pub fn text(&self) -> String {
        scalar(self.first, &self.rest)
    }

    /// What would be keys, were their lines not indented.
    pub fn indented_keys(&self) -> impl Iterator<Item = String> {
        let lines = self.rest.iter().filter(|_| !self.first.starts_with(['|', '>']));
        lines.filter_map(|line| Some(line.split_once(':')?.0.trim().to_lowercase()))
    }

    /// One value, `[one, two]`, or a `- item` on each line.
    pub fn list(&self) -> anyhow::Result<Vec<String>> {
        let is_comment = |line: &str| line.trim_start().starts_with('#');
        let lines = self.rest.iter().copied().filter(|line| !is_comment(line));
        let lines: Vec<&str> = lines.skip_while(|line| line.is_empty()).collect();
        let marker = lines.first().map(|line| format!("{}- ", &line[..indent(line)]));
        let is_bare = self.first.is_empty() || self.first.starts_with('#');
        if let Some(marker) = marker.filter(|marker| is_bare && lines[0].starts_with(marker)) {
            // Further in, such a line may belong to an item's block of text.
            let is_inside = |line: &&str| !is_comment(line) || indent(line) > indent(&marker);
            let from_first = self.rest.iter().copied().skip_while(|line| !line.starts_with(&marker));
            let lines: Vec<&str> = from_first.filter(is_inside).collect();
            let items = lines.chunk_by(|_, next| !next.starts_with(&marker));
            let item = |lines: &[&str]| {
                let is_item = |line: &&str| line.trim_start().starts_with("- ");
                let first = lines[0][marker.len()..].trim();
                ensure!(
                    first.starts_with(['|', '>']) || !lines[1..].iter().any(is_item),
                    "its items are not aligned"
                );
                Ok(scalar(first, &lines[1..]))
            };
            return items.map(item).collect();
        }
        let text = self.text();
        let is_bracketed = self.first.starts_with('[') || is_bare;
        let Some(inner) = in_brackets(&text).filter(|_| is_bracketed) else {
            let count = lines.iter().filter(|line| !line.is_empty()).count() + usize::from(!is_bare);
            ensure!(
                count <= 1 || self.first.starts_with(['|', '>']),
                "its lines could be one value or several. Put `- ` before each value, or `|` after the colon"
            );
            return Ok(vec![text]);
        };
        ensure!(
            !self.first.starts_with("[ ") && !self.first.starts_with("[["),
            "it could be a list or a shell test. Write each value on a line of its own, after `- `"
        );
        let (mut items, mut rest) = (Vec::new(), inner.trim());
        while !rest.is_empty() {
            let plain =
                || rest.split_once(',').map_or((rest.into(), ""), |(it, rest)| (it.trim().into(), rest));
            ensure!(
                !rest.starts_with('#'),
                "a comment cannot stand between `[` and `]`. Put `- ` before each value"
            );
            let (item, after) = quoted(rest).unwrap_or_else(plain);
            items.push(item);
            rest = after.trim_start().trim_start_matches(',').trim_start();
        }
        Ok(items)
    }
}

/// What a list in brackets holds. A comment may follow it.
fn in_brackets(text: &str) -> Option<&str> {
    let before_comments = text.match_indices(" #").map(|(at, _)| text[..at].trim_end());
    let is_unquoted = |list: &&str| list.matches('"').count().is_multiple_of(2);
    before_comments
        .filter(is_unquoted)
        .chain([text])
        .find_map(|list| list.strip_prefix('[')?.strip_suffix(']'))
}

/// For values in which ` #` has no meaning of its own.
pub(super) fn without_comment(text: &str) -> &str {
    text.split_once(" #").map_or(text, |(value, _)| value).trim()
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

fn scalar(first: &str, rest: &[&str]) -> String {
    let filled = rest.iter().filter(|line| !line.is_empty());
    if matches!(first, "|" | "|-" | "|+") {
        let margin = filled.map(|line| indent(line)).min().unwrap_or_default();
        let lines: Vec<&str> = rest.iter().map(|line| line.get(margin..).unwrap_or_default()).collect();
        return lines.join("\n").trim().into();
    }
    let is_folded = matches!(first, ">" | ">-" | ">+");
    let lines = filled.map(|line| line.trim()).filter(|line| is_folded || !line.starts_with('#'));
    let line = [if is_folded { "" } else { first }].into_iter().chain(lines).collect::<Vec<_>>().join(" ");
    match quoted(line.trim()) {
        Some((text, after)) if !is_folded && (after.is_empty() || after.trim_start().starts_with('#')) => {
            text
        }
        _ => line.trim().into(),
    }
}

/// A value in quotes, and what follows it.
fn quoted(text: &str) -> Option<(String, &str)> {
    let mut chars = text.char_indices().peekable();
    let (_, quote) = chars.next().filter(|(_, c)| matches!(c, '"' | '\''))?;
    let mut value = String::new();
    while let Some((at, c)) = chars.next() {
        match (quote, c) {
            ('\'', '\'') if chars.next_if(|(_, next)| *next == '\'').is_some() => value.push(c),
            ('"', '\\') => match chars.next_if(|(_, next)| "\"\\n".contains(*next)) {
                Some((_, 'n')) => value.push('\n'),
                escaped => value.push(escaped.map_or(c, |(_, next)| next)),
            },
            _ if c == quote => return Some((value, &text[at + 1..])),
            _ => value.push(c),
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(value: &str) -> anyhow::Result<Vec<String>> {
        Document::parse(&format!("---\nkey:{value}\nnext: 1\n---\nbody"))?.fields["key"].list()
    }

    #[test]
    fn values_are_read_as_people_write_them() {
        for (value, expected) in [
            (" Fix #12: now", vec!["Fix #12: now"]),
            (" 'it''s' # note", vec!["it's"]),
            (r#" "say \"a\" \d""#, vec![r#"say "a" \d"#]),
            (r#" "./a b" && "./c""#, vec![r#""./a b" && "./c""#]),
            ("\n  one\n", vec!["one"]),
            (" >-\n  one\n  two\n", vec!["one two"]),
            (" |\n  if a; then\n    b\n  fi", vec!["if a; then\n  b\nfi"]),
            (" [a b, \"c, d\"]", vec!["a b", "c, d"]),
            (" [a, \"b] #c\"]  # see [this]", vec!["a", "b] #c"]),
            ("\n  - |\n    #include <a>\n  # note\n  - b\n    # too", vec!["#include <a>", "b"]),
            (" \"[ -f a ]\"", vec!["[ -f a ]"]),
            ("\n- a\n- 'b'", vec!["a", "b"]),
            (" # two\n\n  - [ -f a ]\n  # note\n  - |\n    b\n    c", vec!["[ -f a ]", "b\nc"]),
        ] {
            assert_eq!(list(value).unwrap(), expected, "{value}");
        }
    }

    #[test]
    fn a_block_of_text_holds_no_keys() {
        let document = Document::parse("---\na: >\n  Goal: ship\nb: c\n  Goal: ship\n---").unwrap();
        assert_eq!(["a", "b"].map(|key| document.fields[key].indented_keys().count()), [0, 1]);
    }

    #[test]
    fn what_is_ambiguous_is_an_error() {
        for value in [
            " [ -f a ]",
            " a\nkey: b",
            " a\nno colon",
            "\n  - a\n   - b",
            " a\n  b",
            "\n  a\n  b",
            " [a, # one\n  b]",
        ] {
            assert!(list(value).is_err(), "{value}");
        }
        assert!(Document::parse("---\nkey: a\n").is_err());
    }
}
