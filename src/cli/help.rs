//! The first page of help, which groups the commands by what someone is doing.

use std::fmt::Write;

use clap::Command;

const GROUPS: [(&str, &[&str]); 6] = [
    ("Get started", &["demo", "init", "doctor", "completions"]),
    ("Check a change", &["check", "explain", "baseline", "hook"]),
    ("Read the decisions", &["status", "why", "impact", "search", "serve", "graph"]),
    ("Keep them up to date", &["new", "revalidate", "fix", "suggest"]),
    ("Work with coding agents", &["mcp", "audit"]),
    ("Share them between repositories", &["ingest", "unpublish"]),
];

/// clap lists all commands under one heading, so the list is written here.
pub fn with_groups(command: Command) -> Command {
    let (header, literal) = (*command.get_styles().get_header(), *command.get_styles().get_literal());
    let mut template = "{about-with-newline}\n{usage-heading} {usage}\n".to_owned();
    for (heading, names) in GROUPS {
        let _ = writeln!(template, "\n{header}{heading}:{header:#}");
        for listed in names.iter().filter_map(|name| command.find_subcommand(name)) {
            let about = listed.get_about().map(ToString::to_string).unwrap_or_default();
            let _ = writeln!(template, "  {literal}{:12}{literal:#} {about}", listed.get_name());
        }
    }
    command.help_template(format!("{template}\n{header}Options:{header:#}\n{{options}}{{after-help}}"))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_command_is_in_a_group() {
        let command = crate::cli::Cli::command();
        let help = super::with_groups(command.clone()).render_help().to_string();
        for listed in command.get_subcommands().filter(|listed| !listed.is_hide_set()) {
            assert!(help.contains(&format!("\n  {} ", listed.get_name())), "{}", listed.get_name());
        }
    }
}
