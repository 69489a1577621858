//! Markdown in the DOM. Elements are made one by one from the parsed tree; no text is ever read as HTML.

use std::{cell::RefCell, ops::Range, rc::Rc};

use leptos::{html, prelude::*};
use shared::markdown::{self, Align, Kind, Node, Stream, Tail};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, HtmlElement, Text};

use super::code;
use crate::text;

/// A burst is drawn over several frames, so that no one of them holds up typing.
const BYTES_A_FRAME: usize = 6 * 1024;
/// The first frames also compile the parser and load fonts, so they take less.
const FIRST_BYTES: usize = 256;

#[derive(Clone)]
pub struct Markdown(Rc<RefCell<Drawing>>);

struct Drawing {
    root: Element,
    /// What `root` holds, child for child.
    blocks: Vec<Node>,
    stream: Stream,
    wanted: String,
    /// Blocks that a burst has scrolled past. They are laid out once its end is on show, the newest first.
    unshown: Vec<Range<usize>>,
    finished: bool,
    frame_requested: bool,
}

impl Markdown {
    pub fn new() -> Option<Self> {
        let root = document().create_element("div").ok()?;
        root.set_class_name("markdown");
        Some(Self(Rc::new(RefCell::new(Drawing {
            root,
            blocks: Vec::new(),
            stream: Stream::default(),
            wanted: String::new(),
            unshown: Vec::new(),
            finished: false,
            frame_requested: false,
        }))))
    }

    pub fn whole(text: &str) -> AnyView {
        let drawn = Self::new().inspect(|drawn| drawn.0.borrow_mut().draw_whole(text));
        drawn.map(|drawn| drawn.view()).into_any()
    }

    pub fn view(&self) -> AnyView {
        let (slot, root) = (NodeRef::<html::Div>::new(), self.0.borrow().root.clone());
        slot.on_load(move |slot| _ = slot.append_child(&root));
        view! { <div node_ref=slot on:click=code::copy_on_click></div> }.into_any()
    }

    pub fn finish(&self, text: &str) {
        self.0.borrow_mut().finished = true;
        self.grow_to(text);
    }

    pub fn grow_to(&self, text: &str) {
        let mut drawing = self.0.borrow_mut();
        if !text.starts_with(drawing.stream.text()) {
            drawing.stream = Stream::default();
        }
        text.clone_into(&mut drawing.wanted);
        let waiting = drawing.frame_requested;
        drop(drawing);
        if !waiting {
            self.advance();
        }
    }

    fn advance(&self) {
        let mut drawing = self.0.borrow_mut();
        drawing.frame_requested = !drawing.step();
        if drawing.frame_requested {
            let this = self.clone();
            request_animation_frame(move || this.advance());
        }
    }
}

impl Drawing {
    /// Does one frame's worth, and says whether that was all.
    fn step(&mut self) -> bool {
        if self.has_backlog() || self.wanted.is_empty() {
            self.read_on();
        } else if let Some(blocks) = self.unshown.pop() {
            self.set_hidden(blocks, false);
        }
        let is_done = !self.has_backlog() && self.unshown.is_empty();
        if self.finished && is_done {
            if let Some(tail) = self.stream.finish() {
                self.draw(tail);
            }
            code::highlight_when_seen(&self.root);
        }
        is_done
    }

    fn has_backlog(&self) -> bool {
        self.wanted.len() > self.stream.text().len()
    }

    fn read_on(&mut self) {
        let backlog = &self.wanted[self.stream.text().len()..];
        let paced = BYTES_A_FRAME.min(FIRST_BYTES + 2 * self.stream.text().len());
        // A hidden tab gets no further frame.
        let most = if document().hidden() { backlog.len() } else { paced };
        let tail = self.stream.push(&backlog[..backlog.floor_char_boundary(most)]);
        let settled = tail.from..self.stream.settled_blocks();
        self.draw(tail);
        if self.has_backlog() && !settled.is_empty() {
            self.set_hidden(settled.clone(), true);
            self.unshown.push(settled);
        }
    }

    fn set_hidden(&self, blocks: Range<usize>, hidden: bool) {
        let drawn = self.root.child_nodes();
        for block in blocks.filter_map(|index| drawn.item(index as u32)?.dyn_into::<HtmlElement>().ok()) {
            block.set_hidden(hidden);
        }
    }

