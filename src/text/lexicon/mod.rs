//! The words that records and comments are written in, with one file for each language.
//!
//! Every list is in lower case, with `|` between its phrases. A word belongs here because a language has it,
//! and not because one repository used it.

mod chinese;
mod dutch;
mod english;
mod french;
mod german;
mod italian;
mod japanese;
mod korean;
mod polish;
mod portuguese;
mod russian;
mod scandinavian;
mod spanish;

use super::Phrases;
use crate::model::Standing;

/// English comes first.
pub const LANGUAGES: &[Language] = &[
    english::WORDS,
    german::WORDS,
    french::WORDS,
    spanish::WORDS,
    portuguese::WORDS,
    italian::WORDS,
    dutch::WORDS,
    scandinavian::WORDS,
    polish::WORDS,
    russian::WORDS,
    japanese::WORDS,
    chinese::WORDS,
    korean::WORDS,
];

/// Declares each list once: as a field of [`Language`], and of [`WORDS`], where all languages' phrases are joined.
macro_rules! lists {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        pub struct Language {
            $($(#[$doc])* pub $name: &'static str,)*
        }

        impl Language {
            const EMPTY: Self = Self { $($name: "",)* };
        }

        pub struct Lexicon {
            $($(#[$doc])* pub $name: Phrases,)*
        }

        pub static WORDS: Lexicon = Lexicon { $($name: Phrases::of(|language| language.$name),)* };
    };
}

lists! {
    // A record's standing. Every language has all of these, down to `negations`.
    status_labels,
    accepted,
    proposed,
    rejected,
    deprecated,
    /// As a status, and as the verb of "this record is superseded by …".
    superseded,
    /// The verb of "this record supersedes …".
    supersedes,
    /// Words that may stand between a verb and the records that it names, such as "by" and "the".
    connectors,
    /// Words that may stand before the verb while its subject is still the whole record.
    fillers,
    partly,
    /// Names for a part of a record.
    parts,
    /// After a record's id, these limit the claim to a subject or a role.
    scopes,
    /// The subject of "the rest remains in force".
    the_rest,
    /// The predicate of "the rest remains in force".
    remains,
    negations,

    // Finer points of a claim that one record supersedes another.
    /// More ways to say "is superseded by", which are no status on their own.
    superseded_loosely,
    /// Verbs that always leave the rest of a record in force.
    amends,
    amended,
    /// "By", before whoever did it.
    agents,
    /// "Of", as in "the cache of ADR-12".
    possessives,
    /// Negations that follow the object.
    trailing_negations,
    /// In a language that puts the verb last, these make it passive.
    passive_marks,
    demonstratives,
    /// Open the object of a verb.
    determiners,
    /// The words with which a record names itself. "This decision" may be one of several in it.
    self_nouns,
    pronouns,
    /// Between the ids of a list.
    list_words,
    /// After a record's id, these make the claim wait for something.
    conditions,
    /// After "in" or "on", these leave the claim whole.
    wholly,
    /// After "for", these give a reason and not a scope.
    reasons,
    /// In the status of a retired record, these point at what to read instead.
    pointers,
    in_favour_of,
    /// Just before a verb, these make it only a possibility.
    modals,
    /// In the status of a retired record, these say that it was only ever a proposal.
    never_accepted,
    /// Introduces the earlier status in "Superseded by ADR-31. Before that: accepted".
    before_that,
    /// Open a note whose later sentences are about the note.
    amendments,

    // Sentences, fields and files.
    /// A line that ends in one of these goes on in the next.
    unfinished,
    months,
    /// Without their last full stop, which ends no sentence.
    abbreviations,
    /// Values that stand for no value.
    empty_values,
    dependency_labels,
    date_labels,
    /// Besides the date, the headers of a table that is about the record itself.
    column_labels,
    /// Without separators.
    record_folders,
    /// In the singular: folders of numbered documents that are cited by this word, as in "design doc 0001".
    series_folders,
    /// The "doc" of "design doc", which may follow one of `series_folders`.
    documents,
    /// Subfolders of such a series that say how far the work has come, and nothing of a standing.
    stages,
    /// In the singular: what is numbered and has a status, but is work to be done and no decision.
    work_items,
    /// In a folder's name, these say that its records are no longer kept up.
    archives,
    /// As `archives`, but only below a documentation folder: `src/legacy` is live code.
    shelves,
    /// Before a number, these name a part of a record.
    numbered_parts,
    /// In the name of a template.
    templates,

    // Headings.
    decision_headings,
    context_headings,
    background_headings,
    /// What was weighed or shown, and may have a status of its own.
    option_headings,
    /// What was turned down or left for later, and history.
    aside_headings,
    /// The work to be done, or the files that it touched.
    work_headings,
    link_headings,
    metadata_headings,
    /// Open a note that was added after the decision.
    later_notes,

    // What a record rests on.
    /// Say that something is, or is to be, gone.
    removals,
    /// Say that something takes another place.
    moves,
    /// Verbs of removal whose subject stays: "`a` replaces `b`".
    ousting,
    /// After a verb of moving, these come before the new place.
    destinations,
    /// Speak of how things were, or of what is only imagined.
    past_or_unreal,
    /// Open a paragraph about how things are until the record changes them.
    status_quo,
    /// Open a clause with a subject of its own.
    subordinating,
    /// Say that something is not there.
    absences,
    /// In a note, these say that things are not as the record has them.
    hindsight,
    /// Just before a name, these say that it is what the record moves away from.
    leaving,
    /// Say that a list follows, where no colon does.
    announcing,
    /// Open a sentence that only illustrates.
    illustrating,
    /// Just before a name, these set it aside.
    setting_aside,
    /// Say that something is in place, or has to be.
    in_place,
    /// Before a path, these say that the decision holds through it.
    mandating,
    /// Just before the name of a product, these choose it.
    choosing,
    /// Say that the name beside them is a package.
    adopting,
    /// Just after a name, these say that it is a package.
    package_nouns,
    /// Just before another record, these say that this one rests on it.
    building_on,
    /// As `building_on`, but firm enough to write a link unasked. They are matched whole, so none may end in `*`.
    building_firmly_on,
    /// May stand between a verb of `building_firmly_on` and the record that it names.
    before_a_ground,
    /// A sentence that opens so takes something back from the records that it names.
    undoing,
    /// These only compare with another record, or point to it.
    comparing,
    /// Just after another record, these say that it set up what this one works with.
    establishing,

    // What a record rules out.
    /// Just before a name or a verb, these deny it.
    refusals,
    /// The refusals that ban a name with no verb in between: "never `eval`".
    firm_refusals,
    /// Open a clause that denies its verb.
    nobody,
    /// Just before a name, these choose something else over it.
    contrasts,
    /// Verbs whose object is a name in the code, as in "never call `eval`".
    using,
    /// Verbs whose object is a module or a package.
    importing,
    banning,
    banned,
    /// With a refusal, these ban their subject.
    allowed,
    /// Verbs whose object leaves the code. "Drops" and "removes" as often tell what a program does.
    removing,
    removed,
    renaming,
    copulas,
    /// May stand between an auxiliary and its verb.
    adverbs,
    /// May stand between a verb and the name that is its object.
    articles,
    conjunctions,
    /// Just after a name, these go on about the verb before it, so the name opens no clause: "or `b` as a dependency".
    item_ends,
    /// Before the folder that a rule is about.
    places,
    /// Make a sentence a condition, a guess or a matter of time.
    hedges,
    /// Leave a name allowed somewhere.
    exceptions,
    /// Open the sentence that follows an option that lost.
    verdicts,
    /// The heading of a list of options, one of which is then chosen.
    option_lists,
    chosen_labels,
    /// Near a name in code, these say that it is there only as a thing of the past.
    bygone,

    // What a comment says of a record.
    /// Just before a citation, these put the record in the past: "replacing ADR-1", "pre-ADR-1".
    dating,
    /// Just before a word for "retired", these make it a predicate.
    past_auxiliaries,
    /// Besides the fillers, what may stand between a citation and a word that is about it.
    linking,
    /// May follow a word for "retired" that is about the record. A noun there makes it an adjective:
    /// "deprecated endpoints".
    after_predicate,
    /// Retired standings that are too common in code to say anything about a record.
    everyday_standings,
    /// In a comment, these say "replaced" even with no "by" after them.
    retired_loosely,
    /// Open a sentence about earlier times.
    earlier,
    /// After a word of `earlier`, these put the whole sentence in the past: "previously we…", not "previously
    /// cached tiles".
    subjects,
    /// Bring a sentence back to the present.
    present,
    /// Give the record as a reason.
    authorities,
    /// These only introduce a citation, and are no part of its subject.
    citing,
    /// After "was", these say that a thing is no more.
    ended,
    /// Verbs whose object is an old way.
    reversing,
    /// What a record is blamed for.
    faults,
    /// Just before an id, these make it another project's.
    other_owners,
    // Which sentence binds a change.
    /// Words that any text has.
    function_words,
    /// Make a sentence a rule.
    binding,
    /// Leave no choice.
    obliging,
    /// Say how firmly, or how widely, a rule holds.
    qualifying,
    /// Open a sentence, a heading or a list about an option that was not chosen.
    turned_down,
}

/// The words for each standing, the retired ones first.
pub fn standings() -> [(Standing, &'static Phrases); 5] {
    [
        (Standing::Superseded, &WORDS.superseded),
        (Standing::Deprecated, &WORDS.deprecated),
        (Standing::Rejected, &WORDS.rejected),
        (Standing::Proposed, &WORDS.proposed),
        (Standing::Active, &WORDS.accepted),
    ]
}

pub fn standing_named(word: &str) -> Option<Standing> {
    standings().into_iter().find(|(_, words)| words.contains(&word)).map(|(standing, _)| standing)
}

/// Whether the verb means nothing else in ordinary prose, as "replaces" does.
pub fn is_unmistakable(verb: &str) -> bool {
    verb.starts_with("super") || verb == "abgelöst"
}

pub fn is_empty_value(value: &str) -> bool {
    value.is_empty() || WORDS.empty_values.has(value)
}

/// The word for "accepted" or "proposed" in the language of a status that says either.
pub fn in_language_of(status: &str, is_proposed: bool) -> Option<&'static str> {
    let word = super::words(status).find(|word| word.starts_with(char::is_alphabetic))?.to_lowercase();
    let has_it = |words: &'static str| words.split('|').find(|known| *known == word);
    let (position, language) = LANGUAGES
        .iter()
        .enumerate()
        .find(|(_, language)| has_it(language.accepted).or(has_it(language.proposed)).is_some())?;
    let words = if is_proposed { language.proposed } else { language.accepted };
    // English has words such as "shipped" that would be wrong for a new record.
    has_it(words).filter(|_| position > 0).or(words.split('|').next())
}

/// A verb without the word for "proposed" or "partly" would retire records that are still in force.
#[test]
fn every_language_can_narrow_what_it_can_claim() {
    for language in LANGUAGES {
        let Language {
            accepted,
            proposed,
            rejected,
            partly,
            parts,
            scopes,
            the_rest,
            remains,
            negations,
            ..
        } = language;
        let lists = [accepted, proposed, rejected, partly, parts, scopes, the_rest, remains, negations];
        assert!(lists.iter().all(|list| !list.is_empty()), "{}", language.status_labels);
    }
}
