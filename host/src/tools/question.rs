//! `question`.

use schemars::JsonSchema;
use serde::Deserialize;
use shared::asking::Question;

use super::{Call, Output, Tool, ToolError};
use crate::permissions::ask_question;

const MAX_OPTIONS: usize = 10;

pub(super) struct AskQuestion;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Args {
    question: String,
    /// Suggested answers.
    options: Option<Vec<String>>,
}

impl Tool for AskQuestion {
    const NAME: &'static str = "question";
    const DESCRIPTION: &'static str =
        "Ask the person something that only they can decide, and wait for the answer.";
    type Args = Args;

    async fn run(&self, call: &Call<'_>, Args { question, options }: Args) -> Result<Output, ToolError> {
        let options = options.unwrap_or_default();
        if question.trim().is_empty() || options.len() > MAX_OPTIONS {
            return Err(ToolError(format!("A question needs text, and has up to {MAX_OPTIONS} options.")));
        }
        let answer = ask_question(call.turn, Question { call: call.anchor(), question, options }).await?;
        let declined = || {
            ToolError::new("No answer was given. Decide yourself if that is safe, or else stop and say why.")
        };
        Ok(Output::text(format!("The person answered: {}", answer.ok_or_else(declined)?)))
    }
}
