use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::{Exit, Global};
use crate::report::{json, terminal};
use crate::util::atomic;
use crate::util::error::{Error, Result};
use crate::web::{Picture, View, export};

const EXAMPLES: &str = "Examples:
  cavdax graph -o graph.html   A site for reading the records, in one file
  cavdax graph DEC-102         Its ancestry and dependents, as Mermaid";

/// Export the records as a web page, or their graph as a diagram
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
    /// Leave out the code that cites each record, as for a public site
    #[arg(long)]
    no_code: bool,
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
        let loaded = engine.load(self.id.as_slice())?;
        let mut picture = Picture::of(&loaded, self.id.as_deref())?;
        let text = match format {
            Format::Mermaid => export::mermaid(&picture),
            Format::Dot => export::dot(&picture),
            Format::Svg => {
                picture.lay_out(&[]);
                export::svg(&picture)
            }
            Format::Json => {
                if !self.no_code {
                    picture.add_code(&loaded)?;
                }
                picture.lay_out(&[]);
                json::text(&json::versioned(&picture))
            }
            Format::Html => export::html(Some(&View::of(&loaded, picture, !self.no_code)?.without_paths())),
        };
        match self.output {
            Some(file) => {
                atomic::write_through(&global.dir.join(file), text.as_bytes())?;
                if matches!(format, Format::Html) && !self.no_code {
                    terminal::eprint(
                        "the page quotes the lines of code that cite a record; to leave them out: --no-code",
                    );
                }
            }
            None => terminal::verbatim(text)?,
        }
        Ok(Exit::Passed)
    }
}
