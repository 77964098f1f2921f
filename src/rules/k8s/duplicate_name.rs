use super::gates::Gate;
use super::seen::Seen;
use super::{Server, all_containers, volume};
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// Two containers, volumes, ports, resource claims or scheduling gates have one name.
    ///
    /// Init containers and the others share their names. A port's name need only be unique in its container.
    ///
    /// ```yaml fails pod
    /// volumes: [{name: data, emptyDir: {}}, {name: data, hostPath: {path: /mnt}}]
    /// ```
    /// ```yaml passes pod
    /// volumes: [{name: scratch, emptyDir: {}}, {name: data, hostPath: {path: /mnt}}]
    /// ```
    id: "k8s/duplicate-name",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [Pod(check)],
}

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    let (pod, server) = (&group.pod, &mut Server::of_pod(cx, report));
    check_names(&mut all_containers(pod), "the container name", server);
    for container in &pod.containers {
        check_names(&mut container.get("ports").items(), "the port name", server);
    }
    check_names(&mut volume::kept(group, cx), "the volume name", server);
    check_names(&mut pod.get("schedulingGates").items(), "the scheduling gate", server);
    if let Some(claims) = pod.get("resourceClaims")
        && server.has(Gate::DYNAMIC_RESOURCES)
    {
        check_names(&mut claims.items(), "the resource claim", server);
    }
}

fn check_names<'a>(items: &mut dyn Iterator<Item = Node<'a>>, what: &str, server: &mut Server) {
    if matches!(items.size_hint(), (_, Some(0 | 1))) {
        return;
    }
    let mut names = Seen::default();
    for item in items {
        if let Some((again, first)) = names.repeat(item.get("name")) {
            server.refuse_repeat(again, first, what);
        }
    }
}
