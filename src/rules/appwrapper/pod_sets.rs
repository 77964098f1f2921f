use super::{KINDS, webhook};
use crate::diagnostic::words::{and_list, count, quote};
use crate::document::{Lookup, Node};
use crate::kube::{Kind, Object};
use crate::rules::demands::no_repeats;
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};
use crate::workload::appwrapper::template_of;

rule! {
    /// An AppWrapper has no pod set or more than 8, or declares ones that its component does not have.
    ///
    /// The pod sets of a Pod, Deployment, StatefulSet, Job, JobSet, PyTorchJob, RayCluster and RayJob are inferred, and
    /// any that are declared must agree with them. Other kinds declare `podSets`, each with the `path` to a template.
    ///
    /// ```yaml fails AppWrapper
    /// components: {0: {podSets: [{path: template.spec.template, replicas: 4}]}}
    /// ```
    /// ```yaml passes AppWrapper
    /// components: {0: {podSets: [{path: template.spec.template, replicas: 2}]}}
    /// ```
    id: "appwrapper/pod-sets",
    severity: Error,
    gate: Operator,
    follows: "AppWrapper 1.2",
    checks: [Kinds(KINDS, check)],
}

const MOST_POD_SETS: usize = 8;

fn check(cx: &Context, report: &mut Reporter) {
    let (server, Some(components)) = (&mut webhook(cx, report), cx.object.spec().get("components")) else { return };
    let mut sets = 0;
    for component in components.items() {
        // A component that is no object has its own finding, and may be meant to hold pods.
        let Some(inner) = component.get("template").and_then(|root| Object::new(root).ok()) else { return };
        let (inferred, declared) = (inferred(inner), component.get("podSets").items());
        sets += inferred.len().max(declared.len()).max(inner.is(Kind::AppWrapper).into());
        if (1..=MOST_POD_SETS).contains(&declared.len()) {
            check_declared(component, &inferred, server);
        }
    }
    if sets == 0 {
        let help = "Give the component that makes pods its `podSets`, each with a `path` and `replicas`";
        server.refuse(components, "No component has a pod set").help(help);
    } else if sets > MOST_POD_SETS {
        let fault = format_args!("The components have {sets} pod sets, and {MOST_POD_SETS} is the most");
        server.refuse(components, fault).help("Split them between several AppWrappers");
    }
}

fn check_declared(component: Node, inferred: &[(String, Option<i64>)], server: &mut Server) {
    let declared = component.get("podSets").items();
    let paths = format!("Use {}, or leave `podSets` out", and_list(inferred.iter().map(|(path, _)| quote(path))));
    no_repeats(server, "The path", &mut declared.clone().filter_map(|set| set.get("path")));
    for set in declared.clone() {
        match inferred.iter().find(|(path, _)| set.get("path").str() == Some(path)) {
            None if !inferred.is_empty() => server.field(set, "path").fail(&"is no pod set of the component", &paths),
            None if template_of(set, component).is_none() => {
                let help = "Write the path from `template`, as in `template.spec.template`";
                server.field(set, "path").fail(&"leads to no pod template", help);
            }
            Some(&(_, Some(pods))) if set.get("replicas").int().unwrap_or(1) != pods => {
                let (stated, made) = (set.get("replicas").int().unwrap_or(1), count(pods.unsigned_abs(), "pod"));
                server
                    .refuse_field(
                        set,
                        "replicas",
                        format_args!("The pod set counts {stated}, but the component runs {made}"),
                    )
                    .help(format!("Set `replicas: {pods}`, or leave `podSets` out"));
            }
            _ => {}
        }
    }
    if declared.len() < inferred.len() {
        let fault = format_args!("The component has {} pod sets, but declares {}", inferred.len(), declared.len());
        server.refuse_field(component, "podSets", fault).help(paths);
    }
}

/// The path of each, and its number of pods where we know how that is counted.
fn inferred(inner: Object<'_>) -> Vec<(String, Option<i64>)> {
    let (spec, replicas) = (inner.spec(), |holder: Option<Node>, key| Some(holder.get(key).int().unwrap_or(1)));
    let set = |path: &str, pods| (format!("template.spec.{path}template"), pods);
    let of_ray = |prefix: &str, cluster: Option<Node>| {
        let workers = cluster.get("workerGroupSpecs").items().enumerate().filter(|(_, group)| group.has("template"));
        let workers =
            workers.map(|(at, it)| set(&format!("{prefix}workerGroupSpecs[{at}]."), replicas(Some(it), "replicas")));
        [set(&format!("{prefix}headGroupSpec."), Some(1))].into_iter().chain(workers).collect()
    };
    match inner.kind {
        Some(Kind::Pod) => vec![("template".to_owned(), Some(1))],
        Some(Kind::Deployment | Kind::StatefulSet) => vec![set("", replicas(spec, "replicas"))],
        Some(Kind::Job) => {
            vec![set("", replicas(spec, "parallelism").min(spec.get("completions").int().or(Some(i64::MAX))))]
        }
        Some(Kind::JobSet) => (0..spec.get("replicatedJobs").items().len())
            .map(|at| set(&format!("replicatedJobs[{at}].template.spec."), None))
            .collect(),
        Some(Kind::PyTorchJob) => {
            let roles = ["Master", "Worker"].into_iter().filter_map(|role| spec.at(&["pytorchReplicaSpecs", role]));
            roles
                .map(|role| set(&format!("pytorchReplicaSpecs.{}.", role.key()), replicas(Some(role), "replicas")))
                .collect()
        }
        Some(Kind::RayCluster) => of_ray("", spec),
        Some(Kind::RayJob) => of_ray("rayClusterSpec.", spec.get("rayClusterSpec")),
        _ => Vec::new(),
    }
}
