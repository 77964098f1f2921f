use super::Server;
use super::seen::Seen;
use super::toleration::EFFECTS;
use crate::document::Lookup;
use crate::kube::Kind;
use crate::kube::name::Shape;
use crate::rules::{Context, Reporter};

rule! {
    /// A Node's taint is not valid.
    ///
    /// A taint has a key and a value shaped like a label's, and an effect. No two have the same key and effect.
    ///
    /// ```yaml fails
    /// {apiVersion: v1, kind: Node, metadata: {name: gpu-1}, spec: {taints: [{key: nvidia.com/gpu}]}}
    /// ```
    /// ```yaml passes
    /// {apiVersion: v1, kind: Node, metadata: {name: gpu-1}, spec: {taints: [{key: nvidia.com/gpu, effect: NoSchedule}]}}
    /// ```
    id: "k8s/invalid-taint",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [Kinds(&[Kind::Node], check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let (server, mut earlier) = (&mut Server::of_object(cx, report), Seen::default());
    for taint in cx.object.spec().get("taints").items() {
        let key = server.field(taint, "key").required().qualified_name().valid();
        server.field(taint, "value").unless_empty().shaped(Shape::LabelWord);
        let effect = server.field(taint, "effect").required().one_of(&EFFECTS).valid().str();
        if let Some((key, effect)) = key.zip(effect)
            && let Some(first) = earlier.add_key((key.text(), effect, 0), key)
        {
            server.refuse_repeat(key, first, format_args!("With `{effect}`, the taint"));
        }
    }
}
