//! `why`, `impact` and `search`.

use crate::support::*;

#[test]
fn why_reads_the_history_again_once_head_has_moved() {
    let repo = Repo::with_decisions();
    repo.write("a.js", "a\n").commit("Add");
    repo.record("ADR-7", "title: Log as JSON");
    let first = |subject| repo.json(0, &["why", subject])["records"][0].clone();
    assert!(first("a.js").is_null() && first("ADR-7")["origin"].is_null());
    let commit = repo.write("a.js", "b\n").commit("Log\n\nGrounded-in: ADR-7");
    for _ in 0..2 {
        let record = first("a.js");
        assert_eq!((&record["id"], &record["origin"]["commit"]), (&json!("ADR-7"), &json!(commit[..7])));
    }
}

#[test]
fn why_gives_grounds_ancestry_owners_and_origins() {
    let repo = Repo::with_stale_decision();
    let origin = repo
        .record("DEC-6", "depends_on: ADR-2\ngoverns: src/**")
        .write("CODEOWNERS", "* @acme/all\n")
        .commit("Govern src (#41)");
    repo.write("src/a.js", "// DEC-5\n");
    let why = repo.at("repo/src").json(0, &["why", "a.js"]);
    assert_eq!(column(&why["records"], "id"), json!(["DEC-5", "DEC-6", "ADR-2", "ADR-1"]));
    assert_eq!((&why["owners"], &why["records"][0]["verdict"]), (&json!(["@acme/all"]), &json!(SUPERSEDED)));
    assert_eq!(
        (&why["records"][1]["origin"]["commit"], &why["records"][1]["origin"]["pull_request"]),
        (&json!(origin[..7]), &json!(41))
    );
    assert_eq!(column(&repo.json(0, &["why", "DEC-6"])["records"], "id"), json!(["DEC-6", "ADR-2"]));
    repo.run(2, &["why", "nothing"]);
}

