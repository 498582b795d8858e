//! Markdown for a pull request's comment and a job's summary.

use super::groups::{
    Group, {self},
};
use super::human;
use super::terminal::{defused, plain, safe};
use crate::model::{
    CheckResult, Evidence, Excuse, Finding, HopKind, Severity, Site, Staleness, ViolationPath,
};
use crate::util::text::{clip, count, place};

const MOST_ROWS: usize = 15;
const LONGEST_TEXT: usize = 400;

/// Text that renders as itself: no markup, link, mention or issue reference.
fn text(text: &str) -> String {
    let mut escaped = String::new();
    for c in safe(&clip(text, LONGEST_TEXT)).chars() {
        match c {
            // GitHub looks for these in the rendered text, where an escape no longer shows.
            '@' | '#' | ':' => escaped += &format!("&#{};&#8203;", u32::from(c)),
            '<' | '>' | '&' | '[' | ']' | '`' | '*' | '_' | '~' | '|' | '\\' | '$' | '!' => {
                escaped += &format!("&#{};", u32::from(c));
            }
            c => escaped.push(c),
        }
    }
    escaped
}

/// A block that its contents cannot close.
fn fenced(language: &str, contents: &str) -> String {
    let longest = contents.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    let lines: Vec<String> = contents.lines().map(|line| defused(&clip(line, LONGEST_TEXT))).collect();
    format!("{fence}{language}\n{}\n{fence}\n\n", lines.join("\n"))
}

/// A label in a Mermaid diagram, in which only letters and a few marks mean themselves.
pub fn mermaid_label(label: &str) -> String {
    let escaped = |c: char| {
        if c.is_alphanumeric() || " -.,/".contains(c) { c.to_string() } else { format!("#{};", u32::from(c)) }
    };
    safe(&clip(label, 60)).chars().map(escaped).collect()
}

fn picture(finding: &Finding, violation_path: &ViolationPath, reason: &str) -> String {
    let mut steps: Vec<(&str, String)> = finding
        .location()
        .filter(|_| finding.affected.is_empty())
        .map(|place| ("", place))
        .into_iter()
        .collect();
    for (at, hop) in violation_path.declared() {
        let link = if at == 0 {
            "grounded in"
        } else if hop.kind == HopKind::Source {
            "from"
        } else {
            "depends on"
        };
        steps.extend(steps.last().is_none_or(|(_, last)| *last != hop.id).then(|| (link, hop.id.clone())));
    }
    let mut lines = vec!["flowchart LR".to_owned()];
    for (at, (link, label)) in steps.iter().enumerate() {
        let reason =
            if at + 1 == steps.len() { format!("<br>{}", mermaid_label(reason)) } else { String::new() };
        let from = at.checked_sub(1).map(|previous| format!("n{previous} -->|{link}| ")).unwrap_or_default();
        lines.push(format!("  {from}n{at}[\"{}{reason}\"]", mermaid_label(label)));
    }
    lines.push(format!("  style n{} stroke:#cf222e,stroke-width:3px", steps.len().saturating_sub(1)));
    format!("```mermaid\n{}\n```\n\n", lines.join("\n"))
}

fn section(group: &Group<'_>) -> String {
    let first = group.first;
    let tag = first.tag();
    let mut section = format!("### {}: {}\n\n`{tag}`\n\n", first.severity.name(), text(&first.message));
    let row = |finding: &Finding| {
        let message = Some(&finding.message).filter(|message| **message != first.message);
        let parts =
            [finding.location().as_ref(), message, finding.excuse.as_ref().map(Excuse::to_string).as_ref()]
                .into_iter()
                .flatten()
                .map(|part| text(part))
                .collect::<Vec<_>>();
        (!parts.is_empty()).then(|| parts.join(" — "))
    };
    section +=
        &bullets([first].into_iter().chain(group.others.iter().copied()).filter_map(row), 1 + group.more());
    if let Some(Staleness { path: violation_path, cause, .. }) =
        first.staleness.as_deref().filter(|_| first.severity != Severity::Note)
    {
        section += &fenced(
            "text",
            &plain(&human::tree(&violation_path.hops, violation_path.length, Some(&cause.reason))),
        );
        if let Some(Evidence { file, line, text: quoted }) = &cause.evidence {
            section += &format!("Retired by {}: {}\n\n", text(&place(file, Some(*line))), text(quoted));
        }
        section += &picture(first, violation_path, &cause.reason);
    }
    if !first.code.is_empty() {
        let row = |site: &Site| {
            let owners = if site.owners.is_empty() {
                String::new()
            } else {
                format!(", owned by {}", site.owners.join(" "))
            };
            text(&format!("{} ({}){owners}", place(&site.file, site.line), site.decision))
        };
        section += &format!(
            "Code that is grounded there:\n\n{}",
            bullets(first.code.iter().map(row), first.code.len())
        );
    }
    if let Some(quote) = &first.quote {
        section += &format!("> {}\n\n", text(quote));
    }
    if first.severity != Severity::Note || first.is_advice() {
        section += &format!("To fix it:\n\n{}", fenced("text", &safe(&first.help)));
    }
    section
}

fn bullets(rows: impl Iterator<Item = String>, total: usize) -> String {
    let shown: Vec<String> = rows.take(MOST_ROWS).map(|row| format!("- {row}\n")).collect();
    match total.saturating_sub(shown.len()) {
        _ if shown.is_empty() => String::new(),
        0 => shown.concat() + "\n",
        more => format!("{}- and {more} more\n\n", shown.concat()),
    }
}

/// At most `limit` bytes: whole sections are left out, from the least severe.
pub fn check(outcome: &CheckResult, limit: usize) -> String {
    const FOOTER_ROOM: usize = 300;
    let mut page = format!("## cavdax {}\n\n", groups::tally(outcome));
    let groups = groups::of(outcome);
    for (shown, group) in groups.iter().enumerate() {
        let section = section(group);
        if page.len() + section.len() + FOOTER_ROOM > limit {
            page += &format!(
                "{} did not fit here; `cavdax check --format json` lists all.\n\n",
                count(groups.len() - shown, "more cause")
            );
            break;
        }
        page += &section;
    }
    page + &format!("<sub>{}</sub>\n", groups::receipt(outcome))
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Parser};

    use super::*;

    #[test]
    fn hostile_text_renders_as_text() {
        let hostile = "<img src=x> [a](https://b.example) @acme/all #1 `x` **y** ``` \n# z";
        let rendered: Vec<Event<'_>> = Parser::new(&text(hostile)).map(Event::into_static).collect();
        let shown: String = rendered[1..rendered.len() - 1]
            .iter()
            .map(|event| if let Event::Text(text) = event { &**text } else { panic!("{event:?}") })
            .collect();
        assert!(!shown.contains("@acme") && !shown.contains("#1") && !shown.contains("://"));
        assert_eq!(shown.replace('\u{200B}', ""), hostile.replace('\n', " "));
        assert!(fenced("text", "a\n```\n<b>").starts_with("````text\n"));
    }
}
