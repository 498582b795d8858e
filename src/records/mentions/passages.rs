//! A record's text as sentences, each with the kind of section that it stands in.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use crate::records::document::{Block, BlockKind, InlineKind, Text, Topic};
use crate::records::fields::{self, Label};
use crate::records::tokens::{self, Token};
use crate::text::{WORDS, words};
use crate::util::text::clip;

const LONGEST_QUOTE: usize = 220;
const LONGEST_INTRODUCTION: usize = 100;
const OPENING_BYTES: usize = 40;
/// In bytes. Every item of a list carries the sentence that leads in to it, or the end of a longer one.
const LONGEST_LEAD_IN: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Title,
    /// Between the title and the first section, or under Status.
    Header,
    Decision,
    Background,
    /// Rejected options, examples, history and what is left for later.
    Options,
    /// The work to be done, or the files that it touched.
    Work,
    Links,
    Other,
}

#[derive(Clone)]
pub struct Passage {
    pub text: Text,
    line: u32,
    pub section: Section,
    /// The words of the heading, and of the bullets or the sentence that lead in to this list.
    pub lead_in: Rc<[String]>,
    /// Most sentences are never asked for their words.
    words: OnceCell<Words>,
    opening: OnceCell<Vec<String>>,
    /// How many lists it lies in. A table counts as one.
    pub depth: usize,
    /// Whether it opens an item of a list, or is a row of a table.
    pub is_item: bool,
    /// For the opening of an item: the sentence that leads in to its list, if that ends in a colon.
    pub introduction: Option<String>,
    pub is_heading: bool,
    /// Whether it opens with a label, as "Date: …" does.
    pub is_field: bool,
    /// Whether it is in an amendment or a note that was added later.
    pub is_later_note: bool,
}

#[derive(Clone, Default)]
struct Words {
    words: Vec<String>,
    /// The offset of each.
    starts: Vec<usize>,
}

impl Passage {
    /// As [`words_in`] gives them.
    pub fn words(&self) -> &[String] {
        &self.placed_words().words
    }

    /// Those before a part of its text, and those after it.
    pub fn words_around(&self, part: &Range<usize>) -> (&[String], &[String]) {
        let Words { words, starts } = self.placed_words();
        let position = |offset: usize| starts.partition_point(|start| *start < offset);
        (&words[..position(part.start)], &words[position(part.end)..])
    }

    fn placed_words(&self) -> &Words {
        self.words.get_or_init(|| {
            let mut found = Words::default();
            each_word(&self.text, 0..self.text.len(), |start, word| {
                found.starts.push(start);
                found.words.push(word);
            });
            found
        })
    }

    /// Whether a letter after its first is a capital, as in a name.
    pub fn has_later_capital(&self) -> bool {
        self.text.trim_start().bytes().skip(1).any(|byte| byte.is_ascii_uppercase())
    }

    /// Its first few words.
    pub fn opening(&self) -> &[String] {
        self.opening.get_or_init(|| words_in(&self.text, 0..OPENING_BYTES))
    }

    pub fn shares_a_block_with(&self, other: &Self) -> bool {
        self.line == other.line
    }

    /// A key that stays the same if, outside its code spans, the sentence is only wrapped, cased or punctuated anew.
    pub fn spelling(&self) -> String {
        let prose = Vec::from_iter(words(&self.text)).join(" ").to_lowercase();
        self.code_spans().flat_map(str::split_whitespace).fold(prose, |spelling, code| spelling + code)
    }

    pub fn code_spans(&self) -> impl Iterator<Item = &str> {
        let spans = self.text.code_and_links().filter(|inline| inline.kind == InlineKind::Code);
        spans.map(|inline| &self.text[inline.range.clone()])
    }

    pub fn is_dated(&self) -> bool {
        has_date(&self.text)
    }

    pub fn line_at(&self, offset: usize) -> u32 {
        self.text.line_at(offset).unwrap_or(self.line)
    }

    /// For an item of a list, a quote of it with the words that lead in to it, which may be "We will not use:".
    pub fn introduced(&self, quote: &str) -> String {
        let Some(introduction) = &self.introduction else { return quote.to_owned() };
        let introduction = clip(introduction, LONGEST_INTRODUCTION);
        format!("{} … {}", introduction.trim_end_matches(['…', ' ']), quote.trim_start_matches('…'))
    }

