//! Series other than ADRs, and who is told of a standing condition.

use serde_json::json;

use crate::support::{Repo, assert_has, column, items};

pub fn adr(repo: &Repo, number: u32, title: &str, more: &str) {
    let path = format!("docs/adr/{number:04}-{}.md", title.to_lowercase());
    repo.write(&path, format!("# {number}. {title}\n\nStatus: Accepted\n{more}"));
}

/// Two members of a series, of which the second supersedes the first.
fn pair(repo: &Repo, folder: &str) {
    repo.write(&format!("{folder}/0001-wood.md"), "# Wood\n\nStatus: Superseded by [0002](0002-gas.md)\n")
        .write(&format!("{folder}/0002-gas.md"), "# Gas\n\nStatus: Accepted\n");
}

#[test]
fn a_dropped_link_is_named_as_its_series_names_it() {
    let repo = Repo::new();
    pair(&repo, "docs/design");
    let coal =
        |more: &str| repo.write("docs/design/0003-coal.md", format!("# Coal\n\nStatus: Accepted\n{more}"));
    coal("Depends on: 0002\n").commit("Decide");
    assert_has(&coal("").staged(0).0.to_string(), &["drops DESIGN-0002 from"]);
}

#[test]
fn code_cites_a_series_by_its_prefix_its_path_or_its_folders_word() {
    let repo = Repo::new();
    adr(&repo, 1, "Ovens", "");
    pair(&repo, "docs/design");
    pair(&repo, "rfcs");
    repo.write("docs/design/0062-coal.md", "# Coal\n\nStatus: Deprecated\n");
    repo.write("DECISIONS.md", "## D-001 Wood\n\nStatus: Deprecated\n\n## D-002 Gas\n").commit("Decide");
    let cited = [
        "design doc 0001", "Design 0001", "docs/design/0001", "RFC-0001", "RFC 0001", "rfcs/0001-wood.md",
        "D-001", "D-1", "design 62",
    ];
    let not_cited = [
        "ADR-0001", "RFC 1", "RFC 7519", "design 1 of 2", "design 20 ovens", "upstream RFC-0001",
        "RFC-0001, until RFC-0002",
    ];
    for (at, comment) in cited.iter().chain(&not_cited).enumerate() {
        repo.write(&format!("{at:02}.js"), format!("heat(D-1, 'design-1'); // {comment}\n"));
    }
    let report = repo.staged(1);
    assert_eq!(report.error_files(), json!(Vec::from_iter((0..cited.len()).map(|at| format!("{at:02}.js")))));
    assert!(!items(&report.rules()).contains(&json!("unknown-citation")));
}

#[test]
fn a_configured_folder_keeps_its_ids_and_all_reads_a_configuration_that_is_not_tracked() {
    let repo = Repo::new();
    pair(&repo, "docs/design");
    repo.write("a.go", "// design doc 0001\n").commit("Decide");
    repo.write("cavdax.toml", "records = [\"docs/design\"]\n");
    repo.check(1, &["--all"]).has(json!({"file": "a.go", "decision": "ADR-0001"}));
}

#[test]
fn with_no_record_status_names_the_closest_folder() {
    let repo = Repo::new();
    repo.write("notes/wood.md", "# Wood\n\nStatus: Accepted\n")
        .write("guide/start.md", "# Start\n")
        .commit("Write");
    let told = repo.run(0, &["status"]).stdout;
    assert_has(&told, &["closest: notes (1 document)\n", "records = [\"notes\"]"]);
}

#[test]
fn an_old_problem_is_for_status_and_all() {
    let repo = Repo::new();
    adr(&repo, 1, "Wood", "");
    adr(&repo, 1, "Gas", "");
    repo.commit("Decide twice");
    assert_eq!(repo.write("a.js", "heat();\n").staged(0).rules(), json!([]));
    repo.check(0, &["--all"]).has(json!({"rule": "broken-record", "severity": "warning"}));
    assert_has(&repo.run(0, &["status"]).stdout, &["1 problem", "ADR-0001 is taken by both"]);

    repo.git(&["mv", "docs/adr/0001-wood.md", "docs/adr/0001-logs.md"]);
    repo.staged(0).has(json!({"rule": "broken-record", "severity": "note"}));
    adr(&repo, 1, "Coal", "");
    repo.staged(1).has(json!({"rule": "broken-record", "file": "docs/adr/0001-coal.md"}));
}

#[test]
fn an_unchecked_premise_is_told_to_the_change_that_relies_on_it() {
    let repo = Repo::new();
    repo.record("ADR-1", "depends_on: [issue:acme/api#1]")
        .record("ADR-2", "depends_on: [ADR-1]")
        .commit("Decide");
    assert_eq!(repo.write("a.js", "heat();\n").staged(0).rules(), json!([]));
    assert_eq!(repo.write("a.js", "heat(); // ADR-2\n").staged(0).rules(), json!(["unchecked"]));
}

#[test]
fn an_unknown_status_is_told_once() {
    let repo = Repo::new();
    repo.record("ADR-1", "status: accepted").commit("Decide");
    repo.record("ADR-2", "status: experimental").staged(0).has(json!({"rule": "doubtful-status", "line": 2}));
    repo.commit("Try");
    assert_eq!(repo.record("ADR-3", "status: accepted").staged(0).rules(), json!([]));
}