#[test]
fn impact_of_an_upgrade_spares_what_survives_it() {
    let repo = Repo::new();
    repo.write("package.json", r#"{"dependencies": {"express": "^4.18.0"}}"#).write("a.css", "/* DEC-5 */\n");
    for (id, premise) in [
        ("DEC-1", "npm:express@4"),
        ("DEC-2", "npm:express@^4.17"),
        ("DEC-3", "npm:express"),
        ("DEC-4", "npm:express@>=4"),
        ("DEC-5", "DEC-1"),
    ] {
        repo.record(id, &format!("depends_on: {premise}"));
    }
    let impact = repo.json(0, &["impact", "npm:express@4"]);
    assert_eq!(
        (&impact["decisions"], column(&impact["code"], "file")),
        (&json!(["DEC-1", "DEC-2", "DEC-5"]), json!(["a.css"]))
    );
    assert_eq!(items(&repo.json(0, &["impact", "npm:express"])["decisions"]).len(), 5);
}

#[test]
fn search_never_offers_a_retired_decision() {
    let repo = Repo::with_stale_decision();
    repo.record("ADR-3", "title: Polling of printers\nstatus: deprecated").record("ADR-4", "title: Backups");
    let found = repo.json(0, &["search", "polling"]);
    let mut ids: Vec<String> = items(&found["records"])
        .iter()
        .map(|record| format!("{} {} {}", record["id"], record["replaces"], record["cause"]))
        .collect();
    ids.sort();
    assert_eq!(ids, [r#""ADR-2" ["ADR-1"] null"#, r#""DEC-5" [] "ADR-1""#]);
    assert_eq!(found["retired"], json!(["ADR-3"]));
    repo.record("ADR-6", "title: Restores for ADR-4, as ADR-4 asks");
    assert_eq!(repo.json(0, &["search", "ADR-4"])["records"][0]["id"], "ADR-4");
}

#[test]
fn why_lists_the_nearest_of_a_deep_ancestry_and_counts_the_rest() {
    let repo = Repo::new();
    repo.record("ADR-1", "title: First");
    for number in 2..=1200 {
        repo.record(&format!("ADR-{number}"), &format!("depends_on: ADR-{}", number - 1));
    }
    let why = repo.json(0, &["why", "ADR-1200"]);
    assert_eq!((why["records"].as_array().unwrap().len(), &why["record_count"]), (1000, &json!(1200)));
    assert_eq!(why["records"][999]["id"], "ADR-201");
    assert_has(&repo.run(0, &["why", "ADR-1200"]).stdout, &["1200 decisions", "1170 more"]);
}

#[test]
fn status_shows_every_record_of_a_number_and_explain_takes_a_verdict() {
    let repo = Repo::new();
    repo.write("adr/0001-tea.md", "# Tea\n").write("adr/0001-coffee.md", "# Coffee\n");
    assert_has(&repo.run(0, &["status", "ADR-1"]).stdout, &["Tea", "Coffee"]);
    assert!(repo.run(0, &["explain", SUPERSEDED]).stdout.starts_with("stale-grounding"));
}

#[test]
fn search_finds_a_name_in_any_case() {
    let repo = Repo::new();
    repo.write("adr/0001-store.md", "# 1. Store\n\n## Decision\n\nIt is local. Tiles are kept in SQLite.\n")
        .write(
            "adr/0002-serve.md",
            "# 2. Serve\n\n## Decision\n\nIt is remote. Tiles are sent by graphql.\n",
        );
    for (words, id) in
        [("sqlite", "ADR-0001"), ("SQLite", "ADR-0001"), ("SQLITE", "ADR-0001"), ("GraphQL", "ADR-0002")]
    {
        let found = &repo.json(0, &["search", words])["records"];
        assert_eq!(column(found, "id"), json!([id]), "{words}");
        assert_has(found[0]["sentence"]["quote"].as_str().unwrap(), &["Tiles are"]);
    }
}

#[test]
fn impact_promises_no_drift_from_a_package_that_nothing_declares_and_helps_with_a_path() {
    let repo = Repo::new();
    repo.write("adr/0001-queue.md", "# 1. Queue\n\n## Decision\n\nWe will use Sidekiq for jobs.\n");
    let would_drift = || repo.json(0, &["impact", "gem:sidekiq"])["would_drift"].clone();
    repo.write("Gemfile", "gem 'our_sidekiq'\n").write("app/job.rb", "run\n").commit("Decide");
    assert_eq!(would_drift(), json!([]));
    repo.write("Gemfile", "gem 'sidekiq'\n");
    assert_eq!(would_drift(), json!(["ADR-0001"]));
    assert_has(&repo.run(2, &["impact", "app"]).stderr, &["did you mean path:app?"]);
}

#[test]
fn search_quotes_the_sentence_that_matches() {
    let text = "# Shipping\n\n## Context\n\nParcels get lost.\n\n## Decision\n\nWe send every order by rail. \
        Parcels are tracked by their barcode.\n\n## Alternatives\n\nSend them by drone.\n";
    let repo = Repo::new();
    repo.write("adr/0001-ship.md", text).write("cavdax.toml", "[repos]\n'acme/depot' = '../depot'\n");
    repo.beside("depot", &[]).write("adr/0001-store.md", "# Storage\n\nPallets stay dry.\n").commit("Decide");
    for (words, line, quote, aside) in [
        ("parcel", 9, "Parcels are tracked by their barcode.", false),
        ("lost parcels", 5, "Parcels get lost.", false),
        ("drones", 13, "Send them by drone.", true),
        ("shipping", 9, "We send every order by rail.", false),
        ("pallet", 3, "Pallets stay dry.", false),
    ] {
        let found = repo.json(0, &["search", words]);
        assert_eq!(found["records"][0]["sentence"], json!({"line": line, "quote": quote, "aside": aside}));
    }
    assert_eq!(
        repo.run(0, &["search", "drones"]).stdout,
        "ADR-0001  Shipping\n    “Send them by drone.”\n    adr/0001-ship.md:13  among its options or examples\n"
    );
}
