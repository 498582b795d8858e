//! cavdax-records.toml, and `revalidate --still-stands`, which writes to it.

use crate::drift::deciding;
use crate::support::{Repo, STALE_FACT, SUPERSEDED, assert_has, json};

const FILE: &str = "cavdax-records.toml";
const SAMPLE: &str = include_str!("samples/records-1.toml");

/// ADR-1 is superseded, and the sample says the rest.
fn with_sample() -> Repo {
    let repo = Repo::with_stale_decision();
    repo.record("ADR-3", "status: accepted").record("ADR-4", "status: accepted");
    repo.write("tools/print.sh", "print\n".repeat(9)).write("labels/a.js", "print();\n");
    repo.write(FILE, SAMPLE).commit("Declare");
    repo
}

fn reviewing(id: &str, cause: &str, reason: &str) -> String {
    format!("format = 1\n[{id:?}]\nreviewed = [{{ cause = {cause:?}, reason = {reason:?} }}]\n")
}

#[test]
fn a_file_of_format_1_adds_to_the_records_and_findings_point_into_it() {
    let repo = with_sample();
    assert_eq!([repo.verdict("ADR-3"), repo.verdict("ADR-4")], [SUPERSEDED, "APPROVED"]);
    let reviewed = json!([{"cause": "ADR-1", "reason": "only the port is shared"}]);
    assert_eq!(repo.json(0, &["status", "ADR-4"])["records"][0]["reviewed"], reviewed);
    repo.check(1, &["--all"]).has(json!({"decision": "ADR-3", "file": FILE, "line": 6}));

    let report = repo.write("labels/a.js", "fax(label);\n").staged(1);
    report.has(json!({"via": "governs", "cause": "ADR-1"}));
    report.has(json!({"message": r"ADR-3 forbids `fax\(` (cavdax-records.toml:10)"}));
}

#[test]
fn every_edit_keeps_its_comments_and_its_line_ends() {
    for newline in ["\n", "\r\n"] {
        let saved = |text: &str| format!("\u{FEFF}{text}").replace('\n', newline);
        let repo = with_sample();
        repo.write(FILE, saved(SAMPLE)).write("adr/ADR-4.md", deciding("This builds on ADR-2."));
        repo.write("adr/ADR-6.md", deciding("This builds on ADR-4.")).commit("Save");
        repo.run(0, &["revalidate", "ADR-3", "--on", "ADR-2"]);
        repo.git(&["mv", "tools", "bin"]);
        repo.git(&["mv", "labels", "tags"]);
        repo.run(0, &["fix"]);
        repo.run(0, &["suggest", "--write"]);
        let expected = SAMPLE
            .replace("\"ADR-1\", #", "\"ADR-2\", #")
            .replace("path:tools", "path:bin")
            .replace("labels/", "tags/")
            .replace("depends_on = \"ADR-1\"", "depends_on = [\"ADR-1\", \"ADR-2\"]");
        assert_eq!(repo.read(FILE), saved(&(expected + "\n[\"ADR-6\"]\ndepends_on = [\"ADR-4\"]\n")));
        assert_eq!(repo.read("adr/ADR-6.md"), deciding("This builds on ADR-4."));
    }
}

#[test]
fn an_entry_is_added_in_the_layout_that_is_there() {
    let new = r#"{ cause = "ADR-1", reason = "a \"b\"" }"#;
    let old = r#"{ cause = "ADR-7", reason = "c" }"#;
    for (before, after) in [
        ("", format!("format = 1\n\n[\"DEC-5\"]\nreviewed = [{new}]\n")),
        ("format = 1\n[DEC-5] # d", format!("format = 1\n[DEC-5] # d\nreviewed = [{new}]\n")),
        ("format = 1\nDEC-5 = {}\n", format!("format = 1\nDEC-5 = {{ reviewed = [{new}] }}\n")),
        (
            &format!("format = 1\n[DEC-5]\nreviewed = [\n    {old} # e\n]\n"),
            format!("format = 1\n[DEC-5]\nreviewed = [\n    {old}, # e\n    {new},\n]\n"),
        ),
    ] {
        let repo = Repo::with_stale_decision();
        repo.write(FILE, before).run(0, &["revalidate", "DEC-5", "--still-stands", "a \"b\""]);
        assert_eq!(repo.read(FILE), after);
    }

    let (repo, drawn_out) =
        (Repo::with_stale_decision(), "format = 1\n[[DEC-5.reviewed]]\ncause = 'ADR-7'\nreason = 'c'\n");
    repo.write(FILE, drawn_out).run(2, &["revalidate", "DEC-5", "--still-stands", "fine"]);
    assert_eq!(repo.read(FILE), drawn_out);
}

