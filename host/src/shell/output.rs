//! A command's output: bounded however much it prints, and harmless on a terminal.

use crate::text::printable;

const HEAD_BYTES: usize = 8_000;
const TAIL_BYTES: usize = 16_000;

/// The start and the end of a stream.
#[derive(Default)]
pub(super) struct Clipped {
    head: Vec<u8>,
    tail: Vec<u8>,
    omitted: u64,
}

impl Clipped {
    pub fn push(&mut self, bytes: &[u8]) {
        let (head, tail) = bytes.split_at(bytes.len().min(HEAD_BYTES - self.head.len()));
        self.head.extend_from_slice(head);
        self.tail.extend_from_slice(tail);
        let excess = self.tail.len().saturating_sub(TAIL_BYTES);
        self.tail.drain(..excess);
        self.omitted += excess as u64;
    }

    pub fn is_empty(&self) -> bool {
        self.head.is_empty()
    }

    /// The text so far. A character that is still incomplete stays behind.
    pub fn take(&mut self) -> String {
        let end = if self.tail.is_empty() { &mut self.head } else { &mut self.tail };
        let invalid = end.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        let head = end.split_off(end.len() - invalid);
        std::mem::replace(self, Self { head, ..Self::default() }).into_text()
    }

    pub fn into_text(self) -> String {
        let notice = match self.omitted {
            0 => String::new(),
            bytes => {
                format!("\n[{bytes} bytes omitted. To see them, filter the output or send it to a file.]\n")
            }
        };
        printable(&String::from_utf8_lossy(&[&self.head, notice.as_bytes(), &self.tail].concat()))
    }
}

/// The output, then a line in brackets.
pub(crate) fn with_note(output: String, note: &str) -> String {
    let gap = if output.is_empty() || output.ends_with('\n') { "" } else { "\n" };
    format!("{output}{gap}[{note}]")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_split_between_two_reads_arrives_whole() {
        let (mut output, bytes) = (Clipped::default(), "a€".as_bytes());
        output.push(&bytes[..2]);
        assert_eq!(output.take(), "a");
        output.push(&bytes[2..]);
        assert_eq!(output.take(), "€");
    }
}
