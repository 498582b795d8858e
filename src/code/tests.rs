use proptest::prelude::*;

use super::*;
use crate::util::property_tests::seeded;

/// In each text, `yes` stands in comments only, `str` in strings only, and `go` in code only.
const SAMPLES: &[(&str, &str)] = &[
    (
        "a.js",
        "go('// str', `\n// str ${go /* yes */}`, /[/]\\/* str/); // yes\n/* yes\nyes */ go / go; // yes",
    ),
    ("a.jsx", "go(<p id=\"str\">\n// it's str\n{/* yes */ go}</p>); // yes"),
    ("a.ts", "let go: string = 'str' as `str${go}`; // yes"),
    ("a.tsx", "go(<p>/* str */</p>); // yes"),
    (
        "a.py",
        "\"\"\"yes\"\"\"\ndef go():\n    r'''yes'''\n    go = {\n  1:\n  \"\"\"# str\"\"\"}  # yes\ngo(f'str{go}')",
    ),
    (
        "a.rs",
        "fn go<'a>(go: &'a u8) { go('\"', r#\"\" // str\"#, b\"\n// str\"); } /* /* yes */ yes */ /// yes\nfn go() {}",
    ),
    ("a.go", "package go1\nvar a, b = `\\`, `\n// str` // yes"),
    ("a.cpp", "go(R\"x()\" // str)x\", '\"', 1'000); // yes \\\nyes\ngo"),
    ("a.java", "go(\"\"\"\n// str \\\"\"\" str\n\"\"\", '\\''); // yes"),
    ("a.cs", "go(@\"\\\", @\"\"\"// str\\\", \"\"\"\"\n\"\"\" // str\"\"\"\", $\"{f(\"// str\")}\"); // yes"),
    ("a.kt", "go(\"${f(\"// str\")}\", \"\"\"\\\"\"\") /* /* yes */ yes */"),
    ("a.swift", "go(#\"\" // str\"#, \"\\(f(\"// str\"))\") // yes"),
    ("a.php", "// str\n<?php #[go]\ngo(<<<EOT\n# str\nEOT); # yes\n?>\n// str"),
    (
        "a.rb",
        "go << go # yes\ngo(<<~A, <<'B', %w[[] # str], /# str/) # yes\n  # str\n  A\n# str\nB\n=begin\nyes\n=end\ngo",
    ),
    (
        "a.sh",
        "go $# \"$(f \"a # str\")\" '\\' \\' <<< go # yes\ngo << 'eof'\n# str\neof\ngo $((1 << n)) # yes",
    ),
    ("bin/deploy", "#!/usr/bin/env bash\ngo <<EOF\r\n# str\r\nEOF\r\n# yes"),
    ("a.ps1", "go @'\n' # str\n'@ <# yes #> \"`\" # str\""),
    ("a.lua", "go([==[\n]] -- str]==]) --[[ yes\nyes ]] go -- yes"),
    ("a.sql", "go 'it''s -- str' $body$\n-- str\n$body$ $1 -- yes"),
    ("a.tf", "go = <<-EOT\n  # str\n  EOT\n// yes"),
    ("a.toml", "go = ['\\', '''\n# str'''] # yes"),
    ("a.yml", "go: it's#go # yes\ngo: | # yes\n  # str\n\n  str\n# yes\ngo: ['# str']"),
    ("a.properties", "# yes\ngo=Ticket #12 str \\\n  # str\n! yes"),
    ("Dockerfile.dev", "# yes\nRUN go # go\nCOPY <<EOF /a\n# str\nEOF\n"),
    ("a.xml", "<go a=\"<!-- str -->\"><![CDATA[<!-- str -->]]><!-- yes --></go>"),
    (
        "a.vue",
        "<p>it's go</p><!-- yes --><script>go('<!-- str -->') // yes\n</script><style>/* yes */</style>",
    ),
];

#[test]
fn each_word_has_its_kind() {
    for (path, text) in SAMPLES {
        let code = Code::parsed(path, text);
        assert!(!code.is_doubtful(), "{path}");
        for (word, kind) in [("yes", Kind::Comment), ("str", Kind::String), ("go", Kind::Code)] {
            for (at, _) in text.match_indices(word).filter(|(at, _)| !text[*at..].starts_with("string")) {
                assert_eq!(code.kind_at(at), kind, "{path}: {}", &text[at..]);
            }
        }
    }
}

