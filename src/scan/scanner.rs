//! Reads one file for the ways in which it is grounded in decisions.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::OnceLock;

use xxhash_rust::xxh3::xxh3_64;

use crate::code::Code;
use crate::code::imports::Project;
use crate::git::{Lines, Repo, Snapshot, changed_lines};
use crate::graph::{Graph, Owner, Scope, advice};
use crate::model::id::{ForeignId, Key};
use crate::model::{Excerpt, NodeId, Standing, Via, is_own_file};
use crate::records::outline::Part;
use crate::scan::annotations::{self, Annotations, Marker};
use crate::scan::citation::{Citation, Cited, Cursor, Finder, Place};
use crate::scan::forbidden::{Breach, Suspects};
use crate::scan::formatting::is_reformatted;
use crate::settings::config::Config;
use crate::settings::files;
use crate::settings::waiver::Waiver;
use crate::util::error::Result;
use crate::util::text::{ancestors, file_name, join};

/// Later hits in one file are counted, but keep no text.
const MOST_EXCERPTS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Node(NodeId),
    Unknown(String),
    /// Not looked up yet.
    Foreign(ForeignId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HitKind {
    Via(Via),
    /// Breaks the rule at this position among all the graph's.
    Forbidden(usize),
    /// A citation in prose, which grounds nothing.
    InDocument,
}

#[derive(Debug)]
pub struct Hit {
    pub target: Target,
    pub kind: HitKind,
    pub line: u32,
    /// Of the line without its layout, the style of its quotes, and a trailing `,` or `;`.
    pub fingerprint: u64,
    pub is_history: bool,
    pub excerpt: Option<Box<Excerpt>>,
}

#[derive(Debug, Default)]
pub struct Scan {
    pub path: String,
    /// In the added lines, and only of the nodes that the scanner was asked for.
    pub gained: Vec<Hit>,
    pub lost: Vec<Hit>,
    /// Stale citations in lines that the change leaves alone.
    pub existing: Vec<NodeId>,
    /// Each with whether the change adds it.
    pub waivers: Vec<(Waiver, bool)>,
    /// The first added line of a file that must have a grounding and has none.
    pub ungrounded: Option<u32>,
}

impl Scan {
    pub fn is_empty(&self) -> bool {
        let Self { path: _, gained, lost, existing, waivers, ungrounded } = self;
        gained.is_empty()
            && lost.is_empty()
            && existing.is_empty()
            && waivers.is_empty()
            && ungrounded.is_none()
    }
}

/// Both versions of a file. A missing or binary one is empty.
pub struct FileVersions<'a> {
    pub path: &'a str,
    pub old_path: &'a str,
    pub old: &'a str,
    pub new: &'a str,
    /// During a merge, what the other parents have.
    pub in_other_parents: &'a [String],
}

/// What a file's path says of how it is read.
#[derive(Clone, Copy)]
pub struct Role {
    is_record: bool,
    /// Neither one of cavdax's own files nor excluded.
    is_code: bool,
    is_read: bool,
    /// Prose about the system as it is. A changelog, and the files beside the records, tell its history.
    is_document: bool,
}

/// What only some rules need.
#[derive(Clone, Copy, Default)]
pub struct Extras {
    pub documents: bool,
    pub proposals: bool,
    pub unknown_ids: bool,
}

pub struct Scanner<'a> {
    extras: Extras,
    graph: &'a Graph,
    config: &'a Config,
    wanted: Box<dyn Fn(NodeId) -> bool + Sync + 'a>,
    /// Whether a file is grounded by where it lies.
    by_place: bool,
    /// The graph before the change, whose records are not code either.
    before: &'a Graph,
    /// Whether the scan can block a change, and so is worth parsing the code rather than only lexing it.
    is_gate: bool,
    /// Tells a folder here, and this repository's own name, from the name of another.
    repository: Option<(&'a Repo, &'a dyn Snapshot)>,
    own_name: OnceLock<Option<String>>,
    /// Resolves imports.
    project: Option<Project<'a>>,
}

impl<'a> Scanner<'a> {
    /// Looks for groundings that do not hold, or are not known to.
    pub fn for_gate(graph: &'a Graph, before: &'a Graph, config: &'a Config, whole_tree: bool) -> Self {
        let unchecked = if whole_tree { HashSet::new() } else { graph.resting_on_unchecked() };
        let scanner = Self::for_nodes(graph, config, move |node| {
            graph.stale(node).is_some() || graph.unverified(node).is_some() || unchecked.contains(&node)
        });
        Self { by_place: !whole_tree, before, is_gate: true, ..scanner }
    }

