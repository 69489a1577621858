//! What can be done to a listed session.

use leptos::prelude::*;
use shared::{
    command::Client,
    rpc::{
        library::{Archive, Delete, Export, ExportFormat, Rename},
        session::Prompt,
    },
};

use super::{Dialog, Panel};
use crate::{
    browser,
    controls::{action, form, input, labelled},
    markup::{div, paragraph},
    route,
    sidebar::{Entry, title_or_default},
    text,
    widgets::{Icon, button},
};

pub fn actions(panel: Panel, entry: Entry) -> Vec<AnyView> {
    let (app, archived, title) = (panel.app, entry.archived, RwSignal::new(entry.title.clone()));
    let entry = StoredValue::new(entry);
    let id = move || entry.read_value().id.clone();
    let close = move |_| app.close_dialog();
    let rename = move || panel.call(Rename { session_id: id(), title: title.get_untracked() }, close);
    let archive = move || panel.call(Archive { session_id: id(), archived: !archived }, close);
    let fork = move || {
        panel.call(Prompt::text(id(), "/fork", Client::Web), move |accepted| {
            app.close_dialog();
            accepted.command.and_then(|answer| answer.open).into_iter().for_each(|fork| app.open(fork));
        });
    };
    let export = move |label, format, extension: &'static str| {
        let export = move || {
            panel.call(Export { session_id: id(), format }, move |exported| {
                let name = format!("{}.{extension}", title_or_default(&entry.read_value().title));
                _ = browser::download(&name, &exported.text);
                app.close_dialog();
            });
        };
        action("item", Icon::DOWNLOAD, label, Box::new(export))
    };
    let delete = move || app.show(Dialog::Delete(entry.get_value()));
    let title = labelled(text::session_title(), input("title", "text", title, String::new()));
    let items = vec![
        action("item", Icon::BRANCH, text::fork_session(), Box::new(fork)),
        export(text::export_markdown(), ExportFormat::Markdown, "md"),
        export(text::export_jsonl(), ExportFormat::Jsonl, "jsonl"),
        action(
            "item",
            Icon::ARCHIVE,
            if archived { text::unarchive() } else { text::archive() },
            Box::new(archive),
        ),
        action("item danger", Icon::TRASH, text::delete_session(), Box::new(delete)),
    ];
    vec![div("inline", vec![form(vec![title], text::rename(), Box::new(rename))]), div("items", items)]
}

pub fn confirm_delete(panel: Panel, Entry { id, title, .. }: Entry) -> Vec<AnyView> {
    let app = panel.app;
    let delete = move || {
        let was_open = route::current_session().as_ref() == Some(&id);
        panel.call(Delete { session_id: id.clone() }, move |_| {
            app.close_dialog();
            if was_open {
                app.open_blank();
            }
        });
    };
    let answers = vec![
        button("button", text::cancel(), move || app.close_dialog()),
        button("button destroy", text::delete_for_good(), delete),
    ];
    vec![paragraph("", text::delete_warning(title_or_default(&title))), div("answers", answers)]
}
