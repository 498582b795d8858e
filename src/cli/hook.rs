use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::{Exit, Global};
use crate::agent::hook::{self, Occasion, Output};
use crate::edit::commit_message;
use crate::engine::{CheckRequest, Engine};
use crate::forge::git_hooks;
use crate::gate::Message;
use crate::gate::rules::broken_record;
use crate::model::{CheckResult, Finding};
use crate::report::{human, json, terminal};
use crate::settings::waiver::WAIVER;
use crate::util::env::variable;
use crate::util::error::{Error, Result};

const ALLOW: &str = "CAVDAX_ALLOW";

/// What the installed hooks call; silent unless the change brings something to know
#[derive(Args)]
#[command(
    after_help = "To let one commit through, and leave the reason in its message:\n  CAVDAX_ALLOW='DEC-102 outage' git commit"
)]
pub struct Hook {
    #[command(subcommand)]
    name: Name,
}

#[derive(Subcommand)]
enum Name {
    /// Check what is staged
    PreCommit {
        /// The files that the pre-commit framework passes; outside a commit, they are checked whole unless all are staged
        #[arg(allow_hyphen_values = true)]
        files: Vec<PathBuf>,
    },
    /// Check what is staged with its message, and write CAVDAX_ALLOW into that
    CommitMsg {
        /// The message, as git passes it
        file: PathBuf,
    },
    /// Check each ref that git lists on standard input
    PrePush {
        /// The remote's name and address, as git passes them
        remote: Vec<String>,
    },
    /// Brief a coding agent on the read or edit that it describes on standard input, or block the edit
    PreToolUse,
    /// Check the uncommitted work when a coding agent is done; an error sends it back, once
    Stop,
}

impl Hook {
    pub(super) fn run(self, global: &Global) -> Result<Exit> {
        let waivers: Vec<String> = variable(ALLOW)
            .unwrap_or_default()
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(|line| format!("{WAIVER} {}", line.trim()))
            .collect();
        let check = |engine: &Engine, mut request: CheckRequest| {
            request.messages.push(Message { origin: ALLOW.to_owned(), text: waivers.join("\n") });
            engine.check(&request)
        };
        let is_push = matches!(self.name, Name::PrePush { .. });
        // Each commit runs two hooks, and the second adds only what is about the message.
        let is_first = matches!(self.name, Name::PreCommit { .. });
        let mut outcomes = match self.name {
            Name::PreCommit { files } => {
                let engine = global.engine()?;
                let files = Vec::from_iter(files.iter().map(|file| engine.relative(&file.to_string_lossy())));
                let mut outcome = check(&engine, git_hooks::before_commit(&engine, files.clone())?)?;
                // Git gives this hook no message, and only a block is worth the search for one.
                if !outcome.passed()
                    && let Some(text) = git_hooks::waiving_message(&engine)?
                {
                    let mut request = git_hooks::before_commit(&engine, files)?;
                    request.messages.push(Message { origin: "the commit message".to_owned(), text });
                    outcome = check(&engine, request)?;
                }
                vec![outcome]
            }
            Name::CommitMsg { file } => {
                let (engine, file) = (global.engine()?, global.dir.join(file));
                commit_message::append(&engine, &file, &waivers)?;
                vec![
                    engine.check(&git_hooks::with_message(
                        &engine,
                        commit_message::message_in(&engine, &file)?,
                    )?)?,
                ]
            }
            Name::PreToolUse => return answer_agent(Occasion::Tool, global),
            Name::Stop => return answer_agent(Occasion::Stop, global),
            Name::PrePush { remote } => {
                let engine = global.engine()?;
                let pushed = git_hooks::pushed(&engine, remote.first().map(String::as_str))?;
                for name in &pushed.first_refs {
                    let why = Error::new(
                        "the remote has nothing yet to compare it with",
                        "to check every line: cavdax check --all",
                    );
                    super::warn(&format!("{name} was not checked"), &why);
                }
                pushed.requests.into_iter().map(|request| check(&engine, request)).collect::<Result<_>>()?
            }
        };
        for outcome in &mut outcomes {
            // Old faults in the records would bury what the author has to do.
            outcome.findings.retain(|finding| {
                finding.is_error() || *finding.rule != broken_record::RULE || finding.excuse.is_some()
            });
        }
        if is_push
            && !waivers.is_empty()
            && outcomes.iter().flat_map(|outcome| &outcome.findings).any(Finding::is_waived)
        {
            let why = Error::new(
                "a push cannot write it into a commit",
                format!("add a line to a commit's message: {WAIVER} ID <reason>"),
            );
            super::warn(&format!("CI will not see {ALLOW}"), &why);
        }
        for outcome in outcomes.iter().filter(|outcome| outcome.passed() && !is_push) {
            terminal::eprint(&human::advice(outcome, |finding| is_first || finding.origin.is_some()));
        }
        for outcome in outcomes.iter().filter(|outcome| !outcome.passed()) {
            let escape = outcome.ids_to_waive().as_deref().map(terminal::safe).map(|id| {
                if is_push {
                    // `CAVDAX_ALLOW` would let the push through but leave no trace in a commit, so CI would still fail.
                    format!("to go on regardless, add a line to a commit's message: {WAIVER} {id} <reason>")
                } else {
                    format!("to go on regardless, and leave a trace: {ALLOW}='{id} <reason>'")
                }
            });
            let about = "cavdax checks changes against this repository's decision records\n";
            terminal::eprint(&(human::check(outcome) + about + &escape.unwrap_or_default()));
        }
        Ok(Exit::passed_if(outcomes.iter().all(CheckResult::passed)))
    }
}

fn answer_agent(occasion: Occasion, global: &Global) -> Result<Exit> {
    let event =
        std::io::read_to_string(std::io::stdin()).map_err(|error| Error::read("the hook's input", &error))?;
    let Output { json, refusal } = hook::respond(occasion, &global.dir, global.options(), &event)?;
    json.iter().try_for_each(json::print)?;
    Ok(refusal.map_or(Exit::Passed, |reason| {
        terminal::eprint(&reason);
        // Exit 2 is the only code that every agent takes for a block.
        Exit::CouldNotCheck
    }))
}
