use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexSet;

use crate::gate::context::Context;
use crate::gate::reviews::idle_reviews;
use crate::gate::{Change, Scanned, empty_scopes};
use crate::graph::{Graph, Held, match_records};
use crate::model::id::Key;
use crate::model::{Ban, Finding, Grouping, NodeId, Premise, RECORDS_FILE, Rule, RuleKind, Severity};
use crate::records::beside::{Reviewed, shared_name_message};
use crate::records::{Dependency, Located, Record};
use crate::settings::waiver::WAIVER;
use crate::util::error::Result;
use crate::util::text::list;

pub static RULE: Rule = Rule {
    name: "loosened",
    summary: "The change weakens what the gate checks",
    severity: Severity::Warning,
    grouping: Grouping::ErrorsByMessage,
    kind: RuleKind::Change,
};

pub(in crate::gate) fn check(context: &Context<'_>) -> Result<Vec<Finding>> {
    let change = context.change;
    if change.is_same_graph {
        return Ok(findings(change, &[], &[]));
    }
    // If the history cannot be read, no pattern counts as moved, and the author is warned.
    let moves = LazyCell::new(|| moved_patterns(change).unwrap_or_default());
    let moved_to = |record: NodeId, pattern: &String| moves.get(&(record, pattern.clone())).cloned();
    let loosenings = find(change.before, change.local_after, &moved_to);
    let mut findings = findings(change, &loosenings, &averted_errors(context, &loosenings)?);
    findings.extend(early_reviews(context)?);
    Ok(findings)
}

fn moved_patterns(change: &Change<'_>) -> Result<HashMap<(NodeId, String), String>> {
    let empty = empty_scopes::find(change.before, change.files, change.repository.all_departures()?, true)?;
    Ok(empty
        .into_iter()
        .filter_map(|scope| Some(((scope.record, scope.pattern.value), scope.moved_to?)))
        .collect())
}

/// The `reviewed` entries that the change adds before there is anything to review.
fn early_reviews(context: &Context<'_>) -> Result<Vec<Finding>> {
    let earlier = context.change.before.records.iter().flat_map(|record| &record.reviewed);
    let had = HashSet::<u64>::from_iter(earlier.map(|entry| entry.key));
    let finding = |(record, entry): (NodeId, &Reviewed)| {
        let (id, cause) = (context.graph.id(record), &entry.review.cause);
        let message = format!("this change reviews {id} for {cause}, which did not make it stale or drifted");
        // This history does not show when such a cause came, so later on the entry could not be told from a timely one.
        let premise = Premise::parse(cause);
        let is_elsewhere = premise.issue().is_some()
            || matches!(&premise, Premise::Foreign(id) if !context.graph.is_own(id));
        let (severity, help) = match is_elsewhere {
            true => (Severity::Error, "remove the entry: it would hide that cause when it comes"),
            false => {
                (RULE.severity, "remove the entry: it will have no effect, even once that cause applies")
            }
        };
        Finding { severity, ..Finding::new(&RULE, message, help) }
            .declared_in(context.graph, record, entry.line, true)
    };
    Ok(idle_reviews(context, |entry| !had.contains(&entry.key))?.into_iter().map(finding).collect())
}

/// The errors that the change would have without its loosenings, and does not have as it stands.
fn averted_errors(context: &Context<'_>, loosenings: &[Loosening]) -> Result<Vec<Averted>> {
    if loosenings.is_empty() {
        return Ok(Vec::new());
    }
    let change = context.change;
    let restored: Vec<NodeId> = loosenings.iter().filter_map(|loosening| loosening.after).collect();
    let (graph, scans) = change.repository.scan_with(without_loosenings(change, loosenings), &restored)?;
    let mut other = Context::new(change, Scanned { graph: &graph, scans: &scans });
    other.is_trial = true;
    other.run(super::ALL.iter().take_while(|(rule, _)| **rule != RULE))?;
    context.waivers.count_as_used(&other.waivers);
    let actual: HashSet<_> = context.findings.iter().map(Finding::identity).collect();
    let is_averted = |finding: &&Finding| {
        finding.is_error()
            && *finding.rule != super::broken_record::RULE
            && !actual.contains(&finding.identity())
    };
    Ok(other.findings.iter().filter(is_averted).map(|finding| Averted::of(&graph, finding)).collect())
}

