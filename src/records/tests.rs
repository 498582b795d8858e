use proptest::prelude::*;

use super::Standing::{self, Active, Deprecated, Proposed, Rejected, Superseded};
use super::discover::Candidate;
use super::read;
use crate::graph::tests::graph_of;
use crate::model::NodeId;
use crate::util::encoding::{Encoding, decode_lines};
use crate::util::property_tests::seeded;

/// What ADR 12 says of itself, and how that is read. `31` means that ADR 31 is its successor.
const OWN_STATUS: &[(&str, Standing, bool)] = &[
    ("# T\n\n## Status\n\nAccepted", Active, false),
    ("# T\n\nNo status at all.", Active, false),
    ("# T\n\n## Context\n\nWords.\n\n## Status\n\nIn review", Proposed, false),
    ("---\nstatus: \"superseded by ADR-0031\"\n---", Superseded, true),
    ("---\nstatus: superseded by [0031](0031-new.md) (was: amended)\n---", Superseded, true),
    ("---\nstatus: { rejected }\n---", Rejected, false),
    ("---\n# status: superseded by ADR-0031\nstatus: accepted\n---", Active, false),
    ("---\nSuperseded By: [0031]\nsuperseded_date: 2031-04-02\n---", Superseded, true),
    ("---\nsuperseded-section-by: 0031\n---", Active, false),
    ("+++\nstatus = \"deprecated\"\n+++", Deprecated, false),
    (
        "---\nstatus: active\n---\n# T\n\n> [!NOTE]\n> Now **superseded by [ADR-0031](0031-new.md)**.",
        Superseded,
        true,
    ),
    (
        "# T\n\n- **Status:** **Retired. Superseded jointly by\n  [ADR 0031](0031-new.md) and\n  [ADR 0032](0032-x.md).**",
        Superseded,
        true,
    ),
    ("# T\n\n**Status:** ⌛️ Superseded [0031](0031-new.md)\n**Date:** 2031-04-02", Superseded, true),
    ("# T\n\n**Status**\n\nDeclined", Rejected, false),
    (
        "# T\n\n| Field | Value |\n|---|---|\n| **Status** | Draft |\n| Superseded by: | N/A |",
        Proposed,
        false,
    ),
    ("# T\n\n| Status | Date |\n|---|---|\n| Reverted | 2031-04-02 |", Deprecated, false),
    ("# T\n\n- Status: accepted\n\n## Links\n\n- Superseded by [Vectors](0031-new.md)", Superseded, true),
    ("# T\n\n- Status: accepted\n- **Superseded:** 2031-04-02 by ADR-031", Superseded, true),
    ("## Status\n\nAccepted & shipped\n\nSuperceded by [31. V](0031-new.md)", Superseded, true),
    ("## Status\n\nAccepted by the board, superseded by ADR 31", Superseded, true),
    ("## Status\n\nSuperseded by ADR-0031; first Accepted in 2030", Superseded, true),
    ("## Status\n\n~~Accepted~~ Overridden by ADR-31", Superseded, true),
    ("## Status\n\n~~Superseded by ADR-31~~ Accepted", Active, false),
    ("## Status\n\n- [ ] Proposed\n- [x] Accepted\n- [ ] Deprecated", Active, false),
    ("## Status\n\nRejected in favour of ADR 31", Rejected, true),
    ("## Status\n\nDeprecated in favour of [tiles#31](https://host.example/pull/31)", Deprecated, false),
    ("- Status: superseded — by PR#31", Superseded, false),
    ("Statut : Remplacé par ADR-031", Superseded, true),
    ("Status: Ersetzt durch 0031", Superseded, true),
    ("Estado: Reemplazada parcialmente por ADR-031", Active, false),
    ("Status: Substituída por ADR-031", Superseded, true),
    ("状态：已被 ADR-031 取代", Superseded, true),
    ("- ステータス: 採用", Active, false),
    ("ステータス: ADR-031 により置き換え", Superseded, true),
    ("- ステータス: Accepted（一部 Superseded by ADR-0031）", Active, false),
    ("Status: Voorgesteld", Proposed, false),
    ("Status: Vervangen door ADR-31 voor de cache", Active, false),
    ("Status: Ersatt av ADR-31", Superseded, true),
    ("Status: Zastąpiony częściowo przez ADR-31", Active, false),
    ("Status: Superseded by ADR-31 for raster tiles", Active, false),
    ("Status: Superseded by ADR-31 for performance reasons", Superseded, true),
    ("Status: Superseded by ADR-31 on 2031-04-02, because it was slow", Superseded, true),
    ("Status: Superseded by ADR-31. The other decisions still apply.", Active, false),
    ("Status: Superseded by ADR-31. The rest is unchanged, as a historical note.", Superseded, true),
    ("Status: Abgelöst durch ADR-31. Der Rest bleibt gültig.", Active, false),
    ("## Status\n\nAccepted\n\nWe added a flag; it is deprecated.", Active, false),
    ("## Status\n\nAccepted. It was superseded by ADR-31.", Superseded, true),
    (
        "## Status\n\nAccepted\n\nOur style guide asks that we label every old page\nSuperseded.",
        Active,
        false,
    ),
    ("## Status\n\nAccepted. The banner reads \"superseded by ADR-31\".", Active, false),
    ("---\nlinks:\n- {target: 31, kind: supersededby}\n---", Superseded, true),
    ("## Status\n\nPartly superseded", Active, false),
    ("---\nstatus: accepted\n---\n# T\n\nWe look in the order recipe → legacy → default.", Active, false),
    ("Status: Proposed → Accepted → Deprecated", Deprecated, false),
    ("Status: Accepted on 2 May by the board → Superseded by ADR-31", Superseded, true),
    ("Status: Accepted. Some has moved on: the tile cache → replaced by ADR-31", Active, false),
    ("Status: In progress", Proposed, false),
    ("# T\n\n- Status: Active\n- Superseded-by: ADR-31 (the retry portion only)", Active, false),
    ("Status: Superseded by ADR-31 (rasters only)", Active, false),
    ("Status: Superseded by ADR-31 (Vector tiles)", Superseded, true),
    ("---\nsuperseded_by: ADR-31#2\n---", Superseded, true),
    ("Status: Accepted. It may be superseded by ADR-31.", Active, false),
    ("Status: Accepted, in May superseded by ADR-31", Superseded, true),
    ("# T\n\nStatus: Accepted\n\n## Superseded by ADR-31\n\nWords.", Superseded, true),
    ("# T\n\n## Decision\n\n### Superseded by ADR-31\n\nWords.", Active, false),
    ("# T\n\n## Superseded by\n\nThis ADR is superseded by ADR-31.", Superseded, true),
    ("# T\n\n## Notes\n\nThis ADR is SUPERSEDED by ADR-31.", Superseded, true),
    ("# T (SUPERSEDED)", Superseded, false),
    ("# T\n\n> **SUPERSEDED:** we now draw vectors.", Superseded, false),
    ("# T\n\nSUPERSEDED BY: none", Active, false),
    ("## Status\n\nAccepted\n\nAmended 2031-04-02: adds a cache. **Retired by ADR-31.**", Active, false),
    ("## Status\n\nAccepted\n\nAmended by ADR-32. Superseded by ADR-31.", Superseded, true),
    ("## Status\n\nsuperseded-in-part by [0031](0031-new.md)", Active, false),
    ("## Status\n\nAccepted. The zoom limits here are superseded by ADR 0031.", Active, false),
    ("## Status\n\nAccepted. Superseded by ADR-31 for raster tiles.", Active, false),
    ("## Status\n\nAmended by [31. V](0031-new.md)\n\n> Superseded by Amendment 4", Active, false),
    ("## Status\n\nAccepted & removed\n\nOption 2 declined", Active, false),
    ("## Status\n\n> Pick one, such as \"superseded\".\n\n{Deprecated|Proposed|Accepted}", Active, false),
    (
        "# T\n\n- Related: ADR-31 (superseded)\n\n<!-- Status: superseded -->\n\n```\nstatus: rejected\n```",
        Active,
        false,
    ),
    (
        "# T\n\nStatus: accepted\n\n## Amendment\n\n**Status:** rejected\n\n## Changelog\n\n- marked deprecated",
        Active,
        false,
    ),
    (
        "# T\n\n## Options\n\n### A\n\nStatus: rejected\n\n## Context\n\nlibtile was superseded by libvec.",
        Active,
        false,
    ),
];

