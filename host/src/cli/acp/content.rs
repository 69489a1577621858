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
        let in_shell_line = is_link && CommandLine::parse(&text).is_some_and(|line| line.name == "shell");
        text += &if in_shell_line { shell_word(piece, &text)? } else { piece };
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

/// A file's name is not the person's own typing, so a shell must not read anything into it.
fn shell_word(path: String, before: &str) -> Result<String, RpcError> {
    if path.chars().all(|c| c.is_alphanumeric() || "/._-#".contains(c)) {
        Ok(path)
    } else if before.contains(['"', '\'', '`', '\\']) {
        Err(ErrorCode::BadRequest
            .with(format!("{path} needs quoting, and the line has quotes of its own. Type the path.")))
    } else {
        Ok(crate::shell::quote(&path))
    }
}

fn image(mime: String, data: String) -> Result<Block, RpcError> {
    let unknown =
        |_| ErrorCode::BadRequest.with(format!("`{mime}` cannot be attached. PNG, JPEG, GIF and WebP can."));
    Ok(Block::Image { media_type: serde_json::from_value(mime.as_str().into()).map_err(unknown)?, data })
}

fn unsupported() -> RpcError {
    ErrorCode::BadRequest.with("A prompt can hold text, files and images, and nothing else.")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_mentioned_name_stays_one_word_in_a_shell_line() {
        let line = |text: &str| {
            let link = json!({ "type": "resource_link", "name": "a", "uri": "file:///p/it's%20$(x)" });
            blocks(serde_json::from_value(json!([{ "type": "text", "text": text }, link])).unwrap())
        };
        assert_eq!(line("/shell wc "), Ok(vec![Block::text(r"/shell wc '/p/it'\''s $(x)'")]));
        assert_eq!(line("/goal fix "), Ok(vec![Block::text("/goal fix /p/it's $(x)")]));
        assert!(line("/shell wc \"").is_err());
    }
}
