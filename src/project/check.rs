//! Runs the gate on a change.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::comparison::{Comparison, Scope};
use super::loader::{self, Loader, Ready};
use super::{Project, breakage, grounded};
use crate::config;
use crate::error::Result;
use crate::gate::baseline::{self, Baseline};
use crate::gate::{self, Case, Finding, Judgement, Message};
use crate::graph::Graph;
use crate::report::{Outcome, Receipt};
use crate::rule::Rule;
use crate::sources::id::ForeignId;
use crate::sources::record::Found;

#[derive(Clone, Debug)]
pub struct Request {
    pub scope: Scope,
    /// Besides the commits' own: a pull request's body, or `CAVDAX_ALLOW`.
    pub messages: Vec<Message>,
    /// The branch that the change is bound for, if it is known and may not be the default one.
    pub target_branch: Option<String>,
    pub strict: bool,
    pub ignore_baseline: bool,
}

impl Request {
    pub fn new(scope: Scope) -> Self {
        Self { scope, messages: Vec::new(), target_branch: None, strict: false, ignore_baseline: false }
    }
}

impl Project {
    pub fn check(&self, request: &Request) -> Result<Outcome> {
        let mut comparisons = self.comparisons(&request.scope)?.into_iter();
        let mut outcome =
            comparisons.next().map(|first| self.judge(first, request)).transpose()?.unwrap_or_default();
        // A merge brings only what is new to every parent.
        for comparison in comparisons {
            let other = self.judge(comparison, request)?;
            let shared: HashSet<_> =
                other.findings.iter().map(|finding| (finding.identity(), finding.severity)).collect();
            outcome.findings.retain(|finding| shared.contains(&(finding.identity(), finding.severity)));
            outcome.invalidated.retain(|id| other.invalidated.contains(id));
        }
        Ok(outcome)
    }

    fn judge(&self, mut comparison: Comparison<'_>, request: &Request) -> Result<Outcome> {
        comparison.messages.extend(request.messages.iter().cloned());
        let ready = comparison.ready.take();
        let Comparison { before, after, .. } = &comparison;
        let is_same = before.files.same_as(&after.files) && before.history.notable == after.history.notable;
        let (mut loader, found, graph) = match ready.filter(|_| is_same) {
            Some(Ready { loader, found, graph }) => (loader, found, Some(graph)),
            None => {
                // A change may mend a broken configuration, but may not bring one.
                let own_config = after.config()?;
                let loader = Loader::new(
                    self,
                    comparison
                        .settings
                        .as_ref()
                        .unwrap_or(before)
                        .config()
                        .ok()
                        .flatten()
                        .or(own_config)
                        .unwrap_or_default(),
                    Arc::clone(&comparison.memo),
                );
                let found = loader.records(after)?;
                (loader, found, None)
            }
        };
        let earlier = (!is_same).then(|| loader.readable_records(&before.files));
        loader.store(comparison.cache);

        let asks_for_own =
            self.network.remote.is_some() && self.is_bound_for_default_branch(request, &loader.config)?;
        let build = |loader: &mut Loader<'_>, named: BTreeSet<ForeignId>| {
            loader.consult(
                &std::iter::once(&found).chain(&earlier).collect::<Vec<_>>(),
                named.into_iter(),
                asks_for_own,
            )?;
            loader.graph(after, &found)
        };
        let mut graph = graph.map_or_else(|| build(&mut loader, BTreeSet::new()), Ok)?;
        let mut judgement = run_gate(&loader, &comparison, &graph, (earlier.as_ref(), &found), request)?;
        if !judgement.wanted.is_empty() {
            graph = build(&mut loader, judgement.wanted)?;
            judgement = run_gate(&loader, &comparison, &graph, (earlier.as_ref(), &found), request)?;
        }

