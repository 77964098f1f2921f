use crate::document::edit::Value;
use crate::document::{Lookup, Node};
use crate::kube::resource::{EPHEMERAL_STORAGE, MEMORY, NVIDIA_GPU};
use crate::kube::{Amount, Container, Quantity};
use crate::rules::{Context, Finding, Reporter};
use crate::workload::Group;

rule! {
    /// An amount of memory or disk is too small to be meant.
    ///
    /// `m` means thousandths of a byte, and a bare number means bytes. The API server takes both, and the container is
    /// killed before its first instruction. A request, a disk or a volume of that size gives a warning, as does a limit
    /// of 64Mi or less beside a GPU.
    ///
    /// ```yaml fails container
    /// resources: {limits: {memory: 512m}}
    /// ```
    /// ```yaml passes container
    /// resources: {limits: {memory: 512Mi}}
    /// ```
    id: "runtime/tiny-memory",
    severity: Error,
    gate: Start,
    follows: "runc",
    checks: [Pod(check)],
}

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    for container in &group.pod.containers {
        for resource in [MEMORY, EPHEMERAL_STORAGE] {
            let [request, limit] = [&container.requests, &container.limits].map(|side| side.get(resource));
            let tiny = |amount: Option<Amount>| amount.is_some_and(|amount| is_tiny(amount.quantity));
            let outcome = match resource {
                MEMORY if tiny(limit) => "the container cannot start",
                _ if tiny(limit) => "the pod is evicted at its first write",
                // A fraction of a byte has a rule of its own.
                MEMORY if tiny(request) && limit.is_none() && request.is_some_and(|it| it.quantity.is_whole()) => {
                    "none is reserved"
                }
                _ => continue,
            };
            let amounts: Vec<_> = [limit, request].into_iter().flatten().map(|amount| amount.node).collect();
            if let Some(finding) = report_tiny(&amounts, outcome, cx, report) {
                finding.warning_if(resource != MEMORY || limit.is_none());
            }
        }
        check_for_gpu(container, report);
    }
    for size in group.pod.get("volumes").items().filter_map(|volume| volume.at(&["emptyDir", "sizeLimit"])) {
        // Small volumes are common, but not of a few bytes.
        if Quantity::from_node(size).is_some_and(|bytes| bytes.is_positive() && bytes < Quantity::units(1024)) {
            report_tiny(&[size], "the volume holds nothing", cx, report).map(Finding::warning);
        }
    }
}

fn is_tiny(bytes: Quantity) -> bool {
    bytes.is_positive() && bytes < Quantity::mebibytes(1)
}

/// Reports the first of the amounts. The fix respells the others too, so that a request stays below its limit.
fn report_tiny<'r, 'a>(
    amounts: &[Node<'a>],
    outcome: &str,
    cx: &Context<'a>,
    report: &'r mut Reporter,
) -> Option<&'r mut Finding> {
    let first = *amounts.first()?;
    let (field, bytes) = (first.key(), Quantity::from_node(first)?);
    let finding =
        report.at(first, format!("`{field}` is {}, which means {bytes} bytes, so {outcome}", first.describe()));
    let in_millis = |amount: Node| amount.text().trim().strip_suffix('m')?.parse::<u32>().ok();
    let Some(number) = in_millis(first) else { return Some(finding.help("Add a unit, such as `Mi` or `Gi`")) };
    let edits = cx.edit(|editor| {
        let respelt = amounts.iter().filter_map(|&amount| Some((amount, format!("{}Mi", in_millis(amount)?))));
        respelt
            .map(|(amount, meant)| editor.set(amount, &[], Value::String(&meant)))
            .try_fold(Vec::new(), |all, edits| Ok([all, edits?].concat()))
    });
    // Docker and the JVM write mebibytes so. A very small or large number may have come about otherwise.
    let (advice, is_evident) = (format!("Write `{number}Mi`"), (16..=1 << 20).contains(&number));
    Some(finding.help(&advice).fix(advice, is_evident, edits))
}

/// `Mi` for `Gi`: CUDA's libraries alone take more than this.
fn check_for_gpu(container: &Container, report: &mut Reporter) {
    if let Some(limit) = container.limits.get(MEMORY)
        && (Quantity::mebibytes(1)..=Quantity::mebibytes(64)).contains(&limit.quantity)
        && container.limits.get(NVIDIA_GPU).is_some_and(|gpus| gpus.quantity.is_positive())
    {
        report
            .at(
                limit.node,
                format!(
                    "A container with a GPU is limited to {}, so it is killed as CUDA loads",
                    limit.node.describe()
                ),
            )
            .help("Give it a few `Gi`")
            .warning();
    }
}