/// What ADR 31 says of ADR 12, and whether that retires it.
const CLAIMS: &[(&str, bool)] = &[
    ("## Status\n\nAccepted\n\nSupersedes [Rasters](0012-old.md)", true),
    ("---\nstatus: accepted; supersedes ADR-0012\n---", true),
    ("---\nreplaces: 0012-old.md\n---", true),
    ("# T (supersedes 0012)", true),
    ("# T\n\n- **Supersedes:** ADRs 11 and 12", true),
    ("# T\n\n## Context\n\nThis supersedes ADR 12. It was slow.", true),
    ("# T\n\n## Supersedes\n\n| ADR | Why |\n|---|---|\n| [ADR-0012](0012-old.md) | Slow |", true),
    ("# T\n\nSupersedes:\n- ADR-0011\n- [Old](0012-old.md)", true),
    ("# T\n\n- **Supersedes:**\n  - ADR-0012\n- Date: today", true),
    ("# T\n\n## Decision\n\nWe draw vectors. This decision supersedes ADR 12.", true),
    ("# T\n\n- Supersedes:\n- ADR-0012 is related", false),
    ("# T\n\nSupersedes:\n\n- The caching in ADR-0012\n- ADR-0011\n  - ADR-0012 stays", false),
    (
        "# T\n\n## Decision\n\nThis supersedes ADR 12's cache, and this decision is superseded by ADR 12.",
        false,
    ),
    ("Status: Proposed\n\nSupersedes ADR 12", false),
    ("Status: Accepted. Partially supersedes ADR 0012", false),
    ("Status: Accepted. Supersedes the caching portion of 0012", false),
    ("Status: Accepted. Supersedes ADR 0012's Decision 3", false),
    ("Status: Accepted. Supersedes [0012](0012-old.md) §3", false),
    ("Supersedes: ADR 0012 Amendment 6", false),
    ("**Supersedes:** nothing; amends ADR-12", false),
    ("Status: Accepted. Does not supersede 0012", false),
    ("Supersedes #12", false),
    ("Supersedes ADR-12#4", false),
    ("Supersedes ADR-12 (#4)", true),
    ("---\nsupersedes: ADR-12#4\n---", false),
    ("Supersedes ADR-12 (the retry portion only)", false),
    ("# T\n\n## Consequences\n\nThis ADR may supersede ADR-12.", false),
    ("Status: Parked\n\nSupersedes ADR-12", false),
    ("Supersedes `acme/maps` ADR-12", false),
    ("Supersedes [the RFC](../rfcs/0012-other.md)", false),
    ("Status: Accepted. Builds on ADR 0030 (which supersedes ADR 0012)", false),
    ("# T\n\n## Alternatives\n\nThis ADR supersedes ADR 0012.", false),
    ("# ADR 31: Partly undo ADR 12", false),
    ("Status: Accepted. It supersedes ADR-12.", true),
    ("Status: Accepted. Amends ADR-11. Supersedes ADR-12.", true),
    ("Supersedes ADR-12 as of 2031-04-02, because tiles were slow", true),
    ("# T\n\nSupersedes: ADR-12\n\n## Decision\n\nThis supersedes the raster design of ADR-12.", true),
    ("# T\n\nSupersedes: ADR-12\n\n## Decision\n\nThis ADR supersedes ADR-12 Addendum 1.", false),
    ("Supersedes ADR-12 as the list of zoom levels", false),
    ("Supersedes ADR-11 and ADR-12 for raster tiles", false),
    ("Supersedes ADR-12 once the migration is done", false),
    ("Supersedes ADR-12. Everything else in it stands.", false),
    ("# T\n\n## Links\n\n- ADR-30 is about fonts. Supersedes ADR-12.", false),
    ("Status: Voorgesteld\n\nVervangt ADR-12", false),
    ("Status: Geaccepteerd\n\nVervangt ADR-12", true),
    ("Status: Angenommen. Ersetzt ADR-12 nicht.", false),
    ("- 置き換える ADR: ADR-0012", true),
    ("- ADR-0012 の一部を置き換える", false),
];

