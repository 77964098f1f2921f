use crate::cluster::{Label, Pool};
use crate::document::Lookup;
use crate::kube::Quantity;
use crate::kube::resource::NVIDIA_GPU;
use crate::rules::capacity::request::asked_at;
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// A container asks for several shares of a GPU.
    ///
    /// With time-slicing or MPS, two shares may be of one GPU and give no more compute than one. The device plugin
    /// can also be set to refuse such a request, which fails the pod on its node. GPUs count as shared under the name
    /// `nvidia.com/gpu.shared`, or where the nodes' labels name a sharing strategy.
    ///
    /// ```yaml fails container
    /// resources: {limits: {nvidia.com/gpu.shared: 2}}
    /// ```
    /// ```yaml passes container
    /// resources: {limits: {nvidia.com/gpu.shared: 1}}
    /// ```
    id: "accelerator/several-shares",
    severity: Warning,
    gate: Start,
    follows: "NVIDIA's device plugin",
    checks: [Pod(check)],
    needs_cluster: true,
    in_recipe: InRecipe::ChecksResult,
}

const SHARED_GPU: &str = "nvidia.com/gpu.shared";
const STRATEGY_LABELS: [&str; 2] = ["nvidia.com/gpu.sharing-strategy", "cloud.google.com/gke-gpu-sharing-strategy"];

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    for name in [SHARED_GPU, NVIDIA_GPU] {
        let requests = group.pod.containers.iter().filter_map(|container| asked_at(container, name));
        let mut several = requests.filter(|&(_, count)| count > Quantity::units(1)).peekable();
        if several.peek().is_none() || (name == NVIDIA_GPU && !gets_shares(group, cx)) {
            continue;
        }
        for (node, count) in several {
            report
                .at(
                    node,
                    format!(
                        "the {count} {name} are shares, perhaps of one GPU, so it would be refused or gain nothing"
                    ),
                )
                .help("Ask for 1, or use nodes with whole GPUs");
        }
    }
}

fn gets_shares(group: &Group, cx: &Context) -> bool {
    let selector = group.pod.get("nodeSelector");
    let shares = |pool: &Pool| {
        STRATEGY_LABELS
            .iter()
            .any(|key| matches!(pool.labels.get(*key), Some(Label::Is(strategy)) if strategy != "none"))
    };
    STRATEGY_LABELS.iter().any(|key| selector.get(key).str().is_some_and(|strategy| strategy != "none"))
        || (cx.facts.cluster.fleet.pools.iter().any(shares)
            && super::is_true_of_every_host(group, cx, |pool, _| shares(pool)))
}
