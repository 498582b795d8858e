//! Advisory rules are shown to whoever brings them, and block nothing unless a team asks.

use crate::support::{Repo, assert_has, json};

const DOUBT: &str = "# Queue\n\n## Decision\n\nSupersedes ADR-1.\n";

#[test]
fn a_note_is_shown_once_to_the_change_that_brings_it() {
    let repo = Repo::with_decisions();
    repo.run(0, &["init"]);
    repo.commit("Add the gate");
    repo.write("adr/ADR-2.md", DOUBT).stage();
    repo.check(0, &["--staged", "--strict"])
        .has(json!({"rule": "doubtful-status", "severity": "note", "line": 5}));
    assert_has(
        &repo.run(0, &["check", "--staged", "--format", "github"]).stdout,
        &["::notice file=adr/ADR-2.md,line=5"],
    );
    let said = repo.exec(0, "git", &["commit", "-qm", "Use a queue"], "").stderr;
    assert_eq!(said.matches("“Supersedes ADR-1.”").count(), 1, "{said}");

    repo.record("ADR-3", "").write("a.js", "// ADR-1\n").stage();
    assert_eq!(repo.exec(0, "git", &["commit", "-qm", "Poll"], "").stderr, "");
    assert_eq!(repo.check(0, &["--all", "--strict"]).rules(), json!(["doubtful-status"]));
}

#[test]
fn a_team_can_raise_a_note_and_a_comment_can_waive_it() {
    let repo = Repo::with_decisions();
    repo.write("cavdax.toml", "[rules]\ndoubtful-status = \"error\"\n")
        .write("adr/ADR-2.md", DOUBT)
        .commit("Doubt");
    repo.check(1, &["--all"]);
    repo.write(
        "adr/ADR-2.md",
        DOUBT.replace("Supersedes", "<!-- cavdax:allow ADR-1 only in the new shop -->\nSupersedes"),
    );
    repo.check(0, &["--all"])
        .has(json!({"rule": "doubtful-status", "excuse": "waived: only in the new shop"}));
}

#[test]
fn a_retirement_and_an_amendment_are_shown_with_the_record() {
    let repo = Repo::with_stale_decision();
    repo.record("ADR-3", "amends: ADR-2").commit("Amend");
    for command in ["status", "why"] {
        assert_has(
            &repo.exec(i32::from(command == "status"), "cavdax", &[command, "DEC-5"], "").stdout,
            &["retired by: adr/ADR-2.md:3  supersedes: ADR-1"],
        );
    }
    assert_has(&repo.run(0, &["status"]).stdout, &["partly superseded by ADR-3"]);
    repo.write("a.js", "// DEC-5\n").staged(1).has(json!({"evidence": {"file": "adr/ADR-2.md", "line": 3}}));
}
