//! Sentinel and Cluster, as real processes on loopback.

use std::net::TcpListener;
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::support::*;

struct Redis {
    port: u16,
    process: Child,
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

#[track_caller]
fn wait_until(mut is_so: impl FnMut() -> bool) {
    let polls = std::iter::repeat_with(|| std::thread::sleep(Duration::from_millis(5))).take(24_000);
    assert!(polls.into_iter().any(|()| is_so()), "it never happened");
}

impl Redis {
    fn start(repo: &Repo, settings: &str, options: &[&str]) -> Self {
        let port = free_port();
        let folder = repo.at(&format!("redis-{port}"));
        folder.write("redis.conf", format!("bind 127.0.0.1\nport {port}\n{settings}\n"));
        let program = std::env::var("CAVDAX_TEST_REDIS").expect("scripts/test sets CAVDAX_TEST_REDIS");
        let process = folder
            .command(&program, &[&["redis.conf"], options].concat())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let redis = Self { port, process };
        wait_until(|| redis.says(&["PING"], "PONG"));
        redis
    }

    fn with_falkordb(repo: &Repo, settings: &str) -> Self {
        let module = std::env::var("CAVDAX_TEST_MODULE").expect("scripts/test sets CAVDAX_TEST_MODULE");
        Self::start(
            repo,
            &format!("save \"\"\nrepl-diskless-sync-delay 0\nloadmodule \"{module}\"\n{settings}"),
            &[],
        )
    }

    /// Whether the answer, or the error, holds `text`.
    fn says(&self, words: &[&str], text: &str) -> bool {
        let client = redis::Client::open(("127.0.0.1", self.port)).unwrap();
        let answer = client
            .get_connection()
            .and_then(|mut link| redis::cmd(words[0]).arg(&words[1..]).query::<redis::Value>(&mut link));
        format!("{answer:?}").contains(text)
    }

    fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }
}

impl Drop for Redis {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn shop() -> Repo {
    let repo = Repo::with_decisions();
    repo.write("cavdax.toml", "repo = \"acme/shop\"\n").commit("Name it");
    repo
}

/// Publishes, then kills the primary halfway through a second and larger ingest.
fn ingest_through_a_failover(repo: &Repo, primary: Redis) {
    repo.run(0, &["ingest"]);
    for number in 100..3100 {
        repo.record(&format!("DEC-{number}"), "depends_on: F-poll");
    }
    repo.supersede().commit("Many more");
    let mut ingest = repo.command(CAVDAX, &["ingest"]);
    let ingest = ingest.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let nodes = "MATCH (d:Decision) RETURN CASE WHEN count(d) > 1000 THEN 'loading' END AS state";
    wait_until(|| primary.says(&["GRAPH.RO_QUERY", "cavdax", nodes], "loading"));
    drop(primary);
    let output = ingest.wait_with_output().unwrap();
    assert_has(&String::from_utf8_lossy(&output.stderr), &["starting again after a failover"]);
    assert!(output.status.success());
}

#[test]
#[ignore = "needs FalkorDB: scripts/test"]
fn an_ingest_follows_a_sentinel_through_a_failover() {
    let repo = shop();
    let primary = Redis::with_falkordb(&repo, "");
    let replica = Redis::with_falkordb(&repo, &format!("replicaof 127.0.0.1 {}", primary.port));
    wait_until(|| replica.says(&["INFO", "replication"], "master_link_status:up"));
    let watch = format!(
        "sentinel monitor graphs 127.0.0.1 {} 1\nsentinel down-after-milliseconds graphs 2000\nsentinel monitor other 127.0.0.1 {} 1",
        primary.port,
        free_port()
    );
    let sentinel = Redis::start(&repo, &watch, &["--sentinel"]);
    wait_until(|| sentinel.says(&["SENTINEL", "REPLICAS", "graphs"], "\"ok\""));
    assert_has(&repo.run(2, &["ingest", "--falkordb", &sentinel.url()]).stderr, &["graphs", "?service=NAME"]);

    // The first host is down.
    let url = format!("redis://127.0.0.1:{},127.0.0.1:{}?service=graphs", free_port(), sentinel.port);
    let team = repo.env("CAVDAX_FALKORDB_URL", url);
    ingest_through_a_failover(&team, primary);
    assert_eq!(team.verdicts(&["--published"]), repo.verdicts(&[]));
}

#[test]
#[ignore = "needs FalkorDB: scripts/test"]
fn an_ingest_follows_a_clusters_redirects_through_a_failover() {
    let repo = shop();
    let buses = [(); 4].map(|()| free_port().to_string());
    let [first, second, owner, replica] = buses.each_ref().map(|bus| {
        Redis::with_falkordb(
            &repo,
            &format!("cluster-enabled yes\ncluster-port {bus}\ncluster-node-timeout 2000"),
        )
    });
    // The graph's key is in the slots of `owner`. The two other primaries are the majority that elects its replica.
    for (node, slots) in [(&first, ["0", "0"]), (&second, ["1", "1"]), (&owner, ["2", "16383"])] {
        assert!(node.says(&["CLUSTER", "ADDSLOTSRANGE", slots[0], slots[1]], "Ok(ok)"));
    }
    for node in [&second, &owner, &replica] {
        assert!(node.says(&["CLUSTER", "MEET", "127.0.0.1", &first.port.to_string(), &buses[0]], "Ok(ok)"));
    }
    let owner_id: String =
        redis::cmd("CLUSTER").arg("MYID").query(&mut redis::Client::open(owner.url()).unwrap()).unwrap();
    wait_until(|| replica.says(&["CLUSTER", "REPLICATE", &owner_id], "Ok(ok)"));
    wait_until(|| replica.says(&["INFO", "replication"], "master_link_status:up"));
    for node in [&first, &second, &owner] {
        wait_until(|| {
            node.says(&["CLUSTER", "INFO"], "cluster_state:ok") && node.says(&["CLUSTER", "NODES"], "slave")
        });
    }

    let team = repo.env("CAVDAX_FALKORDB_URL", first.url());
    ingest_through_a_failover(&team, owner);
    assert_eq!(team.verdicts(&["--published"]), repo.verdicts(&[]));
}
