use super::{KINDS, controller};
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::rules::demands::no_repeats;
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};
use crate::workload::argo::{Spec, calls};

rule! {
    /// A workflow's name is too long, or a name in it stands twice.
    ///
    /// The name has 63 characters at most, and a CronWorkflow's 52, since a time is added for each run. Templates need
    /// different names, and so do the steps or tasks of one template, and each list of parameters or artifacts.
    ///
    /// ```yaml fails Workflow
    /// templates: {3: {name: train, suspend: {}}}
    /// ```
    /// ```yaml passes Workflow
    /// templates: {3: {name: approve, suspend: {}}}
    /// ```
    id: "argo/name",
    severity: Error,
    gate: Operator,
    follows: "Argo Workflows 4.1",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let server = &mut controller(cx, report);
    let (longest, length) = (if cx.object.is(Kind::CronWorkflow) { 52 } else { 63 }, cx.object.stored_name().len());
    if let Some(name) = cx.object.name_node().filter(|_| length > longest) {
        server
            .refuse(name, format_args!("The name has {length} characters, and {longest} is the most"))
            .help(format!("Shorten the name to {longest} characters or fewer"));
    }
    let Some(spec) = Spec::of(&cx.object) else { return };
    no_repeats(server, "The template", &mut spec.templates().filter_map(|it| it.get("name")));
    check_lists(spec.node.get("arguments"), server);
    for (template, outer) in spec.all_templates() {
        if outer.is_none() {
            server.field(template, "name").required();
        }
        no_repeats(server, "The name", &mut calls(template).filter_map(|it| it.get("name")));
        let arguments = calls(template).map(|call| call.get("arguments"));
        arguments.chain([template.get("inputs"), template.get("outputs")]).for_each(|it| check_lists(it, server));
        for step in calls(template).filter(|_| template.has("steps")) {
            server.field(step, "name").required();
        }
    }
}

fn check_lists(holder: Option<Node>, server: &mut Server) {
    for (key, what) in [("parameters", "The parameter"), ("artifacts", "The artifact")] {
        no_repeats(server, what, &mut holder.get(key).items().filter_map(|it| it.get("name")));
    }
}
