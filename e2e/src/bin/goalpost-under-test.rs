//! The `goalpost` binary, built here so that tests never run a stale one. On request it also has
//! commands and a tool that end in ways no real one can be made to,
//! and a draft that makes the terminal panic.

use std::{collections::BTreeMap, future::pending, process::ExitCode};

use goalpost::{
    DuplicateName, Registry,
    commands::{Command, Success},
    tools::{Call, Output, Tool, ToolError},
};

fn main() -> ExitCode {
    if std::env::var_os("GOALPOST_TEST_PROBES").is_none() {
        return goalpost::cli::main(Registry::standard());
    }
    goalpost::cli::main_with_probe(Registry::standard().and_then(add_probes), |draft| {
        assert_ne!(draft, ["a draft that cannot be drawn"], "a probe's defect");
    })
}

fn add_probes(mut registry: Registry) -> Result<Registry, DuplicateName> {
    registry.command(Command::immediate("quiet", "Succeed with no text", |_, _| Ok(Success::default())))?;
    registry.command(Command::immediate("defect", "Panic", |_, _| panic!("a probe's defect")))?;
    registry.command(Command::spawning("late-defect", "Panic later", |_, _| {
        Ok(async { panic!("a probe's defect") })
    }))?;
    registry.command(Command::spawning("forever", "Never finish", |_, _| Ok(pending())))?;
    registry.command(Command::spawning("echo", "Answer later", |_, args| {
        let text = args.trim().to_owned();
        Ok(async { Ok(text.into()) })
    }))?;
    registry.tool(Defect)?;
    Ok(registry)
}

struct Defect;

impl Tool for Defect {
    const NAME: &'static str = "defect";
    const DESCRIPTION: &'static str = "Panic.";
    type Args = BTreeMap<String, String>;

    async fn run(&self, _: &Call<'_>, _: Self::Args) -> Result<Output, ToolError> {
        panic!("a probe's defect")
    }
}
