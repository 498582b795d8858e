//! Directives whose links only go round among directives. Where such a circle spans repositories, none of them can
//! see it alone.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::Deserialize;
use serde_json::json;

use super::lease::Lease;
use super::read::{NODES_PER_QUERY, Reader};
use crate::model::id::sort_key;
use crate::util::error::Result;

const RELAYS: &str = include_str!("cypher/relays.cypher");

/// A node that is grounded only if one of its grounds is: a directive that is not retired, or a name.
#[derive(Deserialize)]
struct Relay {
    number: i64,
    repo: String,
    id: String,
    is_directive: bool,
    grounds: Vec<i64>,
}

/// Those from which no link leads to anything but another of them.
fn closed(relays: Vec<Relay>) -> HashMap<i64, Relay> {
    let mut relays: HashMap<i64, Relay> = relays.into_iter().map(|relay| (relay.number, relay)).collect();
    let mut dependents: HashMap<i64, Vec<i64>> = HashMap::new();
    for relay in relays.values() {
        relay.grounds.iter().for_each(|ground| dependents.entry(*ground).or_default().push(relay.number));
    }
    let mut grounded = Vec::from_iter(dependents.keys().copied().filter(|node| !relays.contains_key(node)));
    while let Some(node) = grounded.pop() {
        let resting = dependents.get(&node).into_iter().flatten();
        grounded.extend(resting.filter(|dependent| relays.remove(dependent).is_some()));
    }
    relays
}

/// Each directive that reaches no fact, with its place in the order of causes. Empty unless some record depends on
/// another repository's directive, since each repository flags its own circles.
pub fn ungrounded(lease: &mut Lease<'_>) -> Result<Vec<(i64, String)>> {
    if lease.write::<usize>(include_str!("cypher/shared_directives.cypher"), json!({}))? == 0 {
        return Ok(Vec::new());
    }
    let relays = lease.write(&["MATCH (n:Decision)\n", RELAYS, "RETURN relays"].concat(), json!({}))?;
    let directives = closed(relays).into_values().filter(|relay| relay.is_directive);
    Ok(directives.map(|relay| (relay.number, format!("{} {}", sort_key(&relay.id), relay.repo))).collect())
}

impl Reader<'_> {
    /// For each of the directives that reaches no fact except through those of `repo`, the ids of those.
    pub fn leading_back(&mut self, directives: &[i64], repo: &str) -> Result<HashMap<i64, Vec<String>>> {
        let by_number = include_str!("cypher/by_number.cypher");
        let query = [
            "MATCH (graph:Cavdax) CALL {\n",
            by_number,
            RELAYS,
            "RETURN relays } RETURN [graph.generation, relays]",
        ]
        .concat();
        let is_own = |relay: &Relay| relay.is_directive && relay.repo == repo;
        let (mut frontier, mut relays) = (directives.to_vec(), Vec::new());
        let mut seen = HashSet::<i64>::from_iter(directives.iter().copied());
        while !frontier.is_empty() {
            let batch = frontier.split_off(frontier.len().saturating_sub(NODES_PER_QUERY));
            for mut relay in self.query::<Relay>(&query, &json!({"nodes": batch}))? {
                // The checkout says what its own directives rest on.
                if is_own(&relay) {
                    relay.grounds.clear();
                }
                frontier.extend(relay.grounds.iter().filter(|ground| seen.insert(**ground)));
                relays.push(relay);
            }
        }
        let closed = closed(relays);
        let own_below = |start: i64| {
            let (mut pending, mut seen, mut own) = (vec![start], HashSet::from([start]), BTreeSet::new());
            while let Some(node) = pending.pop() {
                let relay = closed.get(&node)?;
                own.extend(is_own(relay).then(|| relay.id.clone()));
                pending.extend(relay.grounds.iter().filter(|ground| seen.insert(**ground)));
            }
            Some((start, Vec::from_iter(own)))
        };
        Ok(directives.iter().copied().filter_map(own_below).collect())
    }
}