#[test]
fn what_cannot_be_read_is_refused_and_what_cannot_be_used_is_told_with_its_line() {
    let repo = Repo::with_decisions();
    for (text, said) in [
        ("# ours\nformat = 2\n", ["cavdax-records.toml:2", "upgrade cavdax"]),
        ("[ADR-1]\n", ["gives no format", "format = 1"]),
        ("format = 1\n[ADR-1]\n[ADR-1]\n", ["cavdax-records.toml:3", "each table once"]),
    ] {
        assert_has(&repo.write(FILE, text).stage().run(2, &["check", "--staged"]).stderr, &said);
    }
    for (text, line, said) in [
        ("[ADR-9]", 2, "ADR-9, which does not exist"),
        ("[ADR-1]\n[ADR-001]", 3, "two tables"),
        ("governs = 'a'", 2, "belongs to no record"),
        ("[ADR-1]\nstatus = 'superseded'", 3, "`status` of ADR-1 is not read"),
        ("[ADR-1]\ndepends_on = [\n'ADR-9']", 4, "depends on ADR-9, which does not exist"),
        ("[ADR-1]\nforbids = ['(']", 3, "cannot be used"),
        ("[ADR-1]\nreviewed = [{ cause = 'ADR-2' }]", 3, "gives no reason"),
    ] {
        let report = repo.write(FILE, format!("format = 1\n{text}\n")).staged(1);
        let finding = report.has(json!({"rule": "broken-record", "file": FILE, "line": line}));
        assert_has(finding["message"].as_str().unwrap(), &[said]);
    }
}

#[test]
fn a_change_cannot_drop_the_entry_that_would_block_it() {
    let repo = with_sample();
    repo.write("a.js", "// ADR-3\n").write(FILE, SAMPLE.replace("  \"ADR-1\", # the poll's format\n", ""));
    repo.staged(1).has(json!({"rule": "loosened", "severity": "error", "decision": "ADR-3", "file": FILE}));
}

#[test]
fn a_review_clears_one_cause_for_the_record_and_all_that_rests_on_it() {
    let repo = Repo::with_decisions();
    repo.record("ADR-3", "depends_on: [ADR-1, path:a.sh]").record("ADR-4", "depends_on: ADR-3");
    repo.write("a.sh", "true\n").commit("Build on it");
    repo.supersede().commit("Use a queue");
    let refused = repo.run(1, &["revalidate", "ADR-4", "--still-stands", "fine"]).stdout;
    assert_has(&refused, &["only through ADR-3", "revalidate ADR-3 --still-stands"]);
    assert!(!repo.has(FILE));

    let said = repo.run(0, &["revalidate", "--from", "ADR-1", "--still-stands", "only the port"]).stdout;
    assert_has(
        &said,
        &["ADR-3 still stands, although it rests on ADR-1, which is superseded", "DEC-5 still"],
    );
    let table = repo.stage().run(0, &["check", "--staged", "--strict", "--format", "markdown"]).stdout;
    assert_has(&table, &["says that it still stands<br>Despite ADR-1: “only the port”"]);
    repo.commit("Review");
    assert_eq!([repo.verdict("ADR-4"), repo.verdict("DEC-5")], ["APPROVED"; 2]);
    assert_eq!(repo.json(0, &["impact", "ADR-1"])["decisions"], json!([]));

    repo.remove("a.sh").commit("Drop the script");
    assert_eq!(repo.verdict("ADR-4"), STALE_FACT);
}

