//! The rules: `<family>/<rule>.rs` holds one rule's id, severity, explanation and check.

mod breach;
mod context;
mod finding;
pub mod names;
mod page;
mod reporter;

pub use context::Context;
pub use finding::Finding;
pub(crate) use finding::Target;
pub use page::{Example, ExampleKind};
pub(crate) use ray::options::names as ray_start_options;
pub use reporter::Reporter;
pub use runtime::process::Process;

use crate::diagnostic::Severity;
use crate::kube::{Kind, NotAnObject};
use crate::workload::{Group, Workload};

/// Declares a file's rule. The doc comment is the rule's page: one line that says what is wrong, then why it
/// matters, then examples that the tests run (see [`Example`]).
macro_rules! rule {
    ($(#[doc = $doc:literal])+ id: $id:literal, severity: $severity:ident, follows: $follows:literal,
     checks: [$($check:ident($($argument:expr),+)),+ $(,)?] $(,)?) => {
        pub(in $crate::rules) static RULE: $crate::rules::Rule = $crate::rules::Rule {
            id: $id,
            severity: $crate::diagnostic::Severity::$severity,
            follows: $follows,
            doc: concat!($($doc, "\n"),+),
            checks: &[$($crate::rules::Check::$check($($argument),+)),+],
        };
    };
}

mod accelerator;
mod arena;
mod capacity;
mod cpu;
mod eks;
mod framework;
mod jobset;
mod k8s;
mod kubeflow;
mod kueue;
mod label;
mod lws;
mod operator;
mod owner;
mod policy;
mod quota;
mod ray;
mod runtime;
mod schema;
mod spark;
mod torchx;
mod volcano;
mod yaml;

/// In the order of the gates that a job passes. Of two rules that fault one value, the earlier speaks.
static FAMILIES: &[&[&Rule]] = &[
    yaml::RULES,
    schema::RULES,
    label::RULES,
    k8s::RULES,
    operator::RULES,
    ray::RULES,
    kubeflow::RULES,
    arena::RULES,
    volcano::RULES,
    spark::RULES,
    jobset::RULES,
    lws::RULES,
    torchx::RULES,
    eks::RULES,
    accelerator::RULES,
    quota::RULES,
    capacity::RULES,
    kueue::RULES,
    framework::RULES,
    cpu::RULES,
    runtime::RULES,
    owner::RULES,
    policy::RULES,
];

/// These speak before any other.
const HEADLINES: [&str; 4] = ["framework/mixed", "cpu/undetectable", "label/syntax", "accelerator/exceeds-node"];

pub fn all() -> impl Iterator<Item = &'static Rule> {
    FAMILIES.iter().flat_map(|family| family.iter().copied())
}

pub fn find(id: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.id == id)
}

/// Whether an id, or `family/*`, may stand for a rule that is silent only for want of cluster facts.
pub fn may_need_cluster_facts(pattern: &str) -> bool {
    let (family, name) = pattern.split_once('/').unwrap_or_default();
    let is_of_such_family = matches!(family, "accelerator" | "capacity" | "kueue" | "operator" | "owner" | "policy");
    let shows_cluster = |rule: &Rule| rule.examples().iter().any(|example| example.kind == ExampleKind::Cluster);
    is_of_such_family
        || all().any(|rule| (rule.id == pattern || (name == "*" && rule.family() == family)) && shows_cluster(rule))
}

pub struct Rule {
    /// `family/name`
    pub id: &'static str,
    /// The highest that it reports. A finding in doubt is lower.
    pub severity: Severity,
    /// The program, and its version, whose behaviour the rule mirrors.
    pub follows: &'static str,
    doc: &'static str,
    pub(crate) checks: &'static [Check],
}

impl Rule {
    pub fn family(&self) -> &'static str {
        self.id.split_once('/').map_or(self.id, |(family, _)| family)
    }

    pub fn is_headline(&self) -> bool {
        HEADLINES.contains(&self.id)
    }

    /// It enforces a choice of the site's, so no other finding may stand in for it.
    pub fn is_the_sites(&self) -> bool {
        matches!(self.family(), "owner" | "policy")
    }

    /// An error of this rule means exactly that the API server refuses the object, or one made from it.
    pub fn speaks_for_api_server(&self) -> bool {
        matches!(self.family(), "yaml" | "schema" | "label" | "k8s")
    }
}

/// What is wrong with a file, short of any object in it.
pub enum FileFault<'f, 'a> {
    Document(&'f crate::document::Fault<'a>),
    NotAnObject(NotAnObject<'a>),
    NoObject,
    UnusedIgnore(crate::policy::Ignore<'f>),
    /// The file is a template; the span shows what gave it away.
    Template(crate::diagnostic::Span),
    /// A kustomization names the file as a patch.
    Patch,
}

/// When a rule is called, and with what.
pub enum Check {
    File(fn(&FileFault<'_, '_>, &mut Reporter<'_>)),
    Schema(fn(&crate::schema::Fault<'_>, &Context<'_>, &mut Reporter<'_>)),
    /// For every object that is not skipped.
    Object(fn(&Context<'_>, &mut Reporter<'_>)),
    Kinds(&'static [Kind], fn(&Context<'_>, &mut Reporter<'_>)),
    Workload(fn(&Workload<'_>, &Context<'_>, &mut Reporter<'_>)),
    /// For each workload, if any object of this kind is among the facts.
    Given(Kind, fn(&Workload<'_>, &Context<'_>, &mut Reporter<'_>)),
    /// For each group of each workload, whatever its kind.
    Pod(fn(&Group<'_>, &Context<'_>, &mut Reporter<'_>)),
    /// For each container of each group, with its command line, and for a RayJob's entrypoint.
    Process(fn(&Process<'_>, &Context<'_>, &mut Reporter<'_>)),
}
