//! The limit on nesting in JSON that comes from clients and models.

pub const MAX_DEPTH: usize = 64;

/// The parser's own limit spares the fields that it skips, and its message names no figure.
pub fn is_too_deep(json: &[u8]) -> bool {
    let (mut bytes, mut depth, mut in_string) = (json.iter(), 0usize, false);
    while let Some(byte) = bytes.next() {
        match (byte, in_string) {
            (b'"', _) => in_string = !in_string,
            (b'\\', true) => _ = bytes.next(),
            (b'[' | b'{', false) if depth == MAX_DEPTH => return true,
            (b'[' | b'{', false) => depth += 1,
            (b']' | b'}', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    false
}
