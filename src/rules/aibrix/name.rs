use super::STORM_SERVICE;
use crate::diagnostic::words::quote;
use crate::document::Lookup;
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};
use crate::workload::serving::aibrix::roles;

rule! {
    /// A StormService's name is too long for its pods.
    ///
    /// It may have 63 characters. With a `podGroupSize` above 1, it and that role's name may have 27 together.
    ///
    /// ```yaml fails StormService
    /// template: {spec: {roles: {0: {name: decode-with-long-context, podGroupSize: 2}}}}
    /// ```
    /// ```yaml passes StormService
    /// template: {spec: {roles: {0: {name: decode, podGroupSize: 2}}}}
    /// ```
    id: "aibrix/name",
    severity: Error,
    gate: Operator,
    follows: "AIBrix 0.7",
    checks: [Kinds(STORM_SERVICE, check)],
}

/// What the suffixes of a pod group's pods leave of 63.
const LONGEST_PAIR: usize = 27;

fn check(cx: &Context, report: &mut Reporter) {
    let server = &mut Server::of_operator("AIBrix's webhook refuses it", cx, report);
    let Some(name) = server.field(cx.object.metadata(), "name").no_longer_than(63).valid() else { return };
    let grouped = roles(&cx.object).filter(|role| role.get("podGroupSize").int() > Some(1));
    let Some(role) = grouped.filter_map(|role| role.get("name")).max_by_key(|role| role.text().len()) else { return };
    let length = name.text().len() + role.text().len();
    if length > LONGEST_PAIR {
        let fault = format!(
            "The name and the role {} have {length} characters, and {LONGEST_PAIR} is the most",
            quote(role.text())
        );
        server.refuse(name, fault).related(role, "a role with pod groups").help("Shorten one of them");
    }
}
