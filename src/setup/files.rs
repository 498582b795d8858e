//! The files that `init` puts in the work tree. One that the user has edited is never touched.

use super::plan::{Mode, Plan, exists};
use super::{is_behind_link, leave_link, read};
use crate::engine::Engine;
use crate::util::error::{Error, Result};
use crate::util::text::{ancestors, join};

pub const WORKFLOW: &str = ".github/workflows/cavdax.yml";
const FORMS: [&str; 2] =
    [include_str!("templates/workflow.yml"), include_str!("templates/workflow-falkordb.yml")];
const STARTERS: [(&str, &str); 2] = [
    ("0001-record-architecture-decisions.md", include_str!("templates/first-record.md")),
    ("template.md", include_str!("templates/template.md")),
];
/// No GitHub account can have this name, so nobody else's code runs in its place.
pub const NO_OWNER: &str = "YOUR_ORG";

pub struct Workflow {
    /// `owner/repo@ref`.
    pub action: String,
    /// Whether the action's place is a guess that the user must confirm.
    is_guess: bool,
    is_given: bool,
    pub with_falkordb: bool,
}

impl Workflow {
    /// A release build knows where it came from. Any other assumes a copy in the user's own organisation.
    pub fn new(engine: &Engine, action: Option<String>, with_falkordb: bool) -> Result<Self> {
        let is_given = action.is_some();
        let known = action.or(option_env!("CAVDAX_ACTION").map(str::to_owned));
        if known.as_deref().is_some_and(|action| !is_action(action)) {
            return Err(Error::new("--action is not the place of an action", "write it as owner/repo@ref"));
        }
        let remote = engine.repo.remote_name()?.filter(|name| crate::model::id::is_repo_name(name));
        let owner = remote.as_deref().and_then(|name| name.split('/').next()).unwrap_or(NO_OWNER);
        Ok(Self {
            is_given,
            is_guess: known.is_none(),
            action: known.unwrap_or_else(|| format!("{owner}/cavdax@main")),
            with_falkordb,
        })
    }
}

/// `owner/repo@ref`, perhaps with a folder before the `@`; or `./folder` in this repository.
fn is_action(place: &str) -> bool {
    let is_remote =
        place.split_once('@').is_some_and(|(repo, version)| repo.contains('/') && !version.is_empty());
    (is_remote || place.starts_with("./"))
        && place.chars().all(|c| c.is_ascii_alphanumeric() || "-_./@".contains(c))
}

/// Whether the workflow is one of our templates, with any action and branch.
fn is_unedited(workflow: &str) -> bool {
    let same = |(line, template): (&str, &str)| {
        template
            .split_once("{a")
            .or_else(|| template.split_once("{b"))
            .map_or(line == template, |(start, _)| {
                line.strip_prefix(start).is_some_and(|value| !value.contains([',', ' ']))
            })
    };
    FORMS.iter().any(|form| {
        form.lines().count() == workflow.lines().count() && workflow.lines().zip(form.lines()).all(same)
    })
}

pub fn install(engine: &Engine, workflow: &Workflow, has_records: bool, plan: &mut Plan) -> Result<()> {
    let path = engine.root().join(WORKFLOW);
    let earlier = read(&path);
    let has_service = earlier.as_ref().is_some_and(|text| text.contains("services:"));
    // A second run changes only what a flag asks for.
    let earlier_action =
        earlier.as_ref().and_then(|text| Some(text.rsplit_once("- uses: ")?.1.lines().next()?.to_owned()));
    let action =
        earlier_action.clone().filter(|_| !workflow.is_given).unwrap_or_else(|| workflow.action.clone());
    let is_as_asked = earlier_action.as_ref() == Some(&action) && has_service >= workflow.with_falkordb;
    let earlier_branch = earlier
        .as_ref()
        .and_then(|text| Some(text.split_once("branches: [")?.1.split_once(']')?.0.to_owned()));
    if is_as_asked || earlier.is_some_and(|text| !is_unedited(&text)) {
        plan.say(format!("left {WORKFLOW} as it is"));
    } else if is_behind_link(engine, &path) {
        leave_link(engine, &path, "Add the action to a workflow yourself", plan);
    } else {
        let branch = engine
            .repo
            .default_branch()?
            .map(|branch| branch.name)
            .or(engine.repo.current_branch()?)
            .unwrap_or_else(|| "main".to_owned());
        let text =
            FORMS[usize::from(workflow.with_falkordb || has_service)].replace("{action}", &action).replace(
                "{branch}",
                &earlier_branch.unwrap_or_else(|| serde_json::Value::from(branch).to_string()),
            );
        plan.write(&path, text.as_bytes(), Mode::Same)?;
        plan.say(format!("wrote {WORKFLOW}"));
        if workflow.is_guess && earlier_action.is_none() {
            plan.say(format!("it uses {}: put a copy of cavdax there, or name another with `cavdax init --action owner/repo@ref`", workflow.action));
        }
    }
    for (name, text) in STARTERS.into_iter().filter(|_| !has_records) {
        let file = join(engine.config()?.folder_for_new_records(), name);
        let path = engine.root().join(&file);
        if !exists(&path) && !is_behind_link(engine, &path) {
            plan.write(&path, text.as_bytes(), Mode::Same)?;
            plan.say(format!("wrote {file}"));
        }
    }
    Ok(())
}

pub fn uninstall(engine: &Engine, plan: &mut Plan) -> Result<()> {
    // A broken cavdax.toml must not keep the hooks in place.
    let folder = engine.config().unwrap_or_default().folder_for_new_records().to_owned();
    let is_tracked =
        |file: &str| Ok(engine.repo.git.ask(&["ls-files", "--error-unmatch", "--", file])?.is_some());
    let mut ours = Vec::new();
    match read(&engine.root().join(WORKFLOW)) {
        Some(text) if is_unedited(&text) => ours.push(WORKFLOW.to_owned()),
        Some(_) => plan.say(format!("left {WORKFLOW}, which has been edited")),
        None => {}
    }
    for (file, text) in STARTERS.map(|(name, text)| (join(&folder, name), text)) {
        // A committed record is the team's now.
        if read(&engine.root().join(&file)).as_deref() == Some(text) && !is_tracked(&file)? {
            ours.push(file);
        }
    }
    for file in ours {
        let path = engine.root().join(&file);
        if is_behind_link(engine, &path) {
            leave_link(engine, &path, "Remove it yourself", plan);
            continue;
        }
        plan.remove(&path);
        for folder in ancestors(&file).filter(|folder| !folder.is_empty()) {
            plan.remove_if_empty(&engine.root().join(folder));
        }
        plan.say(format!("removed {file}"));
    }
    Ok(())
}
