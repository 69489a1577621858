//! `todo`.

use schemars::JsonSchema;
use serde::Deserialize;
use shared::{
    event::EventBody,
    todo::{Todo, TodoStatus},
};

use super::{Call, Output, Tool, ToolError};

const MAX_ITEMS: usize = 50;
const MAX_TEXT_CHARS: usize = 500;

pub(super) struct SetTodos;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Args {
    items: Vec<Item>,
}

#[derive(Deserialize, JsonSchema)]
struct Item {
    text: String,
    #[schemars(with = "String", extend("enum" = TodoStatus::ALL))]
    status: TodoStatus,
}

impl Tool for SetTodos {
    const NAME: &'static str = "todo";
    const DESCRIPTION: &'static str =
        "Replace the to-do list that the person sees. Use it for work of many steps.";
    type Args = Args;

    async fn run(&self, call: &Call<'_>, Args { items }: Args) -> Result<Output, ToolError> {
        let fits = |item: &Item| (1..=MAX_TEXT_CHARS).contains(&item.text.trim().chars().count());
        if items.len() > MAX_ITEMS || !items.iter().all(fits) {
            return Err(ToolError(format!(
                "A list has up to {MAX_ITEMS} items, of 1 to {MAX_TEXT_CHARS} characters."
            )));
        }
        let done = items.iter().filter(|item| item.status == TodoStatus::Done).count();
        let text = format!("{done} of {} done.", items.len());
        let todos = items.into_iter().map(|Item { text, status }| Todo { text, status }).collect();
        call.turn.session.call(|session| session.append(EventBody::TodoChange { todos })).await?;
        Ok(Output::text(text))
    }
}
