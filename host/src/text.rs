//! Foreign text on its way to a model or into an event.

use std::borrow::Cow;

use shared::terminal::inert;

/// At most `limit` bytes of `text`, from its start and its end, with a notice between them.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    let (head, tail) = (text.floor_char_boundary(limit / 2), text.ceil_char_boundary(text.len() - limit / 2));
    format!("{}\n[{} bytes left out]\n{}", &text[..head], tail - head, &text[tail..]).into()
}

#[derive(Debug, thiserror::Error)]
#[error("The offset {offset} is past the end: the text has {total} bytes.")]
pub struct PastEnd {
    offset: usize,
    total: usize,
}

/// At most `limit` bytes of `text` from `offset` on, and how to get the rest.
pub fn excerpt(text: &str, offset: Option<usize>, limit: usize) -> Result<String, PastEnd> {
    let (offset, total) = (offset.unwrap_or(0), text.len());
    if offset > total {
        return Err(PastEnd { offset, total });
    }
    let (start, end) = (text.floor_char_boundary(offset), text.floor_char_boundary(offset + limit));
    let more = (end < total).then(|| format!("\n[{total} bytes in all. Continue with offset {end}.]"));
    Ok(format!("{}{}", &text[start..end], more.unwrap_or_default()))
}

/// What a program wrote for a terminal, made [`inert`]. Colours go, and a line that it would redraw becomes a new one.
pub fn printable(text: &str) -> String {
    let mut pieces = text.split('\x1b');
    let mut plain = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        plain.extend(after_colour(piece).map_or(["\x1b", piece], |rest| ["", rest]));
    }
    inert(&plain.replace("\r\n", "\n").replace('\r', "\n")).into_owned()
}

fn after_colour(text: &str) -> Option<&str> {
    text.strip_prefix('[')?.trim_start_matches(|it: char| it.is_ascii_digit() || it == ';').strip_prefix('m')
}
