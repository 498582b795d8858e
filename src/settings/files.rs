//! Which files are read for citations, markers and forbidden text.

use super::vendored::is_vendor_folder;
use crate::code::{Code, Kind};
use crate::model::id::starts_with_date;
use crate::text::words;
use crate::util::atomic;
use crate::util::text::{extension, file_name, has_word, is_markup, parent};

const PROSE_EXTENSIONS: &[&str] = &[
    "md", "markdown", "mdx", "mdc", "adoc", "asciidoc", "rst", "txt", "org", "textile", "tex", "puml", "mmd",
    "drawio", "svg",
];
const PROSE_NAMES: &[&str] =
    &["readme", "changelog", "changes", "history", "news", "license", "notice", "authors"];
/// Site navigation, which lists every record.
const INDEX_NAMES: &[&str] = &[
    "mkdocs.yml", "mkdocs.yaml", "sidebars.js", "sidebars.ts", "sidebars.json", "toc.yml", "_toc.yml",
    ".pages",
];
/// GitHub's forms are prose in YAML, and an id in one is a placeholder.
const FORM_FOLDERS: [&str; 2] = [".github/ISSUE_TEMPLATE/", ".github/DISCUSSION_TEMPLATE/"];
/// Code, although the name ends in `.txt`.
const CODE_NAMES: &[&str] = &["CMakeLists.txt", "constraints.txt"];
const LOCK_NAMES: &[&str] =
    &["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "go.sum", "packages.lock.json"];
const GENERATED_ENDINGS: &[&str] = &[
    ".lock", ".lockfile", ".min.js", ".min.css", ".map", ".snap", ".pb.go", "_pb2.py", ".g.dart",
    ".designer.cs", ".sarif", ".patch", ".diff",
];
const THIRD_PARTY_FOLDERS: &[&str] =
    &["node_modules", "third_party", "third-party", "bower_components", ".venv", "site-packages"];
const FIXTURE_FOLDERS: &[&str] =
    &["testdata", "test-data", "test_data", "__snapshots__", "__mocks__", "golden"];
const TEST_WORDS: &[&str] = &["test", "tests", "spec", "specs", "e2e"];
const AGENT_NAMES: &[&str] =
    &["AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", "SKILL.md", "GEMINI.md", "copilot-instructions.md"];
const AGENT_FOLDERS: &[&str] = &[".claude/", ".cursor/rules/", ".windsurf/rules/", ".github/instructions/"];
/// How many lines at the top of a file may say that it is generated.
const HEADER_LINES: usize = 5;

/// Whether it is test data or other people's code, whose citations are not this repository's.
pub fn is_fixture(path: &str) -> bool {
    let could_be_listed = |folder: &&str| folder.len() >= ".venv".len();
    let is_vendored = || {
        let folders = Vec::from_iter(parent(path).split('/'));
        (0..folders.len()).any(|at| {
            folders[at].eq_ignore_ascii_case("vendor") && is_vendor_folder(&folders[..at], &folders[at + 1..])
        })
    };
    parent(path).split(['/']).filter(could_be_listed).any(|folder| {
        has_word(THIRD_PARTY_FOLDERS, folder)
            || (folder.eq_ignore_ascii_case("vendor") && is_vendored())
            || has_word(FIXTURE_FOLDERS, folder)
            || words(folder).any(|word| has_word(&["fixture", "fixtures"], word))
    })
}

/// Whether a record or a manifest at this path is made up: in a fixture, a test folder or a template's `{{name}}`.
pub fn is_sample(path: &str) -> bool {
    let is_for_tests =
        |folder: &str| words(folder).next_back().is_some_and(|last| has_word(&["test", "tests"], last));
    is_fixture(path) || parent(path).split('/').any(|folder| is_for_tests(folder) || folder.contains("{{"))
}

pub fn is_test(path: &str) -> bool {
    words(path).any(|word| has_word(TEST_WORDS, word) || word.ends_with("Test") || word.ends_with("Tests"))
}

/// A data file that a tool wrote about one run, such as an audit of the records.
pub fn is_report(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "report", "reports", "audit", "audits", "results", "logs", "runs", "artifacts", "evidence",
        "sessions", "baselines",
    ];
    let is_of_one_run = |name: &str| {
        starts_with_date(name)
            || has_word(&["doc", "docs", "records"], name)
            || words(name).any(|word| has_word(FOLDERS, word))
    };
    has_word(&["json", "jsonl", "ndjson", "csv", "tsv", "log"], extension(path))
        && path.split('/').any(is_of_one_run)
}

