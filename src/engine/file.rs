//! Takes one file through the reader and the rules.

use std::cell::OnceCell;

use super::settle::{Settled, into_diagnostic};
use super::{Engine, Siblings, Source};
use crate::diagnostic::{Diagnostic, LineIndex, Report};
use crate::document::{self, Arena, Document, Lookup, suspects};
use crate::kube::{Kind, NotAnObject, Object};
use crate::rules::FileFault;

/// One file's report while it is being made.
pub(super) struct FileCheck<'f> {
    engine: &'f Engine,
    source: &'f Source<'f>,
    text: &'f str,
    /// Built only once there is a finding.
    lines: OnceCell<LineIndex<'f>>,
    has_type_words: OnceCell<bool>,
    report: Report,
}

impl Engine {
    /// `index` is the file's position among those that `siblings` were gathered from.
    pub fn check_file(&self, source: &Source<'_>, index: usize, siblings: &Siblings) -> Report {
        let decoded = document::decode(source.bytes);
        let mut file = FileCheck::new(self, source, decoded.as_ref().map_or("", |text| &text.content));
        match &decoded {
            Ok(_) => file.check_text(index, siblings),
            Err(fault) => file.add_fault(&FileFault::Document(fault), None),
        }
        file.finish()
    }

    /// Checks an object that a caller has already found in `text`, such as that of an AdmissionReview.
    pub fn check_object<'a>(&'a self, object: Object<'a>, arena: Arena<'a>, name: &str, text: &str) -> Vec<Diagnostic> {
        let source = Source::new(name, text);
        let mut file = FileCheck::new(self, &source, text);
        file.add_object(object, arena, 0, &Siblings::default());
        file.finish().diagnostics
    }
}

impl<'f> FileCheck<'f> {
    pub(super) fn new(engine: &'f Engine, source: &'f Source<'f>, text: &'f str) -> Self {
        Self {
            engine,
            source,
            text,
            lines: OnceCell::new(),
            has_type_words: OnceCell::new(),
            report: Report::default(),
        }
    }

    pub(super) fn finish(mut self) -> Report {
        self.report.summary.files = 1;
        self.report.diagnostics.sort_by_key(|diagnostic| diagnostic.range.start);
        self.report
    }

    fn check_text(&mut self, index: usize, siblings: &Siblings) {
        if let Some(span) = suspects::chart_template(self.source.name, self.text) {
            return self.replace_all_with(&FileFault::Template(span));
        }
        let (mut is_empty, mut is_broken) = (true, false);
        document::read(self.text, |document| {
            is_empty = false;
            is_broken |= document.root.is_none();
            self.check_document(&document, index, siblings);
        });
        if let Some(span) = is_broken.then(|| suspects::control_block(self.text)).flatten() {
            self.replace_all_with(&FileFault::Template(span));
        } else if is_empty {
            self.replace_all_with(&FileFault::NoObject);
        }
    }

    fn check_document(&mut self, document: &Document<'_>, index: usize, siblings: &Siblings) {
        let contents = document.root.map(Object::all_in).unwrap_or_default();
        let objects: Vec<_> = contents.iter().flatten().copied().collect();
        if !objects.is_empty() || (document.root.is_none() && self.is_meant_for_us()) || !self.source.is_discovered {
            for fault in &document.faults {
                let before = objects.partition_point(|object| object.root.span().start() <= fault.span.start());
                let holder = before.checked_sub(1).map(|last| objects[last]);
                let holder = holder.filter(|object| fault.span.start() < object.root.span().end());
                self.add_fault(&FileFault::Document(fault), holder);
            }
        }
        for content in contents {
            match content {
                Ok(object) => self.add_object(object, document.arena, index, siblings),
                Err(other) if self.source.is_discovered && !resembles_object(other) => {}
                Err(other) => self.add_fault(&FileFault::NotAnObject(other), None),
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
        }
    }

    pub(super) fn add_fault(&mut self, fault: &FileFault<'_, '_>, holder: Option<Object<'_>>) {
        let depth = holder.map_or(0, |object| object.root.path().depth());
        self.add(self.engine.word_fault(fault, self.text, depth), holder);
    }

    pub(super) fn add_object(&mut self, object: Object<'_>, arena: Arena<'_>, index: usize, siblings: &Siblings) {
        self.report.summary.objects += 1;
        match self.engine.inspect(object, self.engine.facts(&object, arena, index, siblings), self.text) {
            Some(settled) => self.add(settled, Some(object)),
            None => self.report.summary.skipped += 1,
        }
    }

    fn add(&mut self, settled: Settled, object: Option<Object<'_>>) {
        settled.unchecked.iter().for_each(|note| self.report.note_unchecked(note));
        for finding in settled.findings {
            let lines = self.lines.get_or_init(|| LineIndex::new(self.text));
            self.report.add(into_diagnostic(finding, self.source.name, object.map(|object| object.id()), lines));
        }
    }
}

/// Tells a manifest that lacks a line from a chart's `Chart.yaml`, a kustomization or a CI config.
pub(super) fn resembles_object(NotAnObject(root): NotAnObject<'_>) -> bool {
    let has_known_kind = root.get("kind").str().is_some_and(|name| Kind::ALL.iter().any(|kind| kind.name() == name));
    root.get("metadata").has("name") && (has_known_kind || root.has("apiVersion"))
}
