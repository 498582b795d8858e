use super::*;
use crate::graph::tests::graph_of;
use crate::model::id::KeySet;

fn cited(path: &str, text: &str) -> Vec<(String, bool)> {
    let graph = graph_of(&[
        ("docs/adr/0012-tile-cache.md", "Superseded by: ADR-31"),
        ("docs/adr/0013-labels.md", ""),
        ("docs/adr/0014-fonts.md", ""),
        ("docs/adr/0031-vectors.md", ""),
        ("docs/adr/20310402-glyphs.md", ""),
        ("docs/adr/ACME-ADR-Maps-0003-zoom.md", ""),
        ("docs/adr/DEC-12.md", ""),
        ("docs/adr/x.md", "---\nid: ARCH-7\nstatus: accepted\n---"),
    ]);
    let resolve = |reference: &Reference| graph.resolve(reference, path).first().copied();
    let found = Finder {
        resolve: &resolve,
        could_be_own: &|_| false,
        lacks: &|_, _| false,
        is_other_repository: &|name| name != "app/core",
        has_sequences: false,
        other_prefixes: &graph.spellings().other_prefixes,
        is_other_project: &|name| name == "tile-server",
    }
    .find(&Code::parsed(path, text), |_| true);
    let describe = |citation: Citation<crate::model::NodeId>| {
        let id = match citation.cited {
            Cited::Local(node) => graph.id(node).to_owned(),
            Cited::Foreign(id) => id.to_string(),
            Cited::Unknown(id) => id,
        };
        (
            id,
            citation.place.is_history(
                &Code::parsed(path, text),
                &KeySet::from_iter([Key::of("ADR-31")]),
                false,
            ),
        )
    };
    let mut cited: Vec<_> = found.into_iter().map(describe).collect();
    cited.dedup();
    cited
}

/// A file in the language that the text looks like.
fn file_for(text: &str) -> &'static str {
    match text.get(..2) {
        Some("# " | "\"\"" | "a ") => "src/a.py",
        Some("--") => "src/a.sql",
        Some("``") => "AGENTS.md",
        _ => "src/a.js",
    }
}

#[test]
fn spellings_of_a_citation() {
    for (text, ids) in [
        ("// cap zoom at 18 (ADR 0012)", "ADR-0012"),
        ("# see ADR-12's D4, adr012 and ADR #12", "ADR-0012"),
        ("// per-ADR-12 §14", "ADR-0012"),
        ("// ADR\u{2011}12", "ADR-0012"),
        ("// ADR 0012/0014, and ADRs 13 and 31", "ADR-0012 ADR-0014 ADR-0013 ADR-0031"),
        ("// ADR 0012–0014", "ADR-0012 ADR-0013 ADR-0014"),
        ("// as required (ADR\n// 0012)", "ADR-0012"),
        ("@ADR(12)", "ADR-0012"),
        ("// old/place/0012_tile_cache.md", "ADR-0012"),
        ("// docs/adr/0012", "ADR-0012"),
        ("// https://docs.example/decisions/0012-tile-cache.html#why", "ADR-0012"),
        ("/// [ADR 0012](docs/adr/0012-tile-cache.md)", "ADR-0012"),
        ("// @adr maps/20310402-glyphs", "20310402-glyphs"),
        ("// ACME-ADR-Maps-3 and ARCH-7", "ACME-ADR-Maps-0003 ARCH-7"),
        ("throw new Error(\"DEC-12 forbids this\")", "DEC-12"),
        ("// acme/platform#ADR-12", "acme/platform#ADR-12"),
        ("// migration 0012, \"0012_add_tiles\", 0x0000_0012, #12", ""),
        ("BadRequest12; k0aDR12NG; io.github.adr:e-adr:12.0.0; adr12 = adr[12]", ""),
        ("// new/idea/pre-#1700-flat-shape", ""),
        ("// 25-DEC-12, DEC 12 2030", ""),
        ("// ADR-12a, ADR-120, ADR-77", ""),
        ("run('scripts/adr012-gate.py')", ""),
        ("// tile-server ADR-12 (rasters) and ADR-13, unlike ADR-14", "ADR-0014"),
        ("/// ```\n/// tag(); // ADR-12\n/// ```", ""),
        ("// ```\nrun(); // ADR-12\n// ```", "ADR-0012"),
        ("a = \"\"\"\n```json\n\"\"\"\nrun() # ADR-12\nb = \"\"\"\n```\n\"\"\"", "ADR-0012"),
        ("```python\n\"\"\"Tiles.\"\"\"\nrun() # ADR-12\n```", ""),
        ("// ```\n// ADR-12", "ADR-0012"),
        ("# ~~~~\n# ADR-12\n# ~~~~\n# ```\n# ADR-13\n# ```", "ADR-0012"),
        ("```\n```\n~~~\nADR-12\n~~~", ""),
        ("// `acme/billing` ADR-12, acme/tile-shop's ADR-13", ""),
        ("// \"docs\" covers \"docs/adr/0012.md\"; see docs/adr/0013.md", "ADR-0013"),
        ("// in `app/core` ADR-12, for read/write ADR-13", "ADR-0012 ADR-0013"),
        ("// OTHER-ADR-12, upstream ADR 12, Tilespec's ADR-12", ""),
        ("warn(\"(tile-server ADR-12) caps this\"); warn('upstream ADR-13 caps that')", ""),
        ("warn(\"acme/tile-shop ADR-12 caps this\"); // [upstream ADR-13]", ""),
        ("// an \"upstream\" ADR-12, from upstream (ADR-13)", "ADR-0012 ADR-0013"),
        ("// ADR 012 routing\n// https://other.example/docs/adr/012-routing.html", ""),
        ("// https://git.example/tilespec/docs/adr/\n\n\n// tilespec ADR-0012", ""),
        ("parse(\"# ADR-0012: Demo\"); [\"ADR-012\", \"ADR-013\"]", ""),
    ] {
        assert_eq!(
            cited(file_for(text), text).into_iter().map(|(id, _)| id).collect::<Vec<_>>().join(" "),
            ids,
            "{text}"
        );
    }
}

