use crate::kube::Quantity;
use crate::kube::resource::MEMORY;
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// A container's memory limit is less than a mebibyte.
    ///
    /// `m` means thousandths of a byte, and a bare number means bytes. The API server takes both, and the container is
    /// killed before its first instruction.
    ///
    /// ```yaml fails container
    /// resources: {limits: {memory: 512m}}
    /// ```
    /// ```yaml passes container
    /// resources: {limits: {memory: 512Mi}}
    /// ```
    id: "runtime/tiny-memory",
    severity: Error,
    follows: "runc",
    checks: [Pod(check)],
}

fn check(group: &Group, _: &Context, report: &mut Reporter) {
    for limit in group.pod.containers.iter().filter_map(|container| container.limits.get(MEMORY)) {
        if !limit.quantity.is_positive() || limit.quantity >= Quantity::mebibytes(1) {
            continue;
        }
        let (written, bytes) = (limit.node.describe(), limit.quantity);
        let finding = report
            .at(limit.node, format!("A memory limit of {written} is {bytes} bytes, so the container cannot start"));
        finding.help("Add a unit, such as `Mi` or `Gi`");
        if let Some(number) = limit.node.text().trim().strip_suffix('m').and_then(|number| number.parse::<u32>().ok()) {
            // Docker and the JVM write mebibytes so. A very small or large number may have come about otherwise.
            let (meant, is_evident) = (format!("{number}Mi"), (16..=1 << 20).contains(&number));
            finding.help(format!("Write `{meant}`")).replacement(
                format!("Write `{meant}`"),
                is_evident,
                limit.node,
                meant,
            );
        }
    }
}
