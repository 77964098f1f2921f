//! Renders a kustomization with `kustomize build`.

mod copy;
mod kustomization;
mod locate;

use std::path::PathBuf;
use std::sync::Arc;

pub(in crate::project) use kustomization::FILE_NAMES;
pub(super) use kustomization::{Kustomization, Target};

use super::render::{Asker, Maker, in_namespace};
use super::{Failed, Gap, Input, Job, Program, Render, Tree, Trust};
use crate::document::template::{self, Filler};
use copy::{Copy, FILE_PREFIX, FOLDER_PREFIX};

const ORIGIN_KEY: &str = "config.kubernetes.io/origin:";
pub(super) const SERVER_SIDE_APPLY: &str = "ServerSideApply=true";
/// Argo CD and Flux lay an object that has one of these over another, so it may be only a part.
const MERGED_ON_APPLY: [&str; 2] = [SERVER_SIDE_APPLY, "kustomize.toolkit.fluxcd.io/ssa"];

/// A kustomization that is applied, with all that it includes.
pub(super) struct Overlay {
    pub label: String,
    pub root: Kustomization,
    /// Flux fills these in afterwards.
    pub variables: Option<Variables>,
    /// For the objects that name none.
    pub namespace: Option<String>,
    /// Each of its objects may be only a part, as one that has a mark of `MERGED_ON_APPLY` may.
    pub is_merged_on_apply: bool,
    pub asker: Option<Asker>,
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
        Self {
            label,
            copy: Arc::new(Copy::of(tree, &root, false)),
            root,
            variables: None,
            namespace: None,
            is_merged_on_apply: false,
            asker: None,
        }
    }

    /// The same for two that render alike.
    pub fn identity(&self) -> (PathBuf, String, Option<String>) {
        (self.root.folder.clone(), self.root.spec().json().to_string(), self.namespace.clone())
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
        let mut copy = Arc::clone(&self.copy);
        let mut outcome = tree.tools.run(&job_for(&copy));
        // A replacement may read from a CRD.
        if matches!(&outcome, Err(Failed::Refused(complaint)) if copy.lacks_crds && complaint.contains("CustomResourceDefinition"))
        {
            copy = Arc::new(Copy::of(tree, &self.root, true));
            outcome = tree.tools.run(&job_for(&copy));
        }
        let failed = match outcome {
            Ok(printed) => return (Some(self.read(&String::from_utf8_lossy(&printed), &copy)), copy.gaps.clone()),
            Err(Failed::Refused(complaint)) => Failed::Refused(with_real_names(tree, &copy, &complaint)),
            Err(failed) => failed,
        };
        (None, vec![Gap::in_file(&self.root.file, failed.reason(Program::Kustomize))])
    }

    fn read(&self, printed: &str, copy: &Arc<Copy>) -> Render {
        let (mut text, mut bases) = (String::new(), Vec::new());
        for document in printed.split_inclusive("\n---\n") {
            let (document, origin) = without_origin(document);
            let number = origin.and_then(|origin| number_after(origin, FILE_PREFIX));
            bases.push((text.len(), number.and_then(|number| copy.inputs.get(number)).cloned()));
            // As in Helm's output, this says that the object is applied as it is, and is no patch.
            if !self.is_merged_on_apply && !MERGED_ON_APPLY.iter().any(|mark| document.contains(mark)) {
                text += "# Source: kustomize\n";
            }
            let document = self.variables.as_ref().map(|variables| variables.fill(&document)).unwrap_or(document);
            text += &in_namespace(document, self.namespace.as_deref());
        }
        let output = Input::new(self.root.file.path.clone(), self.root.file.name.clone(), text.into_bytes().into());
        let trust =
            if copy.is_partial { Trust::Partial } else { self.asker.as_ref().map_or(Trust::Release, |it| it.trust) };
        let made_by = Maker::Kustomize(Rendered { root: self.root.clone(), copy: Arc::clone(copy), bases });
        let parent = self.asker.as_ref().and_then(|asker| asker.parent.clone());
        Render { label: self.label.clone(), output, trust, made_by, parent }
    }
}

fn job_for(copy: &Copy) -> Job {
    let folder = format!("{FOLDER_PREFIX}{}", copy.kustomizations.len().saturating_sub(1));
    let arguments = vec!["--load-restrictor=LoadRestrictionsNone".to_owned(), folder];
    Job { program: Program::Kustomize, files: copy.files.clone(), arguments }
}

/// An error names the copies.
fn with_real_names(tree: &Tree<'_>, copy: &Copy, complaint: &str) -> String {
    let file_prefix = FILE_PREFIX.trim_start_matches("../");
    let real_name = |word: &str| {
        let file = number_after(word, file_prefix).and_then(|it| Some(copy.inputs.get(it)?.name.clone()));
        let folder = || Some(tree.name(&copy.kustomizations.get(number_after(word, FOLDER_PREFIX)?)?.folder));
        let colon = if word.ends_with(':') { ":" } else { "" };
        file.or_else(folder).map_or_else(|| word.to_owned(), |name| name + colon)
    };
    complaint.split_whitespace().map(real_name).collect::<Vec<_>>().join(" ")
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
