//! GitHub's REST API, with its paging and its rate limits.

use std::time::Duration;

use http::{Method, Response, header};
use octocrab::Octocrab;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::runtime::Runtime;

use super::variable;
use crate::error::{Error, Result};

const PATIENCE: Duration = Duration::from_secs(10);
/// A gate does not sit out a longer rate limit.
const LONGEST_WAIT: u64 = 5;
const RETRIES: u32 = 2;
const MOST_PAGES: usize = 100;

pub struct Api {
    client: Octocrab,
    runtime: Runtime,
    /// `owner/name`.
    pub repo: String,
}

struct Page {
    body: String,
    next: Option<String>,
}

pub fn token() -> Option<String> {
    variable("GITHUB_TOKEN").or_else(|| variable("GH_TOKEN"))
}

impl Api {
    pub fn has_token() -> bool {
        token().is_some()
    }

    pub fn new(repo: String) -> Result<Self> {
        let unusable = |what: String| {
            Error::new(
                format!("cannot set up GitHub's client: {what}"),
                "check GITHUB_API_URL and GITHUB_TOKEN",
            )
        };
        let runtime = crate::runtime::single_threaded()?;
        let root = variable("GITHUB_API_URL").unwrap_or_else(|| "https://api.github.com".to_owned());
        let client = runtime.block_on(async {
            let builder = Octocrab::builder()
                .base_uri(root.trim_end_matches('/'))
                .map_err(|_| unusable("the address is not a URL".to_owned()))?;
            match token().map(|token| token.trim().to_owned()) {
                Some(token) if !token.bytes().all(|byte| byte.is_ascii_graphic()) => {
                    Err(unusable("the token has a character that no token has".to_owned()))
                }
                Some(token) => {
                    builder.personal_token(token).build().map_err(|error| unusable(first_line(&error)))
                }
                None => builder.build().map_err(|error| unusable(first_line(&error))),
            }
        })?;
        Ok(Self { client, runtime, repo })
    }

    /// `path` follows `/repos/owner/name`.
    pub fn in_repo(&self, path: &str) -> String {
        format!("/repos/{}{path}", self.repo)
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        parse(&self.send(&Method::GET, path, None)?.body)
    }

    pub fn get_all<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        let (mut items, mut next) = (Vec::new(), Some(format!("{path}?per_page=100")));
        for _ in 0..MOST_PAGES {
            let Some(path) = next else { return Ok(items) };
            let page = self.send(&Method::GET, &path, None)?;
            items.extend(parse::<Vec<T>>(&page.body)?);
            next = page.next;
        }
        Err(Error::new(
            format!("GitHub lists more than {MOST_PAGES} pages at {path}"),
            "open a new pull request",
        ))
    }

    pub fn write(&self, method: &Method, path: &str, body: &Value) -> Result<()> {
        self.send(method, path, Some(body)).map(drop)
    }

    fn send(&self, method: &Method, path: &str, body: Option<&Value>) -> Result<Page> {
        let unreachable = |why: String| {
            Error::new(format!("GitHub cannot be reached: {why}"), "check GITHUB_API_URL, or try again later")
        };
        let mut attempt = 0;
        loop {
            let exchange = async {
                let request =
                    self.client.build_request(http::Request::builder().method(method).uri(path), body)?;
                let response = self.client.execute(request).await?;
                let head = (response.status(), response.headers().clone());
                Ok::<_, octocrab::Error>((head, self.client.body_to_string(response).await?))
            };
            let answer = self.runtime.block_on(async { tokio::time::timeout(PATIENCE, exchange).await });
            let ((status, headers), body) = answer
                .map_err(|_| unreachable("no answer".to_owned()))?
                .map_err(|error| unreachable(first_line(&error)))?;
            let mut response = Response::new(body);
            (*response.status_mut(), *response.headers_mut()) = (status, headers);
            if status.is_success() {
                return Ok(Page { next: next_page(&response), body: response.into_body() });
            }
            // A write that failed on the server may still have happened, and must not happen twice.
            let after_fault = (status.is_server_error() && method == Method::GET).then_some(1);
            match text_of(&response, "retry-after")
                .and_then(|seconds| seconds.parse().ok())
                .filter(|_| status.is_client_error())
                .or(after_fault)
            {
                Some(seconds) if seconds <= LONGEST_WAIT && attempt < RETRIES => {
                    std::thread::sleep(Duration::from_secs(seconds))
                }
                _ => return Err(refusal(&response, path)),
            }
            attempt += 1;
        }
    }
}

/// The client's errors end in a backtrace.
fn first_line(error: &octocrab::Error) -> String {
    error.to_string().lines().next().unwrap_or_default().to_owned()
}

fn text_of<'r>(response: &'r Response<String>, name: &str) -> Option<&'r str> {
    response.headers().get(name)?.to_str().ok()
}

/// Only the path is taken from the link, so the token goes to no other host.
fn next_page(response: &Response<String>) -> Option<String> {
    let link =
        text_of(response, header::LINK.as_str())?.split(',').find(|link| link.contains("rel=\"next\""))?;
    let uri: http::Uri = link.split_once('<')?.1.split_once('>')?.0.parse().ok()?;
    Some(uri.path_and_query()?.to_string())
}

fn refusal(response: &Response<String>, path: &str) -> Error {
    let said = serde_json::from_str::<Value>(response.body())
        .ok()
        .and_then(|body| Some(body["message"].as_str()?.to_owned()));
    let is_limited =
        text_of(response, "x-ratelimit-remaining") == Some("0") || text_of(response, "retry-after").is_some();
    let fix = match response.status().as_u16() {
        403 | 429 if is_limited => "the rate limit is spent: try again later",
        401 => "set GITHUB_TOKEN to a valid token",
        403 => "a comment needs `pull-requests: write`, which the token of a fork's pull request never has",
        404 => "check the number, and that GITHUB_TOKEN may read the repository",
        _ => "try again later",
    };
    Error::new(
        format!("GitHub answered {} for {path}: {}", response.status().as_u16(), said.unwrap_or_default()),
        fix,
    )
}

fn parse<T: DeserializeOwned>(body: &str) -> Result<T> {
    serde_json::from_str(body).map_err(|error| {
        Error::new(format!("GitHub's answer was not understood: {error}"), "check GITHUB_API_URL")
    })
}