    /// The sentence as a reader sees it. Of a long one, the part around `offset`.
    pub fn quote(&self, offset: usize) -> String {
        /// In bytes: more than a quote's characters can take.
        const REACH: usize = 5 * LONGEST_QUOTE;
        let from = self.text.floor_char_boundary(offset.saturating_sub(REACH));
        let whole = self.text.quote(from..self.text.floor_char_boundary(offset + REACH));
        let start = self.text.quote(from..offset).len().saturating_sub(LONGEST_QUOTE / 2);
        let start = if whole.len() <= LONGEST_QUOTE { 0 } else { whole.ceil_char_boundary(start) };
        let opening = if start > 0 { "…" } else { "" };
        format!("{opening}{}", clip(whole[start..].trim_matches([' ', '|']), LONGEST_QUOTE))
    }
}

/// The words in about that part of a text, in lower case. Each code span is the word "`", and each arrow "→".
pub fn words_in(text: &Text, range: Range<usize>) -> Vec<String> {
    let mut found = Vec::new();
    each_word(text, range, |_, word| found.push(word));
    found
}

fn each_word(text: &Text, range: Range<usize>, mut each: impl FnMut(usize, String)) {
    let (mut done, end) = (text.ceil_char_boundary(range.start), text.floor_char_boundary(range.end));
    let spans = text.inlines_starting_in(done..end).filter(|inline| inline.kind == InlineKind::Code);
    for code in spans.map(|code| Some(&code.range)).chain([None]) {
        let stop = code.map_or(end, |code| code.start);
        let found = words(text.get(done..stop).unwrap_or_default()).map(|word| text.range_of(word));
        for word in found.chain(std::iter::once(stop..stop)) {
            let between = text.get(done..word.start).unwrap_or_default();
            if between.len() > 1 {
                let arrows = between.matches('→').count() + between.matches("->").count();
                (0..arrows).for_each(|_| each(done, "→".to_owned()));
            }
            if !word.is_empty() {
                each(word.start, text[word.clone()].to_lowercase());
            }
            done = word.end;
        }
        if let Some(code) = code {
            each(code.start, "`".to_owned());
            done = code.end;
        }
    }
}

pub fn all_words(text: &Text) -> Vec<String> {
    words_in(text, 0..text.len())
}

fn section_of(heading: &[String]) -> Option<Section> {
    Some(match Topic::of(heading)? {
        Topic::Status => Section::Header,
        Topic::Metadata => return None,
        Topic::Decision => Section::Decision,
        Topic::Context | Topic::Background => Section::Background,
        Topic::Options | Topic::Aside => Section::Options,
        Topic::Work => Section::Work,
        Topic::Links => Section::Links,
    })
}

struct Heading {
    rank: u8,
    words: Vec<String>,
    section: Section,
    is_later_note: bool,
}

impl Heading {
    fn below(above: Option<&Self>, rank: u8, words: Vec<String>) -> Self {
        // Nothing below a rejected option or the background is decided, whatever its own heading says.
        let section = match (above.map(|above| above.section), section_of(&words)) {
            (Some(above @ (Section::Options | Section::Background)), _) => above,
            (above, own) => own.or(above).unwrap_or(Section::Other),
        };
        let is_later_note = WORDS.later_notes.open(&words) || above.is_some_and(|above| above.is_later_note);
        Self { rank, words, section, is_later_note }
    }
}

