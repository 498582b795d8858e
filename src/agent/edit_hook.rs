//! Claude Code's PreToolUse hook: the gate for an agent that never calls our tools.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use super::Agent;
use super::audit::Action;
use super::edit::Document;
use crate::error::{Error, Result};
use crate::git::Git;
use crate::project::{Project, Request, Scope};
use crate::report::{Outcome, human, terminal};
use crate::rule::Rule;
use crate::text::clip;

/// Claude Code cuts a hook's text at 10,000 characters.
const LONGEST_REASON: usize = 9000;

pub enum Reply {
    /// Saying "allow" would skip the person's own permission prompt.
    Silence,
    Ask(Value),
    Block(String),
}

#[derive(Deserialize)]
struct Event {
    cwd: Option<PathBuf>,
    tool_name: String,
    #[serde(default)]
    tool_input: Value,
}

#[derive(Deserialize)]
struct Input {
    file_path: PathBuf,
    content: Option<String>,
    #[serde(flatten)]
    edit: Replacement,
    #[serde(default)]
    edits: Vec<Replacement>,
}

#[derive(Deserialize)]
struct Replacement {
    old_string: Option<String>,
    new_string: Option<String>,
    replace_all: Option<bool>,
}

fn misread(error: serde_json::Error) -> Error {
    Error::new(
        format!("the hook's input was not understood: {error}"),
        "run it as a PreToolUse hook for Write and Edit, or upgrade cavdax",
    )
}

pub fn judge(mut agent: Agent, event: &str) -> Result<Reply> {
    let event: Event = serde_json::from_str(event).map_err(misread)?;
    if !["Write", "Edit", "MultiEdit"].contains(&event.tool_name.as_str()) {
        return Ok(Reply::Silence);
    }
    let input: Input = serde_json::from_value(event.tool_input).map_err(misread)?;
    let file = real_path(&agent.git.dir().join(event.cwd.unwrap_or_default()).join(&input.file_path));
    // The file says which repository it is, and may be in none.
    let Some(root) = file.ancestors().find(|folder| folder.join(".git").exists()) else {
        return Ok(Reply::Silence);
    };
    agent.git = Git::at(root);
    let project = agent.project()?;
    let path =
        file.strip_prefix(root).unwrap_or(&file).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if path.starts_with(".git/")
        || project.repo.git.ask(&["check-ignore", "--quiet", "--", &format!("./{path}")])?.is_some()
    {
        return Ok(Reply::Silence);
    }

    let outcome = outcome(&project, &path, &input);
    let blocking = |outcome: &Outcome| {
        outcome
            .findings
            .iter()
            .find(|finding| finding.is_error() && finding.rule != Rule::Loosened)
            .map(|finding| (finding.message.clone(), finding.decision.clone()))
    };
    let (refusal, decision) =
        outcome.as_ref().map_or_else(|error| Some((error.to_string(), None)), blocking).unzip();
    let is_blocked = refusal.is_some();
    agent.log(&project, &Action::new(&event.tool_name, &path, decision.flatten().as_deref(), refusal)?)?;

    let outcome = outcome?;
    let loosened: Vec<&str> = outcome
        .findings
        .iter()
        .filter(|finding| finding.rule == Rule::Loosened)
        .map(|finding| finding.message.as_str())
        .collect();
    Ok(if is_blocked {
        Reply::Block(clip(&terminal::plain(&human::check(&outcome)), LONGEST_REASON))
    } else if loosened.is_empty() {
        Reply::Silence
    } else {
        let reason = clip(&format!("cavdax: {}", terminal::safe(&loosened.join("; "))), LONGEST_REASON);
        Reply::Ask(
            json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": reason}}),
        )
    })
}

/// With links resolved as far as the path exists.
fn real_path(path: &Path) -> PathBuf {
    let resolved =
        path.ancestors().find_map(|known| Some((known.canonicalize().ok()?, path.strip_prefix(known).ok()?)));
    resolved.map_or_else(
        || path.to_owned(),
        |(known, rest)| known.components().chain(rest.components()).collect(),
    )
}

fn outcome(project: &Project, path: &str, input: &Input) -> Result<Outcome> {
    let mut document = Document::read(&project.root().join(path))?;
    document.text = input.content.clone().unwrap_or(document.text);
    for edit in [&input.edit].into_iter().chain(&input.edits) {
        let Some(new) = &edit.new_string else { continue };
        // The editor matches more loosely than we do, so the new text is judged even if its place is not found.
        if document
            .replace(edit.old_string.as_deref().unwrap_or_default(), new, edit.replace_all == Some(true))
            .is_err()
        {
            document.text = format!("{}\n{new}", document.text);
        }
    }
    let mut outcome = project.check(&Request::new(Scope::Edit {
        path: path.to_owned(),
        contents: document.text.as_bytes().into(),
    }))?;
    // The commit's message may yet ground it.
    outcome.findings.retain(|finding| finding.rule != Rule::Ungrounded);
    Ok(outcome)
}
