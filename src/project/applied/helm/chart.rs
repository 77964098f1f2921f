//! A chart with its subcharts, as the copy that `helm` is given.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;

use crate::diagnostic::words::quote;
use crate::kube::name::Shape;
use crate::project::applied::{Gap, Input, Outline, Tree};

pub(in crate::project) const CHART_FILE: &str = "Chart.yaml";
/// The folder of the copy.
pub(super) const COPY: &str = "chart";

const MOST_PARTS: usize = 200;
/// Links that lead in a circle end here.
const MOST_FOLDERS: usize = 5_000;
const DEEPEST: usize = 40;

pub(crate) struct Chart {
    /// The chart itself, then each subchart under each of its names.
    pub parts: Vec<Part>,
    pub(super) files: Vec<(PathBuf, Arc<[u8]>)>,
    pub(super) packed: Vec<Arc<Input>>,
    /// The dependencies that it is rendered without.
    pub(super) missing: Vec<(Arc<Input>, Outline)>,
}

pub(crate) struct Part {
    pub file: Arc<Input>,
    pub defaults: Option<Arc<Input>>,
    /// Where its values stand among those of the whole chart.
    pub prefix: Vec<String>,
    pub templates: Vec<TemplateFile>,
}

pub(crate) struct TemplateFile {
    pub input: Arc<Input>,
    /// What `helm` calls it: "train/charts/worker/templates/job.yaml".
    pub source: String,
    pub(super) copy: PathBuf,
}

impl TemplateFile {
    /// It only defines text for other templates.
    pub fn is_helper(&self) -> bool {
        self.copy.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"_"))
    }
}

impl Chart {
    pub fn read(tree: &Tree<'_>, folder: &Path) -> Option<Self> {
        let file = tree.file(folder, Path::new(CHART_FILE))?;
        let chart = Self { parts: Vec::new(), files: Vec::new(), packed: Vec::new(), missing: Vec::new() };
        let mut reader = Reader { tree, chart, folders_left: MOST_FOLDERS, copies: Vec::new(), above: Vec::new() };
        let source = file.root().get("name").text.clone();
        reader.add(file, Path::new(COPY), &source, &[]);
        reader.add_data();
        // A subchart with two aliases was copied twice.
        let mut seen = HashSet::new();
        reader.chart.files.retain(|(path, _)| seen.insert(path.clone()));
        Some(reader.chart)
    }

    pub fn file(&self) -> &Arc<Input> {
        &self.parts[0].file
    }

    pub fn is_library(&self) -> bool {
        self.file().root().get("type").text == "library"
    }

    pub fn templates(&self) -> impl Iterator<Item = &TemplateFile> {
        self.parts.iter().flat_map(|part| &part.templates)
    }

    pub(super) fn template(&self, source: &str) -> Option<&TemplateFile> {
        self.templates().find(|template| template.source == source)
    }

    pub(super) fn gaps(&self) -> impl Iterator<Item = Gap> {
        self.missing.iter().map(|(list, name)| {
            let reason = format!("the dependency {} is missing; `helm dependency build` gets it", quote(&name.text));
            Gap::at(list, name.span, reason)
        })
    }
}

struct Reader<'r> {
    tree: &'r Tree<'r>,
    chart: Chart,
    folders_left: usize,
    /// Each part's folder, and that of its copy.
    copies: Vec<(PathBuf, PathBuf)>,
    /// The charts that the current one is part of.
    above: Vec<PathBuf>,
}

