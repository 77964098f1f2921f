//! Renders a kustomization with `kustomize build`.

mod copy;
mod kustomization;
mod locate;

use std::sync::Arc;

pub(in crate::project) use kustomization::FILE_NAMES;
pub(super) use kustomization::{Kustomization, Target};

use super::render::Maker;
use super::{Failed, Gap, Input, Job, Program, Render, Tree, Trust};
use crate::document::template::{self, Filler};
use copy::{Copy, FILE_PREFIX, FOLDER_PREFIX};

const ORIGIN_KEY: &str = "config.kubernetes.io/origin:";

/// A kustomization that is applied, with all that it includes.
pub(super) struct Overlay {
    pub label: String,
    pub root: Kustomization,
    /// Flux fills these in afterwards.
    pub variables: Option<Variables>,
    copy: Arc<Copy>,
}

pub(super) struct Variables {
    pub values: Vec<(String, String)>,
    /// No ConfigMap or Secret adds to them, so a default holds for each that is not among them.
    pub are_all: bool,
}

pub(super) struct Rendered {
    root: Kustomization,
    copy: Arc<Copy>,
    /// The file that each document of the output was read from, by the offset at which it starts.
    bases: Vec<(usize, Option<Arc<Input>>)>,
}

impl Overlay {
    pub fn new(tree: &Tree<'_>, root: Kustomization, label: String) -> Self {
        Self { label, copy: Arc::new(Copy::of(tree, &root)), root, variables: None }
    }

    /// Its files of whole objects.
    pub fn resources(&self) -> &[Arc<Input>] {
        &self.copy.resources
    }

    /// Whether it does more than to list objects, make further ones and give them a namespace.
    pub fn changes_objects(&self) -> bool {
        let only_lists = |key: &str| {
            ["apiVersion", "kind", "resources", "bases", "namespace"].contains(&key) || key.contains("enerator")
        };
        let mut fields = self.copy.kustomizations.iter().flat_map(|it| it.spec().entries());
        self.root.is_component() || fields.any(|field| !field.is_blank() && !only_lists(&field.key))
    }

    /// Its resources, its patches, its generators' files and its kustomizations.
    pub fn inputs(&self) -> impl Iterator<Item = &Arc<Input>> {
        self.copy.all_inputs()
    }

    pub fn render(&self, tree: &Tree<'_>) -> (Option<Render>, Vec<Gap>) {
        let folder = format!("{FOLDER_PREFIX}{}", self.copy.kustomizations.len().saturating_sub(1));
        let arguments = vec!["--load-restrictor=LoadRestrictionsNone".to_owned(), folder];
        let job = Job { program: Program::Kustomize, files: self.copy.files.clone(), arguments };
        let printed = match tree.tools.run(&job) {
            Ok(printed) => printed,
            Err(Failed::Refused(complaint)) => {
                let reason = Failed::Refused(self.with_real_names(tree, &complaint)).reason(Program::Kustomize);
                return (None, vec![Gap::in_file(&self.root.file, reason)]);
            }
            Err(failed) => return (None, vec![Gap::in_file(&self.root.file, failed.reason(Program::Kustomize))]),
        };
        let (mut text, mut bases) = (String::new(), Vec::new());
        for document in String::from_utf8_lossy(&printed).split_inclusive("\n---\n") {
            let (document, origin) = without_origin(document);
            let number = origin.and_then(|origin| number_after(origin, FILE_PREFIX));
            bases.push((text.len(), number.and_then(|number| self.copy.inputs.get(number)).cloned()));
            match &self.variables {
                Some(variables) => text += &variables.fill(&document),
                None => text += &document,
            }
        }
        let output = Input::new(self.root.file.path.clone(), self.root.file.name.clone(), text.into_bytes().into());
        let trust = if self.copy.is_partial { Trust::Partial } else { Trust::Release };
        let made_by = Maker::Kustomize(Rendered { root: self.root.clone(), copy: Arc::clone(&self.copy), bases });
        (Some(Render { label: self.label.clone(), output, trust, made_by, parent: None }), self.copy.gaps.clone())
    }

    /// The last cause in an error, which names the copies.
    fn with_real_names(&self, tree: &Tree<'_>, complaint: &str) -> String {
        let file_prefix = FILE_PREFIX.trim_start_matches("../");
        let real_name = |word: &str| {
            let file = number_after(word, file_prefix).and_then(|it| Some(self.copy.inputs.get(it)?.name.clone()));
            let folder = || Some(tree.name(&self.copy.kustomizations.get(number_after(word, FOLDER_PREFIX)?)?.folder));
            let colon = if word.ends_with(':') { ":" } else { "" };
            file.or_else(folder).map_or_else(|| word.to_owned(), |name| name + colon)
        };
        let words: Vec<_> = complaint.split_whitespace().map(real_name).collect();
        words.join(" ")
    }
}

impl Rendered {
    /// The file that the object at `offset` was read from.
    pub fn base_at(&self, offset: usize) -> Option<&Arc<Input>> {
        self.bases[self.bases.partition_point(|&(start, _)| start <= offset).checked_sub(1)?].1.as_ref()
    }

    pub fn files_used(&self) -> Vec<Arc<Input>> {
        self.copy.all_inputs().cloned().collect()
    }
}

impl Variables {
    /// Flux knows `${NAME}`, with `:=` or `:-` before a default, and `$${NAME}` for the text itself.
    fn fill(&self, document: &str) -> String {
        if document.contains("kustomize.toolkit.fluxcd.io/substitute: disabled") {
            return document.to_owned();
        }
        let values = self.values.iter().cloned().collect();
        let filled = template::fill(document, &values, Filler::Flux { takes_defaults: self.are_all });
        filled.as_ref().map_or(document, |filled| &filled.text).replace("$${", "${")
    }
}

fn number_after(text: &str, prefix: &str) -> Option<usize> {
    let (_, rest) = text.rsplit_once(prefix)?;
    rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// Takes out the annotation that says where an object was read, and gives its first line.
fn without_origin(document: &str) -> (String, Option<&str>) {
    let lines: Vec<_> = document.split_inclusive('\n').collect();
    let Some(key) =
        lines.iter().position(|line| line.strip_prefix("    ").is_some_and(|it| it.starts_with(ORIGIN_KEY)))
    else {
        return (document.to_owned(), None);
    };
    let end = key + 1 + lines[key + 1..].iter().take_while(|line| line.starts_with("      ")).count();
    let is_alone =
        key > 0 && lines[key - 1] == "  annotations:\n" && !lines.get(end).is_some_and(|next| next.starts_with("    "));
    let kept = [&lines[..key - usize::from(is_alone)], &lines[end..]].concat().concat();
    (kept, lines[key + 1..end].first().copied())
}
