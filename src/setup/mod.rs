//! Puts the gate into a repository, takes it out again, and checks that it is there.

mod agents;
pub mod doctor;
mod files;
mod hooks;
mod husky;
pub mod survey;

use std::path::Path;

pub use files::Workflow;

use crate::engine::Engine;
use crate::util::error::{Error, Result};

pub const HOOKS: [&str; 3] = ["pre-commit", "commit-msg", "pre-push"];

/// What a hook does in place of the shell's bare "not found".
const NOT_INSTALLED: &str = "{ echo 'This repository checks commits with cavdax, which is not installed. Run `npm install` if package.json lists it; if not, install it and put it on PATH.' >&2; exit 2; }";
const LEFTHOOK_NAMES: [&str; 3] = ["lefthook", ".lefthook", ".config/lefthook"];

/// One line for each thing done, or left alone.
pub type Log = Vec<String>;

pub fn install(engine: &Engine, workflow: &Workflow, with_agents: bool, log: &mut Log) -> Result<()> {
    let has_records = !engine.load(&[])?.graph.records.is_empty();
    if let Some(folder) = husky::active_folder(engine)? {
        husky::install(engine, &folder, log)?;
    } else {
        hooks::install(engine, log)?;
        // Git passes over those hooks once `npm install` has switched husky on.
        husky::all_folders(engine)?.iter().try_for_each(|folder| husky::install(engine, folder, log))?;
    }
    if with_agents {
        agents::install(engine, log)?;
    }
    files::install(engine, workflow, has_records, log)
}

pub fn uninstall(engine: &Engine, log: &mut Log) -> Result<()> {
    hooks::uninstall(engine, log)?;
    husky::uninstall(engine, log)?;
    agents::uninstall(engine, log)?;
    files::uninstall(engine, log)
}

/// The name of lefthook's configuration, if there is one.
fn lefthook_file(engine: &Engine) -> Option<String> {
    let mut names = LEFTHOOK_NAMES
        .iter()
        .flat_map(|stem| ["yml", "yaml", "toml", "json"].map(|kind| format!("{stem}.{kind}")));
    names.find(|name| engine.root().join(name).exists())
}

/// What to add to the configuration of each hook manager that the repository uses.
pub fn snippets(engine: &Engine, workflow: &Workflow) -> Vec<String> {
    let has = |name: &str| engine.root().join(name).exists();
    let (repo, revision) = workflow.action.split_once('@').unwrap_or((&workflow.action, "main"));
    let framework =
        include_str!("templates/pre-commit.yaml").replace("{repo}", repo).replace("{revision}", revision);
    [
        lefthook_file(engine).map(|file| include_str!("templates/lefthook.yml").replace("{config}", &file)),
        has(".pre-commit-config.yaml").then_some(framework),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// `None` if there is no such file. Bytes that are not UTF-8 are replaced, so it must not be written back.
fn read(path: &Path) -> Option<String> {
    std::fs::read(path).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// Whether a script or a hook manager's configuration has the text outside its comments.
fn has_command(script: &str, text: &str) -> bool {
    script.lines().any(|line| !line.trim_start().starts_with('#') && line.contains(text))
}

fn remove(path: &Path) -> Result<()> {
    std::fs::remove_file(path).map_err(|error| Error::write(path.display(), &error))
}

fn write_script(path: &Path, text: &[u8]) -> Result<()> {
    crate::util::atomic::write(path, text)?;
    #[cfg(unix)]
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .map_err(|error| Error::write(path.display(), &error))?;
    Ok(())
}
