//! `fix` and `new`, which edit records in their own dialect.

use crate::support::{Repo, assert_has, json};

/// A file name, and a record with `{n}` for its number and `{status}` for its status.
const DIALECTS: [(&str, &str); 6] = [
    ("md", "# {n}. Ship\n\nDate: 2030-01-02\n\n## Status\n\n{status}\n\n## Decision\n\nWe ship.\n"),
    (
        "md",
        "# Ship\r\n\r\n* Status: {status}\r\n* Date: 2030-01-02\r\n\r\n## Decision Outcome\r\n\r\nWe ship.\r\n",
    ),
    ("md", "---\nstatus: {status}\ndate: 2030-01-02\n---\n# Ship\n\n## Decision\n\nWe ship.\n"),
    ("md", "\u{feff}# Ship\n\n| | |\n| --- | --- |\n| Status | {status} |\n\n## Decision\n\nWe ship.\n"),
    ("adoc", "= {n}. Ship\n\n== Status\n\n{status}\n\n== Decision\n\nWe ship.\n"),
    ("rst", "{n}. Ship\n=======\n\nStatus\n------\n\n{status}\n\nDecision\n--------\n\nWe ship.\n"),
];

fn first_record(dialect: &str) -> String {
    dialect.replace("{n}", "1").replace("{status}", "Accepted")
}

#[test]
fn a_new_record_follows_each_dialect_and_marks_the_one_that_it_supersedes() {
    for (extension, dialect) in DIALECTS {
        let (repo, old) = (Repo::new(), format!("docs/adr/0001-ship.{extension}"));
        repo.write(&old, first_record(dialect)).commit("Decide");
        repo.run(0, &["new", "Send by post", "--supersedes", "ADR-1"]);

        let new = format!("docs/adr/0002-send-by-post.{extension}");
        assert_has(&repo.read(&new), &["Send by post", "Decision"]);
        assert!(!repo.read(&new).contains("We ship"), "{dialect}");
        assert_eq!(repo.read(&new).contains('\r'), dialect.contains('\r'));
        let (before, after) =
            first_record(dialect).split_once("Accepted").map(|(a, b)| (a.to_owned(), b.to_owned())).unwrap();
        let marked = repo.read(&old);
        assert!(
            marked.starts_with(&before)
                && marked.replace("superseded_by: [ADR-0002]\n", "").ends_with(&after),
            "{marked}"
        );
        assert_eq!(repo.stage().check(0, &["--all"]).rules(), json!([]), "{marked}");

        // The old record says so itself, and does not need the new one for that.
        repo.write(&new, first_record(dialect).replace("1. ", "2. "));
        assert_eq!(repo.json(0, &["status"])["records"][0]["standing"], "superseded", "{marked}");
    }
}

#[test]
fn a_new_record_is_refused_on_a_stale_ground_and_a_proposal_marks_nothing() {
    let repo = Repo::with_stale_decision();
    repo.run(1, &["new", "Poll faster", "--on", "ADR-1"]);
    repo.run(2, &["new", "Poll faster", "--supersedes", "ADR-77"]);
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    repo.run(0, &["new", "Stream: \"orders\"", "--supersedes", "ADR-2", "--proposed"]);
    assert!(repo.git(&["status", "--porcelain"]).starts_with("??"));
    assert_eq!(repo.verdict("ADR-2"), "APPROVED");
}

#[test]
fn fix_marks_a_superseded_record_and_keeps_its_encoding() {
    let repo = Repo::new();
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    repo.write("adr/0001-ship.md", utf16("# Café\n\n## Status\n\nAccepted\n"));
    repo.write("adr/0002-post.md", "# Post\n\n## Status\n\nAccepted\n\nSupersedes ADR-1\n").commit("Decide");
    repo.check(0, &["--all", "--strict"]).has(json!({"rule": "outdated-status", "file": "adr/0001-ship.md"}));
    let sarif = repo.run(0, &["check", "--all", "--format", "sarif"]).stdout;
    assert_has(&sarif, &["artifactChanges", "Superseded by"]);

    assert_has(&repo.run(0, &["fix", "--diff"]).stdout, &["-Accepted", "+Superseded by"]);
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    repo.run(0, &["fix"]);
    let written = std::fs::read(repo.dir.join("adr/0001-ship.md")).unwrap();
    assert!(written.starts_with(&utf16("# Café\n\n## Status\n\nSuperseded by")));
    assert_eq!(repo.run(0, &["fix"]).stdout, "nothing to repair\n");
}

