use super::KINDS;
use crate::document::Lookup;
use crate::kube::Quantity;
use crate::rules::{Context, Reporter};
use crate::workload::spark::{Application, Role};

rule! {
    /// A Spark role's limit is below its request, or is not an amount.
    ///
    /// The pod requests `coreRequest`, or else `cores`, of CPU. Of memory it requests the heap and the overhead,
    /// which is a tenth of the heap (four tenths for Python and R) and at least 384 MiB. The API server refuses a
    /// pod whose `coreLimit` or `memoryLimit` is less.
    ///
    /// ```yaml fails SparkApplication
    /// executor: {cores: 2, coreLimit: 1200m}
    /// ```
    /// ```yaml passes SparkApplication
    /// executor: {cores: 2, coreRequest: "1", coreLimit: 1200m}
    /// ```
    id: "spark/limit",
    severity: Error,
    gate: Pods,
    follows: "spark-operator 2.5 and kube-apiserver 1.34",
    checks: [Kinds(KINDS, check)],
}

const OUTCOME: &str = "its pods can never be created";

fn check(cx: &Context, report: &mut Reporter) {
    for role in Application::of(&cx.object).into_iter().flat_map(Application::roles) {
        check_cpu(role, report);
        check_memory(role, report);
    }
}

fn check_cpu(role: Role, report: &mut Reporter) {
    for amount in [role.cpu_request(), role.cpu_limit()].into_iter().flatten().filter(|node| node.str().is_some()) {
        if Quantity::from_node(amount).is_none_or(Quantity::is_negative) {
            let message =
                format!("{} is not an amount of CPU for the {}, so {OUTCOME}", amount.describe(), role.name());
            report.at(amount, message).help("Write it as Kubernetes does, such as \"2\" or `1500m`");
            return;
        }
    }
    let Some((node, request)) = role.cpu_limit().zip(role.cpus()) else { return };
    if let Some(limit) = Quantity::from_node(node).filter(|&limit| limit < request) {
        let message = format!("The {} requests {request} CPUs but is limited to {limit}, so {OUTCOME}", role.name());
        let finding =
            report.at(node, message).help(format!("Raise the limit to {request}, or set a lower `coreRequest`"));
        if let Some(written) = role.cpu_request() {
            finding.related(written, "the request");
        }
    }
}

fn check_memory(role: Role, report: &mut Reporter) {
    match (role.memory_limit(), role.memory()) {
        (Some((node, None)), _) => {
            let message =
                format!("{} is not an amount of memory for the {}, so {OUTCOME}", node.describe(), role.name());
            report.at(node, message).help("Write a size such as `6g` or `6Gi`");
        }
        (Some((node, Some(limit))), Some(request)) if limit < request => {
            let (limit, request) = (limit.as_bytes(), request.canonical(true));
            let asked = format!("The {} requests {request} of memory with its overhead", role.name());
            report
                .at(node, format!("{asked}, but is limited to {limit}, so {OUTCOME}"))
                .help(format!("Raise `memoryLimit` to {request} or more"));
        }
        _ => {}
    }
}
