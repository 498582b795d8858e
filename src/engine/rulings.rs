//! Reads what the records' own words rule out, and the sentence behind a declared rule.

use std::hash::Hash;
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3;

use super::relevant::Decisions;
use crate::model::{Ban, NodeId};
use crate::records::document::Document;
use crate::records::mentions::rulings::{self, Rulings};
use crate::ruled_out::{self, RuledOut};
use crate::util::error::Result;

/// Only the rulings that apply, which are far fewer. This is the cache that every hook loads.
const RULED_OUT_CACHE: &str = "ruled-out";

impl Decisions<'_> {
    /// The rulings of each record.
    pub fn rulings(&self) -> Result<Vec<Arc<Rulings>>> {
        self.loader.engine.readings.rulings(&self.state.files, self.graph)
    }

    pub fn ruled_out(&self) -> Result<Vec<RuledOut>> {
        let (graph, cache, mut hasher) = (self.graph, &self.loader.engine.repo.cache, Xxh3::new());
        for (node, record) in graph.decisions().zip(&graph.records) {
            (record.fingerprint, &record.id, graph.standing(node) as u8, &graph.nodes[node].amended_by)
                .hash(&mut hasher);
        }
        let key = hasher.digest128();
        if let Some((_, all)) =
            cache.load::<(u128, Vec<RuledOut>)>(RULED_OUT_CACHE).filter(|(known, _)| *known == key)
        {
            return Ok(all);
        }
        let all = ruled_out::all(graph, &self.rulings()?);
        cache.store(RULED_OUT_CACHE, &(key, &all));
        Ok(all)
    }

    /// The sentence behind each rule, which comes with the record that it is written in. Keep the rules of one
    /// file together, so that it is parsed once.
    pub fn sentences_on(&self, rules: &[(NodeId, &Ban)]) -> Result<Vec<Option<String>>> {
        let (records, mut sentences) = (&self.graph.records, Vec::new());
        for in_file in rules.chunk_by(|(a, _), (b, _)| records[*a].path == records[*b].path) {
            let path = &records[in_file[0].0].path;
            // A record that only the server has is not here to be quoted.
            let text = self.state.text(path)?.unwrap_or_default();
            let document = Document::parse(path, &text)?;
            for own in in_file.chunk_by(|(a, _), (b, _)| a == b) {
                let names = Vec::from_iter(own.iter().map(|(_, ban)| ban.keyword()));
                sentences.extend(rulings::sentences_on(&records[own[0].0], &document, &names));
            }
        }
        Ok(sentences)
    }
}
