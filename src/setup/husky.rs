//! husky owns the hooks folder, so the gate is one line in each of its scripts.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::{HOOKS, Log, remove, write_script};
use crate::engine::Engine;
use crate::util::atomic;
use crate::util::error::Result;

pub const FOLDER: &str = ".husky";

/// The folder of husky's scripts, if git runs them.
pub fn folder(engine: &Engine) -> Result<Option<PathBuf>> {
    let hooks = super::hooks::folder(engine)?;
    Ok(hooks.ancestors().take(2).find(|folder| folder.ends_with(FOLDER)).map(Path::to_owned))
}

fn line(name: &str) -> String {
    if name != "pre-push" {
        return format!("cavdax hook {name} \"$@\"\n");
    }
    // Git lists the refs once, and the rest of the script may read them too.
    "refs=$(cat); printf '%s\\n' \"$refs\" | cavdax hook pre-push \"$@\" || exit; exec <<REFS\n$refs\nREFS\n"
        .to_owned()
}

pub fn install(folder: &Path, log: &mut Log) -> Result<()> {
    for name in HOOKS {
        let path = folder.join(name);
        match std::fs::read(&path) {
            Ok(script) if script.contains_str(format!("cavdax hook {name}")) => {}
            Ok(script) => {
                // Last, unless the script would first consume the refs, never get there, or lacks a line end.
                let is_preamble = |line: &&[u8]| line.starts_with(b"#") || line.starts_with(b". ");
                let ends_early =
                    script.lines().any(|line| line.starts_with(b"exec ") || line.starts_with(b"exit"));
                let at = match name == "pre-push" || ends_early || !script.ends_with(b"\n") {
                    true => script
                        .lines_with_terminator()
                        .take_while(|line| is_preamble(line) && line.ends_with(b"\n"))
                        .map(<[u8]>::len)
                        .sum(),
                    false => script.len(),
                };
                atomic::write(&path, &[&script[..at], line(name).as_bytes(), &script[at..]].concat())?;
            }
            Err(_) => write_script(&path, &line(name))?,
        }
    }
    log.push(format!("added the gate to husky's {} scripts", HOOKS.join(", ")));
    Ok(())
}

pub fn uninstall(folder: &Path, log: &mut Log) -> Result<()> {
    for name in HOOKS {
        let path = folder.join(name);
        if let Some(script) = std::fs::read(&path).ok().filter(|script| script.contains_str(line(name))) {
            let rest = script.replace(line(name), "");
            if rest.is_empty() { remove(&path) } else { atomic::write(&path, &rest) }?;
            log.push(format!("took the gate out of {FOLDER}/{name}"));
        }
    }
    Ok(())
}
