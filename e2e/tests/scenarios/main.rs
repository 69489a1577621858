//! Scenarios in Chromium against a real host. Only the model is scripted.

mod answers;
mod commands;
mod composer;
mod demo;
mod goal;
mod history;
mod navigation;
