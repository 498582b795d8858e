//! Checks each part of the set-up, and says how to fix what is wrong.

use serde::Serialize;

use super::agents::trial::{self, Trial};
use super::files::{NO_OWNER, WORKFLOW};
use super::launcher::{GIT_HERE, Launcher};
use super::{HOOKS, has_command, hooks, husky, lacks_execute_bit, read};
use crate::engine::{Engine, Options};
use crate::falkor::Server;
use crate::forge::github::Api;
use crate::git::Git;
use crate::model::Checkout;
use crate::util::error::{Error, Result};
use crate::util::text::count;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    /// The gate works, but sees or does less than it could.
    Warning,
    Failed,
}

#[derive(Serialize)]
pub struct Diagnosis {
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

pub fn examine(git: &Git, server: Result<Option<Server>>, offline: bool) -> Vec<Diagnosis> {
    let online =
        |ask: &dyn Fn() -> Answer| if offline { fine("not asked, since the run is offline") } else { ask() };
    let mut answers = vec![("git", version(git))];
    match Engine::open(&Options::local(git.clone())) {
        Ok(engine) => answers.extend(
            [
                ("records", records(&engine)),
                ("hooks", installed_hooks(&engine)),
                ("agents", agents(&engine)),
                ("history", history(&engine)),
                ("falkordb", server.and_then(|server| online(&|| falkordb(&engine, server.as_ref())))),
                ("token", online(&|| token(&engine))),
                ("premises", premises(&engine)),
                ("repos", other_repositories(&engine)),
            ]
            .into_iter()
            .chain(unfinished_workflow(&engine).map(|answer| ("workflow", answer))),
        ),
        Err(error) => answers.push(("repository", Err(error))),
    }
    let finding = |(check, answer): (&'static str, Answer)| match answer {
        Ok((message, help)) => Diagnosis {
            check,
            health: if help.is_some() { Health::Warning } else { Health::Ok },
            message,
            help,
        },
        Err(Error { cause, fix }) => {
            Diagnosis { check, health: Health::Failed, message: cause, help: Some(fix) }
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

fn records(engine: &Engine) -> Answer {
    if let Some((message, help)) = engine.config()?.slips.pop() {
        return lacking(message, help);
    }
    let graph = engine.load(&[])?.graph;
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

fn unfinished_workflow(engine: &Engine) -> Option<Answer> {
    read(&engine.root().join(WORKFLOW)).filter(|text| text.contains(NO_OWNER)).map(|_| {
        lacking(
            format!("{WORKFLOW} takes the action from {NO_OWNER}, so it cannot run"),
            "name your copy of the action: cavdax init --action OWNER/cavdax@REF",
        )
    })
}

fn premises(engine: &Engine) -> Answer {
    // Issues and the server are asked about by `check`, and not here.
    let graph = engine.load(&[])?.graph;
    match graph.unchecked().split_first() {
        None => fine("all that records rest on can be checked here"),
        Some((first, [])) => lacking(&first.message, &first.help),
        Some((first, rest)) => lacking(
            format!("{}; and {} more, which `cavdax status` lists", first.message, rest.len()),
            &first.help,
        ),
    }
}

fn other_repositories(engine: &Engine) -> Answer {
    let config = engine.config()?;
    if let Some((message, help)) = config.unread_folders().next() {
        return lacking(message, help);
    }
    let mut found = Vec::new();
    for (name, folder) in &config.repos {
        let Some((_, head)) = engine.open_checkout(&config, name)? else {
            return lacking(
                format!("{folder} is not a checkout of {name}"),
                "clone it there, or run `git submodule update --init`",
            );
        };
        found.push(Checkout { repo: name.clone(), commit: head.to_string() }.to_string());
    }
    fine(if found.is_empty() { "no other checkout is named".to_owned() } else { found.join(", ") })
}

fn installed_hooks(engine: &Engine) -> Answer {
    if let Some(Error { cause, fix }) = super::jj_runs_no_hooks(engine) {
        return lacking(cause, &fix);
    }
    let folder = husky::active_folder(engine)?.map_or_else(|| hooks::folder(engine), Ok)?;
    let naming_us = |file: &str| read(&engine.root().join(file)).filter(|text| has_command(text, "cavdax"));
    let lefthook = super::lefthook_file(engine).and_then(|file| naming_us(&file));
    let is_managed = lefthook.is_some() || naming_us(".pre-commit-config.yaml").is_some();
    let calls_us = |script: &str, name: &str| is_managed || has_command(script, &format!(" hook {name}"));
    let is_missing = |name: &&str| !read(&folder.join(name)).is_some_and(|script| calls_us(&script, name));
    let missing: Vec<&str> = HOOKS.into_iter().filter(is_missing).collect();
    if !missing.is_empty() {
        return lacking(format!("not installed: {}", missing.join(", ")), "cavdax init");
    }
    let run_by_git = hooks::folder(engine)?;
    let ignored: Vec<&str> =
        HOOKS.into_iter().filter(|name| lacks_execute_bit(&run_by_git.join(name))).collect();
    if !ignored.is_empty() {
        return lacking(
            format!("not executable, so git passes over them: {}", ignored.join(", ")),
            &format!("run `chmod +x` on them, in {}", run_by_git.display()),
        );
    }
    if let Some(file) = super::lefthook_file(engine).filter(|_| lefthook.is_none()) {
        return lacking(
            format!("{file} does not run the gate, and `lefthook install` would replace these hooks"),
            "add the snippet that `cavdax init` prints",
        );
    }
    let lines = lefthook.iter().flat_map(|text| text.lines());
    let mut commands =
        lines.filter_map(|line| Launcher::of_command(line.trim_start().strip_prefix("run: ")?));
    if let Some((launcher, _)) = commands.next()
        && !launcher.try_out(engine, GIT_HERE, "--version", "")?.starts_with("cavdax")
    {
        return Err(Error::new(
            "lefthook's command finds no cavdax",
            launcher.remedy("use the snippet that `cavdax init` prints"),
        ));
    }
    if lefthook.is_some_and(|text| {
        text.lines().any(|line| line.contains("cavdax hook pre-push") && !line.contains("{files}"))
    }) {
        return lacking(
            "lefthook skips the gate when you push a branch that is not checked out",
            "use the snippet that `cavdax init` prints",
        );
    }
    fine(HOOKS.join(", "))
}

fn agents(engine: &Engine) -> Answer {
    let Trial { working, incomplete, untried } = trial::run(engine)?;
    if !incomplete.is_empty() {
        return lacking(
            format!("some hooks are missing from {}", incomplete.join(", ")),
            "cavdax init --agents",
        );
    }
    let parts = [("the commands answer in", working), ("hooks of your own were not run in", untried)];
    let parts = parts.iter().filter(|(_, files)| !files.is_empty());
    match Vec::from_iter(parts.map(|(what, files)| format!("{what} {}", files.join(", ")))).join("; ") {
        said if said.is_empty() => fine("none is set up; `cavdax init --agents` does that"),
        said => fine(said),
    }
}

fn history(engine: &Engine) -> Answer {
    if engine.repo.shallow {
        lacking("this clone is shallow", "git fetch --unshallow")
    } else {
        fine("complete")
    }
}

fn falkordb(engine: &Engine, server: Option<&Server>) -> Answer {
    let Some(server) = server else { return fine("not configured; the graph is built in process") };
    let config = engine.config()?;
    let name = engine.required_name(&config)?;
    match server.published_commit(config.graph(), &name)? {
        Some(commit) => fine(format!("{name} is published at {}", crate::git::short(&commit))),
        None => lacking(
            format!("it answers, but {name} is not published"),
            "run `cavdax ingest` on the default branch",
        ),
    }
}

fn token(engine: &Engine) -> Answer {
    if !Api::has_token() {
        return fine("GITHUB_TOKEN is not set; only --comment, and --pr on a private repository, need it");
    }
    let api = Api::of(engine)?;
    api.get::<serde_json::Value>(&api.in_repo(""))?;
    fine(format!("GitHub accepts it for {}", api.repo))
}
