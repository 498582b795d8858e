//! The log of attempted writes: one JSON object a line, beside the cache and never part of it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::project::Project;

const FILE: &str = "cavdax-audit.jsonl";
const FORMAT: u64 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Ruling {
    Approved,
    Blocked,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Action {
    pub id: String,
    pub tool: String,
    pub target_file: String,
    pub verdict: Ruling,
    /// Unix milliseconds.
    pub timestamp: i64,
    pub decision: Option<String>,
    /// Why it was blocked.
    pub reason: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Line<T> {
    format: u64,
    #[serde(flatten)]
    action: T,
}

#[derive(Debug, Default, Serialize)]
pub struct Log {
    pub actions: Vec<Action>,
    /// Lines that a crash or a full disk cut short.
    pub torn: usize,
}

impl Action {
    pub fn new(
        tool: &str,
        target_file: &str,
        decision: Option<&str>,
        refusal: Option<String>,
    ) -> Result<Self> {
        let clipped = |text: &str| crate::text::clip(text, 1000);
        Ok(Self {
            id: crate::random::token()?,
            tool: tool.to_owned(),
            target_file: clipped(target_file),
            verdict: if refusal.is_some() { Ruling::Blocked } else { Ruling::Approved },
            timestamp: jiff::Timestamp::now().as_millisecond(),
            decision: decision.map(clipped),
            reason: refusal.as_deref().map(clipped),
        })
    }
}

fn path(project: &Project) -> PathBuf {
    project.repo.common_dir.join(FILE)
}

pub fn append(project: &Project, action: &Action) -> Result<()> {
    let write = || -> io::Result<()> {
        let mut file = File::options().read(true).append(true).create(true).open(path(project))?;
        file.lock()?;
        let mut last = [b'\n'];
        if file.seek(SeekFrom::End(-1)).is_ok() {
            file.read_exact(&mut last)?;
        }
        let line = serde_json::to_string(&Line { format: FORMAT, action })?;
        file.write_all(format!("{}{line}\n", if last == [b'\n'] { "" } else { "\n" }).as_bytes())
    };
    write().map_err(|error| Error::write(path(project).display(), &error))
}

pub fn read(project: &Project) -> Result<Log> {
    match std::fs::read(path(project)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Log::default()),
        bytes => parse(&String::from_utf8_lossy(
            &bytes.map_err(|error| Error::read(path(project).display(), &error))?,
        )),
    }
}

fn parse(text: &str) -> Result<Log> {
    let mut log = Log::default();
    for line in text.lines().filter(|line| !line.is_empty()) {
        match serde_json::from_str::<Line<serde_json::Value>>(line) {
            Ok(Line { format, .. }) if format > FORMAT => {
                return Err(Error::new(
                    format!("{FILE} has a line of format {format}, and this cavdax reads format {FORMAT}"),
                    "upgrade cavdax",
                ));
            }
            Ok(Line { action, .. }) if let Ok(action) = Action::deserialize(&action) => {
                log.actions.push(action)
            }
            _ => log.torn += 1,
        }
    }
    Ok(log)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every later version must read this line.
    const FORMAT_1: &str = r#"{"format":1,"id":"a1","tool":"apply_code_change","target_file":"a.js","verdict":"BLOCKED","timestamp":5,"decision":"DEC-1","reason":"stale"}"#;

    #[test]
    fn format_1_reads_back_whole_past_a_torn_line() {
        let log = parse(&format!("{}\n{FORMAT_1}\n", &FORMAT_1[..30])).unwrap();
        assert_eq!(log.torn, 1);
        assert_eq!(
            serde_json::to_string(&Line { format: FORMAT, action: &log.actions[0] }).unwrap(),
            FORMAT_1
        );
    }

    #[test]
    fn a_newer_format_is_refused() {
        assert_eq!(parse(r#"{"format":2}"#).unwrap_err().fix, "upgrade cavdax");
    }
}
