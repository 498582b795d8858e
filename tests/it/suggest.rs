//! `suggest`, and what `--write` makes of each dialect.

use crate::drift::deciding;
use crate::support::{Repo, SUPERSEDED, assert_has, column, json};

const WORDS: &str = "This builds on ADR-1, and lives in ``pay_api/``.";

/// A record's file, and its head before and after.
const DIALECTS: &[(&str, &str, &str)] = &[
    (
        "2-b.md",
        "# 2. B\n\nDate: 2031-04-02\n\n## Status\n\nAccepted\n",
        "# 2. B\n\nDate: 2031-04-02\n\n<!-- cavdax:governs pay_api/** -->\n\nDepends on: ADR-1, `path:pay_api`\n\n## Status\n\nAccepted\n",
    ),
    (
        "2-b.md",
        "# B\n\n- **Status:** Accepted\n- **Date:** today\n",
        "# B\n\n- **Status:** Accepted\n- **Date:** today\n- **Depends on:** ADR-1, `path:pay_api`\n\n<!-- cavdax:governs pay_api/** -->\n",
    ),
    (
        "2-b.md",
        "# B\n\nDepends on: ADR-0.\n",
        "# B\n\nDepends on: ADR-0, ADR-1, `path:pay_api`.\n\n<!-- cavdax:governs pay_api/** -->\n",
    ),
    (
        "2-b.md",
        "---\ndepends_on:\n  - ADR-0 # why\n---\n# B\n",
        "---\ndepends_on:\n  - ADR-0 # why\n  - ADR-1\n  - path:pay_api\ngoverns: [\"pay_api/**\"]\n---\n# B\n",
    ),
    (
        "2-b.adoc",
        "= B\n:status: accepted\n",
        "= B\n:status: accepted\n:governs: pay_api/**\n:depends-on: ADR-1, path:pay_api\n",
    ),
    (
        "2-b.rst",
        "Bbb\n===\n\n:Status: Accepted\n",
        "Bbb\n===\n\n:Status: Accepted\n:governs: ``pay_api/**``\n:depends-on: ADR-1, path:pay_api\n",
    ),
];

#[test]
fn links_are_written_in_the_records_own_dialect_and_only_once() {
    for (name, before, after) in DIALECTS {
        for newline in ["\n", "\r\n"] {
            let heading = match name.rsplit('.').next() {
                Some("adoc") => "== Decision",
                Some("rst") => "Decision\n--------",
                _ => "## Decision",
            };
            let saved = |head: &str| format!("\u{FEFF}{head}\n{heading}\n\n{WORDS}\n").replace('\n', newline);
            let (repo, path) = (Repo::new(), format!("adr/{name}"));
            repo.write("adr/0-z.md", "")
                .write("adr/1-a.md", "")
                .write(&path, saved(before))
                .write("pay_api/a.js", "// ADR-2\n")
                .commit("Decide");
            repo.run(0, &["suggest", "ADR-2", "--write"]);
            assert_eq!(repo.read(&path), saved(after));
            assert_eq!(repo.json(0, &["suggest"])["suggestions"], json!([]));
            assert_eq!(repo.check(0, &["--strict"]).rules(), json!([]));
        }
    }
}

#[test]
fn written_links_carry_a_supersession_two_hops() {
    let repo = Repo::new();
    repo.write("adr/1-a.md", deciding("We poll. ADR-3 builds on this."))
        .write("adr/2-b.md", deciding("This extends ADR-1."));
    repo.write("adr/3-c.md", deciding("Retries rely on ADR-2.")).commit("Decide");
    assert_has(
        &repo.run(0, &["suggest", "ADR-3"]).stdout,
        &["depends_on: ADR-2", "line 9: “Retries rely on ADR-2.”", "1 link"],
    );
    repo.run(0, &["suggest", "--write"]);
    repo.write("adr/4-d.md", "Supersedes ADR-1").commit("Queue");
    repo.write("a.js", "// ADR-3\n").staged(1).has(json!({"verdict": SUPERSEDED, "cause": "ADR-1"}));
}

#[test]
fn one_waiver_covers_links_that_are_stale_when_they_are_declared() {
    let repo = Repo::with_stale_decision();
    repo.record("ADR-7", "depends_on: ADR-1").record("ADR-8", "depends_on: DEC-5").stage();
    assert_has(&repo.run(1, &["hook", "pre-commit"]).stderr, &["CAVDAX_ALLOW='ADR-7,ADR-8 <reason>'"]);
    repo.env("CAVDAX_ALLOW", "ADR-7,ADR-8 known debt").run(0, &["hook", "pre-commit"]);
}