#[test]
fn a_missing_part_and_a_deleted_record_are_told_where_they_are_cited() {
    let repo = Repo::new();
    adr(&repo, 1, "Wood", "\n## Decision\n\n### D1. Stack it\n");
    adr(&repo, 2, "Gas", "");
    repo.write("old.js", "\n// ADR-2\n").commit("Decide");
    let cited = "// ADR-1 D1\n// ADR-1 D7\n\n// docs/adr/0001-wood.md#d1-stack-it\n// docs/adr/0001-wood.md#why\n// docs/adr/0009\n";
    let report = repo.write("new.js", cited).remove("docs/adr/0002-gas.md").staged(0);
    report.has(json!({"rule": "loosened", "decision": "ADR-0002"}));
    assert_eq!(
        column(&report.0["findings"], "decision"),
        json!(["ADR-0002", "ADR-1 D7", "docs/adr/0001-wood.md#why", "docs/adr/0009", "ADR-0002"])
    );
    report.has(json!({"rule": "unknown-citation", "file": "old.js", "line": 2}));
}

#[test]
fn gitattributes_say_what_is_vendored_but_not_for_the_change_that_edits_them() {
    let repo = Repo::with_stale_decision();
    repo.write(".gitattributes", "copied/** linguist-vendored\nvendor/ours/** -linguist-vendored\n");
    for folder in ["app/models/vendor", "copied", "vendor/ours", "vendor/theirs"] {
        repo.write(&format!("{folder}/a.js"), "// ADR-1\n");
    }
    assert_eq!(repo.staged(1).error_files(), json!(["app/models/vendor/a.js", "copied/a.js"]));
    repo.git(&["commit", "-qm", "Mark", ".gitattributes"]);
    assert_eq!(repo.staged(1).error_files(), json!(["app/models/vendor/a.js", "vendor/ours/a.js"]));
}

#[test]
fn a_name_before_an_id_is_another_repository_unless_it_is_a_folder_or_this_one() {
    let repo = Repo::with_stale_decision();
    repo.git(&["remote", "add", "origin", "git@example.com:acme/shop.git"]);
    for (file, name) in [("a.js", "acme/billing"), ("app/core/b.js", "app/core"), ("c.js", "acme/shop")] {
        repo.write(file, format!("// As `{name}` ADR-1 lays down\n"));
    }
    assert_eq!(repo.staged(1).error_files(), json!(["app/core/b.js", "c.js"]));
}

#[test]
fn a_bare_name_before_an_id_is_another_project_if_the_records_know_that_repository() {
    let repo = Repo::with_stale_decision();
    let text = "# Share the till\n\nSee https://github.com/acme/web-shop and https://github.com/acme/bill-run/pull/3. \
                `Acme/tax-rates` and `acme/till-core` feed `lib/day-book`.\n";
    repo.write("adr/ADR-8.md", text)
        .write("adr/ADR-9.md", "# Bill\n\nAs https://github.com/acme/bill-run does.\n");
    repo.write("acme/till-core/main.js", "open();\n").commit("Decide");
    for name in ["bill-run", "day-book", "tax-rates", "till-core", "web-shop"] {
        repo.write(&format!("{name}.js"), format!("// As {name} ADR-1 and `{name}` ADR-1 lay down\n"));
    }
    let blocked = || {
        let mut files: Vec<String> = serde_json::from_value(repo.staged(1).error_files()).unwrap();
        files.dedup();
        files
    };
    // With no remote, the repository is taken to be the one that most records link to.
    assert_eq!(blocked(), ["bill-run.js", "day-book.js", "till-core.js"]);
    repo.git(&["remote", "add", "origin", "git@example.com:fork/web-shop.git"]);
    assert_eq!(blocked(), ["day-book.js", "till-core.js", "web-shop.js"]);
}

#[test]
fn a_trailer_with_a_shared_number_says_that_it_did_nothing() {
    let repo = Repo::new();
    repo.write("pay/adr/0001-a.md", "# A\n").write("ship/adr/0001-b.md", "# B\n").commit("Decide");
    repo.commit("Stop\n\nSupersedes: ADR-1");
    assert_has(
        &repo.check(0, &["--base", "HEAD^"]).has(json!({"rule": "broken-record"})).to_string(),
        &["retires nothing"],
    );
    repo.commit("Stop\n\nSupersedes: pay/adr/0001-a.md");
    assert_eq!(column(&repo.json(0, &["status"])["records"], "standing"), json!(["superseded", "active"]));
}

#[test]
fn new_joins_the_adrs_unless_it_supersedes_a_member_of_another_series() {
    let repo = Repo::new();
    adr(&repo, 1, "Ovens", "");
    pair(&repo, "rfcs");
    repo.write("DECISIONS.md", "## D-001: Wood\n\nStatus: Accepted\n").commit("Decide");
    assert_has(&repo.run(0, &["new", "Coal"]).stdout, &["docs/adr/0002-coal.md"]);
    assert_has(&repo.run(0, &["new", "Steam", "--supersedes", "RFC-0002"]).stdout, &["rfcs/0003-steam.md"]);
    repo.run(0, &["new", "Peat", "--supersedes", "D-001"]);
    assert_has(&repo.read("DECISIONS.md"), &["Superseded by D-002", "## D-002: Peat"]);
}
