//! What a chart or a kustomization becomes, and the way back from that text to the lines that people edit.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Input, Outline, Tree, helm, kustomize};
use crate::diagnostic::{Edit, Span};
use crate::document::edit;
use crate::kube::Kind;
use crate::kube::name::Shape;

pub(crate) struct Render {
    /// "charts/train with values-prod.yaml"
    pub label: String,
    /// It has the path and the name of the chart's `Chart.yaml`, or of the kustomization.
    pub output: Arc<Input>,
    pub trust: Trust,
    pub(super) made_by: Maker,
    /// The render that holds the object of Argo CD or Flux which asked for this one.
    pub(super) parent: Option<Arc<Render>>,
}

/// The object of Argo CD or Flux that asks for a render.
#[derive(Clone)]
pub(super) struct Asker {
    /// The file that it is written in.
    pub file: PathBuf,
    /// Absent if it is applied as it is written.
    pub parent: Option<Arc<Render>>,
    /// It is made from a file that is to be checked.
    pub is_selected: bool,
    pub trust: Trust,
}

/// Puts the objects that name no namespace in the one that they are installed in, as the installer does.
pub(super) fn in_namespace(text: String, namespace: Option<&str>) -> String {
    let Some(namespace) = namespace.filter(|name| Shape::DnsLabel.check(name).is_ok()) else { return text };
    let entry_for = |root: &Outline| {
        let group = root.get("apiVersion").text.split_once('/').map_or("", |(group, _)| group);
        let metadata = root.get("metadata");
        let is_global = Kind::find(group, &root.get("kind").text).is_some_and(|kind| !kind.is_namespaced());
        let first = metadata.entries().first().filter(|first| first.is_editable && !is_global)?;
        let at = first.key_span.start();
        let before = Span::new(0, at).of(&text).rsplit('\n').next()?;
        let is_flow = metadata.span.of(&text).starts_with('{');
        // A merge key or a `?` may stand before it.
        if !is_flow && !before.trim().is_empty() {
            return None;
        }
        let separator = if is_flow { ", ".to_owned() } else { format!("\n{before}") };
        let edit = Edit { span: Span::new(at, at), text: format!("namespace: \"{namespace}\"{separator}") };
        metadata.entry("namespace").is_none().then_some(edit)
    };
    let edits: Vec<_> = Outline::all_in(&text).iter().filter_map(entry_for).collect();
    edit::apply(&text, &edits).unwrap_or(text)
}

pub(super) enum Maker {
    Helm(helm::Rendered),
    Kustomize(kustomize::Rendered),
}

/// How far a render is what will be applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Trust {
    /// Something is missing that could change any value. Only a fault in one written word holds.
    Partial,
    /// Whoever installs it may still fill in what is empty.
    Example,
    Release,
}

/// A stretch of one of the repository's files.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub input: Arc<Input>,
    pub span: Span,
    /// The rendered key or value is a copy of the text here, so an edit of one is the same edit of the other.
    pub is_exact: bool,
}

/// Where something in a render comes from.
pub(crate) struct Origin {
    /// The line that a person would edit.
    pub place: Place,
    /// The other lines that have a hand in it, each with what it does.
    pub others: Vec<(Place, &'static str)>,
    /// `place` is one of a chart's values, which may be printed elsewhere too. The first of `others` prints it here.
    pub is_a_value: bool,
    /// No action of a template has a hand in it.
    pub is_spelled_out: bool,
    /// The value is copied with its type, so that quotes at `place` would reach the render.
    pub keeps_type: bool,
    /// `place` may spoil several fields at once, as a value or a suffix does.
    pub is_shared: bool,
    /// Other values could add to it, or fill it in.
    pub is_open: bool,
    /// It is written in a packed dependency, which is somebody else's.
    pub is_foreign: bool,
}

/// Something that a render had to do without.
#[derive(Clone)]
pub(crate) struct Gap {
    pub file: String,
    pub line: Option<usize>,
    pub reason: String,
}

impl Gap {
    pub fn in_file(input: &Input, reason: String) -> Self {
        Self { file: input.name.clone(), line: None, reason }
    }

    pub fn at(input: &Input, span: Span, reason: String) -> Self {
        Self { line: Some(input.range(span).start.line), ..Self::in_file(input, reason) }
    }
}

impl Place {
    pub(super) fn near(input: &Arc<Input>, span: Span) -> Self {
        Self { input: Arc::clone(input), span, is_exact: false }
    }

