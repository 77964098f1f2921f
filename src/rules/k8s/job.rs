use super::Server;
use super::gates::Gate;
use super::manager_fault;
use crate::document::{Lookup, Node};

use crate::kube::{Kind, Object};
use crate::rules::{Context, Reporter};
use crate::workload::{Group, Owner};

rule! {
    /// A Job's counts, completion mode or limits are not valid, or clash.
    ///
    /// An Indexed Job needs `completions`, and only it may count failures per index. This holds for the Jobs of a
    /// CronJob and a JobSet too.
    ///
    /// ```yaml fails Job
    /// completionMode: NonIndexed
    /// backoffLimitPerIndex: 2
    /// ```
    /// ```yaml passes Job
    /// completionMode: Indexed
    /// backoffLimitPerIndex: 2
    /// ```
    id: "k8s/invalid-job",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [Pod(check)],
}

const COUNTS: [&str; 7] = [
    "parallelism",
    "completions",
    "activeDeadlineSeconds",
    "backoffLimit",
    "ttlSecondsAfterFinished",
    "backoffLimitPerIndex",
    "maxFailedIndexes",
];
/// A Job's status lists its indexes, and these bounds keep it small enough to store.
const MANY_INDEXES: i64 = 100_000;
const MOST_AMONG_MANY: i64 = 10_000;

/// A Job's `spec`, with the server's defaults.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub spec: Node<'a>,
    is_defaulted: bool,
}

impl<'a> Job<'a> {
    pub fn new(spec: Node<'a>, object: &Object) -> Self {
        Self { spec, is_defaulted: !object.is(Kind::CronJob) }
    }

    pub fn of(group: &Group<'a>, cx: &Context) -> Option<Self> {
        let Owner::Job(spec) = group.owner else { return None };
        Some(Self::new(spec, &cx.object))
    }

    pub fn is_indexed(&self) -> bool {
        self.spec.get("completionMode").str() == Some("Indexed")
    }

    /// A misspelt mode is neither indexed nor this, and what depends on it is left alone.
    pub fn is_not_indexed(&self) -> bool {
        self.spec.get("completionMode").is_none_or(|mode| mode.str() == Some("NonIndexed"))
    }

    pub fn completions(&self) -> Option<i64> {
        match self.spec.get("completions") {
            None if self.is_defaulted && !self.spec.has("parallelism") => Some(1),
            completions => completions.int(),
        }
    }

    /// Refuses a field that only an Indexed Job may have.
    pub fn needs_index(&self, key: &str, server: &mut Server) {
        if let Some(field) = self.spec.get(key)
            && self.is_not_indexed()
        {
            server
                .refuse_key(field, format_args!("`{key}` is set in a Job that is not indexed"))
                .help(format!("Set `completionMode: Indexed`, or remove `{key}`"));
        }
    }
}

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    let Some(job @ Job { spec, .. }) = Job::of(group, cx) else { return };
    let server = &mut Server::of_template("Jobs", cx, report);
    for key in COUNTS {
        server.field(spec, key).not_negative();
    }
    server.field(spec, "completionMode").one_of(&["NonIndexed", "Indexed"]);
    if job.is_indexed() {
        check_indexed(job, server);
    }
    if spec.has("backoffLimitPerIndex") {
        job.needs_index("backoffLimitPerIndex", server);
    } else {
        server.field(spec, "maxFailedIndexes").forbidden("without `backoffLimitPerIndex`");
    }
    let mut replacement = server.field(spec, "podReplacementPolicy");
    replacement.one_of(&["Failed", "TerminatingOrFailed"]);
    if spec.has("podFailurePolicy") && replacement.valid().str() != Some("Failed") {
        replacement.fail(&"clashes with `podFailurePolicy`", "Use `Failed`");
    }
    // Only a Job itself loses the field while the gate is off.
    if let Some(manager) = spec.get("managedBy")
        && (server.has(Gate::JOB_MANAGED_BY) || cx.object.is(Kind::CronJob))
    {
        let mut manager = server.value(manager);
        if let Some(fault) = manager.no_longer_than(63).valid().str().and_then(manager_fault) {
            manager.fail(&fault, "Write it as `example.com/controller`");
        }
    }
}

fn check_indexed(job: Job, server: &mut Server) {
    let spec = job.spec;
    let Some(completions) = job.completions() else {
        if !spec.has("completions") {
            let is_chosen = spec.get("completionMode").is_some_and(Node::is_written);
            let fault = format_args!(
                "the Job is indexed{} and has no `completions`",
                if is_chosen { "" } else { " by default," }
            );
            server.refuse_field(spec, "completions", fault).help("Set `completions`");
        }
        return;
    };
    let tracks_many = completions > MANY_INDEXES && spec.has("backoffLimitPerIndex");
    let most = if tracks_many { MOST_AMONG_MANY } else { MANY_INDEXES };
    let mut cap = |key, most: i64| {
        if most >= 0 && spec.get(key).int().is_some_and(|count| count > most) {
            let fault = format_args!("is above {most}, the most for an Indexed Job of {completions} completions");
            server.field(spec, key).fail(&fault, &format!("Use {most} or fewer"));
        }
    };
    cap("parallelism", most);
    cap("maxFailedIndexes", most.min(completions));
    if tracks_many {
        server.field(spec, "maxFailedIndexes").required();
    } else if completions > MANY_INDEXES
        && let Some(parallelism) =
            spec.get("parallelism").filter(|count| matches!(count.int(), Some(10_001..=MANY_INDEXES)))
    {
        let message = format!(
            "{} of {completions} indexes run at once, so the Job's status may outgrow what can be stored",
            parallelism.text()
        );
        server.report.at(parallelism, message).warning().help(format!("Use {MOST_AMONG_MANY} or fewer"));
    }
}
