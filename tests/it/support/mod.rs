//! A scratch repository with a home folder of its own.

#[cfg(unix)]
pub mod browser;
pub mod github;
pub mod server;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;
pub use serde_json::json;
use tempfile::TempDir;

pub const CAVDAX: &str = env!("CARGO_BIN_EXE_cavdax");
pub const SUPERSEDED: &str = "BLOCKED_SUPERSEDED_SOURCE";
pub const STALE_FACT: &str = "BLOCKED_STALE_FACT";
pub const INVALIDATED: &str = "BLOCKED_DECISION_INVALIDATED";

#[derive(Clone)]
pub struct Repo {
    pub dir: PathBuf,
    env: BTreeMap<String, String>,
    scratch: Arc<TempDir>,
}

pub struct Ran {
    pub stdout: String,
    pub stderr: String,
}

/// The JSON of one `check`.
pub struct Report(pub Value);

impl Repo {
    pub fn new() -> Self {
        let scratch = Arc::new(TempDir::new().unwrap());
        let inherited = std::env::var_os("PATH").unwrap();
        let folders = std::iter::once(Path::new(CAVDAX).parent().unwrap().to_owned())
            .chain(std::env::split_paths(&inherited));
        let path = std::env::join_paths(folders).unwrap().into_string().unwrap();
        let mut env = BTreeMap::from([
            ("PATH".to_owned(), path),
            ("HOME".to_owned(), scratch.path().display().to_string()),
            ("GIT_CONFIG_NOSYSTEM".to_owned(), "1".to_owned()),
        ]);
        // Windows cannot open a socket without it.
        env.extend(std::env::var("SYSTEMROOT").map(|root| ("SYSTEMROOT".to_owned(), root)));
        for role in ["AUTHOR", "COMMITTER"] {
            env.extend([
                (format!("GIT_{role}_NAME"), "Test".to_owned()),
                (format!("GIT_{role}_EMAIL"), "test@example.com".to_owned()),
            ]);
        }
        Self { dir: real_path(&scratch), env, scratch }.beside("repo", &[])
    }

    /// ADR-1 (polling) and DEC-5, which rests on its fact.
    pub fn with_decisions() -> Self {
        let repo = Self::new();
        repo.record("ADR-1", "title: Poll for orders\nfacts: {F-poll: Orders are polled}")
            .record("DEC-5", "depends_on: [F-poll]")
            .commit("Decide");
        repo
    }

    /// The same, after ADR-2 (a queue) has superseded ADR-1.
    pub fn with_stale_decision() -> Self {
        let repo = Self::with_decisions();
        repo.supersede().commit("Use a queue");
        repo
    }

    pub fn supersede(&self) -> &Self {
        self.record("ADR-2", "title: Take orders from a queue\nsupersedes: ADR-1")
    }

    pub fn at(&self, name: &str) -> Self {
        Self { dir: real_path(&self.scratch).join(name), ..self.clone() }
    }

    pub fn beside(&self, name: &str, init: &[&str]) -> Self {
        let other = self.at(name);
        std::fs::create_dir_all(&other.dir).unwrap();
        other.git(&[&["init", "-q", "-b", "main"], init].concat());
        other
    }

    pub fn cloned(&self, name: &str, options: &[&str]) -> Self {
        self.git(&["config", "uploadpack.allowFilter", "true"]);
        self.git(
            &[&["clone", "-q"], options, &[&format!("file://{}", self.dir.display()), &format!("../{name}")]]
                .concat(),
        );
        self.at(name)
    }

    pub fn env(&self, name: &str, value: impl ToString) -> Self {
        let mut other = self.clone();
        other.env.insert(name.to_owned(), value.to_string());
        other
    }

    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.dir).env_clear().envs(&self.env);
        command
    }

    #[track_caller]
    pub fn exec(&self, code: i32, program: &str, arguments: &[&str], input: &str) -> Ran {
        let output = assert_cmd::Command::from_std(self.command(program, arguments))
            .write_stdin(input)
            .output()
            .unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let ran = Ran { stdout: text(&output.stdout), stderr: text(&output.stderr) };
        output.assert().code(code);
        ran
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        self.exec(0, "git", arguments, "").stdout.trim().to_owned()
    }

    #[track_caller]
    pub fn run(&self, code: i32, arguments: &[&str]) -> Ran {
        self.exec(code, CAVDAX, arguments, "")
    }

    #[track_caller]
    pub fn json(&self, code: i32, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.run(code, &[arguments, &["--format", "json"]].concat()).stdout).unwrap()
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.dir.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    pub fn script(&self, path: &str, text: &str) -> &Self {
        self.write(path, text).exec(0, "chmod", &["+x", path], "");
        self
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.dir.join(path)).unwrap()
    }

    pub fn has(&self, path: &str) -> bool {
        self.dir.join(path).exists()
    }

    pub fn remove(&self, path: &str) -> &Self {
        std::fs::remove_file(self.dir.join(path)).unwrap();
        self
    }

    pub fn record(&self, id: &str, keys: &str) -> &Self {
        self.write(&format!("adr/{id}.md"), format!("---\n{keys}\n---\n# About {id}\n"))
    }

    pub fn stage(&self) -> &Self {
        self.git(&["add", "-A"]);
        self
    }

    pub fn commit(&self, message: &str) -> String {
        self.stage().git(&["commit", "-q", "--no-verify", "--allow-empty", "-m", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    #[track_caller]
    pub fn check(&self, code: i32, arguments: &[&str]) -> Report {
        Report(self.json(code, &[&["check"], arguments].concat()))
    }

    /// Stages everything, and checks that.
    #[track_caller]
    pub fn staged(&self, code: i32) -> Report {
        self.stage().check(code, &["--staged"])
    }

    /// Each record's verdict and cause.
    pub fn verdicts(&self, options: &[&str]) -> BTreeMap<String, (String, Option<String>)> {
        let records = self.json(0, &[&["status"], options].concat());
        let text = |value: &Value| value.as_str().map(str::to_owned);
        items(&records["records"])
            .iter()
            .map(|record| {
                (text(&record["id"]).unwrap(), (text(&record["verdict"]).unwrap(), text(&record["cause"])))
            })
            .collect()
    }

    pub fn verdict(&self, id: &str) -> String {
        self.verdicts(&[]).remove(id).unwrap().0
    }
}

/// As git names it: macOS reaches its temporary folder through a link, and git takes no `\\?\` path on Windows.
fn real_path(scratch: &TempDir) -> PathBuf {
    if cfg!(windows) { scratch.path().to_owned() } else { scratch.path().canonicalize().unwrap() }
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

/// One field of each item.
pub fn column(list: &Value, field: &str) -> Value {
    items(list).iter().map(|item| item[field].clone()).collect()
}

impl Report {
    /// The first finding that has all these fields.
    #[track_caller]
    pub fn has(&self, fields: Value) -> &Value {
        let fits = |finding: &&Value| {
            fields.as_object().unwrap().iter().all(|(name, value)| finding[name] == *value)
        };
        items(&self.0["findings"])
            .iter()
            .find(fits)
            .unwrap_or_else(|| panic!("no finding with {fields} in {:#}", self.0["findings"]))
    }

    pub fn rules(&self) -> Value {
        column(&self.0["findings"], "rule")
    }

    pub fn error_files(&self) -> Value {
        items(&self.0["findings"])
            .iter()
            .filter(|finding| finding["severity"] == "error")
            .map(|finding| finding["file"].clone())
            .collect()
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}