    /// The key of `written` or its value, whichever `wanted` is of its own.
    pub(super) fn of(input: &Arc<Input>, written: &Outline, wanted: &Wanted<'_>) -> Self {
        let (span, is_same) = match wanted.is_key && !written.key_span.is_empty() {
            true => (written.key_span, written.key == wanted.value.key),
            false => (written.focus(), !wanted.is_key && written.is_scalar() && written.text == wanted.value.text),
        };
        Self { input: Arc::clone(input), span, is_exact: is_same && written.is_editable }
    }
}

impl Origin {
    pub(super) fn at(place: Place) -> Self {
        Self {
            place,
            others: Vec::new(),
            is_a_value: false,
            is_spelled_out: true,
            keeps_type: true,
            is_shared: false,
            is_open: false,
            is_foreign: false,
        }
    }

    /// For a value that is right, but printed wrongly.
    pub fn move_to_template(&mut self) {
        if let Some((template, note)) = self.others.first_mut().filter(|_first| self.is_a_value) {
            std::mem::swap(&mut self.place, template);
            (*note, self.is_a_value) = ("the value that it prints", false);
        }
    }
}

/// What a finding points at in a render.
pub(crate) struct Wanted<'o> {
    /// From its document's root.
    pub chain: Vec<&'o Outline>,
    pub value: &'o Outline,
    pub is_key: bool,
    pub span: Span,
    /// The field that the finding misses in it.
    pub missing: Option<&'o str>,
}

impl<'o> Wanted<'o> {
    pub fn at(input: &'o Input, span: Span) -> Self {
        let chain = input.chain_to(span);
        let value = chain.last().copied().unwrap_or(Outline::absent());
        let is_key = !value.key_span.is_empty() && span.end() <= value.key_span.end();
        Self { chain, value, is_key, span, missing: None }
    }

    /// For a finding at `path`, which leads one step further if a field is missing.
    pub fn for_finding(input: &'o Input, span: Span, path: &'o str) -> Self {
        let wanted = Self::at(input, span);
        let last = path.rsplit(['.', '[']).next().map(|step| step.trim_end_matches(']'));
        let is_own = |step: &&str| wanted.value.key.ends_with(step) || step.starts_with(|c: char| c.is_ascii_digit());
        Self { missing: last.filter(|step| !wanted.value.is_scalar() && !is_own(step)), ..wanted }
    }

    pub fn object(&self) -> &'o Outline {
        self.chain.first().copied().unwrap_or(Outline::absent())
    }

    /// The finding is about a scalar, and not about its key.
    pub fn is_value(&self) -> bool {
        !self.is_key && self.value.is_scalar()
    }
}

impl Render {
    /// It may render again, to tell equal values apart.
    pub fn origin(&self, tree: &Tree<'_>, wanted: &Wanted<'_>) -> Origin {
        let mut origin = match &self.made_by {
            Maker::Helm(rendered) => rendered.origin(tree, &self.output, wanted),
            Maker::Kustomize(rendered) => rendered.origin(wanted),
        };
        origin.place = self.in_file(tree, origin.place);
        origin.others = origin.others.into_iter().map(|(place, note)| (self.in_file(tree, place), note)).collect();
        origin
    }

    pub fn place_of(&self, tree: &Tree<'_>, span: Span) -> Place {
        self.origin(tree, &Wanted::at(&self.output, span)).place
    }

    /// For a place in the render that asked for this one.
    fn in_file(&self, tree: &Tree<'_>, place: Place) -> Place {
        match self.parent.as_ref().filter(|parent| Arc::ptr_eq(&parent.output, &place.input)) {
            Some(parent) => {
                let outer = parent.place_of(tree, place.span);
                Place { is_exact: outer.is_exact && place.is_exact, ..outer }
            }
            None => place,
        }
    }

    /// Whether the object at `span` may have chosen its `apiVersion` by what `helm` claims of a cluster.
    pub fn may_choose_version(&self, span: Span) -> bool {
        matches!(&self.made_by, Maker::Helm(rendered) if rendered.asks_for_api_versions(&self.output, span))
    }

    /// The template or the base of the object at `span`.
    pub fn file_at(&self, span: Span) -> &Arc<Input> {
        let file = match &self.made_by {
            Maker::Helm(rendered) => rendered.template_at(&self.output, span),
            Maker::Kustomize(rendered) => rendered.base_at(span.start()),
        };
        file.unwrap_or(&self.output)
    }

    /// The files that the object at `span` was made from. The first holds the most of it.
    pub fn sources(&self, tree: &Tree<'_>, span: Span) -> Vec<Arc<Input>> {
        match &self.made_by {
            Maker::Helm(rendered) => {
                let places = rendered.sources(&self.output, span).into_iter();
                places.map(|place| self.in_file(tree, place).input).collect()
            }
            Maker::Kustomize(rendered) => rendered.sources(Wanted::at(&self.output, span).object()),
        }
    }
}
