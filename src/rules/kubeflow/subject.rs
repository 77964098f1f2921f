//! The kinds that these rules look at, and the words that they share.

use crate::diagnostic::words::{closest, or_list, quote};
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::kube::{Operator, Release};
use crate::rules::operator::Since;
use crate::rules::{Context, Finding, Reporter};
use crate::workload::Base;
use crate::workload::kubeflow::arena;
use crate::workload::trainer::Runtime;

pub const ROLE_JOBS: &[Kind] =
    &[Kind::TfJob, Kind::PyTorchJob, Kind::XgBoostJob, Kind::PaddleJob, Kind::JaxJob, Kind::MxJob, Kind::MpiJob];
pub const TRAIN_JOB: &[Kind] = &[Kind::TrainJob];
pub const RUNTIMES: &[Kind] = &[Kind::TrainingRuntime, Kind::ClusterTrainingRuntime];

pub const REFUSED: &str = "the operator refuses the job";

/// Training Operator 1.`minor`, as the first release that makes a check.
pub(super) const fn since(minor: u16) -> Since {
    Since(Operator::Training, Release(1, minor))
}

/// A TrainJob whose runtime is known.
pub struct TrainJob<'a> {
    pub spec: Node<'a>,
    pub trainer: Option<Node<'a>>,
    pub runtime: Runtime<'a>,
    /// `runtimeRef.name`
    pub runtime_name: Node<'a>,
    pub base: Base<'a>,
}

impl<'a> TrainJob<'a> {
    pub fn of(cx: &Context<'a>) -> Option<Self> {
        let (spec, base) = (cx.object.spec()?, cx.workload?.base?);
        let (trainer, runtime_name) = (spec.get("trainer"), spec.at(&["runtimeRef", "name"])?);
        Some(Self { spec, trainer, runtime: Runtime::new(base.listed.root), runtime_name, base })
    }

    /// A clash with the runtime. One in another file may be meant for another cluster.
    pub fn refuse<'r>(&self, report: &'r mut Reporter<'_>, node: Node<'_>, problem: &str) -> &'r mut Finding {
        report.at(node, format!("{problem}, so {REFUSED}")).warning_if(self.base.listed.is_in_other_file)
    }

    /// "the runtime `torch`"
    pub fn runtime_noun(&self) -> String {
        format!("the runtime {}", self.runtime_name.describe())
    }
}

/// The job may go to one of Arena's own operators, which have no webhook and check less.
pub fn may_be_arenas(cx: &Context<'_>) -> bool {
    arena::may_have_own_operator(&cx.object, &cx.facts.cluster.schemas)
}

/// Reports a string that is none of `allowed`, and offers the one that it is a typo for.
pub fn one_of<'r>(
    value: Option<Node<'_>>,
    allowed: &[&str],
    outcome: &str,
    report: &'r mut Reporter<'_>,
) -> Option<&'r mut Finding> {
    let value = value.filter(|value| value.str().is_some_and(|text| !allowed.contains(&text)))?;
    let choices = or_list(allowed.iter().map(|choice| quote(choice)));
    let finding = report.at(value, format!("`{}` is {}, not {choices}, so {outcome}", value.key(), value.describe()));
    Some(match closest(value.text(), allowed.iter().copied()) {
        Some(meant) => {
            let is_safe = meant.eq_ignore_ascii_case(value.text());
            finding.help(format!("Write `{meant}`")).replacement(
                format!("Write `{meant}`"),
                is_safe,
                value,
                meant.into(),
            )
        }
        None => finding.help(format!("Use {choices}")),
    })
}
