use super::Server;
use super::seen::Seen;
use super::server::{is_struct, name_of, text_of};
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::selector::requirement_holds;
use crate::kube::{Kind, label};
use crate::rules::{Context, Reporter};

rule! {
    /// A workload's selector is missing, malformed, or does not select its own pods.
    ///
    /// Every label that `spec.selector` asks for must be in the template. A Job makes its own selector, and takes
    /// another only with `manualSelector`; a copy of a finished Job must lose the old one and its labels.
    ///
    /// ```yaml fails Deployment
    /// selector: {matchLabels: {tier: gpu}}
    /// ```
    /// ```yaml passes Deployment
    /// selector: {matchLabels: {tier: gpu}}
    /// template: {metadata: {labels: {tier: gpu}}}
    /// ```
    id: "k8s/invalid-selector",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [
        Kinds(&[Kind::Deployment, Kind::ReplicaSet, Kind::StatefulSet, Kind::DaemonSet], check_stated),
        Kinds(&[Kind::Job], check_job),
        Kinds(&[Kind::CronJob], check_cron_job),
    ],
}

pub(super) const OPERATORS: [&str; 6] = ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"];
const NAME_LABELS: [&str; 2] = ["job-name", "batch.kubernetes.io/job-name"];
const UID_LABELS: [&str; 2] = ["controller-uid", "batch.kubernetes.io/controller-uid"];

/// The shape of a label selector's expressions. Their keys and values are for `label/syntax`.
pub(super) fn check_operators(selector: Option<Node>, server: &mut Server) -> bool {
    let expressions = selector.get("matchExpressions").items();
    expressions.filter(|&expression| !check_requirement(expression, &OPERATORS[..4], server)).count() == 0
}

pub(super) fn check_node_requirement(requirement: Node, server: &mut Server) {
    check_requirement(requirement, &OPERATORS, server);
}

/// Whether `{key, operator, values}` is well formed.
pub(super) fn check_requirement(requirement: Node, operators: &[&str], server: &mut Server) -> bool {
    let has_key = server.field(requirement, "key").required().valid().is_some();
    check_operator(requirement, operators, server) && has_key
}

pub(super) fn check_operator(requirement: Node, operators: &[&str], server: &mut Server) -> bool {
    let Some(operator) = server.field(requirement, "operator").required().one_of(operators).valid().str() else {
        return false;
    };
    let (fault, help) = match (operator, requirement.get("values").items().len()) {
        ("In" | "NotIn", 0) => ("needs values", "List them under `values`, or use `Exists`"),
        ("Exists" | "DoesNotExist", 1..) => ("takes no values", "Remove `values`, or use `In`"),
        ("Gt" | "Lt", 0 | 2..) => ("needs exactly one value", "Put one number under `values`"),
        _ => return true,
    };
    let fault = format_args!("the operator `{operator}` of {} {fault}", name_of(requirement));
    server.refuse_field(requirement, "values", fault).help(help);
    false
}

fn check_stated(cx: &Context, report: &mut Reporter) {
    let (server, spec) = (&mut Server::of_object(cx, report), cx.object.spec());
    let Some(selector) = server.field(spec, "selector").required().valid() else { return };
    let is_empty =
        selector.get("matchLabels").entries().is_empty() && selector.get("matchExpressions").items().is_empty();
    if is_empty && is_struct(selector) && !cx.object.is(Kind::Job) {
        server.refuse(selector, "the selector is empty").help("Repeat the template's labels under `matchLabels`");
    } else if check_operators(Some(selector), server)
        && let Some(template) = spec.get("template")
    {
        let labels = Seen::entries_of(template.at(&["metadata", "labels"]));
        for (wanted, key) in unmet(selector, &|key| labels.get(key).map(Node::text)) {
            refuse_mismatch(wanted, key, labels.get(key), server);
        }
    }
}

/// The entries and expressions of a selector that labels fail, each with its key.
fn unmet<'a>(selector: Node<'a>, label: &dyn Fn(&'a str) -> Option<&'a str>) -> Vec<(Node<'a>, &'a str)> {
    let entries = selector.get("matchLabels").entries().filter(|wanted| label(wanted.key()) != Some(wanted.text()));
    let expressions = selector.get("matchExpressions").items().filter_map(|expression| {
        let key = expression.get("key").str()?;
        (!requirement_holds(expression, label(key))).then_some((expression, key))
    });
    entries.map(|wanted| (wanted, wanted.key())).chain(expressions).collect()
}

fn refuse_mismatch(wanted: Node, key: &str, found: Option<Node>, server: &mut Server) {
    let is_refused_label = |node: Node| text_of(node).is_none_or(|value| label::check_value(value).is_err());
    let mut values =
        found.into_iter().chain(wanted.get("values").items()).chain(Some(wanted).filter(|wanted| !wanted.is_map()));
    if label::check_key(key).is_err() || values.any(is_refused_label) {
        return;
    }
    let asked = if wanted.is_map() { "another value".to_owned() } else { wanted.describe() };
    let finding = match found {
        Some(label) => {
            let fault = format_args!(
                "the template's label {} is {}, but the selector wants {asked}",
                quote(key),
                label.describe()
            );
            server.refuse(label, fault).related(wanted, "the selector")
        }
        None => {
            let template = server.cx.object.spec().get("template");
            let fault = format_args!("the template lacks the label {} that the selector wants", quote(key));
            let holder = template.get("metadata");
            match holder.zip(Some("labels")).or(template.zip(Some("metadata"))) {
                Some((holder, field)) => server.refuse_field(holder, field, fault).related(wanted, "the selector"),
                None => return,
            }
        }
    };
    finding.help("Give `template.metadata.labels` every label that `selector` asks for");
}

fn check_job(cx: &Context, report: &mut Reporter) {
    let spec = cx.object.spec();
    if spec.get("manualSelector").is_true() {
        return check_stated(cx, report);
    }
    let server = &mut Server::of_object(cx, report);
    let (name, uid) = (cx.object.metadata().get("name").filled(), cx.object.metadata().get("uid").filled());
    let generated = |key: &str| {
        // No label can have the stand-in for a value that the server has yet to choose.
        let value = if NAME_LABELS.contains(&key) { name } else { UID_LABELS.contains(&key).then_some(uid)? };
        value.or(Some("?"))
    };
    check_generated_labels(spec, &generated, server);
    if let Some(selector) = spec.get("selector")
        && check_operators(Some(selector), server)
        && !unmet(selector, &generated).is_empty()
    {
        server
            .refuse(selector, "the selector is not the one that a Job makes for itself")
            .help("Remove `selector`, or set `manualSelector: true`");
    }
}

fn check_cron_job(cx: &Context, report: &mut Reporter) {
    let (server, job) = (&mut Server::of_object(cx, report), cx.object.spec().at(&["jobTemplate", "spec"]));
    for key in ["selector", "manualSelector"].into_iter().filter(|key| job.get(key).bool() != Some(false)) {
        server.field(job, key).forbidden("in a CronJob, whose Jobs make their own selectors");
    }
    let generated = |key: &str| (NAME_LABELS.contains(&key) || UID_LABELS.contains(&key)).then_some("?");
    check_generated_labels(job, &generated, &mut server.later("Jobs"));
}

fn check_generated_labels<'a>(job: Option<Node>, generated: &dyn Fn(&str) -> Option<&'a str>, server: &mut Server) {
    for label in job.at(&["template", "metadata", "labels"]).entries() {
        if generated(label.key()).is_some_and(|value| value != label.text()) {
            server.value(label).fail(&"is not the value that the Job gives this label", "Remove the label");
        }
    }
}