pub fn is_agent_instructions(path: &str) -> bool {
    let is_below =
        |folder: &&str| path.match_indices(folder).any(|(at, _)| at == 0 || path[..at].ends_with('/'));
    has_word(AGENT_NAMES, file_name(path)) || AGENT_FOLDERS.iter().any(is_below)
}

/// A list of Python packages.
pub fn is_requirements(path: &str) -> bool {
    matches!(extension(path), "txt" | "in")
        && (file_name(path).contains("requirements") || file_name(parent(path)) == "requirements")
}

/// Whether the gate reads this file's lines, going by its name.
pub fn is_read(path: &str) -> bool {
    let name = file_name(path);
    let is_prose = has_word(PROSE_EXTENSIONS, extension(name))
        || has_word(PROSE_NAMES, name)
        || has_word(INDEX_NAMES, name)
        || FORM_FOLDERS.iter().any(|folder| path.starts_with(folder));
    let is_generated = atomic::is_temporary(name)
        || LOCK_NAMES.contains(&name)
        || GENERATED_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || name.split(['.']).skip(1).any(|part| part == "generated");
    // `docs/requirements/` holds a product's requirements, and no Python packages.
    let is_code =
        || CODE_NAMES.contains(&name) || (is_requirements(path) && !path.contains("docs/requirements/"));
    !is_generated && !is_fixture(path) && (!is_prose || is_code() || is_agent_instructions(path))
}

/// What the gate reads, but for the instructions of agents.
pub fn is_code(path: &str) -> bool {
    is_read(path) && !has_word(PROSE_EXTENSIONS, extension(path))
}

/// Instructions for an agent, unlike the scripts and settings beside them.
pub fn is_agent_prose(path: &str) -> bool {
    is_agent_instructions(path) && has_word(PROSE_EXTENSIONS, extension(path))
}

/// Text for people. An agent acts on its instructions, so those are not.
pub fn is_prose(path: &str) -> bool {
    (has_word(PROSE_EXTENSIONS, extension(path)) || has_word(PROSE_NAMES, file_name(path)))
        && !is_read(path)
        && !is_fixture(path)
}

/// Prose that describes the system, as a changelog does not.
pub fn is_document(path: &str) -> bool {
    let is_log = words(path).any(|word| {
        has_word(
            &["changelog", "changelogs", "changes", "changeset", "history", "news", "releases", "archive"],
            word,
        )
    });
    is_markup(path)
        && !is_read(path)
        && !is_fixture(path)
        && !is_log
        && !path.to_lowercase().contains("release-notes")
}

/// Whether it is a database migration. One must not be edited, since each database that ran it may hold its checksum.
pub fn is_migration(path: &str, text: &str) -> bool {
    const FOLDERS: &[&str] =
        &["migrations", "migration", "migrate", "changelog", "alembic", "flyway", "liquibase", "evolutions"];
    /// What the common tools need in a migration, wherever it lies.
    const SIGNS: &[&str] = &[
        "down_revision", "(migrations.Migration)", "< ActiveRecord::Migration", "use Ecto.Migration",
        "liquibase formatted sql", "databaseChangeLog", "-- +goose Up", "-- +migrate Up", "-- migrate:up",
        "implements MigrationInterface", "extends BaseJavaMigration",
    ];
    const TIMESTAMP_DIGITS: usize = 13;
    let name = file_name(path);
    let digits = name.bytes().take_while(u8::is_ascii_digit).count();
    // Flyway's `V1_2__add.sql` and `R__views.sql`.
    let is_versioned = name
        .strip_prefix(['V', 'U', 'R', 'B'])
        .and_then(|rest| rest.split_once("__"))
        .is_some_and(|(version, _)| version.chars().all(|c| c.is_ascii_digit() || c == '_' || c == '.'));
    let is_script = has_word(&["sql", "cql"], extension(name))
        && (digits > 0 || name.contains(".up.") || name.contains(".down."));
    words(parent(path)).any(|word| has_word(FOLDERS, word))
        || is_versioned
        || is_script
        || digits >= TIMESTAMP_DIGITS
        || SIGNS.iter().any(|sign| text.contains(sign))
}

