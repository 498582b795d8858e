//! A record whose own words rest on something that goes.

use crate::support::{Repo, assert_has, column, json};

pub fn deciding(sentence: &str) -> String {
    format!("# Shipping\n\n## Status\n\nAccepted\n\n## Decision\n\n{sentence}\n")
}

fn shop() -> Repo {
    let repo = Repo::new();
    repo.write("adr/0001-ship.md", deciding("Every order is packed by `tools/ship/pack.sh`."));
    repo.write(
        "adr/0002-post.md",
        deciding("Labels are printed by `ship/label.sh`, with React 18 and `bar-code`."),
    );
    repo.write("tools/ship/pack.sh", "pack\n".repeat(9))
        .write("tools/ship/label.sh", "label\n".repeat(9))
        .write("tools/lint.sh", "");
    repo.write("package.json", r#"{"dependencies": {"react": "^18.2.0", "bar-code": "1"}}"#).commit("Decide");
    repo
}

#[test]
fn whoever_deletes_a_folder_hears_it_once_and_nobody_after_them() {
    let repo = shop();
    repo.git(&["rm", "-rq", "tools/ship"]);
    let said = repo.run(0, &["hook", "pre-commit"]).stderr;
    assert_has(
        &said,
        &[
            "“Every order is packed by `tools/ship/pack.sh`.”",
            "was deleted in this change",
            "also adr/0002-post.md:9",
            "--still-stands",
        ],
    );
    assert_eq!(said.matches("[drift]").count(), 1);
    let commit = repo.commit("Stop shipping");

    repo.write("a.js", "// ADR-1\n").stage();
    assert_eq!(repo.run(0, &["hook", "pre-commit"]).stderr, "");
    repo.check(0, &["--all", "--strict"])
        .has(json!({"cause": "path:tools/ship/label.sh", "line": 9, "commit": commit}));
    assert_has(&repo.run(0, &["why", "ADR-1"]).stdout, &["drifted:", &commit[..7]]);
    assert!(repo.run(0, &["status"]).stdout.starts_with("needs attention: 2 records drifted"));
    assert_has(&repo.run(0, &["init"]).stdout, &["2 records need attention: 2 drifted"]);
}

#[test]
fn a_move_is_followed_through_history_and_the_cache_changes_nothing() {
    let repo = shop();
    repo.git(&["mv", "tools/ship", "tools/post"]);
    repo.staged(0).has(json!({"rule": "drift", "moved_to": "tools/post/pack.sh"}));
    repo.commit("Rename");
    repo.check(0, &["--all"]);
    repo.git(&["mv", "tools", "bin"]);
    repo.commit("Rename again");
    let cached = repo.check(0, &["--all"]);
    cached.has(json!({"rule": "drift", "moved_to": "bin/post/pack.sh"}));
    std::fs::remove_dir_all(repo.dir.join(".git/cavdax")).unwrap();
    assert_eq!(repo.check(0, &["--all"]).0, cached.0);
}

#[test]
fn a_file_that_was_renamed_and_edited_at_once_is_not_called_deleted() {
    let steps = |job: &str| String::from_iter((1..=9).map(|step| format!("{job} {step}\n")));
    let repo = shop();
    repo.write("tools/ship/pack.sh", steps("pack")).commit("Pack in steps");
    repo.remove("tools/ship/pack.sh").write("tools/ship/box.sh", steps("pack") + "seal\n");
    repo.remove("tools/ship/label.sh").write("tools/ship/weigh.sh", steps("weigh") + "label\n");
    repo.commit("Box and weigh");
    let report = repo.check(0, &["--all"]);
    report.has(json!({"cause": "path:tools/ship/pack.sh", "moved_to": "tools/ship/box.sh"}));
    report.has(json!({"cause": "path:tools/ship/label.sh", "moved_to": null}));
}

#[test]
fn what_went_before_the_record_was_written_is_no_drift() {
    let repo = shop();
    repo.remove("tools/lint.sh").commit("Stop linting");
    repo.write("adr/0003-lint.md", deciding("Linting will live in `tools/lint.sh`.")).commit("Plan");
    assert_eq!(repo.check(0, &["--all"]).rules(), json!([]));
}

#[test]
fn a_package_drifts_when_it_is_removed_or_passes_its_major_version() {
    let repo = shop();
    assert_eq!(repo.json(0, &["impact", "npm:react@18"])["would_drift"], json!(["ADR-0002"]));
    repo.write("package.json", r#"{"dependencies": {"react": "^18.3.0", "bar-code": "2"}}"#);
    assert_eq!(repo.staged(0).rules(), json!([]));

    let upgraded = r#"{"dependencies": {"react": "^19.0.0"}}"#;
    let edit =
        json!({"tool_name": "Write", "tool_input": {"file_path": "package.json", "content": upgraded}});
    assert_has(
        &repo.exec(0, "cavdax", &["hook", "pre-tool-use"], &edit.to_string()).stdout,
        &["additionalContext", "was raised to 19"],
    );
    repo.write("package.json", upgraded).commit("Upgrade");
    assert_eq!(
        column(&repo.check(0, &["--all"]).0["findings"], "cause"),
        json!(["npm:bar-code", "npm:react@18"])
    );
}

#[test]
fn each_way_out_ends_the_note() {
    let sentence = "Every order is packed by `tools/ship/pack.sh`.";
    for (path, text) in [
        ("adr/0001-ship.md", deciding(&format!("{sentence}\n\n## Amendment\n\n`pack.sh` was removed."))),
        (
            "adr/0001-ship.md",
            deciding(&format!("<!-- cavdax:allow ADR-1 it comes back in May -->\n{sentence}")),
        ),
        ("adr/0003-post.md", "Supersedes ADR-1".to_owned()),
    ] {
        let repo = shop();
        repo.remove("tools/ship/pack.sh").write(path, &text).stage();
        assert!(!repo.run(0, &["hook", "pre-commit"]).stderr.contains("[drift]"), "{text}");
        repo.commit("Stop packing");
        assert_eq!(repo.json(0, &["status", "--attention"])["records"], json!([]), "{text}");
    }
}

#[test]
fn a_record_drifts_from_one_that_is_superseded_until_it_names_the_successor() {
    let repo = shop();
    repo.write("adr/0003-track.md", deciding("Tracking builds on ADR-2.")).commit("Track");
    repo.write("adr/0004-mail.md", "Supersedes ADR-2").commit("Mail");
    repo.check(0, &["--all"]).has(json!({"rule": "drift", "decision": "ADR-0003", "cause": "ADR-0002"}));
    repo.write("adr/0003-track.md", deciding("Tracking builds on ADR-2. That is ADR-4 now."));
    assert_eq!(repo.json(0, &["status", "ADR-3"])["records"][0]["drift"], json!([]));
}

#[test]
fn a_scope_that_lost_its_files_is_told_from_one_that_never_had_any() {
    let repo = Repo::new();
    repo.record("ADR-1", "governs: [pay/**]").record("ADR-2", "governs: [ship/**]");
    repo.record("ADR-3", "governs: [mail/**]").write("pay/a.js", "pay();\n").write("mail/a.js", "mail();\n");
    repo.commit("Decide");
    repo.remove("mail/a.js").commit("Stop mailing");
    let committed = repo.check(0, &["--all"]);
    committed.has(json!({"rule": "lapsed-rule", "decision": "ADR-3"}));
    committed.has(json!({"rule": "unused", "decision": "ADR-2"}));

    // As many scopes are empty as before, but not the same ones.
    repo.remove("pay/a.js").write("ship/a.js", "ship();\n").stage();
    let staged = repo.check(0, &["--all"]);
    staged.has(json!({"rule": "lapsed-rule", "decision": "ADR-1"}));
    assert_eq!(staged.rules(), json!(["lapsed-rule", "lapsed-rule"]));
}

#[test]
fn an_untracked_namesake_of_a_record_is_no_drift_with_or_without_the_cache() {
    let repo = Repo::new();
    repo.write("cavdax.toml", "[rules]\ndrift = 'error'\n");
    repo.write("adr/0001-fax.md", "# Fax\n\nStatus: Deprecated\n").commit("Stop faxing");
    repo.write("adr/0002-track.md", deciding("Tracking builds on ADR-1.")).commit("Track");
    repo.write("notes/0001-fax.md", "A copy\n");
    for _cold_then_warm in 0..2 {
        assert_eq!(repo.check(0, &["--all"]).rules(), json!([]));
    }
}

/// Three records that name a class, and one of them a setting too.
fn licensing() -> Repo {
    let repo = Repo::new();
    for number in 1..=2 {
        repo.write(&format!("adr/{number}-a.md"), deciding("Every seat is a `SeatLicence`."));
    }
    repo.write("adr/3-a.md", deciding("`SeatLicence` counts up to `SEAT_LIMIT`."));
    repo.write("app/models.py", "class SeatLicence(Model):\n    pass\n");
    repo.write("app/limits.py", "limit = os.environ[\"SEAT_LIMIT\"]\n").commit("Decide");
    repo
}

#[test]
fn a_renamed_symbol_is_one_message_with_its_new_name() {
    let repo = licensing();
    repo.write("app/models.py", "# Was SeatLicence.\nclass SeatPermit(Model):\n    pass\n").stage();
    let said = repo.run(0, &["hook", "pre-commit"]).stderr;
    assert_has(&said, &["rests on `SeatLicence`, which was renamed to `SeatPermit`", "also adr/3-a.md:9"]);
    assert_eq!(said.matches("[drift]").count(), 1);
    let commit = repo.commit("Rename");
    repo.check(0, &["--all"])
        .has(json!({"cause": "symbol:SeatLicence", "moved_to": "SeatPermit", "commit": commit}));
}

#[test]
fn a_symbol_that_moves_to_another_file_drifts_only_when_it_leaves_that() {
    let repo = licensing();
    repo.write("app/limits.py", "").write("app/config.py", "LIMIT = env(\"SEAT_LIMIT\")\n");
    assert_eq!(repo.staged(0).rules(), json!([]));
    repo.commit("Gather the settings");
    assert_eq!(repo.json(0, &["status", "--attention"])["records"], json!([]));
    repo.write("app/config.py", "LIMIT = 5\n");
    let uncommitted = repo.json(0, &["status", "ADR-3"]);
    assert_eq!(
        uncommitted["records"][0]["drift"][0]["reason"],
        "was removed from app/config.py in this change"
    );
    let commit = repo.commit("Fix the limit");
    repo.check(0, &["--all"]).has(json!({"cause": "symbol:SEAT_LIMIT", "commit": commit}));
}

#[test]
fn a_package_in_a_title_or_with_its_version_in_prose_drifts() {
    let repo = Repo::new();
    repo.write("adr/1-a.md", "# Background jobs with Celery\n\n## Decision\n\nEach job runs in Celery.\n");
    repo.write("adr/2-b.md", deciding("Requests are validated with Pydantic v2."));
    repo.write("requirements.txt", "celery==5.3.0\npydantic==2.7.0\n").commit("Decide");
    let report = repo.write("requirements.txt", "pydantic==3.0.0\n").staged(0);
    assert_eq!(column(&report.0["findings"], "cause"), json!(["pypi:celery", "pypi:pydantic@2"]));
}

#[test]
fn a_note_clears_the_drift_that_it_is_about_and_no_later_one() {
    let rule = "Every order is packed by `tools/ship/pack.sh`. Every file is checked by `tools/lint.sh`.";
    for (note, is_about_it) in [
        ("> Update 2031-04-02: the script is now `tools/post/pack.sh`.", true),
        ("> Update 2031-04-02: all of `tools/ship/` has gone.", true),
        ("## Amendment\n\nSee ADR-3.", true),
        ("> Update 2031-04-02: orders are packed at night.", false),
    ] {
        let repo = shop();
        repo.write("adr/0001-ship.md", deciding(rule)).remove("adr/0002-post.md").commit("Lint too");
        repo.git(&["mv", "tools/ship", "tools/post"]);
        repo.write("adr/0003-post.md", deciding("We post.")).commit("Post");
        repo.write("adr/0001-ship.md", deciding(&format!("{rule}\n\n{note}"))).commit("Audit");
        repo.remove("tools/lint.sh").commit("Stop linting");
        let causes = column(&repo.check(0, &["--all"]).0["findings"], "cause");
        let left = if is_about_it {
            json!(["path:tools/lint.sh"])
        } else {
            json!(["path:tools/lint.sh", "path:tools/ship/pack.sh"])
        };
        assert_eq!(causes, left, "{note}");
    }
}

#[test]
fn a_file_that_was_moved_and_later_deleted_names_the_deletion() {
    let repo = shop();
    repo.git(&["mv", "tools/ship", "tools/post"]);
    repo.commit("Rename");
    let commit = repo.remove("tools/post/pack.sh").commit("Stop packing");
    repo.check(0, &["--all"])
        .has(json!({"cause": "path:tools/ship/pack.sh", "commit": commit, "moved_to": null}));
}

#[test]
fn attention_leads_with_the_costliest_cause_and_its_way_out() {
    let repo = licensing();
    repo.record("ADR-4", "status: accepted").write("a.js", "// ADR-4\n").commit("Cite");
    repo.record("ADR-5", "supersedes: ADR-4").commit("Supersede");
    let commit = repo.remove("app/models.py").commit("Stop counting seats");
    let said = repo.run(0, &["status", "--attention"]).stdout;
    let (first, second) = said.split_once("is superseded by ADR-5").unwrap();
    let way_out = format!("cavdax revalidate --from {} --still-stands", &commit[..7]);
    assert_has(
        first,
        &["“Stop counting seats”", "outdated 3 records in force", "“Every seat is a", &way_out],
    );
    assert_has(second, &["still cited by 1 line", "cavdax fix ADR-4"]);
    assert!(!said.contains("APPROVED"));
    assert_eq!(repo.run(0, &["status", "--attention"]).stdout, said);
}

#[test]
fn a_symbol_premise_holds_while_code_has_that_whole_word() {
    let repo = Repo::new();
    repo.record("DEC-1", "depends_on: symbol:Licence in app/")
        .write("app/a.py", "class Licence: ...\n")
        .commit("Decide");
    assert_eq!(repo.verdict("DEC-1"), "APPROVED");
    repo.write("app/a.py", "class LicencePool: ...  # Licence\n").write("b.py", "class Licence: ...\n");
    repo.staged(0).has(json!({"rule": "invalidates", "reason": "`Licence` removed in this change"}));
}

#[test]
fn a_stale_scope_covers_prose_only_if_it_names_it_or_holds_nothing_else() {
    for (scope, file, code) in [
        ("pay/**", "pay/README.md", 0),
        ("pay/**", "pay/AGENTS.md", 1),
        ("pay/*.md", "pay/README.md", 1),
        ("guide/**", "guide/a.md", 1),
    ] {
        let repo = Repo::with_stale_decision();
        repo.record("DEC-6", &format!("depends_on: ADR-1\ngoverns: {scope}"))
            .write("pay/a.js", "pay();\n")
            .commit("Govern");
        repo.write(file, "Payments.\n").staged(code);
    }
}

#[test]
fn a_package_that_moves_to_another_build_tool_has_not_gone() {
    let repo = shop();
    repo.remove("package.json").write("deps.bzl", "packages = ['bar-code']\n");
    assert_eq!(column(&repo.staged(0).0["findings"], "cause"), json!(["npm:react"]));
}

#[test]
fn of_two_edited_files_with_one_name_the_likelier_is_the_new_place() {
    let steps = |job: &str| String::from_iter((1..=9).map(|step| format!("{job} {step}\n")));
    let repo = shop();
    repo.write("tools/ship/pack.sh", steps("pack")).commit("Pack in steps");
    repo.remove("tools/ship/pack.sh").write("tools/post/pack.sh", steps("pack") + "seal\n");
    repo.write("tools/gift/pack.sh", steps("wrap")).commit("Post and wrap");
    repo.check(0, &["--all"]).has(json!({"rule": "drift", "moved_to": "tools/post/pack.sh"}));
}

#[test]
fn a_symbol_that_came_long_after_its_record_drifts_in_the_history_too() {
    let repo = Repo::new();
    let long_ago = repo.env("GIT_COMMITTER_DATE", "2001-02-03T00:00:00Z");
    long_ago.write("adr/1-a.md", deciding("Every seat is a `SeatLicence`.")).commit("Decide");
    repo.write("app/models.py", "class SeatLicence(Model):\n    pass\n").commit("Sell seats");
    repo.write("app/models.py", "class SeatPermit(Model):\n    pass\n");
    repo.staged(0).has(json!({"cause": "symbol:SeatLicence"}));
    let commit = repo.commit("Rename");
    repo.check(0, &["--all"]).has(json!({"cause": "symbol:SeatLicence", "commit": commit}));
    repo.run(0, &["revalidate", "ADR-1", "--still-stands", "Only the name changed"]);
    assert_has(&repo.read("cavdax-records.toml"), &["symbol:SeatLicence"]);
}

#[test]
fn a_record_that_declares_the_successor_has_not_drifted() {
    let repo = shop();
    repo.write("adr/0003-track.md", deciding("Tracking builds on ADR-2.")).commit("Track");
    repo.write("adr/0004-mail.md", "Supersedes ADR-2").staged(0).has(json!({"rule": "drift"}));
    repo.write("cavdax-records.toml", "format = 1\n\n[\"ADR-3\"]\ndepends_on = [\"ADR-4\"]\n");
    assert_eq!(repo.staged(0).rules(), json!(["outdated-status"]));
    repo.commit("Mail");
    assert_eq!(repo.json(0, &["status", "ADR-3"])["records"][0]["drift"], json!([]));
}

#[test]
fn a_dotted_name_drifts_only_if_it_was_a_python_module_and_is_none_now() {
    let shop = |sentence: &str| {
        let repo = Repo::new();
        for package in ["shop", "shop/pay", "shop/request"] {
            repo.write(&format!("api/{package}/__init__.py"), "");
        }
        repo.write("api/shop/pay/cards.py", "class CardReader:\n    pass\n")
            .write("api/shop/request/user.py", "name = 1\n")
            .write("api/shop/json.py", "depth = 1\n")
            .write("adr/0001-pay.md", deciding(sentence))
            .commit("Decide");
        repo
    };
    let (cards, remove) = ("path:api/shop/pay/cards.py", "git rm -q api/shop/pay/cards.py");
    for (name, change, cause) in [
        ("shop.pay.cards", remove, Some(cards)),
        ("shop.pay.cards", "git mv api/shop/pay/cards.py api/shop/cards.py", Some(cards)),
        ("shop.pay.cards.CardReader", "git mv api/shop/pay/cards.py api/shop/cards.py", Some(cards)),
        ("shop.pay.cards.CardReader", remove, Some("symbol:CardReader")),
        ("shop.pay", "git rm -rq api/shop/pay", Some("path:api/shop/pay")),
        ("shop.pay", remove, None),
        ("shop.pay.cards", "git mv api src", None),
        ("shop.pay.cards", "cd api/shop/pay && mkdir cards && git mv cards.py cards/__init__.py", None),
        ("request.user", "git rm -q api/shop/request/user.py", None),
        ("shop.json", "git rm -q api/shop/json.py", None),
    ] {
        let repo = shop(&format!("Every payment goes through `{name}`."));
        repo.exec(0, "sh", &["-c", change], "");
        let expected = json!(Vec::from_iter(cause));
        assert_eq!(column(&repo.staged(0).0["findings"], "cause"), expected, "{name}: {change}");
        repo.commit("Tidy");
        assert_eq!(column(&repo.check(0, &["--all"]).0["findings"], "cause"), expected, "{name}: {change}");
    }

    let repo = shop("Every payment goes through `shop.pay.cards`.");
    let noted =
        repo.read("adr/0001-pay.md") + "\nUpdate 2031-04-02: the bank does what shop.pay.cards did.\n";
    repo.remove("api/shop/pay/cards.py").write("adr/0001-pay.md", noted);
    assert_eq!(repo.staged(0).rules(), json!([]));
}
