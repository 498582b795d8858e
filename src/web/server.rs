//! The routes of `cavdax serve`.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, PoisonError};

use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router, middleware};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::WatchStream;

use super::access::{self, Access};
use super::{export, live};
use crate::agent::{Agent, Mcp};
use crate::demo::{ACTS, DemoRepo};
use crate::engine::{Engine, Options};
use crate::falkor::Server;
use crate::reach;
use crate::report::{human, terminal};
use crate::util::error::{Error, Result};

pub struct ServeOptions {
    pub engine: Options,
    /// If there is one, the page shows its graph and not the work tree's.
    pub server: Option<Server>,
    pub address: SocketAddr,
    pub token: String,
    /// The demo's repository, whose acts the page then steps through.
    pub demo_repo: Option<DemoRepo>,
}

struct App {
    engine: Options,
    views: live::Views,
    /// With the number of acts played and the last one's report.
    demo: Mutex<Option<(DemoRepo, usize, String)>>,
}

#[derive(Deserialize)]
struct Subject {
    id: String,
}

/// Calls `listening` once the address is bound, and returns on Ctrl-C.
pub fn serve(options: ServeOptions, listening: impl FnOnce(SocketAddr) -> Result<()>) -> Result<()> {
    let access = Arc::new(Access { token: options.token, is_loopback: options.address.ip().is_loopback() });
    let agent = Agent::new(options.engine.clone());
    let app = Arc::new(App {
        views: live::watch(options.engine.clone(), options.server)?,
        engine: options.engine,
        demo: Mutex::new(options.demo_repo.map(|demo_repo| (demo_repo, 0, String::new()))),
    });
    // The guard checks Host and Origin for every route.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(crate::agent::MESSAGE_LIMIT)
        .disable_allowed_hosts()
        .disable_allowed_origins();
    let routes = Router::new()
        .route("/", get(async || Html(export::html(&Value::Null))))
        .route("/events", get(events))
        .route("/api/verify", get(verify))
        .route("/api/impact", get(impact))
        .route("/api/demo", get(async |app| demo(app, false).await).post(async |app| demo(app, true).await))
        .route_service(
            "/mcp",
            StreamableHttpService::new(
                move || Ok(Mcp(agent.clone())),
                Arc::new(NeverSessionManager::default()),
                config,
            ),
        )
        .layer(middleware::from_fn_with_state(access, access::guard))
        .with_state(Arc::clone(&app));

    let failed = |error: std::io::Error| {
        Error::new(
            format!("cannot listen on {}: {error}", options.address),
            "choose another address with --listen",
        )
    };
    let served = crate::util::runtime::single_threaded()?.block_on(async {
        let listener = tokio::net::TcpListener::bind(options.address).await.map_err(failed)?;
        listening(listener.local_addr().map_err(failed)?)?;
        tokio::select! {
            served = axum::serve(listener, routes).into_future() => served.map_err(failed),
            _ = tokio::signal::ctrl_c() => Ok(()),
        }
    });
    // Removes the scratch repository.
    app.demo.lock().unwrap_or_else(PoisonError::into_inner).take();
    served
}

async fn events(State(app): State<Arc<App>>) -> impl IntoResponse {
    let views = WatchStream::new(app.views.subscribe())
        .map(|view| Ok::<_, Infallible>(Event::default().data(&*view)));
    Sse::new(views).keep_alive(KeepAlive::default())
}

/// Runs the gate off the thread that serves.
async fn answer(work: impl FnOnce() -> Result<Value> + Send + 'static) -> Response {
    match tokio::task::spawn_blocking(work).await {
        Ok(Ok(value)) => Json(value).into_response(),
        Ok(Err(error)) => {
            (StatusCode::UNPROCESSABLE_ENTITY, Json(json!({"error": error.to_string()}))).into_response()
        }
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

async fn verify(State(app): State<Arc<App>>, Query(Subject { id }): Query<Subject>) -> Response {
    answer(move || {
        Ok(json!(Engine::open(&app.engine)?.load_with_published(std::slice::from_ref(&id))?.status(&id)?))
    })
    .await
}

async fn impact(State(app): State<Arc<App>>, Query(Subject { id }): Query<Subject>) -> Response {
    answer(move || {
        Ok(json!(reach::impact(
            &Engine::open(&app.engine)?.load(std::slice::from_ref(&id))?,
            &id,
            reach::DEFAULT_DEPTH
        )?))
    })
    .await
}

/// Null outside the demo.
async fn demo(State(app): State<Arc<App>>, advance: bool) -> Response {
    answer(move || {
        let mut demo = app.demo.lock().unwrap_or_else(PoisonError::into_inner);
        let Some((demo_repo, played, report)) = demo.as_mut() else { return Ok(Value::Null) };
        if let Some(act) = ACTS.get(*played).filter(|_| advance) {
            *report = terminal::plain(&human::check(&demo_repo.play(act)?));
            *played += 1;
        }
        let act = played.checked_sub(1).map(|last| &ACTS[last]);
        Ok(json!({"played": played, "title": act.map(|act| act.title), "story": act.map(|act| act.story), "report": report, "next": ACTS.get(*played).map(|act| act.title)}))
    })
    .await
}
