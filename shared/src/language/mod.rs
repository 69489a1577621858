//! The languages that clients speak, and the host's messages in them.
//!
//! The host writes and stores English. A client translates what it shows, so one log serves every reader.

mod chinese;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    English,
    Chinese,
}

/// An English line and its translation.
///
/// In the English, `{}` stands for any text and `{#}` for an amount, which are carried over untouched, and `{*}`
/// for another of the host's messages, which is translated in turn. The translation takes them in order as `{}`,
/// or by number as `{0}`.
type Template = (&'static str, &'static str);

type Catalogue = &'static [&'static [Template]];

/// How a line starts when the lines after it may be someone else's words, such as the rest of an objective, a
/// command's output or a patch; and how the host's next line of its own can start.
const QUOTATIONS: &[(&[&str], &[&str])] = &[
    (&["Goal: ", "Goal created: ", "Goal resumed: "], &["Status: "]),
    (
        &["Objective: "],
        &["Status: ", "Checks: ", "Protected: ", "Judge: ", "Rounds: ", "Time: ", "Tokens: ", "Cost: "],
    ),
    (&["$ "], &["[exit code ", "[killed by signal ", "[timed out]"]),
    (&["diff --git "], &[]),
];

impl Language {
    pub const ALL: [Self; 2] = [Self::English, Self::Chinese];

    /// The language for a BCP 47 tag, such as a browser's.
    pub fn of_tag(tag: &str) -> Self {
        if tag.split('-').next() == Some("zh") { Self::Chinese } else { Self::English }
    }

    pub fn tag(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Chinese => "zh-CN",
        }
    }

    /// What its own speakers call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::English => "English",
            Self::Chinese => "简体中文",
        }
    }

    /// A message of the host's, line by line. A line that no template fits stays as it is.
    pub fn translate(self, message: &str) -> String {
        match self {
            Self::English => message.into(),
            Self::Chinese => translate(chinese::CATALOGUE, message),
        }
    }
}

fn translate(catalogue: Catalogue, message: &str) -> String {
    let mut quotation_ends = None;
    let lines = message.split('\n').map(|line| {
        let starts_with_any = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
        if quotation_ends.is_some_and(|ends| !starts_with_any(ends)) {
            return line.into();
        }
        let translated = translate_line(catalogue, line);
        if quotation_ends.is_none() || translated != line {
            quotation_ends =
                QUOTATIONS.iter().find(|(starts, _)| starts_with_any(starts)).map(|(_, ends)| *ends);
        }
        translated
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// The template with the most words of its own wins, so the catalogue's order means nothing.
fn translate_line(catalogue: Catalogue, line: &str) -> String {
    let fitting =
        catalogue.iter().copied().flatten().filter_map(|template| Some((template, holes(template.0, line)?)));
    let filled = |holes: &[Hole]| holes.iter().map(|hole| hole.text.len()).sum::<usize>();
    let Some(((_, translation), holes)) = fitting.min_by_key(|(_, holes)| filled(holes)) else {
        return line.into();
    };
    let mut pieces = translation.split('{');
    let mut translated = pieces.next().unwrap_or_default().to_owned();
    for (index, (number, rest)) in pieces.filter_map(|piece| piece.split_once('}')).enumerate() {
        match holes.get(number.parse().unwrap_or(index)) {
            Some(hole) if hole.is_message => translated += &translate_line(catalogue, hole.text),
            Some(hole) => translated += hole.text,
            None => {}
        }
        translated += rest;
    }
    translated
}

struct Hole<'a> {
    text: &'a str,
    is_message: bool,
}

/// What `line` has in the template's holes, if it fits. Each hole but the last takes as little as it can.
fn holes<'a>(template: &str, line: &'a str) -> Option<Vec<Hole<'a>>> {
    let mut pieces = template.split('{').peekable();
    let mut rest = line.strip_prefix(pieces.next()?)?;
    let mut holes = Vec::new();
    while let Some(piece) = pieces.next() {
        let (kind, words) = piece.split_once('}')?;
        let text;
        (text, rest) =
            if pieces.peek().is_some() { rest.split_once(words)? } else { (rest.strip_suffix(words)?, "") };
        if kind == "#" && (text.contains(' ') || !text.contains(|c: char| c.is_ascii_digit())) {
            return None;
        }
        holes.push(Hole { text, is_message: kind == "*" });
    }
    rest.is_empty().then_some(holes)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CATALOGUE: Catalogue = &[&[
        ("Paused.", "已暂停。"),
        ("Goal: {}", "目标：{}"),
        ("Goal: none", "没有目标"),
        ("Blocked: {*}", "受阻：{}"),
        ("{#} of {} rounds", "共 {1} 轮，已用 {0} 轮"),
        ("Status: {*}", "状态：{}"),
    ]];

    #[test]
    fn lines_are_translated_and_what_fills_a_hole_is_not() {
        for (english, chinese) in [
            ("Paused.\n\nunknown\n", "已暂停。\n\nunknown\n"),
            ("Paused. Or not.", "Paused. Or not."),
            ("Goal: Paused.", "目标：Paused."),
            ("Goal: {} {0} 修复", "目标：{} {0} 修复"),
            ("Goal: none", "没有目标"),
            ("Blocked: 3 of 4 rounds", "受阻：共 4 轮，已用 3 轮"),
            ("Goal: a\nPaused.\nStatus: Paused.\nPaused.", "目标：a\nPaused.\n状态：已暂停。\n已暂停。"),
            ("$ cat a\nPaused.", "$ cat a\nPaused."),
            ("one of many rounds", "one of many rounds"),
            ("", ""),
        ] {
            assert_eq!(translate(CATALOGUE, english), chinese);
        }
    }

    #[test]
    fn every_translation_uses_each_hole_once() {
        for (english, chinese) in chinese::CATALOGUE.concat() {
            let marks =
                |text: &'static str| text.split('{').skip(1).filter_map(|piece| piece.split_once('}'));
            let mut used: Vec<_> = marks(chinese)
                .enumerate()
                .map(|(index, (number, _))| number.parse().unwrap_or(index))
                .collect();
            used.sort_unstable();
            assert_eq!(used, (0..marks(english).count()).collect::<Vec<_>>(), "{english}");
        }
    }
}
