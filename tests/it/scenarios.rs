//! Ten ways for a decision to go stale. Each goes: approved, its source changes, blocked, revalidated, approved.

use crate::support::*;

struct Scenario<'a> {
    /// Front matter of DEC-1.
    decision: &'a str,
    /// The file and text of the change that is checked three times.
    change: (&'a str, &'a str),
    via: &'a str,
    verdict: &'a str,
    path: &'a [&'a str],
    /// What the block's help says to revalidate on; `None` where only a person can choose.
    suggested: Option<&'a str>,
}

impl Scenario<'_> {
    fn play(&self, repo: &Repo, source_changes: impl FnOnce(&Repo) -> String) {
        let (file, text) = self.change;
        repo.record("ADR-50", "title: Still standing").record("DEC-1", self.decision).commit("Decide");
        assert_eq!(repo.write(file, text).staged(0).rules(), json!([]));
        repo.remove(file).stage();

        let before = repo.git(&["rev-parse", "HEAD"]);
        source_changes(repo);
        assert_eq!(repo.check(0, &["--base", &before]).0["invalidated"], json!(["DEC-1"]));

        let report = repo.write(file, text).staged(1);
        let found =
            report.has(json!({"decision": "DEC-1", "file": file, "via": self.via, "verdict": self.verdict}));
        assert_eq!(column(&found["path"], "id"), json!(self.path));
        let command = format!("cavdax revalidate DEC-1 --on {}", self.suggested.unwrap_or("<PREMISE>"));
        assert!(found["help"].as_str().unwrap().ends_with(&command), "{}", found["help"]);

        repo.exec(0, "sh", &["-c", &command.replace("<PREMISE>", "ADR-50")], "");
        assert_eq!(repo.staged(0).rules(), json!([]));
    }
}

const THROUGH_ADR: &[&str] = &["DEC-1", "ADR-1", "F-ADR-1", "ADR-1"];

#[test]
fn auth_scheme_replaced() {
    let repo = Repo::new();
    repo.record("ADR-1", "facts: {F-basic: Clients send a password}");
    Scenario {
        decision: "depends_on: F-basic",
        change: ("login.js", "// DEC-1\n"),
        via: "citation",
        verdict: SUPERSEDED,
        path: &["DEC-1", "F-basic", "ADR-1"],
        suggested: Some("ADR-2"),
    }
    .play(&repo, |repo| repo.record("ADR-2", "supersedes: ADR-1").commit("Use passkeys"));
}

#[test]
fn api_v1_to_v2() {
    let repo = Repo::new();
    repo.write("adr/ADR-1.md", "# API v1\n\n## Status\n\nAccepted\n");
    Scenario {
        decision: "depends_on: ADR-1\ngoverns: client/**",
        change: ("client/orders.ts", "get('/v1/orders');\n"),
        via: "governs",
        verdict: SUPERSEDED,
        path: THROUGH_ADR,
        suggested: Some("ADR-2"),
    }
    .play(&repo, |repo| {
        repo.write("adr/ADR-2.md", "# API v2\n\n## Status\n\nAccepted. Supersedes [API v1](ADR-1.md).\n")
            .commit("API v2")
    });
}