    pub fn for_nodes(
        graph: &'a Graph,
        config: &'a Config,
        wanted: impl Fn(NodeId) -> bool + Sync + 'a,
    ) -> Self {
        Self {
            extras: Extras::default(),
            graph,
            config,
            wanted: Box::new(wanted),
            by_place: true,
            before: graph,
            is_gate: false,
            repository: None,
            project: None,
            own_name: OnceLock::new(),
        }
    }

    fn is_record(&self, path: &str) -> bool {
        let has_it = |graph: &Graph| graph.spellings().record_paths.contains(path);
        has_it(self.graph) || has_it(self.before)
    }

    pub fn with(self, extras: Extras) -> Self {
        Self { extras, ..self }
    }

    pub fn in_repository(self, repo: &'a Repo, files: &'a dyn Snapshot) -> Self {
        Self { repository: Some((repo, files)), project: Some(Project::new(files)), ..self }
    }

    /// Whether `name` is another repository, and not a folder here. In doubt it is not, so that the citation is
    /// checked.
    fn is_other_repository(&self, name: &str, from: &str) -> bool {
        self.repository.is_some_and(|(_, files)| {
            !self.own_name().is_some_and(|own| own.eq_ignore_ascii_case(name))
                && ancestors(from).all(|folder| files.exists(&join(folder, name)).is_ok_and(|exists| !exists))
        })
    }

    /// Whether the records know `name` as another repository's. The owner is not compared, since a fork has its own.
    fn is_other_project(&self, name: &str, from: &str) -> bool {
        let projects = &self.graph.spellings().projects;
        projects.repository(name).is_some_and(|repository| {
            let own = self.own_name().map(file_name).or(projects.most_linked.as_deref());
            !own.is_some_and(|own| own.eq_ignore_ascii_case(name))
                && self.is_other_repository(repository, from)
        })
    }

    fn own_name(&self) -> Option<&str> {
        let from_remote = || self.repository?.0.remote_name().ok()?;
        self.own_name.get_or_init(|| self.config.repo.clone().or_else(from_remote)).as_deref()
    }

    fn is_wanted(&self, node: NodeId) -> bool {
        (self.wanted)(node) || (self.extras.proposals && self.graph.standing(node) == Standing::Proposed)
    }

    fn role(&self, path: &str) -> Role {
        let is_record = self.is_record(path);
        let is_ours = is_record || is_own_file(path);
        let is_code = !is_ours && !self.config.exclude.matches(path);
        // What is vendored is taken from before the change, so that a change cannot switch off its own check.
        let is_read = is_code
            && match self.before.vendored.has(path) {
                Some(is_vendored) => {
                    !is_vendored && (files::is_read(path) || files::is_read(file_name(path)))
                }
                None => files::is_read(path),
            };
        let is_document = is_code
            && !is_read
            && self.extras.documents
            && files::is_document(path)
            && !self.graph.is_beside_records(path);
        Role { is_record, is_code, is_read, is_document }
    }

    /// `None` if the file's contents cannot matter. A record may hold a waiver, which only the gate heeds.
    pub fn needs(&self, path: &str) -> Option<Role> {
        let role = self.role(path);
        let is_placed =
            || self.config.require_grounding.matches(path) || !self.graph.scopes_of(path).is_empty();
        let is_needed = role.is_read
            || role.is_document
            || (role.is_record && self.is_gate)
            || self.graph.forbidden().reaches_fixture(path)
            || (self.by_place && role.is_code && is_placed());
        is_needed.then_some(role)
    }

