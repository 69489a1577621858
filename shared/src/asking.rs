//! What a session has asked its person: approvals and questions.
//!
//! A request is open until it is answered, it is withdrawn, or its turn ends.

use serde::{Deserialize, Serialize};

use crate::{
    approval::{Action, ApprovalRequest, Decision, Rule},
    event::{Event, EventBody},
    ids::Seq,
};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Asking {
    pub approvals: Vec<Open<ApprovalRequest>>,
    pub questions: Vec<Open<Question>>,
    /// What was allowed for the rest of the session.
    pub rules: Vec<Rule>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Open<T> {
    /// The event that asked, which an answer names as its `request`.
    pub seq: Seq,
    #[serde(flatten)]
    pub asked: T,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Question {
    /// The `tool/call` that waits, if it is in this session.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<Seq>,
    pub question: String,
    /// Suggestions. Any text is an answer.
    pub options: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct QuestionAnswer {
    pub request: Seq,
    /// Absent when the person declines, or there is no person.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
}

impl Asking {
    pub fn approval(&self, seq: Seq) -> Option<&ApprovalRequest> {
        self.approvals.iter().find(|open| open.seq == seq).map(|open| &open.asked)
    }

    pub fn question(&self, seq: Seq) -> Option<&Question> {
        self.questions.iter().find(|open| open.seq == seq).map(|open| &open.asked)
    }

    pub(crate) fn apply(&mut self, Event { seq, body, .. }: &Event) {
        match body {
            EventBody::ApprovalRequest(asked) => {
                self.approvals.push(Open { seq: *seq, asked: *asked.clone() })
            }
            EventBody::QuestionAsk(asked) => self.questions.push(Open { seq: *seq, asked: asked.clone() }),
            EventBody::ApprovalAnswer(answer) => {
                let lasting = self.approval(answer.request).filter(|asked| match answer.decision {
                    Decision::Session => true,
                    Decision::Once => matches!(asked.action, Action::Check { .. }),
                    Decision::Always | Decision::Deny => false,
                });
                self.rules.extend(lasting.map(|asked| asked.rule.clone()));
                self.close(answer.request);
            }
            EventBody::ApprovalWithdraw { request }
            | EventBody::QuestionWithdraw { request }
            | EventBody::QuestionAnswer(QuestionAnswer { request, .. }) => self.close(*request),
            EventBody::ApprovalRevoke { rule } => self.rules.retain(|kept| kept != rule),
            EventBody::TurnEnd(_) => (self.approvals, self.questions) = Default::default(),
            _ => {}
        }
    }

    fn close(&mut self, request: Seq) {
        self.approvals.retain(|open| open.seq != request);
        self.questions.retain(|open| open.seq != request);
    }
}
