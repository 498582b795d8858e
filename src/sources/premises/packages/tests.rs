use super::*;
use crate::sources::premises::tests::{evaluate, holds};

#[test]
fn npm_ranges_are_checked_by_their_lowest_version() {
    for (spec, range, state) in [
        ("^4.18.0", "4", Some(true)),
        ("^5.0.0", "4", Some(false)),
        ("^5.0.0", "4 || 5", Some(true)),
        ("^3 || ^4", "4", Some(false)),
        (">4", "5", Some(true)),
        ("4.2.0", "4.1.0", Some(false)),
        ("4.1 - 4.9", "~4.1", Some(true)),
        ("^0.3.1", "^0.2", Some(false)),
        ("5.0.0-beta.1", "5", Some(false)),
        ("npm:express@^4.1.0", "4", Some(true)),
        ("git+https://git.example/express.git#semver:^5", "4", Some(false)),
        ("latest", "4", None),
        ("next-13", "4", None),
        ("*", "4", None),
        ("acme/express#v5", "4", None),
    ] {
        let manifest = format!(r#"{{"devDependencies": {{"express": "{spec}"}}}}"#);
        assert_eq!(
            holds(&format!("npm:express@{range}"), &[("package.json", &manifest)]),
            state,
            "{spec} in {range}"
        );
    }
}

#[test]
fn npm_versions_come_from_aliases_engines_members_and_catalogs() {
    let files = [
        (
            "package.json",
            r#"{"engines": {"node": ">=20"}, "dependencies": {"web": "npm:@acme/http@^2", "ui": "workspace:^", "a": "1"}, "optionalDependencies": {"a": "2"}}"#,
        ),
        (
            "ui/package.json",
            r#"{"name": "ui", "version": "3.1.0", "dependencies": {"react": "catalog:", "vue": "catalog:old"}}"#,
        ),
        ("pnpm-workspace.yaml", "catalog:\n  react: ^18.2.0\ncatalogs:\n  old:\n    vue: 2\n"),
    ];
    for premise in [
        "npm:node@20", "npm:@acme/http@2", "npm:web@2", "npm:ui@3", "npm:a@2", "npm:react@18 in ui",
        "npm:vue@2",
    ] {
        assert_eq!(holds(premise, &files), Some(true), "{premise}");
    }
    let raised = evaluate("npm:react@17", &files);
    assert_eq!(
        (&*raised.source, raised.line, raised.replacement.as_deref()),
        ("pnpm-workspace.yaml", Some(2), Some("npm:react@18"))
    );
}

#[test]
fn every_manifest_in_the_folder_counts_and_fixtures_do_not() {
    let (four, five) = (r#"{"dependencies": {"express": "4"}}"#, r#"{"dependencies": {"express": "5"}}"#);
    let files =
        [("api/package.json", four), ("api/test/fixtures/package.json", five), ("web/package.json", five)];
    assert_eq!(holds("npm:express@4 in api", &files), Some(true));
    assert_eq!(holds("npm:express@4", &files), Some(false));
    assert_eq!(holds("npm:express in cli", &files), Some(false));
}

#[test]
fn a_broken_manifest_matters_only_to_a_premise_that_needs_it() {
    let files = [
        ("package.json", r#"{"dependencies": {"express": "4"}}"#),
        ("web/package.json", "{\n\"dependencies\": {\"vue\": }"),
    ];
    assert_eq!(holds("npm:express@4", &files), Some(true));
    assert!(
        matches!(evaluate("npm:vue@3", &files).state, PremiseState::Unreadable(error) if error.cause.starts_with("web/package.json:2:"))
    );
}

#[test]
fn a_password_in_a_spec_is_never_shown() {
    let manifest = r#"{"dependencies": {"a": "git+https://bot:hunter2@git.example/a.git"}}"#;
    assert_eq!(
        evaluate("npm:a@1", &[("package.json", manifest)]).finding,
        "declares a git+https://git.example/a.git"
    );
}

#[test]
fn cargo_follows_its_own_rules() {
    let files = [
        ("Cargo.toml", "[workspace.dependencies]\nlog = \"0.4.20\"\n"),
        (
            "a/Cargo.toml",
            "[dependencies]\nlog.workspace = true\nyaml = { package = \"yaml_serde\", version = \">0.9\" }\nb = { path = \"../b\" }\n[target.'cfg(unix)'.dependencies]\nlibc = \"1.2.3\"\n",
        ),
    ];
    for (premise, state) in [
        ("cargo:log@0.4 in a", Some(true)),
        ("cargo:log@0.3 in a", Some(false)),
        ("cargo:yaml_serde@0.10", Some(true)),
        ("cargo:libc@1.1", Some(true)),
        ("cargo:b@1", None),
    ] {
        assert_eq!(holds(premise, &files), state, "{premise}");
    }
}
