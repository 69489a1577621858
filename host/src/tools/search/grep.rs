//! `grep`.

use std::{io, path::Path};

use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, sinks::Bytes};
use ignore::{
    DirEntry,
    overrides::{Override, OverrideBuilder},
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Hits, MAX_LINES, walk};
use crate::{
    permissions::Target,
    tools::{Call, Output, Tool, ToolError, clip_line, open_file},
};

const LINE_BYTES: usize = 300;
const LONGEST_LINE: usize = 64 << 20;

pub(in crate::tools) struct Grep;

#[derive(Deserialize, JsonSchema)]
pub(in crate::tools) struct Args {
    /// A regular expression, as for ripgrep. (?i) ignores case.
    pattern: String,
    /// A file or folder.
    path: Option<String>,
    /// Only files like this, such as *.rs or !*.md.
    glob: Option<String>,
}

impl Tool for Grep {
    const NAME: &'static str = "grep";
    const DESCRIPTION: &'static str = "Find lines in files that git does not ignore.";
    const READ_ONLY: bool = true;
    type Args = Args;

    async fn run(&self, call: &Call<'_>, Args { pattern, path, glob }: Args) -> Result<Output, ToolError> {
        let mut matcher = RegexMatcherBuilder::new();
        let matcher = matcher.multi_line(true).crlf(true).line_terminator(Some(b'\n')).build(&pattern);
        let matcher = matcher.map_err(|error| ToolError(format!("The pattern is not valid: {error}")))?;
        let root = Target::readable(call, &path.unwrap_or_default()).await?;
        if !root.real.is_dir() && !root.real.is_file() {
            return Err(ToolError(format!("There is no regular file or folder {root}.")));
        }
        let only = filter(&root.real, &glob.unwrap_or_default())?;
        let mut searcher = SearcherBuilder::new();
        let mut searcher =
            searcher.binary_detection(BinaryDetection::quit(0)).heap_limit(Some(LONGEST_LINE)).build();
        let visit = move |root: &Target, entry: &DirEntry| {
            let is_wanted =
                entry.file_type().is_some_and(|kind| kind.is_file()) && lets_through(&only, entry);
            if is_wanted { search(&mut searcher, &matcher, root, entry) } else { Ok(Hits::default()) }
        };
        Ok(Output::text(walk(root, None, visit).await?.into_text("No line matches.")))
    }
}

/// It is kept apart from the walk, where it would also bring back ignored files.
fn filter(root: &Path, glob: &str) -> Result<Override, ignore::Error> {
    let folder = root.parent().filter(|_| root.is_file()).unwrap_or(root);
    let (not, glob) = glob.split_at(usize::from(glob.starts_with('!')));
    OverrideBuilder::new(folder).add(&format!("{not}{}", glob.trim_start_matches("./")))?.build()
}

fn lets_through(filter: &Override, file: &DirEntry) -> bool {
    let mut way = file.path().ancestors().take(file.depth().max(1)).enumerate();
    !way.any(|(steps_up, path)| filter.matched(path, steps_up > 0).is_ignore())
}

fn search(
    searcher: &mut Searcher,
    matcher: &RegexMatcher,
    root: &Target,
    entry: &DirEntry,
) -> io::Result<Hits> {
    let (file, mut hits) = (open_file(entry.path())?, Hits::default());
    let keep = Bytes(|number, line| {
        hits.count += 1;
        if hits.count <= MAX_LINES {
            let (name, line) = (root.name_of(entry.path()), String::from_utf8_lossy(line));
            let line = clip_line(line.trim_end_matches(['\r', '\n']), LINE_BYTES);
            hits.lines.push(format!("{}:{number}:{line}", name.display()));
        }
        Ok(true)
    });
    searcher.search_file(matcher, &file, keep)?;
    Ok(hits)
}
