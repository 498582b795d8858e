use std::collections::BTreeMap;

use proptest::prelude::*;

use super::*;

fn repository() -> BTreeMap<String, String> {
    let tsconfig = r#"{ "compilerOptions": { "baseUrl": ".", "paths": { "@/*": ["src/*"], "store": ["src/old/store.ts"], }, } }"#;
    let manifest = r##"{ "name": "web", "imports": { "#old/*": "./src/old/*.js" }, "dependencies": { "when": "npm:moment@2" } }"##;
    let files = [
        ("api/src/shop/__init__.py", ""),
        ("api/src/shop/core/__init__.py", ""),
        ("api/src/shop/db/__init__.py", ""),
        ("web/tsconfig.json", r#"{ "files": [], "references": [{ "path": "./tsconfig.app.json" }] }"#),
        ("web/tsconfig.app.json", r#"{ "extends": ["./tsconfig.base"] }"#),
        ("web/tsconfig.base.json", tsconfig),
        ("web/package.json", manifest),
        ("web/src/old/store.ts", ""),
        ("libs/db/package.json", r#"{ "name": "@acme/db" }"#),
        ("svc/go.mod", "module example.com/svc // the service\n"),
        (
            "cli/Cargo.toml",
            "[package]\nname = 'shop-cli'\n[dependencies]\nyaml = { package = 'serde-yaml' }\n",
        ),
        ("cli/src/main.rs", ""),
    ];
    files.into_iter().map(|(path, text)| (path.to_owned(), text.to_owned())).collect()
}

#[track_caller]
fn check(path: &str, module: &str, importing: &[&str], others: &[&str]) {
    let files = repository();
    for (text, expected) in
        importing.iter().map(|text| (text, true)).chain(others.iter().map(|text| (text, false)))
    {
        for code in [Code::lexed(path, text), Code::parsed(path, text)] {
            let imports = of(&code, &Project::new(&files));
            assert_eq!(
                imports.iter().any(|import| import.is_of(&spellings(module))),
                expected,
                "{text}: {imports:?}"
            );
        }
    }
}

#[test]
fn python() {
    let importing = [
        "import os, shop.db.pool as pool",
        "from shop import (\n  core,  # ours\n  db as store,\n)",
        "from shop.db import *",
        "from .. import db",
        "from ..db.pool import \\\n  connect",
        "def f():\n    if x: import shop.db",
        "importlib.import_module('shop.db')",
    ];
    let others = [
        "import shop.dbx",
        "from . import db",
        "from shop import *",
        "from other.shop import db",
        "\"\"\"\nimport shop.db\n\"\"\"",
        "def f():\n    raise E from shop\nimport db",
    ];
    check("api/src/shop/core/a.py", "shop.db", &importing, &others);
    check("api/src/shop/core/a.py", "api/src/shop/db/", &importing, &others);
    check("api/src/shop/core/a.py", "requests", &["import requests"], &["from .requests import get"]);
    check("plain/core/a.py", "plain.db", &["from ..db import pool"], &["from .db import pool"]);
}

#[test]
fn javascript() {
    let importing = [
        "import { a } from '../old/store.js'",
        "import type A from \"@/old/store\"",
        "export * from 'store'",
        "import '#old/store'",
        "const a = { ...require('src/old/store') }",
        "await import(`../old/${name}`)",
        "import a = require('../old')",
    ];
    let others =
        ["import a from './old'", "import '../older'", "// import '../old'", "loader.require('../old')"];
    for module in ["web/src/old", "@/old", "#old"] {
        // Nothing says which folder `#old/*` would give for the folder itself.
        let count = if module == "#old" { 5 } else { importing.len() };
        check("web/src/app/a.ts", module, &importing[..count], &others);
    }
    check(
        "web/src/a.ts",
        "moment",
        &["import 'moment/locale/de'", "import 'when'"],
        &["import 'moment.x'", "import './moment'"],
    );
    check(
        "web/src/a.ts",
        "node:fs",
        &["require('fs')", "import 'node:fs/promises'"],
        &["require('fs-extra')"],
    );
    check("web/src/a.ts", "@acme/db", &["import '../../libs/db/src/pool'"], &["import '@acme/dbx'"]);
    check("web/src/a.ts", "libs/db", &["import '@acme/db/pool'"], &["import '@acme/log'"]);
    check(
        "web/src/a.vue",
        "moment",
        &["<script>\nimport m from 'moment'\n</script>"],
        &["<!-- from 'moment' -->"],
    );
}

#[test]
fn go() {
    let importing = [
        "package a\nimport \"example.com/svc/internal/db\"",
        "package a\nimport (\n\t\"fmt\"\n\n\t// why\n\t_ \"example.com/svc/internal/db/pg\"\n)",
        "package a\nimport . `example.com/svc/internal/db`",
    ];
    let others = [
        "package a\nimport \"example.com/other/internal/db\"",
        "package a\nvar a = \"example.com/svc/internal/db\"",
    ];
    check("svc/api/a.go", "example.com/svc/internal/db", &importing, &others);
    check("svc/api/a.go", "svc/internal/db", &importing, &others);
}

#[test]
fn rust() {
    let importing = [
        "use crate::{core::Id, infra::{db::{self as store, Pool}, mail}};",
        "use super::super::infra::db::*;",
        "fn f() { crate::infra::db::open(); }",
        "use crate::infra as outer; fn f() { outer::db::open(); }",
        "mod tests { use super::super::super::infra::db; }",
    ];
    let others = [
        "use crate::infra::{mail, dbx};", "use super::infra::db;", "mod tests {} use super::infra::db;",
        "pub(in crate::infra::db) fn f() {}", "/// [`crate::infra::db`]\nfn f() {}",
    ];
    for module in ["crate::infra::db", "shop_cli::infra::db", "cli/src/infra/db.rs"] {
        check("cli/src/core/order.rs", module, &importing, &others);
    }
    let importing = ["extern crate serde_yaml;", "use ::yaml::Value;", "#[serde_yaml::derive]\nstruct A;"];
    check("cli/src/main.rs", "serde-yaml", &importing, &["mod serde_yaml; fn f() { serde_yaml::read(); }"]);
    check(
        "cli/src/main.rs",
        "time",
        &["use time::Date;"],
        &["use std::time; fn f() { time::Instant::now(); }"],
    );
}

#[test]
fn a_rust_path_through_an_import_brings_in_nothing_more() {
    let text = "use tokio::sync;\nfn f() { sync::Mutex::new(1); }";
    let imports = of(&Code::lexed("a.rs", text), &Project::new(&BTreeMap::new()));
    let spans = imports
        .iter()
        .filter(|import| import.is_of(&spellings("tokio")))
        .map(|import| &text[import.span.clone()]);
    assert_eq!(Vec::from_iter(spans), ["tokio::sync"]);
}

#[test]
fn statements() {
    check(
        "A.java",
        "com.acme.db",
        &["import static com.acme.db.Pool.open;", "import com.acme.db.*;"],
        &["import com.acme.*;"],
    );
    check("A.groovy", "com.acme.db", &["import com.acme.db.Pool"], &["println 'import com.acme.db'"]);
    let importing = ["import CoreData", "@testable import CoreData", "public import class CoreData.NSEntity"];
    check(
        "A.swift",
        "CoreData",
        &importing,
        &["import CoreDataKit", "// import CoreData", "a.import\nCoreData.b()"],
    );
    check("A.kt", "com.acme.db", &["import a.B\nimport com.acme.db.Pool as P"], &["package com.acme.db"]);
    let importing =
        ["global using Acme.Db;", "using static Acme.Db.Pool;", "using P = global::Acme.Db.Pool<int>;"];
    check("A.cs", "Acme.Db", &importing, &["using Acme.Db.Pool pool = Open();", "namespace Acme.Db;"]);
    let importing = [
        "<?php\nuse Acme\\Log, \\Acme\\Db\\Pool as P;",
        "<?php\nnamespace A { use Acme\\{Log, Db\\Pool}; }",
        "<?php\nuse function Acme\\Db\\open;",
    ];
    check("a.php", "Acme\\Db", &importing, &["<?php\nclass A { use Acme\\Db; }", "use Acme\\Db;"]);
}

proptest! {
    #![proptest_config(crate::util::property_tests::seeded(500))]
    #[test]
    fn any_statement_is_read_to_its_end(
        text in r#"(<\?php )?(use |using |import |from |mod |as |require|self|super|crate|a|é|::|\.|\\|,|;|\*|\{|\}|\(|\)|"\.\./\$\{a\}"|'@/é'|"| |\n){0,24}"#,
        ending in "py|ts|go|rs|java|cs|php",
    ) {
        let (path, files) = (format!("web/src/a.{ending}"), repository());
        for import in of(&Code::lexed(&path, &text), &Project::new(&files)) {
            prop_assert!(text.get(import.span).is_some());
        }
    }
}
