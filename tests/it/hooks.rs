//! `init`, and the hooks as git runs them.

use crate::support::*;

#[track_caller]
fn commit(repo: &Repo, code: i32, arguments: &[&str]) -> String {
    repo.exec(code, "git", &[&["commit", "-q", "-m", "Change"], arguments].concat(), "").stderr
}

#[test]
fn an_earlier_hook_still_runs_under_its_name_and_comes_back() {
    let repo = Repo::with_stale_decision();
    let earlier = "#!/bin/sh\nbasename \"$0\" >>../ran\n! test -e ../veto\n";
    repo.script(".git/hooks/pre-commit", earlier).write("a.js", "let a;\n");
    assert_has(
        &repo.run(0, &["init"]).stdout,
        &["found 3 records in adr", "1 error", "cavdax baseline", "cover 0 of 1 code file"],
    );
    repo.run(0, &["init"]);
    assert_eq!(commit(&repo, 0, &["--allow-empty"]), "");
    assert_eq!(repo.read("../ran"), "pre-commit\n");
    commit(repo.write("../veto", ""), 1, &["--allow-empty"]);

    repo.run(0, &["init", "--uninstall"]);
    assert_eq!(repo.read(".git/hooks/pre-commit"), earlier);
    assert!(!repo.has(".git/hooks/pre-push") && !repo.has(".github"));
}

#[test]
fn the_hook_judges_what_git_is_committing() {
    let repo = Repo::with_stale_decision();
    repo.write("a.js", "let a;\n").write("b.js", "let b;\n").commit("Code");
    repo.git(&["config", "core.hooksPath", repo.at("shared-hooks").dir.to_str().unwrap()]);
    repo.git(&["worktree", "add", "-q", "../linked"]);
    let linked = repo.at("linked");
    linked.run(0, &["init"]);
    for repo in [&repo, &linked] {
        repo.write("a.js", "// DEC-5\n").write("b.js", "let c;\n");
        assert_has(&commit(repo, 1, &["-a"]), &[SUPERSEDED, "CAVDAX_ALLOW='DEC-5 <reason>'"]);
        commit(repo, 1, &["a.js"]);
        repo.git(&["add", "a.js"]);
        commit(repo, 0, &["b.js"]);
    }
}

#[test]
fn cavdax_allow_lands_among_the_trailers_and_a_message_can_ground() {
    let repo = Repo::with_stale_decision();
    repo.write("cavdax.toml", "require_grounding = [\"api/**\"]\n").commit("Configure");
    repo.run(0, &["init"]);
    repo.write("a.js", "// DEC-5\n").stage();
    commit(&repo.env("CAVDAX_ALLOW", "DEC-5"), 1, &[]);
    commit(&repo.env("CAVDAX_ALLOW", "DEC-5 outage"), 0, &["--signoff"]);
    assert_eq!(
        repo.git(&["log", "-1", "--format=%B"]),
        "Change\n\nSigned-off-by: Test <test@example.com>\ncavdax:allow DEC-5 outage"
    );

    repo.write("api/a.js", "let a;\n").stage();
    assert_has(&commit(&repo, 1, &[]), &["BLOCKED_NO_GROUNDING"]);
    commit(&repo, 0, &["-m", "Grounded-in: ADR-2"]);
}

#[test]
fn pre_push_judges_only_the_branchs_own_commits() {
    let origin = Repo::with_stale_decision();
    let repo = origin.cloned("clone", &[]);
    repo.script(".git/hooks/pre-push", "#!/bin/sh\ncat >../refs\n").run(0, &["init"]);
    repo.git(&["switch", "-qc", "topic"]);
    repo.commit("Adopt the gate");
    repo.git(&["push", "-q", "origin", "topic"]);
    assert_has(&repo.read("../refs"), &["refs/heads/topic"]);

    origin.write("theirs.js", "// DEC-5\n").commit("Someone else's debt");
    repo.git(&["pull", "-q", "--no-rebase", "--no-edit", "origin", "main"]);
    repo.git(&["push", "-q", "origin", "topic"]);
    repo.write("ours.js", "// DEC-5\n").commit("Ours");
    assert_has(
        &repo.exec(1, "git", &["push", "origin", "topic"], "").stderr,
        &["ours.js", "a commit's message: cavdax:allow"],
    );
    repo.git(&["push", "-q", "origin", ":topic"]);
}

#[test]
fn husky_gets_a_line_and_other_managers_a_snippet() {
    let repo = Repo::with_decisions();
    repo.git(&["config", "core.hooksPath", ".husky/_"]);
    repo.write(".husky/pre-commit", "npm test\n")
        .write("lefthook.yml", "")
        .write(".pre-commit-config.yaml", "");
    assert_has(
        &repo.run(0, &["init", "--action", "acme/cavdax@v1"]).stdout,
        &["use_stdin: true", "repo: https://github.com/acme/cavdax"],
    );
    repo.run(0, &["init"]);
    assert_eq!(repo.read(".husky/pre-commit"), "npm test\ncavdax hook pre-commit \"$@\"\n");
    assert!(!repo.has(".husky/_"));
    repo.run(0, &["init", "--uninstall"]);
    assert!(repo.read(".husky/pre-commit") == "npm test\n" && !repo.has(".husky/pre-push"));
}

#[test]
fn an_empty_repository_gets_a_first_record_and_an_edited_workflow_is_kept() {
    let (repo, workflow) = (Repo::new().env("CAVDAX_FALKORDB_URL", ""), ".github/workflows/cavdax.yml");
    repo.run(0, &["init"]);
    assert!(repo.has("docs/adr/template.md") && !repo.read(workflow).contains("services:"));
    assert_eq!(repo.staged(0).0["receipt"]["records"], 1);
    repo.run(0, &["init", "--falkordb"]);
    let edited = repo.read(workflow) + "# ours\n";
    assert_has(&edited, &["services:", "ingest: always"]);
    repo.write(workflow, &edited).run(0, &["init", "--action", "acme/cavdax@v2"]);
    repo.run(0, &["init", "--uninstall"]);
    assert_eq!(repo.read(workflow), edited);
}

#[test]
fn under_husky_both_the_gate_and_the_script_get_the_refs() {
    let origin = Repo::with_stale_decision();
    let repo = origin.cloned("clone", &[]);
    repo.git(&["config", "core.hooksPath", ".husky"]);
    repo.script(".husky/pre-push", "#!/bin/sh\ncat >../refs\n").run(0, &["init"]);
    repo.commit("Adopt the gate");
    repo.git(&["push", "-q", "origin", "main:topic"]);
    assert_has(&repo.read("../refs"), &["refs/heads/topic"]);

    // Nor does a force push over commits that were never fetched slip by.
    origin.commit("Someone else's work");
    repo.write("a.js", "// DEC-5\n").commit("Cite it");
    assert_has(&repo.exec(1, "git", &["push", "--force", "origin", "main"], "").stderr, &[SUPERSEDED]);
}

#[test]
fn a_second_init_keeps_the_workflows_form_and_branches() {
    let (repo, workflow) = (Repo::with_decisions(), ".github/workflows/cavdax.yml");
    repo.run(0, &["init"]);
    let edited = repo.read(workflow).replace("\"main\"", "\"main\", \"release\"");
    repo.write(workflow, &edited).run(0, &["init", "--action", "acme/cavdax@v1"]);
    assert_eq!(repo.read(workflow), edited);
    repo.remove(workflow).run(0, &["init", "--falkordb"]);
    repo.run(0, &["init", "--action", "acme/cavdax@v2"]);
    assert_has(&repo.read(workflow), &["services:", "acme/cavdax@v2"]);
}
