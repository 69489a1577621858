//! An editor's prompt, as the host's blocks.

use agent_client_protocol::v1::schema::{ContentBlock, EmbeddedResourceResource};
use shared::{
    command::CommandLine,
    message::Block,
    quoting,
    rpc::{ErrorCode, RpcError},
};
use url::Url;

/// An editor cuts a line into pieces around each file that it mentions. They are joined again, so that
/// `/goal fix @a.rs` is one block and so a command. A file's content goes after the whole line of a
/// message. A command gets only the path, as it might run its arguments.
pub(super) fn blocks(prompt: Vec<ContentBlock>) -> Result<Vec<Block>, RpcError> {
    let (mut text, mut files, mut images) = (String::new(), String::new(), Vec::new());
    let mut after_link = false;
    for block in prompt {
        let (piece, is_link) = match block {
            ContentBlock::Text(piece) => (piece.text, false),
            ContentBlock::ResourceLink(link) => (place(&link.uri), true),
            ContentBlock::Resource(embedded) => match embedded.resource {
                EmbeddedResourceResource::TextResourceContents(file) => {
                    let place = place(&file.uri);
                    files += &format!("\n\n{place}:\n{}", quoting::block(&file.text));
                    (place, true)
                }
                EmbeddedResourceResource::BlobResourceContents(file) => {
                    images.push(image(file.mime_type.unwrap_or_default(), file.blob)?);
                    continue;
                }
                _ => return Err(unsupported()),
            },
            ContentBlock::Image(picture) => {
                images.push(image(picture.mime_type, picture.data)?);
                continue;
            }
            _ => return Err(unsupported()),
        };
        // Neither two words nor two paths may run together, and a leading path must not read as a command.
        let touches = text.ends_with(|c: char| !c.is_whitespace() && !"([\"'`".contains(c))
            && piece.starts_with(|c: char| !(c.is_whitespace() || after_link && ",.:;!?)]\"'`".contains(c)));
        if touches {
            text.push(' ');
        } else if text.is_empty() && is_link {
            text.push('@');
        }
        text += &piece;
        after_link = is_link;
    }
    if !images.is_empty() || CommandLine::parse(&text).is_none() {
        text += &files;
    }
    Ok((!text.is_empty()).then(|| Block::text(text)).into_iter().chain(images).collect())
}

/// A file's path, with the lines that were selected in it. Any other address stays as it is.
fn place(uri: &str) -> String {
    let local = Url::parse(uri).ok().filter(|url| url.scheme() == "file").and_then(|url| {
        let lines = url.fragment().map(|lines| format!("#{lines}")).unwrap_or_default();
        Some(format!("{}{lines}", url.to_file_path().ok()?.display()))
    });
    local.unwrap_or_else(|| uri.into())
}

fn image(mime: String, data: String) -> Result<Block, RpcError> {
    let unknown =
        |_| ErrorCode::BadRequest.with(format!("`{mime}` cannot be attached. PNG, JPEG, GIF and WebP can."));
    Ok(Block::Image { media_type: serde_json::from_value(mime.as_str().into()).map_err(unknown)?, data })
}

fn unsupported() -> RpcError {
    ErrorCode::BadRequest.with("A prompt can hold text, files and images, and nothing else.")
}
