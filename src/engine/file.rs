//! Takes one file through the reader and the rules.

use std::cell::OnceCell;

use super::duplicates::{Outcome, into_diagnostic};
use super::inspect::Setting;
use super::suppress::suppress;
use super::{Batch, Engine, Source};
use crate::diagnostic::words::quote;
use crate::diagnostic::{Diagnostic, LineIndex, MOST_FINDINGS, Passed, Report};
use crate::document::{self, Arena, Document, Node, suspects};
use crate::kube::Object;
use crate::policy::{Request, ignores_in};
use crate::project::resembles_object;
use crate::rules::{self, FileFault};

/// One file's report while it is being made.
pub(super) struct FileCheck<'f> {
    engine: &'f Engine,
    source: &'f Source<'f>,
    /// Its position in the batch.
    index: usize,
    batch: &'f Batch<'f>,
    text: &'f str,
    /// Built only once there is a finding.
    lines: OnceCell<LineIndex<'f>>,
    has_type_words: OnceCell<bool>,
    /// Those of the current document, which a comment may yet hide.
    pending: Vec<Diagnostic>,
    report: Report,
}

impl Engine {
    /// `index` is the file's position among those that `batch` was made from.
    pub fn check_file(&self, source: &Source<'_>, index: usize, batch: &Batch<'_>) -> Report {
        let decoded = document::decode(source.bytes);
        let mut file = FileCheck::new(self, source, index, batch, decoded.as_ref().map_or("", |text| &text.content));
        match &decoded {
            Ok(_) => file.check_text(),
            Err(fault) => file.add_fault(&FileFault::Document(fault), None),
        }
        file.finish()
    }

    /// Checks an object that the caller has found in `text`, such as that of an AdmissionReview. No comment counts.
    pub fn check_object<'a>(
        &self,
        object: Object<'a>,
        arena: Arena<'a>,
        text: &str,
        request: Request<'a>,
    ) -> Vec<Diagnostic> {
        let (source, batch) = (Source::new("", text), Batch::default());
        let mut file = FileCheck::new(self, &source, 0, &batch, text);
        file.add_request(object, arena, request);
        file.finish().diagnostics
    }
}

impl<'f> FileCheck<'f> {
    pub(super) fn new(
        engine: &'f Engine,
        source: &'f Source<'f>,
        index: usize,
        batch: &'f Batch<'f>,
        text: &'f str,
    ) -> Self {
        Self {
            engine,
            source,
            index,
            batch,
            text,
            lines: OnceCell::new(),
            has_type_words: OnceCell::new(),
            pending: Vec::new(),
            report: Report::default(),
        }
    }

    pub(super) fn finish(mut self) -> Report {
        self.close_document();
        self.report.summary.files = 1;
        self.report
    }

    fn close_document(&mut self) {
        self.pending.sort_by_key(|diagnostic| diagnostic.range.start);
        self.pending.drain(..).for_each(|diagnostic| self.report.add(diagnostic));
    }

    fn check_text(&mut self) {
        if self.batch.patches.include(self.source) {
            return self.replace_all_with(&FileFault::Patch);
        }
        if let Some(span) = suspects::chart_template(self.source.name, self.text) {
            return self.replace_all_with(&FileFault::Template(span));
        }
        let (mut is_empty, mut is_broken) = (true, false);
        document::read_file(self.source.name, self.text, |document| {
            is_empty = false;
            is_broken |= document.root.is_none();
            self.check_document(&document);
            if !self.pending.is_empty()
                && let Some(template) = helm_source(document.span.of(self.text))
            {
                self.pending.iter_mut().for_each(|finding| finding.source = Some(template.to_owned()));
            }
            self.close_document();
        });
        if is_broken && let Some(span) = suspects::control_block(self.text) {
            self.replace_all_with(&FileFault::Template(span));
        } else if is_empty {
            self.replace_all_with(&FileFault::NoObject);
        }
    }

