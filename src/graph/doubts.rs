//! Sentences that may retire a record which still counts as in force.

use std::collections::BTreeMap;

use super::Graph;
use crate::model::{NodeId, Reference};

pub struct DoubtfulStatus {
    pub retired: NodeId,
    pub successor: NodeId,
    /// The record that has the sentence, and its line.
    pub speaker: NodeId,
    pub line: u32,
}

impl Graph {
    /// At most one for each record in force.
    pub fn doubts(&self) -> Vec<DoubtfulStatus> {
        let mut by_record: BTreeMap<NodeId, DoubtfulStatus> = BTreeMap::new();
        for speaker in self.decisions().filter(|record| self.standing(*record).in_force()) {
            let named = |reference: &Option<Reference>| {
                reference.as_ref().map_or(Some(speaker), |reference| self.only_record(reference, speaker))
            };
            for doubt in &self.records[speaker].doubts {
                let (Some(retired), Some(successor)) = (named(&doubt.retired), named(&doubt.successor))
                else {
                    continue;
                };
                // A successor that is known to replace a part explains the sentence.
                let is_explained = self.nodes[retired].amended_by.contains(&successor)
                    || self.nodes[successor].successors.contains(&retired);
                if retired != successor
                    && self.standing(retired).in_force()
                    && self.standing(successor).in_force()
                    && !is_explained
                {
                    by_record.entry(retired).or_insert(DoubtfulStatus {
                        retired,
                        successor,
                        speaker,
                        line: doubt.line,
                    });
                }
            }
        }
        by_record.into_values().collect()
    }
}
