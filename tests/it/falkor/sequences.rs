//! The cascade in Cypher against the one in process, over seeded histories of three repositories.

use std::collections::BTreeMap;

use super::{contents, free_lease, graph, ingest_killed_after, join, redis, team};
use crate::premises::{KINDS, change};
use crate::support::github::GitHub;
use crate::support::*;

const RECORDS: usize = 24;
const ROUNDS: usize = 7;
/// The repository that is unpublished now and then.
const LEAVER: usize = 2;

/// With `KINDS`, an issue and a commit, these are every kind: a premise, its file, and the text that holds and breaks it.
const MORE_KINDS: [(&str, &str, &str, Option<&str>); 3] = [
    ("npm:a@1", "package.json", r#"{"dependencies": {"a": "1"}}"#, Some(r#"{"dependencies": {"a": "2"}}"#)),
    ("cargo:a@1", "Cargo.toml", "[dependencies]\na = \"1\"\n", Some("[dependencies]\na = \"2\"\n")),
    ("owner:src/=@acme/a", "CODEOWNERS", "src/ @acme/a\n", Some("src/ @acme/b\n")),
];

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 += 1 << 32;
        (xxhash_rust::xxh3::xxh3_64(&self.0.to_le_bytes()) % limit as u64) as usize
    }

    fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }
}

/// Record `n` lives in repository `n % 3`.
struct History {
    random: Random,
    repos: [Repo; 3],
    /// The same records in one repository, checked with no server.
    union: Repo,
    github: GitHub,
    premises: Vec<String>,
    /// Of each record, its keys in the union; `None` while it is deleted.
    records: Vec<Option<String>>,
    /// Of each repository and the union, the commit to revert to flip the `commit:` premise.
    to_revert: [String; 4],
    /// Of each record, what it rests on and which of those it has reviewed: as its repository writes it, and as the union does.
    grounds: Vec<Vec<(String, String)>>,
    reviewed: Vec<Vec<(String, String)>>,
}

fn id(n: usize) -> String {
    format!("{}-{n}", if is_directive(n) { "DEC" } else { "ADR" })
}

fn is_directive(n: usize) -> bool {
    n % 4 == 3
}

fn facts(n: usize) -> String {
    if is_directive(n) { String::new() } else { format!("facts: {{F-x{n}: claim}}\n") }
}

fn file_premises() -> Vec<(&'static str, &'static str, &'static str, Option<&'static str>)> {
    let kinds = KINDS.iter().map(|(premise, file, holds, breaks, _)| (*premise, *file, *holds, *breaks));
    kinds.chain(MORE_KINDS).collect()
}

impl History {
    fn start(seed: u64) -> Self {
        let github = GitHub::start();
        github.data().issues.insert(1, "open");
        let team = github.serving(&team());
        file_premises().iter().for_each(|(_, file, holds, _)| _ = team.write(file, holds));
        let root = team.write("README", "").commit("Start");
        let repos = [0, 1, 2].map(|index| {
            let repo = team.cloned(&format!("r{index}"), &[]);
            repo.git(&["remote", "remove", "origin"]);
            join(&repo, &format!("acme/r{index}")).clone()
        });
        let premises = file_premises().into_iter().map(|(premise, ..)| premise.to_owned());
        Self {
            random: Random(seed),
            repos,
            union: team.env("CAVDAX_FALKORDB_URL", ""),
            github,
            premises: premises.chain(["issue:acme/shop#1".to_owned(), format!("commit:{root}")]).collect(),
            records: vec![None; RECORDS],
            grounds: vec![Vec::new(); RECORDS],
            reviewed: vec![Vec::new(); RECORDS],
            to_revert: [(); 4].map(|()| root.clone()),
        }
    }

