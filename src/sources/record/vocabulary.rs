//! The words that records are written in. All are in lower case; a phrase has single spaces.

use crate::model::Standing;

pub type Words = &'static [&'static str];

/// Compared without separators or a leading dot.
pub const RECORD_FOLDERS: Words = &[
    "adr", "adrs", "madr", "decisions", "decisionrecord", "decisionrecords", "decisionlog",
    "designdecisions", "architecturedecisions", "architecturedecisionrecord", "architecturedecisionrecords",
    "architecturedecisionlog", "architecturaldecisions", "architecturaldecisionrecords", "archdecisions",
    "technicaldecisions", "entscheidungen", "architekturentscheidungen", "décisions", "decisiones",
    "decisoes", "decisões",
];
/// Folders whose numbered files are records if they read like one.
pub const LIKELY_FOLDERS: Words = &["architecture", "arch", "decision", "records"];
/// Subfolders that hold no records.
pub const ATTACHMENT_FOLDERS: Words =
    &["templates", "template", "assets", "images", "img", "diagrams", "attachments"];
/// Subfolders that share their parent's numbers and say nothing of a record's standing.
pub const SHELF_FOLDERS: Words = &["archive", "archived", "old", "legacy"];
pub const INDEX_STEMS: Words = &["readme", "index", "_index"];
/// Files beside records that describe the process.
pub const GUIDE_STEMS: Words =
    &["contributing", "toc", "summary", "process", "agents", "claude", "changelog", "guidelines"];
/// A name made only of these, with one of [`TEMPLATE_WORDS`], is a template.
pub const TEMPLATE_COMPANIONS: Words = &[
    "adr", "madr", "decision", "record", "architecture", "short", "long", "full", "minimal", "bare",
    "simple", "title", "with", "dashes", "slug", "nygard", "md", "en", "v", "issue",
];
pub const TEMPLATE_WORDS: Words =
    &["template", "skeleton", "vorlage", "modèle", "plantilla", "xxx", "xxxx", "nnn", "nnnn", "yyyymmdd"];
/// The last word of a document that only accompanies the record of the same number.
pub const COMPANION_WORDS: Words = &[
    "plan", "prd", "notes", "appendix", "summary", "checklist", "research", "review", "addendum", "critique",
    "findings",
];
/// Folders of such documents, wherever the record is.
pub const COMPANION_FOLDERS: Words = &[
    "plans", "notes", "research", "reviews", "critique", "critiques", "analysis", "reports", "memories", "qa",
];

pub const STATUS_LABELS: Words = &[
    "status", "adr status", "decision status", "current status", "statut", "état", "estado", "estatus",
    "stato", "situação", "статус", "ステータス", "状態", "状态", "狀態", "상태",
];
pub const DEPENDENCY_LABELS: Words = &["depends on", "requires", "builds on"];
/// Headers of a table whose values lie below them.
pub const COLUMN_LABELS: Words = &[
    "date", "datum", "fecha", "author", "authors", "author s", "deciders", "owner", "version", "id", "title",
    "by", "notes", "note", "comment", "comments", "last updated", "updated", "created", "decision date",
    "supersedes", "superseded by",
];
pub const LINK_SECTIONS: Words = &[
    "links", "related", "related adrs", "related decisions", "references", "more information", "relations",
    "relationships", "see also",
];
pub const METADATA_SECTIONS: Words =
    &["metadata", "meta", "info", "details", "header", "decision", "decision outcome"];
pub const CONTEXT_SECTIONS: Words =
    &["context", "context and problem statement", "kontext", "contexte", "contexto", "背景"];
pub const OPTION_WORDS: Words =
    &["alternative", "alternatives", "option", "options", "example", "examples", "changelog"];

pub const STANDINGS: &[(Standing, Words)] = &[
    (
        Standing::Superseded,
        &[
            "superseded", "superceded", "superseeded", "replaced", "overridden", "obsoleted", "remplacé",
            "remplacée", "ersetzt durch", "abgelöst", "reemplazado", "reemplazada", "sustituido",
            "sustituida", "substituído", "substituída", "substituido", "substituida", "sostituito",
            "sostituita", "vervangen", "заменено", "заменён", "已取代", "已替代", "置換済み", "대체됨",
        ],
    ),
    (
        Standing::Deprecated,
        &[
            "deprecated", "reverted", "retired", "moot", "legacy", "obsolete", "outdated", "revoked",
            "reversed", "rolled back", "veraltet", "déprécié", "dépréciée", "obsolète", "obsoleto",
            "obsoleta", "descontinuado", "descontinuada", "deprecado", "deprecada", "устарело", "廃止",
            "非推奨", "已废弃", "已弃用", "废弃", "폐기", "폐기됨",
        ],
    ),
    (
        Standing::Rejected,
        &[
            "rejected", "declined", "not adopted", "not accepted", "withdrawn", "abandoned", "cancelled",
            "canceled", "abgelehnt", "verworfen", "rejeté", "rejetée", "refusé", "rechazado", "rechazada",
            "rejeitado", "rejeitada", "отклонено", "却下", "不採用", "已拒绝", "거부됨", "기각",
        ],
    ),
    (
        Standing::Proposed,
        &[
            "proposed", "proposal", "draft", "pending", "wip", "work in progress", "in review",
            "under review", "review", "to be reviewed", "in discussion", "under discussion", "rfc",
            "deferred", "postponed", "vorgeschlagen", "entwurf", "proposé", "proposée", "propuesto",
            "propuesta", "borrador", "proposto", "proposta", "предложено", "提案", "提案中", "提议", "草稿",
            "제안", "제안됨",
        ],
    ),
    (
        Standing::Active,
        &[
            "accepted", "approved", "adopted", "active", "implemented", "done", "decided", "agreed", "final",
            "amended", "shipped", "akzeptiert", "angenommen", "accepté", "acceptée", "aceptado", "aceptada",
            "aceito", "aceita", "принято", "採用", "承認", "承認済み", "已接受", "已采纳", "채택", "승인",
        ],
    ),
];

