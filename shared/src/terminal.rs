//! Foreign text on its way to a terminal.

use std::borrow::Cow;

/// `text` with nothing left that could drive a terminal. Each control character becomes its visible
/// symbol, except line breaks and tabs; a carriage return goes.
pub fn inert(text: &str) -> Cow<'_, str> {
    let drives = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    if !text.contains(drives) {
        return text.into();
    }
    let symbol = |c: char| {
        char::from_u32(0x2400 + u32::from(c)).filter(|_| c < ' ').unwrap_or(char::REPLACEMENT_CHARACTER)
    };
    text.chars().filter(|c| *c != '\r').map(|c| if drives(c) { symbol(c) } else { c }).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn escapes_become_visible_and_layout_stays() {
        assert_eq!(super::inert("\u{1b}]0;title\u{7}a\tb\r\n\u{9b}2J"), "␛]0;title␇a\tb\n\u{fffd}2J");
    }
}
