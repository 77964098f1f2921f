//! What will be applied: renders a project's charts and overlays, and says which files are judged through them.

mod gitops;
mod helm;
mod kustomize;
mod outline;
mod releases;
mod render;
mod survey;
mod tools;
mod tree;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use outline::Outline;
pub(crate) use render::{Gap, Origin, Place, Render, Trust, Wanted};
pub use tools::{Failed, Job, LARGEST_RENDER, LONGEST_RENDER, Program, Tools};
pub(crate) use tools::{RENDER_WEIGHT, map};
pub(crate) use tree::{Input, Tree};

use super::{Project, SetupError};
use crate::kube::KubernetesVersion;
use crate::policy::Config;
use gitops::Repository;
use helm::{Chart, Release};
use kustomize::Overlay;
use render::Maker;
use survey::{Charts, Survey};

/// A chart may print Applications for other charts, and so on.
const MOST_LEVELS: usize = 4;

/// What the user has asked for.
#[derive(Clone, Copy, Default)]
pub struct Rendering<'r> {
    /// The files and folders to check.
    pub paths: &'r [PathBuf],
    /// With these or `set`, each chart is rendered once, as `helm` would with the same flags.
    pub values: &'r [PathBuf],
    pub set: &'r [String],
}

/// What a file is to the renders. Of two, the later holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    /// Part of a chart, which no render has used.
    UnusedTemplate,
    /// Part of a kustomization that was not rendered, and no whole object.
    UnusedPatch,
    /// Whole objects, listed by a kustomization that was not rendered and would not change them.
    Listed,
    /// The same, but the kustomization may change them.
    Unpatched,
    /// It is judged through a render.
    Rendered,
}

impl Standing {
    pub fn is_checked_alone(self) -> bool {
        matches!(self, Self::Listed | Self::Unpatched)
    }
}

pub struct Applied<'a> {
    pub(crate) tree: Tree<'a>,
    pub(crate) renders: Vec<Arc<Render>>,
    pub(crate) gaps: Vec<Gap>,
    /// A file that has none is checked as it stands.
    standings: HashMap<PathBuf, Standing>,
    has_charts: bool,
}

/// What the engine knows that the renders need.
pub(crate) struct Target<'t> {
    pub config: &'t Config,
    pub version: KubernetesVersion,
    pub namespace: Option<&'t str>,
}

impl<'a> Applied<'a> {
    pub(crate) fn of(
        tools: &'a dyn Tools,
        project: &'a Project,
        asked: &Rendering<'_>,
        target: &Target<'_>,
    ) -> Result<Self, SetupError> {
        let tree = Tree::new(tools, project, asked.paths);
        let survey = Survey::of(&tree, asked.paths);
        let mut applied =
            Self { tree, renders: Vec::new(), gaps: Vec::new(), standings: HashMap::new(), has_charts: false };
        let charts = Charts::default();
        let mut found = Found { tree: &applied.tree, renders: Vec::new(), gaps: Vec::new(), standings: HashMap::new() };
        if applied.tree.given.iter().all(|(_, file)| !file.is_discovered) {
            return Ok(applied);
        }
        let repository = Repository::new(found.tree, &charts, &survey.gitops);
        found.add_overlays(&survey, &repository);

        let is_selected = |chart: &Arc<Chart>| found.tree.has_selected_in(chart.file().folder());
        let selected: Vec<_> =
            survey.charts.iter().filter_map(|it| charts.at(found.tree, it)).filter(is_selected).collect();
        selected.iter().for_each(|chart| found.set_aside(chart));
        let installable = || selected.iter().filter(|chart| !chart.is_library());
        if asked.values.is_empty() && asked.set.is_empty() {
            let mut releases: Vec<_> = installable().flat_map(|chart| releases::examples(found.tree, chart)).collect();
            if let Some(file) = &project.config {
                releases.extend(releases::configured(found.tree, &charts, file, target.config)?);
            }
            let as_written =
                survey.gitops.iter().filter(|file| found.standings.get(&file.path) != Some(&Standing::Rendered));
            releases.extend(as_written.flat_map(|file| repository.releases(file)));
            found.add_releases(releases, Some(&repository), target);
        } else {
            let chosen = installable().map(|chart| releases::chosen(found.tree, chart, asked.values, asked.set));
            found.add_releases(chosen.collect::<Result<_, _>>()?, None, target);
        }
        let Found { renders, gaps, standings, .. } = found;
        (applied.renders, applied.gaps, applied.standings) = (renders, gaps, standings);
        applied.has_charts = installable().next().is_some();
        Ok(applied)
    }

    /// Whether there is a chart that values could be meant for.
    pub fn has_charts(&self) -> bool {
        self.has_charts
    }

