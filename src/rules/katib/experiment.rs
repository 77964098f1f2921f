use super::{KINDS, webhook};
use crate::diagnostic::words::{closest, quote};
use crate::document::{Lookup, Node};
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};
use crate::workload::katib::DEFAULT_PARALLEL_TRIALS;

rule! {
    /// An Experiment's name, counts, objective or algorithm is not valid.
    ///
    /// The name starts with a letter and has 40 characters at most. Neither `parallelTrialCount`, which is 3 by
    /// default, nor `maxFailedTrialCount` may be above `maxTrialCount`. An algorithm that Katib does not come with is a
    /// warning, since a site can add its own.
    ///
    /// ```yaml fails Experiment
    /// {parallelTrialCount: 8, maxTrialCount: 4}
    /// ```
    /// ```yaml passes Experiment
    /// {parallelTrialCount: 4, maxTrialCount: 4}
    /// ```
    id: "katib/experiment",
    severity: Error,
    gate: Operator,
    follows: "Katib 0.19",
    checks: [Kinds(KINDS, check)],
}

const ALGORITHMS: &str = "random grid tpe multivariate-tpe hyperband bayesianoptimization cmaes sobol enas darts pbt";

fn check(cx: &Context, report: &mut Reporter) {
    let (server, name) = (&mut webhook(cx, report), cx.object.stored_name());
    if let Some(node) = cx.object.name_node() {
        if name.len() > 40 {
            let fault = format_args!("The name has {} characters, and 40 is the most", name.len());
            server.refuse(node, fault).help("Shorten the name to 40 characters or fewer");
        } else if name.starts_with(|c: char| c.is_ascii_digit()) {
            server.value(node).fail(&"does not start with a letter", "Start it with a letter");
        }
    }
    let spec = server.field(cx.object.root, "spec").required().valid();
    check_counts(spec, server);
    server.field(spec, "resumePolicy").unless_empty().one_of(&["Never", "LongRunning", "FromVolume"]);

    let objective = server.field(spec, "objective").required().valid();
    server.field(objective, "type").required().one_of(&["minimize", "maximize"]);
    let metric = server.field(objective, "objectiveMetricName").required().valid().str();
    for other in objective.get("additionalMetricNames").items().filter(|it| metric.is_some() && it.str() == metric) {
        server.value(other).fail(&"is the objective's metric already", "Remove it from the list");
    }
    server.field(spec.get("earlyStopping"), "algorithmName").required();
    let algorithm = server.field(spec, "algorithm").required().valid();
    if let Some(name) = server.field(algorithm, "algorithmName").required().valid()
        && name.str().is_some_and(|name| ALGORITHMS.split(' ').all(|known| known != name))
    {
        let meant = closest(name.text(), ALGORITHMS.split(' '));
        server
            .refuse(name, format_args!("Katib comes with no algorithm {}", name.describe()))
            .doubt("unless the site has added it")
            .help(
                meant.map_or("Use one that `katib-config` lists".to_owned(), |it| {
                    format!("Did you mean {}?", quote(it))
                }),
            );
    }
}

fn check_counts(spec: Option<Node>, server: &mut Server) {
    let most = server.field(spec, "maxTrialCount").within(1..=i64::MAX).valid().int();
    for (key, least) in [("parallelTrialCount", 1), ("maxFailedTrialCount", 0)] {
        let mut field = server.field(spec, key);
        if let Some(most) = most.filter(|&most| field.valid().int() > Some(most)) {
            field.fail(&format_args!("is above `maxTrialCount`, {most}"), &format!("Use {most} or less"));
        }
        field.within(least..=i64::MAX);
    }
    if !spec.has("parallelTrialCount") && most.is_some_and(|most| most.unsigned_abs() < DEFAULT_PARALLEL_TRIALS) {
        let fault = format_args!("is below the {DEFAULT_PARALLEL_TRIALS} trials that run at once by default");
        server.field(spec, "maxTrialCount").fail(&fault, "Set `parallelTrialCount` too");
    }
}
