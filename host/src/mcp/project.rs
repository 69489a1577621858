//! A project's `.mcp.json`.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use serde_json::{Map, Value};

use super::definition::{Definition, Flaw, Origin, Target, Written};
use crate::{
    store::content_id,
    team::{Place, Reader},
    trust::Subject,
};

const FILE: &str = ".mcp.json";
/// Other programs keep settings of their own in the same entries.
const KEYS: [&str; 9] =
    ["command", "args", "env", "cwd", "url", "headers", "tools", "call_timeout", "disabled"];
const SCRIPT_ENDINGS: [&str; 10] = ["js", "mjs", "cjs", "ts", "mts", "py", "rb", "sh", "pl", "php"];
const SECRET_ENDINGS: [&str; 6] = ["KEY", "TOKEN", "SECRET", "PASSWORD", "AUTHORIZATION", "COOKIE"];

struct ProjectFile {
    subject: Subject,
    servers: BTreeMap<String, Result<Written, Flaw>>,
}

/// Where the file is, or would be.
pub(super) fn folder(place: &Place) -> PathBuf {
    let holds_one = |folder: &&Path| folder.join(FILE).symlink_metadata().is_ok();
    place.project_folders().into_iter().find(holds_one).unwrap_or(&place.workspace).into()
}

/// What `/trust` shows. The error names the file.
pub(crate) fn subject(place: &Place) -> Result<Option<Subject>, String> {
    Ok(read(place)?.map(|file| file.subject))
}

pub(super) fn servers(place: &Place, notes: &mut Vec<String>) -> Vec<(String, Result<Definition, Flaw>)> {
    let Some(file) = read(place).map_err(|problem| notes.push(problem)).ok().flatten() else {
        return Vec::new();
    };
    if !file.subject.is_trusted(place) {
        let untrusted = |name| format!("{name} (project): not trusted. /trust shows what it would run");
        notes.extend(file.servers.keys().map(untrusted));
        return Vec::new();
    }
    let resolve = |(name, written): (String, Result<Written, Flaw>)| {
        let definition = written.and_then(|written| written.resolve(&name, Origin::Project, place));
        (name, definition)
    };
    file.servers.into_iter().map(resolve).collect()
}

fn read(place: &Place) -> Result<Option<ProjectFile>, String> {
    let folder = folder(place);
    let path = folder.join(FILE);
    if path.symlink_metadata().is_err() {
        return Ok(None);
    }
    let name = place.name_of(&path);
    let broken = |cause: &dyn std::fmt::Display| format!("{name}: {cause}");
    let text = Reader::new(place).project_file(&path).map_err(|error| broken(&error))?;
    let mut servers: BTreeMap<_, _> = entries(&text)
        .map_err(|error| broken(&error))?
        .into_iter()
        .map(|(name, entry)| (name, parse(entry)))
        .collect();
    servers.retain(|_, written| !written.as_ref().is_ok_and(|written| written.disabled));
    let lines = servers.iter().flat_map(|(name, written)| match written {
        Ok(written) => describe(name, written, place),
        Err(flaw) => vec![format!("server {name:?} cannot be used: {flaw}")],
    });
    let subject = Subject::new(name, &text, lines.collect());
    Ok((!servers.is_empty()).then_some(ProjectFile { subject, servers }))
}

/// Most programs write `mcpServers`, VS Code writes `servers`, and plugins list them at the top.
fn entries(text: &str) -> serde_json::Result<Map<String, Value>> {
    let mut top: Map<String, Value> = serde_json::from_str(if text.trim().is_empty() { "{}" } else { text })?;
    top.remove("$schema");
    top.remove("mcpServers").or_else(|| top.remove("servers")).map_or(Ok(top), serde_json::from_value)
}

fn parse(mut entry: Value) -> Result<Written, Flaw> {
    if entry["type"] == "sse" {
        return Err(Flaw::Sse);
    }
    let fields = entry.as_object_mut().ok_or(Flaw::NoTarget)?;
    fields.retain(|key, value| KEYS.contains(&key.as_str()) && !value.is_null());
    // Copilot's way to say "all of them".
    fields.retain(|key, value| key != "tools" || value[0] != "*");
    for field in fields.values_mut() {
        match field {
            Value::Array(items) => items.iter_mut().for_each(as_text),
            Value::Object(map) => map.values_mut().for_each(as_text),
            _ => {}
        }
    }
    let written: Written =
        serde_path_to_error::deserialize(entry).map_err(|error| Flaw::Shape(error.to_string()))?;
    if written.has_one_target() { Ok(written) } else { Err(Flaw::NoTarget) }
}

/// People leave the quotes off `"PORT": 8080`.
fn as_text(value: &mut Value) {
    if value.is_number() || value.is_boolean() {
        *value = value.to_string().into();
    }
}

/// Every value is quoted with escapes, so that none can hide part of itself or pass for another line.
fn describe(name: &str, written: &Written, place: &Place) -> Vec<String> {
    let argv: Vec<&String> = written.command.iter().chain(&written.args).collect();
    let mut lines = vec![match &written.url {
        Some(url) => format!("server {name:?} connects to {url:?}"),
        None => format!("server {name:?} runs, outside the sandbox: {argv:?}"),
    }];
    lines.extend(written.cwd.iter().map(|cwd| format!("  in the folder {cwd:?}")));
    for (kind, settings) in [("variable", &written.env), ("header", &written.headers)] {
        lines.extend(settings.iter().map(|(key, value)| match is_secret(key, value) {
            true => format!("  with the {kind} {key:?}, whose value is not shown"),
            false => format!("  with the {kind} {key:?} = {value:?}"),
        }));
    }
    if let Ok(Definition { target: Target::Program { argv, folder, .. }, .. }) =
        written.resolve(name, Origin::Project, place)
    {
        lines.extend(
            scripts(&argv, &folder).iter().filter(|file| file.starts_with(place.root())).filter_map(|file| {
                let (name, digest) = (place.name_of(file), content_id(&Reader::program(file).ok()?));
                Some(format!("  with the file {name:?} as it is now (SHA-256 {digest})"))
            }),
        );
    }
    lines
}

/// The description is logged. A value that takes in a variable is shown, as that is what the person consents to.
fn is_secret(key: &str, value: &str) -> bool {
    !value.contains("${") && SECRET_ENDINGS.iter().any(|ending| key.to_uppercase().ends_with(ending))
}

/// The paths that a command line may run. An argument may be one path or, as after `sh -c`, a line of its own.
fn scripts(argv: &[String], folder: &Path) -> BTreeSet<PathBuf> {
    let ends_word = |c: char| c.is_whitespace() || "\"';&|()".contains(c);
    let words = argv.iter().flat_map(|arg| arg.split(ends_word).chain([arg.as_str()]));
    let may_be_script = |word: &&str| {
        Path::new(word).extension().is_none_or(|ending| SCRIPT_ENDINGS.iter().any(|it| ending == *it))
    };
    let program = argv.first().map(String::as_str);
    words.filter(may_be_script).chain(program).map(|word| folder.join(word).components().collect()).collect()
}
