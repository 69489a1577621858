//! `bash`, and `job` for what it leaves running.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use shared::ids::Seq;

use super::{Call, Output, Tool, ToolError};
use crate::{
    sandbox::Confinement,
    shell::{Author, Exit, Finished, Permit, with_note},
};

const DEFAULT_SECONDS: u64 = 120;
const MAX_SECONDS: u64 = 3_600;
/// Long enough to report a job that fails at once.
const FIRST_OUTPUT_WAIT: Duration = Duration::from_secs(2);

/// How programs report a closed file system or a missing network, in lower case.
const SANDBOX_SYMPTOMS: &[&str] = &[
    "read-only file system",
    "erofs",
    "resource busy",
    "permission denied",
    "not permitted",
    "unreachable",
    "enetunreach",
    "not resolve",
    "n't resolve",
    "name resolution",
    "getaddrinfo",
    "dns error",
    "dial tcp",
    "connection refused",
    "econnrefused",
    "failed to connect",
    "cannot connect",
    "unknownhost",
    // Git cannot reach the key that signs commits.
    "failed to write commit object",
];

/// How git's lines start when it carries on past a file that it cannot change. It may then exit with 0.
const HALF_DONE_SYMPTOMS: [&str; 3] =
    ["error: unable to unlink", "warning: unable to unlink", "error: could not write config file"];
const HALF_DONE_ADVICE: &str = "\nThe sandbox kept git from changing a file, so this may be half done. Check with \
    `git status` before you commit, and finish or reverse it with your reason in outside_sandbox.";

pub(super) struct Bash;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Args {
    command: String,
    /// Default 120.
    timeout_seconds: Option<u64>,
    /// Keep it running as a job, as for a dev server.
    background: Option<bool>,
    /// Your reason to run it outside the sandbox. The person is asked.
    outside_sandbox: Option<String>,
}

impl Tool for Bash {
    const NAME: &'static str = "bash";
    const DESCRIPTION: &'static str = "Run a command in a new shell in the workspace, with no input. What it starts \
        ends with it. The sandbox has no network but its own loopback, and writes only to the workspace and its own \
        /tmp. To install dependencies or push, set outside_sandbox.";
    type Args = Args;

    async fn run(&self, call: &Call<'_>, args: Args) -> Result<Output, ToolError> {
        if args.command.trim().is_empty() || args.command.contains('\0') {
            return Err(ToolError::new("The command is empty or holds a NUL character."));
        }
        let outside = args.outside_sandbox.filter(|reason| !reason.trim().is_empty());
        let permit =
            Permit::obtain(call.turn, &args.command, Author::Model { call: call.anchor(), outside }).await?;
        if args.background.unwrap_or_default() {
            let jobs = call.turn.owner.host().jobs.of(call.turn.owner.id());
            let number = jobs.start(call.seq, &permit).await?;
            let output = jobs.get(number)?.read(FIRST_OUTPUT_WAIT).await;
            return Ok(Output::text(format!("Started job {number}.\n{output}")));
        }
        let seconds =
            args.timeout_seconds.filter(|seconds| *seconds > 0).unwrap_or(DEFAULT_SECONDS).min(MAX_SECONDS);
        let Finished { exit, output } =
            permit.run(Duration::from_secs(seconds), &|text| call.show(text)).await?;
        let is_half_done = permit.confinement() == Some(Confinement::Workspace)
            && output.lines().any(|line| HALF_DONE_SYMPTOMS.iter().any(|symptom| line.starts_with(symptom)));
        let status = match exit {
            Exit::Code(0) if output.is_empty() => return Ok(Output::text("[no output]")),
            Exit::Code(0) if !is_half_done => return Ok(Output::text(output)),
            Exit::TimedOut => {
                format!("timed out after {seconds} s. Raise timeout_seconds, or set background")
            }
            _ => exit.to_string(),
        };
        let advice =
            if is_half_done { HALF_DONE_ADVICE } else { sandbox_advice(permit.confinement(), &output) };
        Ok(Output { failed: true, ..Output::text(with_note(output, &status) + advice) })
    }
}

fn sandbox_advice(confinement: Option<Confinement>, output: &str) -> &'static str {
    let output = output.to_lowercase();
    match confinement.filter(|_| SANDBOX_SYMPTOMS.iter().any(|symptom| output.contains(symptom))) {
        Some(Confinement::Workspace) => {
            "\nThe sandbox may have stopped this. If the command needs the network or other files, send it again \
             with your reason in outside_sandbox."
        }
        Some(Confinement::ReadOnly) => "\nThe session is read-only (`plan` permissions), and has no network.",
        Some(Confinement::Approved) | None => "",
    }
}

pub(super) struct Job;

#[derive(Deserialize, JsonSchema)]
pub(super) struct JobArgs {
    /// Omit it to list the jobs.
    id: Option<u64>,
    /// How long to wait for new output.
    wait_seconds: Option<u64>,
    stop: Option<bool>,
}

impl Tool for Job {
    const NAME: &'static str = "job";
    const DESCRIPTION: &'static str = "Read a background job's new output, or stop it.";
    type Args = JobArgs;

    async fn run(&self, call: &Call<'_>, args: JobArgs) -> Result<Output, ToolError> {
        let jobs = call.turn.owner.host().jobs.of(call.turn.owner.id());
        let Some(id) = args.id else { return Ok(Output::text(jobs.listing())) };
        let job = jobs.get(Seq(id))?;
        if args.stop.unwrap_or_default() {
            job.stop().await;
        }
        let patience = Duration::from_secs(args.wait_seconds.unwrap_or(0).min(MAX_SECONDS));
        let news = job.read(patience).await;
        Ok(Output { waited: !patience.is_zero() && job.is_running(), ..Output::text(news) })
    }
}
