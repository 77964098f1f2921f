//! Text in, findings out. Every Rust test goes through here.

#[cfg(feature = "cli")]
pub mod cli;
pub mod fixes;
pub mod memory;
pub mod mutate;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use willrun::diagnostic::LineIndex;
use willrun::{CheckOptions, Diagnostic, Engine, PlanOptions, Report, Setup, SetupError, Source, document};

/// What a manifest is checked against. The Kubernetes version is 1.34 unless a test names another.
#[derive(Clone, Copy, Default)]
pub struct Site<'s> {
    pub cluster: Option<&'s str>,
    pub config: Option<&'s str>,
    pub version: Option<&'s str>,
}

impl<'s> Site<'s> {
    pub fn cluster(cluster: &'s str) -> Self {
        Self { cluster: Some(cluster), ..Self::default() }
    }

    pub fn config(config: &'s str) -> Self {
        Self { config: Some(config), ..Self::default() }
    }

    pub fn version(version: &'s str) -> Self {
        Self { version: Some(version), ..Self::default() }
    }

    pub fn engine(self) -> Result<Engine, SetupError> {
        Engine::new(&Setup {
            cluster: self.cluster.map(|text| Source::new("cluster.yaml", text)).as_slice(),
            config: self.config.map(|text| Source::new(".willrun.yaml", text)),
            kubernetes_version: self.version.or(Some("1.34")),
        })
    }

    pub fn check(self, manifest: impl AsRef<[u8]>) -> Checked {
        let manifest = manifest.as_ref();
        let engine = self.engine().unwrap();
        let report = engine.check(&[Source::new("job.yaml", manifest)], &CheckOptions::default());
        let text = document::decode(manifest).map(|text| text.content.into_owned()).unwrap_or_default();
        for finding in &report.diagnostics {
            assert!(!finding.help.is_empty(), "{} gives no help with: {}", finding.rule, finding.message);
        }
        fixes::assert_valid(&engine, &text, &report.diagnostics);
        Checked { report, text }
    }

    /// The plan of the first workload, as JSON.
    pub fn plan(self, manifest: &str) -> Value {
        let plan = self.engine().unwrap().plan(&[Source::new("job.yaml", manifest)], &PlanOptions::default());
        json!(plan.workloads.first())
    }
}

pub fn check(manifest: impl AsRef<[u8]>) -> Checked {
    Site::default().check(manifest)
}

pub fn plan(manifest: &str) -> Value {
    Site::default().plan(manifest)
}

pub struct Checked {
    pub report: Report,
    pub text: String,
}

impl Checked {
    /// Asserts all the findings, each as `severity rule path`.
    #[track_caller]
    pub fn gives(&self, expected: &[&str]) -> &Self {
        let line = |d: &Diagnostic| format!("{} {} {}", d.severity.name(), d.rule, d.path).trim_end().to_owned();
        let found: Vec<_> = self.report.diagnostics.iter().map(line).collect();
        assert_eq!(found, expected, "\n{}", self.account());
        self
    }

    #[track_caller]
    pub fn is_clean(&self) -> &Self {
        self.gives(&[])
    }

    /// Asserts that the first finding's message or help holds these words.
    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        let Diagnostic { message, help, .. } = self.first();
        assert!(message.contains(words) || help.contains(words), "no `{words}` in:\n{}", self.account());
        self
    }

    /// Asserts the text that the first finding underlines.
    #[track_caller]
    pub fn underlines(&self, expected: &str) -> &Self {
        let (lines, range) = (LineIndex::new(&self.text), self.first().range);
        assert_eq!(&self.text[lines.offset(range.start)..lines.offset(range.end)], expected, "\n{}", self.account());
        self
    }

    /// The text after the first finding's first fix.
    #[track_caller]
    pub fn fixed(&self) -> String {
        fixes::apply(&self.text, self.first().fixes.first().expect("the finding has no fix"))
    }

    #[track_caller]
    pub fn first(&self) -> &Diagnostic {
        self.report.diagnostics.first().unwrap_or_else(|| panic!("no finding in:\n{:.3000}", self.text))
    }

    fn account(&self) -> String {
        let line = |d: &Diagnostic| format!("{}: {} | {}\n", d.rule, d.message, d.help);
        format!("{}{:.3000}", self.report.diagnostics.iter().take(20).map(line).collect::<String>(), self.text)
    }
}

/// The first document of a YAML text.
#[track_caller]
pub fn yaml(text: &str) -> Value {
    let mut first = None;
    document::read(text, |document| {
        first.get_or_insert(json!(document.root));
    });
    first.filter(|value| !value.is_null()).unwrap_or_else(|| panic!("not YAML: {text}"))
}

/// Lays YAML over a manifest, and gives JSON. Maps merge, null deletes, and anything else replaces;
/// but a map with numbers as keys merges into those items of a list: `containers: {0: {image: x}}`.
#[track_caller]
pub fn patch(manifest: &str, overlay: &str) -> String {
    let mut value = yaml(manifest);
    merge(&mut value, yaml(overlay));
    format!("{value:#}")
}

fn merge(base: &mut Value, overlay: Value) {
    match (base, overlay) {
        (Value::Array(items), Value::Object(changes)) if is_indexed(&changes) => {
            for (index, change) in changes {
                let index: usize = index.parse().unwrap();
                if index == items.len() { items.push(change) } else { merge(&mut items[index], change) }
            }
        }
        (Value::Object(entries), Value::Object(changes)) => {
            for (key, change) in changes {
                match (entries.get_mut(&key), change) {
                    (Some(_), Value::Null) => drop(entries.remove(&key)),
                    (Some(entry), change) => merge(entry, change),
                    (None, change) => drop(entries.insert(key, change)),
                }
            }
        }
        (base, overlay) => *base = overlay,
    }
}

fn is_indexed(changes: &serde_json::Map<String, Value>) -> bool {
    !changes.is_empty() && changes.keys().all(|key| key.parse::<usize>().is_ok())
}

pub const POD: &str = "{apiVersion: v1, kind: Pod, metadata: {name: train}, spec: {restartPolicy: Never,
    containers: [{name: main, image: 'registry.example/train:1', resources: {requests: {cpu: 1}}}]}}";

/// A valid Pod with these fields laid over its `spec`.
#[track_caller]
pub fn pod(spec: &str) -> String {
    with_spec(POD, spec)
}

/// A valid Pod with these fields laid over its container.
#[track_caller]
pub fn container(fields: &str) -> String {
    pod(&json!({"containers": {"0": yaml(fields)}}).to_string())
}

#[track_caller]
pub fn with_spec(manifest: &str, spec: &str) -> String {
    patch(manifest, &json!({"spec": yaml(spec)}).to_string())
}

pub fn project_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A file of `examples/`, such as `jobs/pytorchjob.yaml`.
#[track_caller]
pub fn example(name: &str) -> String {
    std::fs::read_to_string(project_path("examples").join(name)).unwrap_or_else(|_| panic!("no example {name}"))
}

/// Holds a generated file to `text`. With `UPDATE_DOCS=1`, writes it first.
#[track_caller]
pub fn assert_generated(path: &str, text: &str) {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(project_path(path), text).unwrap();
    }
    let is_current = std::fs::read_to_string(project_path(path)).is_ok_and(|written| written == text);
    assert!(is_current, "{path} is stale: run `UPDATE_DOCS=1 cargo quick`");
}