#[test]
fn a_records_own_status() {
    for (text, standing, is_succeeded) in OWN_STATUS {
        let graph = graph_of(&[("adr/0012-old.md", text), ("adr/0031-new.md", "")]);
        assert_eq!(
            (graph.standing(NodeId::at(0)), graph.nodes[0].successors.contains(&NodeId::at(1))),
            (*standing, *is_succeeded),
            "{text}"
        );
    }
}

#[test]
fn a_successors_claim() {
    for (text, retires) in CLAIMS {
        let graph = graph_of(&[("adr/0012-old.md", "Status: accepted"), ("adr/0031-new.md", text)]);
        assert_eq!(
            (graph.standing(NodeId::at(0)).is_retired(), graph.standing(NodeId::at(1)).is_retired()),
            (*retires, false),
            "{text}"
        );
    }
}

#[test]
fn a_proposal_that_was_replaced_retires_nothing() {
    for (status, retires) in [
        ("Status: Superseded by ADR-32", true),
        ("## Status\n\nProposed\n\nAccepted\n\nSuperseded by ADR-32", true),
        ("## Status\n\nProposed\n\nSuperseded by ADR-32", false),
        ("Status: Superseded by ADR-32 (never accepted)", false),
        ("---\nstatus: proposed\nsuperseded_by: ADR-32\n---", false),
        ("Status: Dropped", false),
    ] {
        let text = format!("{status}\n\nSupersedes ADR-12");
        let graph = graph_of(&[("adr/0012-a.md", ""), ("adr/0031-b.md", &text), ("adr/0032-c.md", "")]);
        let retired = Vec::from_iter(graph.decisions().map(|record| graph.standing(record).is_retired()));
        assert_eq!(retired, [retires, true, false], "{status}");
    }
}

