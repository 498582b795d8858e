//! Tells, for each name in a sentence, whether the words that govern it rule it out.

use super::{Form, Name, Ruling, Verb, is_hindsight};
use crate::records::document::InlineKind;
use crate::records::mentions::passages::{Passage, Section};
use crate::text::{Phrases, WORDS};

/// Stands for a code span.
const CODE: &str = "`";
/// A longer sentence is a table or a list that lost its shape. It keeps the work linear.
const MOST_WORDS: usize = 200;
const LONGEST_PHRASE: usize = 3;
const LIST_MARKS: [&str; 4] = [",", "/", "+", "&"];

/// The names that one sentence rules out.
pub fn rulings(passage: &Passage) -> Vec<Ruling> {
    // Splitting a sentence into words is the costly part, and most have no name or stand where nothing is decided.
    let is_decided = !matches!(passage.section, Section::Background | Section::Options | Section::Links);
    let may_have_name = || {
        passage.code_spans().next().is_some() || passage.introduction.is_some() || passage.has_later_capital()
    };
    if is_decided && may_have_name() { Sentence::of(passage).rulings() } else { Vec::new() }
}

struct Sentence<'a> {
    passage: &'a Passage,
    /// In lower case, with each mark as a word of its own. An item's introduction comes first.
    words: Vec<String>,
    /// For each word: where it starts in the passage, and how it is written. Nothing for those of the introduction.
    written: Vec<Option<(usize, &'a str)>>,
}

/// Each word or mark with its offset. A hyphen inside a word belongs to it.
fn split(prose: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = prose[at..].trim_start();
        let (start, first) = (prose.len() - rest.len(), rest.chars().next()?);
        let word = rest.find(|c: char| !c.is_alphanumeric() && c != '-' && c != '_').unwrap_or(rest.len());
        at = start + if first.is_alphanumeric() { word } else { first.len_utf8() };
        Some((start, &prose[start..at]))
    })
}

fn is_mark(word: &str) -> bool {
    word != CODE && !word.starts_with(char::is_alphanumeric)
}

fn is_in(phrases: &Phrases, word: &str) -> bool {
    phrases.open(&[word])
}

/// The words before one of the phrases, if they end in one.
fn before<'w>(phrases: &Phrases, words: &'w [String]) -> Option<&'w [String]> {
    let starts = words.len().saturating_sub(LONGEST_PHRASE)..words.len();
    starts.into_iter().find(|start| phrases.has(&words[*start..].join(" "))).map(|start| &words[..start])
}

/// The words without those at their end that are among the phrases.
fn without<'w>(phrases: &Phrases, mut words: &'w [String]) -> &'w [String] {
    while let Some(rest) = before(phrases, words) {
        words = rest;
    }
    words
}

/// The words since the last mark.
fn clause(words: &[String]) -> &[String] {
    &words
        [words.iter().rposition(|word| is_mark(word) && word != "'" && word != "’").map_or(0, |at| at + 1)..]
}

fn opens_a_clause(words: &[String]) -> bool {
    clause(words).iter().all(|word| is_in(&WORDS.conjunctions, word))
}

/// A noun or an adjective, as far as can be told without a dictionary.
fn is_content(word: &str) -> bool {
    let lists =
        [&WORDS.function_words, &WORDS.possessives, &WORDS.copulas, &WORDS.refusals, &WORDS.exceptions];
    !is_mark(word) && word != CODE && !lists.iter().any(|list| is_in(list, word))
}

impl<'a> Sentence<'a> {
    fn of(passage: &'a Passage) -> Self {
        let (text, mut done) = (&passage.text, 0);
        let mut sentence = Self { passage, words: Vec::new(), written: Vec::new() };
        for (position, part) in passage.introduction.iter().flat_map(|words| words.split('`').enumerate()) {
            match position % 2 {
                0 => sentence.words.extend(split(part).map(|(_, word)| word.to_lowercase())),
                _ => sentence.words.push(CODE.to_owned()),
            }
        }
        sentence.written.resize(sentence.words.len(), None);
        for code in text.code_and_links().filter(|inline| inline.kind == InlineKind::Code) {
            sentence.push_prose(done, text.get(done..code.range.start).unwrap_or_default());
            sentence.words.push(CODE.to_owned());
            sentence.written.push(Some((code.range.start, text[code.range.clone()].trim())));
            done = code.range.end;
        }
        sentence.push_prose(done, &text[done..]);
        sentence
    }

    fn push_prose(&mut self, offset: usize, prose: &'a str) {
        for (at, word) in split(prose).filter(|(_, word)| *word != CODE) {
            self.words.push(word.to_lowercase());
            self.written.push(Some((offset + at, word)));
        }
    }

    fn word(&self, at: usize) -> &str {
        self.words.get(at).map_or(".", String::as_str)
    }

