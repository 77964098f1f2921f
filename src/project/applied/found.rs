//! Renders in rounds, since what one render prints may ask for further ones.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::gitops::{self, Holder, Repository};
use super::helm::{Chart, Release};
use super::kustomize::Overlay;
use super::render::Maker;
use super::survey::Survey;
use super::{Gap, Input, RENDER_WEIGHT, Render, Standing, Target, Tree, Trust, map};

const MOST_ROUNDS: usize = 8;

/// The renders so far.
pub(super) struct Found<'f> {
    tree: &'f Tree<'f>,
    /// Those that have a file to be checked in them.
    pub checked: Vec<Arc<Render>>,
    /// Those that may hold an object of Argo CD or Flux.
    asking: Vec<Arc<Render>>,
    /// How many of `asking` have been read for each.
    read_for_overlays: usize,
    read_for_releases: usize,
    /// The files whose objects ask for something that is to be checked.
    leading: HashSet<PathBuf>,
    /// The overlays that were given to `kustomize`, and their files.
    tried: HashSet<(PathBuf, String, Option<String>)>,
    reached: HashSet<PathBuf>,
    pub gaps: Vec<Gap>,
    pub standings: HashMap<PathBuf, Standing>,
}

impl<'f> Found<'f> {
    pub fn new(tree: &'f Tree<'f>) -> Self {
        Self {
            tree,
            checked: Vec::new(),
            asking: Vec::new(),
            read_for_overlays: 0,
            read_for_releases: 0,
            leading: HashSet::new(),
            tried: HashSet::new(),
            reached: HashSet::new(),
            gaps: Vec::new(),
            standings: HashMap::new(),
        }
    }

    fn raise(&mut self, file: &Input, standing: Standing) {
        let known = self.standings.entry(file.path.clone()).or_insert(standing);
        *known = standing.max(*known);
    }

    /// Those of `files` whose objects are in no render.
    pub fn unrendered<'u>(&self, files: &'u [Arc<Input>]) -> impl Iterator<Item = Holder<'u>> {
        files.iter().filter_map(|file| match self.standings.get(&file.path) {
            Some(Standing::Rendered | Standing::UnusedPatch) => None,
            Some(Standing::Unpatched) => Some(Holder::File(file, Trust::Partial)),
            _ => Some(Holder::File(file, Trust::Release)),
        })
    }

    /// Those that hold objects of Argo CD or Flux, and those that these apply. Such an object is read after the overlay
    /// that lists it, which may patch it.
    pub fn add_gitops_overlays(&mut self, survey: &Survey, repository: &Repository<'_>) {
        let as_written = |file| Holder::File(file, Trust::Release);
        let written: Vec<_> = survey.gitops.iter().flat_map(|file| repository.overlays(as_written(file))).collect();
        let mut round = roots(self.tree, survey, paths_in(&written));
        self.leading = leading_to_selection(self.tree, survey, repository, &written);
        for overlay in round.iter().chain(&written) {
            if self.matters(overlay) {
                self.set_aside_overlay(overlay);
            }
        }
        // Flux applies its own folder, so some objects are listed by nothing but what they ask for.
        let listed = paths_in(round.iter().chain(&written));
        let starts = |it: &Overlay| {
            let mut own = it.resources().iter();
            it.asker.as_ref().is_none_or(|by| !listed.contains(&by.file) || own.any(|file| file.path == by.file))
        };
        let holders: HashSet<_> = survey.gitops.iter().map(|file| &file.path).collect();
        round.retain(|it| it.resources().iter().any(|file| holders.contains(&file.path)));
        round.extend(written.into_iter().filter(starts));
        self.add_overlays(round, survey, repository);
    }

    /// Those that a chart's objects apply. Then those that nothing includes or applies, as they are.
    pub fn add_other_overlays(&mut self, survey: &Survey, repository: &Repository<'_>) {
        self.add_overlays(Vec::new(), survey, repository);
        self.add_overlays(roots(self.tree, survey, self.reached.clone()), survey, repository);
    }

    /// Also those that the objects in any render ask for.
    fn add_overlays(&mut self, mut round: Vec<Overlay>, survey: &Survey, repository: &Repository<'_>) {
        let tree = self.tree;
        for _ in 0..MOST_ROUNDS {
            let unread = &self.asking[std::mem::replace(&mut self.read_for_overlays, self.asking.len())..];
            round.extend(unread.iter().flat_map(|it| repository.overlays(Holder::Render(it))));
            round.retain(|it| self.is_new(it));
            if round.is_empty() {
                // The objects that an overlay lists which could not be rendered.
                round = self.unrendered(&survey.gitops).flat_map(|file| repository.overlays(file)).collect();
                round.retain(|it| self.is_new(it));
            }
            if round.is_empty() {
                return;
            }
            self.reached.extend(paths_in(&round));
            round.iter().for_each(|overlay| self.set_aside_overlay(overlay));
            let outcomes = map(tree.tools, &round, RENDER_WEIGHT, |_, it| it.render(tree));
            round.drain(..).zip(outcomes).for_each(|(overlay, outcome)| self.add(outcome, is_checked(tree, &overlay)));
        }
    }

    fn matters(&self, overlay: &Overlay) -> bool {
        is_checked(self.tree, overlay) || overlay.resources().iter().any(|file| self.leading.contains(&file.path))
    }

    fn is_new(&mut self, overlay: &Overlay) -> bool {
        self.matters(overlay) && !overlay.root.is_component() && self.tried.insert(overlay.identity())
    }

    fn set_aside_overlay(&mut self, overlay: &Overlay) {
        overlay.inputs().for_each(|input| self.raise(input, Standing::UnusedPatch));
        let standing = if overlay.changes_objects() { Standing::Unpatched } else { Standing::Listed };
        overlay.resources().iter().for_each(|input| self.raise(input, standing));
    }

    /// Until a render shows otherwise, nothing comes of a chart's templates.
    pub fn set_aside(&mut self, chart: &Chart) {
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
    pub fn add_releases(&mut self, mut round: Vec<Release>, repository: Option<&Repository<'_>>, target: &Target<'_>) {
        let (tree, mut seen) = (self.tree, HashSet::new());
        for _ in 0..MOST_ROUNDS {
            for parent in &self.asking[std::mem::replace(&mut self.read_for_releases, self.asking.len())..] {
                round.extend(repository.into_iter().flat_map(|it| it.releases(Holder::Render(parent))));
            }
            round.retain(|release| release.concerns_selection(tree) && seen.insert(release.identity()));
            round.iter().for_each(|release| self.set_aside(&release.chart));
            for outcome in map(tree.tools, &round, RENDER_WEIGHT, |_, release| release.render(tree, target)) {
                self.add(outcome, true);
            }
            round.clear();
        }
    }

    fn add(&mut self, (render, gaps): (Option<Render>, Vec<Gap>), is_checked: bool) {
        if is_checked {
            self.gaps.extend(gaps);
        }
        let Some(render) = render.map(Arc::new) else { return };
        let used = match &render.made_by {
            Maker::Helm(rendered) => rendered.files_used(&render.output),
            Maker::Kustomize(rendered) => rendered.files_used(),
        };
        used.iter().for_each(|file| self.raise(file, Standing::Rendered));
        if gitops::may_be_in(&render.output.bytes) {
            self.asking.push(Arc::clone(&render));
        }
        if is_checked && !render.output.text().trim().is_empty() {
            self.checked.push(render);
        }
    }
}

