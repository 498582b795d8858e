//! Keeps the page's view in step with the repository, while someone is looking.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio::sync::watch;
use xxhash_rust::xxh3::xxh3_64;

use super::Picture;
use crate::agent::audit;
use crate::engine::{Engine, Options};
use crate::falkor::Server;
use crate::util::error::Result;

const POLL: Duration = Duration::from_millis(400);
/// Watching a large repository may take at most one part in this many of a core.
const IDLE_SHARE: u32 = 5;
const MOST_ACTIONS: usize = 50;

/// The view as JSON. A reader that lags sees only the latest, and holds nobody up.
pub type Views = watch::Sender<Arc<str>>;

/// The view, unless its fingerprint is still `known`. Its costly part is reading the code.
fn look(options: &Options, server: Option<&Server>, known: &mut Option<u64>) -> Result<Option<Value>> {
    let engine = Engine::open(options)?;
    let actions: Vec<_> = audit::read(&engine)?.actions.into_iter().rev().take(MOST_ACTIONS).collect();
    let mut is_news =
        |state: String| known.replace(xxh3_64(format!("{state}{:?}", actions.first()).as_bytes())) != *known;
    let picture = if let Some(server) = server {
        let graph = engine.config()?.graph().to_owned();
        is_news(server.generation(&graph)?.to_string())
            .then(|| server.drawing(&graph).map(Picture::of_published))
    } else {
        let loaded = engine.load(&[])?;
        is_news(format!("{:?}{:?}{:?}", engine.repo.head, loaded.graph.records, loaded.graph.nodes))
            .then(|| Picture::of(&loaded, None))
    };
    let name = if server.is_some() {
        "published graph".into()
    } else {
        engine.root().file_name().unwrap_or_default().to_string_lossy()
    };
    Ok(picture.transpose()?.map(|picture| json!({"name": name, "picture": picture, "actions": actions})))
}

/// Fails if there is nothing to show even at the start.
pub fn watch(options: Options, server: Option<Server>) -> Result<Views> {
    let mut known = None;
    let views = watch::Sender::new(Arc::from(
        look(&options, server.as_ref(), &mut known)?.unwrap_or_default().to_string(),
    ));
    let sender = views.clone();
    std::thread::spawn(move || {
        loop {
            let started = Instant::now();
            let view = if sender.receiver_count() == 0 {
                Ok(None)
            } else {
                look(&options, server.as_ref(), &mut known)
            };
            // An old picture must not pass for a current one.
            let view = view.unwrap_or_else(|error| {
                known = None;
                Some(json!({"error": error.to_string()}))
            });
            if let Some(view) = view.map(|view| view.to_string()) {
                sender.send_if_modified(|shown| *std::mem::replace(shown, Arc::from(view)) != **shown);
            }
            std::thread::sleep(POLL.max(started.elapsed() * IDLE_SHARE));
        }
    });
    Ok(views)
}
