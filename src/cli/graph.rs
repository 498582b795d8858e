use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::json;

use super::{Exit, Global};
use crate::report::{json, terminal};
use crate::util::atomic;
use crate::util::error::{Error, Result};
use crate::web::{Picture, export};

const EXAMPLES: &str = "Examples:
  cavdax graph -o graph.html   One self-contained page
  cavdax graph DEC-102         Its ancestry and dependents, as Mermaid";

/// Draw the graph
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Graph {
    /// Only what this rests on, and what rests on it
    id: Option<String>,
    /// [default: by the extension of FILE, else mermaid]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write to FILE, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Mermaid,
    Dot,
    Svg,
    Json,
    Html,
}

impl Graph {
    fn format_by_extension(&self) -> Result<Format> {
        let extension =
            self.output.as_ref().and_then(|file| file.extension()).unwrap_or_default().to_string_lossy();
        match extension.to_lowercase().as_str() {
            "" | "mmd" | "md" | "txt" => Ok(Format::Mermaid),
            "gv" => Ok(Format::Dot),
            "htm" => Ok(Format::Html),
            name => Format::from_str(name, true).map_err(|_| {
                Error::new(
                    format!("a graph cannot be written as .{name}"),
                    "end the name in .svg, .html, .dot, .json or .mmd; or give --format",
                )
            }),
        }
    }

    pub(super) fn run(self, global: &Global) -> Result<Exit> {
        let format = self.format.map_or_else(|| self.format_by_extension(), Ok)?;
        let engine = global.engine()?;
        let picture = Picture::of(&engine.load(self.id.as_slice())?, self.id.as_deref())?;
        let text = match format {
            Format::Mermaid => export::mermaid(&picture),
            Format::Dot => export::dot(&picture),
            Format::Svg => export::svg(&picture),
            Format::Json => json::text(&json::versioned(&picture)),
            Format::Html => export::html(
                &json!({"name": engine.root().file_name().unwrap_or_default().to_string_lossy(), "picture": picture}),
            ),
        };
        match self.output {
            Some(file) => atomic::write_through(&global.dir.join(file), text.as_bytes())?,
            None => terminal::write_stdout(|out| out.write_all(text.as_bytes()))?,
        }
        Ok(Exit::Passed)
    }
}