fn is_checked(tree: &Tree<'_>, overlay: &Overlay) -> bool {
    overlay.asker.as_ref().is_some_and(|it| it.is_selected) || overlay.inputs().any(|it| tree.is_selected(&it.path))
}

fn paths_in<'o>(overlays: impl IntoIterator<Item = &'o Overlay>) -> HashSet<PathBuf> {
    overlays.into_iter().flat_map(Overlay::inputs).map(|file| file.path.clone()).collect()
}

/// The kustomizations that no other includes, less those that are `reached` already.
fn roots(tree: &Tree<'_>, survey: &Survey, mut reached: HashSet<PathBuf>) -> Vec<Overlay> {
    let included: HashSet<_> =
        survey.kustomizations.iter().flat_map(|it| it.included(tree)).map(|it| it.folder).collect();
    let (inner, outer): (Vec<_>, Vec<_>) = survey.kustomizations.iter().partition(|it| included.contains(&it.folder));
    let mut roots = Vec::new();
    // Of the inner ones, only those that include each other are left. The render of one will say so.
    for root in outer.into_iter().chain(inner) {
        if !reached.contains(&root.file.path) {
            let overlay = Overlay::new(tree, root.clone(), tree.name(&root.folder));
            reached.extend(paths_in([&overlay]));
            roots.push(overlay);
        }
    }
    roots
}

/// The files whose objects ask for something that is to be checked, at any remove.
fn leading_to_selection(
    tree: &Tree<'_>,
    survey: &Survey,
    repository: &Repository<'_>,
    written: &[Overlay],
) -> HashSet<PathBuf> {
    let asks = |file: &&Arc<Input>| {
        repository.releases(Holder::File(file, Trust::Release)).iter().any(|it| it.concerns_selection(tree))
    };
    let mut leading: HashSet<_> = survey.gitops.iter().filter(asks).map(|file| file.path.clone()).collect();
    for _ in 0..MOST_ROUNDS {
        let matters =
            |it: &&Overlay| is_checked(tree, it) || it.resources().iter().any(|file| leading.contains(&file.path));
        let askers: Vec<_> =
            written.iter().filter(matters).filter_map(|it| Some(it.asker.as_ref()?.file.clone())).collect();
        leading.extend(askers);
    }
    leading
}
