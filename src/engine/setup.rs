//! Makes an engine from cluster files and a config, or says exactly why it cannot.

use std::fmt;
use std::ops::RangeInclusive;

use super::file::FileCheck;
use super::inspect::Setting;
use super::source::each_object;
use super::{Batch, Engine, Source};
use crate::cluster::Cluster;
use crate::diagnostic::words::{closest, printable, quote};
use crate::diagnostic::{Diagnostic, LineIndex, Position, Span};
use crate::document::{self, Document, Unreadable};
use crate::kube::{Kind, KubernetesVersion, Object, Role};
use crate::policy::{Config, Request, RuleSetting};
use crate::rules::{self, FileFault};
use crate::schema::{NEWEST_KUBERNETES, OLDEST_KUBERNETES};

const SUPPORTED: RangeInclusive<KubernetesVersion> = OLDEST_KUBERNETES..=NEWEST_KUBERNETES;

#[derive(Clone, Copy, Default)]
pub struct Setup<'s> {
    pub cluster: &'s [Source<'s>],
    pub config: Option<Source<'s>>,
    /// Such as "1.34". It outranks the config's.
    pub kubernetes_version: Option<&'s str>,
}

/// Prints as one line: `cluster.yaml:12:5: what is wrong`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SetupError {
    pub place: Option<(String, Position)>,
    pub message: String,
}

impl fmt::Display for SetupError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((file, Position { line, column })) = &self.place {
            write!(out, "{}:{line}:{column}: ", printable(file))?;
        }
        out.write_str(&printable(&self.message))
    }
}

impl std::error::Error for SetupError {}

impl Setup<'_> {
    /// The paths under a config's `cluster`, from its folder. The host reads them and passes them as `cluster`.
    pub fn cluster_paths(config: Source<'_>) -> Result<Vec<String>, SetupError> {
        Ok(read_config(&config)?.cluster_paths)
    }
}

/// An engine in the making, for a host that has other work to do between the files of a large cluster.
pub struct Draft {
    engine: Engine,
    chosen_version: Option<KubernetesVersion>,
}

impl Draft {
    pub fn new(config: Option<Source<'_>>, kubernetes_version: Option<&str>) -> Result<Self, SetupError> {
        let config = config.as_ref().map(read_config).transpose()?.unwrap_or_default();
        let chosen_version = match kubernetes_version {
            Some(text) => Some(supported_version(text).map_err(|message| SetupError { place: None, message })?),
            None => config.kubernetes_version.map(|(version, _)| version),
        };
        Ok(Self { engine: Engine::without_facts(NEWEST_KUBERNETES, config), chosen_version })
    }

    pub fn add(&mut self, cluster_file: &Source<'_>) -> Result<(), SetupError> {
        self.engine.has_cluster_facts = true;
        read_cluster_file(cluster_file, &mut self.engine.cluster)
    }

    /// Enough for reviews, which need neither admission policies' parameters nor the findings in the cluster's files.
    pub fn finish(self) -> Engine {
        let Self { mut engine, chosen_version } = self;
        engine.cluster.finish();
        let declared = engine.cluster.declared_version.filter(|version| SUPPORTED.contains(version));
        engine.cluster.schemas.version = chosen_version.or(declared).unwrap_or(NEWEST_KUBERNETES);
        engine
    }
}

impl Engine {
    pub fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let mut draft = Draft::new(setup.config, setup.kubernetes_version)?;
        setup.cluster.iter().try_for_each(|source| draft.add(source))?;
        let mut engine = draft.finish();
        if engine.cluster.admission.take_parameters() {
            for text in setup.cluster.iter().filter_map(|source| document::decode(source.bytes).ok()) {
                each_object(&text.content, |object, _| engine.cluster.admission.add_parameter(&object));
            }
        }
        engine.cluster_findings = setup.cluster.iter().flat_map(|source| engine.check_cluster_file(source)).collect();
        Ok(engine)
    }

    fn without_facts(version: KubernetesVersion, config: Config) -> Self {
        let cluster = Cluster::new(version, config.assumptions.clone());
        Self { cluster, config, has_cluster_facts: false, cluster_findings: Vec::new() }
    }

    /// Jobs that happen to lie among the facts are not ours to judge, and neither is a runtime until it is used.
    fn check_cluster_file(&self, source: &Source<'_>) -> Vec<Diagnostic> {
        let Ok(text) = document::decode(source.bytes) else { return Vec::new() };
        let is_ours = |kind: Kind| {
            matches!(kind.role(), Role::Machines | Role::Fact)
                && !matches!(kind, Kind::TrainingRuntime | Kind::ClusterTrainingRuntime)
        };
        let batch = Batch::default();
        let mut file = FileCheck::new(self, source, 0, &batch, &text.content);
        document::read(&text.content, |document| {
            let objects: Vec<_> = document.root.into_iter().flat_map(Object::all_in).flatten().collect();
            for fault in document.faults.iter().filter(|_| !objects.is_empty()) {
                file.add_fault(&FileFault::Document(fault), None);
            }
            for object in objects.into_iter().filter(|object| object.kind.is_some_and(is_ours)) {
                file.add_request(object, document.arena, Request { is_fact: true, ..Request::default() });
            }
        });
        file.finish().diagnostics
    }
}

