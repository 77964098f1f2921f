//! The copy of a kustomization that `kustomize` is given.
//!
//! Every path in it is one of ours, so nothing can lead to the network, to a plugin or out of the folder. What cannot be
//! copied is left out, and noted.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::kustomization::{GENERATING, INCLUDING, Kustomization, PLAIN_FIELDS, Target};
use crate::diagnostic::Span;
use crate::diagnostic::words::quote;
use crate::project::applied::{Gap, Input, Outline, Tree};

/// All that a transformer may have. None holds a path, or further objects that could.
const TRANSFORMER_FIELDS: [&str; 18] = [
    "apiVersion",
    "kind",
    "metadata",
    "fieldSpecs",
    "labels",
    "annotations",
    "prefix",
    "suffix",
    "replica",
    "imageTag",
    "patch",
    "patches",
    "jsonOp",
    "target",
    "options",
    "replacements",
    "unsetOnly",
    "setRoleBindingSubjects",
];
const REPLACEMENT_FIELDS: [&str; 3] = ["source", "sourceValue", "targets"];

pub(super) const FILE_PREFIX: &str = "../file-";
pub(super) const FOLDER_PREFIX: &str = "kustomization-";

/// A patch, and the `target` that selects its objects.
pub(super) struct Patch {
    pub input: Arc<Input>,
    pub document: Outline,
    pub target: Outline,
    /// The kustomization that lists it.
    pub owner: Kustomization,
}

#[derive(Default)]
pub(super) struct Copy {
    /// Each after what it includes. The copy of one lies in the folder with its position.
    pub kustomizations: Vec<Kustomization>,
    /// The copy of one is the file with its position.
    pub inputs: Vec<Arc<Input>>,
    pub resources: Vec<Arc<Input>>,
    /// In the order in which they are applied.
    pub patches: Vec<Patch>,
    pub files: Vec<(PathBuf, Arc<[u8]>)>,
    pub gaps: Vec<Gap>,
    /// What was left out could have changed the objects that are there.
    pub is_partial: bool,
    pub lacks_crds: bool,
}

impl Copy {
    pub fn of(tree: &Tree<'_>, root: &Kustomization, keeps_crds: bool) -> Self {
        let kustomizations = root.with_included(tree);
        let mut copier =
            Copier { tree, all: &kustomizations, own: root, copy: Self::default(), keeps_crds, lacks_objects: false };
        for (number, own) in kustomizations.iter().enumerate() {
            copier.own = own;
            let mut fields = copier.fields();
            if number + 1 == kustomizations.len() {
                fields.insert("buildMetadata".to_owned(), json!(["originAnnotations"]));
            }
            let text = Value::Object(fields).to_string();
            let path = format!("{FOLDER_PREFIX}{number}/kustomization.yaml");
            copier.copy.files.push((path.into(), text.into_bytes().into()));
        }
        let copy = copier.copy;
        Self { kustomizations, ..copy }
    }

    pub fn all_inputs(&self) -> impl Iterator<Item = &Arc<Input>> {
        self.inputs.iter().chain(self.kustomizations.iter().filter(|it| it.is_file()).map(|it| &it.file))
    }
}

struct Copier<'c> {
    tree: &'c Tree<'c>,
    all: &'c [Kustomization],
    own: &'c Kustomization,
    copy: Copy,
    keeps_crds: bool,
    /// Some objects were left out, so a patch may find nothing.
    lacks_objects: bool,
}

