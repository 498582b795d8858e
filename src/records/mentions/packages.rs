//! The words of a record that may name a package that it rests on.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use super::gone::Gone;
use super::passages::{Passage, Section};
use super::spans::{Span, Stance, last, looks_back};
use super::{Mention, PackageName, Prose, STRONG, strongest};
use crate::records::{Record, titles};
use crate::text::{Phrases, WORDS, words};

/// `gone` is what the record gets rid of.
pub fn read(prose: &Prose<'_>, gone: &Gone) -> Vec<Mention<PackageName>> {
    let (Prose { record, passages, title, .. }, spans) = (prose, prose.spans());
    let mut packages = Vec::from_iter(spans.iter().filter_map(|span| in_span(span, title)));
    let proper = LazyCell::new(|| proper_names(passages, spans));
    let is_proper = |name: &str| proper.contains(&name.to_lowercase());
    packages.extend(passages.iter().flat_map(|passage| in_prose(record, passage, &is_proper)));
    packages.retain(|package| !gone.covers(&package.named.name));
    // A version counts wherever the record gives it. Of two, the higher is the one that it upgrades to.
    let mut majors: HashMap<String, Option<u64>> = HashMap::new();
    for PackageName { name, major } in packages.iter().map(|package| &package.named) {
        let highest = majors.entry(name.clone()).or_default();
        *highest = (*highest).max(*major);
    }
    packages.iter_mut().for_each(|package| package.named.major = majors[&package.named.name]);
    strongest(packages, |package| package.name.clone())
}

/// The major version in "18", "v18.2" or "18.x". "18+" is only a minimum.
fn major_in(text: &str) -> Option<u64> {
    let version =
        text.trim_start_matches(['v', '^', '~', '=']).split([' ', '\n', ',', ')', ':', ';']).next()?;
    let is_version = version.chars().all(|c| c.is_ascii_digit() || ".x".contains(c))
        && !text.contains("or later")
        && !text.contains("or newer");
    version.split('.').next()?.parse().ok().filter(|major| is_version && (1..200).contains(major))
}

fn in_span(span: &Span<'_>, title: &[String]) -> Option<Mention<PackageName>> {
    let Stance::Rests(strength) = span.stance else { return None };
    let text = span.text.to_lowercase();
    let (name, version) = text.split_at(text.get(1..)?.find(['@', '=', ' ']).map_or(text.len(), |at| at + 1));
    let is_name = name.len() > 1
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "@/-_.:".contains(c))
        && !name.contains("::");
    let following = span.rest.strip_prefix(' ');
    let major = major_in(version.trim_start_matches(['@', ' '])).or_else(|| major_in(following?));
    let is_subject = span.passage.section == Section::Title || title.iter().any(|word| word == name);
    // A plain word such as `config` or `time` is as likely to be a variable.
    let is_meant = name.contains(['-', '/', ':'])
        || major.is_some()
        || is_subject
        || WORDS.adopting.among(last(span.before, 2))
        || WORDS.package_nouns.open(span.after);
    if !is_name || !is_meant || span.is_link || (!version.is_empty() && major.is_none()) {
        return None;
    }
    let strength = strength.saturating_sub(u8::from(span.opens_an_item() && !is_subject));
    let is_firm = strength >= STRONG && (is_subject || WORDS.choosing.among(last(span.before, 1)));
    Some(Mention { is_firm, ..span.mention(PackageName { name: name.to_owned(), major }, strength) })
}

