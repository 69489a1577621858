//! Answering an approval or a question. Nothing is chosen at first, so keys that were meant for the
//! draft never answer one.

use shared::{
    approval::{ApprovalRequest, Decision},
    asking::Question,
    compose::is_command,
    ids::Seq,
    rpc::{
        Method,
        approval::{AnswerApproval, AnswerQuestion},
    },
    state::SessionState,
};

use super::app::App;
use crate::client::wording;

#[derive(Clone, Copy)]
pub(super) struct Chosen {
    request: Seq,
    index: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Asked<'a> {
    Approval(&'a ApprovalRequest),
    Question(&'a Question),
}

impl<'a> Asked<'a> {
    pub fn first_in(state: &'a SessionState) -> Option<(Seq, Self)> {
        let approval = state.asking.approvals.first().map(|open| (open.seq, Self::Approval(&open.asked)));
        approval.or(state.asking.questions.first().map(|open| (open.seq, Self::Question(&open.asked))))
    }

    pub fn labels(self) -> Vec<String> {
        match self {
            Self::Approval(request) => wording::decisions(request).map(|(_, label)| label).into(),
            Self::Question(question) => {
                question.options.iter().cloned().chain(["Do not answer".into()]).collect()
            }
        }
    }
}

impl App {
    pub fn asked(&self) -> Option<(Seq, Asked<'_>)> {
        Asked::first_in(&self.session.state).filter(|_| self.session.read_only.is_none())
    }

    /// The one that was moved to, or whose number is the whole draft.
    pub fn choice(&self) -> Option<usize> {
        let (request, _) = self.asked()?;
        self.numbered().or(self.chosen.filter(|chosen| chosen.request == request).map(|chosen| chosen.index))
    }

    fn numbered(&self) -> Option<usize> {
        let index = self.composer.only_line()?.parse::<usize>().ok()?.checked_sub(1)?;
        (index < self.asked()?.1.labels().len()).then_some(index)
    }

    pub fn move_choice(&mut self, up: bool) {
        let Some((request, asked)) = self.asked() else { return };
        self.chosen = Some(Chosen { request, index: step(self.choice(), asked.labels().len(), up) });
    }

    /// False if the draft is not an answer.
    pub fn answer(&mut self) -> bool {
        let (Some((request, asked)), choice) = (self.asked(), self.choice()) else { return false };
        let (session_id, numbered, draft) =
            (self.session.id.clone(), self.numbered().is_some(), self.composer.text());
        let written = Some(draft).filter(|draft| !numbered && !draft.trim().is_empty() && !is_command(draft));
        match (asked, choice) {
            (Asked::Approval(asked), Some(index)) => {
                let decision = wording::decisions(asked)[index].0;
                let note = written.filter(|_| decision == Decision::Deny);
                self.reply(
                    numbered || note.is_some(),
                    AnswerApproval { session_id, request, decision, note },
                );
            }
            (Asked::Question(asked), Some(index)) => {
                let answer = asked.options.get(index).cloned();
                self.reply(numbered, AnswerQuestion { session_id, request, answer });
            }
            (Asked::Question(_), None) if written.is_some() => {
                self.reply(true, AnswerQuestion { session_id, request, answer: written });
            }
            _ => return false,
        }
        true
    }

    fn reply(&mut self, uses_draft: bool, answer: impl Method) {
        let draft = if uses_draft { self.composer.text() } else { String::new() };
        if uses_draft {
            self.composer.set("");
        }
        (self.chosen, self.error) = (None, None);
        self.shown_mut().scroll.follow();
        self.try_call(answer, move |app, outcome| {
            if let Err(error) = outcome {
                app.composer.restore(&draft);
                app.error = Some(error);
            }
        });
    }
}

/// The next place in a list that wraps around. `count` is not zero.
pub(super) fn step(from: Option<usize>, count: usize, up: bool) -> usize {
    match (from, up) {
        (None, false) => 0,
        (Some(index), false) => (index + 1) % count,
        (from, true) => (from.unwrap_or(0) + count - 1) % count,
    }
}
