//! The view follows new rows only while it is at the end, and holds still when older ones arrive.

use leptos::{html, prelude::*};
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlElement, ResizeObserver};

use crate::{reactive::effect, session::Session};

/// Distances in CSS pixels.
const AT_END: i32 = 32;
const NEAR_EDGE: i32 = 400;

#[derive(Clone, Copy)]
pub struct Scroll {
    session: Session,
    pub viewport: NodeRef<html::Section>,
    pub content: NodeRef<html::Div>,
    pub rows: NodeRef<html::Div>,
    last_top: StoredValue<i32>,
    /// A row and its offset from before an older page was added above it.
    held: StoredValue<Option<(HtmlElement, i32)>, LocalStorage>,
}

struct Observer {
    inner: ResizeObserver,
    _callback: Closure<dyn FnMut()>,
}

impl Drop for Observer {
    fn drop(&mut self) {
        self.inner.disconnect();
    }
}

fn below(viewport: &Element) -> i32 {
    viewport.scroll_height() - viewport.client_height() - viewport.scroll_top()
}

impl Scroll {
    pub fn new(session: Session) -> Self {
        let scroll = Self {
            session,
            viewport: NodeRef::new(),
            content: NodeRef::new(),
            rows: NodeRef::new(),
            last_top: StoredValue::default(),
            held: StoredValue::new_local(None),
        };
        // The effect keeps its last value, and so the observer, for as long as the view lives.
        Effect::new(move |_: Option<Option<Observer>>| scroll.observe());
        // A page of events may add no row, and then nothing is resized.
        effect(move || {
            session.window.older.track();
            session.window.newer.track();
            session.following.track();
            request_animation_frame(move || scroll.settle());
        });
        scroll
    }

    fn observe(self) -> Option<Observer> {
        let (viewport, content) = (self.viewport.get()?, self.content.get()?);
        let callback = Closure::<dyn FnMut()>::new(move || self.settle());
        let inner = ResizeObserver::new(callback.as_ref().unchecked_ref()).ok()?;
        inner.observe(&viewport);
        inner.observe(&content);
        Some(Observer { inner, _callback: callback })
    }

    /// Runs before the frame is painted, so the reader never sees the jump that it undoes.
    fn settle(self) {
        let Some(viewport) = self.viewport.try_get_untracked().flatten() else { return };
        let held = self.held.write_value().take().filter(|(row, _)| row.is_connected());
        if self.session.following.get_untracked() {
            viewport.set_scroll_top(viewport.scroll_height());
        } else if let Some((row, offset)) = held {
            viewport.set_scroll_top(viewport.scroll_top() + row.offset_top() - offset);
        }
        self.arrive(&viewport);
    }

    pub fn moved(self) {
        let Some(viewport) = self.viewport.try_get_untracked().flatten() else { return };
        let (top, last_top) = (viewport.scroll_top(), self.last_top.get_value());
        let (below, following) = (below(&viewport), self.session.following);
        if top < last_top && below > 1 && following.get_untracked() {
            following.set(false);
        } else if top > last_top && self.is_at_end(&viewport) && !following.get_untracked() {
            following.set(true);
        }
        self.arrive(&viewport);
    }

    fn is_at_end(self, viewport: &Element) -> bool {
        below(viewport) <= AT_END && untrack(|| self.session.window.reaches_end())
    }

    fn arrive(self, viewport: &Element) {
        let top = viewport.scroll_top();
        self.last_top.set_value(top);
        if self.session.app.lost.get_untracked() {
            return;
        }
        if below(viewport) < NEAR_EDGE {
            self.session.load_newer();
        }
        if top < NEAR_EDGE {
            self.load_older();
        }
    }

    /// Puts a row near the top of the view, and keeps it there unless the end is in view too.
    pub fn show(self, row: &Element) {
        let Some(viewport) = self.viewport.try_get_untracked().flatten() else { return };
        self.held.set_value(None);
        row.scroll_into_view();
        self.session.following.set(self.is_at_end(&viewport));
        self.last_top.set_value(viewport.scroll_top());
    }

    pub fn load_older(self) {
        self.session.load_older(move || {
            let last = self.rows.try_get_untracked().flatten().and_then(|rows| rows.last_element_child());
            if let Some(row) = last.map(JsCast::unchecked_into::<HtmlElement>) {
                self.held.set_value(Some((row.clone(), row.offset_top())));
            }
        });
    }
}
