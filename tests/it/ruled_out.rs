//! What records rule out by their own words, and the way from there to a declared rule.

use crate::support::*;

fn decide<'r>(repo: &'r Repo, number: u32, status: &str, decision: &str) -> &'r Repo {
    let text = format!("# {number}. Cooking\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n");
    repo.write(&format!("adr/000{number}-cooking.md"), text)
}

/// The file of each note on the change that stages these files, which is then undone.
fn noted(repo: &Repo, files: &[(&str, &str)]) -> Vec<String> {
    files.iter().for_each(|(path, text)| _ = repo.write(path, text));
    let report = repo.staged(0);
    repo.git(&["reset", "-q", "--hard"]);
    let notes = items(&report.0["findings"]).iter().filter(|finding| finding["rule"] == "ruled-out");
    notes.map(|note| note["file"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_symbol_an_import_a_package_and_a_path_are_each_noticed() {
    let repo = Repo::new();
    let decision =
        "Use `GasHob`, never `CoalFire`. `app/core/` never imports `flask`. No Webpack. Delete `app/coal/`.";
    decide(&repo, 1, "Accepted", decision).write("app/web/a.py", "import flask\n").commit("Decide");
    for (path, text) in [
        ("app/a.py", "CoalFire()\n"),
        ("app/core/a.py", "from flask import g\n"),
        ("package.json", r#"{"devDependencies": {"webpack": "5"}}"#),
        ("app/coal/a.py", "pass\n"),
    ] {
        assert_eq!(noted(&repo, &[(path, text)]), [path]);
    }
    let sound = [
        ("app/a.py", "GasHob()  # and no CoalFire\n"),
        ("app/help.py", "HELP = 'gas, never CoalFire'\n"),
        ("app/web/b.py", "import flask\n"),
        ("app/shim.py", "# The legacy name still loads.\nCoalFire = GasHob\n"),
        ("tests/test_a.py", "assert not hasattr(app, 'CoalFire')\n"),
        ("src/a.rs", "#[test]\nfn is_absent() { assert!(!SOURCE.contains(\"CoalFire\")); }\n"),
        ("app/stats.py", "import webpack_stats\n"),
    ];
    assert_eq!(noted(&repo, &sound), [""; 0]);
    let report = repo.write("app/a.py", "CoalFire()  # cavdax:allow ADR-1 the smokehouse\n").staged(0);
    report.has(json!({"rule": "ruled-out", "excuse": "waived: the smokehouse", "quote": "Use `GasHob`, never `CoalFire`."}));
}

#[test]
fn todays_code_and_other_records_check_the_reading() {
    let repo = Repo::new();
    decide(&repo, 1, "Accepted", "Never use `CoalFire`, `PeatFire` or `WoodFire`.");
    decide(&repo, 2, "Accepted", "The yard has a `PeatFire`.");
    repo.write("lib/a.py", "CoalFire()\n")
        .write("importer/go.mod", "module importer\n")
        .write("importer/a.go", "var a WoodFire\n");
    repo.commit("Decide");
    assert_eq!(
        noted(&repo, &[("a.py", "CoalFire()\n"), ("b.py", "PeatFire()\n"), ("c.py", "WoodFire()\n")]),
        ["c.py"]
    );
    assert_eq!(noted(&repo, &[("lib/a.py", ""), ("a.py", "light(CoalFire)\n")]), [""; 0]);
    repo.write("importer/b.go", "var b WoodFire\n").commit("Burn more");
    assert_eq!(noted(&repo, &[("c.py", "WoodFire()\n")]), [""; 0]);
}

#[test]
fn a_package_that_another_project_declares_is_in_use() {
    let (repo, manifest) = (Repo::new(), r#"{"dependencies": {"tinder": "1"}}"#);
    decide(&repo, 1, "Accepted", "Matches replace `tinder`.").commit("Decide");
    assert_eq!(noted(&repo, &[("yard/package.json", manifest)]), ["yard/package.json"]);
    repo.write("hall/package.json", manifest).commit("Keep some");
    assert_eq!(noted(&repo, &[("yard/package.json", manifest)]), [""; 0]);
}

#[test]
fn the_old_way_is_noticed_and_then_kept_out() {
    let repo = Repo::new();
    decide(&repo, 1, "Accepted", "The `KitchenHall` has a `CoalFire`, lit with `tinder` by `the-cook`.");
    decide(&repo, 2, "Accepted", "Guests eat in the `KitchenHall`.");
    repo.write("a.js", "KitchenHall(CoalFire, 'the-cook');\n")
        .write("a.sh", "cd staff/the-cook\n")
        .write("package.json", r#"{"dependencies": {"tinder": "1"}}"#)
        .commit("Decide");
    let leftovers = &repo.json(0, &["new", "Cook on gas", "--supersedes", "ADR-1"])["leftovers"];
    assert_eq!(column(leftovers, "forbids"), json!(["{ symbol: CoalFire }", "{ package: \"npm:tinder\" }"]));
    assert_eq!(leftovers[0]["hits"], json!(["a.js:1"]));
    repo.write("a.js", "KitchenHall();\n").write("package.json", "{}").commit("Cook on gas");

    let report = repo.write("b.js", "CoalFire.light();\n").staged(0);
    report.has(
        json!({"rule": "ruled-out", "decision": "ADR-0001", "successors": ["ADR-0003"], "verdict": null}),
    );
    repo.remove("b.js").stage().run(0, &["suggest", "ADR-3", "--write"]);
    assert_has(
        &repo.read("cavdax-records.toml"),
        &["{ symbol = \"CoalFire\" }", "{ package = \"npm:tinder\" }"],
    );
    repo.commit("Keep it out");
    assert_eq!(repo.write("b.js", "CoalFire.light();\n").staged(1).rules(), json!(["forbidden"]));
}

#[test]
fn a_rule_is_proposed_only_where_the_code_obeys_and_is_written_into_front_matter() {
    for (keys, written) in [
        ("status: accepted", "forbids: [{ import: flask, in: app/core/ }]"),
        ("forbids: peat", "forbids: [peat, { import: flask, in: app/core/ }]"),
        ("forbids:\n  - symbol: Peat\n    in: app/", "    in: app/\n  - { import: flask, in: app/core/ }\n"),
    ] {
        let repo = Repo::new();
        let body = "# Layers\n\n`app.core` never imports `flask`. Never call `CoalFire`.\n";
        repo.write("adr/ADR-1.md", format!("---\n{keys}\n---\n{body}"))
            .write("app/core/a.py", "CoalFire()\n")
            .commit("Decide");
        assert_has(
            &repo.run(0, &["suggest"]).stdout,
            &["in: app/core/ }  (no hit today)", "never imports `flask`"],
        );
        assert_eq!(repo.json(0, &["suggest", "--write"])["written"], json!([]));
        assert_eq!(repo.json(0, &["suggest", "ADR-1", "--write"])["written"], json!(["adr/ADR-1.md"]));
        assert_has(&repo.read("adr/ADR-1.md"), &[written]);
        assert_eq!(repo.json(0, &["suggest"])["suggestions"], json!([]));
    }
}