impl Copier<'_> {
    fn fields(&mut self) -> Map<String, Value> {
        let spec = self.own.spec();
        if self.own.is_file() && self.own.file.documents().is_empty() && self.own.file.text().contains(':') {
            self.copy.gaps.push(Gap::in_file(&self.own.file, "it is not valid YAML".to_owned()));
            (self.lacks_objects, self.copy.is_partial) = (true, true);
        } else if let Some(field) = self.own.bad_field() {
            let reason = format!(
                "Kustomize refuses {} as it is written, so only fields and formats are checked",
                quote(&field.key)
            );
            self.copy.gaps.push(Gap::at(&self.own.file, field.key_span, reason));
            (self.lacks_objects, self.copy.is_partial) = (true, true);
        }
        let plain = spec.entries().iter().filter(|entry| PLAIN_FIELDS.contains(&&*entry.key));
        let mut fields: Map<_, _> = plain.map(|entry| (entry.key.clone(), entry.json())).collect();
        let mut add = |key: &str, items: Vec<Value>| {
            if !items.is_empty() {
                fields.insert(key.to_owned(), Value::Array(items));
            }
        };
        for key in INCLUDING {
            let unwritten = if key == "resources" { self.own.unwritten_resources() } else { &[] };
            let mut paths: Vec<_> = unwritten.iter().filter_map(|target| self.include(target)).collect();
            paths.extend(spec.get(key).items().iter().filter_map(|path| self.listed(path, key == "components")));
            add(key, paths);
        }
        for chart in ["helmCharts", "helmChartInflationGenerator"].iter().flat_map(|key| spec.get(key).items()) {
            let name = chart.entry("name").unwrap_or(chart.get("chartName"));
            self.leave_out(name, "is a chart, which a kustomization is rendered without");
            self.lacks_objects = true;
        }
        for key in GENERATING {
            add(key, spec.get(key).items().iter().map(|generator| self.generator(generator)).collect());
        }
        for key in ["generators", "transformers"] {
            add(
                key,
                spec.get(key).items().iter().filter_map(|path| self.plugin(path, key == "transformers")).collect(),
            );
        }
        for key in ["configurations", "crds"] {
            add(key, spec.get(key).items().iter().filter_map(|path| self.needed_file(path)).collect());
        }
        let old_patches = spec.get("patchesStrategicMerge").items().iter();
        let mut patches: Vec<_> = old_patches.flat_map(|patch| self.patch(patch, Outline::absent())).collect();
        // The second kind is applied later, after the prefix and the labels.
        for key in ["patches", "patchesJson6902"] {
            for entry in spec.get(key).items() {
                let patch = [entry.get("path"), entry.get("patch"), entry].into_iter().find(|it| it.filled().is_some());
                patches.extend(self.patch(patch.unwrap_or(entry), entry));
            }
            add(key, std::mem::take(&mut patches));
        }
        add(
            "replacements",
            spec.get("replacements").items().iter().filter_map(|it| self.with_path(it, &REPLACEMENT_FIELDS)).collect(),
        );
        if let Some(openapi) = spec.entry("openapi").and_then(|openapi| self.with_path(openapi, &["version"])) {
            fields.insert("openapi".to_owned(), openapi);
        }
        // One with no field at all is refused, also if all that it listed was left out.
        fields.entry("resources").or_insert(json!([]));
        fields
    }

    fn leave_out(&mut self, written: &Outline, why: &str) {
        let reason = format!("{} {why}", quote(&written.text));
        self.copy.gaps.push(Gap::at(&self.own.file, written.focus(), reason));
    }

    fn add_file(&mut self, input: Arc<Input>) -> String {
        let known = self.copy.inputs.iter().position(|known| Arc::ptr_eq(known, &input));
        let path = format!("{FILE_PREFIX}{}", known.unwrap_or(self.copy.inputs.len()));
        if known.is_none() {
            self.copy.files.push((path.trim_start_matches("../").into(), Arc::clone(&input.bytes)));
            self.copy.inputs.push(input);
        }
        path
    }

    fn include(&mut self, target: &Target) -> Option<Value> {
        match target {
            Target::File(input) if !self.keeps_crds && input.holds_only_crds() => {
                (self.lacks_objects, self.copy.lacks_crds) = (true, true);
                None
            }
            Target::File(input) => {
                self.copy.resources.push(Arc::clone(input));
                Some(self.add_file(Arc::clone(input)).into())
            }
            Target::Kustomization(inner) => {
                let number = self.all.iter().position(|it| it.is_file() && it.folder == inner.folder)?;
                Some(format!("../{FOLDER_PREFIX}{number}").into())
            }
            Target::Remote | Target::Missing => None,
        }
    }

    fn listed(&mut self, path: &Outline, is_component: bool) -> Option<Value> {
        let target = self.own.target(self.tree, path.filled()?);
        let copied = self.include(&target);
        if matches!(target, Target::Remote | Target::Missing) {
            let is_remote = matches!(target, Target::Remote);
            self.leave_out(path, if is_remote { "is not fetched" } else { "is not there" });
            self.lacks_objects = true;
            self.copy.is_partial |= is_component;
        }
        copied
    }

    /// A file without which the objects may come out otherwise.
    fn needed(&mut self, path: &Outline) -> Option<Arc<Input>> {
        let input = self.own.own_file(self.tree, &path.text);
        if input.is_none() {
            self.leave_out(path, "is not there, so only the fields and formats of the rest are checked");
            self.copy.is_partial = true;
        }
        input
    }

    fn needed_file(&mut self, path: &Outline) -> Option<Value> {
        self.needed(path).map(|input| self.add_file(input).into())
    }

    /// A map that has either a `path`, or some of the `other` fields.
    fn with_path(&mut self, map: &Outline, other: &[&str]) -> Option<Value> {
        match map.entry("path") {
            Some(path) => Some(json!({ "path": self.needed_file(path)? })),
            None => Some(
                map.entries()
                    .iter()
                    .filter(|it| other.contains(&&*it.key))
                    .map(|it| (it.key.clone(), it.json()))
                    .collect(),
            ),
        }
    }

    /// `patch` is a path or the text itself, and `entry` the map around it, if any.
    fn patch(&mut self, patch: &Outline, entry: &Outline) -> Vec<Value> {
        let is_inline = patch.key == "patch" || patch.text.contains('\n') || patch.text.starts_with('{');
        let (input, text, documents) = if is_inline {
            (Arc::clone(&self.own.file), patch.text.clone(), patch.embedded(self.own.file.text()))
        } else {
            let Some(input) = self.needed(patch) else { return Vec::new() };
            self.add_file(Arc::clone(&input));
            (Arc::clone(&input), input.text().to_owned(), input.documents().to_vec())
        };
        let target = entry.get("target");
        let kept = ["target", "options"].into_iter().filter_map(|key| Some((key.to_owned(), entry.entry(key)?.json())));
        let as_entry = |text: &str| Value::Object(kept.clone().chain([("patch".to_owned(), text.into())]).collect());
        let mut entries = vec![as_entry(&text)];
        // With a target, a patch whose object was left out does nothing. Without one, it is an error.
        if self.lacks_objects && target.is_blank() {
            let aimed = |document: &Outline| {
                let line_start = Span::new(0, document.span.start()).of(&text).rfind('\n').map_or(0, |at| at + 1);
                let line_end = Span::new(document.span.end(), text.len())
                    .of(&text)
                    .find('\n')
                    .map_or(text.len(), |at| document.span.end() + at + 1);
                let mut entry = as_entry(Span::new(line_start, line_end).of(&text));
                // Each of these is a pattern.
                entry["target"] =
                    json!({"kind": document.get("kind").text, "name": document.name().replace('.', "\\.")});
                if let Some(namespace) = document.at(&["metadata", "namespace"]).filled() {
                    entry["target"]["namespace"] = namespace.into();
                }
                entry
            };
            entries = Outline::all_in(&text).iter().map(aimed).collect();
        }
        let patches = documents.into_iter().map(|document| Patch {
            input: Arc::clone(&input),
            document,
            target: target.clone(),
            owner: self.own.clone(),
        });
        self.copy.patches.extend(patches);
        entries
    }

    /// Only a transformer of Kustomize's own is copied, and only if it reads no further file.
    fn plugin(&mut self, written: &Outline, is_transformer: bool) -> Option<Value> {
        let file = self.own.own_file(self.tree, &written.text);
        let documents = file.as_ref().map_or_else(|| Outline::all_in(&written.text), |file| file.documents().to_vec());
        let has_only = |map: &Outline, fields: &[&str]| map.entries().iter().all(|it| fields.contains(&&*it.key));
        let is_closed = |plugin: &Outline| {
            plugin.get("apiVersion").text == "builtin"
                && plugin.get("kind").text.ends_with("Transformer")
                && has_only(plugin, &TRANSFORMER_FIELDS)
                && plugin.get("replacements").items().iter().all(|it| has_only(it, &REPLACEMENT_FIELDS))
        };
        file.into_iter().for_each(|file| _ = self.add_file(file));
        if documents.is_empty() || !documents.iter().all(is_closed) {
            let rest = if is_transformer { ", so only the fields and formats of the rest are checked" } else { "" };
            self.leave_out(written, &format!("is a plugin or reads further files, and is not run{rest}"));
            self.copy.is_partial |= is_transformer;
            self.lacks_objects = true;
            return None;
        }
        Some(documents.iter().map(|plugin| format!("---\n{}\n", plugin.json())).collect::<String>().into())
    }

    fn generator(&mut self, generator: &Outline) -> Value {
        let is_plain = |entry: &&Outline| ["name", "namespace", "behavior", "options", "type"].contains(&&*entry.key);
        let mut copied: Map<_, _> =
            generator.entries().iter().filter(is_plain).map(|it| (it.key.clone(), it.json())).collect();
        let mut literals: Vec<_> = generator.get("literals").items().iter().map(|it| it.text.clone()).collect();
        let (mut files, mut envs, mut lacks_env) = (Vec::new(), Vec::new(), false);
        for source in generator.get("files").items() {
            let base_name = source.text.rsplit('/').next().unwrap_or_default();
            let (key, path) = source.text.split_once('=').unwrap_or((base_name, &source.text));
            match self.own.own_file(self.tree, path) {
                Some(input) => files.push(format!("{key}={}", self.add_file(input))),
                None => literals.push(self.unknown_entry(source, key)),
            }
        }
        let mut set = literals.join("\n");
        for path in generator.get("envs").items().iter().chain(generator.entry("env")) {
            match self.own.own_file(self.tree, &path.text) {
                Some(input) => {
                    set = format!("{set}\n{}", input.text());
                    envs.push(self.add_file(input));
                }
                None => {
                    self.leave_out(path, "is not there, so its values are unknown");
                    lacks_env = true;
                }
            }
        }
        if lacks_env {
            let is_set = |key: &str| set.lines().any(|line| line.split('=').next() == Some(key));
            let wanted = self.keys_read_from(&generator.get("name").text);
            literals.extend(wanted.into_iter().filter(|key| !is_set(key)).map(placeholder));
        }
        for (key, list) in [("literals", literals), ("files", files), ("envs", envs)] {
            copied.insert(key.to_owned(), list.into());
        }
        Value::Object(copied)
    }

    fn unknown_entry(&mut self, source: &Outline, key: &str) -> String {
        self.leave_out(source, "is not there, so its text is unknown");
        placeholder(key)
    }

    /// The keys of a generated object that `replacements` and `vars` copy from it.
    fn keys_read_from(&self, name: &str) -> std::collections::BTreeSet<&str> {
        let mut keys = std::collections::BTreeSet::new();
        for spec in self.all.iter().map(Kustomization::spec) {
            let replacements = spec.get("replacements").items().iter().map(|it| (it.get("source"), it.get("source")));
            let vars = spec.get("vars").items().iter().map(|it| (it.get("objref"), it.get("fieldref")));
            for (object, field) in replacements.chain(vars) {
                let path = field.entries().iter().find(|entry| entry.key.eq_ignore_ascii_case("fieldPath"));
                if object.get("name").text == name {
                    keys.extend(path.and_then(|path| path.text.strip_prefix("data.")));
                }
            }
        }
        keys
    }
}

/// A generator's entry whose value the checks take for unknown.
fn placeholder(key: &str) -> String {
    format!("{key}=${{{}}}", key.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
}