        let shown = judgement.findings.iter().filter_map(|finding| finding.node);
        breakage::explain(
            &loader,
            after,
            &graph,
            shown,
            !matches!(request.scope, Scope::Staged { .. } | Scope::Edit { .. }),
        )?;
        self.list_invalidated_code(&loader, &comparison, &graph, &mut judgement.findings)?;
        Ok(Outcome {
            receipt: Receipt {
                files: judgement.files,
                records: graph.records.len(),
                commits: after.history.len(),
                baselined: judgement.baselined,
            },
            invalidated: graph.ids(&judgement.invalidated),
            findings: judgement.findings,
            graph: Arc::new(graph),
        })
    }

    /// What the server holds is the default branch's word, and does not bind a release branch.
    fn is_bound_for_default_branch(&self, request: &Request, config: &config::Config) -> Result<bool> {
        let Some(default) = self.repo.default_branch()? else { return Ok(true) };
        let named = match &request.scope {
            Scope::Range { base, .. } => self.repo.branch_named(base)?,
            _ => None,
        };
        let configured =
            config.base.as_deref().map(|base| self.repo.branch_named(base)).transpose()?.flatten();
        let branch = request.target_branch.clone().or(named).or(configured);
        Ok(branch.is_none_or(|branch| branch == default.name))
    }

    fn list_invalidated_code(
        &self,
        loader: &Loader<'_>,
        comparison: &Comparison<'_>,
        graph: &Graph,
        findings: &mut [Finding],
    ) -> Result<()> {
        let mut warnings: Vec<&mut Finding> =
            findings.iter_mut().filter(|finding| finding.rule == Rule::Invalidates).collect();
        if warnings.is_empty() {
            return Ok(());
        }
        let cause =
            |finding: &Finding| finding.node.and_then(|node| graph.stale(node)).map(|stale| stale.cause);
        let nodes: Vec<_> = warnings
            .iter()
            .flat_map(|finding| finding.affected.iter().copied().chain(cause(finding)))
            .collect();
        let sites = grounded::sites(loader, &comparison.after, graph, &self.repo.tracked()?, &nodes)?;
        for (node, site) in sites {
            let fell_by = graph.stale(node).map(|stale| stale.cause);
            warnings
                .iter_mut()
                .filter(|finding| cause(finding) == fell_by)
                .for_each(|finding| finding.code.push(site.clone()));
        }
        Ok(())
    }
}

fn run_gate(
    loader: &Loader<'_>,
    comparison: &Comparison<'_>,
    graph: &Graph,
    (earlier, found): (Option<&Found>, &Found),
    request: &Request,
) -> Result<Judgement> {
    let Comparison { before, after, .. } = comparison;
    loader::require_readable(graph)?;
    let earlier_graph = earlier.map(|earlier| loader.local_graph(before, earlier)).transpose()?;
    let local_after = earlier
        .filter(|_| !loader.published.records.is_empty())
        .map(|_| loader.local_graph(after, found))
        .transpose()?;

    let (own_baseline, earlier_baseline) = match request.ignore_baseline {
        true => (None, None),
        false => (after.baseline()?, before.baseline().ok().flatten()),
    };
    let mut edited_settings = Vec::new();
    match (before.text(config::FILE)?, after.text(config::FILE)?) {
        (None, Some(_)) => edited_settings.push((config::FILE, "adds")),
        (earlier, own) if earlier != own => edited_settings.push((config::FILE, "edits")),
        _ => {}
    }
    if own_baseline
        .as_ref()
        .is_some_and(|own| own.accepts_more_than(earlier_baseline.as_ref().unwrap_or(&Baseline::default())))
    {
        edited_settings.push((baseline::FILE, "accepts more debt in"));
    }

    gate::check(&Case {
        before: earlier_graph.as_ref().unwrap_or(graph),
        after: graph,
        local_after: local_after.as_ref().unwrap_or(graph),
        rebuild: &|records, settled| loader.graph_of(after, records, &loader.published, settled),
        scan: &|scanner| grounded::scan(&loader.project.repo, &comparison.changes, scanner),
        messages: &comparison.messages,
        config: &loader.config,
        baseline: &earlier_baseline.unwrap_or_default(),
        edited_settings,
        squashable: &comparison.squashable,
        whole_tree: matches!(request.scope, Scope::All),
        lacks_base: comparison.lacks_base,
        has_server: loader.project.network.remote.is_some(),
        shallow: loader.project.repo.shallow,
        strict: request.strict,
    })
}