/// Whether the file opens with the notice that generators leave. A template's notice is for its output.
pub fn says_generated(path: &str, text: &str) -> bool {
    const TEMPLATE_EXTENSIONS: &[&str] = &[
        "ejs", "erb", "ftl", "gotmpl", "hbs", "in", "j2", "jinja", "jinja2", "liquid", "mako", "mustache",
        "template", "tera", "tftpl", "tmpl", "tpl", "tt", "twig", "vm",
    ];
    if has_word(TEMPLATE_EXTENSIONS, extension(path)) {
        return false;
    }
    text.lines().take(HEADER_LINES).any(|line| {
        let line = crate::util::text::clip(line, 300).to_ascii_lowercase();
        line.contains("@generated")
            || line.contains("<auto-generated")
            || (line.contains("generated") && line.contains("do not edit"))
    })
}

/// Whether an edit should leave the file alone. Looser than `says_generated`, since a wrong guess here skips no check.
pub fn may_be_generated(code: &Code<'_>) -> bool {
    const NOTICES: &[&str] = &[
        "do not edit", "do not modify", "don't edit", "not be edited", "@generated", "auto-generated",
        "autogenerated", "automatically generated", "code generated", "file is generated",
        "file was generated", "will be overwritten",
    ];
    let first_lines = code.text.split_inclusive('\n').take(HEADER_LINES).map(str::len).sum();
    let comments =
        code.tokens().take_while(|token| token.kind == Kind::Comment || token.span.start < first_lines);
    let says_so = |comment: &str| {
        let comment = comment.to_ascii_lowercase();
        NOTICES.iter().any(|notice| comment.contains(notice))
            || comment.lines().any(|line| {
                let said = line.trim_start_matches(|c: char| !c.is_alphabetic());
                ["generated by ", "generated from ", "generated with "]
                    .iter()
                    .any(|opening| said.starts_with(opening))
            })
    };
    parent(code.path)
        .split('/')
        .any(|folder| has_word(&["generated", "__generated__", "generated-sources", "src-gen"], folder))
        || comments.filter(|token| token.kind == Kind::Comment).any(|token| says_so(&code.text[token.span]))
}

/// What git holds in place of a file that is kept in Git LFS.
pub fn is_lfs_pointer(text: &str) -> bool {
    let is_field = |line: &str| {
        ["oid sha256:", "size ", "ext-"].iter().any(|key| line.starts_with(key))
            && line.split(' ').count() == 2
    };
    text.strip_prefix("version https://git-lfs.github.com/spec/v1")
        .is_some_and(|rest| rest.lines().skip(1).all(is_field) && rest.starts_with(['\r', '\n']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_template_has_no_real_manifest() {
        assert!(
            is_sample("templates/{{cookiecutter.name}}/pyproject.toml")
                && !is_sample("templates/pyproject.toml")
        );
    }

    #[test]
    fn code_and_agent_instructions_are_read() {
        for path in [
            "src/a.js", "tests/a_test.go", "CMakeLists.txt", "web/AGENTS.md", ".cursor/rules/auth.mdc",
            "CODEOWNERS",
        ] {
            assert!(is_read(path), "{path}");
        }
        for path in [
            "README.md", "CHANGELOG", "Cargo.lock", "web/app.min.js", "pkg/test-fixtures/a.js",
            "node_modules/x/CLAUDE.md", ".github/ISSUE_TEMPLATE/decision.yml",
        ] {
            assert!(!is_read(path), "{path}");
        }
    }
}