#[test]
fn crypto_library_dropped() {
    let repo = Repo::new();
    repo.write("package.json", r#"{"dependencies": {"crypto-js": "^4.2.0"}}"#);
    Scenario {
        decision: "depends_on: npm:crypto-js\ngoverns: crypto/",
        change: ("crypto/hash.js", "sha1(x);\n"),
        via: "governs",
        verdict: STALE_FACT,
        path: &["DEC-1", "npm:crypto-js", "package.json"],
        suggested: None,
    }
    .play(&repo, |repo| repo.write("package.json", "{}").commit("Drop crypto-js"));
}

#[test]
fn codeowners_hand_over() {
    let repo = Repo::new();
    repo.write("CODEOWNERS", "/billing/ @acme/pay\n");
    let path = &["DEC-1", "owner:billing/=@acme/pay", "CODEOWNERS"];
    Scenario {
        decision: "depends_on: owner:billing/=@acme/pay\ngoverns: billing/**",
        change: ("billing/tax.go", "package tax\n"),
        via: "governs",
        verdict: STALE_FACT,
        path,
        suggested: Some("owner:billing/=@acme/finance"),
    }
    .play(&repo, |repo| repo.write("CODEOWNERS", "/billing/ @acme/finance\n").commit("Hand billing over"));
}

#[test]
fn base_image_raised() {
    let repo = Repo::new();
    repo.write("package.json", r#"{"engines": {"node": "20.x"}}"#);
    Scenario {
        decision: "depends_on: npm:node@20\ngoverns: Dockerfile",
        change: ("worker/Dockerfile", "FROM node:20\n"),
        via: "governs",
        verdict: STALE_FACT,
        path: &["DEC-1", "npm:node@20", "package.json"],
        suggested: Some("npm:node@22"),
    }
    .play(&repo, |repo| repo.write("package.json", r#"{"engines": {"node": ">=22"}}"#).commit("Node 22"));
}

#[test]
fn database_replaced() {
    let repo = Repo::new();
    repo.record("ADR-1", "title: MySQL");
    Scenario {
        decision: "depends_on: ADR-1",
        change: ("db/7.sql", "-- Grounded-in: DEC-1\nSELECT 1;\n"),
        via: "marker",
        verdict: SUPERSEDED,
        path: THROUGH_ADR,
        suggested: Some("ADR-3"),
    }
    .play(&repo, |repo| {
        repo.record("ADR-2", "supersedes: ADR-1")
            .record("ADR-3", "supersedes: ADR-2")
            .commit("MariaDB, then PostgreSQL")
    });
}

#[test]
fn secrets_moved_to_a_vault() {
    let repo = Repo::new();
    repo.record("ADR-1", "title: Secrets in the environment");
    Scenario {
        decision: "depends_on: ADR-1\ngoverns: config/**",
        change: ("config/db.py", "HOST = 'db'\n"),
        via: "governs",
        verdict: SUPERSEDED,
        path: THROUGH_ADR,
        suggested: Some("ADR-2"),
    }
    .play(&repo, |repo| {
        repo.record("ADR-2", "supersedes: ADR-1\nforbids: 'environ\\[.*SECRET'").commit("Use a vault")
    });
    repo.write("jobs/a.py", "os.environ['DB_SECRET']\n")
        .staged(1)
        .has(json!({"verdict": "BLOCKED_FORBIDDEN", "decision": "ADR-2"}));
}

#[test]
fn feature_flag_removed_by_a_commit() {
    let repo = Repo::new();
    let flag = repo.write("flags.yml", "new-cart: true\n").commit("Add the flag");
    let premise = format!("commit:{}", &flag[..9]);
    Scenario {
        decision: &format!("depends_on: {premise}"),
        change: ("cart.js", "// DEC-1\n"),
        via: "citation",
        verdict: STALE_FACT,
        path: &["DEC-1", &premise, &flag[..9]],
        suggested: None,
    }
    .play(&repo, |repo| repo.git(&["revert", "--no-edit", &flag]));
}

#[test]
fn rate_limit_lowered() {
    let repo = Repo::new();
    repo.record("ADR-1", "facts: {F-rate: 100 a second, F-size: 1 MB}").record("DEC-2", "depends_on: F-size");
    Scenario {
        decision: "depends_on: F-rate",
        change: ("batch.rs", "// DEC-1 and DEC-2\n"),
        via: "citation",
        verdict: STALE_FACT,
        path: &["DEC-1", "F-rate"],
        suggested: Some("ADR-2"),
    }
    .play(&repo, |repo| repo.record("ADR-2", "supersedes: F-rate").commit("10 a second"));
}

#[test]
fn licence_header_changed() {
    let repo = Repo::new();
    repo.record("ADR-1", "title: MIT");
    Scenario {
        decision: "depends_on: ADR-1\ngoverns: '*.c'",
        change: ("src/a.c", "/* MIT */\n"),
        via: "governs",
        verdict: SUPERSEDED,
        path: THROUGH_ADR,
        suggested: None,
    }
    .play(&repo, |repo| repo.commit("Relicense\n\nSupersedes: ADR-1"));
}
