use super::{KINDS, controller, has_tag};
use crate::document::{Lookup, Node};
use crate::kube::Operator;
use crate::rules::demands::no_repeats;
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};
use crate::workload::argo::{POD_TYPES, Spec, TEMPLATE_TYPES, calls};

rule! {
    /// A template, or a step that calls one, has fields that Argo does not take together.
    ///
    /// A template is of exactly one type, and a DAG has tasks. `timeout` and `activeDeadlineSeconds` belong to a
    /// template that runs a pod, and `parallelism` to one that does not. A step has one loop at most. No sidecar is
    /// named `wait` or `supervisor`, and no input artifact lies where a volume is mounted. An artifact has one location
    /// at most, and in a pod it has a `path`. An output parameter has a `value` or a `valueFrom`.
    ///
    /// ```yaml fails Workflow
    /// templates: {2: {parallelism: 2}}
    /// ```
    /// ```yaml passes Workflow
    /// templates: {0: {parallelism: 2}}
    /// ```
    id: "argo/template",
    severity: Error,
    gate: Operator,
    follows: "Argo Workflows 4.1",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let (server, Some(spec)) = (&mut controller(cx, report), Spec::of(&cx.object)) else { return };
    let with_pods =
        spec.templates().filter(|template| POD_TYPES.iter().any(|key| template.get(key).is_some_and(Node::is_map)));
    if cx.workload.is_some_and(|workload| workload.groups.len() < with_pods.count()) {
        server.report.unchecked("the later templates of a very large workflow");
    }
    check_locations(spec.node.get("arguments"), server);
    for (template, _) in spec.all_templates() {
        check_inputs_and_outputs(template, server);
        match server.exactly_one(template, &TEMPLATE_TYPES) {
            Some(body) if matches!(body.key(), "dag" | "steps") => check_graph(template, server),
            Some(body) => check_leaf(template, body, server),
            None => {}
        }
    }
}

fn check_inputs_and_outputs(template: Node, server: &mut Server) {
    let runs_pod = POD_TYPES.iter().any(|key| template.has(key));
    for side in [template.get("inputs"), template.get("outputs")] {
        check_locations(side, server);
        for artifact in side.get("artifacts").items().filter(|_| runs_pod) {
            server.field(artifact, "path").required();
        }
    }
    for parameter in template.at(&["outputs", "parameters"]).items() {
        server.exactly_one(parameter, &["value", "valueFrom"]);
    }
}

fn check_locations(holder: Option<Node>, server: &mut Server) {
    const LOCATIONS: [&str; 10] = ["s3", "git", "http", "artifactory", "hdfs", "raw", "oss", "gcs", "azure", "plugin"];
    // Only the CRD of the current release refuses this.
    if server.cx.facts.cluster.has_older_release(Operator::ArgoWorkflows) {
        return;
    }
    for artifact in holder.get("artifacts").items() {
        server.at_most_one(artifact, &LOCATIONS);
    }
}

fn check_graph(template: Node, server: &mut Server) {
    server.field(template.get("dag"), "tasks").required();
    server.field(template, "timeout").unless_empty().forbidden("in a `steps` or `dag` template");
    server.field(template, "activeDeadlineSeconds").forbidden("in a `steps` or `dag` template");
    for call in calls(template) {
        check_locations(call.get("arguments"), server);
        let is_set = |it: &Node| it.is_map() || it.filled().is_some() || !it.items().is_empty();
        let mut loops =
            ["withItems", "withParam", "withSequence"].into_iter().filter_map(|key| call.get(key)).filter(is_set);
        if let (Some(first), Some(second)) = (loops.next(), loops.next()) {
            server.field(call, second.key()).forbidden(&format!("beside `{}`", first.key()));
        }
        if let Some(sequence) = call.get("withSequence") {
            server.at_most_one(sequence, &["count", "end"]);
        }
    }
}

fn check_leaf(template: Node, body: Node, server: &mut Server) {
    server.field(template, "parallelism").forbidden("except in a `steps` or `dag` template");
    let is_number = |text: &str| text.parse::<i64>().is_ok().then_some("has no unit");
    server.field(template, "timeout").passes(is_number, "Write it as a duration, such as `90s` or `2h`");
    for container in template.get("sidecars").items().chain(body.get("containers").items()) {
        let is_reserved =
            |name: &str| matches!(name, "wait" | "supervisor").then_some("is one of Argo's own containers");
        server.field(container, "name").passes(is_reserved, "Choose another name");
    }
    match body.key() {
        "container" => {
            let artifacts = template.at(&["inputs", "artifacts"]).items().filter_map(|it| it.get("path"));
            let mounts = body.get("volumeMounts").items().filter_map(|it| it.get("mountPath"));
            no_repeats(server, "The path", &mut mounts.chain(artifacts));
        }
        "resource" if !body.get("action").is_some_and(has_tag) => {
            if matches!(body.get("action").str(), Some("get" | "delete")) {
                server.at_most_one(body, &["manifest", "manifestFrom"]);
            } else {
                server.exactly_one(body, &["manifest", "manifestFrom"]);
            }
        }
        _ => {}
    }
}
