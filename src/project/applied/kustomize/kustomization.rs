//! A kustomization, and what the paths in it lead to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::project::applied::{Input, Outline, Tree};

pub(in crate::project) const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
/// The fields that list files of objects, and other kustomizations.
pub(super) const INCLUDING: [&str; 3] = ["resources", "bases", "components"];
pub(super) const GENERATING: [&str; 2] = ["configMapGenerator", "secretGenerator"];

#[derive(Clone)]
pub(crate) struct Kustomization {
    /// Where it is written.
    pub file: Arc<Input>,
    /// Its paths start here.
    pub folder: PathBuf,
    /// For a Flux Kustomization or an Argo CD Application: its fields, as a kustomization has them.
    made: Option<Arc<Made>>,
}

struct Made {
    spec: Outline,
    resources: Vec<Target>,
}

#[derive(Clone)]
pub(crate) enum Target {
    File(Arc<Input>),
    Kustomization(Kustomization),
    /// An address, which only the network could supply.
    Remote,
    Missing,
}

impl Kustomization {
    pub fn in_folder(tree: &Tree<'_>, folder: &Path) -> Option<Self> {
        let folder = tree.folder(folder)?;
        let file = FILE_NAMES.iter().find_map(|name| tree.file(&folder, Path::new(name)))?;
        Some(Self { file, folder, made: None })
    }

    /// One that applies `spec`, which is written in `file`, to `resources`.
    pub fn around(resources: Vec<Target>, folder: PathBuf, file: Arc<Input>, spec: Outline) -> Self {
        Self { file, folder, made: Some(Arc::new(Made { spec, resources })) }
    }

    pub fn spec(&self) -> &Outline {
        self.made.as_ref().map_or_else(|| self.file.root(), |made| &made.spec)
    }

    /// It is the file in its folder, and not made from some other object.
    pub fn is_file(&self) -> bool {
        self.made.is_none()
    }

    /// It changes the objects of whatever includes it, and is nothing by itself.
    pub fn is_component(&self) -> bool {
        self.spec().get("kind").text == "Component"
    }

    pub(super) fn unwritten_resources(&self) -> &[Target] {
        self.made.as_ref().map_or(&[], |made| &made.resources)
    }

    pub fn target(&self, tree: &Tree<'_>, written: &str) -> Target {
        if let Some(inner) = Self::in_folder(tree, &self.folder.join(written)) {
            Target::Kustomization(inner)
        } else if let Some(file) = self.own_file(tree, written) {
            Target::File(file)
        } else if written.contains("://") || written.contains('@') || written.starts_with("github.com") {
            Target::Remote
        } else {
            Target::Missing
        }
    }

    pub(super) fn own_file(&self, tree: &Tree<'_>, written: &str) -> Option<Arc<Input>> {
        tree.file(&self.folder, Path::new(written))
    }

    /// The kustomizations that it lists.
    pub fn included(&self, tree: &Tree<'_>) -> Vec<Self> {
        let written =
            INCLUDING.iter().chain(&["transformers", "generators"]).flat_map(|key| self.spec().get(key).items());
        let mut found: Vec<_> =
            written.filter_map(|path| Self::in_folder(tree, &self.folder.join(path.filled()?))).collect();
        for resource in self.unwritten_resources() {
            if let Target::Kustomization(inner) = resource {
                found.push(inner.clone());
            }
        }
        found
    }

    /// Itself and all that it includes, each once, and each after what it includes.
    pub(super) fn with_included(&self, tree: &Tree<'_>) -> Vec<Self> {
        let (mut seen, mut ordered) = (std::collections::HashSet::new(), Vec::new());
        let mut stack = vec![(self.clone(), false)];
        while let Some((next, is_ready)) = stack.pop() {
            if is_ready {
                ordered.push(next);
            } else if !next.is_file() || seen.insert(next.folder.clone()) {
                let included = next.included(tree);
                stack.push((next, true));
                stack.extend(included.into_iter().rev().map(|inner| (inner, false)));
            }
        }
        ordered
    }
}