    fn code(&self, at: usize) -> Option<&'a str> {
        self.written.get(at)?.filter(|_| self.words[at] == CODE).map(|(_, code)| code)
    }

    /// A code span, or a word with a capital that is no acronym and does not open the sentence.
    fn name(&self, at: usize) -> Option<Name> {
        if let Some(code) = self.code(at) {
            return Name::in_code(code);
        }
        let (offset, word) = self.written[at]?;
        // German joins a name to its nouns: "Webpack-Plugin".
        let word = word.split('-').next().unwrap_or(word);
        let is_proper =
            word.starts_with(|c: char| c.is_ascii_uppercase()) && word.contains(char::is_lowercase);
        let is_first = self.passage.text[..offset].trim().is_empty() && self.passage.introduction.is_none();
        (is_proper && word.len() > 2 && !is_first && is_content(&self.words[at]))
            .then(|| Name::in_prose(word))
    }

    fn is_item(&self, at: usize) -> bool {
        self.words[at] == CODE || self.name(at).is_some()
    }

    fn rulings(&self) -> Vec<Ruling> {
        let Passage { section, is_later_note, .. } = *self.passage;
        let allows = |verb: Verb| match section {
            Section::Title | Section::Decision => true,
            Section::Work => verb == Verb::Removes || (is_later_note && verb < Verb::PassesOver),
            _ => verb < Verb::PassesOver,
        };
        if self.words.len() > MOST_WORDS || self.words.last().is_some_and(|last| last == "?") {
            return Vec::new();
        }
        let ruling = |at: usize| {
            let mut name = self.name(at).filter(|_| !["'", "’", "-"].contains(&self.word(at + 1)))?;
            let (verb, subject) = self.governed(at).or_else(|| Some((self.predicated(at)?, None)))?;
            if !allows(verb) || self.is_hedged(at, verb) {
                return None;
            }
            // "Never call `eval`" leaves no doubt that the word is code.
            if verb == Verb::Bans && name.form == Form::Word && name.text.chars().all(char::is_alphanumeric) {
                name.form = Form::Call;
            }
            if verb == Verb::BansImport && name.form == Form::Product {
                name = Name { text: name.joined(), form: Form::Word };
            }
            let place = subject.or_else(|| self.folder(at)).filter(|_| verb != Verb::Removes);
            let ruling = Ruling::new(name, verb, self.passage, self.written[at]?.0);
            Some(Ruling { place: place.map(str::to_owned), ..ruling })
        };
        (0..self.words.len()).filter_map(ruling).collect()
    }

    /// A condition or an exception makes it no rule for all code.
    fn is_hedged(&self, at: usize, verb: Verb) -> bool {
        let ends_statement = |word: &String| [";", "—", "|"].contains(&word.as_str());
        let start = self.words[..at].iter().rposition(ends_statement).map_or(0, |mark| mark + 1);
        let end =
            self.words[at..].iter().position(ends_statement).map_or(self.words.len(), |length| at + length);
        let statement = &self.words[start..end];
        WORDS.hedges.among(statement) || (verb != Verb::Removes && WORDS.exceptions.among(statement))
    }

    /// The folder of "in `app/core/`", wherever the sentence has it.
    fn folder(&self, name: usize) -> Option<&'a str> {
        let places =
            (1..self.words.len()).filter(|at| *at != name && is_in(&WORDS.places, &self.words[at - 1]));
        places.filter_map(|at| self.code(at)).find(|code| code.contains('/'))
    }

    /// Whether the name ends an item of a list. In "drop `a`, and `b` takes over", `b` opens a clause instead.
    fn ends_an_item(&self, name: usize) -> bool {
        let ends_item = |at: usize| is_mark(self.word(at)) || is_in(&WORDS.conjunctions, self.word(at));
        ends_item(name + 1)
            || is_in(&WORDS.places, self.word(name + 1))
            || is_in(&WORDS.item_ends, self.word(name + 1))
            || (is_content(self.word(name + 1))
                && ends_item(name + 2)
                && self.word(name - name.min(1)) != "and")
    }

    /// Where the list that has this name starts: in "never `a`, `b` or `c`", the word is about each.
    fn list_start(&self, name: usize) -> usize {
        let mut start = name;
        loop {
            let joins =
                |word: &&String| LIST_MARKS.contains(&word.as_str()) || is_in(&WORDS.conjunctions, word);
            let words = without(&WORDS.articles, &self.words[..start]);
            let mut end = words.len() - words.iter().rev().take_while(joins).count();
            if end == words.len() {
                break;
            }
            if self.words[..end].last().is_some_and(|word| word == ")") {
                end = self.words[..end].iter().rposition(|word| word == "(").unwrap_or(0);
            }
            // An item may have a noun after it: "the `mode` parameter".
            let mut items = (end.saturating_sub(2)..end).rev();
            match items
                .find(|at| self.is_item(*at) && self.words[at + 1..end].iter().all(|word| is_content(word)))
            {
                Some(item) => start = item,
                None => break,
            }
        }
        start
    }

    /// What the words before the name do to it, and the code span that is their subject.
    fn governed(&self, name: usize) -> Option<(Verb, Option<&'a str>)> {
        let all = &self.words[..if self.ends_an_item(name) { self.list_start(name) } else { name }];
        let mut words = without(&WORDS.articles, all);
        if let [introduction @ .., colon] = words
            && colon == ":"
        {
            words = without(&WORDS.articles, introduction);
            if let Some(verb) = participle_ending(words) {
                return Some((verb, None));
            }
        }
        if let Some(rest) = before(&WORDS.importing, words) {
            return self.refused(rest).map(|subject| (Verb::BansImport, subject));
        }
        if let Some(rest) = before(&WORDS.using, words) {
            return self.refused(rest).map(|subject| (Verb::Bans, subject));
        }
        // In "drop the two flat `a`", a few words describe the name.
        let described =
            (0..=LONGEST_PHRASE.min(words.len())).map(|count| words.split_at(words.len() - count));
        let mut described = described
            .take_while(|(_, gap)| gap.iter().all(|word| is_content(word) || is_in(&WORDS.articles, word)));
        let removal = described.find_map(|(words, gap)| {
            before(&WORDS.removing, words)
                .filter(|_| gap.first().is_none_or(|first| is_in(&WORDS.articles, first)))
        });
        let is_negated =
            |rest: &[String]| WORDS.refusals.among(clause(rest)) || WORDS.contrasts.among(clause(rest));
        let verb = match (removal, before(&WORDS.banning, words), before(&WORDS.refusals, words)) {
            (Some(rest), ..) => (!is_negated(rest)).then_some(Verb::Removes),
            (_, Some(rest), _) => (!is_negated(rest)).then_some(Verb::Bans),
            (.., Some(rest)) if WORDS.firm_refusals.open(&words[rest.len()..]) => Some(Verb::Bans),
            // "A request with no `a`" describes, and rules nothing out.
            (.., Some(rest)) => (opens_a_clause(rest) && !self.is_subject(name)).then_some(Verb::PassesOver),
            _ => before(&WORDS.contrasts, words).map(|_| Verb::PassesOver),
        };
        Some((verb?, None))
    }

    /// Whether a verb follows the name. "No `Oven` is shared" describes ovens, and does not rule them out.
    fn is_subject(&self, name: usize) -> bool {
        let next = self.word(name + 1);
        is_in(&WORDS.copulas, next) || (is_content(next) && !is_mark(self.word(name + 2)))
    }

    /// `None` unless the words before a verb deny it. Then the code span that is its subject, if there is one.
    fn refused(&self, words: &[String]) -> Option<Option<&'a str>> {
        let own = clause(words);
        let is_denied = before(&WORDS.refusals, without(&WORDS.adverbs, words)).is_some()
            || before(&WORDS.banning, words).is_some()
            || WORDS.nobody.open(own);
        let subject = (words.len() - own.len()..words.len()).rev().find(|at| self.words[*at] == CODE);
        // A subject in the introduction is not kept, and without it the rule would reach too far.
        is_denied.then(|| subject.map_or(Some(None), |at| self.code(at).map(Some)))?
    }

    /// What the words after the name say of it: "the old `a` table is dropped".
    fn predicated(&self, name: usize) -> Option<Verb> {
        let start = self.list_start(name);
        if self.word(name + 1) == "→" && self.word(name + 2) == CODE {
            let is_renamed =
                WORDS.renaming.among(&self.words[..name]) || WORDS.renaming.among(&self.passage.lead_in);
            return (is_renamed && start == name).then_some(Verb::Removes);
        }
        // A note on what became of a decision may tell a long story of one name.
        let is_only_name =
            || self.code(name).is_some() && self.words.iter().filter(|word| *word == CODE).count() == 1;
        let is_topic = is_hindsight(self.passage) && is_only_name();
        if !is_topic && !opens_a_clause(without(&WORDS.articles, &self.words[..start])) {
            return None;
        }
        let mut nouns = 0;
        for at in name + 1..self.words.len() {
            let word = self.word(at);
            if is_in(&WORDS.copulas, word) {
                let is_part = |word: &&String| {
                    [&WORDS.copulas, &WORDS.adverbs, &WORDS.refusals].iter().any(|list| is_in(list, word))
                };
                let end = at + self.words[at..].iter().take_while(is_part).count();
                match participle_ending(&self.words[at..self.words.len().min(end + 1)]) {
                    None if is_topic => continue,
                    verb => return verb,
                }
            }
            let is_listed = word == CODE || LIST_MARKS.contains(&word) || is_in(&WORDS.conjunctions, word);
            nouns = if is_listed { 0 } else { nouns + 1 };
            if !is_topic && !is_listed && (nouns > 2 || !(is_content(word) || is_in(&WORDS.articles, word))) {
                return None;
            }
        }
        None
    }
}

/// "Are deleted", "is forbidden" and "must not be used".
fn participle_ending(words: &[String]) -> Option<Verb> {
    let is_denied = |rest: &[String]| WORDS.refusals.among(clause(rest));
    let lists = [
        (&WORDS.removed, false, Verb::Removes),
        (&WORDS.banned, false, Verb::Bans),
        (&WORDS.allowed, true, Verb::Bans),
    ];
    let fits = |(list, is_negative, _): &(&Phrases, bool, Verb)| {
        before(list, words).is_some_and(|rest| is_denied(rest) == *is_negative)
    };
    lists.into_iter().find(fits).map(|(.., verb)| verb)
}
