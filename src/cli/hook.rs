use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::{Exit, Global};
use crate::agent::edit_hook::{self, Reply};
use crate::error::{Error, Result};
use crate::gate::Message;
use crate::github::variable;
use crate::project::{Project, Push, Request, Scope, message};
use crate::report::{Outcome, human, json, terminal};
use crate::rule::Rule;
use crate::sources::annotations::WAIVER;

const ALLOW: &str = "CAVDAX_ALLOW";

/// What the installed hooks call; silent on a pass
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
    /// Judge the index
    PreCommit,
    /// Judge the index with its message, and write CAVDAX_ALLOW into that
    CommitMsg {
        /// The message, as git passes it
        file: PathBuf,
    },
    /// Judge each ref that git lists on standard input
    PrePush {
        /// The remote's name and address, as git passes them
        remote: Vec<String>,
    },
    /// Judge the Write or Edit that Claude Code describes on standard input; exit 2 blocks it
    PreToolUse,
}

impl Hook {
    pub(super) fn run(self, global: &Global) -> Result<Exit> {
        let waivers: Vec<String> = variable(ALLOW)
            .unwrap_or_default()
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(|line| format!("{WAIVER} {}", line.trim()))
            .collect();
        let judge = |project: &Project, mut request: Request| {
            request.messages.push(Message { origin: ALLOW.to_owned(), text: waivers.join("\n") });
            project.check(&request)
        };
        let is_push = matches!(self.name, Name::PrePush { .. });
        let outcomes = match self.name {
            Name::PreCommit => {
                let mut outcome = judge(&global.project()?, Request::new(Scope::Staged { message: None }))?;
                // The message may yet ground it, and the commit-msg hook will know.
                outcome.findings.retain(|finding| finding.rule != Rule::Ungrounded);
                vec![outcome]
            }
            Name::CommitMsg { file } => {
                let (project, file) = (global.project()?, global.dir.join(file));
                message::append(&project, &file, &waivers)?;
                vec![project.check(&Request::new(Scope::Staged {
                    message: Some(message::message_in(&project, &file)?),
                }))?]
            }
            Name::PreToolUse => return pre_tool_use(global),
            Name::PrePush { .. } => {
                let project = global.project()?;
                pushes(&project)?
                    .into_iter()
                    .map(|request| judge(&project, request))
                    .collect::<Result<_>>()?
            }
        };
        for outcome in outcomes.iter().filter(|outcome| !outcome.passed()) {
            let decision = outcome
                .findings
                .iter()
                .filter(|finding| finding.is_error())
                .find_map(|finding| finding.decision.as_deref());
            let escape = decision.map(terminal::safe).map(|id| {
                if is_push {
                    // The variable would pass this hook, and leave CI to fail.
                    format!("to go on regardless, add a line to a commit's message: {WAIVER} {id} <reason>")
                } else {
                    format!("to go on regardless, and leave a trace: {ALLOW}='{id} <reason>'")
                }
            });
            terminal::eprint(&(human::check(outcome) + &escape.unwrap_or_default()));
        }
        Ok(Exit::unless(outcomes.iter().all(Outcome::passed)))
    }
}

fn pre_tool_use(global: &Global) -> Result<Exit> {
    let event =
        std::io::read_to_string(std::io::stdin()).map_err(|error| Error::read("the hook's input", &error))?;
    match edit_hook::judge(global.agent()?, &event)? {
        Reply::Silence => {}
        Reply::Ask(question) => json::print(&question)?,
        Reply::Block(reason) => {
            terminal::eprint(&reason);
            // The only code that stops Claude Code's edit.
            return Ok(Exit::CouldNotCheck);
        }
    }
    Ok(Exit::Passed)
}

fn pushes(project: &Project) -> Result<Vec<Request>> {
    // The pre-commit framework reads git's list itself, and passes on one range.
    if variable("PRE_COMMIT").is_some() {
        let range = variable("PRE_COMMIT_FROM_REF").zip(variable("PRE_COMMIT_TO_REF"));
        return Ok(Vec::from_iter(
            range.map(|(base, head)| Request::new(Scope::Range { base, head, landed: true })),
        ));
    }
    let listed =
        std::io::read_to_string(std::io::stdin()).map_err(|error| Error::read("the list of refs", &error))?;
    let mut requests = Vec::new();
    for line in listed.lines() {
        // Notes, and tags of what is no commit, bring no code.
        if let [.., after, name, before] = line.split_whitespace().collect::<Vec<_>>()[..]
            && !name.starts_with("refs/notes/")
            && project.repo.find_commit(after)?.is_some()
        {
            let push = Push { branch: name.strip_prefix("refs/heads/"), before, after, default_branch: None };
            let request = project.request_for(&push)?;
            match request.scope {
                // The first push of a repository has nothing to be compared with, and old debt must not stop it.
                Scope::All if push.creates_the_ref() => {}
                Scope::All => {
                    return Err(Error::new(
                        format!("this push replaces commits of {name} that are not here"),
                        "run `git fetch` first",
                    ));
                }
                _ => requests.push(request),
            }
        }
    }
    Ok(requests)
}