#[test]
fn a_narrowed_claim_amends() {
    for (old, new) in [
        ("Status: Accepted (zoom limits superseded by ADR-31)", ""),
        ("Status: Superseded in part by [0031](0031-new.md)", ""),
        ("Status: Accepted\n\nAmended by ADR-31", ""),
        ("---\nsuperseded-section-by: 0031\n---", ""),
        ("", "Amends: ADR-12"),
        ("", "Supersedes the caching parts of ADR-12"),
        ("", "Partially supersedes: ADR-12"),
    ] {
        let graph = graph_of(&[("adr/0012-old.md", old), ("adr/0031-new.md", new)]);
        assert_eq!(
            (graph.standing(NodeId::at(0)), &graph.nodes[0].amended_by[..]),
            (Active, &[NodeId::at(1)][..]),
            "{old}{new}"
        );
    }
}

#[test]
fn a_part_is_superseded_by_a_note_in_its_section_or_by_the_successors_header() {
    for (old, new, is_amended) in [
        ("## Decision\n\n### Zoom\n\n> **Superseded by ADR-31:** it has no limit now.", "", true),
        ("## Decision\n\n### Zoom (superseded by ADR-31)\n\nUp to 18.", "", true),
        ("## Decision\n\n**These limits have been superseded by ADR-31.**", "", true),
        ("## Decision\n\nUp to 18.\n\n> Amended by ADR-31.", "", true),
        ("## Decision\n\nUp to 18. The old limits were superseded by ADR-31.", "", false),
        ("## Context\n\nWe zoom.\n\n> The old limits were superseded by ADR-31.", "", false),
        ("", "**Amends (in detail):** ADR-12", true),
        ("", "This ADR amends and extends ADR-12.", true),
        ("", "- Builds on / amends: ADR-12", true),
        ("", "Status: Active. Partially reverses ADR-12.", true),
        ("", "## Decision\n\nNo limit. This amends only the zoom of ADR-12.", true),
    ] {
        let (old, new) = (format!("# T\n\n{old}"), format!("# T\n\n{new}"));
        let graph = graph_of(&[("adr/0012-old.md", &old), ("adr/0031-new.md", &new)]);
        let found = (graph.standing(NodeId::at(0)), graph.nodes[0].amended_by.len());
        assert_eq!(found, (Active, usize::from(is_amended)), "{old}{new}");
    }
}

#[test]
fn an_unclear_claim_is_a_doubt() {
    for (text, is_doubt) in [
        ("# T\n\n## Decision\n\nSupersedes ADR-12.", true),
        ("# T\n\n## Notes\n\nADR-12 is superseded by ADR-31.", true),
        ("Supersedes ADR-12 once vectors ship", true),
        ("# T\n\n## Notes\n\nThe cache of ADR-12 is superseded by ADR-31.", false),
        ("# T\n\n## Notes\n\nThis does not supersede ADR-12.", false),
        ("Status: Proposed\n\n## Decision\n\nSupersedes ADR-12.", false),
    ] {
        let graph = graph_of(&[("adr/0012-old.md", ""), ("adr/0031-new.md", text)]);
        assert_eq!(
            (graph.standing(NodeId::at(0)), graph.doubts().len()),
            (Active, usize::from(is_doubt)),
            "{text}"
        );
    }
}

#[test]
fn a_retirement_says_where_it_came_from_and_what_to_follow() {
    let graph = graph_of(&[
        ("adr/1-a.md", ""),
        ("adr/2-b.md", "# B\n\nStatus: Accepted.\nSupersedes ADR-1"),
        ("adr/3-c.md", "Supersedes ADR-2"),
        ("adr/4-d.md", "Status: Superseded by ADR-9"),
        ("adr/5-e.md", "Status: Deprecated. See ADR-3."),
    ]);
    let evidence = graph.evidence(NodeId::at(0)).unwrap();
    assert_eq!((&*evidence.file, evidence.line, &*evidence.text), ("adr/2-b.md", 4, "Supersedes ADR-1"));
    assert_eq!(graph.own_reason(NodeId::at(0)).unwrap(), "superseded by ADR-2, then by ADR-3");
    assert_eq!(graph.own_reason(NodeId::at(3)).unwrap(), "superseded by ADR-9 (which does not exist)");
    assert!(graph.status(NodeId::at(4)).help.unwrap().contains("points to ADR-3"));
}

#[test]
fn a_folder_may_have_a_prefix_of_its_own() {
    let graph = graph_of(&[
        ("adr/DR-0001-a.md", "Status: Superseded by DR 2"),
        ("adr/DR-0002-b.md", "Status: Accepted"),
        ("adr/RFC-0700-c.md", "Status: Accepted"),
        ("adr/http-2-push.md", "Status: Accepted"),
    ]);
    let meant =
        ["DR-1", "RFC-0700", "RFC-700", "HTTP-2"].map(|id| graph.ids(&graph.resolve_id(id, "")).concat());
    assert_eq!(
        (meant, &graph.nodes[0].successors[..]),
        (["DR-0001-a", "RFC-0700-c", "", ""].map(str::to_owned), &[NodeId::at(1)][..])
    );
}

