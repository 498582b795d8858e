//! Every repository's published graph, for a picture.

use std::collections::HashMap;

use super::connection::Server;
use super::read::status;
use super::view::NodeVerdict;
use crate::model::{Relation, Status};
use crate::util::error::Result;

#[derive(Default)]
pub struct Drawing {
    /// Each with whether it is a fact.
    pub nodes: Vec<(Status, bool)>,
    pub edges: Vec<(usize, Relation, usize)>,
}

impl Server {
    pub fn generation(&self, graph: &str) -> Result<i64> {
        Ok(self.open(graph)?.1.generation.unwrap_or(0))
    }

    pub fn drawing(&self, graph: &str) -> Result<Drawing> {
        self.reading(graph, |reader| {
            let mut drawing = Drawing::default();
            let mut index: HashMap<i64, usize> = HashMap::new();
            let mut edges = Vec::new();
            let mut repos: Vec<&str> = reader.overview.repos().into_keys().collect();
            repos.sort_unstable();
            for repo in repos {
                let mut records: HashMap<String, (usize, String)> = HashMap::new();
                let (mut decisions, facts) = (reader.all("Decision", repo)?, reader.all("Fact", repo)?);
                let links: Vec<(i64, String, i64)> =
                    reader.paged(include_str!("cypher/links.cypher"), "Decision", repo)?;
                // A placeholder with one target is only a name for it.
                let mut targets: HashMap<i64, Vec<i64>> = HashMap::new();
                links.iter().for_each(|(from, _, to)| targets.entry(*from).or_default().push(*to));
                let alias = |answer: &NodeVerdict| match targets.get(&answer.number)?[..] {
                    [only] if answer.node.standing.is_none() => Some((answer.number, only)),
                    _ => None,
                };
                let aliases: HashMap<i64, i64> = decisions.iter().filter_map(alias).collect();
                decisions.retain(|answer| !aliases.contains_key(&answer.number));
                decisions.sort_by_key(|answer| (answer.node.file.clone(), answer.node.line));
                for answer in &decisions {
                    records.insert(
                        answer.node.to_record().place(),
                        (drawing.nodes.len(), format!("F-{}", answer.node.id)),
                    );
                    index.insert(answer.number, drawing.nodes.len());
                    drawing.nodes.push((status(answer, ""), false));
                }
                for answer in &facts {
                    let declarer = records
                        .get(&answer.node.to_record().place())
                        .filter(|(_, implied)| answer.node.standing.is_some() && *implied != answer.node.id);
                    if declarer.is_some() || answer.node.extra.source.is_some() {
                        drawing.edges.extend(
                            declarer.map(|(record, _)| (drawing.nodes.len(), Relation::From, *record)),
                        );
                        index.insert(answer.number, drawing.nodes.len());
                        drawing.nodes.push((status(answer, ""), true));
                    }
                }
                edges.extend(
                    links
                        .iter()
                        .map(|(from, kind, to)| (*from, kind.clone(), *aliases.get(to).unwrap_or(to))),
                );
            }
            let drawn = |(from, kind, to): &(i64, String, i64)| {
                Some((
                    *index.get(from)?,
                    if kind == "REPLACES" { Relation::Supersedes } else { Relation::Depends },
                    *index.get(to)?,
                ))
            };
            drawing.edges.extend(edges.iter().filter_map(drawn));
            Ok(drawing)
        })
    }
}
