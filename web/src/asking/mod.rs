//! What waits for a person above the composer: approvals and questions, with the to-dos and the sandbox's state.

mod approval;
pub mod todos;

use leptos::{prelude::*, task::spawn_local};
use shared::{
    asking::Question,
    ids::Seq,
    rpc::approval::{AnswerQuestion, GetSandboxStatus},
    settings::Permissions,
};

pub use self::approval::answered;
use crate::{
    markup::{Field, card, div, keyed, live, maybe, paragraph, scrolling},
    reactive::memo,
    session::Session,
    text,
    widgets::{Icon, button, icon},
};

pub fn requests(session: Session) -> AnyView {
    let open = move || {
        let asking = &session.state.read().asking;
        let approvals = asking.approvals.iter().map(|open| open.seq.0);
        approvals.chain(asking.questions.iter().map(|open| open.seq.0)).collect()
    };
    let draw = move |seq| {
        let (seq, asking) = (Seq(seq), session.state.read_untracked().asking.clone());
        let approval = asking.approval(seq).map(|request| approval::pending(session, seq, request));
        maybe(approval.or_else(|| asking.question(seq).map(|asked| question(session, seq, asked))))
    };
    view! { <div class="requests" aria-live="polite">{keyed(open, draw)}</div> }.into_any()
}

fn question(session: Session, request: Seq, asked: &Question) -> AnyView {
    let reply =
        move |text| session.act_and_leave(AnswerQuestion { session_id: session.id(), request, answer: text });
    let typed = RwSignal::new(String::new());
    let send = move || {
        if !typed.read_untracked().trim().is_empty() {
            reply(Some(typed.get_untracked()));
        }
    };
    let option = |option: &String| {
        let chosen = option.clone();
        button("button", option.clone(), move || reply(Some(chosen.clone())))
    };
    let field = Field {
        label: text::your_answer(),
        placeholder: text::your_answer(),
        value: typed,
        focused: false,
        submit: Callback::new(move |()| send()),
        cancel: None,
    };
    let own_words = vec![
        field.view(),
        button("button", text::decline(), move || reply(None)),
        button("button primary", text::answer(), send),
    ];
    let parts = vec![
        paragraph("ask-title", text::model_asks()),
        scrolling("asked-text", paragraph("prose", asked.question.clone())),
        div("choices", asked.options.iter().map(option).collect()),
        div("choices", own_words),
    ];
    card("ask", ("data-question", ""), text::model_asks(), parts)
}

/// Stands for as long as no sandbox works, since that is why every command asks.
pub fn sandbox_notice(session: Session) -> AnyView {
    let (reason, status) = (RwSignal::new(None), session.app.call(GetSandboxStatus {}));
    spawn_local(async move {
        let missing = status.await.ok().filter(|status| !status.available);
        reason.try_set(missing.map(|status| status.reason.unwrap_or_default()));
    });
    let asks = memo(move || session.permissions() != Permissions::Full);
    live(move || {
        maybe(reason.get().map(|reason| {
            let title = if asks.get() { text::no_sandbox_asks() } else { text::no_sandbox() };
            let said = paragraph("prose", format!("{title} {}", text::from_host(&reason)));
            card("standing", ("data-no-sandbox", ""), text::sandbox(), vec![icon(Icon::SHIELD), said])
        }))
    })
}
