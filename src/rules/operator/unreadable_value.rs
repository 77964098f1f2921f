use crate::document::Lookup;
use crate::kube::{Kind, Quantity};
use crate::rules::schema::{quantity, wrong_type};
use crate::rules::{Context, Reporter};
use crate::schema::{Fault, Problem, Reader};

rule! {
    /// The CRD lets a value through that the operator cannot decode.
    ///
    /// The API server does not hold a number to 32 bits, and does not look inside Spark's pod templates. Without a
    /// webhook the object is stored, and the operator then fails to list any object of its kind. For an operator
    /// that willrun does not know, this is a warning.
    ///
    /// ```yaml fails PyTorchJob
    /// runPolicy: {backoffLimit: 9999999999}
    /// ```
    /// ```yaml passes PyTorchJob
    /// runPolicy: {backoffLimit: 2147483647}
    /// ```
    id: "operator/unreadable-value",
    severity: Error,
    gate: Operator,
    follows: "the JSON decoding of Kubernetes' Go client",
    checks: [
        Schema(check),
        Kinds(&[Kind::Workflow, Kind::WorkflowTemplate, Kind::ClusterWorkflowTemplate, Kind::CronWorkflow], check_amounts),
        Kinds(&[Kind::DynamoGraphDeployment, Kind::RoleBasedGroup], check_amounts),
    ],
    needs_cluster: true,
}

fn check(fault: &Fault, cx: &Context, report: &mut Reporter) {
    let finding = match fault.problem {
        _ if fault.reader != Reader::Operator => None,
        Problem::Quantity => quantity::word(fault, report),
        _ => wrong_type::word(fault, report),
    };
    if let Some(finding) = finding {
        // No operator can make a pod of an amount that is no quantity, if the config says that this is a pod.
        let is_declared = cx.facts.cluster.schemas.site_kind(&cx.object).is_some();
        finding.warning_if(cx.object.kind.is_none() && !(is_declared && matches!(fault.problem, Problem::Quantity)));
    }
}

/// These kinds hold amounts in patches or in plain strings, which no CRD looks into.
fn check_amounts(cx: &Context, report: &mut Reporter) {
    let containers = cx.workload.iter().flat_map(|workload| &workload.groups).flat_map(|group| &group.pod.containers);
    let sides = containers.flat_map(|it| ["requests", "limits"].map(|side| it.get("resources").get(side)));
    for node in sides.flat_map(Lookup::entries).filter(|&it| !it.is_null() && Quantity::from_node(it).is_none()) {
        quantity::word(&Fault { node, key: node.key(), problem: Problem::Quantity, reader: Reader::Operator }, report);
    }
}
