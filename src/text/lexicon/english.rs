//! English.

use super::Language;

pub const WORDS: Language = Language {
    status_labels: "status|adr status|decision status|current status|proposal status|rfc status|\
        design status|document status",
    accepted: "accepted|approved|adopted|active|implemented|done|decided|agreed|final|amended|shipped|\
        implementable|implementing|stable|ratified|complete|completed|landed",
    proposed: "proposed|proposal|draft|pending|wip|work in progress|in review|under review|review|\
        to be reviewed|in discussion|under discussion|rfc|deferred|postponed|provisional|in progress|\
        parked|on hold|shelved|paused|not started",
    rejected: "rejected|declined|not adopted|not accepted|withdrawn|abandoned|cancelled|canceled|\
        dropped|discarded|scrapped",
    deprecated: "deprecated|reverted|retired|moot|legacy|obsolete|outdated|revoked|reversed|rolled back",
    superseded: "superseded|superceded|superseeded|replaced|overridden|obsoleted",
    supersedes: "supersedes|supercedes|superseeds|superseding|supersede|replaces|overrides|obsoletes|\
        invalidates",
    connectors: "by|with|adr|adrs|the|both|jointly|fully|entirely|completely|on|in|full|as|of|and|\
        replaces|see|a",
    fillers: "this|it|adr|decision|record|document|proposal|is|was|has|been|now|later|since|then|\
        subsequently|fully|completely|entirely|jointly|hereby|also|and|but|note|warning|important|\
        caution|update|status|on|in|as|of|itself",
    partly: "partial|partially|partly|in part|only|mostly|largely|in parts",
    parts: "section|sections|decision|decisions|amendment|addendum|phase|step|clause|point|item|\
        part|parts|portion|portions|half|aspect|aspects|rule|option|appendix|paragraph|chapter",
    scopes: "for|regarding|concerning|where|wherever|insofar|except|as it|as far as|so far as|\
        with respect to|with regard to|to the extent|as the|as our|as its|as an|in respect of|\
        in terms of",
    the_rest: "rest|remainder|otherwise|everything else|all else|remaining|other decisions|other parts|\
        other sections|every other|all other",
    remains: "in force|in effect|stands|stand|still applies|still apply|still holds|still hold|valid|\
        unchanged|unaffected|binding|remains accepted|remain accepted|remains active|remain active",
    negations: "not|never|t|nothing|neither|nor|without|no",
    superseded_loosely: "retired by|made moot|made obsolete|invalidated by|deprecated by",
    amends: "amends|revises|narrows|partially reverses|partly reverses",
    amended: "amended|revised by|narrowed by",
    agents: "by",
    possessives: "of|in|from",
    demonstratives: "this",
    determiners: "the|a|an|this|that|these|those|its|our|all|both|every",
    self_nouns: "adr|record|document",
    pronouns: "it",
    list_words: "and|adr",
    conditions: "when|if|once|upon|pending|unless",
    wholly: "full|its|their|whole|favour|favor",
    reasons: "reason|reasons|details|rationale|context|more|history|historical|reference|posterity|\
        provenance",
    pointers: "see|use|refer|by|into|read|follow",
    in_favour_of: "in favour of|in favor of",
    modals: "may|might|could|would|should|can",
    never_accepted: "never accepted|never adopted|never approved|never ratified|before acceptance|\
        before it was accepted|was proposed|while proposed|while still proposed|previously proposed",
    before_that: "before that",
    amendments: "amended|amendment|addendum",
    unfinished: "is|are|was|were|be|been|as|marked|which|that|partially|partly|not",
    months: "january|february|march|april|may|june|july|august|september|october|november|december|jan|\
        feb|mar|apr|jun|jul|aug|sep|sept|oct|nov|dec",
    abbreviations: "e.g|i.e|vs|cf|etc",
    empty_values: "n/a|na|none|nothing|null|no|false|tbd|-|–|—|~",
    dependency_labels: "depends on|requires|builds on",
    date_labels: "date|created|date created|decision date",
    column_labels: "author|authors|author s|deciders|owner|version|id|title|by|notes|note|comment|\
        comments|last updated|updated|supersedes|superseded by",
    record_folders: "adr|adrs|madr|decisions|decisionrecord|decisionrecords|decisionlog|designdecisions|\
        architecturedecisions|architecturedecisionrecord|architecturedecisionrecords|\
        architecturedecisionlog|architecturaldecisions|architecturaldecisionrecords|archdecisions|\
        technicaldecisions",
    series_folders: "design|proposal|enhancement",
    documents: "doc|docs|document|documents",
    stages: "future|backlog|planned|upcoming",
    work_items: "ticket|issue|task|bug|story|stories|epic|plan|planning|spec|specification|prd|requirement|\
        req|feature|roadmap|milestone|phase|sprint|backlog|todo|work|change|incident|postmortem|risk|\
        question|review|report|meeting|session|step|release|blog|post",
    archives: "archive|archives|archived|attic",
    shelves: "old|legacy|historical|frozen|previous",
    numbered_parts: "section|decision|point|item|clause",
    templates: "template|skeleton|xxx|xxxx|nnn|nnnn|yyyymmdd",
    decision_headings: "decision|decisions|solution|design|outcome|enforcement|confirmation|compliance|\
        invariant*|rules",
    context_headings: "context",
    background_headings: "background|problem|motivation|drivers|prior art|current state|today|\
        investigation|evidence|findings|analysis|measurement*",
    option_headings: "alternativ*|option|options|example|examples|changelog",
    aside_headings: "option*|example*|rejected|considered|pros|why not|non goals|out of scope|future|\
        deferred|open questions|follow up*|followup*|history|provenance",
    work_headings: "files|inventory|touched|affected|migration|migrations|rollout|plan|steps|checklist|\
        acceptance|tasks|verification|testing|tests|test plan|cleanup",
    link_headings: "references|reference|related|related adrs|related decisions|relations|relationships|\
        links|see also|sources|more information",
    metadata_headings: "metadata|meta|info|details|header",
    later_notes: "amend*|update|updated|addendum|erratum|correction|revision|superseded|superseding|\
        status update|note",
    removals: "delet*|remov*|drop|drops|dropped|dropping|retir*|deprecat*|obsolete*|supersed*|no longer|\
        gone|eliminat*|decommission*|dissolv*|abandon*|rm|go away|goes away|sunset*|dead|unused|kill*|\
        archiv*",
    moves: "move|moves|moved|moving|mv|renam*|replac*|relocat*|migrat*|promot*|split|splits|fold|folds|\
        folded|merged|collaps*|absorb*|extract*|consolidat*|ported|becomes|became",
    ousting: "replaces|supersedes|obsoletes|absorbs|removes|deletes|drops|retires|eliminates",
    destinations: "to|into|by|with|under|at|now",
    past_or_unreal: "formerly|previously|originally|currently|today|until now|used to|at the time|was|\
        were|had|would|could|might|temporar*|interim|for now",
    status_quo: "today|currently|at present|right now|so far|until now|at the moment",
    subordinating: "where|when|whenever|if|unless|because|while|so that",
    absences: "there is no|there are no|nothing in|nothing under|no such",
    hindsight: "now|since|formerly|outdated|stale|historical|out of date|does not exist|never existed",
    leaving: "from|over|off",
    announcing: "the following|as follows|below",
    illustrating: "for example|for instance|as an example|to illustrate|example|e g",
    setting_aside: "old|legacy|former|current|prior|previous|original|no|not|never|without|nor|than|\
        instead of|like|unlike|e g|example|such as|cf|mirror*|precedent|analog*",
    in_place: "lives|live|enforc*|remain*|stays|stay|defined|implemented|implementation|source of truth|\
        must|every|only|through|new|owns|owned|canonical|single|pinned|guard*",
    mandating: "lives|live|enforc*|source of truth|must|only|through|canonical",
    choosing: "use|use of|using|adopt|adopting|choose|chose|option",
    adopting: "use|uses|using|adopt*|choose|chose|chosen|select*|standardi*|with|via|on top of|built on|\
        library|package|crate|framework|dependency",
    package_nouns: "crate|gem|package|library|framework",
    building_on: "builds on|build on|built on|building on|builds upon|extends|extend|extending|reus*|\
        relies on|rely on|relying on|inherit*|depends on|rests on|on top of|requires|implements|refines|\
        completes|based on",
    building_firmly_on: "builds on|build on|built on|building on|builds upon|build upon|builds directly on|extends|\
        extend|extending|relies on|rely on|relying on|depends on|depend on|rests on|on top of|refines|\
        completes|implements",
    before_a_ground: "the|both|our|also",
    undoing: "supersedes|reverses|reverts|overrides|overturns",
    comparing: "unlike|mirror*|preceden*|sibling|similar*|analog*|parallel*|same|like|see|cf|compare|\
        contrast*|orthogonal|independent*|unaffected|unrelated|distinct|not|amended by|extended by|than|\
        reject*|spirit",
    establishing: "introduc*|establish*|defin*|added|created|shipped|fixed|set|gave|made|built|settled|\
        specifi*|mandat*|requires|owns",
    refusals: "never|not|no|nor|neither|t|cannot|no longer|no more",
    firm_refusals: "never",
    nobody: "nothing|no code|no module|no file|no crate|no package|nobody|no one",
    contrasts: "instead of|rather than|in place of",
    using: "use|uses|using|call|calls|calling|adopt|introduce|reintroduce|add|invoke|invokes|instantiate",
    importing: "import|imports|importing|import from|imports from|depend on|depends on|dependency on|\
        pull in|pulls in",
    banning: "avoid|avoids|ban|bans|forbid|forbids|prohibit|prohibits|disallow|disallows",
    banned: "banned|forbidden|prohibited|disallowed",
    allowed: "allowed|permitted|be used|be called|be imported",
    removing: "remove|removing|delete|deleting|drop|dropping|retire|retires|retiring|eliminate|\
        eliminates|replace|replaces|replacing|migrate from|switch from|away from|get rid of",
    removed: "removed|deleted|dropped|retired|gone|eliminated|replaced|renamed",
    renaming: "renam*",
    copulas: "is|are|was|were|be|been|has|have|will|shall|must|should|may",
    adverbs: "ever|directly|now|also|entirely|completely|fully|therefore|hereby|since|then|all|both|\
        simply",
    articles: "the|a|an|any|our|its|all|old|legacy|former|existing|direct|raw|following",
    conjunctions: "and|or|nor|but",
    item_ends: "as|for|to|directly|anywhere|again",
    places: "in|under|inside|within|from",
    hedges: "if|when|unless|until|yet|would|could|might|today|currently|for now|whether|once|later|\
        necessarily|need|needs|needed|required",
    exceptions: "outside|except|without|other than|elsewhere|else|before|after",
    verdicts: "rejected|discarded|declined|dismissed|deferred|not chosen",
    option_lists: "considered options|options considered|considered alternatives",
    chosen_labels: "chosen option|chosen alternative",
    bygone: "removed|deleted|dropped|retired|legacy|deprecated|obsolete|superseded|replaced|renamed|\
        former*|no longer|old|compat*|backward*|migrat*|forbid*|banned",
    dating: "replacing|old|obsoleting|superceding|formerly|former|previously|pre|reverses|reversing|\
        retires|retiring",
    past_auxiliaries: "was|were|been|now|since|later",
    linking: "which|that|the|long|s",
    after_predicate: "at|last|long",
    everyday_standings: "legacy|overridden|reversed|revoked|outdated|moot",
    earlier: "originally|previously|formerly|historically|initially",
    subjects: "we|it|this|they|these|the|a|an",
    present: "now|today|but|still|currently",
    authorities: "per|by|see|under|following|as|because|for",
    citing: "see|per|follow*|say*|ask*|grounded|according|decision*",
    ended: "removed|dropped|deleted|abandoned|reverted|retired",
    reversing: "replace|replaces|replaced|replacing|reverses|reversing|reversed|reverts|reverting|\
        undoes|undoing",
    faults: "bug|regression|mistake",
    other_owners: "upstream|external|their|vendor",
    function_words: "about|after|all|also|an|and|any|are|as|at|be|because|been|before|but|by|can|do|does|\
        each|for|has|have|how|if|in|into|is|it|its|may|more|must|no|not|of|on|one|only|or|other|our|out|\
        over|same|should|so|such|than|that|the|their|them|then|there|these|they|this|those|to|under|up|\
        use|used|uses|via|was|we|were|what|when|where|which|who|will|with|would|you",
    binding: "must|never|always|only|shall|not|no|cannot|will|every|forbid*|prohibit*|required|instead|\
        rather than|chosen|decided|should",
    obliging: "must|never|always|shall|forbidden|prohibited",
    qualifying: "only|may|should|cannot|required|optional|all|every",
    turned_down: "rejected|discarded|declined|dismissed|good because|bad because|neutral because",
    ..Language::EMPTY
};
