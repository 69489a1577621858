//! The notice that the demo's model is a script.

use leptos::prelude::*;

use crate::{app::App, markup::when, text};

pub fn notice(app: App) -> AnyView {
    let is_demo = move || app.info.read().as_ref().is_some_and(|info| info.demo);
    when(is_demo, || view! { <p class="demo-notice" data-demo="">{text::demo_notice()}</p> }.into_any())
}
