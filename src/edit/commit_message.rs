//! A commit message as git hands it to a hook: before comments and the diff are cut from it.

use std::path::Path;

use crate::engine::Engine;
use crate::util::encoding::{decode_any, decode_lines};
use crate::util::error::{Error, Result};

const SCISSORS: &str = " ------------------------ >8 ------------------------";

/// The offset of the scissors line that `git commit -v` puts above the diff, or the text's end.
fn end_of_message(text: &str) -> usize {
    text.find(SCISSORS).map_or(text.len(), |at| text[..at].rfind('\n').map_or(0, |newline| newline + 1))
}

/// What opens a line that git will drop. With no editor, git drops none.
fn comment_mark(engine: &Engine) -> Result<Option<String>> {
    if std::env::var_os("GIT_EDITOR").is_some_and(|editor| editor == ":") {
        return Ok(None);
    }
    let configured = engine
        .repo
        .git
        .ask(&["config", "--get-regexp", r"^core\.comment(char|string)$"])?
        .unwrap_or_default();
    let mark = configured
        .lines()
        .last()
        .and_then(|line| line.split_once(' '))
        .map(|(_, mark)| mark)
        .filter(|mark| *mark != "auto");
    Ok(Some(mark.unwrap_or("#").to_owned()))
}

pub fn message_in(engine: &Engine, file: &Path) -> Result<String> {
    let text = decode_lines(std::fs::read(file).map_err(|error| Error::read(file.display(), &error))?);
    let mark = comment_mark(engine)?;
    let kept = text[..end_of_message(&text)]
        .lines()
        .filter(|line| mark.as_ref().is_none_or(|mark| !line.starts_with(mark)));
    Ok(kept.collect::<Vec<_>>().join("\n"))
}

/// Adds the lines that the message lacks. An empty message stays empty, so that git still aborts.
pub fn append(engine: &Engine, file: &Path, lines: &[String]) -> Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    let message = message_in(engine, file)?;
    let missing: Vec<&str> = lines
        .iter()
        .map(String::as_str)
        .filter(|line| !message.lines().any(|known| known == *line))
        .collect();
    let Some(last) = message.lines().rfind(|line| !line.trim().is_empty()).filter(|_| !missing.is_empty())
    else {
        return Ok(());
    };
    let (text, encoding) =
        decode_any(std::fs::read(file).map_err(|error| Error::read(file.display(), &error))?);
    let body = &text[..end_of_message(&text)];
    let end = body
        .match_indices(last)
        .filter(|(at, _)| *at == 0 || body[..*at].ends_with('\n'))
        .last()
        .map_or(body.len(), |(at, _)| at + last.len());
    // A paragraph of its own would hide the trailers above it from git.
    let follows_trailer =
        message.trim().contains("\n\n") && last.split_once(':').is_some_and(|(key, _)| !key.contains(' '));
    let edited =
        [&text[..end], if follows_trailer { "\n" } else { "\n\n" }, &missing.join("\n"), &text[end..]]
            .concat();
    crate::util::atomic::write(file, &encoding.encode(&edited).unwrap_or_else(|| edited.into_bytes()))
}
