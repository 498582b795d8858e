//! Against a real FalkorDB with the limits of its image.

mod failures;
mod sequences;

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};

use crate::premises::{KINDS, change};
use crate::support::github::GitHub;
use crate::support::*;

pub fn url() -> String {
    std::env::var("CAVDAX_TEST_FALKORDB").expect("scripts/test starts a server and sets CAVDAX_TEST_FALKORDB")
}

/// A scratch folder whose repositories share one new graph.
pub fn team() -> Repo {
    Repo::new().env("CAVDAX_FALKORDB_URL", url())
}

fn graph(repo: &Repo) -> String {
    format!("cavdax-test{}", repo.at("").dir.file_name().unwrap().display())
}

pub fn join<'r>(repo: &'r Repo, name: &str) -> &'r Repo {
    repo.write("cavdax.toml", format!("repo = \"{name}\"\ngraph = \"{}\"\n", graph(repo)))
}

fn shop() -> Repo {
    let repo = team();
    join(&repo, "acme/shop")
        .record("ADR-1", "facts: {F-poll: Orders are polled}")
        .record("DEC-5", "depends_on: F-poll")
        .commit("Decide");
    repo
}

fn redis<T: redis::FromRedisValue>(words: &[&str]) -> T {
    redis::cmd(words[0])
        .arg(&words[1..])
        .query(&mut redis::Client::open(url()).unwrap().get_connection().unwrap())
        .unwrap()
}

/// The rows, with their values joined by spaces.
pub fn cypher(repo: &Repo, query: &str) -> Vec<String> {
    let reply: Vec<redis::Value> = redis(&["GRAPH.QUERY", &graph(repo), query]);
    let text = |value: &redis::Value| {
        redis::from_redis_value_ref::<Option<String>>(value).unwrap().unwrap_or_default()
    };
    let rows = reply.get(1).and_then(redis::Value::as_sequence).unwrap_or_default();
    rows.iter().map(|row| row.as_sequence().unwrap().iter().map(text).collect::<Vec<_>>().join(" ")).collect()
}

/// Runs a stored sample, one query on each line.
fn load(repo: &Repo, sample: &str) {
    sample.lines().filter(|line| !line.starts_with("//")).for_each(|query| drop(cypher(repo, query)));
}

/// Each record's, fact's and source's node and edges, without what depends on the order of the ingests.
fn contents(repo: &Repo) -> Vec<String> {
    let nodes = "MATCH (n) WHERE n.uid IS NOT NULL RETURN n.repo, n.id, n.uid, n.digest, n.status, n.is_stale, \
        n.verdict, n.cause, n.fall[0], n.fall[1], coalesce(n.extra, ''), \
        n.old IS NULL AND n.undo IS NULL AND n.gone IS NULL";
    let edges = "MATCH (a)-[edge]->(b) RETURN a.repo, a.id, type(edge), edge.links, b.repo, b.id";
    let mut rows = [cypher(repo, nodes), cypher(repo, edges)].concat();
    rows.sort();
    rows
}

/// Spares the wait for a dead holder's lease.
fn free_lease(repo: &Repo) {
    cypher(repo, "MATCH (graph:Cavdax) SET graph.holder = ''");
}

pub fn publish(repo: &Repo) -> serde_json::Value {
    repo.commit("Publish");
    repo.json(0, &["ingest"])
}

