//! The `*** Begin Patch` format, in which OpenAI's models edit files.

use super::event::{Change, FileEdit};

#[derive(Default)]
pub struct Hunk {
    /// The lines after `@@`, each of which comes somewhere before it.
    anchors: Vec<String>,
    lines: Vec<Line>,
    is_at_end: bool,
}

enum Line {
    Kept(String),
    Removed(String),
    Added(String),
}

/// `None` if it has a line that the format lacks.
pub fn parse(patch: &str) -> Option<Vec<FileEdit>> {
    let mut lines = patch.lines().skip_while(|line| line.trim() != "*** Begin Patch");
    lines.next()?;
    let mut edits: Vec<FileEdit> = Vec::new();
    for line in lines {
        // A header may be indented, except where that would make it a line of the file.
        let is_in_update = matches!(edits.last(), Some(FileEdit { change: Change::Patch { .. }, .. }));
        let header = if is_in_update { line.trim_end() } else { line.trim() };
        let (verb, path) = header.split_once(": ").unwrap_or((header, ""));
        let change = match verb {
            "*** End Patch" => break,
            "*** Add File" => Change::Write(String::new()),
            "*** Delete File" => Change::Delete,
            "*** Update File" => Change::Patch { hunks: Vec::new(), move_to: None },
            _ => {
                match edits.last_mut().map(|edit| &mut edit.change) {
                    Some(Change::Patch { move_to, .. }) if verb == "*** Move to" => {
                        *move_to = Some(path.trim().into())
                    }
                    Some(Change::Patch { hunks, .. }) => add_line(hunks, line)?,
                    Some(Change::Write(text)) if line.starts_with('+') => text.extend([&line[1..], "\n"]),
                    _ if header.is_empty() => {}
                    _ => return None,
                }
                continue;
            }
        };
        edits.push(FileEdit { path: path.trim().into(), change });
    }
    Some(edits)
}

fn add_line(hunks: &mut Vec<Hunk>, line: &str) -> Option<()> {
    let anchor = line.strip_prefix("@@").map(str::trim);
    if hunks.last().is_none_or(|last| anchor.is_some() && !last.lines.is_empty()) {
        hunks.push(Hunk::default());
    }
    let hunk = hunks.last_mut()?;
    match (anchor, line.split_at_checked(1)) {
        (Some(anchor), _) => hunk.anchors.extend((!anchor.is_empty()).then(|| anchor.to_owned())),
        (_, Some(("+", text))) => hunk.lines.push(Line::Added(text.to_owned())),
        (_, Some(("-", text))) => hunk.lines.push(Line::Removed(text.to_owned())),
        (_, Some((" ", text))) => hunk.lines.push(Line::Kept(text.to_owned())),
        _ if line.is_empty() => hunk.lines.push(Line::Kept(String::new())),
        _ if line.trim_end() == "*** End of File" => hunk.is_at_end = true,
        _ => return None,
    }
    Some(())
}

/// The text after the hunks. The lines of one whose place is not found go at the end, where they are still checked.
pub fn apply(text: &str, hunks: &[Hunk]) -> String {
    let old: Vec<&str> = text.lines().collect();
    let (mut new, mut at_end, mut done) = (Vec::new(), Vec::new(), 0);
    let searchable = Searchable::of(&old);
    for hunk in hunks {
        let Some((start, lines)) = hunk.place_in(&searchable, done) else {
            at_end.extend(hunk.lines.iter().filter(|line| line.old().is_none()).map(Line::text));
            continue;
        };
        new.extend(&old[done..start]);
        done = start;
        for line in lines {
            match line {
                Line::Kept(_) => new.push(old[done]),
                Line::Added(text) => new.push(text.as_str()),
                Line::Removed(_) => {}
            }
            done += usize::from(line.old().is_some());
        }
    }
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    new.iter().chain(&old[done..]).chain(&at_end).flat_map(|line| [*line, line_end]).collect()
}

impl Line {
    fn text(&self) -> &str {
        let (Self::Kept(text) | Self::Removed(text) | Self::Added(text)) = self;
        text
    }

