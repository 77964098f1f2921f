use super::{REFUSED, WITH_PODS, each_group};
use crate::document::Lookup;
use crate::kube::{Kind, Phase};
use crate::rules::demands::variables_named;
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// A container has a port, a name or a variable that Knative keeps for itself.
    ///
    /// All containers together have one port, and with several it marks the one that serves. It is TCP, is named `http1` or
    /// `h2c` if at all, and is none of the proxy's. Knative sets `PORT`, `K_SERVICE`, `K_CONFIGURATION` and `K_REVISION`.
    ///
    /// ```yaml fails Service
    /// template: {spec: {containers: {0: {ports: [{containerPort: 8080, name: http}]}}}}
    /// ```
    /// ```yaml passes Service
    /// template: {spec: {containers: {0: {ports: [{containerPort: 8080, name: http1}]}}}}
    /// ```
    id: "knative/container",
    severity: Error,
    gate: Operator,
    follows: "Knative Serving 1.23",
    checks: [Kinds(WITH_PODS, check)],
}

const PROXY_PORTS: [i64; 6] = [8008, 8012, 8013, 8022, 9090, 9091];
/// A sidecar may set the last.
const RESERVED: [&str; 4] = ["K_SERVICE", "K_CONFIGURATION", "K_REVISION", "PORT"];

fn check(cx: &Context, report: &mut Reporter) {
    if cx.object.is(Kind::KnativeService) {
        let server = &mut Server::of_operator(REFUSED, cx, report);
        let spec = server.field(cx.object.root, "spec").required().valid();
        server.field(spec, "template").required();
    }
    each_group(cx, report, |group, server| {
        check_ports(group, server);
        let is_alone = group.pod.regular_containers().count() == 1;
        for container in &group.pod.containers {
            if container.name == "queue-proxy" {
                server.field(container.node, "name").fail(&"is that of Knative's own container", "Use another name");
            }
            let serves = container.phase == Phase::Regular && (is_alone || container.node.has("ports"));
            for name in variables_named(container.node, &RESERVED[..if serves { 4 } else { 3 }]) {
                server.refuse(name, format_args!("{} is a variable that Knative sets itself", name.describe())).help(
                    if name.text() == "PORT" { "Remove it, and state the port under `ports`" } else { "Remove it" },
                );
            }
        }
    });
}

fn check_ports(group: &Group, server: &mut Server) {
    let mut ports = group.pod.regular_containers().flat_map(|container| container.get("ports").items());
    let Some(port) = ports.next() else {
        // KServe and a runtime out of view may add the port.
        let is_own = server.cx.object.is(Kind::KnativeService);
        if let Some(list) = group.pod.get("containers").filter(|list| is_own && list.items().len() > 1) {
            server
                .refuse(list, "There are several containers, and none has a port")
                .help("Give a port to the one that serves");
        }
        return;
    };
    if let Some(second) = ports.next() {
        server
            .refuse(second, "The pod has more than one port")
            .related(port, "the first")
            .help("Keep the one that serves requests");
    }
    server.field(port, "name").unless_empty().one_of(&["http1", "h2c"]);
    server.field(port, "protocol").unless_empty().one_of(&["TCP"]);
    if port.get("containerPort").int().is_some_and(|number| PROXY_PORTS.contains(&number)) {
        server.field(port, "containerPort").fail(&"is a port of Knative's proxy", "Serve on another, such as 8080");
    }
}
