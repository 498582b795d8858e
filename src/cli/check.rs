use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::{Exit, Global, warn};
use crate::edit::commit_message::message_in;
use crate::edit::fix;
use crate::engine::{CheckRequest, CheckScope, Engine};
use crate::forge::github::Commenting;
use crate::forge::github::{self, Api};
use crate::forge::{Change, gitlab, idle};
use crate::gate::rules::broken_record;
use crate::model::{CheckResult, Finding};
use crate::records::may_hold_records;
use crate::report::{self, human, json, markdown, sarif, terminal};
use crate::util::error::{Error, Result};
use crate::util::text::parent;

const EXAMPLES: &str = "Examples:
  cavdax check                     What is not merged yet; in CI, the change of the job
  cavdax check --staged            What is about to be committed
  cavdax check --base origin/main  The commits of this branch
  cavdax check --pr 42             A pull request on GitHub
  cavdax check --all               Every tracked line";

/// Check a change: exit 1 if it relies on a retired or stale decision
#[derive(Args, Default)]
#[command(after_help = EXAMPLES)]
pub struct Check {
    /// Check what is staged
    #[arg(long, group = "scope")]
    staged: bool,
    /// With --staged: read the commit's message from FILE
    #[arg(long, value_name = "FILE", requires = "staged", conflicts_with_all = ["base", "all", "pr"])]
    message_file: Option<PathBuf>,
    /// Check the commits since the merge base with REV
    #[arg(long, value_name = "REV", group = "scope")]
    base: Option<String>,
    /// With --base: the last commit to check [default: HEAD]
    #[arg(long, value_name = "REV", requires = "base", conflicts_with_all = ["staged", "all", "pr"])]
    head: Option<String>,
    /// Check every line of every tracked file, less the baseline
    #[arg(long, group = "scope")]
    all: bool,
    /// With --all: only the findings at or below these paths
    #[arg(value_name = "PATH", requires = "all", conflicts_with_all = ["staged", "base", "pr"])]
    paths: Vec<String>,
    /// List every place, and not only the first few of each kind
    #[arg(long)]
    verbose: bool,
    /// Fetch a GitHub pull request and check it
    #[arg(long, value_name = "NUMBER", group = "scope")]
    pr: Option<u64>,
    /// Make warnings errors
    #[arg(long)]
    strict: bool,
    /// Keep one comment with the result on the pull request; needs GITHUB_TOKEN
    #[arg(long, value_name = "WHEN", value_enum, num_args = 0..=1, require_equals = true, default_missing_value = "news", conflicts_with_all = ["staged", "base", "all"])]
    comment: Option<Commenting>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
    /// Annotations, the job's summary and the step's outputs
    Github,
    Sarif,
    /// A Code Quality report
    Gitlab,
    Markdown,
}

impl Check {
    pub(super) fn for_action(comment: Option<Commenting>, strict: bool) -> Self {
        Self { comment, strict, format: Format::Github, ..Self::default() }
    }
    pub(super) fn run(self, global: &Global) -> Result<Exit> {
        let engine = Engine::open(&global.options_asking_github()?)?;
        let Change { request, pull_request, unread, short_lived } = self.change(&engine, global)?;
        let lists_decisions =
            self.comment.is_some() || matches!(self.format, Format::Json | Format::Markdown | Format::Github);
        let lists_relevant = lists_decisions || matches!(self.format, Format::Human);
        let paths = self.paths.iter().map(|path| engine.relative(path)).collect();
        let mut outcome = engine.check(&CheckRequest {
            strict: self.strict,
            lists_decisions,
            lists_relevant,
            paths,
            ..request
        })?;
        if matches!(self.format, Format::Json | Format::Sarif) {
            attach_fixes(&engine, &mut outcome)
                .unwrap_or_else(|error| warn("the findings come without their fixes", &error));
        }
        self.print(&outcome)?;
        if let Some(error) = untracked_record(&engine, &outcome) {
            warn("--all reads only tracked files", &error);
        }
        if self.base.is_some()
            && self.head.is_none()
            && outcome.receipt.files == 0
            && idle::has_uncommitted_work(&engine).unwrap_or(false)
        {
            let why =
                Error::new("--base checks only commits", "to include it, run `cavdax check` with no --base");
            warn("uncommitted work was not checked", &why);
        }
        if let Some(error) = unread.filter(|_| !outcome.passed()) {
            warn("a waiver in the description would not have been seen", &error);
        }
        if let Some(error) = short_lived.filter(|_| outcome.findings.iter().any(Finding::is_waived)) {
            warn("a pipeline that runs after the merge will not see the waiver", &error);
        }
        // The verdict stands, whatever becomes of the comment.
        if let Some((number, when)) = pull_request.zip(self.comment) {
            let posted = Api::signed_in(&engine, "set GITHUB_TOKEN")
                .and_then(|api| api.comment(number, &outcome, when));
            posted.unwrap_or_else(|error| warn("the comment was not written", &error));
        }
        Ok(Exit::passed_if(outcome.passed()))
    }