#[test]
fn a_record_is_read_once_whatever_shares_its_number() {
    let status = "Status: accepted";
    let graph = graph_of(&[
        ("docs/adr/0001-tiles.md", status),
        ("docs/adr/0001-tiles.zh-CN.md", status),
        ("docs/adr/0001-tiles-rollout.md", status),
        ("docs/adr/0001-amendment-1-fonts.md", status),
        ("docs/adr/0002-zoom.de.md", status),
        ("docs/adr/0002-zoom.en.md", status),
        ("docs/adr/0003-ship-it.md", status),
        ("docs/adr/fr/0001-tuiles.md", status),
        ("docs/planning/adr-001-prompts.md", status),
        ("docs/tasks/login/adr.md", "## ADR-1: Cookies"),
        ("docs/tasks/search/adr.md", "## ADR-1: Trigrams\n\n## ADR-7: Ranking"),
    ]);
    let paths: Vec<&str> = graph.records.iter().map(|record| &*record.path).collect();
    assert_eq!(paths, ["docs/adr/0001-tiles.md", "docs/adr/0002-zoom.en.md", "docs/adr/0003-ship-it.md"]);
}

#[test]
fn a_name_that_ends_like_a_language_is_no_translation_if_it_has_its_own_number() {
    let graph = graph_of(&[
        ("adr/session.md", "---\nid: ADR-1\nstatus: accepted\n---"),
        ("adr/session.ja.md", "---\nid: ADR-1\nstatus: accepted\n---"),
        ("adr/session-id.md", "---\nid: ADR-2\nstatus: accepted\n---"),
    ]);
    assert_eq!(
        Vec::from_iter(graph.records.iter().map(|record| &record.path)),
        ["adr/session-id.md", "adr/session.md"]
    );
}

#[test]
fn a_scope_in_a_comment_is_checked_like_any_other_and_an_example_is_none() {
    let text = "# T\n\n<!-- cavdax:governs `src/**` -->\n\n~~~\n<!-- cavdax:governs lib/** -->\n~~~\n";
    let record = &graph_of(&[("adr/0001-a.md", text)]).records[0];
    assert_eq!(Vec::from_iter(record.governs.iter().map(|pattern| &pattern.value)), ["`src/**`"]);
    assert!(record.problems[0].message.contains("backticks"));
}

#[test]
fn a_premise_with_a_folder_leaves_the_next_one_alone() {
    let record = &graph_of(&[("adr/0001-a.md", "---\ndepends_on: npm:x@4 in api, ADR-2\n---")]).records[0];
    assert_eq!(
        Vec::from_iter(record.depends_on.iter().map(|premise| &premise.text)),
        ["npm:x@4 in api", "ADR-2"]
    );
}

#[test]
fn scopes_and_rules_in_other_formats() {
    for (path, text, governs) in [
        (
            "adr/1-a.md",
            "---\naffects:\n  - {type: path, pattern: src/old/**, negate: true}\n  - {type: path, pattern: LICENSE}\n  - {type: package, pattern: react}\n---",
            &["/LICENSE", "!src/old/**"][..],
        ),
        ("adr/1-a.md", "---\ndomain: backend\nrules: false\nfiles: ['src/**/*.ts']\n---", &["src/**/*.ts"]),
        ("adr/1-a.md", "---\nfiles: [src/a.ts]\n---", &[]),
        ("adr/1-a.adoc", "= T\n:governs: src/**, \\\n  lib/{a,b}/**\n", &["src/**", "lib/{a,b}/**"]),
        ("adr/1-a.rst", "T\n===\n\n:governs:\n  - ``src/**``\n  - lib/**\n", &["src/**", "lib/**"]),
    ] {
        let record = read::records(path, text, Candidate::Record).unwrap().remove(0);
        assert_eq!(
            record.governs.iter().map(|pattern| &*pattern.value).collect::<Vec<_>>(),
            governs,
            "{text}"
        );
    }
    let text = "= T\n:id: DEC-4\n:forbids: a{1,2}\n:depends-on: ADR-1, npm:a@1 in web\n:facts: F-a: tiles are cached\n";
    let record = read::records("adr/1-a.adoc", text, Candidate::Record).unwrap().remove(0);
    assert_eq!(
        (&*record.id, &*record.forbids[0].value.name, &*record.depends_on[1].text, &*record.facts[0].id),
        ("DEC-4", "a{1,2}", "npm:a@1 in web", "F-a")
    );
}

