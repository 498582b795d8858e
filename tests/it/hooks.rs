//! What `init` installs, and the hooks as git runs them.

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
#[cfg(target_os = "linux")]
fn a_waiver_in_the_message_counts_in_the_first_hook_too() {
    const WAIVING: &str = "Poll\n\ncavdax:allow DEC-5 outage";
    let repo = Repo::with_stale_decision();
    repo.run(0, &["init"]);
    repo.write("../message", WAIVING).write("src/a.js", "").commit("Adopt");
    let (short, long) = (format!("-sm{WAIVING}"), format!("--message={WAIVING}"));
    let forms: [(i32, &[&str]); 10] = [
        (1, &["-m", "Poll"]),
        (1, &["-m", "Poll with no cavdax:allow DEC-5 line"]),
        (1, &["-m", "Poll", "-m", "cavdax:allow ADR-2 outage"]),
        (0, &["-am", "Poll", "-m", "cavdax:allow DEC-5 outage"]),
        (0, &[&short]),
        (0, &[&long]),
        (0, &["-F", "../../message"]),
        (0, &["-C", "HEAD"]),
        (0, &["--amend", "--no-edit"]),
        (1, &["--amend", "-m", "Poll"]),
    ];
    for (number, (code, arguments)) in forms.into_iter().enumerate() {
        repo.write(&format!("src/{number}.js"), "// DEC-5\n").stage();
        repo.at("repo/src").exec(code, "git", &[&["commit", "-q"], arguments].concat(), "");
    }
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
    let script = repo.read(".husky/pre-commit");
    assert!(script.starts_with("npm test\n") && script.matches("cavdax hook").count() == 1, "{script}");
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

#[test]
fn a_line_that_is_added_to_our_hook_hides_no_failure_and_outlives_us() {
    let (repo, hook) = (Repo::with_stale_decision(), ".git/hooks/pre-commit");
    repo.run(0, &["init"]);
    repo.script(hook, &(repo.read(hook) + "echo linted\n")).run(0, &["init"]);
    assert!(!commit(repo.write("a.js", "// DEC-5\n").stage(), 1, &[]).contains("linted"));
    assert_has(&commit(repo.write("a.js", "go();\n").stage(), 0, &[]), &["linted"]);
    repo.run(0, &["init", "--uninstall"]);
    assert_eq!(repo.read(hook), "#!/bin/sh\necho linted\n");
}

#[test]
fn a_push_answers_only_for_what_the_remote_lacks() {
    let origin = Repo::with_stale_decision();
    origin.git(&["switch", "-qc", "release"]);
    origin.write("old.js", "// DEC-5\n").commit("Old debt");
    origin.git(&["switch", "-q", "main"]);
    origin.write("other.js", "// DEC-5\n").commit("More of it");
    origin.git(&["config", "receive.denyCurrentBranch", "ignore"]);
    let repo = origin.cloned("clone", &[]);
    repo.run(0, &["init"]);
    let push = |code, what: &str| repo.exec(code, "git", &["push", "-q", "origin", what], "").stderr;
    repo.git(&["switch", "-qc", "fix", "origin/release"]);
    repo.git(&["tag", "-am", "Release", "v1"]);
    push(0, "v1");
    repo.commit("Fix");
    repo.git(&["merge", "-q", "--no-edit", "--no-verify", "origin/main"]);
    push(0, "fix");
    // On main the release branch's line is new.
    assert_has(&push(1, "fix:main"), &["old.js"]);
    repo.write("new.js", "// DEC-5\n").commit("Cite it");
    let refused = push(1, "fix:other");
    assert!(refused.contains("new.js") && !refused.contains("old.js"), "{refused}");
}

#[test]
fn a_new_branch_is_checked_whatever_the_default_one_is_called() {
    let repo = Repo::with_stale_decision();
    repo.git(&["branch", "-m", "trunk"]);
    repo.beside("origin", &["--bare"]);
    repo.git(&["remote", "add", "origin", "../origin"]);
    repo.run(0, &["init"]);
    assert_has(
        &repo.exec(0, "git", &["push", "origin", "trunk"], "").stderr,
        &["refs/heads/trunk was not checked"],
    );
    repo.write("a.js", "// DEC-5\n").commit("Cite it");
    repo.exec(1, "git", &["push", "origin", "HEAD:topic"], "");
}

#[test]
#[cfg(unix)]
fn an_amend_that_drops_a_waiver_is_blocked_at_once() {
    let repo = Repo::with_stale_decision();
    repo.run(0, &["init"]);
    let waiving = repo.write("a.js", "// DEC-5\n").stage().env("CAVDAX_ALLOW", "DEC-5 outage");
    commit(&waiving, 0, &[]);
    assert_has(&commit(&repo, 1, &["--amend"]), &["a.js", "CAVDAX_ALLOW"]);
    commit(&waiving, 0, &["--amend"]);
    commit(&repo, 0, &["--allow-empty"]);
}

#[test]
fn a_hook_can_be_told_to_go_offline() {
    let repo = Repo::with_decisions().env("CAVDAX_FALKORDB_URL", "redis://127.0.0.1:1");
    repo.run(0, &["init"]);
    assert_has(&commit(repo.stage(), 1, &[]), &["CAVDAX_OFFLINE=1"]);
    commit(&repo.env("CAVDAX_OFFLINE", 1), 0, &[]);
}

#[test]
fn init_warns_of_hooks_that_every_repository_shares_and_restores_json_as_it_was() {
    let (repo, text) = (Repo::with_decisions(), "\u{feff}{\r\n\t\"mcpServers\": {}}");
    repo.git(&["config", "--global", "core.hooksPath", "~/hooks"]);
    assert_has(
        &repo.write(".mcp.json", text).run(0, &["init", "--agents"]).stdout,
        &["every repository on this machine"],
    );
    repo.run(0, &["init", "--uninstall"]);
    assert_eq!(repo.read(".mcp.json"), text);
}

#[test]
fn a_push_that_merged_main_is_checked_by_mains_rules_and_gets_none_of_its_waivers() {
    let changes_on_main: [fn(&Repo); 3] = [
        |main| _ = main.supersede().write("m.js", "// DEC-5\n").commit("Hotfix\n\ncavdax:allow DEC-5 outage"),
        |main| _ = main.supersede().remove("cavdax.toml").commit("Tighten"),
        |main| _ = main.write("m.js", "").commit("Unrelated"),
    ];
    for (case, change_main) in changes_on_main.into_iter().enumerate() {
        let origin = Repo::with_decisions();
        origin
            .write("cavdax.toml", if case == 1 { "rules.stale-grounding = 'warning'" } else { "" })
            .commit("Configure");
        let repo = origin.cloned("clone", &[]);
        repo.git(&["switch", "-qc", "topic"]);
        repo.write("old.js", "// DEC-5\n").write("new.js", "old(); // DEC-5\n").commit("While it held");
        repo.git(&["push", "-q", "origin", "topic"]);
        change_main(&origin);
        repo.git(&["pull", "-q", "--no-rebase", "--no-edit", "origin", "main"]);
        origin.supersede().commit("Supersede, if that is not done");
        repo.git(&["fetch", "-q"]);
        repo.write("new.js", "old(); // DEC-5\nmore(); // DEC-5\n").commit("Cite it again");
        repo.run(0, &["init"]);
        let refused = repo.exec(1, "git", &["push", "origin", "topic"], "").stderr;
        assert!(refused.contains("new.js:2") && refused.contains("1 error"), "{refused}");
        assert_has(
            &repo.env("CAVDAX_ALLOW", "DEC-5 outage").exec(0, "git", &["push", "origin", "topic"], "").stderr,
            &["CI will not see"],
        );
    }
}

#[test]
fn local_commits_on_main_are_new_to_a_remote_of_another_name() {
    let repo = Repo::with_stale_decision().cloned("clone", &["--origin", "upstream"]);
    repo.write("a.js", "// DEC-5\n").commit("Cite it");
    repo.run(0, &["init"]);
    assert_has(&repo.exec(1, "git", &["push", "upstream", "main:topic"], "").stderr, &["a.js"]);
}

#[test]
fn a_line_of_the_users_that_ends_like_ours_is_neither_the_gate_nor_removed() {
    let repo = Repo::with_decisions();
    repo.git(&["config", "core.hooksPath", ".husky"]);
    let scripts = [
        (".husky/pre-commit", "npx cavdax hook pre-commit \"$@\"\nnpm test\n"),
        (".husky/commit-msg", "# cavdax hook commit-msg \"$@\"\nnpx commitlint\n"),
    ];
    scripts.iter().for_each(|(path, text)| _ = repo.script(path, text));
    assert_has(&repo.run(0, &["doctor"]).stdout, &["not installed: commit-msg, pre-push"]);
    repo.run(0, &["init"]);
    assert_has(&repo.read(scripts[1].0), &["\ncavdax hook commit-msg"]);
    repo.run(0, &["init", "--uninstall"]);
    assert_eq!(scripts.map(|(path, _)| repo.read(path)), scripts.map(|(_, text)| text));
}

#[test]
#[cfg(unix)]
fn doctor_sees_hooks_that_git_passes_over_or_that_lefthook_would_replace() {
    let repo = Repo::with_decisions();
    repo.run(0, &["init"]);
    assert_has(&repo.run(0, &["doctor", "--offline"]).stdout, &["ok      hooks", "the run is offline"]);
    repo.write("lefthook.yml", "# cavdax is yet to be added\n");
    assert_has(&repo.run(0, &["doctor"]).stdout, &["lefthook.yml does not run the gate"]);
    repo.exec(0, "chmod", &["-x", ".git/hooks/pre-push"], "");
    assert_has(&repo.run(0, &["doctor"]).stdout, &["git passes over them: pre-push"]);
}

#[test]
fn another_action_must_be_one_and_keeps_the_workflows_branch() {
    let (repo, workflow) = (Repo::with_decisions(), ".github/workflows/cavdax.yml");
    for action in ["", "cavdax", "acme/cavdax"] {
        assert_has(&repo.run(2, &["init", "--action", action]).stderr, &["owner/repo@ref"]);
    }
    repo.run(0, &["init"]);
    assert_has(&repo.run(0, &["doctor"]).stdout, &["from YOUR_ORG, so it cannot run"]);
    repo.run(0, &["init", "--action", "./tools/cavdax"]);
    assert!(!repo.run(0, &["doctor"]).stdout.contains("workflow"));
    repo.write(workflow, repo.read(workflow).replace("\"main\"", "\"release\""));
    repo.run(0, &["init", "--action", "acme/cavdax@v2"]);
    assert_has(&repo.read(workflow), &["branches: [\"release\"]", "uses: acme/cavdax@v2"]);
}
