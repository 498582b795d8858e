//! Fenced examples, in prose or in a comment. What they hold is shown, and not meant.

use std::ops::Range;

#[derive(Default)]
pub struct Fences(Vec<Range<usize>>);

impl Fences {
    pub fn of(text: &str) -> Self {
        let mut fences = Vec::new();
        // The offset, length and comment marks of the fence that is open.
        let mut open: Option<(usize, usize, &str)> = None;
        let mut read = 0;
        // How many triple quotes come before the offset `counted`, and before the fence that is open.
        let (mut counted, mut quotes, mut quotes_at_open) = (0, 0, 0);
        for at in memchr::memmem::find_iter(text.as_bytes(), "```") {
            if at < read {
                continue;
            }
            let start = text[read..at].rfind('\n').map_or(read, |newline| read + newline + 1);
            read = text[at..].find('\n').map_or(text.len(), |length| at + length + 1);
            let (marks, line) = (text[start..at].trim(), text[at..read].trim_end());
            let info = line.trim_start_matches('`');
            let length = line.len() - info.len();
            if !marks.chars().all(|c| "/*#!>-".contains(c)) || info.contains(['`', '"', '\'']) {
                continue;
            }
            quotes += text[counted..start].matches("\"\"\"").count();
            counted = start;
            // A fence in a string ends with that string.
            open = open.filter(|_| quotes_at_open % 2 == 0 || quotes == quotes_at_open);
            if open.is_none() {
                quotes_at_open = quotes;
            }
            open = match open {
                // A fence that a comment leaves open must not hide the code below it.
                Some((opened, _, own))
                    if !text[opened..start].lines().all(|line| line.trim_start().starts_with(own)) =>
                {
                    Some((start, length, marks))
                }
                Some((opened, needed, _)) if length >= needed && info.is_empty() => {
                    fences.push(opened..read);
                    None
                }
                Some(still) => Some(still),
                None => Some((start, length, marks)),
            };
        }
        Self(fences)
    }

    pub fn contain(&self, offset: usize) -> bool {
        self.0
            .get(self.0.partition_point(|fence| fence.end <= offset))
            .is_some_and(|fence| fence.start <= offset)
    }
}
