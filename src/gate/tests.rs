//! No text makes a reader panic.

use proptest::prelude::*;

use crate::code::Code;
use crate::graph::tests::graph_of;
use crate::history::commits;
use crate::model::{Premise, id};
use crate::premises::KINDS;
use crate::premises::tests::evaluate;
use crate::records::mentions;
use crate::scan::annotations;
use crate::scan::citation::Finder;
use crate::settings::baseline::Baseline;
use crate::settings::codeowners::Codeowners;
use crate::settings::config::Config;
use crate::util::property_tests::seeded;

/// Random bytes rarely get past a parser's first line, so inputs are strung from these.
const PIECES: &[&str] = &[
    "\n", "\n", "\n\n", " ", " ", "\t", "\r", "---\n", "+++\n", "# ", "## ", "== ", "====\n", "- ", "> ",
    "|", "|---|", "`", "```", "~~", "*", "**", "[", "]", "(", ")", "{", "}", "<", ">", "<<", ">>", "<!--",
    "-->", ":", ": ", "：", ",", ".", "..", "/", "//", "://", "#", "@", "=", "'", "\"", "\\", "!", "&a ",
    "*a", "-", "–", "_", "§", "é", "İ", "被", "\u{1}", "\u{3}", "0", "12", "0031", "99999999999999999999",
    "2031-04-02", "ADR", "adr", "DEC", "ADR-12", "F-a", "a/b", ".md", "Status", "status: ", "accepted",
    "superseded by ", "Supersedes ", "depends_on: ", "Depends on: ", "facts: ", "governs: ", "forbids: ",
    "id: ", "npm:a@", "cargo:a@", "owner:", "commit:", "^1.2", "||", "Grounded-in: ", "cavdax:allow ",
    "link:", "FROM ", "ARG a=", "${", "require ", "required_providers ", "<project>", "~>", ">=", "v1",
];

/// Gives the text to every reader, as contents and as a name.
pub fn read_every_way(text: &str) {
    let name: String = text.chars().take(40).collect();
    let paths = ["adr/12-a.md", "adr/31-b.adoc", "adr/32-c.rst", "DECISIONS.md", &format!("adr/{name}.md")];
    let graph = graph_of(&paths.map(|path| (path, text)));
    graph.decisions().for_each(|record| {
        drop((
            graph.violation_path(record),
            graph.scopes_of(&name),
            crate::graph::advice::remedy(&graph, record),
        ))
    });
    graph.records.iter().for_each(|record| {
        drop(
            crate::records::document::Document::parse(&record.path, text)
                .map(|document| mentions::Prose::read(record, &document, mentions::read)),
        )
    });
    let resolve = |reference: &_| graph.resolve(reference, &name).first().copied();
    let code = Code::lexed("a.test.js", text);
    for citation in (Finder {
        resolve: &resolve,
        could_be_own: &|reference| graph.could_be_own(reference),
        other_prefixes: &graph.spellings().other_prefixes,
        is_other_project: &|_| false,
        lacks: &|node, part| graph.lacks_part(*node, part, &name),
        is_other_repository: &|_| true,
        has_sequences: true,
    })
    .find(&code, |_| true)
    {
        assert!(text.get(citation.place.span.clone()).is_some());
        citation.place.is_history(&code, &id::KeySet::from_iter([id::Key::of(&name)]), true);
    }
    drop((
        annotations::in_file(&code),
        annotations::in_message(text),
        commits::id_list(text),
        Config::parse(text, &[]),
        Baseline::parse(text),
    ));
    drop(Codeowners::parse_for(false, "CODEOWNERS", text).owners_of_file_or_folder(&name));
    let spec = serde_json::Value::from(text);
    let (npm, cargo) =
        (format!("{{\"dependencies\": {{\"a\": {spec}}}}}"), format!("[dependencies]\na = {spec}"));
    let manifests = [
        ("package.json", &*npm),
        ("Cargo.toml", &cargo),
        ("x/pnpm-workspace.yaml", text),
        ("requirements.txt", text),
        ("setup.cfg", text),
        ("pyproject.toml", text),
        ("go.mod", text),
        ("pom.xml", text),
        ("build.gradle", text),
        ("Dockerfile", text),
        ("compose.yml", text),
        ("a.tf", text),
    ];
    let with_range = KINDS
        .iter()
        .flat_map(|kind| ["a@1", &format!("a@{text}"), text].map(|rest| format!("{}:{rest}", kind.prefix())));
    for premise in &with_range.collect::<Vec<_>>() {
        if Premise::parse(premise).condition().is_some() {
            drop(evaluate(premise, &manifests));
        }
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn no_reader_panics(opening in prop::sample::select(&["", "---\n"][..]), pieces in prop::collection::vec(prop::sample::select(PIECES), 0..30)) {
        read_every_way(&format!("{opening}{}", pieces.concat()));
    }
}
