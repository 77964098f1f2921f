use super::wording::{refuse_below, since};
use crate::diagnostic::words::quote;
use crate::document::Lookup;
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, Raise, RayCluster, RayGroup, has_worker_list, node_resources};

rule! {
    /// Ray's autoscaler cannot read the cluster, and exits.
    ///
    /// The head pod then never becomes ready. The autoscaler reads the manifest itself, with no shell: it needs
    /// literal integers in `num-cpus`, `num-gpus` and `memory`, quantities in a group's `resources`, quoted JSON of
    /// integers in the `resources` parameter, and a `workerGroupSpecs` list. `willrun plan` shows what it derives.
    ///
    /// ```yaml fails RayCluster
    /// enableInTreeAutoscaling: true
    /// headGroupSpec: {rayStartParams: {num-cpus: $CORES}}
    /// ```
    /// ```yaml passes RayCluster
    /// enableInTreeAutoscaling: true
    /// headGroupSpec: {rayStartParams: {num-cpus: "2"}}
    /// ```
    id: "ray/autoscaler-config",
    severity: Error,
    gate: Start,
    follows: "the autoscaler of Ray 2.61",
    checks: [Kinds(KINDS, check)],
}

const EXITS: &str = "Ray's autoscaler exits and the cluster never becomes ready";

fn check(cx: &Context, report: &mut Reporter) {
    let Some(cluster) = RayCluster::of(cx.object) else { return };
    since(6).check(cx, report, |report| {
        refuse_below(0, cluster.autoscaler_option("idleTimeoutSeconds"), cx, report);
        cluster.workers().for_each(|group| refuse_below(0, group.get("idleTimeoutSeconds"), cx, report));
    });

    let Some(switch) = RayCluster::started_by(cx.object).and_then(RayCluster::autoscaling) else { return };
    if !has_worker_list(cluster) {
        report
            .at_field(cluster.node, "workerGroupSpecs", format!("There is no worker group to scale, so {EXITS}"))
            .help("Add a worker group, or turn `enableInTreeAutoscaling` off")
            .related(switch, "the autoscaler is turned on here");
    }
    // What a container states can only be at fault by the pod's own rules.
    let states_more =
        |group: &RayGroup| group.node.has("resources") || !group.get("rayStartParams").entries().is_empty();
    for group in cluster.groups().filter(states_more) {
        match node_resources(group) {
            // A parameter beside the group's `resources` is `ray/resources-twice`, whatever its value.
            Err(Raise::NotAnInteger(_)) if group.ray_resources().is_some() => {}
            Err(raise) => report_raise(raise, report),
            Ok(_) => {}
        }
    }
}

fn report_raise(raise: Raise, report: &mut Reporter) {
    let (node, problem, help) = match raise {
        Raise::NoCpu | Raise::Pod => return,
        Raise::NotAQuantity(node) => (node, "is not a quantity".to_owned(), "Write one such as \"4\" or \"16Gi\""),
        Raise::NotAnInteger(node) => {
            (node, "is not a literal integer".to_owned(), "Write digits, or leave it out to use the container's limit")
        }
        Raise::Negative(node) => (node, "is negative".to_owned(), "Write 0 or more"),
        Raise::CustomNotJson(node) => (
            node,
            "is not a JSON object between two quotes".to_owned(),
            r#"Write it on one line as '''{"ssd": 1}''', with nothing after the last quote"#,
        ),
        Raise::CustomNotACount(node, name) => {
            (node, format!("gives {} no plain integer", quote(&name)), "Write each amount in digits, with no point")
        }
    };
    let message = format!("{} is {}, which {problem}, so {EXITS}", quote(node.key()), node.describe());
    report.at(node, message).help(help);
}
