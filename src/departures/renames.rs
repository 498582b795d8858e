//! The new name of an identifier that one step plainly renamed.

use std::cell::OnceCell;
use std::collections::HashMap;

use foldhash::fast::RandomState;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::code::Code;
use crate::code::names::names;
use crate::util::text::range_in;

/// So many of the lines that had the name are enough to tell.
const MOST_LINES: usize = 24;
/// In bytes. A longer line was minified.
const LONGEST_LINE: usize = 400;

/// Both versions of a file, indexed so that it is read once however many names it lost.
pub struct Edited<'a> {
    pub old: Code<'a>,
    /// Empty if the file is gone.
    new: &'a String,
    /// Each old word's offsets, with their lines.
    places: OnceCell<Index<&'a str, (usize, &'a str)>>,
    /// The words that the old version lacks, each with its line, by the rest of that line.
    newcomers: OnceCell<Index<u64, (&'a str, &'a str)>>,
}

type Index<K, V> = HashMap<K, Vec<V>, RandomState>;

/// Reads the files that a step adds.
type Added<'f, 'a> = &'f dyn Fn() -> &'a [String];

impl<'a> Edited<'a> {
    pub fn new(old: Code<'a>, new: &'a String) -> Self {
        Self { old, new, places: OnceCell::new(), newcomers: OnceCell::new() }
    }

    pub fn defined(&self, name: &str) -> bool {
        self.places_of(name).iter().any(|(at, _)| self.old.defines(*at, name))
    }

    fn places_of(&self, name: &str) -> &[(usize, &'a str)] {
        let index = || {
            let mut places = Index::default();
            for line in self.old.text.lines().map(str::trim) {
                let start = range_in(self.old.text, line).start;
                names(line).for_each(|(at, word)| places.entry(word).or_default().push((start + at, line)));
            }
            places
        };
        self.places.get_or_init(index).get(name).map_or(&[], Vec::as_slice)
    }

    /// The old lines that have the name, each with its first offset there.
    fn lines_with(&self, name: &str) -> impl Iterator<Item = (&'a str, usize)> {
        let lines = self.places_of(name).chunk_by(|(_, a), (_, b)| std::ptr::eq(*a, *b)).map(|same| same[0]);
        lines
            .filter(|(_, line)| line.len() <= LONGEST_LINE)
            .map(|(at, line)| (line, at - range_in(self.old.text, line).start))
    }

    /// The one new word that stands where an old line had the name.
    fn only_stand_in(&self, line: &str, at: usize, name: &str, added: Added<'_, 'a>) -> Option<&'a str> {
        let newcomers = self.newcomers.get_or_init(|| {
            let successors = if self.new.is_empty() { added() } else { std::slice::from_ref(self.new) };
            let lines = successors.iter().flat_map(|next| next.lines()).map(str::trim);
            let mut newcomers = Index::default();
            // A longer name makes a longer line.
            for line in lines.filter(|line| line.len() <= 2 * LONGEST_LINE) {
                for (at, word) in names(line).filter(|(_, word)| self.places_of(word).is_empty()) {
                    for rest in rests(line, at, word) {
                        newcomers.entry(rest).or_default().push((word, line));
                    }
                }
            }
            newcomers
        });
        let alike = rests(line, at, name).into_iter().filter_map(|rest| newcomers.get(&rest)).flatten();
        let mut words =
            alike.filter(|(word, new)| stand_in(line, at, name, new) == Some(word)).map(|(word, _)| *word);
        words.next().filter(|first| words.all(|other| other == *first))
    }
}

/// Hashes of a line without the word at `at`: with its later occurrences, and without them.
fn rests(line: &str, at: usize, word: &str) -> [u64; 2] {
    let (before, after) = (xxh3_64(&line.as_bytes()[..at]), &line[at + word.len()..]);
    let add = |hash: u64, part: &str| xxh3_64_with_seed(part.as_bytes(), hash);
    [add(before, after), after.split(word).fold(before, add)]
}

/// The word that took its place in most of the lines that had it, if the files did not have that word before.
/// `files` are those that had it.
pub fn new_name<'a>(name: &str, files: &[&Edited<'a>], added: Added<'_, 'a>) -> Option<String> {
    let (mut votes, mut lines) = (HashMap::<&str, usize>::new(), 0);
    let had_it = files.iter().flat_map(|file| file.lines_with(name).map(move |place| (file, place)));
    for (file, (line, at)) in had_it.take(MOST_LINES) {
        lines += 1;
        if let Some(word) = file.only_stand_in(line, at, name, added) {
            *votes.entry(word).or_default() += 1;
        }
    }
    let (word, _) = votes.into_iter().find(|(_, count)| 2 * count > lines)?;
    files.iter().all(|file| file.places_of(word).is_empty()).then(|| word.to_owned())
}

/// The word that `new` has for the name at `at`, if the two lines are otherwise the same.
fn stand_in<'n>(old: &str, at: usize, name: &str, new: &'n str) -> Option<&'n str> {
    let rest = new.trim().strip_prefix(&old[..at])?;
    let (_, word) = names(rest).next().filter(|(start, _)| *start == 0)?;
    // A line that is only the name says nothing of what became of it.
    let has_more = names(old).nth(1).is_some();
    (has_more && old[at..].replace(name, word) == rest).then_some(word)
}

#[test]
fn a_rename_is_found_whether_or_not_the_line_repeats_the_name() {
    for (old, new, expected) in [
        ("class OvenDoor(OvenDoorBase):", "class Hatch(HatchBase):", Some("Hatch")),
        ("class OvenDoor(DoorBase):", "class Door(DoorBase):", Some("Door")),
        ("class OvenDoor(Base):", "class Hatch(Base):\nclass Lid(Base):", None),
        ("class OvenDoor(Base):\nHatch = 1", "class Hatch(Base):", None),
        ("class OvenDoor(Base):", "class Hatch(Other):", None),
    ] {
        let text = new.to_owned();
        let file = Edited::new(Code::lexed("a.py", old), &text);
        assert_eq!(new_name("OvenDoor", &[&file], &|| &[]).as_deref(), expected, "{new}");
    }
}
