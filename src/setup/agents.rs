//! Adds the MCP server and the edit hook to the clients' project files, keeping what is there.

use serde_json::{Value, json};

use super::{Log, remove};
use crate::engine::Engine;
use crate::util::atomic;
use crate::util::encoding::decode_lines;
use crate::util::error::{Error, Result};

const SETTINGS: &str = ".claude/settings.json";
/// In the git directory.
const BEFORE_INIT: &str = "cavdax-before-init";
const HOOK: &str = "cavdax hook pre-tool-use";

fn server(arguments: &[&str]) -> Value {
    json!({"command": "cavdax", "args": arguments})
}

/// Each client's file of servers, and our entry there. Cursor does not start a server in the project.
fn servers() -> [(&'static str, Value); 2] {
    [(".mcp.json", server(&["mcp"])), (".cursor/mcp.json", server(&["-C", "${workspaceFolder}", "mcp"]))]
}

fn hook() -> Value {
    json!({"matcher": "Write|Edit|MultiEdit", "hooks": [{"type": "command", "command": HOOK}]})
}

/// Rewrites the file only if `change` changes it. `change` gives `None` for a shape that it does not expect.
fn edit(engine: &Engine, file: &str, change: impl FnOnce(&mut Value) -> Option<()>) -> Result<bool> {
    let path = engine.root().join(file);
    let refuse = |why: String| {
        Error::new(format!("{file} {why}, and was left as it is"), "fix it, and run `cavdax init` again")
    };
    let bytes = std::fs::read(&path);
    let original = bytes.as_ref().ok().cloned();
    let before: Value = match bytes.map(decode_lines) {
        Ok(text) if !text.trim().is_empty() => {
            serde_json::from_str(&text).map_err(|error| refuse(format!("is not valid JSON ({error})")))?
        }
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => return Err(Error::read(file, &error)),
        _ => json!({}),
    };
    let mut after = before.clone();
    change(&mut after).ok_or_else(|| refuse("does not have the expected shape".to_owned()))?;
    if after == before {
        return Ok(false);
    }
    // Writing JSON loses the user's layout, so a copy waits for the edit that undoes this one.
    let copy = engine.repo.git_dir.join(BEFORE_INIT).join(file);
    let means_the_same = |bytes: &Vec<u8>| {
        let saved = serde_json::from_str(&decode_lines(bytes.clone())).unwrap_or_else(|_| json!({}));
        without_empty_fields(saved) == without_empty_fields(after.clone())
    };
    if let Some(bytes) = std::fs::read(&copy).ok().filter(means_the_same) {
        atomic::write(&path, &bytes)?;
        return remove(&copy).map(|()| true);
    }
    if let Some(original) = original.filter(|_| !before.to_string().contains("cavdax")) {
        atomic::write(&copy, &original)?;
    }
    match after {
        Value::Object(fields) if fields.is_empty() => {
            remove(&path)?;
            // The only folder that `install` makes. It stays if it holds anything else.
            let _ = path.parent().filter(|_| file == SETTINGS).map(std::fs::remove_dir);
        }
        _ => atomic::write(&path, format!("{after:#}\n").as_bytes())?,
    }
    Ok(true)
}

/// Taking our entry out also takes the container that it was in, which the user may have had already.
fn without_empty_fields(value: Value) -> Value {
    let Value::Object(fields) = value else { return value };
    let fields = fields.into_iter().map(|(name, value)| (name, without_empty_fields(value)));
    Value::Object(fields.filter(|(_, value)| *value != json!({}) && *value != json!([])).collect())
}

fn field<'v>(value: &'v mut Value, name: &str, empty: Value) -> Option<&'v mut Value> {
    Some(value.as_object_mut()?.entry(name).or_insert(empty))
}

pub fn install(engine: &Engine, log: &mut Log) -> Result<()> {
    for (file, entry) in
        servers().into_iter().filter(|(file, _)| engine.root().join(crate::util::text::parent(file)).is_dir())
    {
        let added = edit(engine, file, |json| {
            field(field(json, "mcpServers", json!({}))?, "cavdax", entry).map(drop)
        })?;
        log.extend(added.then(|| format!("added the MCP server to {file}")));
    }
    let added = edit(engine, SETTINGS, |json| {
        let hooks = field(field(json, "hooks", json!({}))?, "PreToolUse", json!([]))?.as_array_mut()?;
        hooks.extend((!hooks.iter().any(|known| known.to_string().contains(HOOK))).then(hook));
        Some(())
    })?;
    log.extend(added.then(|| format!("added the edit hook to {SETTINGS}")));
    Ok(())
}

/// Removes `ours` at `path`, and then each container that this leaves empty.
fn take_out(value: &mut Value, path: &[&str], ours: &Value) -> bool {
    match (path.split_first(), value) {
        (None, Value::Array(items)) => {
            items.extract_if(.., |item| item == ours).count() > 0 && items.is_empty()
        }
        (None, value) => value == ours,
        (Some((name, rest)), Value::Object(fields)) => {
            let is_gone = fields.get_mut(*name).is_some_and(|inner| take_out(inner, rest, ours))
                && fields.shift_remove(*name).is_some();
            is_gone && fields.is_empty()
        }
        _ => false,
    }
}

pub fn uninstall(engine: &Engine, log: &mut Log) -> Result<()> {
    let entries = servers().map(|(file, entry)| (file, ["mcpServers", "cavdax"], entry));
    for (file, path, ours) in entries.into_iter().chain([(SETTINGS, ["hooks", "PreToolUse"], hook())]) {
        let is_there = super::read(&engine.root().join(file)).is_some_and(|text| text.contains("cavdax"));
        let change = |json: &mut Value| {
            take_out(json, &path, &ours);
            Some(())
        };
        if is_there && edit(engine, file, change)? {
            log.push(format!("took cavdax out of {file}"));
        }
    }
    Ok(())
}