#[test]
#[ignore = "needs FalkorDB: scripts/test"]
fn statuses_are_computed_there_and_only_changes_are_sent() {
    let repo = shop();
    let title = "it's \"}) DETACH DELETE n // \\u0041 é";
    repo.record("DEC-6", &format!("title: {}\ndepends_on: npm:a@1", json!(title)))
        .write("package.json", r#"{"dependencies": {"a": "1"}}"#)
        .write("CODEOWNERS", "* @acme/all\n");
    publish(&repo);
    assert_eq!(cypher(&repo, "MATCH (d:Decision {id: 'DEC-6'}) RETURN d.title"), [title]);
    assert_eq!(
        cypher(&repo, "MATCH (f:Fact)-[:EXTRACTED_FROM]->(:Source {type: 'CODEOWNERS'}) RETURN f.claim"),
        ["* @acme/all"]
    );
    let again = repo.json(0, &["ingest"]);
    assert_eq!([&again["added"], &again["changed"], &again["removed"]], [0, 0, 0]);

    let dated = repo.env("GIT_COMMITTER_DATE", "2000000000 +0000");
    assert_eq!(
        publish(dated.supersede().write("package.json", r#"{"dependencies": {"a": "2"}}"#))["stale"],
        json!(["DEC-5", "DEC-6"])
    );
    let superseded = "MATCH (new:Source)-[:SUPERSEDES]->(old) RETURN new.type, old.id, old.status, old.superseded_at ORDER BY new.type";
    assert_eq!(
        cypher(&repo, superseded),
        ["ADR ADR-1", "COMMIT package.json", "PACKAGE_JSON package.json"]
            .map(|row| format!("{row} SUPERSEDED 2000000000000"))
    );
    assert_eq!(
        cypher(&repo, "MATCH (d:Decision) RETURN d.status ORDER BY d.id"),
        ["REPLACED_ARCHIVED", "VALID", "INVALIDATED_NEEDS_REVALIDATION", "INVALIDATED_NEEDS_REVALIDATION"]
    );
    assert_eq!(
        cypher(&repo, "MATCH (f:Fact {id: 'F-poll'}) RETURN f.is_stale, f.invalidated_at"),
        ["true 2000000000000"]
    );
    let path = |options: &[&str]| {
        column(&repo.json(1, &[&["status", "DEC-5", "DEC-6"], options].concat())["records"], "path")
            .as_array()
            .unwrap()
            .iter()
            .map(|path| column(path, "id"))
            .collect::<Vec<_>>()
    };
    assert_eq!(path(&["--published"]), path(&[]));

    assert_eq!(publish(repo.remove("adr/ADR-2.md"))["recovered"], json!(["ADR-1", "DEC-5"]));
    assert!(cypher(&repo, "MATCH (n {id: 'ADR-2'}) RETURN n.id").is_empty());
}

/// A URL that passes on `queries` queries, and then cuts the line as a killed process would.
fn cut_after(queries: usize) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, address) = (url(), listener.local_addr().unwrap());
    let server = redis::Client::open(url.as_str()).unwrap().get_connection_info().addr().to_string();
    let proxied = url.replace(&server, &address.to_string());
    std::thread::spawn(move || {
        let (mut client, mut server) = (listener.accept().unwrap().0, TcpStream::connect(server).unwrap());
        let (mut from, mut to) = (server.try_clone().unwrap(), client.try_clone().unwrap());
        [&client, &server].into_iter().for_each(|stream| stream.set_nodelay(true).unwrap());
        std::thread::spawn(move || std::io::copy(&mut from, &mut to));
        let (mut buffer, mut seen) = (vec![0; 1 << 16], 0);
        while let Ok(length @ 1..) = client.read(&mut buffer) {
            seen += String::from_utf8_lossy(&buffer[..length]).matches("\r\nGRAPH.").count();
            if seen > queries || server.write_all(&buffer[..length]).is_err() {
                break;
            }
        }
        client.shutdown(Shutdown::Both)
    });
    proxied
}

/// Returns whether it finished all the same.
fn ingest_killed_after(repo: &Repo, queries: usize) -> bool {
    repo.command(CAVDAX, &["ingest", "--falkordb", &cut_after(queries)]).output().unwrap().status.success()
}

#[test]
#[ignore = "needs FalkorDB: scripts/test"]
fn concurrent_ingests_cascade_across_repositories() {
    let team = team();
    let repos: Vec<Repo> = (0..5).map(|index| team.beside(&format!("r{index}"), &[])).collect();
    for (index, repo) in repos.iter().enumerate() {
        let keys = index
            .checked_sub(1)
            .map_or("status: deprecated".to_owned(), |earlier| format!("depends_on: acme/r{earlier}#ADR-1"));
        join(repo, &format!("acme/r{index}")).record("ADR-1", &keys).commit("Decide");
    }
    std::thread::scope(|scope| {
        repos.iter().chain(&repos).for_each(|repo| _ = scope.spawn(|| repo.run(0, &["ingest"])))
    });
    assert_eq!(
        repos[4].verdicts(&["--published"])["ADR-1"],
        (INVALIDATED.to_owned(), Some("acme/r0#ADR-1".to_owned()))
    );
    assert_eq!(cypher(&team, "MATCH (s:Source) RETURN count(s)"), ["5"]);
    assert_eq!(
        repos[2].json(0, &["impact", "ADR-1"])["elsewhere"],
        json!(["acme/r3#ADR-1", "acme/r4#ADR-1"])
    );
    assert_eq!(
        repos[4].write("a.js", "// acme/r0#ADR-1\n// acme/r0#ADR-9\n").staged(1).error_files(),
        json!(["a.js"])
    );
}

#[test]
#[ignore = "needs FalkorDB: scripts/test"]
fn an_unpublished_repository_is_never_approved_even_at_second_hand() {
    let repo = shop();
    repo.staged(0).has(json!({"rule": "unchecked"}));
    let platform = repo.beside("platform", &[]);
    publish(join(&platform, "acme/platform").record("ADR-1", "depends_on: acme/base#ADR-1"));
    repo.record("DEC-5", "depends_on: acme/platform#ADR-1").commit("Rest on the platform");
    assert_has(&repo.write("a.js", "// DEC-5\n").run(2, &["check"]).stderr, &["acme/base is not published"]);
    publish(join(&repo.beside("base", &[]), "acme/base").record("ADR-1", "title: A"));
    repo.check(0, &[]);
}

#[test]
#[ignore = "needs FalkorDB: scripts/test"]
fn a_read_only_user_is_blocked_by_what_only_the_server_knows() {
    let repo = shop();
    let fork = repo.git(&["rev-parse", "HEAD"]);
    repo.git(&["branch", "release"]);
    publish(
        repo.record("ADR-2", "supersedes: F-poll\nforbids: poll")
            .write("package.json", r#"{"dependencies": {"q": "1"}}"#)
            .record("DEC-6", "depends_on: npm:q@1\ngoverns: '*.js'"),
    );
    repo.git(&["switch", "-qc", "topic", &fork]);
    let user = graph(&repo);
    redis::<()>(&["ACL", "SETUSER", &user, "on", ">secret", "+GRAPH.RO_QUERY", &format!("~{user}")]);
    let address = url().rsplit(['/', '@']).next().unwrap().to_owned();
    let reader = repo.env("CAVDAX_FALKORDB_URL", format!("falkor://{user}:secret@{address}"));

    assert_eq!(
        reader.write("a.js", "// DEC-5\npoll();\n").staged(1).rules(),
        json!(["stale-grounding", "forbidden"])
    );
    let write = json!({"tool_name": "Write", "tool_input": {"file_path": "b.js", "content": "let b;"}});
    reader.exec(0, CAVDAX, &["hook", "pre-tool-use"], &write.to_string());
    reader.commit("Poll");
    reader.check(0, &["--base", "release"]);
    assert_has(&reader.run(2, &["ingest", "--force"]).stderr, &["does not let this user"]);
    let refused = repo.run(2, &["check", "--falkordb", &format!("redis://{user}:hunter2@{address}")]).stderr;
    redis::<()>(&["ACL", "DELUSER", &user]);
    assert!(refused.contains("refused the password") && !refused.contains("hunter2"), "{refused}");
}

#[test]
#[ignore = "needs FalkorDB: scripts/test"]
fn what_is_not_ours_to_overwrite_is_refused() {
    let repo = shop();
    cypher(&repo, "CREATE (:Person)");
    assert_has(&repo.run(2, &["ingest"]).stderr, &["was not written by cavdax"]);
    assert_eq!(cypher(&repo, "MATCH (n) DELETE n RETURN count(n)"), ["1"]);

    publish(repo.supersede());
    assert_has(&repo.cloned("shallow", &["--depth=1"]).run(2, &["ingest"]).stderr, &["shallow"]);
    repo.git(&["reset", "-q", "--hard", "HEAD~1"]);
    assert_has(&repo.run(2, &["ingest"]).stderr, &["does not descend", "--force"]);
    assert_eq!(repo.json(0, &["ingest", "--force"])["recovered"], json!(["ADR-1", "DEC-5"]));
    cypher(&repo, "MATCH (graph:Cavdax) SET graph.schema = 2");
    ["ingest", "check"]
        .into_iter()
        .for_each(|command| assert_has(&repo.run(2, &[command]).stderr, &["schema 2", "upgrade"]));
}

#[test]
#[ignore = "needs FalkorDB: scripts/test"]
fn no_record_is_dropped_past_the_row_limit() {
    let repo = shop();
    let log: String = (100..10_600)
        .map(|n| {
            format!(
                "## DEC-{n}: A\n\nDepends on: {}\n\n",
                if n < 200 {
                    format!("DEC-{}", if n == 100 { 5 } else { n - 1 })
                } else {
                    "ADR-1".to_owned()
                }
            )
        })
        .collect();
    publish(repo.write("DECISIONS.md", log).supersede());
    assert_eq!(
        repo.verdicts(&["--published"]).values().filter(|(verdict, _)| verdict == SUPERSEDED).count(),
        10_502
    );
    let deep =
        |options: &[&str]| repo.json(1, &[&["status", "DEC-199"], options].concat())["records"][0].take();
    let (there, here) = (deep(&["--published"]), deep(&[]));
    assert_eq!(
        (column(&there["path"], "id"), &there["path_length"]),
        (column(&here["path"], "id"), &json!(103))
    );
}

#[test]
fn a_server_that_is_down_or_silent_is_exit_2_without_its_password() {
    let (repo, silent) = (Repo::with_decisions(), TcpListener::bind("127.0.0.1:0").unwrap());
    let down = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for (url, why) in [
        (format!("rediss://:hunter2@{}", silent.local_addr().unwrap()), "does not answer"),
        (format!("redis://:hunter2@{down}"), "cannot be reached"),
        ("hunter2".to_owned(), "not understood"),
    ] {
        let error = repo.run(2, &["check", "--falkordb", &url]).stderr;
        assert!(error.contains(why) && !error.contains("hunter2"), "{error}");
        repo.check(0, &["--falkordb", &url, "--offline"]).has(json!({"rule": "unchecked"}));
    }
    let offers_offline = |command| {
        repo.run(2, &[command, "--falkordb", &format!("redis://{down}")]).stderr.contains("--offline")
    };
    repo.write("cavdax.toml", "repo = 'acme/shop'\n").commit("Name it");
    assert_eq!(["check", "ingest"].map(offers_offline), [true, false]);
}

#[test]
#[ignore = "needs FalkorDB: scripts/test"]
fn a_change_that_is_already_published_is_judged_the_same() {
    let repo = shop();
    publish(repo.supersede().record("DEC-6", "depends_on: ADR-1").record("ADR-3", "supersedes: ADR-99"));
    let report = repo.check(1, &["--base", "HEAD~1"]);
    assert_eq!(report.error_files(), json!(["adr/DEC-6.md", "adr/ADR-3.md"]));
    assert_eq!(report.0["invalidated"], json!(["DEC-5"]));
}

#[test]
#[ignore = "needs FalkorDB: scripts/test"]
fn every_kind_of_premise_is_published_as_it_is_checked() {
    let repo = shop();
    for (number, (premise, file, contents, ..)) in (10..).zip(KINDS) {
        repo.record(&format!("DEC-{number}"), &format!("depends_on: '{premise}'")).write(file, contents);
    }
    publish(&repo);
    for (number, (_, file, _, contents, _)) in (10..).zip(KINDS) {
        change(&repo, file, *contents);
        assert_eq!(publish(&repo)["stale"], json!([format!("DEC-{number}")]));
        assert_eq!(repo.verdicts(&["--published"]), repo.verdicts(&[]));
    }
}

#[test]
#[ignore = "needs FalkorDB: scripts/test"]
fn the_server_speaks_for_an_issue_that_was_not_asked_about() {
    let (github, repo) = (GitHub::start(), shop());
    github.data().issues.insert(1, "closed");
    repo.record("DEC-6", "depends_on: issue:acme/shop#1").record("DEC-7", "depends_on: issue:acme/shop#2");
    publish(&github.serving(&repo));
    assert_eq!(
        cypher(&repo, "MATCH (s:Source {type: 'ISSUE'}) RETURN s.id ORDER BY s.id"),
        ["acme/shop#1", "acme/shop#2"]
    );
    assert_eq!(repo.verdict("DEC-6"), STALE_FACT);
    repo.write("a.js", "// DEC-6\n// DEC-7\n")
        .staged(1)
        .has(json!({"rule": "unchecked", "file": "adr/DEC-7.md"}));
}

#[test]
#[ignore = "needs FalkorDB: scripts/test"]
fn search_finds_another_repositorys_published_records() {
    let repo = shop();
    publish(repo.record("ADR-3", "title: Cache the tiles"));
    let other = repo.beside("other", &[]);
    assert_eq!(
        column(&join(&other, "acme/other").json(0, &["search", "tiles"])["records"], "id"),
        json!(["acme/shop#ADR-3"])
    );
}

#[test]
#[ignore = "needs FalkorDB: scripts/test"]
fn a_graph_of_format_1_opens_and_takes_the_next_ingest() {
    let repo = shop();
    load(&repo, include_str!("samples/graph-1.cypher"));
    repo.supersede()
        .record("DEC-6", "depends_on: npm:a@1")
        .write("package.json", r#"{"dependencies": {"a": "1"}}"#)
        .commit("As published");
    assert_eq!(repo.verdicts(&["--published"]), repo.verdicts(&[]));

    repo.record("DEC-5", "depends_on: path:package.json")
        .write("package.json", r#"{"dependencies": {"a": "2"}}"#)
        .commit("Move on");
    let ingested = repo.json(0, &["ingest", "--force"]);
    assert_eq!([&ingested["stale"], &ingested["recovered"]], [&json!(["DEC-6"]), &json!(["DEC-5"])]);
    assert_eq!(repo.verdicts(&["--published"]), repo.verdicts(&[]));
    assert_eq!(cypher(&repo, "MATCH (d:Decision) RETURN count(d)"), ["4"]);
}

#[test]
#[ignore = "needs FalkorDB: scripts/test"]
fn a_review_clears_what_happened_to_another_repositorys_record_and_not_what_that_inherits() {
    let platform = shop();
    platform.record("ADR-3", "depends_on: ADR-1").record("ADR-4", "status: deprecated");
    publish(&platform);
    let service = platform.beside("service", &[]);
    let review = |id: &str, cause: &str| {
        format!("[{id}]\nreviewed = [{{ cause = 'acme/shop#{cause}', reason = 'fine' }}]\n")
    };
    join(&service, "acme/service")
        .record("ADR-7", "depends_on: acme/shop#ADR-3")
        .record("ADR-8", "depends_on: acme/shop#ADR-4");
    service.write(
        "cavdax-records.toml",
        format!("format = 1\n{}{}", review("ADR-7", "ADR-3"), review("ADR-8", "ADR-4")),
    );
    publish(&service);
    publish(platform.supersede());

    let verdicts = service.verdicts(&["--published"]);
    assert_eq!([&*verdicts["ADR-7"].0, &*verdicts["ADR-8"].0], [SUPERSEDED, "APPROVED"]);
    assert_eq!(verdicts, service.verdicts(&[]));

    publish(platform.remove("adr/ADR-4.md"));
    let verdicts = service.verdicts(&["--published"]);
    assert_eq!(verdicts["ADR-8"].0, "BLOCKED_NO_GROUNDING");
    assert_eq!(verdicts, service.verdicts(&[]));
}

#[test]
#[ignore = "needs FalkorDB: scripts/test"]
fn a_branch_neither_replaces_what_is_published_nor_hides_behind_it() {
    let repo = shop();
    publish(&repo);
    repo.git(&["switch", "-qc", "topic"]);
    repo.run(0, &["ingest"]);
    repo.remove("adr/ADR-1.md").write("a.js", "// DEC-5\n");
    repo.staged(1).has(json!({"file": "a.js", "verdict": "BLOCKED_NO_GROUNDING"}));

    repo.commit("Drop the ground");
    assert_has(&repo.run(2, &["ingest"]).stderr, &["topic", "--any-branch"]);
    assert_eq!(repo.json(0, &["ingest", "--any-branch"])["stale"], json!(["DEC-5"]));
}

#[test]
#[ignore = "needs FalkorDB: scripts/test"]
fn neither_a_fork_nor_a_detached_commit_replaces_what_is_published() {
    let repo = shop();
    repo.git(&["remote", "add", "origin", "https://git.example/acme/shop"]);
    publish(&repo);
    repo.git(&["switch", "-q", "--detach"]);
    repo.run(0, &["ingest"]);
    repo.supersede().commit("Not merged");
    assert_has(&repo.run(2, &["ingest"]).stderr, &["HEAD has commits that are not on main"]);
    repo.git(&["switch", "-qC", "main"]);
    repo.git(&["remote", "set-url", "origin", "https://git.example/copy/store"]);
    assert_has(&repo.run(2, &["ingest", "--any-branch"]).stderr, &["a clone of copy/store", "--force"]);
    repo.run(0, &["ingest", "--force"]);
    repo.run(0, &["ingest"]);
}

#[test]
#[ignore = "needs FalkorDB: scripts/test"]
fn a_renamed_repository_is_noticed_and_its_old_name_can_be_unpublished() {
    let platform = shop();
    publish(&platform);
    let service = platform.beside("service", &[]);
    publish(join(&service, "acme/service").record("DEC-1", "depends_on: acme/shop#ADR-1"));
    assert_eq!(publish(join(&platform, "acme/store"))["former_names"], json!(["acme/shop"]));
    service.write("a.js", "// DEC-1\n").staged(0);

    assert_has(
        &platform.run(2, &["unpublish", "acme/shoe"]).stderr,
        &["acme/service, acme/shop, acme/store"],
    );
    platform.run(0, &["unpublish", "acme/shop"]);
    assert_eq!(cypher(&platform, "MATCH (n {repo: 'acme/shop'}) RETURN count(n)"), ["0"]);
    assert_has(&service.run(2, &["check", "--staged"]).stderr, &["acme/shop"]);
    assert_has(&service.run(2, &["status", "--published", "DEC-1"]).stderr, &["acme/shop"]);
    assert_eq!(publish(&platform)["former_names"], json!([]));
    publish(join(&platform, "acme/shop"));
    service.staged(0);
}

#[test]
#[ignore = "needs FalkorDB: scripts/test"]
fn directives_that_only_go_round_between_repositories_reach_no_fact() {
    const NO_GROUNDING: &str = "BLOCKED_NO_GROUNDING";
    let shop = shop();
    let depot = shop.beside("depot", &[]);
    publish(&shop);
    publish(join(&depot, "acme/depot").record("DEC-1", "depends_on: acme/shop#DEC-5"));

    // The change that closes the circle is told, before anything is published.
    shop.record("DEC-5", "depends_on: [acme/depot#DEC-1, F-poll]").write("a.js", "// DEC-5\n").staged(0);
    let closing = shop.record("DEC-5", "depends_on: acme/depot#DEC-1").staged(1);
    closing.has(json!({"file": "a.js", "verdict": NO_GROUNDING, "reason": "reaches no fact"}));

    assert_eq!(publish(&shop)["stale"], json!(["DEC-5", "acme/depot#DEC-1"]));
    assert_eq!(publish(&depot)["recovered"], json!([]));
    assert_eq!(depot.verdicts(&["--published"])["DEC-1"].0, NO_GROUNDING);
    depot.write("b.js", "// DEC-1\n").staged(1).has(json!({"file": "b.js", "verdict": NO_GROUNDING}));

    shop.record("DEC-5", "depends_on: [acme/depot#DEC-1, F-poll]");
    assert_eq!(publish(&shop)["recovered"], json!(["DEC-5", "acme/depot#DEC-1"]));
    depot.staged(0);
}