/// One way in which the change weakens a record.
struct Loosening {
    before: NodeId,
    after: Option<NodeId>,
    /// "deletes ADR-002".
    act: String,
    /// Reported only if it hides an error. A pattern that is swapped for another is most often a plain correction,
    /// and a number that clashes has a finding of its own.
    is_incidental: bool,
}

/// An error that only a loosening keeps away.
struct Averted {
    /// The records that it involves.
    ids: HashSet<Key>,
    description: String,
}

impl Averted {
    fn of(graph: &Graph, finding: &Finding) -> Self {
        let path: Vec<NodeId> =
            std::iter::successors(finding.node, |node| graph.stale(*node)?.via).take(1000).collect();
        let involved = path.iter().flat_map(|node| {
            [*node]
                .into_iter()
                .chain(graph.record_of(*node))
                .chain(graph.nodes[*node].successors.iter().copied())
        });
        let ids =
            involved.map(|node| graph.id(node)).chain(finding.decision.as_deref()).map(Key::of).collect();
        Self { ids, description: format!("{} ({})", finding.location().unwrap_or_default(), finding.message) }
    }
}

/// For a pattern that a record had before the change, the one for the place that its files have moved to.
type MovedTo<'a> = &'a dyn Fn(NodeId, &String) -> Option<String>;

fn find(before: &Graph, after: &Graph, moved_to: MovedTo<'_>) -> Vec<Loosening> {
    let mut later = vec![None; before.records.len()];
    let earlier = match_records(before, after);
    for (new, old) in after.decisions().zip(&earlier) {
        old.iter().for_each(|old| later[*old] = Some(new));
    }
    let swaps = swaps(before, after, &earlier, &later);
    let problems = HashSet::<&String>::from_iter(after.broken.iter().map(|broken| &broken.problem.message));
    let loosening = |old: NodeId| {
        let earlier = &before.records[old];
        if let Some((table, new)) = earlier.beside.as_ref().zip(later[old])
            && after.records[new].beside.is_none()
            && only_its_table_differs(earlier, &after.records[new])
            && before.standing(old) == after.standing(new)
            && problems.contains(&shared_name_message(&table.name))
        {
            let act =
                format!("gives a second record the name {}, so that its table does not apply", table.name);
            return Some(Loosening { before: old, after: Some(new), act, is_incidental: true });
        }
        let plain = act(before, old, after, later[old], moved_to);
        let is_incidental = plain.is_none();
        Some(Loosening {
            before: old,
            after: later[old],
            act: plain.or_else(|| swaps.get(&old).cloned())?,
            is_incidental,
        })
    };
    let mut found: Vec<Loosening> = before.decisions().filter_map(loosening).collect();
    // A record revived by what the change does to its successor is the same loosening.
    let loosened: HashSet<NodeId> = found.iter().map(|loosening| loosening.before).collect();
    found.retain(|loosening| {
        let is_revived = before.standing(loosening.before).is_retired()
            && loosening
                .after
                .is_some_and(|new| before.records[loosening.before].standing == after.records[new].standing);
        !(is_revived
            && before.nodes[loosening.before].successors.iter().any(|successor| loosened.contains(successor)))
    });
    found
}

