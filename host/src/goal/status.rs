//! A goal in words, for the results of `/goal`.

use shared::goal::{Evidence, Goal, Phase};

pub(super) fn describe(heading: &str, goal: &Goal, evidence: &Evidence) -> String {
    let mut lines = vec![format!("{heading}: {}", goal.objective), format!("Status: {}", phase(goal))];
    lines.extend(goal.checks.iter().map(|check| match evidence.latest_run(check) {
        Some(run) => format!("Check: {check} ({})", run.status),
        None => format!("Check: {check}"),
    }));
    if !goal.protect.is_empty() {
        lines.push(format!("Protected: {}", goal.protect.join(", ")));
    }
    lines.extend(evidence.tampered.iter().map(|file| format!("Protected file changed: {file}")));
    lines.push(format!("Used: {}", goal.spent()));
    let settle = if evidence.tampered.is_empty() { "" } else { "/goal accept, /goal restore, " };
    let commands = match goal.phase {
        Phase::Complete => "/goal <objective>, /goal edit, /goal clear",
        _ if goal.armed => "/goal edit, /goal pause, /goal clear",
        _ => "/goal resume, /goal edit, /goal clear",
    };
    lines.push(format!("Commands: {settle}{commands}"));
    lines.join("\n")
}

pub(super) fn edits(old: &Goal, new: &Goal) -> String {
    let changed = terms(old).into_iter().zip(terms(new)).filter(|(was, now)| was != now);
    let changes: String = changed.map(|((name, was), (_, now))| format!("{name}: {was} → {now}\n")).collect();
    format!("Goal edited.\n{changes}Status: {}", phase(new))
}

fn phase(goal: &Goal) -> String {
    let arming = match (goal.phase, goal.armed) {
        (Phase::Active, true) => ", armed",
        (Phase::Active, false) => ", not armed",
        _ => "",
    };
    let reason = goal.idle_reason().map(|reason| format!(" {reason}")).unwrap_or_default();
    format!("{}{arming}.{reason}", goal.phase)
}

fn terms(goal: &Goal) -> [(&'static str, String); 8] {
    let list = |entries: &[String]| if entries.is_empty() { "none".into() } else { entries.join(", ") };
    let budget = goal.budget;
    [
        ("Objective", goal.objective.clone()),
        ("Checks", list(&goal.checks)),
        ("Protected", list(&goal.protect)),
        ("Judge", if goal.judge { "on" } else { "off" }.into()),
        ("Rounds", budget.rounds.to_string()),
        ("Time", budget.time.to_string()),
        ("Tokens", budget.tokens.map_or("no limit".into(), |limit| limit.to_string())),
        ("Cost", budget.cost.map_or("no limit".into(), |limit| limit.to_string())),
    ]
}
