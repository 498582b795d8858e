use std::collections::BTreeMap;

use super::*;
use crate::sources::premise::Premise;

fn judge(premise: &str, files: &[(&str, &str)]) -> Support {
    let Premise::Package(package) = Premise::parse(premise) else {
        panic!("{premise} is no package premise")
    };
    let snapshot: BTreeMap<String, String> =
        files.iter().map(|(path, text)| ((*path).to_owned(), (*text).to_owned())).collect();
    Manifests::read(ecosystem(&package.ecosystem).unwrap(), &snapshot, &Patterns::default())
        .unwrap()
        .judge(&package)
}

#[test]
fn npm_ranges_are_judged_by_their_lowest_version() {
    for (spec, range, state) in [
        ("^4.18.0", "4", State::Holds),
        ("^5.0.0", "4", State::Broken),
        ("^5.0.0", "4 || 5", State::Holds),
        ("^3 || ^4", "4", State::Broken),
        (">4", "5", State::Holds),
        ("4.2.0", "4.1.0", State::Broken),
        ("4.1 - 4.9", "~4.1", State::Holds),
        ("^0.3.1", "^0.2", State::Broken),
        ("5.0.0-beta.1", "5", State::Broken),
        ("npm:express@^4.1.0", "4", State::Holds),
        ("git+https://git.example/express.git#semver:^5", "4", State::Broken),
        ("latest", "4", State::Unchecked),
        ("next-13", "4", State::Unchecked),
        ("*", "4", State::Unchecked),
        ("acme/express#v5", "4", State::Unchecked),
    ] {
        let manifest = format!(r#"{{"devDependencies": {{"express": "{spec}"}}}}"#);
        assert_eq!(
            judge(&format!("npm:express@{range}"), &[("package.json", &manifest)]).state,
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
        assert_eq!(judge(premise, &files).state, State::Holds, "{premise}");
    }
    let raised = judge("npm:react@17", &files);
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
    assert_eq!(judge("npm:express@4 in api", &files).state, State::Holds);
    assert_eq!(judge("npm:express@4", &files).state, State::Broken);
    assert_eq!(judge("npm:express in cli", &files).state, State::Broken);
}

#[test]
fn a_broken_manifest_matters_only_to_a_premise_that_needs_it() {
    let files = [
        ("package.json", r#"{"dependencies": {"express": "4"}}"#),
        ("web/package.json", "{\n\"dependencies\": {\"vue\": }"),
    ];
    assert_eq!(judge("npm:express@4", &files).state, State::Holds);
    assert!(
        matches!(judge("npm:vue@3", &files).state, State::Unreadable(error) if error.cause.starts_with("web/package.json:2:"))
    );
}

#[test]
fn a_password_in_a_spec_is_never_shown() {
    let manifest = r#"{"dependencies": {"a": "git+https://bot:hunter2@git.example/a.git"}}"#;
    assert_eq!(
        judge("npm:a@1", &[("package.json", manifest)]).finding,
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
        ("cargo:log@0.4 in a", State::Holds),
        ("cargo:log@0.3 in a", State::Broken),
        ("cargo:yaml_serde@0.10", State::Holds),
        ("cargo:libc@1.1", State::Holds),
        ("cargo:b@1", State::Unchecked),
    ] {
        assert_eq!(judge(premise, &files).state, state, "{premise}");
    }
}