    /// One thing for record `n` to rest on: as its repository writes it, and as the union does.
    fn ground(&mut self, n: usize) -> (String, String) {
        if self.random.one_in(3) {
            let premise = &self.premises[self.random.below(self.premises.len())];
            return (premise.clone(), premise.clone());
        }
        // Mostly the records just before it, so that chains run deep.
        let to = if is_directive(n) && self.random.one_in(2) {
            // Directives often name each other, so that some only go round.
            4 * self.random.below(RECORDS / 4) + 3
        } else if self.random.one_in(4) {
            self.random.below(RECORDS)
        } else {
            n.saturating_sub(1 + self.random.below(3))
        };
        let name = if self.random.one_in(3) && !is_directive(to) { format!("F-x{to}") } else { id(to) };
        if to % 3 == n % 3 {
            return (name.clone(), name);
        }
        (format!("acme/r{}#{name}", to % 3), name)
    }

    fn rewrite(&mut self, n: usize) {
        let status =
            ["superseded", "deprecated", "proposed"].get(self.random.below(30)).unwrap_or(&"accepted");
        let mut keys = format!("status: {status}\n{}", facts(n));
        if n >= 6 && self.random.one_in(10) {
            let is_whole = is_directive(n - 6) || self.random.one_in(2);
            keys += &format!("supersedes: {}\n", if is_whole { id(n - 6) } else { format!("F-x{}", n - 6) });
        }
        let (own, in_union): (Vec<_>, Vec<_>) = (0..=self.random.below(2)).map(|_| self.ground(n)).unzip();
        self.repos[n % 3].record(&id(n), &format!("{keys}depends_on: {}", json!(own)));
        self.grounds[n] = own.into_iter().zip(in_union.clone()).collect();
        self.records[n] = Some(format!("{keys}depends_on: {}", json!(in_union)));
    }

    fn delete(&mut self, n: usize) {
        if self.records[n].take().is_some() {
            self.repos[n % 3].remove(&format!("adr/{}.md", id(n)));
        }
    }

    /// Reviews some grounds, of which some hold and so are reviewed too early. Only its own repository can date what
    /// happened to a record, so another's is reviewed only once it has fallen.
    fn review(&mut self) {
        let verdicts = self.union.verdicts(&[]);
        for n in 0..RECORDS {
            let has_fallen =
                |id: &String| verdicts.get(id).is_some_and(|(_, cause)| cause.as_ref() == Some(id));
            // A circle may pass through other repositories, and then its own cannot date the review.
            let goes_round = |id: &String| has_fallen(id) && verdicts[id].0 == "BLOCKED_NO_GROUNDING";
            let mut grounds = self.grounds[n].clone();
            grounds.retain(|(own, in_union)| {
                self.records[n].is_some()
                    && (!own.contains('#') || (has_fallen(in_union) && own != in_union))
                    && self.random.one_in(3)
                    && !goes_round(own)
            });
            self.reviewed[n].retain(|ground| self.grounds[n].contains(ground) && self.records[n].is_some());
            self.reviewed[n].extend(grounds);
            // A record's review covers its facts only within one repository. Another's fact takes an entry of its own.
            let has_its_fact =
                |own: &str| self.grounds[n].iter().any(|(other, _)| *other == own.replace("#ADR-", "#F-x"));
            self.reviewed[n].retain(|(own, _)| !own.contains("#ADR-") || !has_its_fact(own));
        }
        for (index, repo) in self.repos.iter().chain([&self.union]).enumerate() {
            let table = |n: usize| {
                let causes =
                    self.reviewed[n].iter().map(|(own, in_union)| if index == 3 { in_union } else { own });
                let entries = String::from_iter(
                    causes.map(|cause| format!("{{ cause = {}, reason = 'fine' }},", json!(cause))),
                );
                format!("[{}]\nreviewed = [{entries}]\n", id(n))
            };
            let own =
                (0..RECORDS).filter(|n| (index == 3 || index == n % 3) && !self.reviewed[*n].is_empty());
            repo.write("cavdax-records.toml", format!("format = 1\n{}", String::from_iter(own.map(table))));
        }
    }

    /// Breaks or mends some premises, alike in every repository.
    fn move_premises(&mut self) {
        for (_, file, holds, breaks) in file_premises() {
            let contents = match self.random.below(8) {
                0 => breaks,
                1 => None,
                2..5 => Some(holds),
                _ => continue,
            };
            for repo in self.repos.iter().chain([&self.union]) {
                change(repo.write(file, ""), file, contents);
            }
        }
        self.github.data().issues.insert(1, if self.random.one_in(3) { "closed" } else { "open" });
    }

