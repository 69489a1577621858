//! Replacing text in a file's bytes, so that every other byte stays as it is.

use memchr::{memchr, memmem, memrchr};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Refusal {
    #[error("`old` is empty. To create or replace a whole file, use write.")]
    Empty,
    #[error("`old` and `new` are the same.")]
    Same,
    #[error("`old` is not in it. Read the file, and copy the text exactly, with its white space.")]
    Missing,
    #[error("`old` occurs {0} times. Add surrounding lines to pick one, or set `all`.")]
    Ambiguous(usize),
    #[error(
        "it is not UTF-8, so only ASCII can be matched or written. Keep other characters out of `old` and \
         `new`, or use a command that knows its encoding."
    )]
    Encoding,
    #[error(
        "it is not UTF-8, and `old` may start in the middle of a character. Start `old` at another place, or \
         use a command that knows its encoding."
    )]
    MidCharacter,
    #[error("it starts like UTF-16, but is not valid UTF-16.")]
    BrokenUtf16,
}

/// The new content, and how many places changed.
type Replaced = Result<(Vec<u8>, usize), Refusal>;

pub(super) fn replace(content: &[u8], old: &str, new: &str, all: bool) -> Replaced {
    let (old, new) = (old.replace("\r\n", "\n"), new.replace("\r\n", "\n"));
    if old.is_empty() {
        return Err(Refusal::Empty);
    }
    if old == new {
        return Err(Refusal::Same);
    }
    let edit = |content: &[u8]| replace_bytes(content, old.as_bytes(), new.as_bytes(), all);
    match content {
        [0xff, 0xfe, ..] => in_utf16(content, u16::from_le_bytes, u16::to_le_bytes, edit),
        [0xfe, 0xff, ..] => in_utf16(content, u16::from_be_bytes, u16::to_be_bytes, edit),
        _ if (old.is_ascii() && new.is_ascii()) || str::from_utf8(content).is_ok() => edit(content),
        _ => Err(Refusal::Encoding),
    }
}

fn in_utf16(
    content: &[u8],
    unit: fn([u8; 2]) -> u16,
    bytes: fn(u16) -> [u8; 2],
    edit: impl Fn(&[u8]) -> Replaced,
) -> Replaced {
    let (pairs, []) = content.as_chunks() else { return Err(Refusal::BrokenUtf16) };
    let text: Result<String, _> = char::decode_utf16(pairs.iter().copied().map(unit)).collect();
    let (edited, places) = edit(text.map_err(|_| Refusal::BrokenUtf16)?.as_bytes())?;
    Ok((String::from_utf8_lossy(&edited).encode_utf16().flat_map(bytes).collect(), places))
}

/// `old` and `new` have LF line breaks.
fn replace_bytes(content: &[u8], old: &[u8], new: &[u8], all: bool) -> Replaced {
    let plain = WithoutReturns::of(content);
    let starts: Vec<usize> = memmem::find_iter(&plain.bytes, old).collect();
    match starts[..] {
        [] => return Err(Refusal::Missing),
        _ if all => {}
        [only] if memmem::find(&plain.bytes[only + 1..], old).is_none() => {}
        _ => return Err(Refusal::Ambiguous(starts.len().max(2))),
    }
    // In Shift-JIS, GBK and Big5 the second byte of a character can look like ASCII.
    let may_split = |start: &usize| matches!(plain.bytes[..=*start], [.., 0x80..=0xff, 0x40..=0x7e]);
    if starts.iter().any(may_split) && str::from_utf8(content).is_err() {
        return Err(Refusal::MidCharacter);
    }
    // What `old` and `new` share is left alone, as a file may mix its line breaks.
    let prefix = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let ends = old[prefix..].iter().rev().zip(new[prefix..].iter().rev());
    let suffix = ends.take_while(|(old, new)| old == new).count();
    let lines: Vec<&[u8]> = new[prefix..new.len() - suffix].split(|byte| *byte == b'\n').collect();
    let (mut edited, mut copied) = (Vec::with_capacity(content.len()), 0);
    let (mut line_end, mut joined) = (None, Vec::new());
    for start in &starts {
        let from = plain.original(start + prefix);
        // Once a line, as a long one may hold a great many places.
        if line_end < Some(from) {
            let end = memchr(b'\n', &content[from..]).map(|distance| from + distance);
            joined = lines.join(line_break_at(content, end.or_else(|| memrchr(b'\n', content))));
            line_end = end.or(Some(content.len()));
        }
        edited.extend_from_slice(&content[copied..from]);
        edited.extend_from_slice(&joined);
        copied = plain.original(start + old.len() - suffix);
    }
    edited.extend_from_slice(&content[copied..]);
    Ok((edited, starts.len()))
}

