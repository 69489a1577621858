//! Blocks of code in an answer. The host colours a finished one when it comes on screen.

use std::cell::OnceCell;

use leptos::{ev, prelude::*, task::spawn_local};
use shared::rpc::assist::{Highlight, Syntax};
use wasm_bindgen::prelude::*;
use web_sys::{Element, IntersectionObserver, IntersectionObserverEntry, Node, Text};

use crate::{app::App, clipboard, text};

/// Code is drawn in parts of about this size, so that more of it lays out only the last one again.
const PART_BYTES: usize = 4096;

thread_local! {
    static ON_SCREEN: OnceCell<Option<IntersectionObserver>> = const { OnceCell::new() };
}

/// An empty block: a `<pre>`, then its copy button.
pub fn block(language: &str) -> Result<Element, JsValue> {
    let (label, make) = (text::copy_code(), super::markdown::make);
    let block = make("div", &[("class", "code-block")])?;
    let pre = make("pre", &[("data-language", language), ("tabindex", "0")])?;
    let copy =
        [("type", "button"), ("class", clipboard::BUTTON_CLASS), ("title", &label), ("aria-label", &label)];
    block.append_with_node_2(&pre, &*make("button", &copy)?)?;
    Ok(block)
}

/// Turns a block that holds `old` into one that holds `new`.
pub fn fill(block: &Node, old: &str, new: &str) -> Result<(), JsValue> {
    let pre = block.first_child().ok_or("a block has no code")?;
    let drawn = if new.starts_with(old) {
        old.len()
    } else {
        pre.set_text_content(None);
        0
    };
    let mut start = 0;
    while start < new.len() {
        let full = new.ceil_char_boundary(start + PART_BYTES);
        let end = new[full..].find('\n').map_or(new.len(), |line_end| full + line_end + 1);
        if start >= drawn {
            pre.append_child(&*document().create_element("div")?)?.set_text_content(Some(&new[start..end]));
        } else if end > drawn {
            let last = pre.last_child().and_then(|part| part.first_child()).ok_or("a part is missing")?;
            last.unchecked_ref::<Text>().append_data(&new[drawn..end])?;
        }
        start = end;
    }
    Ok(())
}

pub fn copy_on_click(click: ev::MouseEvent) {
    let target: Element = event_target(&click);
    if let (Ok(true), Some(code)) = (target.matches(".code-block > .copy"), target.previous_element_sibling())
    {
        let code = code.text_content().unwrap_or_default();
        // The last line break is the fence's. Pasted into a shell, it would run the line.
        clipboard::copy_from(target, code.strip_suffix('\n').unwrap_or(&code));
    }
}

pub fn start_highlighting(app: App) {
    let arrived = move |entries: Vec<IntersectionObserverEntry>, observer: IntersectionObserver| {
        for pre in
            entries.iter().filter(|entry| entry.is_intersecting()).map(IntersectionObserverEntry::target)
        {
            observer.unobserve(&pre);
            spawn_local(async move { _ = highlight(app, &pre).await });
        }
    };
    let observer = || {
        let callback = Closure::<dyn Fn(_, _)>::new(arrived).into_js_value();
        IntersectionObserver::new(callback.unchecked_ref()).ok()
    };
    ON_SCREEN.with(|cell| _ = cell.get_or_init(observer));
}

/// Call it once nothing in `answer` will change again.
pub fn highlight_when_seen(answer: &Element) {
    let Ok(blocks) = answer.query_selector_all("pre:not([data-language=''])") else { return };
    ON_SCREEN.with(|observer| {
        if let Some(Some(observer)) = observer.get() {
            (0..blocks.length())
                .filter_map(|index| blocks.item(index))
                .for_each(|pre| observer.observe(pre.unchecked_ref()));
        }
    });
}

/// On any failure the code stays as it is.
async fn highlight(app: App, pre: &Element) -> Option<()> {
    let code = pre.text_content()?;
    let request = Highlight { language: pre.get_attribute("data-language")?, code: code.clone() };
    let pieces = app.call(request).await.ok()?.pieces;
    if pieces.iter().all(|(syntax, _)| *syntax == Syntax::Plain) {
        return None;
    }
    let (coloured, mut rest) = (document().create_element("div").ok()?, code.as_str());
    for (syntax, length) in pieces {
        let piece;
        (piece, rest) = rest.split_at_checked(length)?;
        let class = match syntax {
            Syntax::Plain => {
                coloured.append_with_str_1(piece).ok()?;
                continue;
            }
            Syntax::Comment => "comment",
            Syntax::Keyword => "keyword",
            Syntax::String => "string",
            Syntax::Constant => "constant",
            Syntax::Function => "function",
            Syntax::Type => "type",
        };
        let span = super::markdown::make("span", &[("class", class)]).ok()?;
        span.set_text_content(Some(piece));
        coloured.append_child(&span).ok()?;
    }
    coloured.append_with_str_1(rest).ok()?;
    pre.replace_children_with_node_1(&coloured);
    Some(())
}
