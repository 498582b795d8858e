//! The tools as a Model Context Protocol server.

use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, JsonObject,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::answer::{Answer, QueryAnswer};
use super::tools::{Agent, Change, Decision, Query, Verify};
use crate::util::error::{Error, Result};

pub const MESSAGE_LIMIT: usize = 16 << 20;
const INSTRUCTIONS: &str = "This repository gates changes on its architecture decisions. Before you change code, find the \
    decision that it follows with query_causal_graph, then write with apply_code_change. If that is blocked, make the call \
    that `next` names; do not work round the gate.";

#[derive(Clone)]
pub struct Mcp(pub Agent);

fn tool<In: JsonSchema + 'static, Out: JsonSchema + 'static>(
    name: &'static str,
    description: &'static str,
    hints: ToolAnnotations,
) -> Tool {
    Tool::new(name, description, JsonObject::new())
        .with_input_schema::<In>()
        .with_output_schema::<Out>()
        .with_annotations(hints.open_world(false))
}

fn tools() -> Vec<Tool> {
    let reads = || ToolAnnotations::new().read_only(true).destructive(false).idempotent(true);
    let writes =
        |destructive| ToolAnnotations::new().read_only(false).destructive(destructive).idempotent(false);
    vec![
        tool::<Verify, Answer>(
            "verify_decision",
            "Whether a decision still holds; if not, the path to what made it stale. Writes nothing.",
            reads(),
        ),
        tool::<Query, QueryAnswer>(
            "query_causal_graph",
            "Give one of: id, for what a record rests on and what goes stale with it; path, for the decisions behind a file; text, for the decisions in force on a subject.",
            reads(),
        ),
        tool::<Change, Answer>(
            "apply_code_change",
            "Writes one file, only if the decision is approved and the change passes the gate. If blocked, nothing is written.",
            writes(true),
        ),
        tool::<Decision, Answer>(
            "record_decision",
            "Writes a new directive as a file for review: to replace a stale decision, or to keep a lesson (with governs and forbids) that the gate enforces from then on. Refuses a stale ground.",
            writes(false),
        ),
    ]
}

fn parse<T: DeserializeOwned>(arguments: Value) -> Result<T> {
    serde_json::from_value(arguments)
        .map_err(|error| Error::new(format!("bad arguments: {error}"), "follow the tool's input schema"))
}

fn call(agent: &Agent, name: &str, arguments: Value) -> Option<CallToolResult> {
    let answered = |answer: Result<Answer>, is_write: bool| {
        let is_error = answer.as_ref().map_or(true, |answer| is_write && !answer.is_approved());
        (json!(answer.unwrap_or_else(Answer::from)), is_error)
    };
    let (value, is_error) = match name {
        "verify_decision" => answered(parse(arguments).and_then(|arguments| agent.verify(arguments)), false),
        "apply_code_change" => answered(parse(arguments).and_then(|arguments| agent.apply(&arguments)), true),
        "record_decision" => answered(parse(arguments).and_then(|arguments| agent.record(arguments)), true),
        "query_causal_graph" => match parse(arguments).and_then(|arguments| agent.query(arguments)) {
            Ok(knowledge) => (json!(knowledge), false),
            Err(error) => {
                (json!(QueryAnswer { error: Some(error.to_string()), ..QueryAnswer::default() }), true)
            }
        },
        _ => return None,
    };
    Some(if is_error { CallToolResult::structured_error(value) } else { CallToolResult::structured(value) })
}

impl ServerHandler for Mcp {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().build();
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("cavdax", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        const HOUR: u64 = 3_600_000;
        Ok(ListToolsResult::with_all_items(tools()).with_ttl_ms(HOUR).with_cache_scope(CacheScope::Public))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (agent, name) = (self.0.clone(), request.name.clone());
        let result = tokio::task::spawn_blocking(move || {
            call(&agent, &request.name, request.arguments.unwrap_or_default().into())
        })
        .await;
        let result = result.map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        result
            .map(Into::into)
            .ok_or_else(|| ErrorData::invalid_params(format!("no tool is called {name}"), None))
    }
}
