use super::{NO_PODS, REFUSED, SERVICE};
use crate::document::Lookup;
use crate::kube::name::Shape;
use crate::rules::names::DerivedName;
use crate::rules::{Context, Reporter};
use crate::workload::serving::kserve::Mode;

rule! {
    /// An InferenceService's name cannot be used for its Services.
    ///
    /// It must start with a letter, and may have no dots. Each component's Service is named `<name>-predictor` and so on.
    ///
    /// ```yaml fails
    /// apiVersion: serving.kserve.io/v1beta1
    /// kind: InferenceService
    /// metadata: {name: llama-3.1}
    /// spec: {predictor: {model: {modelFormat: {name: huggingface}}}}
    /// ```
    /// ```yaml passes
    /// apiVersion: serving.kserve.io/v1beta1
    /// kind: InferenceService
    /// metadata: {name: llama-3-1}
    /// spec: {predictor: {model: {modelFormat: {name: huggingface}}}}
    /// ```
    id: "kserve/name",
    severity: Error,
    gate: Operator,
    follows: "KServe 0.20",
    checks: [Kinds(SERVICE, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let mut name = DerivedName { what: "a Service", suffix: "", shape: Shape::Dns1035Label, outcome: REFUSED };
    if Mode::of(&cx.object) != Mode::ModelMesh {
        name.suffix = if cx.object.spec().has("transformer") { "-transformer" } else { "-predictor" };
        name.outcome = if name.shape.check(&cx.object.stored_name()).is_ok() { NO_PODS } else { REFUSED };
    }
    name.check(cx, report);
}
