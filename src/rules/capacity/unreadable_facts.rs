use crate::cluster::declared;
use crate::kube::Kind;
use crate::rules::{Context, Reporter};

rule! {
    /// A ClusterFacts has a key or a value that willrun cannot read.
    ///
    /// Such a file is refused as cluster facts, since a pool that was read in part would give wrong answers.
    ///
    /// ```yaml fails
    /// {apiVersion: willrun/v1, kind: ClusterFacts, pools: [{name: gpu, machineType: p5.48xlarge, maxNode: 4}]}
    /// ```
    /// ```yaml passes
    /// {apiVersion: willrun/v1, kind: ClusterFacts, pools: [{name: gpu, machineType: p5.48xlarge, maxNodes: 4}]}
    /// ```
    id: "capacity/unreadable-facts",
    severity: Error,
    gate: Placement,
    follows: "the format `willrun/v1`",
    checks: [Kinds(&[Kind::ClusterFacts], check)],
    in_recipe: InRecipe::ChecksResult,
}

fn check(cx: &Context, report: &mut Reporter) {
    for flaw in declared::flaws(&cx.object) {
        let message = flaw.unreadable.message;
        let finding = if flaw.is_in_key { report.at_key(flaw.node, message) } else { report.at(flaw.node, message) };
        finding.help("Fix it by the format in docs/cluster-facts.md; until then the file cannot be used as facts");
    }
}
