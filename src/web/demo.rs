//! Where the page is in the demo. Every tab sees the same act.

use serde_json::{Value, json};

use crate::demo::{ACTS, DemoRepo};
use crate::report::{human, terminal};
use crate::util::error::Result;

pub struct Demo {
    repo: DemoRepo,
    pub played: usize,
    /// What the gate said of the last act.
    report: String,
}

impl Demo {
    pub fn new(repo: DemoRepo) -> Self {
        Self { repo, played: 0, report: String::new() }
    }

    /// Leaves the repository as it is after that many acts.
    pub fn go_to(&mut self, acts: usize) -> Result<()> {
        if acts < self.played {
            self.repo.restart()?;
            (self.played, self.report) = (0, String::new());
        }
        for act in ACTS.iter().take(acts).skip(self.played) {
            self.report = terminal::plain(&human::check(&self.repo.play(act)?));
            self.played += 1;
        }
        Ok(())
    }

    pub fn progress(&self) -> Value {
        let act = self.played.checked_sub(1).map(|last| &ACTS[last]);
        json!({
            "played": self.played,
            "title": act.map(|act| act.title),
            "story": act.map(|act| act.story),
            "record": act.map(|act| act.record),
            "files": act.map(|act| act.paths()).unwrap_or_default(),
            "report": self.report,
            "next": ACTS.get(self.played).map(|act| act.title),
        })
    }
}
