//! Goalpost's page. It draws what the folds in `shared` yield, and decides nothing that the host can.

#![cfg(target_arch = "wasm32")]

mod alerts;
mod app;
mod asking;
mod browser;
mod clipboard;
mod composer;
mod connection;
mod controls;
mod demo;
mod dialog;
mod features;
mod goal;
mod markup;
mod panel;
mod reactive;
mod route;
mod rpc;
mod session;
mod sidebar;
mod storage;
mod text;
mod token;
mod transcript;
mod widgets;

#[wasm_bindgen::prelude::wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
    text::declare_language();
    leptos::mount::mount_to_body(app::page);
}
