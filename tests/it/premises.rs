//! Premises on paths, text, issues and other checkouts, through each command.

use crate::support::github::GitHub;
use crate::support::{Repo, STALE_FACT, SUPERSEDED, assert_has, column, json};

/// A premise, its file before and after, and what is said of the change.
pub const KINDS: &[(&str, &str, &str, Option<&str>, &str)] = &[
    ("path:tools/ship", "tools/ship/run.sh", "ship\n", None, "deleted or moved"),
    ("text:def ship in tools", "tools/a.py", "def ship():\n", Some("def sail():\n"), "`def ship` removed"),
    ("pypi:flask@2", "requirements.txt", "flask==2.1\n", Some("flask==3.0\n"), "==2.1 to ==3.0"),
    ("go:go@1.21", "go.mod", "module a\ngo 1.21\n", Some("module a\ngo 1.22\n"), "1.21 to 1.22"),
    ("maven:g:a@1", "build.gradle", "api 'g:a:1.0'\n", Some("api 'g:a:2.0'\n"), "1.0 to 2.0"),
    ("gem:rails@7", "Gemfile", "gem 'rails', '7.1'\n", Some("gem 'rails', '8.0'\n"), "7.1 to 8.0"),
    (
        "composer:a/b@1",
        "composer.json",
        r#"{"require": {"a/b": "^1"}}"#,
        Some(r#"{"require": {"a/b": "^2"}}"#),
        "^1 to ^2",
    ),
    (
        "nuget:A@1",
        "packages.config",
        r#"<p><package id="A" version="1.0"/></p>"#,
        Some(r#"<p><package id="A" version="2.0"/></p>"#),
        "1.0 to 2.0",
    ),
    ("docker:redis@6", "Dockerfile", "FROM redis:6\n", Some("FROM redis:7\n"), "6 to 7"),
    (
        "terraform:terraform@1",
        "a.tf",
        "terraform {\nrequired_version = \"1.5\"\n}\n",
        Some("terraform {\nrequired_version = \"2.0\"\n}\n"),
        "1.5 to 2.0",
    ),
];

pub fn change(repo: &Repo, file: &str, contents: Option<&str>) {
    match contents {
        Some(contents) => repo.write(file, contents),
        None => repo.remove(file),
    };
}

#[test]
fn every_kind_works_in_every_command() {
    for (premise, file, before, after, reason) in KINDS {
        let repo = Repo::new();
        repo.write("adr/ADR-1.md", format!("# Ship\n\nDepends on: {premise}\n"))
            .record("DEC-2", "depends_on: ADR-1");
        repo.write(file, before).write("README", "").commit("Decide");
        assert_eq!(repo.json(0, &["impact", premise])["decisions"], json!(["ADR-1", "DEC-2"]), "{premise}");

        change(&repo, file, *after);
        assert_eq!(repo.verdict("DEC-2"), STALE_FACT, "{premise}");
        assert_eq!(repo.staged(0).0["invalidated"], json!(["ADR-1", "DEC-2"]), "{premise}");
        let commit = repo.commit("Change");
        repo.write("a.js", "// DEC-2\n").commit("Use");
        repo.check(1, &["--base", "HEAD^"]).has(json!({"cause": premise}));
        assert_has(&repo.run(1, &["status", "DEC-2"]).stdout, &[&format!("{reason} in {}", &commit[..7])]);

        repo.run(0, &["revalidate", "ADR-1", "--on", "path:README"]);
        assert_eq!(repo.verdict("DEC-2"), "APPROVED");
    }
}

#[test]
fn a_branch_sees_a_path_that_the_base_has_deleted_since() {
    let repo = Repo::new();
    repo.record("DEC-1", "depends_on: path:old").write("old/a.js", "a\n").commit("Decide");
    repo.git(&["branch", "topic"]);
    repo.remove("old/a.js").commit("Delete");
    repo.git(&["switch", "-q", "topic"]);
    repo.write("b.js", "// DEC-1\n").commit("Use");
    repo.check(1, &["--base", "main"]).has(json!({"cause": "path:old"}));
}

#[test]
fn an_unknown_kind_is_called_unknown() {
    let repo = Repo::with_decisions();
    repo.record("DEC-6", "depends_on: hex:phoenix@7");
    for (code, arguments) in [
        (1, &["check"][..]),
        (1, &["status", "hex:phoenix"]),
        (1, &["status", "DEC-6"]),
        (2, &["impact", "hex:phoenix"]),
        (2, &["why", "hex:phoenix"]),
        (2, &["revalidate", "DEC-5", "--on", "hex:phoenix"]),
    ] {
        let ran = repo.run(code, arguments);
        assert_has(&(ran.stdout + &ran.stderr), &["kind is unknown", "pypi:"]);
    }
}

#[test]
fn an_issue_holds_until_github_says_that_it_is_closed() {
    let (github, repo) = (GitHub::start(), Repo::new());
    github.data().issues.extend([(1, "open"), (2, "closed"), (3, "moved"), (4, "closed")]);
    for number in [1, 2, 3, 9] {
        repo.record(&format!("DEC-{number}"), &format!("depends_on: issue:acme/shop#{number}"));
    }
    repo.commit("Work round some bugs");
    let asking = github.serving(&repo);
    let verdicts = |repo: &Repo| column(&repo.json(0, &["status"])["records"], "verdict");
    assert_eq!(verdicts(&asking), json!(["APPROVED", STALE_FACT, STALE_FACT, "APPROVED"]));
    // One query for all, two requests for the transferred issue, and one for the missing one.
    assert_eq!(github.data().requests, 4);
    assert_has(&asking.run(0, &["status"]).stdout, &["issue:acme/shop#9 was not checked", "404"]);

    repo.write("a.js", "// DEC-2\n").stage();
    asking.check(1, &["--staged"]).has(json!({"cause": "issue:acme/shop#2"}));
    let asked = github.data().requests;
    assert_eq!(asking.run(0, &["hook", "pre-commit"]).stderr, "");
    repo.check(0, &["--staged"]).has(json!({"rule": "unchecked"}));
    assert_eq!(github.data().requests, asked);

    github.data().failures = vec![403, 403];
    assert_has(&asking.run(0, &["check", "--staged"]).stdout, &["rate limit"]);
    assert_eq!(github.data().requests, asked + 2);
}

#[test]
fn another_checkout_answers_for_its_repository() {
    let platform = Repo::with_decisions();
    let shop = platform.beside("shop", &[]);
    shop.write("cavdax.toml", "repo = \"acme/shop\"\n[repos]\n\"Acme/Platform\" = \"../repo\"\n");
    shop.record("DEC-1", "depends_on: acme/platform#DEC-5").commit("Follow the platform");
    platform.record("DEC-9", "depends_on: acme/shop#DEC-1").commit("Rest on the shop in turn");
    shop.run(0, &["init"]);
    assert_eq!(
        column(&shop.json(0, &["why", "DEC-1"])["records"], "id"),
        json!(["DEC-1", "acme/platform#DEC-5"])
    );
    assert_eq!(shop.json(0, &["search", "poll"])["records"][0]["id"], "acme/platform#ADR-1");

    // Only what the platform has committed counts.
    platform.supersede();
    shop.write("a.js", "// DEC-1\n").staged(0);
    let commit = platform.commit("Use a queue");
    let said = shop.exec(1, "git", &["commit", "-qam", "Poll"], "").stderr;
    assert_has(&said, &["acme/platform#ADR-1", &format!("acme/platform at {}", &commit[..7])]);
    shop.write("a.js", "// acme/platform#ADR-1\n")
        .staged(1)
        .has(json!({"verdict": SUPERSEDED, "successors": ["acme/platform#ADR-2"]}));
    assert_eq!(shop.json(0, &["search", "poll"])["records"][0]["id"], "acme/platform#ADR-2");
}

#[test]
fn a_circle_through_checkouts_is_never_approved_and_is_named_as_the_cause() {
    let platform = Repo::new();
    platform.record("DEC-9", "depends_on: acme/shop#DEC-1").commit("Follow the shop");
    let shop = platform.beside("shop", &[]);
    shop.write("cavdax.toml", "repo = 'acme/shop'\n[repos]\n'acme/platform' = '../repo'\n");
    shop.record("DEC-1", "depends_on: acme/platform#DEC-9").commit("Follow the platform");
    for cited in ["DEC-1", "acme/platform#DEC-9"] {
        shop.write("a.js", format!("// {cited}\n")).stage();
        assert_has(&shop.run(2, &["check", "--staged"]).stderr, &["keep coming back to acme/shop"]);
        shop.run(0, &["check", "--staged", "--offline"]);
    }
}

#[test]
fn a_folder_that_is_no_checkout_is_never_taken_for_one() {
    let repo = Repo::with_decisions();
    repo.write(
        "cavdax.toml",
        "records = [\"adr\", \"../platform/adr\"]\n[repos]\n\"acme/platform\" = \"adr\"\n",
    );
    repo.record("DEC-6", "depends_on: acme/platform#ADR-1").commit("Follow the platform");
    repo.check(0, &["--all"]).has(json!({"rule": "unchecked", "severity": "note", "file": "cavdax.toml"}));
    assert_has(&repo.run(0, &["doctor"]).stdout, &["[repos]", "acme/platform#ADR-1 was not checked"]);
    repo.write("a.js", "// DEC-6\n").stage().run(2, &["check", "--staged"]);
}

#[test]
fn the_commit_that_broke_each_premise_is_found_among_many_manifests_and_on_a_branch() {
    let repo = Repo::new();
    let manifest = |package: usize, a: u32, b: u32, patch: u32| {
        let text = json!({"dependencies": {"a": format!("^{a}.0.{patch}"), "b": format!("^{b}.0.0")}});
        repo.write(&format!("p{package}/package.json"), text.to_string());
    };
    (0..130).for_each(|package| manifest(package, 1, 1, 0));
    repo.record("DEC-1", "depends_on: npm:a@1")
        .record("DEC-2", "depends_on: npm:b@1")
        .record("DEC-3", "depends_on: npm:b@1 in p2")
        .commit("Start");
    let bump = |from: u32| {
        (from..from + 12).for_each(|patch| {
            manifest(0, 1, 1, patch);
            repo.commit("Bump");
        })
    };
    bump(1);
    manifest(1, 2, 1, 0);
    let raises_a = repo.commit("Raise a");
    bump(20);
    repo.git(&["switch", "-qc", "topic"]);
    manifest(2, 1, 2, 0);
    let raises_b = repo.commit("Raise b");
    repo.git(&["switch", "-q", "main"]);
    bump(40);
    repo.git(&["merge", "-q", "--no-edit", "topic"]);
    bump(60);
    let reasons = column(&repo.json(0, &["status"])["records"], "reason");
    for (position, commit) in [&raises_a, &raises_b, &raises_b].into_iter().enumerate() {
        assert_has(reasons[position].as_str().unwrap(), &[&format!("to ^2.0.0 in {commit:.7}")]);
    }
}

#[test]
fn the_commit_that_broke_a_premise_is_found_in_a_parent_beside_its_folder() {
    let repo = Repo::new();
    let name = "<groupId>acme</groupId><artifactId>parent</artifactId><version>1</version>";
    let parent = |version| {
        repo.write(
            "parent/pom.xml",
            format!("<project>{name}<properties><v>{version}</v></properties></project>"),
        )
    };
    let dependency =
        "<dependency><groupId>g</groupId><artifactId>lib</artifactId><version>${v}</version></dependency>";
    repo.write("app/pom.xml", format!("<project><parent>{name}</parent><artifactId>app</artifactId><dependencies>{dependency}</dependencies></project>"));
    parent("1.0").record("DEC-1", "depends_on: maven:g:lib@1 in app").commit("Start");
    let raises_it = parent("2.0").commit("Raise it");
    assert_has(&repo.run(1, &["status", "DEC-1"]).stdout, &[&format!("1.0 to 2.0 in {raises_it:.7}")]);
}

#[test]
fn an_upgrade_is_seen_in_a_file_that_is_no_manifest() {
    let locked = |version: &str| format!("[[package]]\nname = 'a'\nversion = '{version}'\n");
    let image = |tag: &str| format!("services: {{db: {{image: 'a:{tag}'}}}}\n");
    for (premise, manifest, text, file, before, after) in [
        (
            "pypi:a@4",
            "pyproject.toml",
            "project.dependencies = ['a>=4']",
            "uv.lock",
            locked("4.2"),
            locked("5.2"),
        ),
        ("pypi:a@4", "requirements.txt", "-r deps/b.txt", "deps/b.txt", "a==4.2".into(), "a==5.2".into()),
        ("docker:a@4", "compose.yml", "include: [db.yml]", "db.yml", image("4.2"), image("5.2")),
        ("docker:a@4", "compose.yml", &image("$V"), ".env", "V=4.2".into(), "V=5.2".into()),
    ] {
        let repo = Repo::new();
        repo.record("DEC-1", &format!("depends_on: {premise}"));
        repo.write(manifest, text).write(file, before).commit("Decide");
        assert_eq!(repo.write(file, after).staged(0).0["invalidated"], json!(["DEC-1"]), "{file}");
        let commit = repo.commit("Upgrade");
        repo.write("a.js", "// DEC-1\n").stage();
        assert_has(&repo.run(1, &["check", "--staged"]).stdout, &[file, &format!("5.2 in {commit:.7}")]);
    }
}

#[test]
fn a_lock_file_is_not_read_again_while_it_stays_the_same() {
    let repo = Repo::new();
    repo.record("DEC-1", "depends_on: cargo:a@1.4").write("Cargo.toml", "dependencies.a = '1'");
    repo.write("Cargo.lock", "package = [{name = 'a', version = '1.5.0'}]").commit("Decide");
    repo.write("a.js", "// DEC-1\n").staged(0);

    let blob = repo.exec(0, "git", &["rev-parse", "HEAD:Cargo.lock"], "").stdout;
    repo.remove(&format!(".git/objects/{}/{}", &blob[..2], blob[2..].trim()));
    assert_eq!(repo.json(0, &["check", "--staged"])["findings"], json!([]));
}

#[test]
fn a_path_premise_holds_for_a_submodule_until_that_is_removed() {
    let library = Repo::new();
    library.write("a.c", "int a;\n").commit("Start");
    let repo = library.beside("shop", &[]);
    repo.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", "../repo", "ext/lib"]);
    repo.record("DEC-1", "depends_on: path:ext/lib").record("DEC-2", "depends_on: path:ext/lib/a.c");
    repo.write("a.js", "// DEC-1\n").staged(0);
    repo.commit("Decide");
    assert_has(&repo.run(0, &["status", "DEC-1"]).stdout, &["APPROVED"]);
    assert_has(&repo.run(0, &["status"]).stdout, &["path:ext/lib/a.c was not checked", "submodule"]);

    repo.git(&["rm", "-q", "ext/lib"]);
    assert_eq!(repo.staged(0).0["invalidated"], json!(["DEC-1", "DEC-2"]));
}

#[test]
fn a_dropped_package_is_placed_in_the_manifest_that_had_it() {
    let repo = Repo::new();
    repo.write("pyproject.toml", "[tool.black]\n").write("requirements.txt", "flask==3.0.0\nrich==13.0.0\n");
    repo.record("DEC-1", "depends_on: pypi:flask").commit("Decide");
    let told = ["from requirements.txt", "--still-stands <reason>"];
    repo.write("requirements.txt", "rich==13.0.0\n").stage();
    assert_has(&repo.run(0, &["check", "--staged"]).stdout, &told);
    repo.commit("Drop Flask");
    assert_has(&repo.run(0, &["check", "--base", "HEAD~1"]).stdout, &told);
    repo.run(0, &["revalidate", "DEC-1", "--still-stands", "Any framework will do"]);
    assert_eq!(repo.verdict("DEC-1"), "APPROVED");
}
