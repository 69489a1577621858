//! The page's one modal dialog. The browser holds the focus inside it, and gives it back afterwards.

mod model;
mod session;
mod settings;

use leptos::{ev, html, prelude::*, task::spawn_local};
use shared::rpc::{Method, session::OpenBlankSession};

pub use self::model::Scope;
use crate::{
    app::App,
    browser,
    controls::{form, input, labelled},
    markup::{live, maybe, paragraph},
    sidebar::Entry,
    text,
    widgets::{Icon, icon_button},
};

#[derive(Clone)]
pub enum Dialog {
    Model(Scope),
    Settings,
    AddWorkspace,
    Session(Entry),
    Delete(Entry),
    Problem(String),
}

impl App {
    pub fn show(self, dialog: Dialog) {
        self.dialog.set(Some(dialog));
    }

    fn close_dialog(self) {
        self.dialog.set(None);
    }
}

/// An open dialog's calls to the host: one at a time, with any refusal shown in the dialog.
#[derive(Clone, Copy)]
struct Panel {
    app: App,
    busy: RwSignal<bool>,
    refusal: RwSignal<Option<String>>,
}

impl Panel {
    fn call<M: Method>(self, body: M, then: impl FnOnce(M::Value) + 'static) {
        if self.busy.get_untracked() {
            return;
        }
        self.busy.set(true);
        self.refusal.set(None);
        let answer = self.app.call(body);
        spawn_local(async move {
            let answer = answer.await;
            if !self.busy.is_disposed() {
                self.busy.set(false);
                match answer {
                    Ok(value) => then(value),
                    Err(failure) => self.refusal.set(Some(failure.message)),
                }
            }
        });
    }
}

pub fn dialog(app: App) -> AnyView {
    let element = NodeRef::<html::Dialog>::new();
    let follow = move || match (element.try_get_untracked().flatten(), app.dialog.read_untracked().is_some())
    {
        (Some(element), true) => {
            _ = element.show_modal();
            browser::focus("dialog .panel :is(input, select, button)");
        }
        (Some(element), false) => element.close(),
        (None, _) => {}
    };
    let content = move || {
        queue_microtask(follow);
        maybe(app.dialog.get().map(|dialog| content(app, dialog)))
    };
    let closed = move |_: ev::Event| {
        if element.get_untracked().is_some_and(|element| !element.open()) {
            app.close_dialog();
        }
    };
    // Its keys are its own: Escape here must not stop the model.
    view! {
        <dialog node_ref=element aria-labelledby="dialog-title" on:close=closed on:keydown=|key| key.stop_propagation()>
            {live(content)}
        </dialog>
    }
    .into_any()
}

fn content(app: App, dialog: Dialog) -> AnyView {
    let panel = Panel { app, busy: RwSignal::new(false), refusal: RwSignal::new(None) };
    let (title, parts) = match dialog {
        Dialog::Model(scope) => (text::connect_model(), model::panel(panel, scope)),
        Dialog::Settings => (text::settings(), settings::panel(app)),
        Dialog::AddWorkspace => (text::add_workspace(), add_workspace(panel)),
        Dialog::Session(entry) => (text::session_actions(), session::actions(panel, entry)),
        Dialog::Delete(entry) => (text::delete_question(), session::confirm_delete(panel, entry)),
        Dialog::Problem(message) => (text::cannot_open(), vec![paragraph("refusal", message)]),
    };
    let refusal = live(move || maybe(panel.refusal.get().map(|message| paragraph("refusal", message))));
    view! {
        <div class="dialog-head">
            <h2 id="dialog-title">{title}</h2>
            {icon_button("icon-button", Icon::CLOSE, text::close(), move || app.close_dialog())}
        </div>
        <div class="panel" aria-busy=move || panel.busy.get().to_string()>{parts} <div role="alert">{refusal}</div></div>
    }
    .into_any()
}

fn add_workspace(panel: Panel) -> Vec<AnyView> {
    let (app, path) = (panel.app, RwSignal::new(String::new()));
    let add = move || {
        panel.call(OpenBlankSession { workspace: Some(path.get_untracked().trim().into()) }, move |blank| {
            app.close_dialog();
            app.list_workspaces();
            app.open(blank.session_id);
        });
    };
    let example = app.info.get_untracked().map(|info| info.workspace.to_string_lossy().into_owned());
    let folder = labelled(text::folder_path(), input("folder", "text", path, example.unwrap_or_default()));
    vec![form(vec![folder], text::add_folder(), Box::new(add))]
}
