//! Declared rules on symbols, imports, packages and paths, here and from another repository.

use crate::support::*;

fn with_rule(rule: &str) -> Repo {
    let repo = Repo::new();
    let decision = "Ovens are gas.\n\n## Decision\n\nWe cook on gas. Nobody lights a `CoalFire` indoors.";
    repo.write("adr/ADR-1.md", format!("---\nforbids: [{rule}]\n---\n# Gas\n\n{decision}\n"));
    repo
}

#[test]
fn a_symbol_counts_in_code_within_its_scope() {
    let repo = with_rule("{ symbol: CoalFire, in: [app/, CLAUDE.md], except: app/yard/ }");
    repo.write("app/old.py", "CoalFire()\n").commit("Decide");
    repo.write("app/a.py", "# Not CoalFire.\nlog('CoalFire')\nCoalFires()\n")
        .write("app/page.jsx", "const a = <p>No CoalFire here</p>;\n")
        .write("app/old.py", "warm()\nCoalFire()\n")
        .write("app/yard/b.py", "CoalFire()\n")
        .write("tools/c.py", "CoalFire()\n")
        .write("CLAUDE.md", "Never write CoalFire.\n");
    assert_eq!(repo.staged(0).rules(), json!([]));

    let report = repo.write("app/d.py", "\u{feff}warm()\r\nprint(f'{CoalFire()}')\r\n").staged(1);
    assert_eq!(report.rules(), json!(["forbidden"]));
    report.has(json!({"file": "app/d.py", "line": 2, "quote": "Nobody lights a `CoalFire` indoors."}));
    repo.write("app/d.py", "CoalFire(2)  # cavdax:allow ADR-1 the smokehouse\n").staged(0);
    repo.commit("Smoke");
    assert_eq!(repo.check(1, &["--all"]).error_files(), json!(["app/old.py"]));
    repo.run(0, &["baseline"]);
    repo.stage().check(0, &["--all"]);
}

#[test]
fn in_takes_the_place_of_the_records_scope() {
    let repo = Repo::new();
    repo.record("ADR-1", "governs: app/**\nforbids: [{symbol: Coal}, {symbol: Peat, in: lib/vendor/}]")
        .commit("Decide");
    for path in ["app/a.go", "lib/b.go", "lib/vendor/c.go"] {
        repo.write(path, "package a\nvar a = Coal\nvar b = Peat\n");
    }
    let findings = &repo.staged(1).0["findings"];
    assert_eq!(
        (column(findings, "file"), column(findings, "line")),
        (json!(["app/a.go", "lib/vendor/c.go"]), json!([2, 3]))
    );
}

#[test]
fn an_import_is_old_however_its_statement_is_edited() {
    let repo = with_rule("{ import: shop.db, in: shop/core/ }");
    repo.write("shop/core/a.py", "from shop.db import pool, rows\n")
        .write("shop/core/b.py", "from shop.ports import (\n    pool,\n)\n")
        .commit("Decide");
    repo.write("shop/core/a.py", "from ..db import (\n    pool,\n)\nfrom shop import ports\n").staged(0);
    let report =
        repo.write("shop/core/b.py", "from shop.db import (\n    pool,\n    rows, cells,\n)\n").staged(1);
    assert_eq!(column(&report.0["findings"], "line"), json!([2, 3]));
    assert_has(
        report.0["findings"][0]["message"].as_str().unwrap(),
        &["forbids importing `shop.db` in shop/core/"],
    );
}

