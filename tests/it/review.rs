//! What a change says that it does to decisions.

use crate::support::{Repo, assert_has, column, json};

#[test]
fn whoever_retires_a_record_hears_of_its_code_and_the_owners_are_not_notified() {
    let repo = Repo::with_decisions();
    repo.write("CODEOWNERS", "*.js @acme/orders\n").write("src/my_poll.js", "// ADR-1\n").commit("Poll");
    let report = repo.supersede().staged(0);
    assert_eq!(column(&report.has(json!({"rule": "stranded"}))["code"], "file"), json!(["src/my_poll.js"]));
    assert_has(&repo.run(0, &["hook", "pre-commit"]).stderr, &["src/my_poll.js:1", "cavdax fix ADR-1"]);

    let comment = repo.run(0, &["check", "--staged", "--format", "markdown"]).stdout;
    assert_has(&comment, &["`src/my_poll.js:1`", "`@acme/orders`", "Take orders from a queue"]);
    assert!(!comment.contains('\u{200b}'), "{comment}");
}

#[test]
fn the_table_says_how_each_decision_is_involved() {
    let repo = Repo::new();
    repo.record("ADR-1", "title: Poll").record("ADR-3", "governs: pay/**").record("ADR-4", "title: Log");
    repo.record("ADR-5", "title: Cache").record("ADR-6", "title: Untouched").commit("Decide");
    repo.supersede().record("ADR-5", "title: Cache more").write("pay/a.js", "// ADR-4\n");
    let decisions = &repo.staged(0).0["decisions"];
    let how = |id: &str| {
        crate::support::items(decisions).iter().find(|row| row["id"] == id).map(|row| row["how"].clone())
    };
    for (id, expected) in [
        ("ADR-1", "retired"),
        ("ADR-2", "added"),
        ("ADR-3", "governs"),
        ("ADR-4", "cited"),
        ("ADR-5", "edited"),
    ] {
        assert_eq!(how(id), Some(json!([expected])), "{id}");
    }
    assert_eq!(how("ADR-6"), None);
}

#[test]
fn a_citation_of_nothing_is_a_note_unless_it_is_another_projects() {
    let repo = Repo::with_decisions();
    repo.write("a.js", "// See ADR-41\n").stage();
    repo.check(0, &["--staged", "--strict"]).has(json!({"rule": "unknown-citation", "file": "a.js"}));
    assert_eq!(repo.write("a.js", "// See upstream ADR-41\n").staged(0).rules(), json!([]));
}

#[test]
fn documents_and_proposals_are_checked_only_when_asked_for() {
    let repo = Repo::with_stale_decision();
    repo.record("ADR-3", "status: proposed").commit("Propose");
    let change = || {
        repo.write("guide.md", "Orders follow ADR-1.\n").write("CHANGELOG.md", "Orders follow ADR-1.\n");
        repo.write("a.js", "// ADR-3\n")
    };
    assert_eq!(change().staged(0).rules(), json!([]));
    repo.git(&["reset", "-q", "--hard"]);
    repo.write("cavdax.toml", "[rules]\nstale-doc = \"error\"\nproposed-citation = \"error\"\n")
        .commit("Ask");
    assert_eq!(change().staged(1).error_files(), json!(["guide.md", "a.js"]));
}

#[test]
fn swapping_a_pattern_does_not_let_the_same_change_break_it() {
    let repo = Repo::new();
    repo.record("ADR-1", "forbids: eval").commit("Decide");
    repo.record("ADR-1", "forbids: exec").staged(0);
    repo.write("a.js", "eval(x);\n").staged(1).has(json!({"rule": "loosened", "severity": "error"}));
}

#[test]
fn a_whole_tree_can_be_read_one_folder_at_a_time() {
    let repo = Repo::with_stale_decision();
    repo.write("old/a.js", "// ADR-1\n")
        .write("older/b.js", "// ADR-1\n")
        .write("new/c.js", "// ADR-2\n")
        .commit("Code");
    assert_eq!(repo.check(1, &["--all", "old"]).error_files(), json!(["old/a.js"]));
    repo.check(0, &["--all", "new"]);
    repo.run(2, &["check", "--all", "nowhere"]);
}

#[test]
fn a_blocked_commit_says_what_cavdax_is_and_where_the_rule_is_explained() {
    let repo = Repo::with_stale_decision();
    repo.write("a.js", "// ADR-1\n").stage();
    assert_has(&repo.run(1, &["hook", "pre-commit"]).stderr, &["cavdax explain stale-grounding"]);
    assert_has(&repo.run(0, &["explain", "stale-grounding"]).stdout, &["Fix:"]);
    repo.run(2, &["explain", "stale"]);
}
