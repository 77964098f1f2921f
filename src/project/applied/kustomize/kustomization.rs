//! A kustomization, and what the paths in it lead to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::project::applied::{Input, Outline, Tree};

pub(in crate::project) const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
/// The fields that list files of objects, and other kustomizations.
pub(super) const INCLUDING: [&str; 3] = ["resources", "bases", "components"];
pub(super) const GENERATING: [&str; 2] = ["configMapGenerator", "secretGenerator"];

/// The fields that hold no path.
pub(super) const PLAIN_FIELDS: [&str; 15] = [
    "apiVersion",
    "kind",
    "metadata",
    "namespace",
    "namePrefix",
    "nameSuffix",
    "labels",
    "commonLabels",
    "commonAnnotations",
    "images",
    "imageTags",
    "replicas",
    "vars",
    "generatorOptions",
    "sortOptions",
];
const LIST_FIELDS: [&str; 17] = [
    "resources",
    "bases",
    "components",
    "configMapGenerator",
    "secretGenerator",
    "generators",
    "transformers",
    "validators",
    "configurations",
    "crds",
    "patches",
    "patchesStrategicMerge",
    "patchesJson6902",
    "replacements",
    "helmCharts",
    "helmChartInflationGenerator",
    "buildMetadata",
];

fn fields<'f>() -> impl Iterator<Item = &'f str> {
    PLAIN_FIELDS.into_iter().chain(LIST_FIELDS).chain(["openapi", "helmGlobals"])
}

#[derive(Clone)]
pub(crate) struct Kustomization {
    /// Where it is written.
    pub file: Arc<Input>,
    /// Its paths start here.
    pub folder: PathBuf,
    spec: Arc<Outline>,
    /// For a Flux Kustomization or an Argo CD Application, which name a folder: what that holds.
    unwritten: Option<Arc<[Target]>>,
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
        // Kustomize takes a field's name in any case.
        let respelled = |entry: &Outline| {
            entry.with_key(fields().find(|it| it.eq_ignore_ascii_case(&entry.key)).unwrap_or(&entry.key))
        };
        let spec = Arc::new(file.root().map_of(file.root().entries().iter().map(respelled).collect()));
        Some(Self { file, folder, spec, unwritten: None })
    }

    /// One that applies `spec`, which is written in `file`, to `resources`.
    pub fn around(resources: Vec<Target>, folder: PathBuf, file: Arc<Input>, spec: Outline) -> Self {
        Self { file, folder, spec: Arc::new(spec), unwritten: Some(resources.into()) }
    }

    /// Argo CD and Flux write `fields` into it, so it loses its own prefix, suffix and images of the same names.
    pub fn giving_way_to(self, fields: &[Outline]) -> Self {
        let given = |key: &str| fields.iter().find(|field| field.key == key && !field.is_blank());
        let kept = |own: &Outline| match (&*own.key, given(&own.key)) {
            ("namePrefix" | "nameSuffix", Some(_)) => None,
            ("images", Some(images)) => {
                let mut own = own.clone();
                own.children
                    .retain(|old| images.items().iter().all(|new| new.get("name").text != old.get("name").text));
                Some(own)
            }
            _ => Some(own.clone()),
        };
        let spec = Arc::new(self.spec.map_of(self.spec.entries().iter().filter_map(kept).collect()));
        Self { spec, ..self }
    }

    pub fn spec(&self) -> &Outline {
        &self.spec
    }

    /// It is the file in its folder, and not made from some other object.
    pub fn is_file(&self) -> bool {
        self.unwritten.is_none()
    }

    /// The first field that Kustomize would refuse.
    pub(super) fn bad_field(&self) -> Option<&Outline> {
        let is_list = |entry: &Outline| entry.is_blank() || !entry.items().is_empty();
        let is_bad =
            |it: &&Outline| !fields().any(|key| key == it.key) || (LIST_FIELDS.contains(&&*it.key) && !is_list(it));
        self.spec.entries().iter().find(is_bad).filter(|_field| self.is_file())
    }

    /// It changes the objects of whatever includes it, and is nothing by itself.
    pub fn is_component(&self) -> bool {
        self.spec().get("kind").text == "Component"
    }

    pub(super) fn unwritten_resources(&self) -> &[Target] {
        self.unwritten.as_deref().unwrap_or_default()
    }

    pub fn target(&self, tree: &Tree<'_>, written: &str) -> Target {
        if let Some(inner) = self.inner(tree, written) {
            Target::Kustomization(inner)
        } else if let Some(file) = self.own_file(tree, written) {
            Target::File(file)
        } else if written.contains("://") || written.contains('@') || written.starts_with("github.com") {
            Target::Remote
        } else {
            Target::Missing
        }
    }

    /// One outside the repository is not read, for the reason that a file there is not.
    fn inner(&self, tree: &Tree<'_>, written: &str) -> Option<Self> {
        Self::in_folder(tree, &self.folder.join(written))
            .filter(|inner| !tree.has_git || inner.folder.starts_with(&tree.root))
    }

    pub(super) fn own_file(&self, tree: &Tree<'_>, written: &str) -> Option<Arc<Input>> {
        tree.file(&self.folder, Path::new(written))
    }

    /// The kustomizations that it lists.
    pub fn included(&self, tree: &Tree<'_>) -> Vec<Self> {
        let written =
            INCLUDING.iter().chain(&["transformers", "generators"]).flat_map(|key| self.spec().get(key).items());
        let mut found: Vec<_> = written.filter_map(|path| self.inner(tree, path.filled()?)).collect();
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
