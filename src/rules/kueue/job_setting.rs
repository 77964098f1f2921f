use super::config::{Feature, is_surely_judged};
use super::{NEVER_ADMITTED, parse_bool};
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::label::KUEUE_QUEUE;
use crate::kube::name::Shape;
use crate::rules::k8s::manager_fault;
use crate::rules::{Context, Reporter};
use crate::workload::adapter::Unit;
use crate::workload::queue::managed_metadata;
use crate::workload::{Owner, Workload};

rule! {
    /// Kueue's webhook refuses a job's labels, annotations or roles.
    ///
    /// A queue's name is in lower case, a time limit is a positive number of seconds, and a Job's least parallelism is
    /// below its own. Only Jobs and Ray's kinds may be elastic, and an elastic Job has no least parallelism.
    /// A job has 18 roles at most.
    ///
    /// ```yaml fails CronJob
    /// jobTemplate: {metadata: {labels: {kueue.x-k8s.io/queue-name: Team_A}}}
    /// ```
    /// ```yaml passes CronJob
    /// jobTemplate: {metadata: {labels: {kueue.x-k8s.io/queue-name: team-a}}}
    /// ```
    id: "kueue/job-setting",
    severity: Error,
    gate: Operator,
    follows: "the webhooks of Kueue 0.19",
    checks: [Workload(check)],
    needs_cluster: true,
    needs_whole_pod: true,
}

pub(super) const MIN_PARALLELISM: &str = "kueue.x-k8s.io/job-min-parallelism";
pub(super) const MOST_POD_SETS: usize = 18;
const PREFIX: &str = "kueue.x-k8s.io/";

/// What is wrong with a value, to follow it, and how to fix that.
type Fault = (String, &'static str);

fn check(workload: &Workload, cx: &Context, report: &mut Reporter) {
    let metadata = managed_metadata(&cx.object);
    let Some(is_judged) = metadata.and_then(|_| is_surely_judged(cx)) else { return };
    // These kinds hand only the queue on to their pods.
    let is_only_queued = !cx.object.is_pod() && cx.object.adapter().kueue.is_some_and(|kueue| kueue.gates_pods);
    let queue = metadata.get("labels").get(KUEUE_QUEUE).filter(|it| it.filled().is_some());
    let settings =
        |key| metadata.get(key).entries().filter_map(|it| Some((it, it.key().strip_prefix(PREFIX)?, it.str()?)));
    let labels = settings("labels").filter(|&(_, name, _)| name == "queue-name" || !is_only_queued);
    let labels = labels.filter_map(|(node, name, value)| Some((node, label_fault(name, value)?)));
    let annotations = settings("annotations")
        .filter_map(|(node, name, value)| Some((node, annotation_fault(name, value, workload, cx)?)));
    for (node, (fault, help)) in labels.chain(annotations) {
        let message = format!("{} is {}, which {fault}, so Kueue refuses the job", quote(node.key()), node.describe());
        report.at(node, message).help(help).warning_if(queue.is_none() || !is_judged);
    }
    if let Some(queue) = queue {
        let earlier = report.findings.len();
        check_roles(workload, queue, report);
        report.findings.iter_mut().skip(earlier).for_each(|finding| _ = finding.warning_if(!is_judged));
    }
}

pub(super) fn is_elastic(metadata: Option<Node>, cx: &Context) -> bool {
    metadata.get("annotations").get("kueue.x-k8s.io/elastic-job").str() == Some("true")
        && Feature::ELASTIC_JOBS.is_on(cx)
}

fn label_fault(name: &str, value: &str) -> Option<Fault> {
    match name {
        "queue-name" | "prebuilt-workload-name" => {
            Shape::DnsSubdomain.check(value).err().map(|it| (it.to_string(), Shape::DnsSubdomain.help()))
        }
        "max-exec-time-seconds" if !value.parse::<i64>().is_ok_and(|seconds| seconds > 0) => {
            Some(("is not a positive whole number".to_owned(), "Write the limit in seconds, such as \"3600\""))
        }
        _ => None,
    }
}

fn annotation_fault(name: &str, value: &str, workload: &Workload, cx: &Context) -> Option<Fault> {
    let kueue = workload.object.adapter().kueue?;
    let job = if kueue.unit == Unit::MinParallelism { workload.groups.first() } else { None };
    match (name, job.map(|group| (group.owner, group.replicas.now))) {
        ("elastic-job", _) if value == "true" && !kueue.may_be_elastic && Feature::ELASTIC_JOBS.is_on(cx) => {
            Some((format!("a {} does not support", workload.object.kind_name), "Remove the annotation"))
        }
        ("admission-gated-by", _) if Feature::ADMISSION_GATES.is_on(cx) && !value.trim().is_empty() => {
            let mut seen = std::collections::BTreeSet::new();
            let is_valid = |gate: &str| {
                manager_fault(gate).is_none() && (1..=63).contains(&gate.len()) && seen.insert(gate.to_owned())
            };
            let help = "Write names such as `example.com/approval`, with commas between them";
            (!value.split(',').map(str::trim).all(is_valid)).then(|| ("is not a list of distinct gates".into(), help))
        }
        ("job-min-parallelism", Some(_)) if is_elastic(managed_metadata(&cx.object), cx) => {
            Some(("an elastic Job does not support".to_owned(), "Remove this annotation or `elastic-job`"))
        }
        ("job-min-parallelism", Some((_, pods)))
            if !value.parse::<u64>().is_ok_and(|least| (1..pods).contains(&least)) =>
        {
            Some((
                format!("is not a whole number above 0 and below the Job's {pods} pods"),
                "Lower it, or remove the annotation",
            ))
        }
        ("job-completions-equal-parallelism", Some((Owner::Job(spec), _))) => {
            let count = |key| spec.get(key).int().unwrap_or(1);
            let is_fit =
                spec.get("completionMode").str() == Some("Indexed") && count("parallelism") == count("completions");
            match parse_bool(value) {
                None => Some(("is not a boolean".to_owned(), "Write \"true\" or \"false\"")),
                Some(true) if !is_fit => Some((
                    "needs an Indexed Job whose `completions` equal its `parallelism`".to_owned(),
                    "Make the Job so, or remove the annotation",
                )),
                Some(_) => None,
            }
        }
        _ => None,
    }
}

fn check_roles(workload: &Workload, queue: Node, report: &mut Reporter) {
    let roles = workload.groups.len();
    if roles > MOST_POD_SETS {
        report
            .at(
                queue,
                format!("The job has {roles} roles, and a queue takes {MOST_POD_SETS} at most, so {NEVER_ADMITTED}"),
            )
            .help("Merge roles that are alike, or split the job");
    }
    let Some(reserved) = workload.object.adapter().kueue.and_then(|kueue| kueue.reserved_role) else { return };
    for group in workload.groups.iter().filter(|group| !group.is_chief) {
        let message = match group.role {
            role if role == reserved => {
                format!("Kueue keeps the name `{reserved}` for the {reserved} group, so it refuses the job")
            }
            role if role.contains('.') => {
                format!("The name {} has a dot, which that of a pod set may not, so {NEVER_ADMITTED}", quote(role))
            }
            _ => continue,
        };
        let name = group.node.entries().find(|field| field.str() == Some(group.role)).unwrap_or(group.node);
        report.at(name, message).help("Rename the group");
    }
}