    fn check_document(&mut self, document: &Document<'_>) {
        let contents = document.root.map(Object::all_in).unwrap_or_default();
        let objects: Vec<_> = contents.iter().flatten().copied().collect();
        let is_ours =
            !objects.is_empty() || !self.source.is_discovered || (document.root.is_none() && self.is_meant_for_us());
        let faults = if is_ours { &document.faults[..] } else { &[] };
        for fault in faults.iter().take(MOST_FINDINGS) {
            let before = objects.partition_point(|object| object.root.span().start() <= fault.span.start());
            let holder = before.checked_sub(1).map(|last| objects[last]);
            self.add_fault(&FileFault::Document(fault), holder.filter(|it| fault.span.start() < it.root.span().end()));
        }
        if faults.len() > MOST_FINDINGS {
            self.add_fault(&FileFault::TooManyFaults, None);
        }
        if !is_ours && document.root.is_none() {
            self.pass_over(Passed::OtherYaml, document.span.start(), "it does not parse, and names no Kubernetes kind");
        }
        for content in contents {
            match content {
                Ok(object) => self.add_object(object, document.arena),
                Err(other) if self.source.is_discovered && !resembles_object(other) => {
                    self.pass_over(Passed::OtherYaml, other.0.span().start(), "it is not a Kubernetes object");
                }
                Err(other) => self.add_fault(&FileFault::NotAnObject(other), None),
            }
        }
        if is_ours && let Some(root) = document.root {
            self.apply_ignores(document, root);
        }
    }

    fn apply_ignores(&mut self, document: &Document<'_>, root: Node<'_>) {
        let ignores = ignores_in(self.text, document.span, root);
        if ignores.is_empty() {
            return;
        }
        let lines = self.lines.get_or_init(|| LineIndex::new(self.text));
        for unused in suppress(&mut self.pending, &ignores, lines) {
            if self.engine.has_cluster_facts || !rules::may_need_cluster_facts(unused.rule) {
                self.add_fault(&FileFault::UnusedIgnore(unused), None);
            }
        }
    }

    /// For text that cannot be parsed, its words must tell.
    fn is_meant_for_us(&self) -> bool {
        !self.source.is_discovered
            || *self.has_type_words.get_or_init(|| self.text.contains("apiVersion") && self.text.contains("kind"))
    }

    fn replace_all_with(&mut self, fault: &FileFault<'_, '_>) {
        self.report = Report::default();
        if self.is_meant_for_us() {
            self.add_fault(fault, None);
            return;
        }
        let (what, reason) = match fault {
            FileFault::NoObject => (Passed::Empty, "it holds no document"),
            FileFault::Patch => (Passed::Patch, "a kustomization lists it as a patch"),
            _ => (Passed::Template, "it is a template that names no Kubernetes kind"),
        };
        self.report.pass_over(what, self.source.name, None, reason);
    }

    fn pass_over(&mut self, what: Passed, offset: usize, reason: &str) {
        // A data file may have millions of documents.
        if what == Passed::OtherYaml && self.report.passed_over.iter().rev().any(|earlier| earlier.what == what) {
            return;
        }
        // Most such files are one document, which needs no index of their lines.
        let line = match offset {
            0 => 1,
            _ => self.lines.get_or_init(|| LineIndex::new(self.text)).position(offset).line,
        };
        self.report.pass_over(what, self.source.name, Some(line), reason);
    }

    pub(super) fn add_fault(&mut self, fault: &FileFault<'_, '_>, holder: Option<Object<'_>>) {
        self.add(
            self.engine.report_fault(fault, Setting::new(self.text, self.source.path_in_project(), holder)),
            holder,
        );
    }

    fn add_object(&mut self, object: Object<'_>, arena: Arena<'_>) {
        let object = self.engine.as_applied(object, arena);
        self.add_request(object, arena, Request { user: self.batch.user, ..Request::default() });
    }

    pub(super) fn add_request(&mut self, object: Object<'_>, arena: Arena<'_>, request: Request<'_>) {
        self.report.summary.objects += 1;
        let facts = self.engine.facts(&object, arena, self.index, self.batch);
        let setting = Setting::new(self.text, self.source.path_in_project(), Some(object));
        match self.engine.inspect(object, facts, request, setting) {
            Some(outcome) => self.add(outcome, Some(object)),
            None => {
                self.report.summary.skipped += 1;
                let reason = format!("willrun does not check the kind {}", quote(object.kind_name));
                self.pass_over(Passed::OtherKind, object.root.span().start(), &reason);
                self.add(self.engine.apply_policies(object, facts, request, setting), Some(object));
            }
        }
    }

    fn add(&mut self, outcome: Outcome, object: Option<Object<'_>>) {
        outcome.unchecked.iter().for_each(|&(rule, note)| self.report.note_unchecked(rule, note));
        for finding in outcome.findings {
            let lines = self.lines.get_or_init(|| LineIndex::new(self.text));
            self.pending.push(into_diagnostic(finding, self.source.name, object.map(|object| object.id()), lines));
        }
    }
}

fn helm_source(document: &str) -> Option<&str> {
    let mut heading = document.lines().take_while(|line| line.is_empty() || line.starts_with(['#', '-']));
    heading.find_map(|line| line.strip_prefix("# Source: ")).map(str::trim).filter(|path| path.len() <= 1024)
}