#[test]
fn asciidoc_and_restructured_text() {
    for (path, text) in [
        (
            "adr/012_old.adoc",
            "= ADR-012 - Tiles\n\n== Status\n\nSuperseded by link:031-new.adoc[Vectors]\n\n----\nStatus: accepted\n----",
        ),
        ("adr/012_old.adoc", "= Tiles\n:status: superseded by xref:031-new.adoc[]\n"),
        (
            "adr/012_old.rst",
            "Tiles\n#####\n\nStatus\n******\n\n**Accepted** (April 2031)\n\n*Superceded by `<031-new.adoc>`_*\n",
        ),
        ("adr/012_old.rst", "=====\nTiles\n=====\n\n:Status: Superseded by :doc:`031-new`\n"),
    ] {
        let graph = graph_of(&[(path, text), ("adr/031-new.adoc", "")]);
        assert_eq!(
            (&*graph.records[0].title, &graph.nodes[0].successors[..]),
            ("Tiles", &[NodeId::at(1)][..]),
            "{text}"
        );
    }
}

#[test]
fn only_declared_links_are_dependencies() {
    for (text, expected) in [
        ("- **Depends on:** [Fonts](0001-a.md), ADR 2 (unlike ADR 3)", &["ADR-0001", "ADR-2"][..]),
        ("## Notes\n\nBuilds on: Tile cache (ADR-1), npm:express@4", &["ADR-1", "npm:express@4"]),
        (
            "Depends on:\n\n- ADR-1\n- npm:express@4\n- A review of ADR-2\n\nADR-3 is near.",
            &["ADR-1", "npm:express@4"],
        ),
        ("| Field | Value |\n|---|---|\n| Requires: | ADR-1 |\n| Depends on | ADR-2 |", &["ADR-1"]),
        ("Requires: Java 17", &[]),
        ("Depends on: decisions 001 and 002 / migration `0056`", &["ADR-001", "ADR-002"]),
        ("Depends on: acme/maps ADR-1, ADR-2", &["ADR-2"]),
        ("Depends on: ADR-1 (tiles; superseded), ADR-2 (partly superseded)", &["ADR-2"]),
        ("Requires:\n- 200 GB of disk", &[]),
        ("Extends: ADR-1\n\nThis depends on ADR-2.", &[]),
        ("---\ndependsOn: “ADR–1”\n---\nRequires: ADR-2", &["ADR–1"]),
        ("---\nDepends on: ADR-1, F-a\n---", &["ADR-1", "F-a"]),
        (
            "---\ngoverns: *.js\ndepends-on:\n\t- ADR-1 # tabs\n\t- cargo:log@>=1, <3\n---",
            &["ADR-1", "cargo:log@>=1, <3"],
        ),
    ] {
        let records = read::records("adr/9-z.md", text, Candidate::Record).unwrap();
        assert_eq!(
            records[0].depends_on.iter().map(|dependency| &*dependency.text).collect::<Vec<_>>(),
            expected,
            "{text}"
        );
    }
}

#[test]
fn where_records_live() {
    let status = "## Status\n\nAccepted";
    for (path, text, ids) in [
        ("src/adr/0012-a.md", "", &["ADR-0012"][..]),
        (".decisions/20310402-tiles.md", "", &["20310402-tiles"]),
        ("architecture-decision-records/maps/ACME-ADR-MP-001.md", "", &["ACME-ADR-MP-001"]),
        ("docs/dev/ADR-004-tiles.md", status, &["ADR-004"]),
        ("docs/decision-records/2031-04-02-load-tests/README.md", "", &["2031-04-02-load-tests"]),
        ("docs/adr/use-postgres.md", status, &["use-postgres"]),
        ("docs/adr/0007-email-template.md", "", &["ADR-0007"]),
        ("docs/adr/x.md", "---\nid: 0017\nstatus: accepted\n---", &["ADR-0017"]),
        (
            "DECISIONS.md",
            "# Log\n\n## ADR-014: A\n\nStatus: accepted\n\n## ADR-015: B",
            &["ADR-014", "ADR-015"],
        ),
        ("content/ADR-12-tiles.md", "---\nstatus: Living\n---", &["ADR-12"]),
        ("0012-tiles.md", "# ADR 0012: Tiles\n\nStatus: accepted", &["ADR-0012"]),
        ("maps/012-tiles.md", "Status: accepted\n\n## Decision", &["ADR-012"]),
        ("rfcs/0012-tiles.md", status, &[]),
        ("diagrams/ADR-0012/README.md", "# ADR-0012 images", &[]),
        (".github/ISSUE_TEMPLATE/adr-issue-template.md", status, &[]),
        ("docs/decision-records/2031-04-02-tiles/notes.md", status, &[]),
        ("docs/tasks/tiles/adr.md", "## Decision 2: A", &[]),
        ("docs/adr/README.md", status, &[]),
        ("docs/adr/ACME-ADR-0000-template.md", status, &[]),
        ("docs/adr/how-we-work.md", "Words.", &[]),
        ("notes/dec-2031-meeting.md", "Words.", &[]),
        ("pkg/test-fixtures/decisions/0012-fake.md", status, &[]),
        ("integration-tests/demo/docs/adr/0012-fake.md", status, &[]),
    ] {
        assert_eq!(
            graph_of(&[(path, text)]).records.iter().map(|record| &*record.id).collect::<Vec<_>>(),
            ids,
            "{path}"
        );
    }
}