#[test]
fn fix_swaps_plain_citations_in_comments_and_lists_the_rest() {
    let repo = Repo::with_stale_decision();
    let left =
        "\n// ADR-1 §3 sets the interval,\n// and ADR-1 the order.\n\nthrow new Error(\"see ADR-1\");\n";
    repo.write("a.js", format!("poll(); // ADR-001, ADR 1\n{left}"));
    repo.write("b.py", "def poll():\n    \"\"\"Follows ADR-1.\"\"\"\n");
    repo.write("db/migrations/001_orders.sql", "-- ADR-1\n").commit("Poll");

    let said = repo.run(1, &["fix", "ADR-1"]).stdout;
    assert_has(&said, &["a.js:3", "a.js:6", "001_orders.sql:1", "really follows the successor"]);
    assert_eq!(repo.read("a.js"), format!("poll(); // ADR-002, ADR 2\n{left}"));
    assert_has(&repo.read("b.py"), &["Follows ADR-2."]);
    assert_eq!(repo.read("db/migrations/001_orders.sql"), "-- ADR-1\n");

    repo.commit("Fix");
    repo.run(1, &["fix", "ADR-1"]);
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn fix_moves_a_scope_and_a_premise_after_their_folder() {
    let repo = Repo::new();
    repo.record("ADR-1", "governs: [pay/**]  # money\ndepends_on: [path:pay/card.js]");
    repo.write("pay/card.js", "charge();\n".repeat(9)).commit("Decide");
    repo.git(&["mv", "pay", "billing"]);
    repo.staged(0).has(json!({"rule": "lapsed-rule", "decision": "ADR-1"}));
    repo.run(0, &["fix"]);
    assert_has(&repo.read("adr/ADR-1.md"), &["governs: [billing/**]  # money", "path:billing/card.js"]);
    assert_eq!(repo.verdict("ADR-1"), "APPROVED");
}

#[test]
fn fix_keeps_the_index_and_the_text_around_it() {
    let repo = Repo::with_decisions();
    repo.write("adr/README.md", "# Log\n\n<!-- cavdax:index -->\n<!-- /cavdax:index -->\n\nAsk first.\n");
    repo.run(0, &["fix"]);
    assert_has(
        &repo.read("adr/README.md"),
        &["# Log\n", "Poll for orders", "(ADR-1.md)", "-->\n\nAsk first.\n"],
    );
    repo.commit("List the records");
    repo.record("ADR-3", "title: Cache").staged(0).has(json!({"rule": "outdated-index"}));
    repo.commit("Cache");
    assert_eq!(repo.write("a.js", "go();\n").staged(0).rules(), json!([]));
}

#[test]
fn fix_fills_no_example_of_an_index_and_deletes_no_prose() {
    let (open, close) = ("<!-- cavdax:index -->\n", "<!-- /cavdax:index -->\n");
    let repo = Repo::with_decisions();
    let kept =
        format!("~~~\n{open}{close}~~~\n\n````\n```\n{open}{close}````\n\n{open}\nAsk first.\n\n{open}");
    repo.write("adr/README.md", format!("{kept}{close}")).run(0, &["fix"]);
    assert!(repo.read("adr/README.md").starts_with(&format!("{kept}\n- [ADR-1]")));

    let with_prose = format!("{open}- Poll\n\nAsk first.\n{close}");
    repo.write("adr/README.md", &with_prose);
    assert_has(&repo.run(1, &["fix"]).stdout, &["adr/README.md:4", "move it outside"]);
    repo.run(0, &["new", "Cache"]);
    assert_eq!(repo.read("adr/README.md"), with_prose);
}

#[test]
fn fix_swaps_a_path_and_leaves_a_part_a_quotation_and_a_shared_number() {
    let repo = Repo::new();
    let by = |id: &str| format!("# Ship\n\nStatus: Superseded by {id}\n");
    repo.write("adr/0001-ship.md", by("ADR-3"))
        .write("adr/0002-a.md", by("ADR-3"))
        .write("adr/0002-b.md", by("ADR-4"));
    repo.write("adr/0003-post.md", "# Post\n").write("adr/0004-fly.md", "# Fly\n");
    let left = "a(); // ADR-1 Deviation 2\nb(); // ADR-1's \"ship daily\"\nc(); // ADR-2\n";
    repo.write("a.js", format!("{left}d(); // adr/0001-ship.md\n")).commit("Ship");
    assert_has(&repo.run(1, &["fix", "ADR-1", "ADR-2"]).stdout, &["3 citations left", "several records"]);
    assert_eq!(repo.read("a.js"), format!("{left}d(); // adr/0003-post.md\n"));
}

#[test]
fn check_all_says_that_a_new_record_is_not_tracked_yet() {
    let repo = Repo::with_decisions();
    repo.run(0, &["new", "Use a queue", "--supersedes", "ADR-1"]);
    assert_has(&repo.run(1, &["check", "--all"]).stderr, &["is not tracked", "git add"]);
    assert_eq!(repo.stage().run(1, &["check", "--all"]).stderr, "");
}

#[test]
fn a_new_record_takes_the_id_and_the_language_of_the_others_but_none_of_their_titles() {
    let repo = Repo::new();
    for (name, title) in
        [("0006-a", "ADR-0006 — Eins"), ("0007-b", "ADR-0007 — Pass-2 erkennt mehr"), ("0008-c", "3D-Karten")]
    {
        repo.write(&format!("adr/{name}.md"), format!("# {title}\n\n**Status:** Akzeptiert\n"));
    }
    assert_has(&repo.run(2, &["new", "Redis nutzen", "--number", "7"]).stderr, &["ADR-0007 has that number"]);
    repo.run(0, &["new", "Redis nutzen", "--number", "120"]);
    assert_eq!(
        repo.read("adr/0120-redis-nutzen.md"),
        "# ADR-0120 — Redis nutzen\n\n**Status:** Akzeptiert\n"
    );
}

#[test]
fn fix_changes_no_other_status_and_loses_no_remark() {
    let body =
        "# Ship\n\n~~~yaml\nstatus: accepted\n~~~\n\n| Status | Meaning |\n| --- | --- |\n| 200 | Sent |\n";
    for (status, marked) in [
        ("accepted", "superseded"),
        ("accepted by the board", "superseded\n# Before that: accepted by the board"),
        ("\"accepté\n  le 3 mars\"", "\"superseded\"\n# Before that: accepté le 3 mars"),
    ] {
        let repo = Repo::new();
        repo.write("adr/ADR-1.md", format!("---\nstatus: {status}\n---\n{body}"))
            .supersede()
            .run(0, &["fix"]);
        assert_eq!(
            repo.read("adr/ADR-1.md"),
            format!("---\nstatus: {marked}\nsuperseded_by: [ADR-2]\n---\n{body}")
        );
    }
}

#[test]
fn fix_moves_the_scope_that_lapsed_and_not_one_that_ends_alike() {
    let repo = Repo::new();
    repo.record("ADR-1", "governs: [lib/pay/**, pay/**]").write("lib/pay/a.js", "go();\n");
    repo.write("pay/card.js", "charge();\n".repeat(9)).commit("Decide");
    repo.git(&["mv", "pay", "billing"]);
    repo.run(0, &["fix"]);
    assert_has(&repo.read("adr/ADR-1.md"), &["governs: [lib/pay/**, billing/**]"]);
}

#[test]
fn fix_takes_a_waiver_only_if_the_gate_does() {
    let repo = Repo::with_stale_decision();
    let waived = "// cavdax:allow ADR-1 until May\nb(); // ADR-1\n";
    repo.write("a.js", format!("// cavdax:allow ADR-1\na(); // ADR-1\n\n{waived}")).commit("Poll");
    repo.run(0, &["fix", "ADR-1"]);
    assert_has(&repo.read("a.js"), &["a(); // ADR-2\n", waived]);
}

#[test]
fn a_title_in_angle_brackets_is_a_slot() {
    let repo = Repo::new();
    repo.write("adr/0001-ship.md", first_record(DIALECTS[0].1));
    repo.write("adr/template.md", "# ADR-NNNN: <what was decided>\n\nStatus: Proposed\n");
    repo.run(0, &["new", "Post"]);
    assert_eq!(repo.read("adr/0002-post.md").lines().next(), Some("# ADR-0002: Post"));
}

#[test]
fn a_slot_of_a_template_is_a_whole_word() {
    let repo = Repo::new();
    repo.write("adr/0001-ship.md", first_record(DIALECTS[0].1));
    repo.write(
        "adr/template.md",
        "# NUMBER. TITLE\n\n## Status\n\nSTATUS\n\nUPDATE the HTTP_STATUS NUMBERS.\n",
    );
    repo.run(0, &["new", "Post"]);
    assert_eq!(
        repo.read("adr/0002-post.md"),
        "# 2. Post\n\n## Status\n\nAccepted\n\nUPDATE the HTTP_STATUS NUMBERS.\n"
    );
}

#[test]
fn fix_leaves_a_comment_that_would_not_be_true_of_the_successor() {
    let repo = Repo::with_stale_decision();
    repo.record("ADR-3", "superseded_by: ADR-2");
    let left = [
        "# One path (ADR-1\n# Amendment 3).",
        "# As in section 3 of\n# ADR-1.",
        "# ADR-1 P1a sets the order.",
        "# The convention that ADR-1 established.",
        "# Fixes the bug from ADR-1.",
        "# The case that it was added for (ADR-1).",
        "# See ADR-3/1.",
    ]
    .map(|comment| format!("{comment}\ngo()\n"))
    .concat();
    repo.write("a.py", format!("{left}# As ADR-1\n# asks.\n")).commit("Poll");
    assert_has(&repo.run(1, &["fix", "ADR-1"]).stdout, &["7 citations left", "each is still true"]);
    assert_eq!(repo.read("a.py"), format!("{left}# As ADR-2\n# asks.\n"));
    assert_has(&repo.run(1, &["fix", "ADR-1", "ADR-3"]).stdout, &["the same successor"]);
    assert_has(&repo.read("a.py"), &["ADR-3/1"]);
}

#[test]
fn a_new_record_joins_the_toctree_that_lists_its_neighbours() {
    let tree = |entries: &str| format!("Decisions\n=========\n\n.. toctree::\n   :maxdepth: 1\n\n{entries}");
    for (page, before, after) in [
        ("adr/index.rst", "   0001-a\n   0002-b\n   help\n", "   0001-a\n   0002-b\n   0003-post\n   help\n"),
        ("adr/index.rst", "   0002-b.rst\n   0001-a.rst", "   0003-post.rst\n   0002-b.rst\n   0001-a.rst"),
        ("index.rst", "  B <adr/0002-b>\n\nEnd.\n", "  B <adr/0002-b>\n  Post <adr/0003-post>\n\nEnd.\n"),
        ("adr/index.rst", "   /adr/0002-b", "   /adr/0002-b\n   /adr/0003-post"),
        ("adr/index.rst", "   :glob:\n\n   0001-a\n   *\n", "   :glob:\n\n   0001-a\n   *\n"),
        ("adr/index.rst", "   0001-a\n\n.. toctree::\n\n   0*\n", "   0001-a\n\n.. toctree::\n\n   0*\n"),
        ("adr/README.md", "   0001-a\n", "   0001-a\n"),
        ("index.rst", "   adr/index\n\n0002-b\n", "   adr/index\n\n0002-b\n"),
    ] {
        let (repo, page) = (Repo::new(), format!("docs/{page}"));
        repo.write("docs/adr/0001-a.rst", first_record(DIALECTS[5].1))
            .write("docs/adr/0002-b.rst", first_record(DIALECTS[5].1).replace("1. ", "2. "))
            .write(&page, tree(before).replace('\n', "\r\n"))
            .commit("Decide");
        repo.run(0, &["new", "Post"]);
        assert_eq!(repo.read(&page), tree(after).replace('\n', "\r\n"));
        assert!(repo.read("docs/adr/0003-post.rst").starts_with("3. Post"));
    }
}

#[test]
fn a_new_record_is_labelled_as_its_neighbours_are() {
    for (dialect, old, new) in [
        (5, ".. _ADR-1:", ".. _ADR-2:"),
        (5, ".. _adr_0001_shipping:", ".. _adr_0002_send_by_post:"),
        (5, ".. _decision-0001-ship:", ".. _decision-0002-send-by-post:"),
        (5, ".. _shipping:", ".. _send-by-post:"),
        (5, ".. _send-by-post:", ".. _send-by-post-2:"),
        (0, "(adr-1)=", "(adr-2)="),
    ] {
        let (repo, (extension, text)) = (Repo::new(), DIALECTS[dialect]);
        repo.write(&format!("adr/0001-ship.{extension}"), format!("{old}\n\n{}", first_record(text)))
            .write("adr/index.md", "```{toctree}\n0001-ship\n```\n")
            .commit("Decide");
        repo.run(0, &["new", "Send by post", "--supersedes", "ADR-1"]);
        let written = repo.read(&format!("adr/0002-send-by-post.{extension}"));
        assert!(written.starts_with(&format!("{new}\n\n")), "{written}");
        assert_eq!(repo.read("adr/index.md"), "```{toctree}\n0001-ship\n0002-send-by-post\n```\n");
    }
}
