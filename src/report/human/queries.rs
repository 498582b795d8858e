//! The answers of `why`, `impact` and `search`.

use super::{more, place, rows, status};
use crate::model::{
    CodeLocation, DependentRepository, Impact, LeftoverName, Match, Matches, ReachReceipt, Site, Suggestion,
    Via, Why, WhyRecord,
};
use crate::report::terminal::{BAD, FAINT, STRONG, paint, safe};
use crate::util::text::{count, list};

const MOST_RECORDS: usize = 30;
const MOST_ROWS: usize = 40;

pub fn why(why: &Why) -> String {
    let owners =
        if why.owners.is_empty() { String::new() } else { format!(", owned by {}", why.owners.join(" ")) };
    let verdict = match (&why.records[..], &why.relevant[..]) {
        ([], []) => "no decision is behind it".to_owned(),
        ([], _) => "it is grounded in no decision".to_owned(),
        _ => count(why.record_count, "decision"),
    };
    let verdict = if why.exists { verdict } else { format!("there is no such file yet; {verdict}") };
    let mut text = format!("{}{}: {verdict}\n", paint(STRONG, &why.subject), safe(&owners));
    text.extend(why.records.iter().take(MOST_RECORDS).map(why_record));
    text += &more(why.record_count.saturating_sub(MOST_RECORDS), why.record_count == why.records.len());
    if !why.reaches.is_empty() {
        text += "\nstale decisions that it reaches through what it calls:\n";
        text += &rows(why.reaches.iter().map(code), MOST_ROWS);
    }
    text += &receipt(why.receipt);
    text += if why.relevant.is_empty() { "" } else { "\n" };
    text + &super::relevant::relevant(&why.relevant, "it")
}

fn receipt(parsed: ReachReceipt) -> String {
    let line = format!(
        "parsed {}; {} could not be resolved",
        count(parsed.files_parsed, "file"),
        count(parsed.unresolved_calls, "call")
    );
    if parsed.files_parsed == 0 { String::new() } else { format!("\n{}\n", paint(FAINT, line)) }
}

fn why_record(record: &WhyRecord) -> String {
    let mut facts = Vec::new();
    if !record.grounds.is_empty() {
        let ground = |site: &Site| format!("{} ({})", place(&site.file, site.line), site.via.name());
        let verb =
            if record.grounds.iter().all(|site| site.via == Via::Named) { "rests on" } else { "grounds" };
        facts.push(format!("{verb} {}", list(&record.grounds.iter().map(ground).collect::<Vec<_>>(), 4)));
    }
    if !record.owners.is_empty() {
        facts.push(format!("owned by {}", record.owners.join(" ")));
    }
    if let Some(origin) = &record.origin {
        let day = jiff::Timestamp::from_millisecond(origin.time)
            .map(|time| time.strftime("%F").to_string())
            .unwrap_or_default();
        let pull_request =
            origin.pull_request.map(|number| format!(", pull request #{number}")).unwrap_or_default();
        facts.push(format!("added on {day} in {}{pull_request}: {}", origin.commit, origin.subject));
    }
    let mut text = format!("\n{}", status(&record.status));
    text.extend(facts.iter().map(|fact| format!("  {}\n", paint(FAINT, fact))));
    text
}

fn code(code: &CodeLocation) -> String {
    let symbol =
        code.symbol.as_ref().map(|symbol| format!("{}  ", paint(STRONG, symbol))).unwrap_or_default();
    let how = match code.via {
        Some(via) => format!("{} ({})", code.decision, via.name()),
        None => format!("→ {} ({})", code.chain.join(" → "), code.decision),
    };
    format!(
        "{symbol}{}  {}",
        safe(&place(&code.file, code.line)),
        paint(FAINT, [&[how], &code.owners[..]].concat().join(" "))
    )
}

pub fn impact(impact: &Impact) -> String {
    let subject = paint(STRONG, &impact.subject);
    let drifting = match &impact.would_drift[..] {
        [] => String::new(),
        ids => format!(
            "\nthese rest on it by their own words, and would drift:\n{}",
            rows(ids.iter().map(|id| safe(id)), MOST_ROWS)
        ),
    };
    if !impact.is_named {
        return format!("no record declares {subject}, or a premise that breaks with it\n{drifting}");
    }
    let decisions = match impact.decisions.len() {
        0 => "no other decision".to_owned(),
        number => count(number, "decision"),
    };
    let mut text = if impact.fallen {
        format!("{subject} is stale already, and {decisions} with it\n")
    } else {
        format!("if {subject} stops holding, {decisions} will go stale\n")
    };
    let decision = |(id, title): (&String, &String)| format!("{}  {}", paint(STRONG, id), safe(title));
    text += &rows(impact.decisions.iter().zip(&impact.titles).map(decision), MOST_ROWS);
    for hop in impact.code.chunk_by(|a, b| a.hops == b.hops) {
        text += &match hop[0].hops {
            0 => "\ncode that is grounded there:\n".to_owned(),
            hops => format!("\ncode that calls it, {} away:\n", count(hops, "hop")),
        };
        text += &rows(hop.iter().map(code), MOST_ROWS);
    }
    if impact.code.is_empty() {
        text += "\nno code is grounded there\n";
    }
    text += &drifting;
    let lists = [
        ("files that commits wrote under those records", &impact.written_under),
        ("paths that those records name", &impact.named),
    ];
    for (heading, sites) in lists.into_iter().filter(|(_, sites)| !sites.is_empty()) {
        text += &format!("\n{heading}:\n");
        text += &rows(
            sites.iter().map(|site| format!("{}  {}", safe(&site.file), paint(FAINT, &site.decision))),
            MOST_ROWS,
        );
    }
    if !impact.elsewhere.is_empty() || !impact.repositories.is_empty() {
        text += "\nin other repositories:\n";
        text += &rows(impact.elsewhere.iter().map(|id| safe(id)), MOST_ROWS);
        text += &rows(impact.repositories.iter().map(dependent), MOST_ROWS);
    }
    text + &receipt(impact.receipt)
}

