//! The `goalpost` binary, built here so that tests never run a stale one. On request it also has
//! commands that end in ways no real one can be made to.

use std::{future::pending, process::ExitCode};

use goalpost::{
    DuplicateName, Registry,
    commands::{Command, Success},
};

fn main() -> ExitCode {
    let probes = std::env::var_os("GOALPOST_TEST_PROBES").is_some();
    goalpost::cli::main(
        Registry::standard().and_then(|registry| if probes { add_probes(registry) } else { Ok(registry) }),
    )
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
    Ok(registry)
}