/// "This record was superseded by …", wherever a record speaks of itself.
pub const PASSIVE_VERBS: Words = &[
    "superseded", "superceded", "superseeded", "ersetzt durch", "abgelöst durch", "remplacé", "remplacée",
    "reemplazado", "reemplazada", "sustituido", "sustituida", "substituído", "substituída", "substituido",
    "substituida", "sostituito", "sostituita", "vervangen door", "заменено", "заменён",
];
/// The same, but too common in ordinary prose to trust outside the status and its neighbours.
pub const WEAK_PASSIVE_VERBS: Words = &[
    "replaced", "overridden", "obsoleted", "retired by", "made moot", "made obsolete", "invalidated by",
    "deprecated by",
];
pub const ACTIVE_VERBS: Words = &["supersedes", "supercedes", "superseeds", "superseding", "supersede"];
pub const WEAK_ACTIVE_VERBS: Words = &[
    "replaces", "overrides", "obsoletes", "invalidates", "ersetzt", "remplace", "reemplaza", "sustituye",
    "substitui", "sostituisce", "vervangt", "заменяет",
];
/// Languages that put the verb after the successor: a verb, and the marks that make it passive.
pub const TRAILING_VERBS: Words = &["取代", "替代", "置き換え", "置換", "대체"];
pub const PASSIVE_MARKS: Words = &["被", "により", "によって", "られ", "され", "대체됨", "대체되"];
pub const TRAILING_LIMITS: Words = &["部分", "一部", "부분", "일부", "未", "ない", "않"];
/// Open a note whose later sentences are about the note.
pub const AMENDMENT_WORDS: Words = &["amended", "amendment", "addendum"];
pub const SUCCESSOR_PHRASES: Words = &["in favour of", "in favor of"];

/// The words with which a record names itself.
pub const SELF_NOUNS: Words = &["adr", "record", "document"];
/// What may stand before the verb while the subject is still the whole record.
pub const FILLERS: Words = &[
    "this", "it", "adr", "decision", "record", "document", "proposal", "is", "was", "has", "been", "now",
    "later", "since", "then", "subsequently", "fully", "completely", "entirely", "jointly", "hereby", "also",
    "and", "but", "note", "warning", "important", "caution", "update", "status", "on", "in", "as", "of",
];
/// What may stand between the verb and the records that it names.
pub const CONNECTORS: Words = &[
    "by", "with", "adr", "adrs", "the", "both", "jointly", "fully", "entirely", "completely", "on", "in",
    "full", "as", "of", "and", "replaces", "see", "par", "por", "pelo", "pela", "el", "la", "le", "l", "a",
    "o", "da", "durch",
];
pub const LIST_WORDS: Words = &["and", "adr", "und", "et", "y", "e"];
pub const MONTHS: Words = &[
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october",
    "november", "december", "jan", "feb", "mar", "apr", "jun", "jul", "aug", "sep", "sept", "oct", "nov",
    "dec",
];
pub const PARTIAL_WORDS: Words = &[
    "partial", "partially", "partly", "in part", "only", "mostly", "largely", "teilweise", "partiellement",
    "en partie", "parcialmente", "parzialmente", "частично",
];
/// After a record's id, these narrow the claim to a part of it.
pub const PART_WORDS: Words = &[
    "s", "section", "sections", "decision", "decisions", "amendment", "amdt", "phase", "step", "clause",
    "point", "item", "part", "parts", "portion", "rule", "option", "appendix", "paragraph", "chapter",
];
pub const SCOPE_PHRASES: Words = &[
    "for", "regarding", "concerning", "where", "wherever", "insofar", "except", "as it", "as far as",
    "so far as", "with respect to", "with regard to", "to the extent", "when", "if", "once",
];
/// After `in` or `on`, these leave the claim whole.
pub const WHOLE_WORDS: Words = &["full", "its", "their", "whole", "favour", "favor"];
pub const EMPTY_VALUES: Words =
    &["", "n/a", "na", "none", "nothing", "null", "no", "false", "tbd", "-", "–", "—", "~"];

/// Lower-case words with single spaces, for comparing a label or heading with the lists above.
pub fn normalized(label: &str) -> String {
    let words = label.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").to_lowercase()
}

pub fn standing_named(word: &str) -> Option<Standing> {
    STANDINGS.iter().find(|(_, words)| words.contains(&word)).map(|(standing, _)| *standing)
}

/// The verb that a normalized heading or label stands for, if it lists predecessors or successors.
pub fn listing_verb(name: &str) -> Option<&'static str> {
    let is_passive = || name.strip_suffix(" by").is_some_and(|verb| PASSIVE_VERBS.contains(&verb));
    if ACTIVE_VERBS.contains(&name) { Some("supersedes") } else { is_passive().then_some("superseded by") }
}
