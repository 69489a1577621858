//! Markdown that is still being written. Only its unfinished end is parsed again.

use super::{Builder, Node};

/// The last block may still join the one before it, as `2` does when it becomes a list's `2.`.
const UNSETTLED_BLOCKS: usize = 2;

#[derive(Debug, Default)]
pub struct Stream {
    text: String,
    settled_bytes: usize,
    settled_blocks: usize,
}

/// The blocks that replace those from index `from` on.
#[derive(Debug, PartialEq)]
pub struct Tail {
    pub from: usize,
    pub blocks: Vec<Node>,
}

impl Stream {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// How many blocks no later piece will change.
    pub fn settled_blocks(&self) -> usize {
        self.settled_blocks
    }

    /// How much the next piece makes it parse again.
    pub fn open_bytes(&self) -> usize {
        self.text.len() - self.settled_bytes
    }

    /// What the finished text still changes: a link whose definition is in another block has stayed text so far.
    pub fn finish(&self) -> Option<Tail> {
        self.text.contains("]:").then(|| Tail { from: 0, blocks: super::parse(&self.text) })
    }

    pub fn push(&mut self, more: &str) -> Tail {
        self.text.push_str(more);
        let unsettled = &self.text[self.settled_bytes..];
        let Builder { blocks, starts, .. } = Builder::read(unsettled);
        let from = self.settled_blocks;
        let settling = blocks.len().saturating_sub(UNSETTLED_BLOCKS);
        if settling > 0 {
            // Back to the start of the line, since indentation has meaning.
            self.settled_bytes += unsettled[..starts[settling]].rfind(['\n', '\r']).map_or(0, |end| end + 1);
            self.settled_blocks += settling;
        }
        Tail { from, blocks }
    }
}
