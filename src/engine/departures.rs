//! Reads what a change, or all the history, took away.

use crate::departures::{Departures, OldFiles, symbols};
use crate::git::{Cache, ChangedFile, Content, Oid, Repo};
use crate::util::encoding::{decode, decode_lines, with_line_feeds};
use crate::util::error::Result;
use crate::util::threads::concurrently;

const DEPARTURES_CACHE: &str = "departures";
/// In bytes. A larger file in the history is data, and not worth the time and memory to compare.
const LARGEST_OLD_FILE: usize = 1 << 20;

/// How much of the work that is not committed counts.
#[derive(Clone, Copy)]
pub enum Uncommitted {
    None,
    Tracked,
    All,
}

impl Uncommitted {
    pub fn since(self, repo: &Repo, tip: Oid) -> Result<Vec<ChangedFile>> {
        match self {
            Self::None => Ok(Vec::new()),
            Self::Tracked => repo.tracked_work_since(tip),
            Self::All => repo.worked_on_since(Some(tip)),
        }
    }
}

fn read_text(repo: &Repo) -> impl Fn(&Content) -> Option<String> + Sync {
    |content| repo.read(content).ok()?.map(decode_lines)
}

impl OldFiles for Repo {
    /// A partial clone would fetch each old file on its own, so only those that it has are read.
    fn text(&self, content: &Content) -> Option<String> {
        let size = if let Content::Memory(bytes) = content { bytes.len() } else { self.size(content)? };
        let bytes = (size <= LARGEST_OLD_FILE).then(|| self.read(content).ok())???;
        decode(bytes).map(|text| if text.contains('\r') { with_line_feeds(&text) } else { text })
    }

    fn cache(&self) -> &Cache {
        &self.cache
    }
}

pub fn of_change(repo: &Repo, changes: &[ChangedFile]) -> Departures {
    Departures::of_change(changes, &read_text(repo), repo)
}

/// All that has gone since the first commit.
pub fn up_to(repo: &Repo, tip: Option<Oid>, uncommitted: Uncommitted) -> Result<Departures> {
    let Some(tip) = tip else { return Ok(Departures::default()) };
    let (departures, work) = concurrently(|| committed(repo, tip), || uncommitted.since(repo, tip));
    let mut departures = departures?;
    departures.add_uncommitted(&work?, &read_text(repo));
    Ok(departures)
}

/// The same, with a change on top that is known already.
pub fn up_to_and(repo: &Repo, tip: Option<Oid>, change: &[ChangedFile]) -> Result<Departures> {
    let mut departures = tip.map(|tip| committed(repo, tip)).transpose()?.unwrap_or_default();
    departures.add_uncommitted(change, &read_text(repo));
    Ok(departures)
}

/// What the commits up to `tip` took away.
fn committed(repo: &Repo, tip: Oid) -> Result<Departures> {
    let cached: Option<Departures> = repo.history_cache.load(DEPARTURES_CACHE);
    let mut departures = match cached {
        Some(cached) if cached.commits.last() == Some(&tip.to_string()) => return Ok(cached),
        Some(cached)
            if cached.commits.last().is_some_and(|seen| repo.is_on_main_line(seen, tip).unwrap_or(false)) =>
        {
            cached
        }
        _ => Departures::default(),
    };
    let steps = repo.main_line(departures.commits.last().map(String::as_str), tip, symbols::is_source)?;
    departures.extend(steps, &|content| OldFiles::text(repo, content));
    repo.history_cache.store(DEPARTURES_CACHE, &departures);
    Ok(departures)
}
