//! The log of attempted writes: one JSON object a line, beside the cache and never part of it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::engine::{Engine, Remote};
use crate::model::Action;
use crate::report::terminal;
use crate::util::error::{Error, Result};

const FILE: &str = "cavdax-audit.jsonl";
const FORMAT: u64 = 1;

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

fn path(engine: &Engine) -> PathBuf {
    engine.repo.common_dir.join(FILE)
}

/// Logs the action here, and on the server if there is one. A user who may only read the server is let through.
pub fn log(engine: &Engine, action: &Action) -> Result<()> {
    let publish = |server: &Arc<dyn Remote>| {
        let config = engine.config()?;
        server.record_action(config.graph(), &engine.required_name(&config)?, action)
    };
    append(engine, action)?;
    if let Err(error) = engine.options.server.as_ref().map_or(Ok(()), publish) {
        terminal::eprint(&terminal::safe(&format!(
            "the action is logged here, but not in FalkorDB: {error}"
        )));
    }
    Ok(())
}

fn append(engine: &Engine, action: &Action) -> Result<()> {
    let write = || -> io::Result<()> {
        let mut file = File::options().read(true).append(true).create(true).open(path(engine))?;
        file.lock()?;
        let mut last = [b'\n'];
        if file.seek(SeekFrom::End(-1)).is_ok() {
            file.read_exact(&mut last)?;
        }
        let line = serde_json::to_string(&Line { format: FORMAT, action })?;
        file.write_all(format!("{}{line}\n", if last == [b'\n'] { "" } else { "\n" }).as_bytes())
    };
    write().map_err(|error| Error::write(path(engine).display(), &error))
}

pub fn read(engine: &Engine) -> Result<Log> {
    match std::fs::read(path(engine)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Log::default()),
        bytes => parse(&String::from_utf8_lossy(
            &bytes.map_err(|error| Error::read(path(engine).display(), &error))?,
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
