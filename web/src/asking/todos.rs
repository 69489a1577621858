//! The model's to-do list.

use leptos::prelude::*;
use shared::todo::{Todo, TodoStatus};

use crate::{
    markup::{card, fold, group, list, live, scrolling, span, when},
    reactive::memo,
    session::Session,
    text,
    widgets::{Icon, labelled_icon},
};

/// One line above the composer, which opens to the whole list. A finished list goes when its turn ends.
pub fn bar(session: Session) -> AnyView {
    let todos = memo(move || session.state.read().todos.clone());
    let done = move || todos.read().iter().filter(|todo| todo.status == TodoStatus::Done).count();
    let shown = move || done() < todos.read().len() || done() > 0 && session.state.read().turn.is_some();
    let headline = move || {
        let todos = todos.read();
        let first = |status| todos.iter().find(|todo| todo.status == status);
        let next = first(TodoStatus::Active).or(first(TodoStatus::Pending));
        group(vec![
            span("name", text::todos()),
            span("aside", format!("{} / {}", done(), todos.len())),
            span("clipped", next.map(|todo| todo.text.clone()).unwrap_or_default()),
        ])
    };
    let whole = move || scrolling("todo-box", live(move || items(&todos.read())));
    when(shown, move || {
        card("todo-bar", ("data-todos", ""), text::todos(), vec![fold("fold", vec![live(headline)], whole)])
    })
}

pub fn items(todos: &[Todo]) -> AnyView {
    let item = |todo: &Todo| {
        let (class, mark, shape, status) = match todo.status {
            TodoStatus::Pending => ("pending", "mark quiet", Icon::CIRCLE, text::todo_pending()),
            TodoStatus::Active => ("active", "mark", Icon::PLAY, text::todo_active()),
            TodoStatus::Done => ("done", "mark", Icon::CHECK, text::done()),
        };
        group(vec![labelled_icon(mark, shape, status), span(class, todo.text.clone())])
    };
    list("todos", todos.iter().map(item).collect())
}
