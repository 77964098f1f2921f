use super::{KINDS, webhook};
use crate::diagnostic::words::quote;
use crate::document::Lookup;
use crate::kube::{Kind, Object};
use crate::rules::demands::require_all;
use crate::rules::{Context, Reporter};

rule! {
    /// An AppWrapper's component is in another namespace, or is an AppWrapper itself.
    ///
    /// If the AppWrapper names no namespace and a component does, they may still be the same, so that is left alone.
    ///
    /// ```yaml fails AppWrapper
    /// components: {0: {template: {metadata: {namespace: research}}}}
    /// ```
    /// ```yaml passes AppWrapper
    /// components: {0: {template: {metadata: {namespace: ml}}}}
    /// ```
    id: "appwrapper/component",
    severity: Error,
    gate: Operator,
    follows: "AppWrapper 1.2",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let server = &mut webhook(cx, report);
    for root in cx.object.spec().get("components").items().filter_map(|component| component.get("template")) {
        require_all(server, Some(root), &["apiVersion", "kind"]);
        let Ok(inner) = Object::new(root) else { continue };
        if inner.is(Kind::AppWrapper) {
            server
                .field(root, "kind")
                .fail(&"may not be inside another", "List its components in the outer AppWrapper");
        }
        if let Some((own, _)) = cx.object.namespace().zip(inner.namespace()).filter(|(own, other)| own != other) {
            let fault = format_args!("is not the AppWrapper's, {}", quote(own));
            server.field(inner.metadata(), "namespace").fail(&fault, "Remove the component's `namespace`");
        }
    }
}
