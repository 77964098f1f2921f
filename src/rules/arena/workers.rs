use crate::document::Lookup;
use crate::kube::Kind;
use crate::rules::{Context, Reporter};

rule! {
    /// The number of workers of a TrainingJob or a v1alpha1 MPIJob is not clear.
    ///
    /// A TrainingJob's workers start within `minReplicas` and `maxReplicas`. Such an MPIJob states either
    /// `replicas` or `gpus`.
    ///
    /// ```yaml fails TrainingJob
    /// etReplicaSpecs: {worker: {replicas: 2, minReplicas: 4}}
    /// ```
    /// ```yaml passes TrainingJob
    /// etReplicaSpecs: {worker: {replicas: 4, minReplicas: 4}}
    /// ```
    id: "arena/workers",
    severity: Warning,
    gate: Operator,
    follows: "the CRDs of Arena 0.15",
    checks: [Kinds(&[Kind::ElasticTrainingJob], check_elastic), Kinds(&[Kind::MpiJob], check_mpi)],
}

fn check_elastic(cx: &Context, report: &mut Reporter) {
    let worker = cx.object.spec().at(&["etReplicaSpecs", "worker"]);
    let number = |field| worker.get(field).zip(worker.get(field).int());
    let in_order = [("minReplicas", "maxReplicas"), ("minReplicas", "replicas"), ("replicas", "maxReplicas")];
    let mut pairs = in_order.into_iter().filter_map(|(low, high)| number(low).zip(number(high)));
    if let Some(((low, more), (high, fewer))) = pairs.find(|((_, low), (_, high))| low > high) {
        let clash = format!("`{}` is {more}, but `{}` is {fewer}", low.key(), high.key());
        report
            .at(low, format!("{clash}, so the job starts outside its range"))
            .help("Keep `replicas` between `minReplicas` and `maxReplicas`")
            .related(high, "this is lower");
    }
}

fn check_mpi(cx: &Context, report: &mut Reporter) {
    let Some(spec) = cx.object.spec().filter(|spec| cx.object.version == "v1alpha1" && spec.has("template")) else {
        return;
    };
    let message = match (spec.get("replicas"), spec.get("gpus")) {
        (Some(_), Some(_)) => "Both `replicas` and `gpus` are set, so only one of them counts",
        (replicas, None) if replicas.int() < Some(1) => "The job asks for no replicas, so it gets no workers",
        _ => return,
    };
    report.at_field(spec, "replicas", message).help("Set `replicas` to the number of workers, and leave out `gpus`");
}
