//! The words that tell what a record rests on from what it only talks about. All are in lower case.

use crate::sources::record::is_ideographic;

/// Phrases with `|` between them. One that ends in `*` stands for every word that starts so.
pub struct Cues(&'static str);

impl Cues {
    /// Whether one of the phrases is among `words`.
    pub fn among(&self, words: &[String]) -> bool {
        (0..words.len()).any(|at| self.open(&words[at..]))
    }

    /// Whether `words` start with one of the phrases.
    pub fn open(&self, words: &[String]) -> bool {
        let Some(first) = words.first() else { return false };
        // Japanese and Chinese have no spaces, so there a phrase may be anywhere in a word.
        if first.starts_with(is_ideographic) {
            return self.0.split('|').any(|phrase| !phrase.is_ascii() && first.contains(phrase));
        }
        let fits = |(part, word): (&str, &String)| {
            part.strip_suffix('*').map_or(word == part, |stem| word.starts_with(stem))
        };
        let initial = first.as_bytes().first();
        self.0
            .split('|')
            .filter(|phrase| phrase.as_bytes().first() == initial)
            .any(|phrase| phrase.split(' ').count() <= words.len() && phrase.split(' ').zip(words).all(fits))
    }
}

pub const DECISION_HEADINGS: Cues = Cues(
    "decision|decisions|solution|design|outcome|enforcement|confirmation|compliance|invariant*|rules|\
    entscheidung*|décision|decisión|decisão|decisione|besluit|решение|決定|决策|决定|결정",
);
pub const BACKGROUND_HEADINGS: Cues = Cues(
    "context|background|problem|motivation|drivers|prior art|current state|today|investigation|evidence|\
    findings|analysis|measurement*|kontext|hintergrund|contexte|contexto|contesto|контекст|背景|コンテキスト|배경",
);
pub const OPTION_HEADINGS: Cues = Cues(
    "alternativ*|option*|rejected|considered|pros|why not|example*|non goals|out of scope|future|deferred|\
    open questions|follow up*|followup*|history|changelog|provenance|verworfen*|geschichte|historie|opcion*|opções|代替|選択肢|却下|备选|대안",
);
/// Sections that list the work to be done, or the files that it touched.
pub const WORK_HEADINGS: Cues = Cues(
    "files|inventory|touched|affected|migration|migrations|rollout|plan|steps|checklist|acceptance|tasks|\
    verification|testing|tests|test plan|cleanup|dateien|移行|影響範囲",
);
pub const LINK_HEADINGS: Cues = Cues(
    "references|reference|related|links|see also|sources|more information|referenzen|verweise|références|referencias|参考|関連",
);
/// Open a note that was added after the decision.
pub const LATER_NOTES: Cues = Cues(
    "amend*|update|updated|addendum|erratum|correction|revision|superseded|status update|note|nachtrag|追記|補足",
);

/// Say that something is, or is to be, gone.
pub const REMOVALS: Cues = Cues(
    "delet*|remov*|drop|drops|dropped|dropping|retir*|deprecat*|obsolete*|supersed*|no longer|gone|eliminat*|\
    decommission*|dissolv*|abandon*|rm|go away|goes away|sunset*|dead|unused|kill*|archiv*|\
    entfern*|gelöscht|lösch*|loesch*|geloescht|entfäll*|entfaell*|entfall*|supprim*|excluíd*|rimoss*|verwijder*|удал*|削除|廃止|撤去|删除|移除|废弃|삭제|제거",
);
/// Say that something takes another place. What is named after "to" is the new one.
pub const MOVES: Cues = Cues(
    "move|moves|moved|moving|mv|renam*|replac*|relocat*|migrat*|promot*|split|splits|fold|folds|folded|merged|collaps*|\
    absorb*|extract*|consolidat*|ported|becomes|became|ersetz*|umbenann*|verschob*|remplac*|reemplaz*|substitu*|移動|置き換え|移行|迁移",
);
pub const DESTINATIONS: Cues = Cues("to|into|by|with|under|at|now|nach|durch|zu|vers|par|por");
/// Speak of how things were, or of what is only imagined.
pub const PAST_OR_UNREAL: Cues = Cues(
    "formerly|previously|originally|currently|today|until now|used to|at the time|was|were|had|would|could|might|\
    temporar*|interim|for now|bisher*|früher|frueher|heute|従来|以前|現状",
);
/// Just before a name, these set it aside.
pub const SETTING_ASIDE: Cues = Cues(
    "old|legacy|former|current|prior|previous|original|no|not|never|without|nor|than|instead of|like|unlike|e g|\
    example|such as|cf|mirror*|precedent|alte*|kein*|statt|z b|旧",
);
/// Say that something is in place, or has to be.
pub const IN_PLACE: Cues = Cues(
    "lives|live|enforc*|remain*|stays|stay|defined|implemented|implementation|source of truth|must|every|only|through|\
    new|owns|owned|canonical|single|pinned|guard*|bleib*|liegt|liegen|新設|配置",
);
/// Say that the name beside them is a package.
pub const ADOPTING: Cues = Cues(
    "use|uses|using|adopt*|choose|chose|chosen|select*|standardi*|with|via|on top of|built on|library|package|crate|\
    framework|dependency|verwend*|nutz*|utilis*|usar|採用|使用|采用",
);

/// Just before another record, these say that this one rests on it.
pub const BUILDING_ON: Cues = Cues(
    "builds on|build on|built on|building on|builds upon|extends|extend|extending|reus*|relies on|rely on|relying on|\
    inherit*|depends on|rests on|on top of|requires|implements|refines|completes|based on|baut auf|erweitert|s appuie|se basa|基づ|前提|基于",
);
/// These only compare with it, or point to it.
pub const COMPARING: Cues = Cues(
    "unlike|mirror*|preceden*|sibling|similar*|analog*|parallel*|same|like|see|cf|compare|contrast*|orthogonal|\
    independent*|unaffected|unrelated|distinct|not|amended by|extended by|siehe|vgl",
);