    fn change(&self, engine: &Engine, global: &Global) -> Result<Change> {
        let scope = if let Some(base) = self.base.clone() {
            CheckScope::Range {
                base,
                head: self.head.clone().unwrap_or_else(|| "HEAD".to_owned()),
                landed: false,
            }
        } else if self.staged {
            CheckScope::Staged {
                message: self
                    .message_file
                    .as_ref()
                    .map(|file| message_in(engine, &global.dir.join(file)))
                    .transpose()?,
            }
        } else if self.all {
            CheckScope::All
        } else if let Some(number) = self.pr {
            return github::of_pull_request(engine, number);
        } else if let Some(change) = github::of_event(engine)? {
            return Ok(change);
        } else if let Some(change) = gitlab::of_pipeline(engine)? {
            return Ok(change);
        } else {
            if let Some(why) = idle::reason(engine)? {
                warn(idle::CONSEQUENCE, &why);
            }
            CheckScope::Unmerged
        };
        Ok(CheckRequest::new(scope).into())
    }

    fn print(&self, outcome: &CheckResult) -> Result<()> {
        let for_people = if self.verbose { human::check_verbosely } else { human::check };
        match self.format {
            Format::Human => terminal::print(&for_people(outcome)),
            Format::Json => json::print(&json::check(outcome)),
            Format::Sarif => json::print(&sarif::check(outcome)),
            Format::Gitlab => {
                // The report goes to a file, and the job's log must still say why it failed.
                terminal::eprint(&for_people(outcome));
                json::print(&report::gitlab::check(outcome))
            }
            Format::Markdown => {
                terminal::verbatim(markdown::check(outcome, github::permalinks(outcome).as_deref(), 1 << 20))
            }
            Format::Github => {
                github::write_job_files(outcome)
                    .unwrap_or_else(|error| warn("the job's summary was not written", &error));
                terminal::verbatim(report::github::annotations(outcome))?;
                terminal::print(&for_people(outcome))
            }
        }
    }
}

/// Looks for an untracked record beside a broken one. `--all` does not read it, so links to it seem broken.
fn untracked_record(engine: &Engine, outcome: &CheckResult) -> Option<Error> {
    let broken = outcome
        .findings
        .iter()
        .filter(|finding| outcome.is_whole_tree && *finding.rule == broken_record::RULE);
    let folder =
        broken.filter_map(|finding| finding.file.as_deref()).map(parent).find(|folder| !folder.is_empty())?;
    let file =
        engine.repo.untracked_in(&[folder]).ok()?.into_iter().find(|file| may_hold_records(&file.path))?;
    Some(Error::new(
        format!("{} is not tracked", file.path),
        "if it is a record, `git add` it and check again",
    ))
}

/// A fix is an edit of the work tree, so a commit that is not checked out gets none.
fn attach_fixes(engine: &Engine, outcome: &mut CheckResult) -> Result<()> {
    let is_checked_out =
        outcome.head.is_none() || outcome.head == engine.repo.head.map(|head| head.to_string());
    if !is_checked_out || !outcome.findings.iter().any(fix::may_be_repaired) {
        return Ok(());
    }
    fix::attach(&engine.load(&[])?, &mut outcome.findings)
}
