//! The host's messages in Simplified Chinese.

pub const CATALOGUE: &[super::Template] = &[("No goal is currently set.", "当前没有设定目标。")];