    /// `None` unless the file has it already.
    fn old(&self) -> Option<&str> {
        (!matches!(self, Self::Added(_))).then(|| self.text())
    }
}

impl Hunk {
    /// Where it starts, and its lines less the blank ones that only part it from the next.
    fn place_in(&self, file: &Searchable, mut from: usize) -> Option<(usize, &[Line])> {
        for anchor in &self.anchors {
            from = file.find(&[anchor], from)? + 1;
        }
        let last =
            self.lines.iter().rposition(|line| !matches!(line, Line::Kept(text) if text.is_empty()))?;
        [&self.lines[..], &self.lines[..=last]].into_iter().find_map(|lines| {
            let wanted = Vec::from_iter(lines.iter().filter_map(Line::old));
            let at_end =
                file.lines.checked_sub(wanted.len()).filter(|start| self.is_at_end && *start >= from);
            let found = at_end.into_iter().chain([from]).find_map(|from| file.find(&wanted, from))?;
            Some((found, lines))
        })
    }
}

/// A file's lines as one text in each of the ways to compare them, which keeps a search linear.
struct Searchable {
    lines: usize,
    /// Each with the offset at which each of its lines starts.
    texts: [(Trim, String, Vec<usize>); 3],
}

type Trim = fn(&str) -> &str;

fn joined(lines: &[&str], trim: Trim) -> String {
    lines.iter().flat_map(|line| ["\n", trim(line)]).chain(["\n"]).collect()
}

impl Searchable {
    fn of(lines: &[&str]) -> Self {
        let trims: [Trim; 3] = [|line| line, str::trim_end, str::trim];
        let with_starts = |trim: Trim| {
            let text = joined(lines, trim);
            let starts = text.match_indices('\n').map(|(at, _)| at).collect();
            (trim, text, starts)
        };
        Self { lines: lines.len(), texts: trims.map(with_starts) }
    }

    /// An exact match counts before one that differs in its spaces.
    fn find(&self, wanted: &[&str], from: usize) -> Option<usize> {
        self.texts.iter().filter(|_| !wanted.is_empty()).find_map(|(trim, text, starts)| {
            let found = starts[from] + text[starts[from]..].find(&joined(wanted, *trim))?;
            starts.binary_search(&found).ok()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patched(text: &str, hunks: &str) -> String {
        let edits = parse(&format!("*** Begin Patch\n*** Update File: a\n{hunks}\n*** End Patch")).unwrap();
        let [FileEdit { change: Change::Patch { hunks, .. }, .. }] = &edits[..] else {
            panic!("not one update")
        };
        apply(text, hunks)
    }

    #[test]
    fn a_hunk_lands_where_the_agents_tool_puts_it() {
        for (text, hunks, expected) in [
            ("a\nx\nb\nx\n", "@@ b\n-x\n+y", "a\nx\nb\ny\n"),
            ("a\nx\nb\nx\n", "@@\n-x\n+1\n@@\n-x\n+2", "a\n1\nb\n2\n"),
            ("x\nb\nx\n", "@@\n-x\n+y\n*** End of File", "x\nb\ny\n"),
            ("  x\nx\n", "-x\n+y", "  x\ny\n"),
            ("  a\r\n  x\r\n", " a\n-x\n+y\n", "  a\r\ny\r\n"),
            ("a\nb", "@@\n+c", "a\nb\nc\n"),
            ("a\n", "@@\n-missing\n+é", "a\né\n"),
            ("*** End Patch\n", " *** End Patch\n+b", "*** End Patch\nb\n"),
        ] {
            assert_eq!(patched(text, hunks), expected, "{hunks}");
        }
    }

    #[test]
    fn what_is_not_in_the_format_is_not_guessed_at() {
        for patch in
            ["--- a\n+++ b", "*** Begin Patch\n*** Copy File: a", "*** Begin Patch\n*** Update File: a\né"]
        {
            assert!(parse(patch).is_none(), "{patch}");
        }
    }
}
