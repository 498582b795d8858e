//! Runs the manual's examples. With `UPDATE_DOCS=1`, it writes what they print into the manual.
//!
//! Each heading starts with a new copy of samples/shop. In a `console` block, a line after `$ ` is run, and the lines
//! below it are what it must print, where `…` stands for any lines. A block marked `file=PATH` is written to that
//! path, and a line `<!-- $ COMMAND -->` is run unseen. In a `sh` block, each cavdax command must be well formed.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> Vec<PathBuf> {
    let docs = std::fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let others = ["README.md", "CONTRIBUTING.md"].map(|name| Path::new(ROOT).join(name));
    docs.filter(|path| path.extension().unwrap() == "md").chain(others).collect()
}

fn shop() -> Repo {
    let repo = Repo::new().env("TZ", "UTC");
    repo.exec(0, "cp", &["-R", &format!("{ROOT}/tests/it/samples/shop/."), "."], "");
    repo.commit("Start the shop");
    repo
}

/// Whether it succeeded, and what it printed.
fn run(repo: &Repo, command: &str) -> (bool, String) {
    let mut shell = repo.command("sh", &["-c", &format!("exec 2>&1; {command}")]);
    // npm would advertise its newer version whenever its registry answers in time.
    let output = shell.env("npm_config_update_notifier", "false").output().unwrap();
    let lines = String::from_utf8(output.stdout).unwrap();
    (output.status.success(), lines.trim_end().lines().map(|line| format!("{}\n", line.trim_end())).collect())
}

fn is_as_shown(printed: &str, shown: &str) -> bool {
    let pattern: String = shown
        .lines()
        .map(|line| if line.trim() == "…" { "(?s:.*)".to_owned() } else { regex::escape(line) + "\n" })
        .collect();
    let any_commit = Regex::new(r"\b[0-9a-f]{7}\b").unwrap().replace_all(&pattern, "[0-9a-f]{7}");
    Regex::new(&format!("^{any_commit}$")).unwrap().is_match(printed)
}

/// The block as it should be.
fn replay(repo: &Repo, block: &str) -> String {
    let step = |step: &str| {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        let (shown, printed) =
            (shown.lines().map(|line| format!("{line}\n")).collect::<String>(), run(repo, command).1);
        format!("$ {command}\n{}", if is_as_shown(&printed, &shown) { shown } else { printed })
    };
    format!("\n{block}").split("\n$ ").skip(1).map(step).collect()
}

/// The page as it should be.
fn with_true_examples(page: &str) -> String {
    let fresh = || LazyCell::new(shop as fn() -> Repo);
    let (mut repo, mut lines, mut text) = (fresh(), page.split_inclusive('\n'), String::new());
    while let Some(line) = lines.next() {
        text += line;
        if line.starts_with('#') {
            repo = fresh();
        } else if let Some(command) = line.strip_prefix("<!-- $ ") {
            let (is_done, printed) = run(&repo, command.trim_end().trim_end_matches("-->"));
            assert!(is_done, "{command}{printed}");
        } else if let Some(kind) = line.trim_end().strip_prefix("```") {
            let mut block: String = lines.by_ref().take_while(|line| !line.starts_with("```")).collect();
            if let Some((_, path)) = kind.split_once(" file=") {
                repo.write(path, &block);
            } else if kind == "console" {
                block = replay(&repo, &block);
            } else if kind == "sh" {
                for command in block.lines().filter(|line| line.starts_with("cavdax ")) {
                    let (is_understood, printed) =
                        run(&repo, &format!("{} --help", command.split(" #").next().unwrap()));
                    assert!(is_understood, "{command}\n{printed}");
                }
            }
            text += &(block + "```\n");
        }
    }
    text
}

#[test]
fn the_examples_print_what_the_manual_shows() {
    for path in pages() {
        let page = std::fs::read_to_string(&path).unwrap();
        let expected = with_true_examples(&page);
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(&path, &expected).unwrap();
        } else if let Some((shown, printed)) =
            page.lines().zip(expected.lines()).find(|(shown, printed)| shown != printed)
        {
            panic!(
                "{} shows\n{shown}\nand cavdax prints\n{printed}\nTo update it, set UPDATE_DOCS=1.",
                path.display()
            );
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    let anchor = |heading: &str| {
        heading.trim_start_matches(['#', ' ']).to_lowercase().replace(['`', ',', '\''], "").replace(' ', "-")
    };
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        for found in text.split("```").step_by(2).flat_map(|prose| link.captures_iter(prose)) {
            let target = if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let has_heading = |wanted: regex::Match<'_>| {
                std::fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == wanted.as_str())
            };
            assert!(
                target.exists() && found.get(2).is_none_or(has_heading),
                "{}: {}",
                page.display(),
                &found[0]
            );
        }
    }
}
