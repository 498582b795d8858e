//! How each language writes its comments and strings.

use super::interpolation::{VARIABLE, WHOLE};
use super::lexer::At::{
    self, After, AfterSpace, Binding, BlockStart, FileStart, LineStart, Value, WordStart,
};
use super::lexer::{End, Quote, Rule, Syntax};
use super::{Kind, is_in_word};
use crate::util::text::{extension, file_name};

const fn rule(kind: Kind, open: &'static str, end: End) -> Rule {
    Rule { kind, at: At::Anywhere, open, end, holes: &[] }
}

const fn line(open: &'static str) -> Rule {
    rule(Kind::Comment, open, End::Line)
}

const fn block(open: &'static str, close: &'static str) -> Rule {
    Rule { kind: Kind::Comment, ..raw(open, close) }
}

const fn nested(open: &'static str, close: &'static str) -> Rule {
    rule(Kind::Comment, open, End::Nested(close))
}

const fn string(open: &'static str, end: End) -> Rule {
    rule(Kind::String, open, end)
}

/// A string of one line, with backslash escapes.
const fn short(quote: &'static str, holes: &'static [&'static str]) -> Rule {
    string(quote, End::Quote(Quote { close: quote, escape: Some(b'\\'), wraps: false, holes })).holding(holes)
}

/// The same, of any number of lines.
const fn long(quote: &'static str, holes: &'static [&'static str]) -> Rule {
    string(quote, End::Quote(Quote { close: quote, escape: Some(b'\\'), wraps: true, holes })).holding(holes)
}

const fn escaped(open: &'static str, close: &'static str, escape: u8) -> Rule {
    string(open, End::Quote(Quote { close, escape: Some(escape), wraps: true, holes: &[] }))
}

const fn raw(open: &'static str, close: &'static str) -> Rule {
    string(open, End::Quote(Quote { close, escape: None, wraps: true, holes: &[] }))
}

const fn tagged(
    open: &'static str,
    tag: fn(char) -> bool,
    then: &'static str,
    close: [&'static str; 2],
) -> Rule {
    string(open, End::Tagged { tag, then, close })
}

/// Code that would otherwise open a comment or a string.
const fn code(text: &'static str) -> Rule {
    rule(Kind::Code, text, End::Before(""))
}

impl Rule {
    const fn at(self, at: At) -> Self {
        Self { at, ..self }
    }

    const fn holding(self, holes: &'static [&'static str]) -> Self {
        Self { holes, ..self }
    }

    const fn as_comment(self) -> Self {
        Self { kind: Kind::Comment, ..self }
    }
}

const SLASHES: Rule = line("//");
const STARS: Rule = block("/*", "*/");
const NESTED_STARS: Rule = nested("/*", "*/");
const HASH: Rule = line("#");
const SPACED_HASH: Rule = HASH.at(AfterSpace);
const DOUBLE: Rule = short("\"", &[]);
const SINGLE: Rule = short("'", &[]);
const LONG_DOUBLE: Rule = long("\"", &[]);
const LONG_SINGLE: Rule = long("'", &[]);
const TRIPLE_DOUBLE: Rule = long("\"\"\"", &[]);
const TRIPLE_SINGLE: Rule = long("'''", &[]);
const DOLLAR_DOUBLE: Rule = short("\"", DOLLAR).holding(DOLLAR_OR_NAME);
const CHARACTER: Rule = string("'", End::Character);
const REGEX: Rule = string("/", End::Regex).at(Value);
const HEREDOC: Rule = string("<<", End::Heredoc { may_be_spaced: false });
const SHELL_HEREDOC: Rule = string("<<", End::Heredoc { may_be_spaced: true });
const LUA_STRING: Rule = tagged("[", |c| c == '=', "[", ["]", "]"]);
const VERBATIM: Rule = escaped("@\"", "\"", b'"');
const RAW_LITERAL: Rule = tagged("\"\"\"", |c| c == '"', "", ["\"\"\"", ""]);
const RAW_TRIPLE: Rule = raw("\"\"\"", "\"\"\"");
const ATTRIBUTE: Rule = raw("\"", "\"").at(After("="));
const SCRIPT: Rule = rule(Kind::Code, "<script", End::Embedded("</script", ".js"));
const STYLE: Rule = rule(Kind::Code, "<style", End::Embedded("</style", ".scss"));
const BRACE: &[&str] = &["{"];
const DOLLAR: &[&str] = &["${"];
const DOLLAR_OR_NAME: &[&str] = &["${", VARIABLE];
const HASH_BRACE: &[&str] = &["#{"];
const SHELL_CODE: &[&str] = &["$(", VARIABLE];
const PHP_CODE: &[&str] = &["{$", VARIABLE];
const TEMPLATE_CODE: &[&str] = &["<%", "{{", "{%", "${", "#{"];

/// Extensions and file names, and their rules.
#[rustfmt::skip]
const LANGUAGES: &[(&str, &[Rule])] = &[
    ("js jsx mjs cjs ts tsx mts cts", &[SLASHES, STARS, DOUBLE, SINGLE, long("`", DOLLAR), REGEX, line("#!").at(FileStart)]),
    ("py pyi bzl bazel star", &[
        HASH, TRIPLE_DOUBLE.as_comment().at(BlockStart), TRIPLE_SINGLE.as_comment().at(BlockStart),
        escaped("r\"\"\"", "\"\"\"", b'\\').as_comment().at(BlockStart), TRIPLE_DOUBLE, TRIPLE_SINGLE, DOUBLE, SINGLE,
    ]),
    ("rs", &[SLASHES, NESTED_STARS, tagged("r", |c| c == '#', "\"", ["\"", ""]), LONG_DOUBLE, CHARACTER]),
    ("go", &[SLASHES, STARS, DOUBLE, raw("`", "`"), CHARACTER]),
    ("c h cc cpp cxx hpp hh m mm", &[
        rule(Kind::Comment, "//", End::LogicalLine), STARS, tagged("R\"", is_in_word, "(", [")", "\""]), DOUBLE, CHARACTER,
    ]),
    ("java", &[SLASHES, STARS, TRIPLE_DOUBLE, DOUBLE, CHARACTER]),
    ("cs", &[
        SLASHES, STARS, VERBATIM.at(After("$")).holding(BRACE), VERBATIM, escaped("@$\"", "\"", b'"').holding(BRACE),
        RAW_LITERAL.at(After("$")).holding(BRACE), RAW_LITERAL, short("\"", BRACE).at(After("$")), DOUBLE, CHARACTER,
    ]),
    ("kt kts", &[SLASHES, NESTED_STARS, RAW_TRIPLE.holding(DOLLAR_OR_NAME), DOLLAR_DOUBLE, raw("`", "`"), CHARACTER]),
    // Only a string with a prefix, as in `s"$name"`, holds code.
    ("scala sbt", &[
        SLASHES, NESTED_STARS, RAW_TRIPLE.at(WordStart), RAW_TRIPLE.holding(DOLLAR_OR_NAME), DOUBLE.at(WordStart), DOLLAR_DOUBLE,
        raw("`", "`"), CHARACTER,
    ]),
    ("groovy gradle Jenkinsfile", &[SLASHES, STARS, TRIPLE_DOUBLE.holding(DOLLAR_OR_NAME), TRIPLE_SINGLE, DOLLAR_DOUBLE, SINGLE, raw("$/", "/$"), REGEX]),
    ("swift", &[
        SLASHES, NESTED_STARS, tagged("#", |c| c == '#', "\"", ["\"#", ""]), raw("#/", "/#"),
        TRIPLE_DOUBLE.holding(&["\\("]), short("\"", &["\\("]),
    ]),
    ("dart", &[
        SLASHES, NESTED_STARS, raw("r'''", "'''"), raw("r\"\"\"", "\"\"\""), raw("r'", "'"), raw("r\"", "\""),
        TRIPLE_DOUBLE.holding(DOLLAR_OR_NAME), TRIPLE_SINGLE.holding(DOLLAR_OR_NAME), DOLLAR_DOUBLE, short("'", DOLLAR).holding(DOLLAR_OR_NAME),
    ]),
    ("zig", &[SLASHES, string("\\\\", End::Line), DOUBLE, CHARACTER]),
    ("json jsonc json5 proto prisma sol", &[SLASHES, STARS, DOUBLE, SINGLE]),
    ("css", &[STARS, DOUBLE, SINGLE]),
    ("scss less", &[SLASHES.at(AfterSpace), STARS, DOUBLE, SINGLE]),
    ("php", &[
        string("", End::Before("<?")).at(FileStart), string("?>", End::Before("<?")), SLASHES, STARS, code("#["), HASH,
        Rule { open: "<<<", ..SHELL_HEREDOC }.holding(PHP_CODE), long("\"", &["{$"]).holding(PHP_CODE), LONG_SINGLE,
    ]),
    ("rb rake gemspec Gemfile Rakefile", &[
        HASH, block("=begin", "\n=end").at(LineStart), string("__END__", End::Before("\0")).at(LineStart), code("$'"), code("$\""),
        HEREDOC.holding(HASH_BRACE), long("\"", HASH_BRACE), LONG_SINGLE, long("`", &[]).holding(HASH_BRACE),
        string("%q", End::Delimited).at(WordStart), string("%w", End::Delimited).at(WordStart),
        string("%", End::Delimited).at(WordStart).holding(HASH_BRACE), REGEX.holding(HASH_BRACE),
    ]),
    ("pl pm", &[
        SPACED_HASH, block("\n=", "\n=cut"), HEREDOC.holding(&[VARIABLE]), LONG_DOUBLE.holding(&[VARIABLE]),
        LONG_SINGLE.at(WordStart), string("q", End::Delimited).at(AfterSpace), REGEX,
    ]),
    ("ex exs", &[HASH, TRIPLE_DOUBLE.holding(HASH_BRACE), TRIPLE_SINGLE, long("\"", HASH_BRACE), LONG_SINGLE, string("~", End::Delimited)]),
    ("sh bash zsh ksh bats", &[
        SPACED_HASH, code("<<<"), SHELL_HEREDOC.holding(SHELL_CODE), long("\"", &["$(", "${"]).holding(SHELL_CODE),
        escaped("$'", "'", b'\\'), raw("'", "'"),
    ]),
    ("ps1 psm1", &[
        block("<#", "#>"), SPACED_HASH, raw("@\"", "\n\"@").holding(SHELL_CODE), raw("@'", "\n'@"),
        escaped("\"", "\"", b'`').holding(SHELL_CODE), raw("'", "'"),
    ]),
    ("r", &[HASH, LONG_DOUBLE, LONG_SINGLE]),
    ("lua", &[tagged("--[", |c| c == '=', "[", ["]", "]"]).as_comment(), line("--"), LUA_STRING, DOUBLE, SINGLE]),
    ("hs elm", &[line("--"), nested("{-", "-}"), TRIPLE_DOUBLE, DOUBLE, CHARACTER]),
    ("clj cljs cljc edn", &[code("\\;"), line(";"), LONG_DOUBLE]),
    ("sql", &[line("--"), STARS, escaped("'", "'", b'\''), escaped("\"", "\"", b'"'), tagged("$", is_tag, "$", ["$", "$"])]),
    ("tf tfvars hcl", &[HASH, SLASHES, STARS, HEREDOC.holding(DOLLAR), short("\"", DOLLAR)]),
    ("nix", &[HASH, STARS, raw("''", "''").holding(DOLLAR), long("\"", DOLLAR)]),
    ("graphql gql", &[HASH, TRIPLE_DOUBLE, DOUBLE]),
    ("toml", &[HASH, TRIPLE_DOUBLE, raw("'''", "'''"), DOUBLE, raw("'", "'")]),
    ("yml yaml", &[
        SPACED_HASH, LONG_DOUBLE.at(Value), escaped("'", "'", b'\'').at(Value),
        string("|", End::Indented).at(AfterSpace), string(">", End::Indented).at(AfterSpace),
    ]),
    ("properties", &[HASH.at(LineStart), line("!").at(LineStart), string("=", End::LogicalLine), string(":", End::LogicalLine)]),
    ("ini cfg editorconfig", &[HASH.at(LineStart), line(";").at(LineStart), string("=", End::Line)]),
    ("env", &[SPACED_HASH, LONG_DOUBLE.at(After("=")), raw("'", "'").at(After("="))]),
    ("cmake CMakeLists.txt", &[tagged("#[", |c| c == '=', "[", ["]", "]"]).as_comment(), HASH, LUA_STRING, LONG_DOUBLE]),
    ("conf mk example Makefile justfile CODEOWNERS", &[SPACED_HASH, DOUBLE, SINGLE.at(WordStart)]),
    ("Dockerfile Containerfile dockerfile gitignore dockerignore gitattributes", &[HASH.at(LineStart), SHELL_HEREDOC]),
    ("xml fxml csproj props xaml", &[block("<!--", "-->"), raw("<![CDATA[", "]]>"), ATTRIBUTE]),
    ("html htm vue", &[
        block("<!--", "-->"), block("{# ", "#}"), block("{#-", "#}"), raw("<textarea", "</textarea>"), SCRIPT, STYLE,
        ATTRIBUTE.at(Binding).holding(&[WHOLE]), ATTRIBUTE.holding(&["<%", "{{", "{%"]),
    ]),
    ("svelte", &[block("<!--", "-->"), raw("<textarea", "</textarea>"), SCRIPT, STYLE, ATTRIBUTE.holding(BRACE)]),
];

/// What most languages do. No rule reaches past its line, so a wrong guess does not spread.
#[rustfmt::skip]
pub const UNKNOWN: Syntax = Syntax { is_guess: true, rules: &[
    SLASHES, code("#{"), SPACED_HASH, line("/*").at(LineStart), line("*").at(LineStart), line("--").at(LineStart), line(";").at(LineStart),
    line("%").at(LineStart), line("<!--").at(LineStart), line("{#").at(LineStart), line("(*").at(LineStart),
    line("' ").at(LineStart), line("REM ").at(LineStart),
    DOUBLE.holding(TEMPLATE_CODE), short("`", &[]), SINGLE.at(WordStart).holding(&["<%"]),
] };

fn is_tag(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

/// Goes by the file's extension, its name (`Dockerfile`, also as `Dockerfile.dev`), or else its `#!` line.
pub fn of(path: &str, text: &str) -> Syntax {
    let (name, extension) = (file_name(path), extension(path).to_ascii_lowercase());
    let stem = if name.starts_with(".env") { "env" } else { name.split('.').next().unwrap_or(name) };
    // A script called `go` is no Go.
    let names = [name, stem]
        .into_iter()
        .filter(|key| key.starts_with(char::is_uppercase) || *key == "justfile" || *key == "env");
    let known = |key: &str| LANGUAGES.iter().find(|(keys, _)| keys.split(' ').any(|known| known == key));
    let mut keys = [extension.as_str()].into_iter().chain(names).chain(interpreter(text));
    keys.find_map(known).map_or(UNKNOWN, |(_, rules)| Syntax { rules, is_guess: false })
}

/// The extension that goes with the program on a script's `#!` line.
fn interpreter(text: &str) -> Option<&'static str> {
    let line = text.strip_prefix("#!")?.lines().next()?;
    let programs = [("python", "py"), ("node", "js"), ("ruby", "rb"), ("perl", "pl"), ("sh", "sh")];
    programs.into_iter().find(|(program, _)| line.contains(program)).map(|(_, extension)| extension)
}