    fn draw_whole(&mut self, text: &str) {
        self.draw(Tail { from: 0, blocks: markdown::parse(text) });
        code::highlight_when_seen(&self.root);
    }

    fn draw(&mut self, Tail { from, blocks }: Tail) {
        if let Err(error) = patch(&self.root, from, &self.blocks[from..], &blocks) {
            web_sys::console::error_1(&error);
        }
        self.blocks.truncate(from);
        self.blocks.extend(blocks);
    }
}

/// Turns `parent`'s children from index `from` on from `old` into `new`, touching only what differs.
fn patch(parent: &web_sys::Node, from: usize, old: &[Node], new: &[Node]) -> Result<(), JsValue> {
    for (index, pair) in old.iter().zip(new).enumerate().filter(|(_, (old, new))| old != new) {
        let drawn = parent.child_nodes().item((from + index) as u32).ok_or("a drawn node is missing")?;
        match pair {
            (Node::Text(old), Node::Text(new)) if new.starts_with(old) => {
                drawn.unchecked_ref::<Text>().append_data(&new[old.len()..])?;
            }
            (Node::Element(was, old), Node::Element(is, new)) if was == is => fill(&drawn, is, old, new)?,
            (_, new) => _ = parent.replace_child(&create(new)?, &drawn)?,
        }
    }
    for _ in new.len()..old.len() {
        parent.remove_child(&parent.last_child().ok_or("a drawn node is missing")?)?;
    }
    for node in new.iter().skip(old.len()) {
        parent.append_child(&create(node)?)?;
    }
    Ok(())
}

fn fill(element: &web_sys::Node, kind: &Kind, old: &[Node], new: &[Node]) -> Result<(), JsValue> {
    fn text(children: &[Node]) -> &str {
        if let [Node::Text(text)] = children { text } else { "" }
    }
    match kind {
        Kind::CodeBlock { .. } => code::fill(element, text(old), text(new)),
        _ => patch(element, 0, old, new),
    }
}

fn create(node: &Node) -> Result<web_sys::Node, JsValue> {
    match node {
        Node::Text(text) => Ok(document().create_text_node(text).into()),
        Node::Element(kind, children) => {
            let element = element(kind)?;
            fill(&element, kind, &[], children)?;
            Ok(element.into())
        }
    }
}

pub fn make(tag: &str, attributes: &[(&str, &str)]) -> Result<Element, JsValue> {
    let element = document().create_element(tag)?;
    attributes.iter().try_for_each(|(name, value)| element.set_attribute(name, value))?;
    Ok(element)
}

fn element(kind: &Kind) -> Result<Element, JsValue> {
    match kind {
        Kind::Paragraph => make("p", &[]),
        Kind::Heading(level) => make(&format!("h{level}"), &[]),
        Kind::Quote => make("blockquote", &[]),
        Kind::CodeBlock { language } => code::block(language),
        Kind::List { start: None } => make("ul", &[]),
        Kind::List { start: Some(start) } => make("ol", &[("start", &start.to_string())]),
        Kind::Item => make("li", &[]),
        Kind::Task { done: false } => {
            make("input", &[("type", "checkbox"), ("disabled", ""), ("aria-label", &text::todo_pending())])
        }
        Kind::Task { done: true } => make(
            "input",
            &[("type", "checkbox"), ("disabled", ""), ("checked", ""), ("aria-label", &text::done())],
        ),
        Kind::Table => make("table", &[("tabindex", "0")]),
        Kind::Row => make("tr", &[]),
        Kind::Cell { head, align } => {
            let class = match align {
                Align::Start => "start",
                Align::Center => "center",
                Align::End => "end",
            };
            make(if *head { "th" } else { "td" }, &[("class", class)])
        }
        Kind::Rule => make("hr", &[]),
        Kind::Break => make("br", &[]),
        Kind::Emphasis => make("em", &[]),
        Kind::Strong => make("strong", &[]),
        Kind::Struck => make("del", &[]),
        Kind::Code => make("code", &[]),
        Kind::Link(address) => {
            make("a", &[("href", address), ("title", address), ("target", "_blank"), ("rel", "noreferrer")])
        }
    }
}