    /// `role` is what `needs` gave for the file's path.
    pub fn scan<'f>(&self, file: &FileVersions<'f>, role: Role) -> Result<Scan> {
        let old_role = if file.old_path == file.path { role } else { self.role(file.old_path) };
        let old = if role.is_read && !old_role.is_read { "" } else { file.old };
        let is_document = role.is_document;
        let must_be_grounded =
            self.by_place && role.is_code && self.config.require_grounding.matches(file.path);
        let is_wanted = |cited: &Cited<NodeId>| {
            must_be_grounded || !matches!(cited, Cited::Local(node) if !self.is_wanted(*node))
        };
        let rules = self.graph.forbidden();
        let side = |path, text: &'f str, Role { is_code, is_read, .. }| {
            let code = if self.is_gate { Code::parsed(path, text) } else { Code::lexed(path, text) };
            let is_code = is_code && !text.is_empty();
            let scopes = if is_code { self.graph.scopes_of(path) } else { Vec::new() };
            FileVersion {
                text,
                path,
                annotations: annotations::in_file(&code),
                is_document,
                citations: if (is_read || is_document) && !text.is_empty() {
                    let lacks = |node: &NodeId, part: &Part<'_>| {
                        self.extras.unknown_ids && self.graph.lacks_part(*node, part, path)
                    };
                    self.find(&code, |nodes| self.graph.representative(&nodes), &lacks, is_wanted)
                } else {
                    Vec::new()
                },
                forbidden: match is_code && self.is_gate && (is_read || rules.reaches_fixture(path)) {
                    true => Suspects::find(
                        rules,
                        &code,
                        scopes.iter().map(|scope| scope.record),
                        self.project.as_ref(),
                    ),
                    false => Suspects::default(),
                },
                scopes,
                is_read,
                code,
            }
        };
        let (mut new, mut old) = (side(file.path, file.new, role), side(file.old_path, old, old_role));
        let mut scan = Scan { path: file.path.to_owned(), ..Scan::default() };
        if !must_be_grounded && !self.may_matter(&new) && !self.may_matter(&old) {
            return Ok(scan);
        }

        // Marking a file as generated does not hide the change that marks it.
        if [old.text, new.text].iter().all(|text| text.is_empty() || files::says_generated(new.path, text)) {
            for side in [&mut old, &mut new] {
                (side.is_read, side.citations) = (false, Vec::new());
            }
        }

        let (removed, mut added) = changed_lines(old.text, new.text)?;
        for other in file.in_other_parents {
            added = added.shared_with(&changed_lines(other, new.text)?.1);
        }
        scan.waivers = new
            .annotations
            .waivers
            .iter()
            .map(|waiver| (waiver.clone(), added.contains(waiver.line)))
            .collect();
        self.line_hits(&old, &removed, &mut scan.lost, None)?;
        self.line_hits(&new, &added, &mut scan.gained, Some(&mut scan.existing))?;
        if let Some(first) = added.first() {
            let cites = must_be_grounded
                && !is_document
                && new
                    .citations
                    .iter()
                    .any(|citation| is_in(citation, &added) && self.is_a_grounding(citation, &new));
            let is_grounded = self.file_hits(&old, &new, &added, first, &mut scan.gained) || cites;
            scan.ungrounded = (must_be_grounded && !is_grounded).then_some(first);
        }
        if !scan.is_empty() && file.old_path == file.path && is_reformatted(&old.code, &new.code) {
            return Ok(Scan { path: scan.path, ..Scan::default() });
        }
        Ok(scan)
    }

    pub fn citations(&self, path: &str, text: &str) -> Vec<Citation<NodeId>> {
        self.find(
            &Code::lexed(path, text),
            |nodes| self.graph.representative(&nodes),
            &|_, _| false,
            |_| true,
        )
    }

    /// Each citation with all the records that it may mean.
    pub fn candidates(&self, code: &Code<'_>) -> Vec<Citation<Vec<NodeId>>> {
        self.find(code, |nodes| Some(nodes).filter(|nodes| !nodes.is_empty()), &|_, _| false, |_| true)
    }

    fn find<T>(
        &self,
        code: &Code<'_>,
        choose: impl Fn(Vec<NodeId>) -> Option<T>,
        lacks: &dyn Fn(&T, &Part<'_>) -> bool,
        is_wanted: impl Fn(&Cited<T>) -> bool,
    ) -> Vec<Citation<T>> {
        let resolve = |reference: &_| choose(self.graph.resolve(reference, code.path));
        let could_be_own = |reference: &_| self.extras.unknown_ids && self.graph.could_be_own(reference);
        Finder {
            resolve: &resolve,
            could_be_own: &could_be_own,
            lacks,
            is_other_repository: &|name| self.is_other_repository(name, code.path),
            is_other_project: &|name| self.is_other_project(name, code.path),
            has_sequences: self.graph.spellings().has_sequences,
            other_prefixes: &self.graph.spellings().other_prefixes,
        }
        .find(code, is_wanted)
    }

    /// Whether the citation meets `require_grounding`. A mention as history, a waiver with no reason and an
    /// unknown record do not say why the code is there.
    fn is_a_grounding(&self, citation: &Citation<NodeId>, side: &FileVersion<'_>) -> bool {
        let place = &citation.place;
        if side.annotations.covers(place) {
            return side
                .annotations
                .waivers
                .iter()
                .any(|waiver| waiver.line == place.line && !waiver.reason.is_empty());
        }
        match citation.cited {
            Cited::Local(node) => {
                self.graph.stale(node).is_none()
                    || !place.is_history(&side.code, advice::successor_keys(self.graph, node), false)
            }
            Cited::Foreign(ref id) => !matches!(
                self.target(&id.to_string(), side.path),
                Some(Target::Foreign(_) | Target::Unknown(_))
            ),
            Cited::Unknown(_) => false,
        }
    }

    /// Most files give no reason to work out which of their lines changed.
    fn may_matter(&self, side: &FileVersion<'_>) -> bool {
        !side.annotations.markers.is_empty()
            || !side.annotations.waivers.is_empty()
            || !side.citations.is_empty()
            || !side.forbidden.is_empty()
            || side.scopes.iter().any(|scope| self.by_place && (self.wanted)(scope.record))
    }

    /// `None` for a node that the scanner was not asked for.
    pub fn target(&self, id: &str, from: &str) -> Option<Target> {
        match (self.graph.representative(&self.graph.resolve_id(id, from)), ForeignId::parse(id)) {
            (Some(node), _) => self.is_wanted(node).then_some(Target::Node(node)),
            (None, Some(foreign)) if !self.graph.is_own(&foreign) => Some(Target::Foreign(foreign)),
            (None, _) => Some(Target::Unknown(id.to_owned())),
        }
    }

    /// The citations and the breaches of rules in `lines`.
    fn line_hits(
        &self,
        side: &FileVersion<'_>,
        lines: &Lines,
        hits: &mut Vec<Hit>,
        mut elsewhere: Option<&mut Vec<NodeId>>,
    ) -> Result<()> {
        let is_prose = side.is_document || files::is_agent_instructions(side.path);
        let kind = if side.is_document { HitKind::InDocument } else { HitKind::Via(Via::Citation) };
        let mut on_line: HashSet<Target> = HashSet::new();
        let mut line = 0;
        for citation in side.citations.iter().filter(|citation| !side.annotations.covers(&citation.place)) {
            let target = match &citation.cited {
                Cited::Local(node) => self.is_wanted(*node).then_some(Target::Node(*node)),
                Cited::Unknown(written) => Some(Target::Unknown(written.clone())),
                Cited::Foreign(id) => self
                    .target(&id.to_string(), side.path)
                    .filter(|target| !matches!(target, Target::Unknown(_))),
            };
            if std::mem::replace(&mut line, citation.place.line) != line {
                on_line.clear();
            }
            let Some(target) = target.filter(|target| on_line.insert(target.clone())) else { continue };
            if elsewhere.is_none() && !is_in(citation, lines) {
                continue;
            }
            let node = if let Target::Node(node) = target { Some(node) } else { None };
            let is_history = node.is_some_and(|node| {
                citation.place.is_history(&side.code, advice::successor_keys(self.graph, node), is_prose)
            });
            if is_in(citation, lines) {
                let hit = side.hit(target, kind, &citation.place, hits);
                hits.push(Hit { is_history, ..hit });
            } else if let Some(elsewhere) = &mut elsewhere {
                elsewhere.extend(
                    node.filter(|node| !is_history && !side.is_document && self.graph.stale(*node).is_some()),
                );
            }
        }
        let rules = self.graph.forbidden();
        for Breach { rule, place, identity } in side.forbidden.breaches(rules, &side.code, lines)? {
            let target = match &rules.get(rule).owner {
                Owner::Record { record, .. } => Target::Node(*record),
                Owner::Inherited(shared) => Target::Foreign(shared.id.clone()),
            };
            if side.is_read || (files::is_fixture(side.path) && rules.get(rule).names_a_fixture()) {
                let hit = side.hit(target, HitKind::Forbidden(rule), &place, hits);
                hits.push(Hit { fingerprint: identity.unwrap_or(hit.fingerprint), ..hit });
            }
        }
        Ok(())
    }

    /// The markers and the `governs` that cover the whole file. Returns whether there are any.
    fn file_hits(
        &self,
        old: &FileVersion<'_>,
        new: &FileVersion<'_>,
        added: &Lines,
        first: u32,
        hits: &mut Vec<Hit>,
    ) -> bool {
        let start = memchr::memchr_iter(b'\n', new.text.as_bytes())
            .map(|newline| newline + 1)
            .take(first as usize - 1)
            .last()
            .unwrap_or(0);
        let first_line = new.text[start..].split('\n').next().unwrap_or_default();
        let first_added = Cursor::new(new.text)
            .place(start + first_line.len() - first_line.trim_start().len()..start + first_line.len());

        let (old_markers, markers) = (old.markers(), new.markers());
        let old_ids: HashSet<Key> =
            old_markers.iter().flat_map(|marker| &marker.ids).map(|id| Key::of(id)).collect();
        let has_new_marker =
            markers.iter().flat_map(|marker| &marker.ids).any(|id| !old_ids.contains(&Key::of(id)));
        let kept = markers.iter().map(|marker| {
            (marker, if added.contains(marker.place.line) { &marker.place } else { &first_added })
        });
        let dropped = old_markers.iter().filter(|_| !has_new_marker).map(|marker| (marker, &first_added));
        let (kept, mut seen) = (kept.map(|marker| (marker, true)), HashSet::new());
        for ((marker, place), is_kept) in kept.chain(dropped.map(|marker| (marker, false))) {
            // Deleting a marker that names nothing is the fix for it.
            let counts = |target: &Target| is_kept || !matches!(target, Target::Unknown(_));
            for target in marker.ids.iter().filter_map(|id| self.target(id, new.path)).filter(counts) {
                if seen.insert(target.clone()) {
                    hits.push(new.hit(target, HitKind::Via(Via::Marker), place, hits));
                }
            }
        }

        let governing: Vec<NodeId> =
            new.scopes.iter().filter(|_| self.by_place).map(|scope| scope.record).collect();
        for record in governing.iter().filter(|record| (self.wanted)(**record)) {
            hits.push(new.hit(Target::Node(*record), HitKind::Via(Via::Governs), &first_added, hits));
        }
        !markers.is_empty() || !governing.is_empty()
    }
}

