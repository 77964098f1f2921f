use crate::catalog::is_accelerator;
use crate::document::Lookup;
use crate::kube::Kind;
use crate::placement::{self, Placement};
use crate::rules::{Context, Reporter};
use crate::workload::Replicas;

rule! {
    /// A Deployment holds every accelerator that it could use, and its update needs one pod more.
    ///
    /// With up to three replicas, a rolling update by default stops no old pod until a new one is ready. The new one
    /// stays Pending, and the update never ends.
    ///
    /// ```yaml cluster
    /// {apiVersion: v1, kind: Node, metadata: {name: gpu},
    ///  status: {allocatable: {cpu: 32, memory: 128Gi, pods: 110, nvidia.com/gpu: 2}}}
    /// ```
    /// ```yaml fails Deployment
    /// strategy: null
    /// ```
    /// ```yaml passes Deployment
    /// strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
    /// ```
    id: "runtime/stuck-rollout",
    severity: Warning,
    gate: Placement,
    follows: "Kubernetes 1.34's Deployment controller",
    checks: [Kinds(&[Kind::Deployment], check)],
    needs_cluster: true,
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(workload) = cx.workload else { return };
    let (Some(spec), [group]) = (cx.object.spec(), &workload.groups[..]) else {
        return;
    };
    let (strategy, pods) = (spec.get("strategy"), group.replicas.now);
    let setting = |key| strategy.get("rollingUpdate").get(key).map_or("25%", |value| value.text());
    let stops_none = match setting("maxUnavailable").strip_suffix('%') {
        Some(percent) => percent.parse::<u32>().is_ok_and(|percent| u64::from(percent) * pods < 100),
        None => setting("maxUnavailable") == "0",
    };
    let waits =
        stops_none && !matches!(setting("maxSurge"), "0" | "0%") && strategy.get("type").str() != Some("Recreate");
    let has_accelerators =
        || group.pod.containers.iter().any(|it| it.limits.iter().any(|limit| is_accelerator(limit.name)));
    let fits = |placement: &Placement| placement.misfits.is_empty() && placement.partial.is_none();
    if !waits
        || pods == 0
        || cx.facts.cluster.fleet.pools.is_empty()
        || !has_accelerators()
        || !cx.placement().is_some_and(fits)
    {
        return;
    }
    let mut surged = workload.clone();
    surged.groups.iter_mut().for_each(|group| group.replicas = Replicas::fixed(pods + 1, None));
    if placement::place(&surged, cx.facts).is_some_and(|placement| !fits(&placement)) {
        report
            .at_field(
                spec,
                "strategy",
                format!(
                    "An update needs {} pods at once, but the cluster has room for {pods}, so it would never end",
                    pods + 1
                ),
            )
            .help("Set `maxUnavailable: 1`, or use the strategy `Recreate`");
    }
}
