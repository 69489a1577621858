//! What a provider must be sent back, such as signed thinking: kept with the answer, and returned
//! only to the model that wrote it.

use serde::{Deserialize, Serialize};
use shared::message::{AssistantMessage, ToolCall};

use super::history::is_blank;
use crate::model::{Api, Model, draft::Draft};

/// Marks a replay with its protocol, because a provider's `api` can be changed under a session.
pub fn label(api: Api, replay: &str) -> String {
    format!("{}:{replay}", api.name())
}

/// What `message` asks to have sent back, if this very model wrote it.
pub fn read<'a, T: Deserialize<'a>>(model: &Model, message: &'a AssistantMessage) -> Option<T> {
    let (api, replay) = message.replay.as_ref()?.split_once(':')?;
    let is_own = message.model == model.name && api == model.endpoint.api.name();
    is_own.then(|| serde_json::from_str(replay).ok())?
}

/// Items that must go back in their place among the answer's text and calls.
pub struct Kept<T>(Vec<Placed<T>>);

#[derive(Serialize, Deserialize)]
struct Placed<T> {
    /// How many bytes of text, and how many calls, came before it.
    after: (usize, usize),
    item: T,
}

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Serialize> Kept<T> {
    /// `bytes` is the size of the frame that brought it.
    pub fn push(&mut self, item: T, bytes: usize, draft: &mut Draft<'_>) {
        draft.count(bytes);
        self.0.push(Placed { after: (draft.text().len(), draft.calls().len()), item });
    }

    pub fn last_mut(&mut self) -> Option<&mut T> {
        self.0.last_mut().map(|placed| &mut placed.item)
    }

    pub fn into_replay(mut self, is_whole: impl Fn(&T) -> bool) -> Option<String> {
        self.0.retain(|placed| is_whole(&placed.item));
        (!self.0.is_empty()).then(|| serde_json::to_string(&self.0).ok())?
    }
}

pub enum Piece<'a, T> {
    /// Never blank.
    Text(&'a str),
    Call(&'a ToolCall),
    Kept(T),
}

/// An answer in the order it was written, with what was kept of it if `model` wrote it.
pub fn pieces<'a, T: Deserialize<'a>>(
    model: &Model,
    message: &'a AssistantMessage,
    calls: &'a [ToolCall],
) -> Vec<Piece<'a, T>> {
    let kept = read::<Vec<Placed<T>>>(model, message).unwrap_or_default();
    let stops = kept.into_iter().map(|placed| (placed.after, Some(placed.item)));
    let mut pieces = Vec::new();
    let mut from = (0, 0);
    for (to, item) in stops.chain([((message.text.len(), calls.len()), None)]) {
        let to = (message.text.floor_char_boundary(to.0).max(from.0), to.1.clamp(from.1, calls.len()));
        pieces.extend(Some(&message.text[from.0..to.0]).filter(|text| !is_blank(text)).map(Piece::Text));
        pieces.extend(calls[from.1..to.1].iter().map(Piece::Call));
        pieces.extend(item.map(Piece::Kept));
        from = to;
    }
    pieces
}
