//! Putting what a person typed after a command into its text.

pub(super) const ALL: &str = "$ARGUMENTS";

/// Arguments that the text has no place for follow it, so that nothing typed is lost. With no argument for it,
/// `$5` is taken for a price unless the command `declares` arguments.
pub(super) fn fill(text: &str, args: &str, declares: bool) -> String {
    let (args, mut rest) = (args.trim(), text);
    let (words, mut filled) = (split(args), String::new());
    let mut placed = vec![false; words.len()];
    while let Some(at) = rest.find('$') {
        filled += &rest[..at];
        rest = &rest[at..];
        let (value, length) = match rest.as_bytes() {
            _ if rest.starts_with(ALL) => {
                placed.fill(true);
                (args, ALL.len())
            }
            [_, _, b'0'..=b'9', ..] | [_, _, b'.', b'0'..=b'9', ..] => ("$", 1),
            [_, digit @ b'1'..=b'9', ..] => match usize::from(digit - b'1') {
                index if index < words.len() => {
                    placed[index] = true;
                    (words[index], 2)
                }
                _ if declares => ("", 2),
                _ => ("$", 1),
            },
            _ => ("$", 1),
        };
        filled += value;
        rest = &rest[length..];
    }
    filled += rest;
    if placed.contains(&false) { format!("{filled}\n\nArguments: {args}") } else { filled }
}

/// Words, or phrases in quotes.
fn split(mut args: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while !args.is_empty() {
        let phrase = [('"', '"'), ('\'', '\''), ('“', '”')]
            .into_iter()
            .find_map(|(open, close)| args.strip_prefix(open)?.split_once(close));
        let (word, rest) = phrase.or_else(|| args.split_once(char::is_whitespace)).unwrap_or((args, ""));
        words.push(word);
        args = rest.trim_start();
    }
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn arguments_are_placed_once_and_never_lost() {
        for (text, args, declares, filled) in [
            ("Fix $ARGUMENTS.", " a  $1\nb ", false, "Fix a  $1\nb."),
            ("$2, $1", " \"a b\" don't", false, "don't, a b"),
            ("$1", "a b", false, "a\n\nArguments: a b"),
            ("Review.", "a", false, "Review.\n\nArguments: a"),
            ("$1 for $10, $1.50 or $5 $é", "a", false, "a for $10, $1.50 or $5 $é"),
            ("<$1>", "", true, "<>"),
        ] {
            assert_eq!(super::fill(text, args, declares), filled);
        }
    }
}