impl Reader<'_> {
    fn add(&mut self, file: Arc<Input>, copy: &Path, source: &str, prefix: &[String]) {
        let folder = file.folder();
        let own_file = |name: &str| self.tree.file(folder, Path::new(name));
        let (defaults, requirements) = (own_file("values.yaml"), own_file("requirements.yaml"));
        let template = |(path, input): (String, _)| TemplateFile {
            input,
            source: format!("{source}/{path}"),
            copy: copy.join(path),
        };
        let templates: Vec<_> = self.files_in(folder, "templates").into_iter().map(template).collect();

        for name in [CHART_FILE, "values.yaml", "requirements.yaml", ".helmignore"] {
            self.copy_files(folder, name, copy);
        }
        self.copies.push((folder.to_owned(), copy.to_owned()));
        let makes_nothing = |it: &TemplateFile| it.copy.ends_with("NOTES.txt") || it.input.holds_only_crds();
        let needed = templates.iter().filter(|it| !makes_nothing(it) || it.input.text().contains("define \""));
        self.chart.files.extend(needed.map(|it| (it.copy.clone(), Arc::clone(&it.input.bytes))));
        self.chart.parts.push(Part { file: Arc::clone(&file), defaults, prefix: prefix.to_vec(), templates });
        self.above.push(file.path.clone());
        self.add_dependencies(folder, &requirements.unwrap_or(Arc::clone(&file)), copy, source, prefix);
        self.above.pop();
    }

    /// The other files, if anything may read them. A schema is left out, since `helm` would fetch what it refers to.
    fn add_data(&mut self) {
        let defaults = self.chart.parts.iter().filter_map(|part| part.defaults.as_ref());
        let reads_files =
            self.chart.templates().map(|it| &it.input).chain(defaults).any(|it| it.text().contains(".Files"));
        if !reads_files && self.chart.packed.is_empty() {
            return;
        }
        for (folder, copy) in std::mem::take(&mut self.copies) {
            let is_data =
                |name: &&String| !["templates", "charts", "values.schema.json", ".git"].contains(&name.as_str());
            self.tree.names_in(&folder).iter().filter(is_data).for_each(|name| self.copy_files(&folder, name, &copy));
        }
    }

    fn copy_files(&mut self, chart: &Path, path: &str, copy: &Path) {
        let files = self.files_in(chart, path);
        self.chart.files.extend(files.iter().map(|(path, input)| (copy.join(path), Arc::clone(&input.bytes))));
    }

    fn add_dependencies(&mut self, folder: &Path, list: &Arc<Input>, copy: &Path, source: &str, prefix: &[String]) {
        let dependencies = list.root().get("dependencies").items();
        let (mut unpacked, mut packed) = (Vec::new(), Vec::new());
        for name in self.tree.names_in(&folder.join("charts")).iter().filter(|name| !name.starts_with(['_', '.'])) {
            let path = Path::new("charts").join(name);
            if !name.ends_with(".tgz") {
                unpacked.extend(self.tree.file(folder, &path.join(CHART_FILE)));
            } else if let Some(archive) = self.tree.file(folder, &path) {
                self.chart.files.push((copy.join(path), Arc::clone(&archive.bytes)));
                self.chart.packed.push(archive);
                packed.push(name.clone());
            }
        }
        let mut stand_ins = Vec::new();
        for dependency in dependencies {
            let name = dependency.get("name");
            let is_there = unpacked.iter().any(|file| file.root().get("name").text == name.text)
                || packed.iter().any(|archive| is_archive_of(archive, &name.text));
            if is_there || stand_ins.contains(&&name.text) {
                continue;
            }
            let local = dependency.get("repository").text.strip_prefix("file://");
            let file = local.and_then(|path| self.tree.file(folder, &Path::new(path).join(CHART_FILE)));
            match file.filter(|file| !self.above.contains(&file.path)) {
                Some(file) => unpacked.push(file),
                None => {
                    let empty = json!({"apiVersion": "v2", "name": name.text, "version": "0.0.0"}).to_string();
                    let path = copy.join(format!("charts/missing-{}/{CHART_FILE}", stand_ins.len()));
                    self.chart.files.push((path, empty.into_bytes().into()));
                    self.chart.missing.push((Arc::clone(list), name.clone()));
                    stand_ins.push(&name.text);
                }
            }
        }
        for (number, file) in unpacked.into_iter().enumerate() {
            for name in names_of(&file.root().get("name").text, dependencies) {
                if self.chart.parts.len() < MOST_PARTS && !self.above.contains(&file.path) {
                    let (source, prefix) = (format!("{source}/charts/{name}"), [prefix, &[name]].concat());
                    self.add(Arc::clone(&file), &copy.join(format!("charts/sub-{number}")), &source, &prefix);
                }
            }
        }
    }

    fn may_enter(&mut self, depth: usize) -> bool {
        self.folders_left = self.folders_left.saturating_sub(1);
        self.folders_left > 0 && depth < DEEPEST
    }

    /// The file at `path` in a chart's folder, or all those below it, each with its path from that folder.
    fn files_in(&mut self, chart: &Path, path: &str) -> Vec<(String, Arc<Input>)> {
        match self.tree.folder(&chart.join(path)) {
            None => Vec::from_iter(self.tree.file(chart, Path::new(path)).map(|input| (path.to_owned(), input))),
            Some(folder) if self.may_enter(path.matches('/').count()) => {
                let names = self.tree.names_in(&folder);
                names.iter().flat_map(|name| self.files_in(chart, &format!("{path}/{name}"))).collect()
            }
            Some(_) => Vec::new(),
        }
    }
}

/// `helm package` names an archive `NAME-VERSION.tgz`.
fn is_archive_of(archive: &str, chart: &str) -> bool {
    let version = archive.strip_prefix(chart).map(|rest| rest.trim_start_matches("-v").trim_start_matches('-'));
    version.is_some_and(|version| version == ".tgz" || version.starts_with(|c: char| c.is_ascii_digit()))
}

/// A subchart is installed once under each alias.
fn names_of(chart: &str, dependencies: &[Outline]) -> Vec<String> {
    let listed = dependencies.iter().filter(|dependency| dependency.get("name").text == chart);
    let names: Vec<_> = listed.map(|dependency| dependency.get("alias").filled().unwrap_or(chart).to_owned()).collect();
    if names.is_empty() { vec![chart.to_owned()] } else { names }
}

/// Only a name that `helm` takes is passed to it.
pub(super) fn is_release_name(name: &str) -> bool {
    name.len() <= 53 && Shape::DnsSubdomain.check(name).is_ok()
}
