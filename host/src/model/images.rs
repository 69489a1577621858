//! A conversation for a model that refuses its images.

use shared::message::Block;

use super::Message;

const NOTE: &str =
    "[An image is left out here, because the model's server refused it. Say so if it matters.]";

/// The messages with a note in place of each image. `None` if they hold no image.
pub(super) fn left_out(messages: &[Message]) -> Option<Vec<Message>> {
    let mut messages = messages.to_vec();
    let blocks = messages.iter_mut().flat_map(|message| match message {
        Message::User(content) | Message::ToolResult { content, .. } => content.as_mut_slice(),
        Message::Assistant { .. } => &mut [],
    });
    let mut found = false;
    for image in blocks.filter(|block| matches!(block, Block::Image { .. })) {
        *image = Block::text(NOTE);
        found = true;
    }
    found.then_some(messages)
}
