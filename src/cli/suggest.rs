use clap::Args;
use serde_json::json;

use super::{Exit, Global, Output};
use crate::edit::declare;
use crate::edit::lock::WriteLock;
use crate::edit::revalidate::one_record;
use crate::model::Premise;
use crate::query;
use crate::report::human;
use crate::report::terminal::safe;
use crate::util::error::Result;
use crate::util::text::count;

const EXAMPLES: &str = "Examples:
  cavdax suggest                Show each link, with the sentence that it comes from
  cavdax suggest ADR-7 --write  Add those of one record to it";

/// Propose the links that records could declare, going by their own words
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Suggest {
    /// Only for these records
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Add the links to the records, for you to review and commit
    #[arg(long)]
    write: bool,
    #[command(flatten)]
    output: Output,
}

impl Suggest {
    pub(super) fn run(self, global: &Global) -> Result<Exit> {
        let engine = global.engine()?;
        let _lock = self.write.then(|| WriteLock::acquire(&engine)).transpose()?;
        let loaded = engine.load(&[])?;
        let only = self.ids.iter().map(|id| one_record(&loaded, id)).collect::<Result<Vec<_>>>()?;
        let suggestions = query::suggest(&loaded, &only)?;
        let (written, left) = match self.write {
            true => declare::declare(&loaded, &suggestions)
                .and_then(|(edits, left)| Ok((edits.write()?, left)))?,
            false => (Vec::new(), Vec::new()),
        };
        let links = count(suggestions.len() - left.len(), "link");
        let mut text = match (suggestions.is_empty(), self.write) {
            (true, _) => {
                "nothing to suggest: the records declare all that their own words clearly rest on".to_owned()
            }
            (false, false) => format!(
                "{}{links} to declare; to add them to the records: cavdax suggest --write",
                human::suggestions(&suggestions)
            ),
            (false, true) => format!(
                "added {links} to {}; read them with `git diff`, and drop any that is wrong",
                count(written.len(), "file")
            ),
        };
        if let Some(package) = suggestions.iter().map(|link| &link.value).find(|value| is_any_version(value))
        {
            text += &format!(
                "\n{}",
                safe(&format!(
                    "{package} holds through every upgrade; to hear of a major one, add the version: {package}@N"
                ))
            );
        }
        if !left.is_empty() {
            text += &format!(
                "\n\nthese did not fit their record's layout; add them by hand:\n\n{}",
                human::suggestions(&left)
            );
        }
        self.output
            .print(&json!({"suggestions": suggestions, "written": written, "not_written": left}), |_| text)?;
        Ok(Exit::Passed)
    }
}

fn is_any_version(premise: &str) -> bool {
    Premise::parse(premise)
        .condition()
        .is_some_and(|condition| condition.kind().ecosystem().is_some() && condition.terms.value.is_none())
}
