//! The host's messages in Simplified Chinese.

mod commands;
mod goal;
mod history;
mod refusals;

use super::{Catalogue, Template};

pub const CATALOGUE: Catalogue =
    &[commands::TEMPLATES, goal::TEMPLATES, history::TEMPLATES, refusals::TEMPLATES];
