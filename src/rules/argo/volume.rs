use super::{KINDS, has_tag};
use crate::document::{Lookup, Node};
use crate::rules::graph::refuse_unknown;
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};
use crate::workload::argo::{POD_TYPES, Spec};

rule! {
    /// A step mounts a volume that neither its template nor the workflow has.
    ///
    /// The workflow starts, and fails when it reaches the step. Argo looks in the template's `volumes`, the
    /// workflow's, and its `volumeClaimTemplates`. A WorkflowTemplate may count on the Workflow that uses it.
    ///
    /// ```yaml fails Workflow
    /// templates: {1: {container: {volumeMounts: [{name: data, mountPath: /data}]}}}
    /// ```
    /// ```yaml passes Workflow
    /// volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
    /// templates: {1: {container: {volumeMounts: [{name: data, mountPath: /data}]}}}
    /// ```
    id: "argo/volume",
    severity: Error,
    gate: Operator,
    follows: "Argo Workflows 4.1",
    checks: [Kinds(KINDS, check)],
}

/// Each template's mounts are held against all of them.
const MOST_VOLUMES: usize = 200;

fn check(cx: &Context, report: &mut Reporter) {
    let server = &mut Server::of_operator("the step fails", cx, report);
    let Some(spec) = Spec::of(&cx.object).filter(|spec| !spec.is_library) else { return };
    for (template, _) in spec.all_templates() {
        let volumes = spec.volume_lists(template).into_iter().flat_map(Lookup::items).take(MOST_VOLUMES);
        let names: Vec<_> = volumes.filter_map(|it| it.get("name").or(it.at(&["metadata", "name"]))).collect();
        if names.len() == MOST_VOLUMES || names.iter().copied().any(has_tag) {
            continue;
        }
        let bodies = POD_TYPES.into_iter().filter_map(|key| template.get(key));
        let lists =
            [template.get("sidecars"), template.get("initContainers"), template.at(&["containerSet", "containers"])];
        let mounts =
            bodies.chain(lists.into_iter().flat_map(Lookup::items)).flat_map(|it| it.get("volumeMounts").items());
        for name in
            mounts.filter_map(|mount| mount.get("name")).filter(|&name| name.filled().is_some() && !has_tag(name))
        {
            if names.iter().all(|known| known.text() != name.text()) {
                refuse_unknown(name, "volume", name.text(), &mut names.iter().copied().map(Node::text), server);
            }
        }
    }
}
