//! `glob`.

use globset::GlobBuilder;
use ignore::DirEntry;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Hits, walk};
use crate::{
    permissions::Target,
    tools::{Call, Output, Tool, ToolError},
};

const NO_MATCH: &str =
    "Nothing matches. Only ** crosses folders, and ignored folders are skipped unless named.";

pub(in crate::tools) struct Glob;

#[derive(Deserialize, JsonSchema)]
pub(in crate::tools) struct Args {
    /// Such as src/**/*.rs, or * for one folder.
    pattern: String,
}

impl Tool for Glob {
    const NAME: &'static str = "glob";
    const DESCRIPTION: &'static str = "List files and folders by pattern, without those that git ignores.";
    const READ_ONLY: bool = true;
    type Args = Args;

    async fn run(&self, call: &Call<'_>, Args { pattern }: Args) -> Result<Output, ToolError> {
        let literal = &pattern[..pattern.find(['*', '?', '[', '{', '\\']).unwrap_or(pattern.len())];
        let (folder, rest) = pattern.split_at(literal.rfind('/').map_or(0, |slash| slash + 1));
        let (only_folders, rest) =
            (rest.ends_with('/'), if rest.is_empty() { "*" } else { rest.trim_end_matches('/') });
        let matcher = GlobBuilder::new(rest).literal_separator(true).build()?.compile_matcher();
        let max_depth = (!rest.contains("**")).then(|| rest.split('/').count());
        let root = Target::readable(call, folder).await?;
        if !root.real.is_dir() {
            return Err(ToolError(format!("There is no folder {root}.")));
        }
        let visit = move |root: &Target, entry: &DirEntry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            let below = entry.path().strip_prefix(&root.real).unwrap_or(entry.path());
            if entry.depth() == 0 || (only_folders && !is_folder) || !matcher.is_match(below) {
                return Ok(Hits::default());
            }
            let line =
                format!("{}{}", root.name_of(entry.path()).display(), if is_folder { "/" } else { "" });
            Ok(Hits { lines: vec![line], count: 1 })
        };
        Ok(Output::text(walk(root, max_depth, visit).await?.into_text(NO_MATCH)))
    }
}
