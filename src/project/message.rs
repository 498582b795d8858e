//! A commit message as git hands it to a hook: before comments and the diff are cut from it.

use std::path::Path;

use super::Project;
use crate::encoding::decode_lines;
use crate::error::{Error, Result};

const SCISSORS: &str = " ------------------------ >8 ------------------------";

/// The offset of the scissors line that `git commit -v` puts above the diff, or the text's end.
pub fn end_of_message(text: &str) -> usize {
    text.find(SCISSORS).map_or(text.len(), |at| text[..at].rfind('\n').map_or(0, |newline| newline + 1))
}

/// What opens a line that git will drop. With no editor, git drops none.
pub fn comment_mark(project: &Project) -> Result<Option<String>> {
    if std::env::var_os("GIT_EDITOR").is_some_and(|editor| editor == ":") {
        return Ok(None);
    }
    let configured = project.repo.git.ask(&["config", "--get-regexp", r"^core\.comment(char|string)$"])?.unwrap_or_default();
    let mark = configured.lines().last().and_then(|line| line.split_once(' ')).map(|(_, mark)| mark).filter(|mark| *mark != "auto");
    Ok(Some(mark.unwrap_or("#").to_owned()))
}

pub fn message_in(project: &Project, file: &Path) -> Result<String> {
    let text = decode_lines(std::fs::read(file).map_err(|error| Error::read(file.display(), &error))?);
    let mark = comment_mark(project)?;
    let kept = text[..end_of_message(&text)].lines().filter(|line| mark.as_ref().is_none_or(|mark| !line.starts_with(mark)));
    Ok(kept.collect::<Vec<_>>().join("\n"))
}