fn supported_version(text: &str) -> Result<KubernetesVersion, String> {
    let version = KubernetesVersion::parse(text).filter(|version| SUPPORTED.contains(version));
    version.ok_or_else(|| {
        format!("{} is not a Kubernetes version from {OLDEST_KUBERNETES} to {NEWEST_KUBERNETES}", quote(text))
    })
}

/// Why a file that the run depends on cannot be used.
enum Refusal<'f, 'a> {
    Fault(FileFault<'f, 'a>),
    Value(Unreadable),
}

impl Refusal<'_, '_> {
    fn locate(self, source: &Source<'_>, text: &str) -> SetupError {
        let (span, message) = match self {
            Self::Value(Unreadable { span, message }) => (span, message),
            Self::Fault(fault) => {
                let worded = Engine::without_facts(NEWEST_KUBERNETES, Config::default())
                    .word_fault(&fault, Setting::new(text, None, None));
                let first = worded.findings.into_iter().next();
                first.map_or_else(Default::default, |found| {
                    // This file is not for kubectl to read.
                    let fault = found.message.split(", so kubectl").next().unwrap_or_default();
                    match &found.suspect {
                        Some((cause, help)) => (found.span, format!("{fault}: {cause}. {help}")),
                        None => (found.span, format!("{fault}. {}", found.help)),
                    }
                })
            }
        };
        SetupError { place: Some((source.name.to_owned(), LineIndex::new(text).position(span.start()))), message }
    }
}

/// Calls `visit` on each document, and stops at the first that cannot be used. Gives the number of documents.
fn read_strictly(
    source: &Source<'_>,
    may_lose_keys: bool,
    mut visit: impl for<'a> FnMut(document::Node<'a>) -> Result<(), Refusal<'a, 'a>>,
) -> Result<usize, SetupError> {
    let decoded = document::decode(source.bytes);
    let text = decoded.map_err(|fault| Refusal::Fault(FileFault::Document(&fault)).locate(source, ""))?.content;
    let mut outcome = Ok(0);
    document::read(&text, |Document { root, faults, .. }| {
        let Ok(count) = outcome else { return };
        let step = match (root, faults.first()) {
            (Some(root), fault) if may_lose_keys || fault.is_none() => visit(root),
            (_, fault) => fault.map_or(Ok(()), |fault| Err(Refusal::Fault(FileFault::Document(fault)))),
        };
        outcome = step.map(|()| count + 1).map_err(|refusal| refusal.locate(source, &text));
    });
    outcome
}

fn read_cluster_file(source: &Source<'_>, cluster: &mut Cluster) -> Result<(), SetupError> {
    let documents = read_strictly(source, true, |root| {
        Object::all_in(root).into_iter().try_for_each(|content| match content {
            Ok(object) => cluster.add(&object, object.root.span() != root.span()).map_err(Refusal::Value),
            Err(other) if source.is_discovered && !super::file::resembles_object(other) => Ok(()),
            Err(other) => Err(Refusal::Fault(FileFault::NotAnObject(other))),
        })
    })?;
    if documents == 0 && !source.is_discovered {
        let empty = Unreadable { span: Span::default(), message: "the cluster file is empty".to_owned() };
        return Err(Refusal::Value(empty).locate(source, ""));
    }
    Ok(())
}

fn read_config(source: &Source<'_>) -> Result<Config, SetupError> {
    let mut config = None;
    read_strictly(source, false, |root| {
        let read = match config {
            None => Config::read(root).and_then(held_against_registry),
            Some(_) => Err(Unreadable::at(root, "a config is one document, and this is a second")),
        };
        config = Some(read.map_err(Refusal::Value)?);
        Ok(())
    })?;
    Ok(config.unwrap_or_default())
}

fn held_against_registry(config: Config) -> Result<Config, Unreadable> {
    if let Some((version, span)) = config.kubernetes_version {
        supported_version(&version.to_string()).map_err(|message| Unreadable { span, message })?;
    }
    let policies = || config.policies.iter().map(|policy| &*policy.id);
    let ids = || rules::all().map(|rule| rule.id).chain(policies());
    let is_unknown = |setting: &&RuleSetting| {
        // It may name a policy of some cluster, which this run need not have been given.
        let may_be_the_clusters = setting
            .pattern
            .strip_prefix("policy/")
            .is_some_and(|name| closest(name, policies().filter_map(|id| id.strip_prefix("policy/"))).is_none());
        !may_be_the_clusters && !ids().any(|id| RuleSetting::covers(&setting.pattern, id))
    };
    let Some(RuleSetting { pattern, span, .. }) = config.rule_settings().find(is_unknown) else { return Ok(config) };
    let families: Vec<_> = rules::all().map(|rule| format!("{}/*", rule.family())).collect();
    let hint = match closest(pattern, ids().chain(families.iter().map(String::as_str))) {
        Some(id) => format!("did you mean `{id}`?"),
        None => "`willrun rules` lists them".to_owned(),
    };
    Err(Unreadable { span: *span, message: format!("there is no rule {}; {hint}", quote(pattern)) })
}