#[test]
fn a_sentence_that_opens_with_requires_is_not_added_to() {
    let (repo, bullet) = (Repo::new(), "- `requires:` was added to each of `skills/*.md`\n");
    repo.write("scripts/lint.sh", "true\n")
        .write(
            "adr/0001-lint.md",
            format!("# Lint\n\n## Decision\n\nWe enforce this with `scripts/lint.sh`.\n\n{bullet}"),
        )
        .commit("Decide");
    repo.run(0, &["suggest", "--write"]);
    assert_has(&repo.read("adr/0001-lint.md"), &[bullet, "Depends on: `path:scripts/lint.sh`"]);
}

#[test]
fn a_package_with_no_version_is_said_to_outlast_upgrades() {
    let repo = Repo::new();
    repo.write("package.json", r#"{"dependencies": {"express": "^4.18.0"}}"#);
    repo.write("adr/0001-a.md", "# A\n\n## Decision\n\nWe use `express` for every route.\n").commit("Decide");
    assert_has(&repo.run(0, &["suggest"]).stdout, &["npm:express holds through every upgrade"]);
}

#[test]
fn a_link_that_is_not_firm_is_left_to_drift() {
    let repo = Repo::new();
    repo.write("adr/1-a.md", deciding("We poll.")).write("adr/2-b.md", deciding("This builds on ADR-1."));
    repo.write("adr/3-c.md", deciding("Orders are keyed as ADR-1 lays down.")).commit("Decide");
    assert_eq!(column(&repo.json(0, &["suggest"])["suggestions"], "firm"), json!([true, false]));
    assert_eq!(repo.json(0, &["suggest", "--write", "--beside"])["written"], json!(["cavdax-records.toml"]));
    repo.commit("Declare");
    let report = repo.write("adr/4-d.md", "Supersedes ADR-1").staged(0);
    report.has(json!({"rule": "invalidates", "affected": ["ADR-2"]}));
    report.has(json!({"rule": "drift", "decision": "ADR-3"}));

    let said = repo.run(0, &["revalidate", "--from", "ADR-1", "--on", "ADR-4"]).stdout;
    assert_has(&said, &["confirmed ADR-2, which says “This builds on ADR-1.” (adr/2-b.md:9)"]);
}

#[test]
fn the_end_of_a_path_is_not_found_in_a_folder_that_the_record_rules_out() {
    let repo = Repo::new();
    repo.write("browser/flows/pay.js", "pay();\n").commit("Test");
    for (sentence, is_suggested) in [
        ("New tests go in `flows/`.", true),
        ("New tests go in `flows/`. Do not add tests to `browser/`.", false),
        ("New tests go in `flows/`. Never put one in `browser/`.", false),
        ("Payments are tested by `flows/pay.js`, instead of `browser/`.", false),
    ] {
        let said = repo.write("adr/1-a.md", deciding(sentence)).run(0, &["suggest", "ADR-1"]).stdout;
        assert_eq!(said.contains("path:browser"), is_suggested, "{sentence}: {said}");
    }
}

#[test]
fn a_prefix_that_only_the_titles_have_is_read_in_prose() {
    let repo = Repo::new();
    let titled = |title: &str, sentence: &str| deciding(sentence).replace("Shipping", title);
    repo.write("docs/adr/0001-poll.md", titled("DR-0001: Poll", "We poll."));
    repo.write("docs/adr/0002-cache.md", titled("DR-0002: Cache", "This builds on DR-0001."))
        .commit("Decide");
    assert_has(&repo.run(0, &["suggest"]).stdout, &["depends_on: DR-0001"]);
}

#[test]
fn a_language_is_suggested_only_with_its_version() {
    for (manifest, text, name, premise) in [
        ("composer.json", r#"{"require": {"php": "^8.2"}}"#, "`php` 8", "composer:php@8"),
        ("package.json", r#"{"engines": {"node": "^20"}}"#, "`node` 20", "npm:node@20"),
        ("pyproject.toml", "[project]\nrequires-python = '~=3.12'", "`python` 3", "pypi:python@3"),
        ("go.mod", "module a\n\ngo 1.22\n", "`go` 1", "go:go@1"),
    ] {
        let repo = Repo::new();
        let suggested = |name: &str| {
            let record = format!("# A\n\n## Decision\n\nWe use {name} for every route.\n");
            repo.write(manifest, text).write("adr/0001-a.md", record).commit("Decide");
            column(&repo.json(0, &["suggest"])["suggestions"], "value")
        };
        assert_eq!(suggested(name), json!([premise]));
        assert_eq!(suggested(name.split(' ').next().unwrap()), json!([]));
    }
}
