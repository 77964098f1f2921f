use std::collections::BTreeMap;

use crate::diagnostic::GateId;
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::kube::name::Shape;
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};

rule! {
    /// A ResourceFlavor's taints, tolerations or topology are not valid.
    ///
    /// Taints and tolerations are written as on a Node and a Pod. A flavor with a `topologyName` needs a node label.
    ///
    /// ```yaml fails
    /// {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: spot},
    ///  spec: {nodeTaints: [{key: spot, effect: NoSchedul}]}}
    /// ```
    /// ```yaml passes
    /// {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: spot},
    ///  spec: {nodeTaints: [{key: spot, effect: NoSchedule}]}}
    /// ```
    id: "kueue/invalid-flavor",
    severity: Error,
    gate: Operator,
    follows: "the CRDs and the webhook of Kueue 0.19",
    checks: [Kinds(&[Kind::ResourceFlavor], check)],
}

const EFFECTS: [&str; 3] = ["NoSchedule", "PreferNoSchedule", "NoExecute"];

fn check(cx: &Context, report: &mut Reporter) {
    let (spec, mut server) = (cx.object.spec(), Server::of_object(cx, report));
    let server = &mut server.with_outcome(GateId::Operator, "Kueue refuses the flavor");
    let mut earlier = BTreeMap::new();
    for taint in spec.get("nodeTaints").items() {
        let key = server.field(taint, "key").qualified_name().valid();
        server.field(taint, "value").unless_empty().shaped(Shape::LabelWord);
        if let Some((key, effect)) = key.zip(server.field(taint, "effect").one_of(&EFFECTS).valid())
            && let Some(first) = earlier.insert((key.text(), effect.text()), key)
        {
            server.refuse_repeat(key, first, "the taint");
        }
    }
    spec.get("tolerations").items().for_each(|toleration| check_toleration(toleration, server));
    if spec.get("nodeLabels").entries().is_empty() {
        server.field(spec, "topologyName").forbidden("without `nodeLabels`");
    }
}

fn check_toleration(toleration: Node, server: &mut Server) {
    server.field(toleration, "key").unless_empty().qualified_name();
    server.field(toleration, "operator").unless_empty().one_of(&["Equal", "Exists"]);
    server.field(toleration, "effect").unless_empty().one_of(&EFFECTS);
    if toleration.get("operator").str() == Some("Exists") {
        server.field(toleration, "value").unless_empty().forbidden("with `operator: Exists`");
    } else {
        server.field(toleration, "key").required();
        server.field(toleration, "value").unless_empty().shaped(Shape::LabelWord);
    }
    if toleration.get("effect").str() != Some("NoExecute") {
        server.field(toleration, "tolerationSeconds").forbidden("without `effect: NoExecute`");
    }
}
