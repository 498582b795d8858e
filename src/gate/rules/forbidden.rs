use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use crate::code::Code;
use crate::gate::Change;
use crate::gate::context::Context;
use crate::git::ChangedFile;
use crate::graph::{Forbidden, ForbiddenSet, Graph, Owner};
use crate::model::{
    BanKind, Detail, Excerpt, Finding, Grouping, Rule, RuleKind, Severity, Verdict, is_own_file,
};
use crate::premises::packages::Package;
use crate::scan::citation::Cursor;
use crate::scan::{HitKind, packages};
use crate::settings::files;
use crate::settings::waiver::WAIVER;
use crate::util::error::Result;

pub static RULE: Rule = Rule {
    name: "forbidden",
    summary: "The change adds a symbol, an import, a package, a file or text that a decision forbids",
    severity: Severity::Error,
    grouping: Grouping::ByDecision,
    kind: RuleKind::Change,
};

/// A finding, with the position of the rule that it is about.
type Broken = (usize, Finding);

pub fn check(context: &Context<'_>) -> Result<Vec<Finding>> {
    let (change, graph) = (context.change, context.graph);
    // A change to the settings alone passes, so that it can mend them.
    if let Some(failure) = graph.inheritance.failure.as_ref().filter(|_| change.config.is_on(&RULE))
        && files_to_check(context).any(|file| files::is_read(&file.path))
    {
        return Err(failure.clone());
    }
    let mut broken = in_lines(context);
    for file in files_to_check(context).filter(|_| !graph.forbidden().is_empty()) {
        broken.extend(as_new_file(graph, file));
        broken.extend(in_manifest(change, graph, file)?);
    }
    let quotes = if context.is_trial { HashMap::new() } else { quotes(context, &broken)? };
    let quoted = |(rule, finding): Broken| {
        finding.with(quotes.get(&rule).cloned().map_or(Detail::None, Detail::Quote))
    };
    Ok(broken.into_iter().map(quoted).collect())
}

/// The files that the change leaves in place, and that a rule may be about.
pub(super) fn files_to_check<'a>(context: &Context<'a>) -> impl Iterator<Item = &'a ChangedFile> {
    let (change, records) = (context.change, &context.graph.spellings().record_paths);
    change.changed.iter().filter(|file| {
        file.new.is_some()
            && !is_own_file(&file.path)
            && !records.contains(&file.path)
            && !change.config.exclude.matches(&file.path)
    })
}

fn in_lines(context: &Context<'_>) -> Vec<Broken> {
    let mut broken = Vec::from_iter(context.groundings.iter().filter_map(|grounding| {
        let HitKind::Forbidden(rule) = grounding.kind else { return None };
        Some((rule, grounding.report(finding(context.graph, rule))))
    }));
    // One line may import several names.
    let mut seen = HashSet::new();
    broken.retain(|(rule, finding)| seen.insert((*rule, finding.file.clone(), finding.line)));
    broken
}

/// The rules against the file's path. They count only if the file is new in that place, by being added or moved.
fn as_new_file(graph: &Graph, file: &ChangedFile) -> Vec<Broken> {
    let rules = graph.forbidden();
    let was_there = |rule: &usize| {
        !file.in_other_parents.is_empty()
            || (file.old.is_some() && rules.get(*rule).applies_to(file.old_path()))
    };
    let broken = rules.against_path(&file.path).filter(|rule| !was_there(rule));
    broken.map(|rule| (rule, finding(graph, rule).at(&file.path, None))).collect()
}

/// The text of a manifest that may have gained a forbidden package, and the first such rule.
pub(super) fn suspect_manifest(
    change: &Change<'_>,
    rules: &ForbiddenSet,
    file: &ChangedFile,
) -> Result<Option<(String, usize)>> {
    if !rules.has_packages() || file.old == file.new || !Package::is_manifest(&file.path) {
        return Ok(None);
    }
    let text = change.repository.text(file.new.as_ref())?;
    let first = rules.packages_in(&file.path, &text).next();
    Ok(first.map(|rule| (text, rule)))
}

