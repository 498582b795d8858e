//! Odd repositories, odd files and large inputs.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use crate::support::*;

/// Under a cap of 1 GB on what the process may allocate.
#[track_caller]
fn capped(repo: &Repo, code: i32, arguments: &str) -> Ran {
    repo.exec(code, "bash", &["-c", &format!("ulimit -d 1000000; exec cavdax {arguments}")], "")
}

#[test]
fn every_layout_is_read() {
    let layouts: [(&[&str], &[&str]); 5] = [
        (&["--object-format=sha256"], &["switch", "-q", "--detach"]),
        (&["--ref-format=reftable"], &["gc", "-q"]),
        (&[], &["update-index", "--split-index"]),
        (&[], &["sparse-checkout", "set", "--sparse-index", "src"]),
        (&["--separate-git-dir=../elsewhere"], &["update-index", "--index-version=4"]),
    ];
    for (init, step) in layouts {
        let scratch = Repo::new();
        if !scratch
            .command("git", &[&["init", "-q"], init, &["../trial"]].concat())
            .output()
            .unwrap()
            .status
            .success()
        {
            assert_eq!(init, ["--ref-format=reftable"], "only reftable may be missing, before git 2.45");
            continue;
        }
        let repo = Repo::new().beside("layout", init);
        repo.record("ADR-1", "title: A").supersede().write("src/a.js", "let a;\n").commit("Start");
        repo.git(step);
        repo.write("src/a.js", "// ADR-1\n").stage();
        for mode in [&[][..], &["--staged"], &["--all"]] {
            assert_eq!(repo.check(1, mode).error_files(), json!(["src/a.js"]), "{init:?} {step:?} {mode:?}");
        }
    }
}

#[test]
fn an_unborn_head_a_submodule_and_a_clone_without_trees() {
    let repo = Repo::new();
    repo.record("ADR-1", "status: deprecated").write("a.js", "// ADR-1\n").check(1, &[]);
    repo.staged(1);
    repo.commit("Start");
    repo.write("b.js", "// ADR-1\n").commit("More");
    assert_eq!(
        repo.cloned("partial", &["--filter=tree:0"]).check(1, &["--base", "HEAD~1"]).error_files(),
        json!(["b.js"])
    );

    let outer = repo.beside("outer", &[]);
    outer.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", "../repo", "inner"]);
    assert_eq!(outer.staged(0).rules(), json!(["no-records"]));
    outer.at("outer/inner").write("c.js", "// ADR-1\n").staged(1);
}

#[test]
fn a_merge_or_a_rebase_answers_only_for_its_own_lines() {
    for command in ["merge", "rebase"] {
        let repo = Repo::with_stale_decision();
        repo.write("a.js", "let a;\n").commit("Start");
        repo.git(&["branch", "topic"]);
        repo.write("a.js", "let main;\n").write("theirs.js", "// DEC-5\n").commit("Main");
        repo.git(&["switch", "-q", "topic"]);
        repo.write("a.js", "let topic;\n").commit("Topic");
        repo.exec(1, "git", &[command, "main"], "");
        assert_has(&repo.run(2, &["check", "--staged"]).stderr, &["a.js has an unresolved conflict"]);
        repo.write("a.js", "let both;\n").staged(0);
        assert_eq!(repo.write("a.js", "// ADR-1\n").staged(1).error_files(), json!(["a.js"]));
    }
}