    /// Every file is checked as it stands.
    pub(crate) fn is_plain(&self) -> bool {
        self.standings.is_empty()
    }

    /// A file that the user has named is about to be applied as it is.
    pub(crate) fn standing(&self, path: &Path) -> Option<Standing> {
        if self.tree.is_selected(path) { self.standings.get(path).copied() } else { None }
    }
}

/// The renders so far.
struct Found<'f> {
    tree: &'f Tree<'f>,
    renders: Vec<Arc<Render>>,
    gaps: Vec<Gap>,
    standings: HashMap<PathBuf, Standing>,
}

impl Found<'_> {
    fn raise(&mut self, file: &Input, standing: Standing) {
        let known = self.standings.entry(file.path.clone()).or_insert(standing);
        *known = standing.max(*known);
    }

    /// Those that Argo CD or Flux applies, and those that nothing includes.
    fn add_overlays(&mut self, survey: &Survey, repository: &Repository<'_>) {
        let tree = self.tree;
        let mut overlays = repository.overlays(&survey.gitops);
        let including = survey.kustomizations.iter().chain(overlays.iter().map(|overlay| &overlay.root));
        let mut taken: HashSet<_> = including.flat_map(|it| it.included(tree)).map(|it| it.folder).collect();
        let mut is_first = HashSet::new();
        overlays.retain(|overlay| !overlay.root.is_file() || is_first.insert(overlay.root.folder.clone()));
        taken.extend(is_first);
        let roots = survey.kustomizations.iter().filter(|it| !taken.contains(&it.folder));
        overlays.extend(roots.map(|root| Overlay::new(tree, root.clone(), tree.name(&root.folder))));
        // Those that include each other are left. The render of one will say so.
        let mut reached: HashSet<_> = overlays.iter().flat_map(Overlay::inputs).map(|it| it.path.clone()).collect();
        for root in &survey.kustomizations {
            if !reached.contains(&root.file.path) {
                let overlay = Overlay::new(tree, root.clone(), tree.name(&root.folder));
                reached.extend(overlay.inputs().map(|it| it.path.clone()));
                overlays.push(overlay);
            }
        }
        overlays.retain(|overlay| overlay.inputs().chain([&overlay.root.file]).any(|it| tree.is_selected(&it.path)));
        for overlay in &overlays {
            overlay.inputs().for_each(|input| self.raise(input, Standing::UnusedPatch));
            let standing = if overlay.changes_objects() { Standing::Unpatched } else { Standing::Listed };
            overlay.resources().iter().for_each(|input| self.raise(input, standing));
        }
        overlays.retain(|overlay| !overlay.root.is_component());
        for (render, gaps) in map(tree.tools, &overlays, RENDER_WEIGHT, |_, overlay| overlay.render(tree)) {
            self.add(render, gaps);
        }
    }

    /// Until a render shows otherwise, nothing comes of a chart's templates.
    fn set_aside(&mut self, chart: &Chart) {
        for part in &chart.parts {
            // One with no action in it is a whole manifest.
            let templates = part.templates.iter().map(|template| &template.input).filter(|it| it.text().contains("{{"));
            templates
                .chain(&part.defaults)
                .chain([&part.file])
                .for_each(|file| self.raise(file, Standing::UnusedTemplate));
        }
    }

    /// With a `repository`, also those that the objects in any render ask for.
    fn add_releases(&mut self, mut releases: Vec<Release>, repository: Option<&Repository<'_>>, target: &Target<'_>) {
        let (tree, mut seen) = (self.tree, 0);
        for _ in 0..MOST_LEVELS {
            for parent in self.renders[seen..].iter().filter(|render| gitops::may_be_in(&render.output.bytes)) {
                let asked = repository.into_iter().flat_map(|repository| repository.releases(&parent.output));
                releases.extend(asked.map(|release| release.asked_for_by(parent)));
            }
            seen = self.renders.len();
            releases.retain(|release| release.concerns_selection(tree));
            releases.iter().for_each(|release| self.set_aside(&release.chart));
            for (render, gaps) in map(tree.tools, &releases, RENDER_WEIGHT, |_, release| release.render(tree, target)) {
                self.add(render, gaps);
            }
            releases.clear();
        }
    }

    fn add(&mut self, render: Option<Render>, gaps: Vec<Gap>) {
        self.gaps.extend(gaps);
        let Some(render) = render else { return };
        let used = match &render.made_by {
            Maker::Helm(rendered) => rendered.files_used(&render.output),
            Maker::Kustomize(rendered) => rendered.files_used(),
        };
        used.iter().for_each(|file| self.raise(file, Standing::Rendered));
        self.renders.push(Arc::new(render));
    }
}