fn in_manifest(change: &Change<'_>, graph: &Graph, file: &ChangedFile) -> Result<Vec<Broken>> {
    let (rules, path) = (graph.forbidden(), &file.path);
    let Some((text, _)) = suspect_manifest(change, rules, file)? else { return Ok(Vec::new()) };
    let mut old_hits = HashSet::new();
    for content in file.old.iter().chain(&file.in_other_parents) {
        let (path, text) = (file.old_path(), change.repository.text(Some(content))?);
        match packages::declared_in(path, &text) {
            Some(declared) => {
                old_hits.extend(declared.iter().flat_map(|package| rules.against_package(path, package)))
            }
            // The old manifest did not parse. Mending it does not count as adding the packages that it named.
            None => old_hits.extend(rules.packages_in(path, &text)),
        }
    }
    let (places, mut broken) =
        (LazyCell::new(|| packages::Places::of(&Code::lexed(path, &text))), Vec::new());
    for package in packages::declared_in(path, &text).unwrap_or_default() {
        for rule in rules.against_package(path, &package).into_iter().filter(|rule| old_hits.insert(*rule)) {
            let place = Cursor::new(&text).place(places.find(&package));
            let finding = finding(graph, rule).at(path, Some(place.line));
            broken.push((rule, Finding { excerpt: Some(Excerpt::of(&text, &place)), ..finding }));
        }
    }
    Ok(broken)
}

/// "ADR-3 forbids importing `moment`".
pub(super) fn summary(graph: &Graph, rule: &Forbidden) -> (String, String) {
    let id = match &rule.owner {
        Owner::Record { record, .. } => graph.id(*record).to_owned(),
        Owner::Inherited(shared) => shared.id.to_string(),
    };
    (format!("{id} forbids {}", rule.ban.describe()), id)
}

fn finding(graph: &Graph, position: usize) -> Finding {
    let rule = graph.forbidden().get(position);
    let (summary, id) = summary(graph, rule);
    let (title, record, there) = match &rule.owner {
        Owner::Record { record, .. } => {
            (&graph.records[*record].title, Some(graph.records[*record].path.clone()), "")
        }
        Owner::Inherited(shared) => (&shared.title, None, " there"),
    };
    let (remedy, place) = match rule.ban.kind {
        BanKind::Package => ("do without it", "the commit message"),
        BanKind::Path => ("put the file elsewhere", "the commit message"),
        BanKind::Text | BanKind::Symbol | BanKind::Import => ("rewrite the line", "a comment"),
    };
    let help = format!(
        "{remedy} to follow {id} ({title}); or to keep it on purpose, add in {place}: {WAIVER} {id} <reason>"
    );
    Finding {
        verdict: Some(Verdict::Forbidden),
        decision: Some(id),
        record,
        ..Finding::new(&RULE, format!("{summary} ({}:{}{there})", rule.file, rule.line), help)
    }
}

/// The record's sentence for each rule that is broken.
fn quotes(context: &Context<'_>, broken: &[Broken]) -> Result<HashMap<usize, String>> {
    let (mut quotes, mut own) = (HashMap::new(), Vec::new());
    for position in BTreeSet::from_iter(broken.iter().map(|(rule, _)| *rule)) {
        let rule = context.graph.forbidden().get(position);
        match &rule.owner {
            Owner::Record { written_in, .. } => own.push((position, (*written_in, &rule.ban))),
            Owner::Inherited(shared) => quotes.extend(shared.quote.clone().map(|quote| (position, quote))),
        }
    }
    let (positions, rules): (Vec<usize>, Vec<_>) = own.into_iter().unzip();
    let sentences = positions.into_iter().zip(context.change.repository.sentences_on(&rules)?);
    quotes.extend(sentences.filter_map(|(position, sentence)| Some((position, sentence?))));
    Ok(quotes)
}
