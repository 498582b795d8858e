//! Each language has an alias, a decoy of the same name, and a call cycle.

use crate::support::*;

fn reached(files: &[(&str, &str)], options: &[&str]) -> Vec<String> {
    let repo = Repo::with_stale_decision();
    files.iter().for_each(|(path, text)| _ = repo.write(path, text));
    let impact = repo.json(0, &[&["impact", "ADR-1"], options].concat());
    let mut code: Vec<String> = items(&impact["code"])
        .iter()
        .map(|code| {
            format!(
                "{} {} {}",
                code["hops"],
                code["file"].as_str().unwrap(),
                code["symbol"].as_str().unwrap_or("-")
            )
        })
        .collect();
    code.sort();
    code
}

#[test]
fn typescript_through_re_exports_tsconfig_paths_and_workspace_packages() {
    let files = [
        ("packages/auth/package.json", r#"{"name": "@acme/auth", "main": "dist/index.js"}"#),
        (
            "packages/auth/src/token.ts",
            "/**\n * DEC-5\n */\nexport function verify() {}\nexport function other() {}\n",
        ),
        ("packages/auth/src/named.ts", "export { verify as validate } from './token.js';\n"),
        ("packages/auth/src/index.ts", "export * from './named';\n"),
        ("app/tsconfig.json", "{\n// comment\n\"compilerOptions\": {\"paths\": {\"~/*\": [\"src/*\"]},},\n}"),
        (
            "app/src/bill.ts",
            "import { validate as check } from '@acme/auth';\nimport { audit } from './audit';\nexport default class Bill { send() { check(); audit(); } again = () => this.send(); }\n",
        ),
        (
            "app/src/audit.tsx",
            "import Bill from '~/bill';\nexport const audit = () => Bill.send();\nconst broken = (;\n",
        ),
        (
            "app/src/decoy.ts",
            "import { other } from '@acme/auth';\nfunction validate() {}\nexport function run(verify: Function) { validate(); verify(); other(); }\n",
        ),
    ];
    assert_eq!(
        reached(&files, &[]),
        [
            "0 packages/auth/src/token.ts verify", "1 app/src/bill.ts Bill.send",
            "2 app/src/audit.tsx audit", "2 app/src/bill.ts Bill.again"
        ]
    );
    assert_eq!(reached(&files, &["--depth", "1"]).len(), 2);
}

#[test]
fn commonjs() {
    let files = [
        (
            "a.js",
            "function verify() {\n  // DEC-5\n  require('./b').pong();\n}\nmodule.exports = { check: verify };\n",
        ),
        ("b.js", "const { check: ok } = require('./a');\nexports.pong = function () { ok(); };\n"),
        ("c.cjs", "const b = require('./b');\nb.pong();\n"),
        ("d.js", "function late() { const b = require('./b'); b.pong(); }\n"),
        ("decoy.js", "const a = require('./a');\nfunction check() {}\nfunction run() { check(); }\n"),
    ];
    assert_eq!(reached(&files, &[]), ["0 a.js verify", "1 b.js pong", "2 c.cjs -", "2 d.js late"]);
}

#[test]
fn python() {
    let files = [
        ("src/shop/__init__.py", "from .auth import verify as validate\n"),
        ("src/shop/auth.py", "# DEC-5\n@cached\ndef verify(): ...\n"),
        (
            "src/shop/bill.py",
            "import shop\nfrom . import audit\nclass Bill:\n    def send(self):\n        shop.validate()\n        audit.run()\n    def again(self): self.send()\n",
        ),
        ("src/shop/audit.py", "from shop.bill import Bill as B\ndef run(): B.send(None)\n"),
        (
            "src/shop/decoy.py",
            "from .auth import verify\ndef validate(): ...\ndef run(verify):\n    validate()\n    verify()\n",
        ),
    ];
    assert_eq!(
        reached(&files, &[]),
        [
            "0 src/shop/auth.py verify", "1 src/shop/bill.py Bill.send", "2 src/shop/audit.py run",
            "2 src/shop/bill.py Bill.again"
        ]
    );
}

#[test]
fn rust() {
    let files = [
        ("core/Cargo.toml", "[package]\nname = \"shop-core\"\n"),
        ("core/src/lib.rs", "mod auth;\npub mod bill;\npub use auth::verify as validate;\n"),
        ("core/src/auth.rs", "/// DEC-5\n#[inline]\npub fn verify() { super::bill::Bill::send(); }\n"),
        (
            "core/src/bill/mod.rs",
            "use crate::{validate as check};\npub struct Bill;\nimpl Bill {\n    pub fn send() { assert!(check()); }\n    fn again() { Self::send(); }\n}\n",
        ),
        (
            "app/src/main.rs",
            "use shop_core::bill;\nfn verify() {}\nfn decoy() { verify(); }\nfn main() { bill::Bill::send(); }\n",
        ),
    ];
    assert_eq!(
        reached(&files, &[]),
        [
            "0 core/src/auth.rs verify", "1 core/src/bill/mod.rs Bill.send", "2 app/src/main.rs main",
            "2 core/src/bill/mod.rs Bill.again"
        ]
    );
}

#[test]
fn go() {
    let files = [
        ("go.mod", "module shop.example/shop\n"),
        ("auth/a.go", "package auth\nfunc retry() { Verify() }\n"),
        ("auth/verify.go", "package auth\n// DEC-5\nfunc Verify() { retry() }\n"),
        (
            "bill/bill.go",
            "package bill\nimport (\n\tgate \"shop.example/shop/auth\"\n)\nfunc (b *Bill) Send() { gate.Verify() }\nfunc (b Bill) Again() { b.Send() }\nfunc Verify() {}\nfunc decoy() { Verify() }\n",
        ),
    ];
    assert_eq!(
        reached(&files, &[]),
        [
            "0 auth/verify.go Verify", "1 auth/a.go retry", "1 bill/bill.go Bill.Send",
            "2 bill/bill.go Bill.Again"
        ]
    );
}

#[test]
fn a_method_is_found_through_a_variable_whose_type_is_written() {
    let files = [
        ("a.py", "class Till:\n    def ring(self): ...  # DEC-5\nshared = Till()\n"),
        (
            "b.py",
            "import a\ndef typed(till: a.Till): till.ring()\ndef common(): a.shared.ring()\ndef decoy(bell): bell.ring()\n",
        ),
        (
            "a.ts",
            "export class Till {\n  ring() {} // DEC-5\n}\nfunction made() { const till = new Till(); till.ring(); }\n",
        ),
        ("a.rs", "impl Till {\n  fn ring(&self) {} // DEC-5\n}\nfn lent(till: &mut Till) { till.ring(); }\n"),
        (
            "a.go",
            "package a\nfunc (t Till) Ring() {} // DEC-5\nfunc literal() { till := &Till{}; till.Ring() }\n",
        ),
    ];
    assert_eq!(
        reached(&files, &[])[4..],
        ["1 a.go literal", "1 a.rs lent", "1 a.ts made", "1 b.py common", "1 b.py typed"]
    );
}

#[test]
fn a_method_is_found_through_fields_return_values_and_base_classes() {
    let files = [
        ("till.py", "class Till:\n    def ring(self): ...  # DEC-5\n"),
        (
            "shop.py",
            "from till import Till\nclass Fancy(Till):\n    def again(  # why\n        self,\n    ): self.ring()\n    def more(self): super().ring()\nclass Shop:\n    def __init__(self, till: Till): self.till = till\ndef rent() -> 'Fancy': ...\n",
        ),
        (
            "user.py",
            "import shop\ndef field(s: shop.Shop): s.till.ring()\ndef made():\n    t = shop.rent()\n    t.ring()\ndef decoy(s: shop.Shop): s.bell.ring()\n",
        ),
        ("till.ts", "export class Till {\n  ring() {} // DEC-5\n}\n"),
        (
            "till.test.ts",
            "import { Till } from './till';\nit(() => { const a = new Bell(); a.ring(); });\nit(() => { const a = new Till(); a.ring(); });\n",
        ),
        ("index.ts", "export { Till } from './till';\n"),
        (
            "shop.ts",
            "import { Till } from './index';\nclass Shop {\n  constructor(@Inject(Till) private readonly till: Till, bell: Till) {}\n  sell() { this.till.ring(); }\n  decoy() { this.bell.ring(); }\n}\nclass Fancy extends Till { again() { this.ring(); } }\n",
        ),
        (
            "a.rs",
            "impl Till {\n  fn open() -> Result<Self> {}\n  fn ring(&self) {} // DEC-5\n}\nstruct Shop { till: Arc<Till>, all: Vec<Till> }\nimpl Shop { fn sell(&self) { self.till.ring(); } fn decoy(&self) { self.all.ring(); } }\nfn made() { let till = Till::open()?; till.ring(); }\n",
        ),
        (
            "till.go",
            "package a\nfunc (t Till) Ring() {} // DEC-5\nfunc Open() (*Till, error) {}\ntype Shop struct { till *Till; all []Till }\ntype Fancy struct { Till }\n",
        ),
        (
            "user.go",
            "package a\nfunc (s Shop) Sell() { s.till.Ring() }\nfunc (s Shop) Decoy() { s.all.Ring() }\nfunc (f Fancy) Again() { f.Ring() }\nfunc made() { t, err := Open(); t.Ring() }\n",
        ),
    ];
    assert_eq!(
        reached(&files, &[])[4..],
        [
            "1 a.rs Shop.sell", "1 a.rs made", "1 shop.py Fancy.again", "1 shop.py Fancy.more",
            "1 shop.ts Fancy.again", "1 shop.ts Shop.sell", "1 till.test.ts -", "1 user.go Fancy.Again",
            "1 user.go Shop.Sell", "1 user.go made", "1 user.py field", "1 user.py made"
        ]
    );
}

#[test]
fn only_what_is_needed_is_parsed_and_why_looks_the_other_way() {
    let repo = Repo::with_stale_decision();
    repo.write("auth.py", "# Grounded-in: DEC-5\n\ndef verify(): ...\n")
        .write("far.py", "def verify(): ...\n")
        .write("CODEOWNERS", "* @acme/all\n");
    repo.write("bill.py", "from auth import verify\ndef send(client):\n    verify()\n    client.verify()\n")
        .write("top.py", "import bill\ndef run(): bill.send(None)\n");
    let impact = repo.json(0, &["impact", "DEC-5"]);
    assert_eq!(impact["receipt"], json!({"files_parsed": 3, "unresolved_calls": 1}));
    assert_eq!(
        (&impact["code"][2]["chain"], &impact["code"][2]["owners"]),
        (&json!(["send", "verify"]), &json!(["@acme/all"]))
    );
    let reaches = &repo.json(0, &["why", "top.py"])["reaches"];
    assert_eq!(
        (column(reaches, "decision"), column(reaches, "chain")),
        (json!(["DEC-5"]), json!([["send", "verify"]]))
    );
}

#[test]
fn a_tsconfig_nested_without_end_is_passed_over() {
    let repo = Repo::with_decisions();
    repo.write("tsconfig.json", "[".repeat(100_000)).write("a.ts", "// ADR-1\nexport function poll() {}\n");
    repo.write("b.ts", "import { poll } from './a';\nimport 'other';\nfunction run() { poll(); }\n")
        .commit("Poll");
    assert_has(&repo.run(0, &["impact", "ADR-1"]).stdout, &["b.ts"]);
}
