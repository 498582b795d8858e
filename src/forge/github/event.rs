//! The change that a workflow's event, or a pull request's number, stands for.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Api;
use crate::engine::{CheckRequest, CheckScope, Engine, Push};
use crate::gate::Message;
use crate::util::env::variable;
use crate::util::error::{Error, Result};

/// A longer push is an import, and not a run of merged pull requests.
const MOST_LOOKUPS: usize = 20;

pub struct Change {
    pub request: CheckRequest,
    pub pull_request: Option<u64>,
    /// A pull request's body that could not be fetched, and may have held a waiver.
    pub unfetched: Option<Error>,
}

impl From<CheckRequest> for Change {
    fn from(request: CheckRequest) -> Self {
        Self { request, pull_request: None, unfetched: None }
    }
}

fn field<'v>(payload: &'v Value, pointer: &str) -> Result<&'v str> {
    let missing = || {
        Error::new(
            format!("GitHub did not say {}", pointer[1..].replace('/', ".")),
            "name the change yourself: cavdax check --base REV",
        )
    };
    payload.pointer(pointer).and_then(Value::as_str).ok_or_else(missing)
}

fn body_of(pull: &Value) -> Message {
    Message {
        origin: format!("the body of pull request {}", pull["number"]),
        text: pull["body"].as_str().unwrap_or_default().to_owned(),
    }
}

fn for_pull(pull: &Value, base: String) -> Result<Change> {
    let scope = CheckScope::Range {
        base,
        head: field(pull, "/head/sha")?.to_owned(),
        landed: pull["merged"] == true,
    };
    let request = CheckRequest {
        messages: vec![body_of(pull)],
        target_branch: Some(field(pull, "/base/ref")?.to_owned()),
        ..CheckRequest::new(scope)
    };
    Ok(Change { pull_request: pull["number"].as_u64(), ..request.into() })
}

/// `None` outside GitHub Actions, and for an event that brings no change.
pub fn of_event(engine: &Engine) -> Result<Option<Change>> {
    let name = variable("GITHUB_ACTIONS").and(variable("GITHUB_EVENT_NAME")).unwrap_or_default();
    let read = match name.as_str() {
        "pull_request" | "pull_request_target" => pull_request,
        "merge_group" => merge_group,
        "push" => push,
        _ => return Ok(None),
    };
    let path = variable("GITHUB_EVENT_PATH").unwrap_or_default();
    let bytes =
        std::fs::read(&path).map_err(|error| Error::read(format!("GITHUB_EVENT_PATH ({path})"), &error))?;
    let payload = serde_json::from_slice(&bytes).map_err(|error| {
        Error::new(
            format!("{path} is not JSON: {error}"),
            "name the change yourself: cavdax check --base REV",
        )
    })?;
    read(engine, &payload).map(Some)
}

fn pull_request(engine: &Engine, payload: &Value) -> Result<Change> {
    let pull = &payload["pull_request"];
    let head = field(payload, "/pull_request/head/sha")?;
    // The payload's base may be older than the one that the checked-out merge was made on.
    let base = match engine.repo.head.map(|merge| engine.repo.parents(merge)).transpose()?.as_deref() {
        Some([base, merged]) if merged.to_string() == head => base.to_string(),
        _ => field(pull, "/base/sha")?.to_owned(),
    };
    for_pull(pull, base)
}

fn merge_group(engine: &Engine, payload: &Value) -> Result<Change> {
    let group = |name: &str| field(payload, &format!("/merge_group/{name}")).map(str::to_owned);
    let scope = CheckScope::Range { base: group("base_sha")?, head: group("head_sha")?, landed: true };
    let request = CheckRequest {
        target_branch: Some(group("base_ref")?.trim_start_matches("refs/heads/").to_owned()),
        ..CheckRequest::new(scope)
    };
    let number = group("head_ref")?
        .rsplit_once("/pr-")
        .and_then(|(_, rest)| rest.split('-').next()?.parse::<u64>().ok());
    Ok(with_bodies(engine, request, |api| {
        number.iter().map(|number| api.get(&api.in_repo(&format!("/pulls/{number}")))).collect()
    }))
}

