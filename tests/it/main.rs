//! The binary, run on real git repositories.

mod drift;
mod suggest;
mod action;
mod advisory;
mod agents;
mod browser;
mod falkor;
mod gate;
mod github;
mod hardening;
mod hooks;
mod layering;
mod premises;
mod queries;
mod reach;
mod reports;
mod revalidate;
mod scenarios;
mod sources;
mod support;
mod web;