fn dependent(found: &DependentRepository) -> String {
    let cites = found
        .file
        .iter()
        .map(|file| format!("cites it on {}, such as in {file}", count(found.citations, "line")));
    let ways =
        Vec::from_iter(found.inherits.then(|| "inherits its rules".to_owned()).into_iter().chain(cites));
    format!("{}  {}", safe(&found.repo), paint(FAINT, ways.join(", and ")))
}

pub fn search(matches: &Matches) -> String {
    let row = |found: &Match| {
        let status = &found.status;
        let stale = status.cause.as_ref().map(|cause| paint(BAD, format!("stale: rests on {cause}")));
        let standing = status
            .standing
            .filter(|standing| !standing.in_force())
            .map(|standing| standing.name().to_owned());
        let replaces =
            (!found.replaces.is_empty()).then(|| safe(&format!("replaces {}", list(&found.replaces, 4))));
        let sentence = found.sentence.as_ref();
        let quote = sentence.map(|sentence| format!("    “{}”\n", safe(&sentence.quote))).unwrap_or_default();
        let file = status.record.as_ref().map(|file| place(file, sentence.map(|sentence| sentence.line)));
        let aside =
            sentence.filter(|sentence| sentence.aside).map(|_| "among its options or examples".to_owned());
        let remarks: Vec<String> = [file.map(|file| paint(FAINT, file)), aside, standing, stale, replaces]
            .into_iter()
            .flatten()
            .collect();
        format!(
            "{}  {}\n{quote}    {}\n",
            paint(STRONG, &status.id),
            safe(status.title.as_deref().unwrap_or_default()),
            remarks.join("  ")
        )
    };
    let text = if matches.records.is_empty() {
        "no decision in force matches\n".to_owned()
    } else {
        matches.records.iter().map(row).collect()
    };
    if matches.retired.is_empty() {
        text
    } else {
        format!("{text}\nretired, with nothing in their place: {}", safe(&list(&matches.retired, 8)))
    }
}

pub fn suggestions(suggestions: &[Suggestion]) -> String {
    let of_record = |own: &[Suggestion]| {
        let row = |found: &Suggestion| {
            let (remark, source) = match (&found.ban, &found.target) {
                (Some(_), Some(file)) => {
                    (format!("  ({})", hits(&found.hits)), place(file, Some(found.line)))
                }
                (Some(_), None) => (format!("  ({})", hits(&found.hits)), format!("line {}", found.line)),
                (None, _) => {
                    (if found.firm { "  (firm)" } else { "" }.to_owned(), format!("line {}", found.line))
                }
            };
            format!(
                "  {}: {}{}\n    {}\n",
                found.key.name(),
                paint(STRONG, &found.value),
                safe(&remark),
                paint(FAINT, format!("{source}: “{}”", found.quote))
            )
        };
        format!(
            "{}  {}\n{}\n",
            paint(STRONG, &own[0].id),
            paint(FAINT, &own[0].record),
            own.iter().map(row).collect::<String>()
        )
    };
    suggestions.chunk_by(|a, b| a.node == b.node).map(of_record).collect()
}

/// What a rule would find in today's code.
fn hits(places: &[String]) -> String {
    match places {
        [] => "no hit today".to_owned(),
        _ => format!("{} today: {}", count(places.len(), "hit"), list(places, 2)),
    }
}

/// `id` is the record that supersedes.
pub fn leftovers(leftovers: &[LeftoverName], id: &str) -> String {
    let of_record = |own: &[LeftoverName]| {
        let row = |found: &LeftoverName| {
            format!("{}  {}", paint(STRONG, &found.forbids), paint(FAINT, hits(&found.hits)))
        };
        let heading = format!(
            "the code still has what {} asked for; to keep new uses out, add to `forbids` in the front matter of {id}:",
            own[0].record
        );
        format!("\n{}\n{}", safe(&heading), rows(own.iter().map(row), MOST_ROWS))
    };
    leftovers.chunk_by(|a, b| a.record == b.record).map(of_record).collect()
}
