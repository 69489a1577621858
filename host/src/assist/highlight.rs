//! Syntax highlighting. It runs on the host so that the page carries no grammars.

use std::sync::{Arc, LazyLock};

use shared::rpc::{
    RpcError,
    assist::{Highlight, Highlighted, Syntax},
};
use syntect::{
    easy::ScopeRegionIterator,
    parsing::{ParseState, Scope, ScopeStack, SyntaxSet},
};

use super::off_thread;
use crate::Host;

const MAX_CODE_BYTES: usize = 200_000;
/// Grammars are regular expressions, and crawl on minified lines.
const MAX_LINE_BYTES: usize = 2000;

static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);
static KINDS: LazyLock<Vec<(Scope, Syntax)>> = LazyLock::new(|| {
    let kinds = [
        ("comment", Syntax::Comment),
        ("string", Syntax::String),
        ("constant", Syntax::Constant),
        ("keyword.operator", Syntax::Plain),
        ("keyword", Syntax::Keyword),
        ("storage", Syntax::Keyword),
        ("entity.name.function", Syntax::Function),
        ("support.function", Syntax::Function),
        ("variable.function", Syntax::Function),
        ("entity", Syntax::Type),
        ("support", Syntax::Type),
    ];
    kinds.into_iter().filter_map(|(scope, kind)| Some((Scope::new(scope).ok()?, kind))).collect()
});

pub(super) async fn highlight(
    _: Arc<Host>,
    Highlight { language, code }: Highlight,
) -> Result<Highlighted, RpcError> {
    let pieces =
        off_thread(move || pieces(&language, &code).unwrap_or_else(|| vec![(Syntax::Plain, code.len())]));
    Ok(Highlighted { pieces: pieces.await? })
}

fn pieces(language: &str, code: &str) -> Option<Vec<(Syntax, usize)>> {
    if code.len() > MAX_CODE_BYTES || code.lines().any(|line| line.len() > MAX_LINE_BYTES) {
        return None;
    }
    let mut parser = ParseState::new(GRAMMARS.find_syntax_by_token(language)?);
    let (mut scopes, mut pieces) = (ScopeStack::new(), Vec::<(Syntax, usize)>::new());
    for line in code.split_inclusive('\n') {
        let changes = parser.parse_line(line, &GRAMMARS).ok()?;
        for (text, change) in ScopeRegionIterator::new(&changes, line) {
            scopes.apply(change).ok()?;
            let kind = kind_of(&scopes);
            match pieces.last_mut() {
                Some((last, length)) if *last == kind => *length += text.len(),
                _ if text.is_empty() => {}
                _ => pieces.push((kind, text.len())),
            }
        }
    }
    Some(pieces)
}

/// The innermost scope that has a kind decides.
fn kind_of(scopes: &ScopeStack) -> Syntax {
    let kind =
        |scope: &Scope| KINDS.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope)).map(|(_, kind)| *kind);
    scopes.as_slice().iter().rev().find_map(kind).unwrap_or(Syntax::Plain)
}
