use std::cell::LazyCell;
use std::collections::HashSet;

use aho_corasick::{AhoCorasick, Match};
use indexmap::IndexMap;

use super::forbidden::{files_to_check, summary, suspect_manifest};
use crate::code::imports;
use crate::code::names::names;
use crate::gate::Limit;
use crate::gate::context::Context;
use crate::git::{ChangedFile, changed_lines};
use crate::model::{CONFIG_FILE, Excerpt, Finding, Grouping, NodeId, Rule, RuleKind, Severity, Unchecked};
use crate::scan::citation::Cursor;
use crate::scan::{Target, packages};
use crate::settings::files;
use crate::util::error::Result;
use crate::util::text::{extension, is_whole_word};

pub static RULE: Rule = Rule {
    name: "unchecked",
    summary: "A premise, a rule or a server was not consulted",
    severity: Severity::Warning,
    grouping: Grouping::Together,
    kind: RuleKind::Condition,
};

pub fn check(context: &Context<'_>) -> Result<Vec<Finding>> {
    let finding = |gap: Unchecked| Finding {
        line: gap.line,
        file: gap.file,
        ..Finding::new(&RULE, gap.message, gap.help)
    };
    let relied_on = LazyCell::new(|| relied_on(context));
    let (before, graph) = (context.change.before, context.graph);
    let was_unchecked =
        LazyCell::new(|| HashSet::<&str>::from_iter(before.unchecked_premises().map(|node| before.id(node))));
    // A premise that was unchecked before is reported only if the change relies on it.
    let is_told = |node: NodeId| {
        context.is_whole_tree()
            || graph.nodes[node].evaluated().is_none()
            || !was_unchecked.contains(graph.id(node))
            || relied_on.contains(&node)
    };
    let mut findings: Vec<Finding> = graph.unchecked_among(is_told).into_iter().map(finding).collect();
    findings.extend(graph.inheritance.gaps.iter().cloned().map(finding));
    findings.extend(unapplied_rules(context)?);
    let config = context.change.config;
    let unread = config.unread_folders().chain(config.slips.iter().cloned());
    findings.extend(unread.map(|(message, help)| Finding {
        severity: Severity::Note,
        ..Finding::new(&RULE, message, help).at(CONFIG_FILE, None)
    }));
    if context.change.limits.contains(&Limit::NoBase) {
        let message = "no default branch was found, so only uncommitted work was checked";
        findings.push(Finding::new(
            &RULE,
            message,
            "set `base` in cavdax.toml, or name one: cavdax check --base REV",
        ));
    }
    Ok(findings)
}

/// The rules on imports and packages that some changed file could not be read for. A language is told once.
fn unapplied_rules(context: &Context<'_>) -> Result<Vec<Finding>> {
    let rules = context.graph.forbidden();
    let (mut findings, mut by_language) = (Vec::new(), IndexMap::<&str, Finding>::new());
    for file in files_to_check(context).filter(|file| !rules.is_empty() && file.new != file.old) {
        let (path, language) = (&file.path, extension(&file.path));
        if imports::is_unread(path)
            && files::is_read(path)
            && by_language.get(language).is_none_or(|told| told.excerpt.is_none() && !context.is_whole_tree())
            && let Some(finding) = unread_imports(context, file)?
            && (finding.excerpt.is_some() || !by_language.contains_key(language))
        {
            by_language.insert(language, finding);
        }
        if let Some((text, rule)) = suspect_manifest(context.change, rules, file)?
            && packages::declared_in(path, &text).is_none()
        {
            let why = format!("{path} does not parse");
            findings.push(unapplied(context, rule, &why, "mend the manifest").at(path, None));
        }
    }
    Ok(by_language.into_values().chain(findings).collect())
}

/// It points at an added line that has the last word of a forbidden module's name, if there is one.
fn unread_imports(context: &Context<'_>, file: &ChangedFile) -> Result<Option<Finding>> {
    const HELP: &str =
        "for those files, forbid a `symbol` or a regular expression, and leave them out with `except`";
    let (rules, repository) = (context.graph.forbidden(), context.change.repository);
    let applying = Vec::from_iter(rules.on_imports_of(&file.path));
    let Some(&first) = applying.first() else { return Ok(None) };
    let why = format!("the imports of .{} files cannot be read", extension(&file.path));
    let text = repository.text(file.new.as_ref())?;
    let (_, added) = changed_lines(&repository.text(file.old.as_ref())?, &text)?;

    let last_word = |rule: &usize| {
        let module = rules.get(*rule).ban.name.as_str();
        names(module).last().map_or(module, |(_, word)| word)
    };
    let words = AhoCorasick::builder().ascii_case_insensitive(true).build(applying.iter().map(last_word));
    let mut cursor = Cursor::new(&text);
    let is_whole = |found: &Match| is_whole_word(&text, found.range(), char::is_alphanumeric);
    let found = words.iter().flat_map(|words| words.find_overlapping_iter(&text)).filter(is_whole);
    let mut places = found.map(|found| (applying[found.pattern()], cursor.place(found.range())));
    Ok(Some(match places.find(|(_, place)| added.contains(place.line)) {
        Some((rule, place)) => Finding {
            excerpt: Some(Excerpt::of(&text, &place)),
            ..unapplied(context, rule, &why, HELP).at(&file.path, Some(place.line))
        },
        None => unapplied(context, first, &why, HELP).at(&file.path, None),
    }))
}

fn unapplied(context: &Context<'_>, rule: usize, why: &str, help: &str) -> Finding {
    let (forbids, _) = summary(context.graph, context.graph.forbidden().get(rule));
    Finding::new(&RULE, format!("{forbids}, and {why}"), help)
}

/// The records that the change is grounded in or edits, and all that they rest on.
fn relied_on(context: &Context<'_>) -> HashSet<NodeId> {
    let graph = context.graph;
    let edited: HashSet<&str> = context.change.changed.iter().map(|file| &*file.path).collect();
    let grounds = context.groundings.iter().filter_map(|grounding| match grounding.target {
        Target::Node(node) => Some(node),
        _ => None,
    });
    let records = graph.decisions().filter(|record| edited.contains(&*graph.records[*record].path));
    graph.ancestry(&Vec::from_iter(grounds.chain(records))).into_iter().collect()
}