#[test]
fn no_setting_or_attribute_hides_a_line() {
    let repo = Repo::with_stale_decision();
    let base =
        repo.write(".gitattributes", "*.js -diff linguist-generated\n*.py diff=blank\n").commit("Attributes");
    let settings = [
        ("diff.blank.textconv", "true"),
        ("diff.external", "true"),
        ("diff.relative", "true"),
        ("diff.renames", "copies"),
        ("core.bigFileThreshold", "1"),
        ("i18n.logOutputEncoding", "UTF-16"),
        ("color.ui", "always"),
    ];
    settings.into_iter().for_each(|(name, value)| _ = repo.git(&["config", name, value]));
    repo.write("a.js", "// DEC-5\n").write("b.py", "# DEC-5\n").stage();
    assert_eq!(repo.at("repo/adr").check(1, &["--staged"]).error_files(), json!(["a.js", "b.py"]));
    let head = repo.commit("Add\n\nGrounded-in: DEC-5");
    repo.git(&["replace", &head, &base]);
    assert_eq!(repo.check(1, &["--base", &base]).error_files(), json!([null, "a.js", "b.py"]));
}

#[test]
fn every_source_reads_the_same_however_it_is_saved() {
    let savers: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into_bytes(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.chars().map(|c| c as u8).collect(),
        |text| format!("\n{}", text.replace(' ', "\t")).into_bytes(),
    ];
    for save in savers {
        let repo = Repo::new();
        repo.write("cavdax.toml", save("# é\nrecords = [\"notes\"]\n"))
            .write("CODEOWNERS", save("# é\n* @Acme/All\n"));
        repo.write("package.json", save("{\"author\": \"é\", \"dependencies\": {\"a\": \"1\"}}\n"))
            .write("a.js", save("// é\n// DEC-2\n"));
        repo.write(
            "notes/DEC-1.md",
            save("---\ntitle: é\ndepends_on: [npm:a@1, owner:src/=@acme/all]\n---\n"),
        )
        .write("notes/DEC-2.md", save("---\nDEPENDS_ON: NPM:a@2\n---\n"));
        repo.run(0, &["status", "DEC-1"]);
        repo.check(1, &[]).has(json!({"file": "a.js", "verdict": STALE_FACT}));
    }
}

#[test]
fn odd_file_names_are_checked() {
    let repo = Repo::with_stale_decision();
    for name in [&b"-a b\t\"c\".js"[..], b"new\nline.js", b":(glob)*.js", b"caf\xE9.js"] {
        std::fs::write(repo.dir.join(std::ffi::OsStr::from_bytes(name)), "// DEC-5\n").unwrap();
    }
    assert_eq!(items(&repo.check(1, &[]).error_files()).len(), 4);
    assert_eq!(items(&repo.staged(1).error_files()).len(), 4);
}

#[test]
fn a_link_is_never_followed_out_of_the_repository() {
    let repo = Repo::with_decisions();
    repo.write("src/a.js", "let a;\n")
        .write("b.js", "let b;\n")
        .record("ADR-3", "status: deprecated")
        .commit("Code");
    repo.write("../outside/a.js", "// ADR-3\n")
        .write("../outside/ADR-2.md", "Supersedes: ADR-1\n")
        .remove("b.js");
    std::fs::remove_dir_all(repo.dir.join("src")).unwrap();
    for (target, link) in
        [("../outside", "src"), ("../outside/a.js", "b.js"), ("../../outside/ADR-2.md", "adr/ADR-2.md")]
    {
        symlink(target, repo.dir.join(link)).unwrap();
    }
    repo.check(0, &["--all"]);
    assert_eq!(repo.verdict("ADR-1"), "APPROVED");
    assert_eq!(repo.staged(1).rules(), json!(["broken-record"]));
}