#[test]
fn code_inside_a_string_is_run() {
    for (path, text) in [
        ("a.rb", "puts \"str #{go('str') { go }} str \\#{str}\", '#{str}', %Q(#{go})"),
        ("a.rb", "f(<<~A, <<~'B', \"#{go}\")\n  str #{go}\nA\n  #{str}\nB\n"),
        ("a.sh", "echo \"$go str ${go} $(go) \\$str\" '$str'\ncat <<A\n$go str\nA\n"),
        ("a.kt", "f(\"$go str ${go(\"str\")}\", \"\"\"str $go\"\"\")"),
        ("a.rb", "f(\"#{go ? \"str #{go}\" : '#{str}'}\", %q(#{str}), %w[#{str}])"),
        ("a.sh", "echo \"${go:-str} $(go \"$go str\")\"\ncat <<\"A\"\n$str\nA\n"),
        ("a.cs", "f($\"{{str}}\", $@\"{go} str\", @$\"{go}\", $\"\"\"{go} str\"\"\", @\"{str}\");"),
        ("a.scala", "f(\"$str\", s\"$go str\", s\"\"\"${go}\"\"\")"),
        ("a.ps1", "echo \"`$str $go\""),
        ("a.tf", "a = \"$${str}\""),
        ("a.html", "<a onclick=\"go('str')\" one=\"str\" data-a=\"{str: 1}\" href=\"{{ go }} str\">"),
        ("a.swift", "f(\"str \\(go(go)) str\")"),
        ("a.cs", "f($\"str {go} str\", \"{str}\");"),
        ("a.php", "<?php f(\"{$go->go()} str $go\", '$str');"),
        ("a.tf", "a = \"str ${go.go} $str\""),
        ("a.html.erb", "<p title=\"str <%= go %> str\"><%= go \"str\" %></p>"),
        ("a.haml", "p at #{go}"),
        ("a.vue", "<p title=\"str\" :a=\"go\" @b=\"go()\"/><script>f(`str ${go}`)</script>"),
        ("a.svelte", "<p title=\"str {go} str\"/>"),
    ] {
        let code = Code::parsed(path, text);
        for (word, is_run) in [("go", true), ("str", false)] {
            for (at, _) in text.match_indices(word) {
                assert_eq!(code.is_run_at(at), is_run, "{path}: {}", &text[at..]);
            }
        }
    }
}

#[test]
fn what_cannot_be_read_is_doubtful() {
    for (path, text) in
        [("a.unknown", "// a"), ("a.js", "f(( // a"), ("a.sh", "echo 'a\n# b"), ("a.c", "/* a")]
    {
        assert!(Code::parsed(path, text).is_doubtful(), "{path}");
    }
}

#[test]
fn tokens_are_words_signs_strings_and_comments() {
    let text = "a_1+=f(`b ${c}`)  // d e\r\n";
    let tokens = Vec::from_iter(Code::parsed("a.js", text).tokens().map(|token| &text[token.span]));
    assert_eq!(tokens, ["a_1", "+=", "f", "(", "`b ", "$", "{", "c", "}", "`", ")", "// d e"]);
}

#[test]
fn comments_that_tools_read() {
    for (path, text, is_read) in [
        ("a.go", "package a\n//go:embed HERE\nvar a string", true),
        ("a.go", "package a\n// +kubebuilder:default=HERE\nvar a string", true),
        ("a.go", "package a\n// char *a = \"HERE\";\nimport \"C\"", true),
        ("a.go", "package a\nfunc Example() {\n// Output:\n// HERE\n}", true),
        ("a.js", "// eslint-disable-next-line acme/HERE", true),
        ("a.js", "/* eslint\n  HERE: off */", true),
        ("a.js", "// acme-lint-ignore HERE", true),
        ("a.ts", "/// <reference path=\"HERE\" />", true),
        ("a.py", "a()  # why  # noqa: HERE", true),
        ("a.py", "'''\n>>> a()\nHERE\n'''", true),
        ("a.rb", "# rubocop:disable HERE", true),
        ("a.sql", "SELECT /*+ INDEX(HERE) */ 1", true),
        ("a.py", "a()  # as HERE says  # noqa: E501", false),
        ("a.py", "'''\n>>> a()\n\nAs HERE says.\n'''", false),
        ("a.js", "// Ignore case, as HERE says", false),
        ("a.js", "// we ignore case, as HERE says", false),
        ("a.js", "// global state is kept as HERE says", false),
        ("a.js", "// https://example.com/HERE", false),
    ] {
        assert_eq!(is_directive(&Code::parsed(path, text), text.find("HERE").unwrap()), is_read, "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    /// The samples are cut and joined at random, so that every construct is met unclosed and in the wrong language.
    #[test]
    fn tokens_cover_any_text_in_order(cuts in prop::collection::vec((0..SAMPLES.len(), 0..100_usize, 0..12_usize), 0..8)) {
        let piece = |&(sample, start, length): &(usize, usize, usize)| {
            SAMPLES[sample].1.chars().skip(start).take(length).chain((length == 0).then_some('é'))
        };
        let text: String = cuts.iter().flat_map(piece).collect();
        for path in SAMPLES.iter().map(|(path, _)| *path).chain(["a.unknown"]) {
            let (code, mut end) = (Code::parsed(path, &text), 0);
            for token in code.tokens() {
                prop_assert!(text[end..token.span.start].trim().is_empty() && text.get(token.inside.clone()).is_some());
                is_directive(&code, token.span.start);
                prop_assert!(token.kind != Kind::Comment || !code.is_run_at(token.span.start));
                end = token.span.end;
            }
            prop_assert!(text[end..].trim().is_empty());
        }
    }
}
