use super::{KINDS, STORES, specs};
use crate::document::Lookup;
use crate::rules::demands::set_field;
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};

rule! {
    /// A NIMService has nowhere to keep its model.
    ///
    /// `storage` needs a `nimCache`, a `pvc`, an `emptyDir` or a `hostPath`.
    ///
    /// ```yaml fails NIMService
    /// storage: null
    /// ```
    /// ```yaml passes NIMService
    /// storage: {nimCache: null, emptyDir: {}}
    /// ```
    id: "nim/storage",
    severity: Error,
    gate: Operator,
    follows: "NIM Operator 3.1",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    for spec in specs(cx).filter(|spec| !STORES.iter().any(|key| set_field(spec.get("storage"), key).is_some())) {
        Server::of_operator("the NIM Operator starts no pods for it", cx, report)
            .refuse_field(spec, "storage", "There is no `nimCache`, `pvc`, `emptyDir` or `hostPath` under `storage`")
            .help("Add one of them");
    }
}
