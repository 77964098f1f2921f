use crate::kube::Quantity;
use crate::kube::resource::CPU;
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// A container asks for more CPUs than machines have, in a way that suggests a mistake in the unit.
    ///
    /// `500` is five hundred cores, and `500M` or `4Gi` many millions. The API server takes them, and the pod stays Pending.
    ///
    /// ```yaml fails container
    /// resources: {requests: {cpu: 500}}
    /// ```
    /// ```yaml passes container
    /// resources: {requests: {cpu: 500m}}
    /// ```
    id: "runtime/cpu-unit",
    severity: Warning,
    gate: Placement,
    follows: "kube-scheduler 1.34",
    checks: [Pod(check)],
}

const IMPLAUSIBLE: Quantity = Quantity::units(500);

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    // Where nodes are known, placement says whether it fits.
    if !cx.facts.cluster.fleet.pools.is_empty() {
        return;
    }
    for request in group.pod.containers.iter().filter_map(|container| container.effective_request(CPU)) {
        let text = request.node.text().trim();
        // The few machines of that size have no round number of cores.
        if request.quantity >= IMPLAUSIBLE
            && !text.ends_with('m')
            && (text.ends_with(char::is_alphabetic) || text.ends_with("00"))
        {
            report
                .at(
                    request.node,
                    format!(
                        "{} means {} CPUs, so the pod would stay Pending",
                        request.node.describe(),
                        request.quantity
                    ),
                )
                .help("Write whole cores, or thousandths with a small `m`");
        }
    }
}