#[test]
fn an_alias_is_followed_and_another_language_is_unchecked() {
    let repo = with_rule("{ import: src/old }");
    repo.write("tsconfig.json", r#"{"compilerOptions": {"paths": {"~past/*": ["./src/old/*"]}}}"#)
        .commit("Decide");
    repo.write("a.tsx", "const a = <p>Taken from './src/old'</p>;\n")
        .write("a.yml", "a: 1\n")
        .write("a.rb", "require 'src/old'\n");
    let report = repo.staged(0);
    assert_eq!(report.rules(), json!(["unchecked"]));
    report.has(json!({"file": "a.rb", "line": 1, "severity": "warning"}));
    assert_has(
        &repo.run(0, &["hook", "pre-commit"]).stderr,
        &["imports of .rb files cannot be read", "a.rb:1"],
    );
    repo.commit("Add");
    let report = repo.write("a.rb", "require 'src/old'\nputs 'cold'\n").staged(0);
    report.has(json!({"rule": "unchecked", "line": null}));
    assert_eq!(repo.run(0, &["hook", "pre-commit"]).stderr, "");
    assert_eq!(repo.write("b.ts", "export * from '~past/oven';\n").staged(1).error_files(), json!(["b.ts"]));
}

#[test]
fn a_package_counts_when_a_manifest_gains_it() {
    let repo = with_rule("{ package: 'pypi:Old.Stove' }, { package: 'npm:coal' }");
    repo.write("a/package.json", r#"{"dependencies": {"coal": "1"}}"#)
        .write("b/package.json", "{}")
        .commit("Decide");
    repo.write("a/package.json", r#"{"devDependencies": {"coal": "2", "coal-tar": "1"}}"#)
        .write("b/package.json", r#"{"name": "coal", "scripts": {"coal": "true"}}"#)
        .staged(0);
    repo.write("b/package.json", r#"{"dependencies": {"coal": "#).staged(0).has(json!({"rule": "unchecked"}));
    repo.write("b/package.json", r#"{"dependencies": {"fuel": "npm:coal@1"}}"#)
        .write("requirements.txt", "flask\nold_stove==1\n");
    let report = repo.staged(1);
    assert_eq!(report.error_files(), json!(["b/package.json", "requirements.txt"]));
    report.has(json!({"file": "requirements.txt", "line": 2}));
    repo.git(&["switch", "-qc", "topic"]);
    repo.commit("Burn\n\ncavdax:allow ADR-1 for the winter");
    repo.check(0, &["--base", "main"]);
}

#[test]
fn a_path_counts_when_a_file_is_added_or_moved_there() {
    let repo = with_rule("{ path: src/old/ }");
    repo.write("src/old/a.js", "let a;\n").write("src/b.js", "let b;\n").commit("Decide");
    repo.git(&["mv", "src/old/a.js", "src/old/c.js"]);
    repo.staged(0);
    repo.git(&["mv", "src/b.js", "src/old/b.js"]);
    assert_eq!(
        repo.write("src/old/d.png", [0, 1]).staged(1).error_files(),
        json!(["src/old/b.js", "src/old/d.png"])
    );
}

#[test]
fn a_table_is_loosened_and_lapses_as_a_pattern_does() {
    let repo = with_rule("{ symbol: CoalFire, in: app/ }");
    repo.write("app/a.py", "warm()\n").commit("Decide");
    let edit = |old: &str, new: &str| repo.write("adr/ADR-1.md", repo.read("adr/ADR-1.md").replace(old, new));
    edit("app/ }", "app/, except: app/b.py }")
        .staged(0)
        .has(json!({"rule": "loosened", "severity": "warning"}));
    repo.write("app/b.py", "CoalFire()\n").staged(1).has(json!({"rule": "loosened", "severity": "error"}));
    repo.git(&["reset", "-q", "--hard"]);

    repo.git(&["mv", "app", "kitchen"]);
    repo.staged(0).has(json!({"rule": "lapsed-rule", "decision": "ADR-1"}));
    repo.run(0, &["fix"]);
    assert_has(&repo.read("adr/ADR-1.md"), &["[{ symbol: CoalFire, in: kitchen/ }]"]);
    repo.commit("Move");
    let report = repo.record("ADR-2", "supersedes: ADR-1").staged(0);
    assert_has(
        report.has(json!({"rule": "lapsed-rule"}))["message"].as_str().unwrap(),
        &["forbade `CoalFire` in kitchen/"],
    );
}

#[test]
fn an_exception_follows_its_files() {
    let repo = Repo::new();
    let keys =
        "governs: ['app/**', '!app/gen/**']\nforbids: [{ symbol: CoalFire, except: [app/old/, app/tmp/] }]";
    repo.record("ADR-1", keys).write("app/old/a.py", "CoalFire()\n").write("app/gen/b.py", "warm()\n");
    repo.write("app/tmp/c.py", "cool()\n").write("app/d.py", "serve()\n").commit("Decide");
    assert_eq!(repo.remove("app/tmp/c.py").staged(0).rules(), json!([]));
    repo.git(&["mv", "app/old", "app/past"]);
    repo.git(&["mv", "app/gen", "app/made"]);
    assert_eq!(repo.staged(0).rules(), json!(["lapsed-rule", "lapsed-rule"]));
    repo.commit("Move");

    repo.run(0, &["fix"]);
    assert_has(&repo.read("adr/ADR-1.md"), &["'!app/made/**'", "except: [app/past/, app/tmp/]"]);
    assert_eq!(repo.staged(0).rules(), json!([]));
    repo.commit("Follow");
    repo.write("app/past/e.py", "CoalFire()\n").staged(0);
    repo.write("adr/ADR-1.md", repo.read("adr/ADR-1.md").replace("app/past/", "app/"));
    repo.staged(0).has(json!({"rule": "loosened", "severity": "warning"}));
}

#[test]
fn an_exception_is_not_widened_under_cover_of_a_move() {
    let repo = with_rule("{ symbol: CoalFire, except: app/old/ }");
    repo.write("app/old/a.py", "CoalFire()\n").write("app/core/b.py", "warm()\n").commit("Decide");
    repo.git(&["mv", "app/old/a.py", "app/core/a.py"]);
    assert_eq!(repo.staged(0).rules(), json!(["lapsed-rule"]));
    let record = repo.read("adr/ADR-1.md");
    assert!(!repo.run(0, &["fix", "--diff"]).stdout.contains("app/core"));
    for wider in ["app/core/", "'**'"] {
        repo.write("adr/ADR-1.md", record.replace("app/old/", wider))
            .staged(0)
            .has(json!({"rule": "loosened"}));
    }
}

#[test]
fn a_table_works_beside_the_record_and_a_bad_one_is_refused() {
    let repo = Repo::new();
    let beside = |rule: &str| format!("format = 1\n[\"ADR-1\"]\nforbids = [{rule}]\n");
    repo.record("ADR-1", "title: Gas")
        .write("cavdax-records.toml", beside("{ import = 'coal' }"))
        .commit("Decide");
    let report = repo.write("a.go", "package a\nimport \"coal/lumps\"\n").staged(1);
    assert_has(
        report.has(json!({"rule": "forbidden"}))["message"].as_str().unwrap(),
        &["(cavdax-records.toml:3)"],
    );
    let report = repo
        .remove("a.go")
        .write("cavdax-records.toml", beside("{ import = 'coal' }, { imports = 'peat' }"))
        .staged(1);
    report.has(json!({"rule": "broken-record", "file": "cavdax-records.toml", "line": 3}));
}

/// ADR-4 and the pattern of ADR-6 apply everywhere.
fn decide_for_all(platform: &Repo) -> &Repo {
    platform
        .write("adr/ADR-4.md", "---\nforbids: [{import: coal}]\n---\n# Gas\n\nNo service imports `coal`.\n")
        .record("ADR-5", "governs: src/**\nforbids: [{symbol: Peat}]")
        .record("ADR-6", "forbids: [{symbol: Wood, in: src/}, straw]")
}

#[test]
fn a_service_inherits_the_unscoped_rules_of_a_checkout() {
    let repo = Repo::new();
    let platform = repo.beside("platform", &[]);
    let known = "repo = 'acme/platform'\n[repos]\n'acme/shop' = '../repo'\n";
    decide_for_all(&platform).write("cavdax.toml", known).commit("Decide");
    let inherit = |entry: &str| {
        let config = format!("inherit = ['{entry}']\n[repos]\n'acme/platform' = '../platform'\n");
        repo.record("ADR-1", "title: A").write("src/a.py", "").write("cavdax.toml", config).commit("Inherit");
        repo.write("src/a.py", "import coal\nPeat(Wood)\nstraw()\n")
    };
    let report = inherit("acme/platform").staged(1);
    assert_eq!(
        column(&report.0["findings"], "decision"),
        json!(["acme/platform#ADR-4", "acme/platform#ADR-6"])
    );
    report.has(json!({"line": 1, "quote": "No service imports `coal`."}));
    assert_eq!(column(&report.0["checkouts"], "repo"), json!(["acme/platform"]));

    inherit("acme/platform#ADR-0004").write("src/b.py", "# As acme/platform#ADR-6 asks.\n");
    assert_eq!(column(&repo.staged(1).0["findings"], "line"), json!([1]));
    repo.write("src/a.py", "import coal  # cavdax:allow acme/platform#ADR-4 until spring\n").staged(0);
    repo.commit("Burn");
    let dependents = |id| platform.json(0, &["impact", id])["repositories"].clone();
    assert_eq!(
        dependents("ADR-4"),
        json!([{"repo": "acme/shop", "inherits": true, "citations": 0, "file": null}])
    );
    assert_eq!(
        dependents("ADR-6"),
        json!([{"repo": "acme/shop", "inherits": false, "citations": 1, "file": "src/b.py"}])
    );
    assert_eq!(dependents("ADR-5"), json!([]));

    platform.record("ADR-7", "supersedes: ADR-4\nforbids: [{symbol: Oil}]").commit("Go electric");
    repo.write("src/c.py", "import coal\nOil()\n")
        .staged(1)
        .has(json!({"decision": "acme/platform#ADR-7", "line": 2}));
    repo.remove("src/c.py");
    assert_eq!(inherit("acme/platform#ADR-5").staged(0).rules(), json!(["unchecked"]));
    assert_has(
        &inherit("acme/platform#ADR-9").stage().run(2, &["check", "--staged"]).stderr,
        &["has no such record"],
    );
}

#[test]
fn rules_that_cannot_be_fetched_approve_no_code() {
    let repo = Repo::new();
    repo.record("ADR-1", "title: A").write("cavdax.toml", "inherit = ['acme/platform']\n").commit("Inherit");
    assert_has(
        &repo.write("a.py", "import coal\n").stage().run(2, &["check", "--staged"]).stderr,
        &["acme/platform", "[repos]"],
    );
    repo.check(0, &["--staged", "--offline"])
        .has(json!({"rule": "unchecked", "file": "cavdax.toml", "line": 1}));
    repo.remove("a.py").write("cavdax.toml", "").staged(0);
}

#[test]
#[ignore = "needs FalkorDB: scripts/test"]
fn rules_and_their_heirs_are_known_through_the_server() {
    use crate::falkor::{join, publish, team};
    let repo = team();
    let platform = repo.beside("platform", &[]);
    join(&repo, "acme/shop").write("cavdax.toml", repo.read("cavdax.toml") + "inherit = ['acme/platform']\n");
    publish(repo.record("ADR-1", "title: A").write("b.py", "# acme/platform#ADR-4\n"));
    assert_has(
        &repo.write("a.py", "import coal\nPeat(Wood)\n").run(2, &["check"]).stderr,
        &["acme/platform is not published"],
    );

    publish(decide_for_all(join(&platform, "acme/platform")));
    let report = repo.staged(1);
    assert_eq!(report.rules(), json!(["forbidden"]));
    report.has(json!({"decision": "acme/platform#ADR-4", "quote": "No service imports `coal`."}));
    let dependents = || platform.json(0, &["impact", "ADR-4"])["repositories"].clone();
    assert_eq!(
        dependents(),
        json!([{"repo": "acme/shop", "inherits": true, "citations": 1, "file": "b.py"}])
    );
    publish(join(&repo, "acme/shop").remove("a.py").remove("b.py"));
    assert_eq!(dependents(), json!([]));

    // A branch that lacks its own repository's newer table is held to it too.
    let fork = repo.git(&["rev-parse", "HEAD"]);
    publish(repo.record("ADR-2", "forbids: [{symbol: Peat, in: src/, except: src/yard/}]"));
    repo.git(&["switch", "-qc", "topic", &fork]);
    assert_eq!(
        repo.write("src/a.py", "Peat()\n").write("src/yard/a.py", "Peat()\n").staged(1).error_files(),
        json!(["src/a.py"])
    );
}