pub fn of(blocks: &[Block]) -> Vec<Passage> {
    let mut passages = Vec::new();
    let mut headings: Vec<Heading> = Vec::new();
    // For each depth of list, the words that lead in to the items below it.
    let mut lead_ins: Vec<Vec<String>> = Vec::new();
    let mut introductions: Vec<Option<String>> = Vec::new();
    let mut has_title = false;
    let has_sections = blocks.iter().filter_map(Block::rank).count() > 1;
    for block in blocks.iter().filter(|block| block.kind != BlockKind::Indented) {
        let said = words_in(&block.text, 0..4 * OPENING_BYTES);
        if let Some(rank) = block.rank() {
            lead_ins.clear();
            introductions.clear();
            if !std::mem::replace(&mut has_title, true) && (rank == 1 || said.len() > 2) {
                passages.push(title(block));
                continue;
            }
            headings.retain(|above| above.rank < rank);
            headings.push(Heading::below(headings.last(), rank, said.clone()));
        }
        let heading = headings.last();
        let section = heading
            .map_or(if has_sections { Section::Header } else { Section::Decision }, |heading| {
                heading.section
            });
        let depth = block.depth + usize::from(block.kind == BlockKind::Row);
        lead_ins.resize(depth, Vec::new());
        introductions.resize(depth, None);
        let lead_in = heading.map(|heading| &heading.words).into_iter().chain(&lead_ins).flatten();
        let lead_in = Rc::from_iter(lead_in.cloned());
        let section =
            labelled_section(block, &lead_ins).filter(|_| section != Section::Options).unwrap_or(section);
        let is_later_note = heading.is_some_and(|heading| heading.is_later_note)
            || block.is_note
            || (WORDS.later_notes.open(&said) && (block.is_quoted || has_date(&block.text)));

        let sentences = sentences(&block.text);
        passages.extend(sentences.iter().map(|range| {
            Passage {
                text: block.text.slice(range.clone()),
                line: block.line,
                section,
                lead_in: Rc::clone(&lead_in),
                words: OnceCell::new(),
                opening: OnceCell::new(),
                depth,
                is_item: range.start == 0 && depth > 0,
                introduction: introductions.last().filter(|_| range.start == 0).cloned().flatten(),
                is_heading: block.rank().is_some(),
                is_field: block.is_row()
                    || fields::label_of(
                        &block.text,
                        block.text.range_of(block.text[range.clone()].trim_start()),
                    )
                    .is_some(),
                is_later_note,
            }
        }));
        let Range { start, end } = sentences.last().cloned().unwrap_or_default();
        let last = block.text.ceil_char_boundary(end.saturating_sub(LONGEST_LEAD_IN).max(start))..end;
        let introduces = block.text[last.clone()].trim_end().ends_with([':', '：']);
        introductions.push(introduces.then(|| block.text.quote(last.clone()).trim().to_owned()));
        let leads_in = block.depth > 0 || block.kind == BlockKind::HeaderRow || introduces || said.len() <= 4;
        lead_ins.push(if leads_in && block.rank().is_none() {
            words_in(&block.text, last)
        } else {
            Vec::new()
        });
    }
    passages
}

fn title(block: &Block) -> Passage {
    Passage {
        text: block.text.clone(),
        line: block.line,
        section: Section::Title,
        lead_in: Rc::default(),
        words: OnceCell::new(),
        opening: OnceCell::new(),
        depth: 0,
        is_item: false,
        introduction: None,
        is_heading: true,
        is_field: false,
        is_later_note: false,
    }
}

fn has_date(text: &Text) -> bool {
    let is_date = |token: &Token| crate::records::claim::is_date(token) && !token.is_in(&WORDS.months);
    tokens::sentences(text, None).iter().flatten().any(is_date)
}

/// A label such as "Files touched:" or "Rejected:" is a heading for its paragraph or list.
fn labelled_section(block: &Block, lead_ins: &[Vec<String>]) -> Option<Section> {
    let first_line = block.text.lines().next().map_or(0, str::len);
    let label = fields::label_of(&block.text, 0..first_line).filter(|(label, ..)| *label == Label::Other);
    let own = label.map(|(_, _, value)| words_in(&block.text, 0..value.start));
    let mut labels = own.iter().chain(lead_ins).filter(|words| words.len() <= 4);
    labels.find_map(|words| section_of(words).filter(|section| *section != Section::Decision))
}

/// A field ends the sentence above it. A `Depends on:` line declares what it names, and is left out.
fn sentences(text: &Text) -> Vec<Range<usize>> {
    let label = |line: &str| fields::label_of(text, text.range_of(line)).filter(|_| line.contains(':'));
    let fields =
        text.lines().skip(1).filter(|line| label(line).is_some()).map(|line| text.range_of(line).start);
    let mut ends: Vec<usize> =
        text.sentences().into_iter().map(|sentence| sentence.end).chain(fields).collect();
    ends.sort_unstable();
    let mut start = 0;
    let all = ends.into_iter().map(|end| std::mem::replace(&mut start, end)..end);
    let says_something = |sentence: &Range<usize>| {
        let words = text[sentence.clone()].trim_start();
        !words.is_empty() && !matches!(label(words), Some((Label::Dependency, ..)))
    };
    all.filter(says_something).collect()
}