#[test]
fn a_review_that_comes_before_its_cause_never_counts() {
    type Retire = fn(&Repo);
    let ways: [Retire; 2] =
        [|repo| _ = repo.supersede().commit("Queue"), |repo| _ = repo.commit("Queue\n\nSupersedes: ADR-1")];
    for retire in ways {
        let repo = Repo::with_decisions();
        repo.write(FILE, reviewing("DEC-5", "ADR-1", "in advance"));
        repo.staged(0).has(json!({"rule": "loosened", "severity": "warning", "file": FILE, "line": 3}));
        repo.commit("Plan ahead");
        repo.git(&["branch", "topic"]);
        retire(&repo);
        assert_eq!(repo.verdict("DEC-5"), SUPERSEDED);
        repo.check(1, &["--all"]).has(json!({"rule": "unused", "file": FILE}));

        // Neither a merge nor a lost cache makes it new.
        repo.git(&["switch", "-q", "topic"]);
        repo.write("b.js", "").commit("Work");
        repo.git(&["merge", "-q", "--no-edit", "main"]);
        std::fs::remove_dir_all(repo.dir.join(".git/cavdax")).unwrap();
        assert_eq!(repo.verdict("DEC-5"), SUPERSEDED);

        repo.run(1, &["revalidate", "DEC-5", "--still-stands", "in advance"]);
        repo.run(0, &["revalidate", "DEC-5", "--still-stands", "read again"]);
        assert_eq!(repo.read(FILE), reviewing("DEC-5", "ADR-1", "read again"));
        repo.commit("Review");
        assert_eq!(repo.verdict("DEC-5"), "APPROVED");
    }
}

#[test]
fn a_review_clears_drift_that_has_happened_and_no_other() {
    let repo = Repo::new();
    repo.write(
        "adr/1-a.md",
        deciding("We ship with `ship/a.sh` and `ship/b.sh`. We back up with `tools/c.sh`."),
    );
    repo.write("ship/a.sh", "a\n").write("ship/b.sh", "b\n").write("tools/c.sh", "c\n");
    repo.write(FILE, reviewing("ADR-1", "path:tools/c.sh", "in advance")).commit("Decide");
    repo.git(&["rm", "-rq", "ship"]);
    let commit = repo.commit("Stop shipping");
    repo.run(0, &["revalidate", "--from", &commit[..7], "--still-stands", "the pipeline ships"]);
    assert_eq!(repo.staged(0).rules(), json!([]));
    repo.commit("Review");
    let status = &repo.json(0, &["status", "ADR-1"])["records"][0];
    assert_eq!(
        (&status["drift"], &status["reviewed"][0]["reason"]),
        (&json!([]), &json!("the pipeline ships"))
    );

    repo.remove("tools/c.sh").staged(0).has(json!({"rule": "drift", "cause": "path:tools/c.sh"}));
    repo.commit("Stop backing up");
    repo.check(0, &["--all"]).has(json!({"rule": "drift", "cause": "path:tools/c.sh"}));
}

#[test]
fn a_record_that_fix_renumbers_keeps_its_table() {
    let repo = Repo::new();
    repo.write("adr/0001-a.md", "# 1. A\n").commit("Decide");
    repo.git(&["branch", "topic"]);
    repo.write("adr/0002-b.md", "# 2. B\n").commit("Take a number");
    repo.git(&["switch", "-q", "topic"]);
    let table = |id: &str| format!("format = 1\n[\"{id}\"]\ndepends_on = [\"ADR-0001\"] # 2 reasons\n");
    repo.write("adr/0002-c.md", "# 2. C\n").write(FILE, table("ADR-0002")).commit("Take it too");
    repo.run(0, &["fix"]);
    assert_eq!(repo.read(FILE), table("ADR-0003"));
}

#[test]
fn an_early_review_that_could_never_be_dated_is_refused() {
    let repo = Repo::new();
    let platform = repo.beside("platform", &[]);
    platform.record("ADR-1", "status: accepted").commit("Decide");
    repo.write("cavdax.toml", "[repos]\n'acme/platform' = '../platform'\n")
        .record("ADR-7", "depends_on: acme/platform#ADR-1")
        .commit("Decide");
    repo.write("cavdax-records.toml", reviewing("ADR-7", "acme/platform#ADR-1", "fine"));
    repo.staged(1).has(json!({"rule": "loosened", "severity": "error", "file": "cavdax-records.toml"}));
    platform.supersede().commit("Use a queue");
    assert_eq!(repo.staged(0).rules(), json!([]));
}
