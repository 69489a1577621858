//! `read`.

use std::fmt::Write;

use schemars::JsonSchema;
use serde::Deserialize;
use shared::message::ImageType;

use super::decode;
use crate::{
    host::off_thread,
    permissions::Target,
    tools::{Call, Output, Tool, ToolError, clip_line},
};

const DEFAULT_LINES: usize = 2_000;
const MAX_BYTES: usize = 48_000;
const LINE_BYTES: usize = 2_000;
/// As base64 this is 5 MB, the most that every provider accepts.
pub(crate) const IMAGE_BYTES: usize = 3_750_000;

pub(in crate::tools) struct Read;

#[derive(Deserialize, JsonSchema)]
pub(in crate::tools) struct Args {
    path: String,
    /// The first line, from 1.
    offset: Option<usize>,
    /// How many lines.
    limit: Option<usize>,
}

impl Tool for Read {
    const NAME: &'static str = "read";
    const DESCRIPTION: &'static str = "Read a text file, with line numbers, or an image.";
    const READ_ONLY: bool = true;
    type Args = Args;

    async fn run(&self, call: &Call<'_>, args: Args) -> Result<Output, ToolError> {
        let target = Target::readable(call, &args.path).await?;
        let content = target.load_existing().await?;
        off_thread(move || present(&target, content, &args)).await?
    }
}

fn present(target: &Target, content: Vec<u8>, args: &Args) -> Result<Output, ToolError> {
    let (file, bytes) = (Some(target.seen(&content)), content.len());
    if let Some(kind) = image_type(&content) {
        if bytes > IMAGE_BYTES {
            return Err(ToolError(format!(
                "{target} has {bytes} bytes, and an image may have {IMAGE_BYTES}. Read a smaller copy."
            )));
        }
        let text = format!("{target} ({}, {bytes} bytes)", kind.mime());
        return Ok(Output { text, image: Some((kind, content)), file, ..Output::default() });
    }
    let text = decode(&content);
    if text.contains('\0') {
        return Err(ToolError(format!(
            "{target} is a binary file of {bytes} bytes. Inspect it with a command."
        )));
    }
    let text = numbered(&text, args.offset.unwrap_or(1).max(1), args.limit.unwrap_or(DEFAULT_LINES).max(1))?;
    Ok(Output { text, file, ..Output::default() })
}

fn numbered(text: &str, first: usize, limit: usize) -> Result<String, ToolError> {
    let total = text.lines().count();
    if total == 0 {
        return Ok("[The file is empty.]".into());
    }
    if first > total {
        return Err(ToolError(format!("The offset {first} is past the end: the file has {total} lines.")));
    }
    let (mut shown, mut last) = (String::new(), first);
    for (number, line) in (first..).zip(text.lines().skip(first - 1).take(limit)) {
        writeln!(shown, "{number}\t{}", clip_line(line, LINE_BYTES))?;
        last = number;
        if shown.len() > MAX_BYTES {
            break;
        }
    }
    if last < total {
        write!(shown, "[Lines {first}-{last} of {total}. Continue with offset {}.]", last + 1)?;
    }
    Ok(shown)
}

pub(crate) fn image_type(content: &[u8]) -> Option<ImageType> {
    match content {
        [0x89, b'P', b'N', b'G', ..] => Some(ImageType::Png),
        [0xff, 0xd8, 0xff, ..] => Some(ImageType::Jpeg),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some(ImageType::Gif),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some(ImageType::Webp),
        _ => None,
    }
}