#[test]
fn no_verdict_depends_on_the_cache() {
    let repo = Repo::with_decisions();
    repo.write("a.js", "// DEC-5\n").staged(0);
    repo.git(&["commit", "-q", "--only", "--allow-empty", "-m", "Drop\n\nSupersedes: ADR-1"]);
    std::thread::scope(|scope| (0..6).for_each(|_| _ = scope.spawn(|| repo.check(1, &["--staged"]))));

    // The commit that the cache ends at is rewritten, and then pruned.
    repo.git(&["commit", "-q", "--only", "--allow-empty", "--amend", "-m", "Keep"]);
    repo.exec(0, "sh", &["-c", "git reflog expire --expire=now --all && git gc -q --prune=now"], "");
    repo.staged(0);
    repo.supersede().stage();
    repo.exec(1, "bash", &["-c", "trap '' XFSZ; ulimit -f 0; exec cavdax check --staged"], "");
    repo.exec(0, "sh", &["-c", "for file in .git/cavdax/*; do echo damaged >>$file; done"], "");
    repo.staged(1);
    std::fs::remove_dir_all(repo.dir.join(".git/cavdax")).unwrap();
    repo.write(".git/cavdax", "in the way of the folder").staged(1);
}

#[test]
fn records_past_the_limits_are_refused_and_bombs_are_read() {
    let repo = Repo::with_decisions();
    let wide_bomb =
        format!("a: &a [{}]\nb: [{}]\nsupersedes: ADR-1", "x,".repeat(40_000), "*a,".repeat(40_000));
    for keys in [wide_bomb, format!("a: {}\nsupersedes: ADR-1", "[".repeat(200_000))] {
        capped(repo.record("ADR-2", &keys), 1, "status DEC-5");
    }
    assert_has(
        &capped(repo.record("ADR-2", &"a: b\n".repeat(60_000)), 2, "status").stderr,
        &["adr/ADR-2.md", "256 KiB"],
    );
    repo.record("ADR-2", "title: B");
    let (long, listed) =
        ("Some *words*.\n".repeat(6000), format!("------\n----\n{}------\n", "a = b\n".repeat(20_000)));
    for (body, code, said) in [
        (":a: b\n\nText\n\n".repeat(3000), 2, "500 attributes"),
        (format!("Data\n----\n\n{long}"), 2, "64 KiB"),
        (listed, 0, ""),
    ] {
        assert_has(
            &capped(repo.write("adr/0003-c.adoc", format!("= C\n\n{body}")), code, "status").stderr,
            &[said],
        );
    }
    std::fs::File::create(repo.dir.join("adr/ADR-2.md")).unwrap().set_len(2 << 30).unwrap();
    assert_has(&capped(&repo, 2, "status").stderr, &["adr/ADR-2.md", "4 MiB"]);
}

#[test]
fn a_long_line_and_a_flood_of_citations_give_bounded_output() {
    let repo = Repo::with_stale_decision();
    repo.write("line.js", format!("{0} // DEC-5 {0}", "x".repeat(5_000_000)))
        .write("flood.js", "use(); // DEC-5\n".repeat(5000));
    let report = capped(&repo, 1, "check").stdout;
    assert!(report.len() < 3000 && report.contains("5001 errors"), "{report}");
    assert_eq!(items(&repo.check(1, &[]).0["findings"]).len(), 1001);
}

/// `ulimit -v` has no effect on macOS.
#[cfg(target_os = "linux")]
#[test]
fn thousands_of_forbidden_patterns_fit_in_a_gigabyte_and_a_file_that_does_not_fit_is_refused() {
    let repo = Repo::new();
    let under_a_gigabyte = |code| {
        let script = "ulimit -v 1000000; exec cavdax check";
        repo.env("RAYON_NUM_THREADS", 2).exec(code, "sh", &["-c", script], "")
    };
    for number in 1..=2000 {
        repo.record(&format!("ADR-{number}"), &format!(r"forbids: '\bBad{number}x\w+\('"));
    }
    repo.commit("Forbid");
    repo.write("a.js", "Bad1500xy();\n");
    assert_has(&under_a_gigabyte(1).stdout, &["ADR-1500 forbids"]);

    let large = format!("{}\n", "x".repeat(999)).repeat(250_000);
    repo.write("a.js", &large).commit("A large file");
    repo.write("a.js", large + "more();\n");
    assert_has(&under_a_gigabyte(2).stderr, &["250 MB", "not enough memory", "`exclude`"]);
}
