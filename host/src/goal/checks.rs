//! The goal's checks. The host runs them itself, so the model cannot misreport one.

use std::{fs, path::Path, time::Instant};

use shared::{
    event::EventBody,
    goal::{BlockerCode, CheckRun, CheckStatus, Occasion},
    rpc::RpcError,
    units::Span,
};

use super::{Working, progress::Progress};
use crate::{
    agent::Turn,
    session::Session,
    shell::{self, Exit, Finished, ShellError},
    text::clip,
};

const OUTPUT_BYTES: usize = 6000;
/// The shell's codes for a program that it cannot execute, and for one that it cannot find.
const SHELL_CANNOT_RUN: [i32; 2] = [126, 127];
/// Its code for a line that it cannot parse, which programs use for their own failures too.
const SHELL_SYNTAX: i32 = 2;

impl Working {
    /// The runs that finished: all of them, unless the turn was halted.
    pub async fn run_checks(
        &self,
        turn: &Turn,
        commands: &[String],
        occasion: Occasion,
    ) -> Result<Vec<CheckRun>, RpcError> {
        let mut runs = Vec::new();
        for command in commands {
            let Some(run) = turn.unless_halted(self.run_check(turn, command, occasion)).await.transpose()?
            else {
                break;
            };
            if run.status == CheckStatus::CannotStart {
                let cause = clip(run.output.trim(), 400);
                self.block(BlockerCode::Check.with(format!("The check `{command}` cannot start: {cause}")))
                    .await?;
            }
            runs.push(run);
        }
        if !runs.is_empty() {
            self.discount_workspace().await?;
        }
        Ok(runs)
    }

    async fn run_check(&self, turn: &Turn, command: &str, occasion: Occasion) -> Result<CheckRun, RpcError> {
        self.log(EventBody::GoalChecking { command: command.into() }).await?;
        let (started, limit) = (Instant::now(), self.session.host().settings.goal.check_timeout);
        let (status, output) = match shell::run_check(turn, command, limit.into()).await {
            Ok(Finished { exit: Exit::Code(SHELL_SYNTAX), output })
                if matches!(shell::parses(command).await, Ok(false)) =>
            {
                (CheckStatus::CannotStart, output)
            }
            Ok(Finished { exit, output }) => (status_of(exit, occasion), output),
            Err(ShellError::Session(error)) => return Err(error),
            Err(error) => (CheckStatus::CannotStart, error.to_string()),
        };
        let run = CheckRun {
            command: command.into(),
            occasion,
            status,
            passed: status == CheckStatus::Exited { exit_code: 0 },
            output: clip(&output, OUTPUT_BYTES).into(),
            took: Span(started.elapsed().as_millis() as u64),
        };
        let logged = run.clone();
        self.call(|session| log(session, logged)).await?;
        Ok(run)
    }
}

/// Later on, a missing program is the model's doing, and so a failure for it to fix.
fn status_of(exit: Exit, occasion: Occasion) -> CheckStatus {
    match exit {
        Exit::Code(code) if occasion == Occasion::Start && SHELL_CANNOT_RUN.contains(&code) => {
            CheckStatus::CannotStart
        }
        Exit::Code(exit_code) => CheckStatus::Exited { exit_code },
        Exit::Signal(signal) => CheckStatus::Killed { signal },
        Exit::TimedOut => CheckStatus::TimedOut,
    }
}

fn log(session: &mut Session, run: CheckRun) {
    let before = session.state().goal.evidence.latest_run(&run.command);
    if before.is_some_and(|before| before.status != run.status) {
        Progress::of(session).made();
    }
    session.append(EventBody::GoalCheck(run));
}

/// For the model and the judge.
pub(super) fn describe(run: &CheckRun) -> String {
    let output =
        if run.passed { String::new() } else { format!("\n<output>\n{}\n</output>", run.output.trim_end()) };
    format!("The check `{}` {}.{output}", run.command, run.status)
}

/// The usual way to run this project's tests, if its files give it away.
pub(super) fn suggest(workspace: &Path) -> Option<&'static str> {
    let clues = [
        ("Cargo.toml", "", "cargo test"),
        ("go.mod", "", "go test ./..."),
        ("package.json", "\"test\"", "npm test"),
        ("pytest.ini", "", "pytest"),
        ("conftest.py", "", "pytest"),
        ("pyproject.toml", "pytest", "pytest"),
        ("pom.xml", "", "mvn test"),
        ("Makefile", "test:", "make test"),
    ];
    let holds =
        |file: &Path, text| file.is_file() && fs::read_to_string(file).is_ok_and(|all| all.contains(text));
    clues.into_iter().find(|(file, text, _)| holds(&workspace.join(file), *text)).map(|(.., check)| check)
}