    fn commit(&mut self) {
        let reverts = self.random.one_in(3);
        let retired = Some(self.random.below(RECORDS)).filter(|n| n % 3 != LEAVER && self.random.one_in(3));
        for (index, repo) in self.repos.iter().chain([&self.union]).enumerate() {
            if reverts {
                let message = format!("Revert\n\nThis reverts commit {}.", self.to_revert[index]);
                self.to_revert[index] = repo.commit(&message);
            }
            let trailer =
                retired.filter(|n| index == n % 3 || index == 3).map(|n| format!("Supersedes: {}", id(n)));
            repo.commit(&format!("Change\n\n{}", trailer.unwrap_or_default()));
        }
    }

    /// The records of a repository that is not published count as holding.
    fn write_union(&self, has_left: bool) {
        for (n, keys) in self.records.iter().enumerate() {
            let holding = format!("{}depends_on: path:README", facts(n));
            match if has_left && n % 3 == LEAVER { Some(&holding) } else { keys.as_ref() } {
                Some(keys) => self.union.record(&id(n), keys),
                None => self.union.record(&id(n), "").remove(&format!("adr/{}.md", id(n))),
            };
        }
    }

    /// In any order, some of them killed once.
    fn ingest(&mut self) {
        let first = self.random.below(3);
        if self.random.one_in(2) {
            ingest_killed_after(&self.repos[self.random.below(3)], 8 + self.random.below(14));
            free_lease(&self.repos[0]);
        }
        (0..3).for_each(|offset| _ = self.repos[(first + offset) % 3].run(0, &["ingest"]));
    }

    #[track_caller]
    fn assert_agrees(&self, has_left: bool, options: &[&str], when: &str) {
        self.write_union(has_left);
        let mut expected = self.union.verdicts(&[]);
        expected.retain(|name, _| !has_left || (LEAVER..RECORDS).step_by(3).all(|n| id(n) != *name));
        let published = &self.repos[..if has_left { LEAVER } else { 3 }];
        let mut verdicts: BTreeMap<_, _> = published.iter().flat_map(|repo| repo.verdicts(options)).collect();
        for cause in verdicts.values_mut().filter_map(|(_, cause)| cause.as_mut()) {
            if cause.starts_with("acme/r") {
                cause.replace_range(.."acme/r0#".len(), "");
            }
        }
        assert_eq!(verdicts, expected, "{when}, {options:?}");
    }
}

#[test]
#[ignore = "needs FalkorDB: scripts/test"]
fn cypher_agrees_with_the_cascade_in_process_after_every_ingest() {
    let seeds = std::env::var("CAVDAX_TEST_SEEDS").map_or(2, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let mut history = History::start(seed);
        (0..RECORDS).for_each(|n| history.rewrite(n));
        for round in 0..ROUNDS {
            let when = format!("seed {seed}, round {round}");
            for _ in 0..6 {
                let n = history.random.below(RECORDS);
                if history.random.one_in(6) { history.delete(n) } else { history.rewrite(n) }
            }
            history.move_premises();
            history.write_union(false);
            history.review();
            history.commit();
            history.ingest();
            history.assert_agrees(false, &["--published"], &when);
            if history.random.one_in(3) {
                history.assert_agrees(false, &[], &when);
            }
            if round + 1 < ROUNDS && history.random.one_in(4) {
                history.repos[0].run(0, &["unpublish", &format!("acme/r{LEAVER}")]);
                history.assert_agrees(true, &["--published"], &format!("{when}, unpublished"));
            }
        }
        // All those ingests leave what one of each would.
        let after_many = contents(&history.repos[0]);
        redis::<()>(&["GRAPH.DELETE", &graph(&history.repos[0])]);
        history.repos.iter().for_each(|repo| _ = repo.run(0, &["ingest"]));
        let after_one = contents(&history.repos[0]);
        let differing = after_many.iter().zip(&after_one).find(|(many, one)| many != one);
        assert_eq!((differing, after_many.len()), (None, after_one.len()), "seed {seed}");
    }
}