fn act(
    before: &Graph,
    old: NodeId,
    after: &Graph,
    new: Option<NodeId>,
    moved_to: MovedTo<'_>,
) -> Option<String> {
    let id = before.id(old);
    let Some(new) = new else { return Some(format!("deletes {id}")) };
    let (was, is) = (before.standing(old), after.standing(new));
    let (earlier, record) = (&before.records[old], &after.records[new]);
    if was.is_retired() && !is.is_retired() {
        return Some(format!("revives {id}, which was {}", was.name()));
    }
    let is_succeeded = || after.live_successors(new).iter().any(|next| after.standing(*next).in_force());
    if was.in_force() && !is.in_force() && !is_succeeded() {
        return Some(format!("makes {id} {} with no successor in force", is.name()));
    }
    if Arc::ptr_eq(earlier, record) || !was.in_force() || !is.in_force() {
        return None;
    }
    let forbade_everywhere = !earlier.forbids.is_empty() && before.forbids_everywhere(old);
    let [had, has] = [earlier, record].map(|record| {
        let patterns = record.governs.iter().map(|pattern| &pattern.value);
        IndexSet::from_iter(patterns.filter(|pattern| forbade_everywhere || pattern.starts_with('!')))
    });
    let moved_to = |pattern: &String| moved_to(old, pattern);
    if let Some(pattern) = added_exception(&had, &has, moved_to) {
        return Some(format!("narrows {id} with {pattern}"));
    }
    let mut old_rules: HashMap<_, Vec<&Ban>> = HashMap::new();
    for had in &earlier.forbids {
        old_rules.entry((had.value.kind, &had.value.name)).or_default().push(&had.value);
    }
    let rules = HashSet::<&Ban>::from_iter(record.forbids.iter().map(|own| &own.value));
    let narrows = |ban: &&Located<Ban>| {
        let is_narrower = |had: &Ban| {
            let [was, is] = [had, &ban.value].map(|rule| IndexSet::from_iter(&rule.except));
            added_exception(&was, &is, moved_to).is_some()
                || (had.within.is_empty() && !ban.value.within.is_empty())
        };
        let same = old_rules.get(&(ban.value.kind, &ban.value.name));
        same.is_some_and(|same| same.iter().all(|had| is_narrower(had) && !rules.contains(had)))
    };
    if let Some(ban) = record.forbids.iter().find(narrows) {
        return Some(format!("narrows a rule of {id} to {}", ban.value));
    }
    fn spelt(record: &Record, dependency: &Dependency) -> String {
        match &dependency.premise {
            Premise::Record(reference) if dependency.in_prose => reference.text_in(record),
            _ => dependency.text.clone(),
        }
    }
    type Values = fn(&Record) -> Vec<String>;
    let lists: [(&str, Values); 4] = [
        ("depends_on", |record| {
            record.depends_on.iter().map(|dependency| spelt(record, dependency)).collect()
        }),
        ("supersedes", |record| record.supersedes.iter().map(|link| link.value.text_in(record)).collect()),
        ("governs", |record| record.governs.iter().map(|pattern| pattern.value.clone()).collect()),
        ("forbids", |record| record.forbids.iter().map(|ban| ban.value.to_string()).collect()),
    ];
    lists.into_iter().find_map(|(key, values)| {
        let [had, has] = [earlier, record].map(|record| IndexSet::<String>::from_iter(values(record)));
        let dropped: Vec<&str> = had.difference(&has).map(String::as_str).collect();
        // Resting on the successor of what was dropped is a revalidation, even if the link was there already.
        let follows = |text: &&str| {
            let successors = after
                .resolve_id(text, &record.path)
                .into_iter()
                .flat_map(|node| after.record_of(node).into_iter().chain([node]))
                .flat_map(|node| after.live_successors(node));
            key == "depends_on"
                && successors
                    .into_iter()
                    .any(|successor| after.nodes[new].links.iter().any(|link| link.to == *successor))
        };
        let is_replaced = !has.is_subset(&had) || dropped.iter().all(follows);
        (!is_replaced).then(|| format!("drops {} from `{key}` of {id}", list(&dropped, 4)))
    })
}

/// The last new one that does not just follow the files of an old one.
fn added_exception<'a>(
    had: &IndexSet<&'a String>,
    has: &IndexSet<&'a String>,
    moved_to: impl Fn(&String) -> Option<String>,
) -> Option<&'a String> {
    let followed =
        LazyCell::new(|| HashSet::<String>::from_iter(had.difference(has).filter_map(|old| moved_to(old))));
    has.difference(had).rfind(|new| !followed.contains(**new)).copied()
}

