//! The Action's scripts, on made-up events and a checkout one commit deep.

use serde_json::Value;

use crate::github::open_pull_request;
use crate::support::github::GitHub;
use crate::support::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// What actions/checkout and the runner would give the steps.
fn job(origin: &Repo, github: &GitHub, event: &str, reference: &str, payload: &Value) -> Repo {
    let sha = origin.git(&["rev-parse", reference]);
    let _ = std::fs::remove_dir_all(origin.at("checkout").dir);
    let checkout = origin.beside("checkout", &[]);
    checkout.git(&["remote", "add", "origin", &format!("file://{}", origin.dir.display())]);
    checkout.git(&["fetch", "-q", "--depth=1", "origin", reference]);
    checkout.git(&["checkout", "-q", "--detach", &sha]);
    let inputs = [
        ("INPUT_FALKORDB_URL", "none"),
        ("INPUT_INGEST", "default-branch"),
        ("INPUT_COMMENT", "true"),
        ("INPUT_STRICT", "false"),
        ("WITHOUT_SECRETS", "false"),
    ];
    let runner = [
        ("GITHUB_SHA", &*sha),
        ("GITHUB_REF", reference),
        ("DEFAULT_BRANCH", "main"),
        ("PUSHED_FROM", payload["before"].as_str().unwrap_or_default()),
        ("GITHUB_OUTPUT", "../output"),
        ("RUNNER_TEMP", ".."),
    ];
    inputs
        .into_iter()
        .chain(runner)
        .fold(github.job(&checkout, event, payload), |job, (name, value)| job.env(name, value))
}

/// Returns the log and the outputs.
#[track_caller]
fn gate(job: &Repo, code: i32) -> String {
    job.write("../output", "").exec(code, "bash", &[&format!("{ROOT}/scripts/action/gate")], "").stdout
        + &job.read("../output")
}

fn push(before: &str, after: &str, branch: &str) -> Value {
    json!({"ref": format!("refs/heads/{branch}"), "before": before, "after": after, "repository": {"default_branch": "main"}})
}

#[test]
fn a_pull_request_with_and_without_secrets() {
    let (origin, github) = (Repo::with_stale_decision(), GitHub::start());
    let pull = open_pull_request(&origin);
    origin.git(&["switch", "-q", "--detach", "main"]);
    origin.git(&["merge", "-q", "--no-ff", "--no-edit", "topic"]);
    origin.git(&["update-ref", "refs/pull/7/merge", "HEAD"]);
    let job = job(&origin, &github, "pull_request", "refs/pull/7/merge", &json!({"pull_request": pull}));
    assert_has(
        &gate(&job, 1),
        &["::error file=a.js,line=1,col=4,endColumn=9,", &format!("verdict={SUPERSEDED}\ncount=1\n")],
    );
    assert_eq!(github.data().comments.len(), 1);

    let no_url = job.env("INPUT_FALKORDB_URL", "");
    assert_has(&gate(&no_url, 2), &["is empty", "verdict=UNCHECKED"]);
    assert_has(&gate(&no_url.env("WITHOUT_SECRETS", true), 1), &["runs offline", "was not consulted"]);
}

#[test]
fn the_waiver_of_a_pull_request_holds_in_the_queue_and_on_main() {
    let (origin, github) = (Repo::with_stale_decision(), GitHub::start());
    let mut pull = open_pull_request(&origin);
    let (base, head) = (origin.git(&["rev-parse", "main"]), origin.git(&["rev-parse", "topic"]));
    origin.git(&["branch", "-f", "main", "topic"]);
    let group = json!({"merge_group": {"base_sha": base, "head_sha": head, "base_ref": "refs/heads/main", "head_ref": format!("refs/heads/gh-readonly-queue/main/pr-7-{base}")}});
    for (body, merged_at, codes) in [
        ("", json!("2031-04-02"), [1, 1]),
        ("cavdax:allow DEC-5 outage", json!(null), [0, 1]),
        ("cavdax:allow DEC-5 outage", json!("2031-04-02"), [0, 0]),
    ] {
        (pull["body"], pull["merged_at"]) = (json!(body), merged_at);
        github.data().pull = pull.clone();
        gate(&job(&origin, &github, "merge_group", "refs/heads/topic", &group), codes[0]);
        gate(&job(&origin, &github, "push", "refs/heads/main", &push(&base, &head, "main")), codes[1]);
    }
}

#[test]
fn a_new_branch_and_a_force_push_are_compared_with_the_default_branch() {
    let (origin, github) = (Repo::with_stale_decision(), GitHub::start());
    origin.write("old.js", "// DEC-5\n").commit("Old debt");
    open_pull_request(&origin);
    for before in ["0".repeat(40), "1".repeat(40)] {
        let payload = push(&before, &origin.git(&["rev-parse", "topic"]), "topic");
        assert_has(
            &gate(&job(&origin, &github, "push", "refs/heads/topic", &payload), 1),
            &["file=a.js", "count=1\n"],
        );
    }
}

#[test]
#[ignore = "needs FalkorDB: scripts/test"]
fn only_a_push_to_the_default_branch_is_published() {
    let (origin, github) = (crate::falkor::team().beside("origin", &[]), GitHub::start());
    let first = crate::falkor::join(&origin, "acme/shop").record("ADR-1", "title: A").commit("Start");
    let second = origin.supersede().commit("Supersede");
    origin.git(&["branch", "topic"]);
    for (branch, code) in [("topic", 2), ("main", 0)] {
        let job =
            job(&origin, &github, "push", &format!("refs/heads/{branch}"), &push(&first, &second, branch));
        gate(&job.env("CAVDAX_FALKORDB_URL", "").env("INPUT_FALKORDB_URL", crate::falkor::url()), 0);
        origin.run(code, &["status", "--published"]);
    }
}

#[test]
fn a_release_is_used_only_if_its_checksum_matches() {
    let runner = Repo::new();
    let asset = "acme/cavdax/releases/download/v1/cavdax-x86_64-unknown-linux-gnu.tar.gz";
    runner.write("cavdax", "binary").write(asset, "").exec(
        0,
        "sh",
        &["-c", &format!("tar -czf {asset} cavdax && shasum -a 256 {asset} >{asset}.sha256")],
        "",
    );
    let settings = [
        ("RUNNER_OS", "Linux"),
        ("RUNNER_ARCH", "X64"),
        ("ACTION_REPOSITORY", "acme/cavdax"),
        ("GITHUB_ACTION_PATH", ROOT),
    ];
    let runner = settings.into_iter().fold(runner, |runner, (name, value)| runner.env(name, value));
    let runner = runner
        .env("GITHUB_SERVER_URL", format!("file://{}", runner.dir.display()))
        .env("GITHUB_OUTPUT", runner.dir.join("output").display());
    let download = |code, reference, temp: &str| {
        runner.env("ACTION_REF", reference).env("RUNNER_TEMP", runner.dir.join(temp).display()).exec(
            code,
            "bash",
            &[&format!("{ROOT}/scripts/action/download")],
            "",
        )
    };

    download(0, "v1", "a");
    assert!(runner.read("a/cavdax/bin/cavdax") == "binary" && !runner.has("output"));
    download(0, "v2", "b");
    assert_has(&runner.read("output"), &["source="]);
    runner.write(asset, "tampered");
    assert_has(&download(2, "v1", "c").stdout, &["does not match its SHA-256"]);
}
