use super::wording::{has_readable_names, if_filled, is_off, refuse, rewrite, since};
use crate::document::edit::Value;
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster, RayGroup};

rule! {
    /// A setting does not suit the version of the autoscaler, or the version is chosen twice.
    ///
    /// A group's `idleTimeoutSeconds` and `priority` need version 2, and version 2 needs pods that do not restart in
    /// place. It is chosen by `autoscalerOptions.version` or by the head's `RAY_enable_autoscaler_v2`, never both.
    ///
    /// ```yaml fails RayCluster
    /// autoscalerOptions: {version: v2}
    /// headGroupSpec: {template: {spec: {restartPolicy: Always}}}
    /// ```
    /// ```yaml passes RayCluster
    /// autoscalerOptions: {version: v2}
    /// headGroupSpec: {template: {spec: {restartPolicy: Never}}}
    /// ```
    id: "ray/autoscaler-version",
    severity: Error,
    gate: Operator,
    follows: "KubeRay 1.7",
    checks: [Kinds(KINDS, check)],
}

const V2_VARIABLE: &str = "RAY_enable_autoscaler_v2";

fn check(cx: &Context, report: &mut Reporter) {
    let Some(cluster) = RayCluster::of(cx.object) else { return };
    let (variable, version) = (cluster.head().and_then(|h| h.env(V2_VARIABLE)), cluster.autoscaler_option("version"));
    let by_variable = variable.get("value").filter(|value| matches!(value.text(), "1" | "true"));

    if let Some(value) = by_variable
        && is_off(cluster.get("enableInTreeAutoscaling"))
    {
        since(5).check(cx, report, |report| {
            refuse(value, &format!("`{V2_VARIABLE}` is on, but the autoscaler is off"), cx, report)
                .help("Set `enableInTreeAutoscaling: true`, or remove the variable");
        });
    } else if let Some((name, version)) = variable.get("name").zip(version)
        && cluster.autoscales()
    {
        refuse(name, &format!("`{V2_VARIABLE}` is set beside `autoscalerOptions.version`"), cx, report)
            .help("Remove the variable")
            .related(version, "the version");
    }
    let is_v1 = version.is_none_or(|version| version.str() == Some("v1")) && by_variable.is_none();
    let container = cluster.head().and_then(RayGroup::ray_container);
    let is_readable = cluster.get("autoscalerOptions").is_none_or(Node::is_map)
        && container.is_some()
        && has_readable_names(container.get("env"), "name");
    if is_v1 && is_readable {
        since(6).check(cx, report, |report| {
            cluster.workers().for_each(|group| check_v2_fields(group, cx, report));
        });
    }
    if let Some(version) = version
        && cluster.autoscales()
    {
        cluster.groups().for_each(|group| check_restart_policy(group, version, cx, report));
    }
}

fn check_v2_fields(group: RayGroup, cx: &Context, report: &mut Reporter) {
    let timeout = group.get("idleTimeoutSeconds").filter(|seconds| seconds.int().is_some_and(|seconds| seconds >= 0));
    let priority = group.get("priority").filter(|priority| priority.int().is_some_and(|priority| priority != 0));
    if let Some(field) = timeout.or(priority) {
        let problem = format!("{} sets `{}`, which needs version 2 of the autoscaler", group.title(), field.key());
        refuse(field, &problem, cx, report).help("Set `autoscalerOptions.version: v2`, or remove the field");
    }
}

fn check_restart_policy<'a>(group: RayGroup<'a>, version: Node, cx: &Context<'a>, report: &mut Reporter) {
    let Some(policy) = if_filled(group.pod_spec().get("restartPolicy")).filter(|p| p.text() != "Never") else { return };
    let problem = format!("{} has `restartPolicy` {} under the autoscaler", group.title(), policy.describe());
    let finding = match version.str() {
        Some("v2") => refuse(policy, &format!("{problem}'s version 2"), cx, report),
        Some("v1") if !group.is_head => {
            report.at(policy, format!("{problem}, so a worker that it stops may come back")).warning()
        }
        _ => return,
    };
    finding.help("Write `Never`, or leave it out").fix(
        "Write `Never`",
        false,
        rewrite(policy, Value::String("Never"), cx),
    );
}
