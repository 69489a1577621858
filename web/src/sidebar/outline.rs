//! Which lines the session list has. However many sessions there are, it draws only a few of each group.

use std::path::{Path, PathBuf};

use shared::{
    ids::SessionId,
    rpc::session::{Attention, SessionSummary},
};

const FIRST_SHOWN: usize = 8;
const MORE_SHOWN: usize = 50;

/// A workspace, or `None` for the archive.
pub type Group = Option<PathBuf>;

/// All that a line shows. It is drawn again only when this changes, not at each event of a busy session.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Line {
    Heading(Group),
    Session(Entry),
    More(Group, usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Entry {
    pub id: SessionId,
    pub title: String,
    pub archived: bool,
    pub standing: Standing,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Standing {
    Waiting,
    Running,
    Blocked,
    IdleSince(u64),
}

impl Standing {
    fn of(summary: &SessionSummary) -> Self {
        match summary.attention {
            Some(Attention::Waiting) => Self::Waiting,
            _ if summary.running => Self::Running,
            Some(Attention::Blocked) => Self::Blocked,
            None => Self::IdleSince(summary.updated.0),
        }
    }
}

struct Section<'a> {
    workspace: Option<&'a Path>,
    room: usize,
    entries: Vec<Line>,
    hidden: usize,
}

/// `widened` names a group once for each time that more of it was asked for.
pub fn outline(workspaces: &[PathBuf], sessions: &[SessionSummary], widened: &[Group]) -> Vec<Line> {
    let section = |workspace| {
        let asked = widened.iter().filter(|group| group.as_deref() == workspace).count();
        let room = asked * MORE_SHOWN + if workspace.is_some() { FIRST_SHOWN } else { 0 };
        Section { workspace, room, entries: Vec::new(), hidden: 0 }
    };
    let mut sections: Vec<_> =
        workspaces.iter().map(|workspace| section(Some(workspace.as_path()))).collect();
    for summary in sessions {
        let workspace = (!summary.archived).then_some(summary.workspace.as_path());
        let bytes = workspace.map(Path::as_os_str);
        let place = sections.iter().position(|known| known.workspace.map(Path::as_os_str) == bytes);
        let place = place.unwrap_or_else(|| {
            sections.push(section(workspace));
            sections.len() - 1
        });
        let (section, standing) = (&mut sections[place], Standing::of(summary));
        if section.entries.len() < section.room || matches!(standing, Standing::Waiting | Standing::Running) {
            let (id, title) = (summary.session_id.clone(), summary.title.clone());
            section.entries.push(Line::Session(Entry { id, title, archived: summary.archived, standing }));
        } else {
            section.hidden += 1;
        }
    }
    if let Some(archive) = sections.iter().position(|section| section.workspace.is_none()) {
        sections[archive..].rotate_left(1);
    }
    let mut lines = Vec::new();
    for Section { workspace, entries, hidden, .. } in sections {
        let group = workspace.map(Path::to_owned);
        lines.push(Line::Heading(group.clone()));
        lines.extend(entries);
        lines.extend((hidden > 0).then_some(Line::More(group, hidden)));
    }
    lines
}
