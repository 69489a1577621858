//! Parts that several views share.

use leptos::prelude::*;
use shared::clamp::clamp;

use crate::{
    markup::{group, keyed, live, when},
    text,
};

/// How much of a long text is shown before "Show all".
const CLAMP_LINES: usize = 200;
const CLAMP_BYTES: usize = 20_000;

/// A stroked path on a 24 by 24 grid.
#[derive(Clone, Copy)]
pub struct Icon(&'static str);

impl Icon {
    pub const ALERT: Self = Self("M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18M12 8v5M12 16.5v.01");
    pub const ARCHIVE: Self = Self("M3 5h18v4H3zM5 9v10h14V9M10 13h4");
    pub const ATTACH: Self = Self("M4 5h16v14H4zM4 16l5-5 4 4 2-2 5 5M15.5 9v.01");
    pub const BELL: Self = Self("M6 17v-6a6 6 0 0 1 12 0v6M4 17h16M10 21h4");
    pub const BRANCH: Self = Self("M7 4v16M7 15c0-5 10-1 10-8M14 8l3-3 3 3");
    pub const CHART: Self = Self("M6 20v-6M12 20V5M18 20V10");
    pub const CHECK: Self = Self("M5 12.5l4.5 4.5L19 7.5");
    pub const CHEVRON: Self = Self("M9 6l6 6-6 6");
    pub const CIRCLE: Self = Self("M12 5a7 7 0 1 0 0 14a7 7 0 0 0 0-14");
    pub const CLOSE: Self = Self("M6 6l12 12M18 6L6 18");
    pub const DIFF: Self = Self("M5 3h10l4 4v14H5zM12 8v5M9.5 10.5h5M9.5 17h5");
    pub const DOWN: Self = Self("M12 5v14M6 13l6 6 6-6");
    pub const DOWNLOAD: Self = Self("M12 4v11M7 10l5 5 5-5M5 20h14");
    pub const EDIT: Self = Self("M4 20l1-5L16 4l4 4L9 19zM13.5 6.5l4 4");
    pub const FOLDER: Self = Self("M3 6h6l2 2.5h10V19H3z");
    pub const LENS: Self = Self("M11 4a7 7 0 1 0 0 14a7 7 0 0 0 0-14M16 16l5 5");
    pub const LIST: Self = Self("M9 6h11M9 12h11M9 18h11M4 6v.01M4 12v.01M4 18v.01");
    pub const MENU: Self = Self("M4 7h16M4 12h16M4 17h16");
    pub const MORE: Self = Self("M5 11.5v1M12 11.5v1M19 11.5v1");
    pub const NEW_FOLDER: Self = Self("M3 6h6l2 2.5h10V19H3zM12 11.5v5M9.5 14h5");
    pub const PAUSE: Self = Self("M9 5v14M15 5v14");
    pub const PLAY: Self = Self("M7 5l12 7-12 7z");
    pub const PLUS: Self = Self("M12 5v14M5 12h14");
    pub const POSTS: Self = Self("M5 3v10h14V3M12 13v8");
    pub const SHIELD: Self = Self("M12 3l7 3v6c0 4-3 7.5-7 9c-4-1.5-7-5-7-9V6z");
    pub const SLIDERS: Self = Self(
        "M3 7h10M19 7h2M3 17h2M11 17h10M16 4a3 3 0 1 0 0 6a3 3 0 0 0 0-6M8 14a3 3 0 1 0 0 6a3 3 0 0 0 0-6",
    );
    pub const SPINNER: Self = Self("M12 4a8 8 0 1 1-8 8");
    pub const STOP: Self = Self("M7 7h10v10H7z");
    pub const TRASH: Self = Self("M4 7h16M9 7V4h6v3M6.5 7l1 13h9l1-13");
    pub const UNDO: Self = Self("M9 14L4 9l5-5M4 9h10a5.5 5.5 0 0 1 0 11h-3");
    pub const UP: Self = Self("M12 19V5M6 11l6-6 6 6");
}

pub fn icon(icon: Icon) -> AnyView {
    view! { <svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=icon.0 /></svg> }.into_any()
}

/// An icon that says something by itself.
pub fn labelled_icon(class: &str, shape: Icon, label: String) -> AnyView {
    view! { <span class=class.to_owned() role="img" aria-label=label>{icon(shape)}</span> }.into_any()
}

pub fn logo() -> AnyView {
    view! { <span class="logo">{icon(Icon::POSTS)}</span> }.into_any()
}

pub fn button(class: &'static str, label: String, act: impl Fn() + 'static) -> AnyView {
    any_button(class, None, label.into_any(), Box::new(act))
}

pub fn icon_button(class: &'static str, shape: Icon, label: String, act: impl Fn() + 'static) -> AnyView {
    any_button(class, Some(label), icon(shape), Box::new(act))
}

/// Not generic, so that the page holds one copy of it.
fn any_button(class: &'static str, label: Option<String>, content: AnyView, act: Box<dyn Fn()>) -> AnyView {
    let title = label.clone();
    // The first click of a double click may put another button under the pointer.
    let click = move |click: leptos::ev::MouseEvent| {
        if click.detail() < 2 {
            act();
        }
    };
    view! { <button type="button" class=class title=title aria-label=label on:click=click>{content}</button> }
        .into_any()
}

/// Draws the start of a huge text until the reader asks for all of it.
pub fn clamped(whole: String, draw: fn(&str) -> AnyView) -> AnyView {
    clamped_at(whole, CLAMP_LINES, CLAMP_BYTES, draw)
}

pub fn clamped_at(whole: String, lines: usize, bytes: usize, draw: fn(&str) -> AnyView) -> AnyView {
    let Some(end) = clamp(&whole, lines, bytes).map(str::len) else { return draw(&whole) };
    let all = RwSignal::new(false);
    let show_all = move || button("show-all", text::show_all(), move || all.set(true));
    live(move || if all.get() { draw(&whole) } else { group(vec![draw(&whole[..end]), show_all()]) })
}

pub fn preformatted(text: &str) -> AnyView {
    view! { <pre>{text.to_owned()}</pre> }.into_any()
}

/// How a command or a tool call stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Running,
    Ok,
    Error,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Ok => "ok",
            Self::Error => "error",
        }
    }

    pub fn mark(self) -> AnyView {
        let (shape, label) = match self {
            Self::Running => (Icon::SPINNER, text::running()),
            Self::Ok => (Icon::CHECK, text::done()),
            Self::Error => (Icon::ALERT, text::failed()),
        };
        labelled_icon(&format!("mark {}", self.name()), shape, label)
    }
}

/// A keyed list that shows only its first items, until the person asks for all.
pub fn first_or_all(
    keys: Memo<Vec<String>>,
    first: usize,
    item: impl Fn(String) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let shown = RwSignal::new(first);
    let show_all = move || button("show-all", text::show_all(), move || shown.set(usize::MAX));
    group(vec![
        keyed(move || keys.read().iter().take(shown.get()).cloned().collect(), item),
        when(move || keys.read().len() > shown.get(), show_all),
    ])
}
