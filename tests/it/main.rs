//! The binary, run on real git repositories.

mod action;
mod advisory;
mod agents;
mod browser;
mod drift;
mod escapes;
mod failover;
mod falkor;
mod fix;
mod gate;
mod github;
mod hardening;
mod hooks;
mod layering;
mod merges;
mod premises;
mod queries;
mod reach;
mod reports;
mod revalidate;
mod review;
mod scenarios;
mod sources;
mod suggest;
mod support;
mod web;
