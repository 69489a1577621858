//! Scenarios in Chromium against a real host. Only the model is scripted.

mod answers;
mod asking;
mod cast;
mod commands;
mod composer;
mod demo;
mod drafting;
mod everyone;
mod first_run;
mod goal;
mod history;
mod keeping;
mod large;
mod navigation;
mod proof;
mod screens;
mod sidebar;
mod tabs;
mod transcript;
