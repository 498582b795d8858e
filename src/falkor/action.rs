//! Publishes what an agent tried. No ingest removes it.

use serde_json::json;

use super::connection::Server;
use super::schema;
use crate::agent::audit::{Action, Ruling};
use crate::error::Result;
use crate::sources::id::ForeignId;

impl Server {
    pub fn record(&self, graph: &str, repo: &str, action: &Action) -> Result<()> {
        let (mut connection, overview) = self.open(graph)?;
        schema::prepare(&mut connection, &overview)?;
        let ground = action.decision.as_ref().filter(|_| action.verdict == Ruling::Approved);
        let name = ground.map(|id| ForeignId::written_in(repo, id).name());
        let mut parameters = json!(action);
        (parameters["repo"], parameters["ground"]) = (repo.into(), name.unwrap_or_default().into());
        connection.write(include_str!("cypher/action.cypher"), &parameters).map(drop)
    }
}
