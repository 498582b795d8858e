use super::*;
use crate::records::Record;
use crate::records::document::Document;

fn mentions(path: &str, text: &str) -> Mentions {
    Prose::read(
        &Record { id: "ADR-9".to_owned(), path: path.to_owned(), line: 1, ..Record::default() },
        &Document::parse(path, text).unwrap(),
        read,
    )
}

fn likely<T>(mentions: &[Mention<T>], name: impl Fn(&T) -> String) -> String {
    mentions
        .iter()
        .filter(|mention| mention.strength >= LIKELY)
        .map(|mention| name(&mention.named))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn a_record_rests_on_the_paths_that_it_decides_on() {
    for (text, paths) in [
        ("## Decision\n\nTiles are drawn by `./src/draw.rs:12`.", "src/draw.rs"),
        (
            "## Decision\n\nThe rules live in [the linter](../../tools/lint.sh) and `pay/**`.",
            "pay tools/lint.sh",
        ),
        ("## Consequences\n\nThis is enforced by `scripts/check.py`.", "scripts/check.py"),
        ("## Decision\n\n- `old/a.rs` → `new/a.rs`", "new/a.rs"),
        ("## Decision\n\nMove `old/a.rs` to `new/a.rs`.", "new/a.rs"),
        ("## Context\n\nTiles are drawn by `src/draw.rs`.", ""),
        ("## Alternatives\n\n### Decision by plugin\n\nPut it in `src/plugin.rs`.", ""),
        ("## Decision\n\nThese are deleted:\n\n- `src/a.rs`\n  - `src/b.rs`", ""),
        (
            "## Decision\n\nWe call `sdk/a.ts`.\n\n## Amendment (2031-04-02)\n\nThe whole of `sdk/` has been removed.",
            "",
        ),
        (
            "## Decision\n\nA plugin, such as `plugins/a.js`, serves `/api/tiles`. It is explained in `docs/a.md`.",
            "",
        ),
        ("## Consequences\n\n- `src/a.rs`: gains a field.\n\n## Files touched\n\n- `src/b.rs`", ""),
        ("## Entscheidung\n\n`app/a.py` wird gelöscht. `app/b.py` bleibt.", "app/b.py"),
        ("## Decision\n\n```\n`src/a.rs`\n```", ""),
    ] {
        assert_eq!(
            likely(&mentions("docs/adr/9-a.md", &format!("# Tiles\n\n{text}")).paths, String::clone),
            paths,
            "{text}"
        );
    }
}

#[test]
fn a_mention_has_its_line_and_sentence_in_every_markup() {
    for (path, text) in [
        ("9-a.md", "# Tiles\n\n## Decision\n\nWe cache. Every tile\ngoes through `src/a_b.rs`. It is fast."),
        (
            "9-a.adoc",
            "= Tiles\n\n== Decision\n\nWe cache. Every tile\ngoes through `src/a_b.rs`. It is fast.",
        ),
        (
            "9-a.rst",
            "Tiles\n=====\nDecision\n--------\nWe cache. Every tile\ngoes through ``src/a_b.rs``. It is fast.",
        ),
    ] {
        let found = mentions(path, text).paths.remove(0);
        assert_eq!((found.line, &*found.sentence), (6, "Every tile goes through `src/a_b.rs`."), "{path}");
    }
}

#[test]
fn a_package_is_named_with_its_major_version() {
    for (text, packages) in [
        ("We will use React 18 and `date-fns`.", "react@18 date-fns@0"),
        ("We draw with `pixi@7`, on Node 20+.", "pixi@7"),
        ("The `time` field is required, and we do not use Moment.", ""),
        ("The shop will make use of the Interactor gem.", "interactor@0"),
        ("We use the Billing service, and do not use the Moment library.", ""),
        ("We adopt Google Site Reliability practices.", ""),
        ("We replace `left-pad` with `pad-start`.", "pad-start@0"),
    ] {
        let found = mentions("9-a.md", &format!("# Tiles\n\n## Decision\n\n{text}")).packages;
        assert_eq!(
            likely(&found, |package| format!("{}@{}", package.name, package.major.unwrap_or(0))),
            packages,
            "{text}"
        );
    }
}

#[test]
fn a_records_own_number_is_no_version() {
    for (title, packages) in [("Decision 9", ""), ("ADR 9: Svelte 5", "svelte"), ("Svelte 5", "svelte")] {
        let found = mentions("9-a.md", &format!("# {title}\n")).packages;
        assert_eq!(likely(&found, |package| package.name.clone()), packages, "{title}");
    }
}

#[test]
fn a_record_rests_on_another_that_it_builds_on() {
    for (text, ids) in [
        ("## Context\n\nThis extends [the cache](0001-cache.md).", "ADR-0001"),
        ("## Decision\n\nTiles are keyed as ADR-2 lays down.", "ADR-2"),
        ("## Context\n\nADR-2 is about fonts.\n\n## Links\n\n- ADR-3", ""),
        ("## Decision\n\nUnlike ADR-2, we cache. See ADR-3.", ""),
        ("## Decision\n\nPartially reverses the choice that was made for all the tiles in ADR-2.", ""),
        ("Depends on: ADR-2", ""),
    ] {
        assert_eq!(
            likely(&mentions("9-a.md", &format!("# Tiles\n\n{text}")).records, |reference| reference
                .text()
                .to_owned()),
            ids,
            "{text}"
        );
    }
}

#[test]
fn a_link_is_firm_only_if_the_record_says_that_it_builds_on_the_other() {
    for (text, ids) in [
        ("This builds on ADR-1 (the cache) and ADR-2.", "ADR-1 ADR-2"),
        ("Extends — and does not replace — ADR-1.", "ADR-1"),
        ("Tiles are keyed as ADR-1 lays down.", ""),
        ("This builds on ADR-1, ADR-2, ADR-3 and ADR-4.", ""),
        ("This does not depend on ADR-1.", ""),
        ("ADR-2 builds on ADR-1.", ""),
        ("A later record could extend ADR-1.", ""),
    ] {
        let mut found = mentions("9-a.md", &format!("# Tiles\n\n## Decision\n\n{text}")).records;
        found.retain(|mention| mention.is_firm);
        assert_eq!(likely(&found, |reference| reference.text().to_owned()), ids, "{text}");
    }
}

#[test]
fn a_record_rests_on_the_symbols_that_it_decides_on() {
    for (text, symbols) in [
        ("## Decision\n\n`heatOf` is where a recipe becomes a temperature.", "heatOf"),
        (
            "## Decision\n\nEach `Oven::pre_heat(rack)` reads `OVEN_LIMIT`, and waits for `done`.",
            "Oven pre_heat OVEN_LIMIT",
        ),
        ("## Decision\n\nWe replace `WoodOven` with `GasOven`.", "GasOven"),
        ("## Decision\n\nFrom spring on, in every kitchen, `GasOven` supersedes `WoodOven`.", "GasOven"),
        ("## Decision\n\nAs an example, given an order on a `PizzaController` there is a `PizzaOven`.", ""),
        ("## Context\n\n`WoodOven` is slow.", ""),
        ("## Decision\n\nEvery oven reads `ovenLimits.json`.", ""),
    ] {
        assert_eq!(
            likely(&mentions("9-a.md", &format!("# Tiles\n\n{text}")).symbols, String::clone),
            symbols,
            "{text}"
        );
    }
}