#[test]
fn a_record_with_no_number_in_its_name_answers_to_the_one_in_its_title() {
    let graph = graph_of(&[
        ("adr/0030-fonts.md", "# 31. Fonts"),
        ("adr/2031-04-02-tiles.md", "# 12. Tiles\n\nStatus: superseded by ADR 14"),
        ("adr/2031-05-06-vectors.md", "---\ntitle: 'ADR-014: Vectors'\n---"),
        ("adr/2031-06-07-factors.md", "# 13 factors"),
        ("adr/2031-07-08-zoom.md", "# 2031-07-08: Zoom"),
    ]);
    let meant = ["ADR-12", "ADR-14", "ADR-13", "ADR-31", "ADR-2031"]
        .map(|id| graph.ids(&graph.resolve_id(id, "")).concat());
    assert_eq!(meant, ["2031-04-02-tiles", "2031-05-06-vectors", "", "", ""]);
    assert_eq!(graph.ids(&graph.nodes[1].successors), ["2031-05-06-vectors"]);
}

#[test]
fn an_id_means_the_last_version_of_its_record() {
    let graph = graph_of(&[
        ("adr/0006-tiles.md", "Status: superseded by v10"),
        ("adr/0006-tiles.v2.md", "Status: deprecated"),
        ("adr/0006-tiles.v10.md", "Status: accepted"),
        ("adr/0007-api-v1.md", "Status: deprecated"),
        ("adr/0008-api-v2.md", "Status: accepted"),
    ]);
    let read: Vec<_> = graph.records.iter().map(|record| record.path.as_str()).collect();
    assert_eq!(read, ["adr/0006-tiles.v10.md", "adr/0007-api-v1.md", "adr/0008-api-v2.md"]);
}

#[test]
fn folders_and_companions() {
    let graph = graph_of(&[
        (".adr-dir", "notes/design\n"),
        ("adr/ADR-012-IMPLEMENTATION-PLAN.md", "Status: deprecated"),
        ("adr/ADR-012-phase-2.md", "# ADR-012 Phase 2: design notes\n\nStatus: deprecated"),
        ("adr/ADR-012-tiles.md", "Status: accepted"),
        ("adr/superseded/0003-fonts.md", "Status: accepted"),
        ("docs/ADR-012-security-review.md", "Status: rejected"),
        ("notes/design/0001-a.md", ""),
        ("qa/qa-adr-012-draft.md", "Status: accepted"),
        ("reviews/ADR-003-debate.md", "Status: accepted"),
        ("rfcs/0004-a.md", "Status: rejected\n\n## Decision"),
    ]);
    let read: Vec<_> = graph.decisions().map(|record| (graph.id(record), graph.standing(record))).collect();
    assert_eq!(read, [("ADR-012", Active), ("ADR-0003", Superseded), ("ADR-0001", Active)]);
}

#[test]
fn a_file_with_a_status_and_a_subject_of_its_own_is_no_companion() {
    let (done, decides) = ("Status: Accepted", "Status: Accepted\n\n## Decision\n\nSo be it.");
    for (path, title, text, is_record) in [
        ("docs/adr/0012-chat-bot-rollout-plan.md", "12. Chat bot rollout plan", done, false),
        ("docs/adr/0012-chat-bot-rollout-plan.md", "12. Chat bot rollout plan", decides, true),
        ("docs/adr/0012-code-review.md", "12. Code review", decides, true),
        ("docs/adr/0012-top-level-review.md", "Operator workspace", decides, true),
        ("docs/adr/backend/0012-require-code-review.md", "Require code review", done, true),
        ("docs/web/ADR-012-react.md", "ADR-012: Use React", decides, true),
        ("docs/web/ADR-012-loader.md", "ADR-012: Build the loader", done, false),
        ("docs/adr/0012-chat-bot-rollout-plan.md", "12. Chat bot rollout plan", "", false),
        ("docs/adr/0012-implementation-plan.md", "ADR-12 Implementation plan", done, false),
        ("docs/adr/0012-security-review.md", "Security review", done, false),
        ("docs/adr/0012-rollout-plan.md", "Tile caching: rollout plan", decides, false),
        (
            "docs/adr/0012-rollout-plan.md", "Gradual rollout plan", "Status: Draft\n\nIt follows ADR-12.",
            false,
        ),
        (
            "docs/adr/0012-rollout-plan.md", "Gradual rollout plan", "Status: Draft\n\n[Why](0012-cache.md)",
            false,
        ),
        ("docs/adr/0012-amendment-fonts.md", "Fonts too", decides, false),
        ("docs/plans/ADR-012-loader.md", "Build the loader", decides, false),
        ("pay/DECISIONS.md", "Log", "## ADR-12: Take cards\n\nStatus: Accepted", true),
        ("DECISIONS.md", "Log", "## ADR-12: Tile cache\n\nStatus: Deprecated", false),
    ] {
        let first = ("docs/adr/0012-cache.md", "# 12. Cache tiles\n\nStatus: Accepted");
        let graph = graph_of(&[first, (path, &format!("# {title}\n\n{text}"))]);
        assert_eq!(graph.records.len(), 1 + usize::from(is_record), "{path}: {title}: {text}");
    }
}

