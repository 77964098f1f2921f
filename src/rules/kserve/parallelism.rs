use super::{LLM_SERVICE, REFUSED};
use crate::document::Lookup;
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};

rule! {
    /// An LLMInferenceService's `parallelism` does not say how to use its workers.
    ///
    /// A `worker` needs either `pipeline`, or both `data` and `dataLocal`. The same holds under `prefill`.
    ///
    /// ```yaml fails LLMInferenceService
    /// parallelism: {data: 4}
    /// ```
    /// ```yaml passes LLMInferenceService
    /// parallelism: {data: 4, dataLocal: 4}
    /// ```
    id: "kserve/parallelism",
    severity: Error,
    gate: Operator,
    follows: "KServe 0.20",
    checks: [Kinds(LLM_SERVICE, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let server = &mut Server::of_operator(REFUSED, cx, report);
    for part in [cx.object.spec(), cx.object.spec().get("prefill")] {
        let parallelism = part.get("parallelism");
        match ["data", "dataLocal", "pipeline"].map(|key| parallelism.get(key)) {
            [None, None, None] => {
                if let Some((part, worker)) = part.zip(part.get("worker")) {
                    server
                        .refuse_field(part, "parallelism", "There is a `worker`, but no data or pipeline parallelism")
                        .related(worker, "the worker")
                        .help("Set `parallelism.pipeline`, or `data` and `dataLocal`; or remove `worker`");
                }
            }
            [None, None, Some(_)] | [Some(_), Some(_), None] => {}
            [_, _, Some(_)] => server.field(parallelism, "pipeline").forbidden("beside data parallelism"),
            [Some(_), ..] => drop(server.field(parallelism, "dataLocal").required()),
            [None, ..] => drop(server.field(parallelism, "data").required()),
        }
    }
}