/// In lower case, what the body writes as a name: in a code span, or with a capital in the middle of a sentence.
fn proper_names(passages: &[Passage], spans: &[Span<'_>]) -> HashSet<String> {
    let sentences = passages.iter().filter(|passage| !passage.is_heading && !passage.is_field);
    let later_words = sentences.flat_map(|passage| passage.text.split_whitespace().skip(1)).map(bare);
    let capitalised = later_words.filter(|word| word.starts_with(char::is_uppercase));
    capitalised.chain(spans.iter().map(|span| span.text.as_str())).map(str::to_lowercase).collect()
}

/// A word without the marks around it. A code span keeps its backticks, and is read with the other spans.
fn bare(word: &str) -> &str {
    word.trim_matches(|c: char| !c.is_alphanumeric() && c != '`' && c != '+')
}

/// Names with no code span: after a verb of choosing, before a version, or as the subject of the title.
fn in_prose(
    record: &Record,
    passage: &Passage,
    is_proper: &dyn Fn(&str) -> bool,
) -> Vec<Mention<PackageName>> {
    let is_title = passage.section == Section::Title;
    if !is_title && passage.section != Section::Decision {
        return Vec::new();
    }
    // A name in a sentence has a capital. The first word has one anyway, and is a name only before a version.
    if !is_title && !passage.has_later_capital() && !passage.text.contains(|c: char| c.is_ascii_digit()) {
        return Vec::new();
    }
    let quote = passage.text.quote(0..passage.text.len());
    // In "Decision 12", the number is the record's own and no version.
    let own_number =
        titles::opening(&quote).filter(|opening| is_title && opening.has_digits(record.digits()));
    let written = Vec::from_iter(own_number.map_or(&*quote, |opening| opening.rest).split_whitespace());
    let looks_back = LazyCell::new(|| looks_back(passage));
    let named = |at: usize| {
        let name = bare(written[at]);
        let is_name = name.len() > 2 && name.chars().all(|c| c.is_ascii_alphanumeric() || "-.".contains(c));
        if !is_name || !(is_title || name.contains(char::is_uppercase)) {
            return None;
        }
        // After a mark, as in "Vue, 2 of them", a number is no version.
        let major = major_in(&written[at + 1..written.len().min(at + 4)].join(" "))
            .filter(|_| written[at].ends_with(char::is_alphanumeric));
        let verb = choosing_verb(&written, at);
        let is_chosen = verb.is_some();
        let is_subject = is_title && is_proper(name);
        // DNS and JSON are standards, whatever some package is called.
        let is_acronym = !name.contains(char::is_lowercase);
        let is_meant = match major {
            Some(_) => is_chosen || ((is_title || !is_acronym) && !*looks_back),
            None => (is_chosen || is_subject) && !is_acronym && !*looks_back,
        };
        // "Google SRE Workbook" is one name. In a title, every word may have a capital.
        let goes_on = !is_title
            && major.is_none()
            && written[at].ends_with(char::is_alphanumeric)
            && written.get(at + 1).is_some_and(|next| next.starts_with(char::is_uppercase));
        let is_denied = verb.is_some_and(|verb| verb + 1 < at && is_left_behind(&written[..verb]));
        if goes_on || !is_meant || is_denied || is_left_behind(&written[..at]) {
            return None;
        }
        // "Use time zones" chooses no package called `time`.
        let is_proper = major.is_some() || is_proper(name);
        let named = PackageName { name: name.to_lowercase().trim_end_matches(".js").to_owned(), major };
        let mention = Mention::new(named, passage, 0, STRONG + u8::from(is_chosen));
        let is_firm = is_proper && (is_chosen || (is_title && major.is_some()));
        (is_proper
            || name.contains(['-', '.'])
            || at + 1 == written.len()
            || is_followed_as_a_noun(written[at + 1]))
        .then_some(Mention { is_firm, ..mention })
    };
    (0..written.len()).filter_map(named).collect()
}

/// Where the verb stands in "use Celery" or "make use of the Celery library". "Use the Billing service" chooses no
/// product.
fn choosing_verb(written: &[&str], at: usize) -> Option<usize> {
    let is_a_package = written.get(at + 1).is_some_and(|next| WORDS.package_nouns.has(bare(next)));
    let has_article = is_a_package && at > 0 && WORDS.determiners.has(written[at - 1]);
    let before = &written[..at - usize::from(has_article)];
    let mut starts = before.len().saturating_sub(2)..before.len();
    starts.find(|start| WORDS.choosing.has(bare(&before[*start..].join(" "))))
}

/// Whether the words before a name say that it is not what the record chooses.
fn is_left_behind(before: &[&str]) -> bool {
    let earlier = before[before.len().saturating_sub(3)..].iter().flat_map(|word| words(word));
    let earlier = Vec::from_iter(earlier.map(str::to_lowercase));
    let follows = |cues: &Phrases, count| cues.among(last(&earlier, count));
    follows(&WORDS.setting_aside, 2)
        || follows(&WORDS.negations, 2)
        || follows(&WORDS.moves, 1)
        || follows(&WORDS.removals, 3)
        || follows(&WORDS.leaving, 1)
}

/// "Use celery for jobs", unlike "Use time zones".
fn is_followed_as_a_noun(next: &str) -> bool {
    WORDS.function_words.has(bare(next))
}