/// Describes each swap of a pattern of a record in force. The key is the record that was edited: that one, or one
/// that it inherits the pattern from.
fn swaps(
    before: &Graph,
    after: &Graph,
    earlier: &[Option<NodeId>],
    later: &[Option<NodeId>],
) -> HashMap<NodeId, String> {
    let is_edited = |old: &NodeId| {
        later[*old].is_some_and(|new| {
            !before.records[*old].is_written_as(&after.records[new])
                && before.standing(*old).in_force() == after.standing(new).in_force()
        })
    };
    let written = |held: Held<'_>| {
        let governs =
            Vec::from_iter(held.governs.iter().map(|(holder, pattern)| (*holder, pattern.value.clone())));
        (
            held.record,
            [governs, held.forbids.iter().map(|(holder, ban)| (*holder, ban.value.to_string())).collect()],
        )
    };
    let mut now: HashMap<NodeId, _> = after.patterns_in_force().map(written).collect();
    let mut found = HashMap::new();
    for (old, had) in before.patterns_in_force().map(written) {
        let Some(new) = later[old].filter(|new| after.standing(*new).in_force()) else { continue };
        let (id, has) = (before.id(old), now.remove(&new).unwrap_or_default());
        for (key, (had, has)) in ["governs", "forbids"].into_iter().zip(had.iter().zip(&has)) {
            let [old_values, new_values] = [had, has]
                .map(|held| IndexSet::<&String>::from_iter(held.iter().map(|(_, pattern)| pattern)));
            let is_new_exception = |value: &&&String| {
                key == "governs" && value.starts_with('!') && !old_values.contains(**value)
            };
            let act = match old_values.difference(&new_values).next() {
                Some(dropped) => Some(format!("swaps {dropped} under `{key}` of {id} for another pattern")),
                None => {
                    new_values.iter().find(is_new_exception).map(|added| format!("narrows {id} with {added}"))
                }
            };
            let holders = had
                .iter()
                .map(|(holder, _)| *holder)
                .chain(has.iter().filter_map(|(holder, _)| earlier[*holder]));
            found.extend(holders.filter(is_edited).filter_map(|holder| Some((holder, act.clone()?))));
        }
    }
    found
}

/// The records as they would be without the loosenings.
fn without_loosenings(change: &Change<'_>, loosenings: &[Loosening]) -> Vec<Arc<Record>> {
    let (before, mut records) = (change.before, change.local_after.records.clone());
    for loosening in loosenings {
        let restored = Arc::new(Record {
            standing: before.standing(loosening.before),
            ..(*before.records[loosening.before]).clone()
        });
        match loosening.after {
            Some(new) => records[new] = restored,
            None => records.push(restored),
        }
    }
    records
}

fn only_its_table_differs(old: &Record, new: &Record) -> bool {
    old.fingerprint == new.fingerprint && old.beside != new.beside
}

fn findings(change: &Change<'_>, loosenings: &[Loosening], averted: &[Averted]) -> Vec<Finding> {
    const REVIEW: &str = "make sure that a reviewer sees this";
    let (before, after) = (change.before, change.local_after);
    let keys: HashSet<Key> =
        loosenings.iter().map(|loosening| Key::of(before.id(loosening.before))).collect();
    let unexplained = averted.iter().find(|error| error.ids.is_disjoint(&keys));
    let by_key: HashMap<&Key, &Averted> =
        averted.iter().rev().flat_map(|error| error.ids.iter().map(move |id| (id, error))).collect();
    let finding = |loosening: &Loosening| {
        let id = before.id(loosening.before);
        let key = Key::of(id);
        let finding = match by_key.get(&key).copied().or(unexplained) {
            Some(error) => Finding {
                severity: Severity::Error,
                ..Finding::new(
                    &RULE,
                    format!(
                        "this change {}, and would fail without that at {}",
                        loosening.act, error.description
                    ),
                    format!(
                        "make that a change of its own; or add to the commit message: {WAIVER} {id} <reason>"
                    ),
                )
            },
            None if loosening.is_incidental => return None,
            None => Finding::new(&RULE, format!("this change {}", loosening.act), REVIEW),
        };
        Some(match loosening.after.map(|new| (new, &after.records[new])) {
            Some((new, record)) if only_its_table_differs(&before.records[loosening.before], record) => {
                finding.about(after, new).at(RECORDS_FILE, None)
            }
            Some((new, record)) => {
                finding.about(after, new).at(&record.path, record.status_line.or(Some(record.line)))
            }
            None => finding.about(before, loosening.before).at(&before.records[loosening.before].path, None),
        })
    };
    let setting = |(file, act): &(&str, &str)| Finding {
        decision: Some((*file).to_owned()),
        ..Finding::new(&RULE, format!("this change {act} {file}"), REVIEW).at(file, None)
    };
    loosenings.iter().filter_map(finding).chain(change.edited_settings.iter().map(setting)).collect()
}
