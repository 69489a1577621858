//! What models write, and mean as markup, that CommonMark leaves as text.

use super::{Kind, Node};

const MARK: &str = "**";

/// Bold that ends in punctuation and has no space after it, as in `**结论：**这个`. CommonMark wants a space there,
/// which Chinese and Japanese do not use.
pub(super) fn wide_bold(text: &str) -> Option<(&str, Node, &str)> {
    let (before, rest) = text.split_once(MARK)?;
    let (bold, after) = rest.split_once(MARK)?;
    let edges = [before.chars().last(), bold.chars().next(), bold.chars().last(), after.chars().next()];
    let is_wide = edges.into_iter().flatten().any(|edge| edge >= '\u{2e80}');
    (is_wide && !bold.is_empty() && bold.trim() == bold)
        .then(|| (before, Node::Element(Kind::Strong, vec![Node::Text(bold.into())]), after))
}

/// A web address with no brackets around it. Punctuation at its end is the sentence's.
pub(super) fn bare_link(text: &str) -> Option<(&str, Node, &str)> {
    text.match_indices("http").find_map(|(start, _)| {
        let (before, rest) = text.split_at(start);
        let place = rest.strip_prefix("http://").or(rest.strip_prefix("https://"))?;
        place.chars().next().filter(char::is_ascii_alphanumeric)?;
        let end = rest.find(|c: char| !c.is_ascii_graphic() || "<>\"`".contains(c)).unwrap_or(rest.len());
        let closes = if rest[..end].contains('(') { "" } else { ")" };
        let address = rest[..end].trim_end_matches(|c| ".,:;!?'*".contains(c) || closes.contains(c));
        let link = Node::Element(Kind::Link(address.into()), vec![Node::Text(address.into())]);
        Some((before, link, &rest[address.len()..]))
    })
}

/// Splits each text among `nodes` around all that `find` finds in it.
pub(super) fn mark(nodes: Vec<Node>, find: fn(&str) -> Option<(&str, Node, &str)>) -> Vec<Node> {
    let mut marked = Vec::with_capacity(nodes.len());
    for node in nodes {
        match &node {
            Node::Text(text) if find(text).is_some() => {
                let piece = |text: &str| (!text.is_empty()).then(|| Node::Text(text.into()));
                let mut rest = text.as_str();
                while let Some((before, found, after)) = find(rest) {
                    marked.extend(piece(before));
                    marked.push(found);
                    rest = after;
                }
                marked.extend(piece(rest));
            }
            _ => marked.push(node),
        }
    }
    marked
}