#[test]
fn where_numbers_repeat_a_plan_with_a_subject_of_its_own_is_a_record() {
    let files = [("cache", "Cache tiles"), ("fonts", "Embed fonts"), ("chat-bot-plan", "Chat bot plan")]
        .map(|(name, title)| (format!("docs/adr/0012-{name}.md"), format!("# {title}\n\nStatus: Accepted")));
    assert_eq!(graph_of(&files.each_ref().map(|(path, text)| (&**path, &**text))).records.len(), 3);
}

#[test]
fn logs_that_state_statuses_may_each_start_at_one() {
    let log = |title: &str| format!("## ADR-1: {title}\n\nStatus: Accepted");
    for (folder, count) in [("docs", 2), ("docs/tasks", 0)] {
        let (pay, ship) = (format!("{folder}/pay/decisions.md"), format!("{folder}/ship/decisions.md"));
        assert_eq!(graph_of(&[(&pay, &log("Cards")), (&ship, &log("Rail"))]).records.len(), count);
    }
}

#[test]
fn an_english_record_of_another_title_is_no_translation() {
    let record = |title: &str, text: &str| format!("# {title}\n\nStatus: Accepted\n\n{text}");
    let english = "The client is built with the tools that the platform has.";
    for (original, path, text, count) in [
        ("docs/adr/0001-users.md", "cs/docs/adr/0001-nuget.md", record("Publish to NuGet", english), 2),
        ("adr/user.md", "adr/user-id.md", record("Ids are random", english), 2),
        ("docs/adr/0001-users.md", "cs/docs/adr/0001-users.md", record("Users", english), 1),
        (
            "docs/adr/0001-users.md",
            "it/docs/adr/0001-utenti.md",
            record("Utenti", "Ogni utente ha un nome."),
            1,
        ),
    ] {
        assert_eq!(
            graph_of(&[(original, &record("Users", english)), (path, &text)]).records.len(),
            count,
            "{path}"
        );
    }
}

#[test]
fn what_cannot_be_used_is_a_problem_with_its_line() {
    for (text, line, words) in [
        ("---\nstatus: deprecated\n\n# T", 1, "never closed"),
        ("#\0 \0T\0", 1, "UTF-16"),
        ("---\nforbids:\n  - ok\n  - 'a('\n---", 4, "unclosed group"),
        ("---\nforbids: \"\\btoken\"\n---", 2, "control character"),
        ("---\ntitle: T\ngoverns: 'a{'\n---", 3, "cannot be used"),
        ("---\ngoverns:\n  modules: [a]\n---", 2, "another tool's"),
        ("---\ndepends_on: [commit:12]\n---", 2, "not a premise"),
    ] {
        let problems = read::records("adr/1-a.md", text, Candidate::Record).unwrap().remove(0).problems;
        assert!(problems[0].line == line && problems[0].message.contains(words), "{text}: {problems:?}");
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn the_way_a_file_is_saved_changes_no_reading(
        case in prop::sample::select(OWN_STATUS),
        newline in prop::sample::select(&["\n", "\r\n", "\r"][..]),
        above in prop::sample::select(&["", "\n", " \n\n", "<!-- licence -->\n"][..]),
        encoding in prop::sample::select(vec![(encoding_rs::UTF_8, true), (encoding_rs::UTF_16BE, true), (encoding_rs::WINDOWS_1252, false)]),
        is_shouted: bool,
        has_tabs: bool,
    ) {
        let text = if is_shouted { case.0.to_uppercase().replace(".MD", ".md") } else { case.0.to_owned() };
        let text = if has_tabs { text.replace(": ", ":\t") } else { text };
        let saved = Encoding { charset: encoding.0, has_bom: encoding.1 }.encode(&format!("{above}{text}").replace('\n', newline));
        prop_assume!(saved.is_some());
        let graph = graph_of(&[("adr/0012-old.md", &decode_lines(saved.unwrap())), ("adr/0031-new.md", "")]);
        prop_assert_eq!(graph.standing(NodeId::at(0)), case.1, "{}", text);
    }
}