fn push(engine: &Engine, payload: &Value) -> Result<Change> {
    let push = Push {
        branch: field(payload, "/ref")?.strip_prefix("refs/heads/"),
        before: field(payload, "/before")?,
        after: field(payload, "/after")?,
        default_branch: field(payload, "/repository/default_branch").ok(),
    };
    let request = engine.request_for(&push)?;
    let CheckScope::Range { base, head, .. } = &request.scope else { return Ok(request.into()) };
    let commits = engine.repo.commits(&[
        "--first-parent",
        &format!("--max-count={MOST_LOOKUPS}"),
        &format!("{base}..{head}"),
    ])?;
    Ok(with_bodies(engine, request, |api| {
        let pages = commits
            .iter()
            .map(|commit| api.get_all::<Value>(&api.in_repo(&format!("/commits/{}/pulls", commit.id))));
        // Anyone can open a pull request that holds a commit; only the one that brought it here may waive.
        let brought_it = |pull: &Value| {
            !pull["merged_at"].is_null()
                || (pull["head"]["ref"].as_str() == push.branch
                    && pull["head"]["repo"]["id"] == pull["base"]["repo"]["id"])
        };
        Ok(pages.collect::<Result<Vec<_>>>()?.into_iter().flatten().filter(brought_it).collect())
    }))
}

fn with_bodies(
    engine: &Engine,
    request: CheckRequest,
    fetch: impl FnOnce(&Api) -> Result<Vec<Value>>,
) -> Change {
    let mut change = Change::from(request);
    match Api::signed_in(engine, "set GITHUB_TOKEN, with `pull-requests: read`").and_then(|api| fetch(&api)) {
        Ok(pulls) => {
            let by_number: BTreeMap<Option<u64>, Message> =
                pulls.iter().map(|pull| (pull["number"].as_u64(), body_of(pull))).collect();
            change.request.messages.extend(by_number.into_values());
            let merged_into = pulls
                .iter()
                .find(|pull| !pull["merged_at"].is_null())
                .and_then(|pull| pull["base"]["ref"].as_str());
            change.request.target_branch =
                change.request.target_branch.take().or(merged_into.map(str::to_owned));
        }
        Err(error) => change.unfetched = Some(error),
    }
    change
}

/// Fetches the pull request's commits from `origin`, and moves no branch.
pub fn of_pull_request(engine: &Engine, number: u64) -> Result<Change> {
    let api = Api::of(engine)?;
    let pull: Value = api.get(&api.in_repo(&format!("/pulls/{number}")))?;
    let (base, head) =
        (format!("refs/heads/{}", field(&pull, "/base/ref")?), format!("refs/pull/{number}/head"));
    engine
        .repo
        .git
        .run(&["fetch", "--quiet", "--no-tags", "--refmap=", "--end-of-options", "origin", &base, &head])?;
    let base = if pull["merged"] == true { field(&pull, "/base/sha")? } else { "FETCH_HEAD" };
    for_pull(&pull, engine.repo.commit(base)?.to_string())
}

impl Api {
    /// For what GitHub does not let a stranger do. `fix` says which token it takes.
    pub fn signed_in(engine: &Engine, fix: &str) -> Result<Self> {
        if Self::has_token() { Self::of(engine) } else { Err(Error::new("there is no token", fix)) }
    }

    pub fn of(engine: &Engine) -> Result<Self> {
        let name = match variable("GITHUB_REPOSITORY")
            .map_or_else(|| engine.repo.remote_name(), |name| Ok(Some(name)))?
        {
            Some(name) => name,
            None => engine.required_name(&engine.config()?)?,
        };
        Self::new(name)
    }
}
