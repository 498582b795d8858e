//! Checks each part of the set-up, and says how to mend what is amiss.

use serde::Serialize;

use super::{HOOKS, hooks, husky, read};
use crate::error::{Error, Result};
use crate::falkor::Server;
use crate::git::Git;
use crate::github::Api;
use crate::project::{Network, Project};
use crate::text::count;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    /// The gate works, but sees or does less than it could.
    Warning,
    Failed,
}

#[derive(Serialize)]
pub struct Finding {
    pub check: &'static str,
    pub health: Health,
    pub message: String,
    pub help: Option<String>,
}

/// How it stands, and the fix if it should be better.
type Answer = Result<(String, Option<String>)>;

fn fine(message: impl Into<String>) -> Answer {
    Ok((message.into(), None))
}

fn lacking(message: impl Into<String>, fix: &str) -> Answer {
    Ok((message.into(), Some(fix.to_owned())))
}

pub fn examine(git: &Git, server: Result<Option<Server>>) -> Vec<Finding> {
    let mut answers = vec![("git", version(git))];
    match Project::open(git, Network::default()) {
        Ok(project) => answers.extend([
            ("records", records(&project)),
            ("hooks", installed_hooks(&project)),
            ("history", history(&project)),
            ("falkordb", server.and_then(|server| falkordb(&project, server.as_ref()))),
            ("token", token(&project)),
        ]),
        Err(error) => answers.push(("repository", Err(error))),
    }
    let finding = |(check, answer): (&'static str, Answer)| match answer {
        Ok((message, help)) => Finding {
            check,
            health: if help.is_some() { Health::Warning } else { Health::Ok },
            message,
            help,
        },
        Err(Error { cause, fix }) => {
            Finding { check, health: Health::Failed, message: cause, help: Some(fix) }
        }
    };
    answers.into_iter().map(finding).collect()
}

fn version(git: &Git) -> Answer {
    let version = git.ask(&["--version"])?.unwrap_or_default();
    let numbers: Vec<u32> =
        version.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect();
    if numbers[..] < [2, 31][..] {
        Err(Error::new(format!("{version} is too old"), "install git 2.31 or later"))
    } else {
        fine(version)
    }
}

fn records(project: &Project) -> Answer {
    let graph = project.current(&[])?.graph;
    match (graph.records.len(), graph.broken.len()) {
        (0, _) => lacking(
            "none found",
            "name their folder with `records` in cavdax.toml, or write a first one: cavdax init",
        ),
        (found, 0) => fine(count(found, "record")),
        (found, broken) => lacking(
            format!("{}, with {}", count(found, "record"), count(broken, "problem")),
            "to list them: cavdax check --all",
        ),
    }
}

fn installed_hooks(project: &Project) -> Answer {
    let folder = husky::folder(project)?.map_or_else(|| hooks::folder(project), Ok)?;
    let is_managed = [".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml"]
        .iter()
        .any(|file| read(&project.root().join(file)).is_some_and(|text| text.contains("cavdax")));
    let runs_gate =
        |name: &&str| read(&folder.join(name)).is_some_and(|text| text.contains("cavdax") || is_managed);
    match HOOKS.into_iter().filter(|name| !runs_gate(name)).collect::<Vec<_>>()[..] {
        [] => fine(HOOKS.join(", ")),
        ref missing => lacking(format!("not installed: {}", missing.join(", ")), "cavdax init"),
    }
}

fn history(project: &Project) -> Answer {
    if project.repo.shallow {
        lacking("this clone is shallow", "git fetch --unshallow")
    } else {
        fine("complete")
    }
}

fn falkordb(project: &Project, server: Option<&Server>) -> Answer {
    let Some(server) = server else { return fine("not configured; the graph is built in process") };
    let config = project.config()?;
    let name = project.required_name(&config)?;
    match server.published_commit(config.graph(), &name)? {
        Some(commit) => fine(format!("{name} is published at {}", crate::git::short(&commit))),
        None => lacking(
            format!("it answers, but {name} is not published"),
            "run `cavdax ingest` on the default branch",
        ),
    }
}

fn token(project: &Project) -> Answer {
    if !Api::has_token() {
        return fine("GITHUB_TOKEN is not set; only --comment, and --pr on a private repository, need it");
    }
    let api = Api::of(project)?;
    api.get::<serde_json::Value>(&api.in_repo(""))?;
    fine(format!("GitHub accepts it for {}", api.repo))
}
