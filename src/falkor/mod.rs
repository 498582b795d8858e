//! A team's graph in FalkorDB: published on each push, cascaded there, and read by the gate.
//!
//! docs/falkordb.md describes the schema, and why a reader never sees half of an ingest (ADR-0006).

mod action;
mod cascade;
mod circles;
mod connection;
mod delta;
mod drawing;
mod edges;
mod failover;
mod failure;
mod ingest;
mod inheritance;
mod item;
mod lag;
mod lease;
mod link;
mod load;
mod parameters;
mod projection;
mod provenance;
mod read;
mod recovery;
mod schema;
mod times;
mod url;
mod view;

pub use connection::Server;
pub use drawing::Drawing;
pub use ingest::{IngestOptions, Ingested};
