//! The notice that the demo's model is a script.

use leptos::prelude::*;

use crate::{app::App, text};

pub fn notice(app: App) -> impl IntoView {
    let is_demo = move || app.info.read().as_ref().is_some_and(|info| info.demo);
    move || is_demo().then(|| view! { <p class="demo-notice" data-demo="">{text::demo_notice()}</p> })
}