fn line_break_at(content: &[u8], line_feed: Option<usize>) -> &'static [u8] {
    if line_feed.is_some_and(|end| content[..end].ends_with(b"\r")) { b"\r\n" } else { b"\n" }
}

/// Content with each CRLF as LF.
struct WithoutReturns {
    bytes: Vec<u8>,
    /// The places in `bytes` of the line feeds that lost a return.
    shortened: Vec<usize>,
}

impl WithoutReturns {
    fn of(content: &[u8]) -> Self {
        let (mut bytes, mut shortened, mut copied) = (Vec::with_capacity(content.len()), Vec::new(), 0);
        for place in memmem::find_iter(content, b"\r\n") {
            bytes.extend_from_slice(&content[copied..place]);
            shortened.push(bytes.len());
            copied = place + 1;
        }
        bytes.extend_from_slice(&content[copied..]);
        Self { bytes, shortened }
    }

    fn original(&self, place: usize) -> usize {
        place + self.shortened.partition_point(|feed| *feed < place)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(content: &[u8], old: &str, new: &str, expected: Result<&[u8], Refusal>) {
        let edited = replace(content, old, new, false).map(|(bytes, _)| bytes);
        assert_eq!(edited, expected.map(<[u8]>::to_vec));
    }

    #[test]
    fn line_breaks_follow_the_file() {
        check(b"a\r\nb\r\n", "a\nb", "a\nx\nb", Ok(b"a\r\nx\r\nb\r\n"));
        check(b"a\nb\n", "a\r\nb", "x\r\ny", Ok(b"x\ny\n"));
        check(b"a\r\nb", "b", "b\nc", Ok(b"a\r\nb\r\nc"));
        check(b"a\r\nb\r\nc", "\nb", "", Ok(b"a\r\nc"));
        check(b"a\r\nb\nc\r\n", "a\nb\nc\n", "a\nB\nc\n", Ok(b"a\r\nB\nc\r\n"));
    }

    #[test]
    fn each_of_many_places_gets_its_own_lines_break() {
        let edited = replace(b"a,b,\r\nc,\nd,", ",", ",\n", true);
        assert_eq!(edited, Ok((b"a,\r\nb,\r\n\r\nc,\n\nd,\n".to_vec(), 4)));
    }

    #[test]
    fn a_character_of_two_bytes_is_not_split() {
        // 表 in Shift-JIS ends in a backslash's byte.
        check(b"\x95\x5cn", "\\n", "x", Err(Refusal::MidCharacter));
        check(b"\x95\x5c = n", "n", "x", Ok(b"\x95\x5c = x"));
        check("表n".as_bytes(), "n", "x", Ok("表x".as_bytes()));
    }

    #[test]
    fn an_unclear_edit_is_refused() {
        check(b"aaa", "aa", "b", Err(Refusal::Ambiguous(2)));
        check(b"a", "", "b", Err(Refusal::Empty));
        check(b"caf\xe9 x", "x", "é", Err(Refusal::Encoding));
        check(b"\xff\xfea", "a", "b", Err(Refusal::BrokenUtf16));
    }
}
