//! MCP on standard input and output. rmcp drops a line that it cannot parse, so such lines are answered here.

use std::io;
use std::sync::Arc;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, Stdout};
use tokio::sync::Mutex;

use super::mcp::{MESSAGE_LIMIT, Mcp};
use super::tools::Agent;
use crate::util::error::{Error, Result};

const PARSE_ERROR: i32 = -32700;
const PIPE_SIZE: usize = 1 << 16;

/// Shared, so that no reply lands in the middle of another.
type Output = Arc<Mutex<Stdout>>;

pub fn serve_stdio(agent: Agent) -> Result<()> {
    let runtime = crate::util::runtime::single_threaded()?;
    let served = runtime.block_on(async {
        let ((to_server, requests), (replies, from_server)) =
            (tokio::io::duplex(PIPE_SIZE), tokio::io::duplex(PIPE_SIZE));
        let output = Arc::new(Mutex::new(tokio::io::stdout()));
        tokio::spawn(forward_input(to_server, Arc::clone(&output)));
        let forwarding = tokio::spawn(forward_output(from_server, output));
        let transport = AsyncRwTransport::new_server(requests, replies).with_max_line_length(MESSAGE_LIMIT);
        let served = match Mcp(agent).serve(transport).await {
            Ok(service) => service.waiting().await.map(drop).map_err(|error| error.to_string()),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.to_string()),
        };
        // The last replies may still be on their way. A client that has gone needs none.
        let _ = forwarding.await;
        served
    });
    // A read of standard input cannot be cancelled, and must not keep the process alive.
    runtime.shutdown_background();
    served.map_err(|why| {
        Error::new(format!("the MCP connection failed: {why}"), "start `cavdax mcp` from an MCP client")
    })
}

async fn send(output: &Output, line: &[u8]) -> io::Result<()> {
    let mut output = output.lock().await;
    output.write_all(line).await?;
    output.flush().await
}

async fn forward_output(from_server: DuplexStream, output: Output) -> io::Result<()> {
    let mut lines = BufReader::new(from_server).lines();
    while let Some(line) = lines.next_line().await? {
        send(&output, (line + "\n").as_bytes()).await?;
    }
    Ok(())
}

async fn forward_input(mut to_server: DuplexStream, output: Output) -> io::Result<()> {
    let mut input = BufReader::new(tokio::io::stdin());
    let (mut line, mut is_oversized) = (Vec::new(), false);
    while (&mut input).take(MESSAGE_LIMIT as u64 + 1).read_until(b'\n', &mut line).await? > 0 {
        let is_whole = line.ends_with(b"\n");
        match (is_whole && !is_oversized).then(|| parse_error(&line)).flatten() {
            Some(reply) => send(&output, format!("{reply}\n").as_bytes()).await?,
            None => to_server.write_all(&line).await?,
        }
        is_oversized = !is_whole;
        line.clear();
    }
    Ok(())
}

/// The reply to a line that cannot be parsed. Half a surrogate pair or deep nesting still leaves its id readable.
fn parse_error(line: &[u8]) -> Option<Value> {
    #[derive(Deserialize)]
    struct Request {
        id: Value,
    }
    let error = serde_json::from_slice::<Value>(line).err().filter(|_| !line.trim_ascii().is_empty())?;
    let id = serde_json::from_slice::<Request>(line).ok().map(|request| request.id);
    let message = format!(
        "the message cannot be read: {error}; send JSON with whole Unicode characters and at most 128 levels"
    );
    Some(json!({"jsonrpc": "2.0", "id": id, "error": {"code": PARSE_ERROR, "message": message}}))
}
