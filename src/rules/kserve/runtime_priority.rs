use super::{REFUSED, RUNTIMES, may_be_older};
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::rules::k8s::server::Server;
use crate::rules::{Context, Reporter};
use crate::workload::serving::kserve::{MOST_RUNTIMES, Runtime};

rule! {
    /// A runtime's `priority` for a format does not tell KServe which runtime to choose.
    ///
    /// Two runtimes of one scope that share a protocol may not offer a format with `autoSelect` at the same priority. Within
    /// one runtime, all versions of a format must have the same.
    ///
    /// ```yaml fails ServingRuntime
    /// supportedModelFormats:
    ///   - {name: onnx, version: "1", autoSelect: true, priority: 1}
    ///   - {name: onnx, version: "2", autoSelect: true, priority: 2}
    /// ```
    /// ```yaml passes ServingRuntime
    /// supportedModelFormats: [{name: onnx, autoSelect: true, priority: 2}]
    /// ```
    id: "kserve/runtime-priority",
    severity: Error,
    gate: Operator,
    follows: "KServe 0.20",
    checks: [Kinds(RUNTIMES, check)],
}

/// Each is compared with each of every other runtime.
const MOST_FORMATS: usize = 32;

/// The formats that KServe may choose it for, each with its name and its priority.
fn offers(runtime: Runtime<'_>) -> impl Iterator<Item = (Node<'_>, &str, Node<'_>)> + Clone {
    let offered = runtime.formats().take(MOST_FORMATS).filter(|format| format.get("autoSelect").is_true());
    let offered = offered.filter(move |_| !runtime.get("disabled").is_true());
    offered.filter_map(|format| Some((format, format.get("name").str()?, format.get("priority")?)))
}

fn check(cx: &Context, report: &mut Reporter) {
    let (runtime, server) = (Runtime::of(cx.object.root), &mut Server::of_operator(REFUSED, cx, report));
    for (_, name, priority) in offers(runtime) {
        if let Some((_, _, first)) =
            offers(runtime).find(|offer| offer.1 == name).filter(|it| it.2.int() != priority.int())
        {
            let fault = format!("{} has the priorities {} and {}", quote(name), first.describe(), priority.describe());
            server
                .refuse(priority, fault)
                .related(first, "the other one")
                .help("Give all its versions the same")
                .warning_if(may_be_older(cx));
        }
    }
    let Some(kind) = cx.object.kind.filter(|_| offers(runtime).next().is_some()) else { return };
    // A runtime in another file may be meant for another cluster, or be another release of this one.
    for listed in cx.facts.all(kind, cx.object.root).take(MOST_RUNTIMES).filter(|listed| !listed.is_in_other_file) {
        let (other, its_name) =
            (Runtime::of(listed.root), listed.root.at(&["metadata", "name"]).map_or("", Node::text));
        let is_spoken =
            |protocol: Node| runtime.get("protocolVersions").items().any(|own| own.text() == protocol.text());
        if its_name == cx.object.name()
            || other.get("multiModel").is_true() != runtime.get("multiModel").is_true()
            || !other.get("protocolVersions").items().take(MOST_FORMATS).any(is_spoken)
        {
            continue;
        }
        for (format, name, priority) in offers(runtime) {
            let is_equal = |(its_format, format_name, its_priority): (Node, &str, Node)| {
                format_name.eq_ignore_ascii_case(name)
                    && its_format.get("version").str() == format.get("version").str()
                    && its_priority.int() == priority.int()
            };
            if offers(other).any(is_equal) {
                let fault = format!("The runtime {} offers {} at this priority too", quote(its_name), quote(name));
                server.refuse(priority, fault).help("Give one of them another priority, or remove `autoSelect`");
                return;
            }
        }
    }
}
