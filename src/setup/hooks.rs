//! Git's own hooks. A hook that was there is kept, and still runs first.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::{HOOKS, Log, NOT_INSTALLED, read, remove, write_script};
use crate::engine::Engine;
use crate::util::error::{Error, Result};
use crate::util::text::shell_word;

const SIGNATURE: &str = "# Written by `cavdax init`.";
const FINDS_BINARY: &str = "cavdax=$(command -v cavdax) || cavdax=";
const KEPT: &str = "before-cavdax";

pub fn folder(engine: &Engine) -> Result<PathBuf> {
    Ok(engine.root().join(engine.repo.git.ask(&["rev-parse", "--git-path", "hooks"])?.unwrap_or_default()))
}

fn is_ours(hook: &Path) -> bool {
    read(hook).is_some_and(|text| text.contains(SIGNATURE))
}

fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn script(name: &str, earlier: Option<&str>, fallback: Option<&Path>) -> String {
    // Some hooks find out which they are from their own name, so the shell is told the old one.
    let shell = earlier.filter(|text| text.contains("basename") || text.contains("${0##")).and_then(|text| {
        let interpreter = text.lines().next()?.strip_prefix("#!")?;
        interpreter
            .split(['/', ' '])
            .any(|word| ["sh", "bash", "dash", "zsh"].contains(&word))
            .then_some(interpreter.trim())
    });
    let run_earlier = shell.map_or_else(
        || format!("\"$0.{KEPT}\" \"$@\""),
        |shell| format!("{shell} -c '. \"$0.{KEPT}\"' \"$0\" \"$@\""),
    );
    let (save_input, feed) = (if name == "pre-push" { "refs=$(cat)\n" } else { "" }, feed(name));
    format!(
        "#!/bin/sh\n{SIGNATURE} `cavdax init --uninstall` restores what was here.\n{save_input}if [ -x \"$0.{KEPT}\" ]; then\n  {feed}{run_earlier} || exit\nfi\n{}",
        call(name, fallback)
    )
}

fn feed(name: &str) -> &'static str {
    if name == "pre-push" { "{ [ -z \"$refs\" ] || printf '%s\\n' \"$refs\"; } | " } else { "" }
}

/// The lines that run the gate. They end the script on a failure, so that a line added below cannot hide it.
fn call(name: &str, fallback: Option<&Path>) -> String {
    let fallback =
        fallback.map_or_else(|| "cavdax".to_owned(), |binary| shell_word(&binary.to_string_lossy()));
    format!(
        "{FINDS_BINARY}{fallback}\ncommand -v \"$cavdax\" >/dev/null || {NOT_INSTALLED}\n{}\"$cavdax\" hook {name} \"$@\" || exit\n",
        feed(name)
    )
}

fn is_of_call(line: &[u8]) -> bool {
    line.starts_with(FINDS_BINARY.as_bytes())
        || line.contains_str(NOT_INSTALLED)
        || line.contains_str("\"$cavdax\" hook ")
}

/// The script with `call` in the place of our own lines, and every other line as it was.
fn with_call(script: &[u8], call: &str) -> Vec<u8> {
    let mut call = Some(call.as_bytes());
    let lines = script
        .lines_with_terminator()
        .filter_map(|line| if is_of_call(line) { call.take() } else { Some(line) });
    let mut script = lines.collect::<Vec<_>>().concat();
    script.extend(call.unwrap_or_default());
    script
}

/// Whether someone has added a line of their own to a hook that we wrote.
fn is_edited(script: &[u8]) -> bool {
    let is_ours = |line: &[u8]| {
        is_of_call(line)
            || line.contains_str(KEPT)
            || line.starts_with(SIGNATURE.as_bytes())
            || matches!(line, b"" | b"#!/bin/sh" | b"refs=$(cat)" | b"fi")
    };
    !script.lines().all(is_ours)
}

fn bytes_of(hook: &Path) -> Result<Vec<u8>> {
    std::fs::read(hook).map_err(|error| Error::read(hook.display(), &error))
}

pub fn install(engine: &Engine, log: &mut Log) -> Result<()> {
    let folder = folder(engine)?;
    // An editor's git may have another PATH. A hook in the work tree is shared, and names no one's folders.
    let binary = std::env::current_exe()
        .ok()
        .filter(|_| folder.starts_with(&engine.repo.common_dir) || !folder.starts_with(engine.root()));
    for name in HOOKS {
        let (hook, kept) = (folder.join(name), folder.join(format!("{name}.{KEPT}")));
        if exists(&hook) && !is_ours(&hook) {
            if exists(&kept) && read(&kept) != read(&hook) {
                return Err(Error::new(
                    format!("both {} and {} are someone else's hooks", hook.display(), kept.display()),
                    "merge them into one, and run `cavdax init` again",
                ));
            }
            std::fs::rename(&hook, &kept).map_err(|error| Error::write(kept.display(), &error))?;
            log.push(format!("kept the earlier {name} hook, which still runs first"));
        }
        let edited = exists(&hook).then(|| bytes_of(&hook)).transpose()?.filter(|script| is_edited(script));
        let fresh = || script(name, read(&kept).as_deref(), binary.as_deref()).into_bytes();
        write_script(
            &hook,
            &edited.map_or_else(fresh, |script| with_call(&script, &call(name, binary.as_deref()))),
        )?;
    }
    let setting = engine.repo.git.ask(&["config", "--show-scope", "core.hooksPath"])?.unwrap_or_default();
    if setting.starts_with("global") || setting.starts_with("system") {
        log.push("warning: core.hooksPath is set for every repository on this machine, so these hooks run in all of them. To gate only this one: cavdax init --uninstall, then `git config core.hooksPath .git/hooks`, then cavdax init".to_owned());
    }
    log.push(format!(
        "installed the {} hooks in {}",
        HOOKS.join(", "),
        folder.strip_prefix(engine.root()).unwrap_or(&folder).display()
    ));
    Ok(())
}

pub fn uninstall(engine: &Engine, log: &mut Log) -> Result<()> {
    let folder = folder(engine)?;
    for name in HOOKS.into_iter().filter(|name| is_ours(&folder.join(name))) {
        let (hook, kept) = (folder.join(name), folder.join(format!("{name}.{KEPT}")));
        let script = bytes_of(&hook)?;
        if is_edited(&script) {
            let rest = with_call(&script, "");
            let rest = rest.lines_with_terminator().filter(|line| !line.starts_with(SIGNATURE.as_bytes()));
            write_script(&hook, &rest.collect::<Vec<_>>().concat())?;
            log.push(format!(
                "took the gate out of the {name} hook, and left the lines that were added to it"
            ));
        } else if exists(&kept) {
            std::fs::rename(&kept, &hook).map_err(|error| Error::write(hook.display(), &error))?;
            log.push(format!("restored the earlier {name} hook"));
        } else {
            remove(&hook)?;
            log.push(format!("removed the {name} hook"));
        }
    }
    Ok(())
}