#[test]
fn in_a_test_only_titles_and_remarks_cite() {
    for (text, cites) in [
        ("it('ADR-12: caps the zoom', f)", true),
        ("assert(ok, 'the zoom is capped (ADR-12)')", true),
        ("run('ADR-12') // as ADR-12 says", true),
        ("equal(out.id, 'ADR-12')", false),
        ("expect(page).toContain('as we chose in ADR-12')", false),
        ("const SAMPLE =\n  'amended in part by ADR-12';", false),
        ("const message =\n  'the zoom is capped (ADR-12)';", true),
        ("assert 'tiles follow ADR 12' in page", false),
        ("const page = `\nIntro\n\nas we chose in ADR-12\n`;", false),
        ("const quote = /'/; run(); /* it's capped, as ADR-12's table says */", true),
        ("const why = 'too deep:\\n\\\n  as ADR-12 asks';", true),
        ("equal(out.title, 'ADR-12: Cache the tiles')", false),
    ] {
        assert_eq!(!cited("tests/a.js", text).is_empty(), cites, "{text}");
    }
}

#[test]
fn a_string_in_an_inline_rust_test_is_data() {
    let text = "#[cfg(test)]\nmod tests {\n    fn a() { read(\"docs/adr/0012-tile-cache.md\", \"}\"); } // ADR-14\n}\n\
        fn b() { fail(\"see docs/adr/0013-labels.md\") }";
    assert_eq!(
        Vec::from_iter(cited("src/a.rs", text).into_iter().map(|(id, _)| id)),
        ["ADR-0014", "ADR-0013"]
    );
}

#[test]
fn a_mention_as_history() {
    for (text, is_history) in [
        ("// ADR 0012, then 0031", true),
        ("// ADR 0012 chose rasters.\n// ADR-31 does not.", true),
        ("// the old cache (ADR 0012) was superseded", true),
        ("// ADR-12 (deprecated)", true),
        ("// ADR-12 chose rasters.\n// It was replaced in May.", true),
        ("// ADR-12 was the old way, replaced in 2030", true),
        ("// replacing ADR-12", true),
        ("// the pre-ADR-12 shape", true),
        ("// ADR-12/31", true),
        ("// an ADR-12-era name", true),
        ("// the old ADR-12 layout", true),
        ("// ADR-12 is inmiddels vervangen", true),
        ("// ADR-12 は廃止済み", true),
        ("// Rasters (ADR-12) were drawn\n// on the server, and kept\n// on disk, until ADR-31.", true),
        ("\"\"\"Rasters come from ADR-12, which\nADR-31 ended.\"\"\"", true),
        ("// Until ADR-12 this was a list", true),
        ("/* It is inverted. Through ADR-12 the file\n * pointed the other way. */", true),
        ("// Originally we drew rasters (ADR-12)", true),
        ("// this used to follow ADR-12", true),
        ("-- The tile table (ADR-12, added in May) is no longer read", true),
        ("// the disk cache (ADR-12) was removed", true),
        ("// the only engine, having retired the Python\n// client (ADR-12).", true),
        ("# reversing the storage half of ADR-12", true),
        ("# These replace the raster steps described in\n# ADR-12.", true),
        ("// replaces the oldest tile, as described in ADR-12", false),
        ("// tiles are routed through ADR-12's gateway", false),
        ("// Previously cached tiles are reused (ADR-12)", false),
        ("// we used to draw rasters, but now follow ADR-12", false),
        ("// a key is used to sign tiles (ADR-12)", false),
        ("// Per ADR-12 no longer log tokens", false),
        ("// old tiles (ADR-12) are removed hourly", false),
        ("// the disk cache (per ADR-12) was removed", false),
        ("// reverses the order of the tiles (ADR-12)", false),
        ("// flush before (ADR-12)", false),
        ("// Rasters follow ADR-12.\n// They are kept on disk.\n// Fonts follow ADR-31.", false),
        ("zoom(); // ADR-12\nfont(); // ADR-31", false),
        ("/*\nRasters follow ADR-12.\nIt was replaced in May.\n*/", true),
        ("a = 1 // ADR-12\n  * deprecated", false),
        ("zoom(31); // ADR-12", false),
        ("// ADR-12 deprecated the v1 endpoint, so call v2", false),
        ("// ADR-12 replaced our disk cache", false),
        ("// ADR-12 supersedes ADR-13", false),
        ("// the v1 endpoint was deprecated by ADR-12", false),
        ("// v1 was deprecated in ADR-12, which was superseded", true),
        ("// ADR-12: a new tile supersedes the last", false),
        ("// ADR-12: jobs are superseded by newer ones", false),
        ("// ADR-12: deprecated endpoints return 410", false),
        ("// ADR-12: drop superseded jobs", false),
        ("// ADR-12 has not been superseded", false),
        ("// ADR-12: tiles are replaced hourly", false),
        ("// ADR-12\nconst superseded = 31;", false),
        ("/** ADR-12 caps the zoom\n * @deprecated use zoom() */", false),
    ] {
        assert_eq!(cited(file_for(text), text)[0].1, is_history, "{text}");
    }
}
