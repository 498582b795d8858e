//! Picks the sentence of a record that answers a search.

use super::amendments::with_document;
use super::quote::{Quote, is_lead, weight_as_rule};
use super::terms::{Stems, Term};
use crate::git::Snapshot;
use crate::model::MatchingSentence;
use crate::records::Record;
use crate::records::mentions::passages::{self, Passage, Section};
use crate::util::error::Result;

/// The sentence with the most of the rarest words, or else the opening of the decision. `query` gives each term
/// its rarity.
pub fn matching_sentence(
    files: &dyn Snapshot,
    record: &Record,
    query: &[(Term, f32)],
    stems: &mut Stems,
) -> Result<Option<MatchingSentence>> {
    let passages = with_document(files, record, |document| passages::of(record.blocks(document)))?;
    let mut score = |passage: &Passage| {
        let terms = stems.with_names(&passage.text);
        let shared: f32 =
            query.iter().filter(|(term, _)| terms.contains(term)).map(|(_, rarity)| rarity).sum();
        (shared > 0.0).then(|| shared * (1.0 + weight_as_rule(passage).min(1.0) / 2.0))
    };
    let sentences = passages.iter().filter(|passage| passage.section != Section::Title);
    let scored = sentences.rev().filter_map(|passage| Some((score(passage)?, passage)));
    let best = scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, passage)| passage);
    Ok(best.or_else(|| passages.iter().find(|passage| is_lead(passage))).map(|passage| {
        let Quote { line, text } = Quote::of(passage);
        MatchingSentence { line, quote: text, aside: passage.section == Section::Options }
    }))
}