fn is_in(citation: &Citation<NodeId>, lines: &Lines) -> bool {
    lines.contains(citation.place.line) || (citation.wrapped && lines.contains(citation.place.line - 1))
}

/// One version of a file, and what was found in it.
struct FileVersion<'a> {
    path: &'a str,
    text: &'a str,
    code: Code<'a>,
    is_read: bool,
    is_document: bool,
    annotations: Annotations,
    citations: Vec<Citation<NodeId>>,
    scopes: Vec<&'a Scope>,
    forbidden: Suspects,
}

impl FileVersion<'_> {
    fn markers(&self) -> &[Marker] {
        if self.is_read { &self.annotations.markers } else { &[] }
    }

    fn hit(&self, target: Target, kind: HitKind, place: &Place, earlier: &[Hit]) -> Hit {
        let is_forbidden = |kind| matches!(kind, HitKind::Forbidden(_));
        let known = earlier
            .last()
            .filter(|hit| hit.line == place.line && is_forbidden(hit.kind) == is_forbidden(kind));
        let fingerprint = known
            .map_or_else(|| self.fingerprint(&place.line_span, is_forbidden(kind)), |hit| hit.fingerprint);
        let excerpt = (earlier.len() < MOST_EXCERPTS).then(|| Excerpt::of(self.text, place));
        Hit { target, kind, line: place.line, fingerprint, is_history: false, excerpt }
    }

    /// A hash of the line without its layout. With `is_code`, as for forbidden text, spaces inside strings are kept.
    fn fingerprint(&self, line: &Range<usize>, is_code: bool) -> u64 {
        let is_in_string = |at: usize| {
            self.code.around(at).is_some_and(|token| token.is_quoted() && token.whole.start >= line.start)
        };
        let written = self.text[line.clone()].trim_end().trim_end_matches([',', ';']).char_indices();
        let kept = written.filter(|(at, c)| !c.is_whitespace() || (is_code && is_in_string(line.start + at)));
        xxh3_64(kept.map(|(_, c)| if c == '\'' { '"' } else { c }).collect::<String>().as_bytes())
    }
}
