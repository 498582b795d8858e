//! Git's own hooks. A hook that was there is kept, and still runs first.

use std::path::{Path, PathBuf};

use super::{HOOKS, Log, read, remove, write_script};
use crate::engine::Engine;
use crate::util::error::{Error, Result};
use crate::util::text::shell_word;

const SIGNATURE: &str = "# Written by `cavdax init`.";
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
    let (save_input, feed) = if name == "pre-push" {
        ("refs=$(cat)\n", "{ [ -z \"$refs\" ] || printf '%s\\n' \"$refs\"; } | ")
    } else {
        ("", "")
    };
    let fallback =
        fallback.map_or_else(|| "cavdax".to_owned(), |binary| shell_word(&binary.to_string_lossy()));
    format!(
        "#!/bin/sh\n{SIGNATURE} `cavdax init --uninstall` restores what was here.\n{save_input}\
         if [ -x \"$0.{KEPT}\" ]; then\n  {feed}{run_earlier} || exit\nfi\n\
         cavdax=$(command -v cavdax) || cavdax={fallback}\n{feed}\"$cavdax\" hook {name} \"$@\"\n"
    )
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
        write_script(&hook, &script(name, read(&kept).as_deref(), binary.as_deref()))?;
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
        if exists(&kept) {
            std::fs::rename(&kept, &hook).map_err(|error| Error::write(hook.display(), &error))?;
            log.push(format!("restored the earlier {name} hook"));
        } else {
            remove(&hook)?;
            log.push(format!("removed the {name} hook"));
        }
    }
    Ok(())
}
