//! A change to what a record in force decides, and `new --amends`, which is the way to make one.

use crate::drift::deciding;
use crate::support::{Repo, assert_has, column, json};

const RULE: &str = "Only operators set the tiemout, in `ops/limits.ts`. It is 30 seconds, as [the guide](a.md) says (ADR-7 §2).";

fn decided() -> Repo {
    let repo = Repo::new();
    repo.write("adr/1-a.md", deciding(RULE)).record("ADR-2", "depends_on: ADR-1");
    repo.write("ops/limits.ts", "// ADR-1\n").commit("Decide");
    repo
}

#[test]
fn only_a_change_of_sense_is_told() {
    let repo = decided();
    for (old, new, is_told) in [
        ("tiemout", "timeout", false),
        ("operators set the", "**operators**\nset a", false),
        ("[the guide](a.md)", "[our handbook](docs/b.md)", false),
        (". It is", ":\n\n- it is", false),
        ("30 seconds", "30 seconds (half a minute)", false),
        ("§2).", "§2).\n\n> Update 2031-04-02: it must never be more than 60.", false),
        ("§2).", "§2).\n\n## Consequences\n\nNobody must wait.", false),
        ("ADR-7 §2", "ADR-8 §3", false),
        ("30", "60", true),
        ("Only operators", "Operators", true),
        ("is 30", "is not 30", true),
        ("operators", "developers", true),
        ("ops/limits", "app/limits", true),
        ("§2).", "§2). A bundle may raise it.", true),
    ] {
        let rules = repo.write("adr/1-a.md", deciding(&RULE.replace(old, new))).staged(0).rules();
        assert_eq!(rules, if is_told { json!(["rewritten"]) } else { json!([]) }, "{new}");
    }
}

#[test]
fn a_long_chain_is_followed_only_so_far() {
    let repo = decided();
    (3..150).for_each(|n| _ = repo.record(&format!("ADR-{n}"), &format!("depends_on: ADR-{}", n - 1)));
    repo.commit("Build on it");
    let report = repo.write("adr/1-a.md", deciding("Each bundle brings its own limit.")).staged(0);
    assert_has(
        report.has(json!({"rule": "rewritten"}))["message"].as_str().unwrap(),
        &["at least: ADR-2, ", "93 more"],
    );
}

#[test]
fn it_lists_what_rests_on_the_record_and_can_be_made_an_error() {
    let repo = decided();
    repo.write("cavdax.toml", "[rules]\nrewritten = 'error'\n").commit("Freeze the records");
    repo.write("adr/1-a.md", deciding("Each bundle brings its own limit."));
    let report = repo.staged(1);
    let finding = report.has(json!({"rule": "rewritten", "line": 9, "affected": ["ADR-2"]}));
    assert_eq!(column(&finding["code"], "file"), json!(["ops/limits.ts"]));
    assert_has(&repo.run(1, &["check", "--staged"]).stdout, &["Only operators set", "--amends ADR-1"]);
}

#[test]
fn following_a_move_or_editing_a_proposal_is_no_rewrite() {
    let repo = decided();
    repo.git(&["mv", "ops", "app"]);
    repo.write("adr/1-a.md", deciding(&RULE.replace("ops/", "app/")));
    assert_eq!(repo.staged(0).rules(), json!([]));
    repo.write("adr/1-a.md", deciding("The limit (`limits.ts:12`) is fixed.")).commit("Point at a line");
    assert_eq!(repo.write("adr/1-a.md", deciding("The limit is fixed.")).staged(0).rules(), json!([]));
    repo.write("adr/3-c.md", deciding("We poll.").replace("Accepted", "Proposed")).commit("Propose");
    assert_eq!(repo.write("adr/3-c.md", deciding("We queue.")).staged(0).rules(), json!([]));
}

#[test]
fn amends_writes_both_sides_in_the_records_own_dialect() {
    for (name, before, after, new) in [
        (
            "1-a.md",
            "# 1. A\n\n## Status\n\nAccepted\n",
            "Accepted\n\nAmended by [ADR-2](2-b.md)\n",
            "Amends [ADR-1](1-a.md)",
        ),
        (
            "1-a.md", "# 1. A\n\n- Status: accepted\n", "- Amended by: [ADR-2](2-b.md)\n",
            "- Amends: [ADR-1](1-a.md)",
        ),
        ("1-a.md", "---\nstatus: accepted\n---\n# 1. A\n", "amended_by: [ADR-2]\n", "amends: [ADR-1]"),
        (
            "1-a.adoc", "= 1. A\n\n== Status\n\nAccepted\n", "Amended by link:2-b.adoc[ADR-2]",
            "Amends link:1-a.adoc[ADR-1]",
        ),
        (
            "1-a.rst", "1. A\n====\n\n:Status: Accepted\n", ":amended-by: `ADR-2 <2-b.rst>`__",
            ":amends: `ADR-1 <1-a.rst>`__",
        ),
    ] {
        let (repo, path) = (Repo::new(), format!("adr/{name}"));
        repo.write(&path, before).commit("Decide");
        repo.run(0, &["new", "B", "--amends", "ADR-1"]);
        assert_has(&repo.read(&path), &[after]);
        assert_has(&repo.read(&path.replace("1-a", "2-b")), &[new]);
        let status = &repo.json(0, &["status", "ADR-1"])["records"][0];
        assert_eq!((&status["standing"], &status["amended_by"]), (&json!("active"), &json!(["ADR-2"])));
        assert_eq!(repo.staged(0).rules(), json!([]));
    }
}

#[test]
fn a_long_decision_may_keep_its_details_up_to_date_unless_records_are_frozen() {
    let details = String::from_iter((1..=15).map(|step| format!("\n\nStep {step} packs box {step}.")));
    let (repo, text) = (
        Repo::new(),
        deciding(&format!(
            "We pack by hand. It is slow.{details}\n\nBoxes must be sealed tight, as the shop asks."
        )),
    );
    repo.write("adr/1-a.md", &text).commit("Decide");
    for (old, new, is_told) in [
        ("box 7", "crate 7", false),
        ("by hand", "by robot", true),
        ("must", "may", true),
        ("shop", "post", false),
    ] {
        let rules = repo.write("adr/1-a.md", text.replace(old, new)).staged(0).rules();
        assert_eq!(rules == json!(["rewritten"]), is_told, "{new}");
    }
    repo.write("adr/1-a.md", &text).write("cavdax.toml", "[rules]\nrewritten = 'error'\n").commit("Freeze");
    repo.write("adr/1-a.md", text.replace("box 7", "crate 7")).staged(1);
}

#[test]
fn a_line_pointer_may_go_but_a_port_may_not() {
    let repo = decided();
    for (old, new, is_told) in [
        ("`ops/limits.ts:12-20`", "`ops/limits.ts`", false),
        ("`ops/limits.ts#L12-L20`", "`ops/limits.ts`", false),
        ("`ops/limits.ts` (`:12-20`)", "`ops/limits.ts`", false),
        ("`docs/limits.md:12`", "`docs/limits.md`", false),
        ("`limit:12-20`", "`limit`", false),
        ("`localhost:8080`", "`localhost`", true),
    ] {
        let record = |place: &str| deciding(&format!("The limit must be set at {place}."));
        repo.write("adr/1-a.md", record(old)).commit("Point");
        let rules = repo.write("adr/1-a.md", record(new)).staged(0).rules();
        assert_eq!(rules, if is_told { json!(["rewritten"]) } else { json!([]) }, "{old}");
    }
}
