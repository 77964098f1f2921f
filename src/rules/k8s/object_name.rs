use super::Server;
use super::gates::Gate;
use super::job::Job;
use crate::document::{Lookup, Node};
use crate::kube::name::{NameFault, Shape, index_digits};
use crate::kube::{Kind, Object};
use crate::rules::{Context, Reporter};

rule! {
    /// An object's name or namespace is not valid, or leaves no room for the names made from it.
    ///
    /// Names are lower-case letters, digits, `-` and `.`. A Job's name becomes a label, so 63 characters is the most;
    /// a CronJob and a StatefulSet may have 52. A StatefulSet or an Indexed Job names hosts, and may have no dot.
    /// Before 1.36 a Service's name must start with a letter.
    ///
    /// ```yaml fails
    /// {apiVersion: v1, kind: Namespace, metadata: {name: ML_Team}}
    /// ```
    /// ```yaml passes
    /// {apiVersion: v1, kind: Namespace, metadata: {name: ml-team}}
    /// ```
    id: "k8s/object-name",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [Object(check)],
}

const LABEL_LENGTH: usize = 63;
/// A CronJob adds `-` and a count of minutes to its name, and a StatefulSet `-` and a hash of up to ten characters.
const LONGEST_WITH_SUFFIX: usize = 52;
const MINUTES_SUFFIX: usize = 9;

fn check(cx: &Context, report: &mut Reporter) {
    let (object, server) = (&cx.object, &mut Server::of_object(cx, report));
    if object.kind.is_some_and(Kind::is_file_only) {
        return;
    }
    let Some(metadata) = object.metadata() else {
        let fault = "the object has no `metadata`, and with that no name";
        if !object.is(Kind::LimitRange) {
            server.refuse_field(object.root, "metadata", fault).help("Add `metadata.name`");
        }
        return;
    };
    if object.kind.is_some_and(Kind::is_namespaced) {
        server.field(metadata, "namespace").unless_empty().dns_label();
    }
    let Some(shape) = shape_of(object) else { return };
    let prefix = metadata.get("generateName").filter(|prefix| prefix.str() != Some(""));
    let is_prefix_valid = prefix.is_none_or(|prefix| check_prefix(prefix, shape, object, server));
    let name = match prefix {
        Some(prefix) if metadata.get("name").filled().is_none() => is_prefix_valid.then_some(prefix),
        // The server names a LimitRange that has no name.
        _ if object.is(Kind::LimitRange) => server.field(metadata, "name").unless_empty().shaped(shape).valid(),
        // A skeleton that a program completes has the key alone.
        _ if metadata.entry("name").is_some_and(Node::is_null) => {
            server.refuse_field(metadata, "name", "`name` is blank").help("Write a name").unless_filled_in(true);
            None
        }
        _ => server.field(metadata, "name").required().shaped(shape).valid(),
    };
    if let Some(name) = name {
        if object.is(Kind::Service) && name.text().starts_with(|first: char| first.is_ascii_digit()) {
            let fault = format_args!("the name {} starts with a digit", name.describe());
            server.refuse_unless(Gate::RELAXED_SERVICE_NAMES, name, fault, "Start it with a letter");
        }
        check_room(name, object, server);
    }
}

/// `None` for a built-in kind whose rule we do not know.
fn shape_of(object: &Object) -> Option<Shape> {
    match object.kind {
        Some(Kind::StatefulSet | Kind::Namespace | Kind::Service) => Some(Shape::DnsLabel),
        None if !object.group.contains('.') || object.group.ends_with(".k8s.io") => None,
        _ => Some(Shape::DnsSubdomain),
    }
}

fn check_prefix(prefix: Node, shape: Shape, object: &Object, server: &mut Server) -> bool {
    let Some(text) = prefix.str() else { return false };
    // To allow a final `-`, the server checks the prefix with `a` in place of its last two characters.
    let masked = text
        .strip_suffix('-')
        .filter(|stem| !stem.is_empty())
        .map(|stem| format!("{}a", &stem[..stem.floor_char_boundary(stem.len() - 1)]));
    let fault = match shape.check(masked.as_deref().unwrap_or(text)) {
        Err(NameFault::TooLong { limit, .. }) => Some(NameFault::TooLong { length: text.len(), limit }),
        Err(fault) => Some(fault),
        Ok(()) if object.metadata().get("name").filled().is_some() => None,
        Ok(()) => shape.check(&object.stored_name()).err(),
    };
    if let Some(fault) = fault {
        server.value(prefix).fail(&fault, shape.help());
    }
    fault.is_none()
}

fn check_room(name: Node, object: &Object, server: &mut Server) {
    let (length, spec) = (object.stored_name().len(), object.spec());
    let too_long = |server: &mut Server, most: usize, why: &str, is_in_doubt| {
        let made = if name.key() == "name" { "has" } else { "makes a name of" };
        server
            .refuse(name, format_args!("{} {made} {length} characters, and {most} is the most {why}", name.describe()))
            .warning_if(is_in_doubt)
            .help(format!("Shorten it by {}", length - most));
    };
    let job = match object.kind {
        Some(Kind::Job) if length > LABEL_LENGTH && !spec.get("manualSelector").is_true() => {
            return too_long(server, LABEL_LENGTH, "for the label `job-name`", false);
        }
        Some(Kind::CronJob) if length > LONGEST_WITH_SUFFIX => {
            return too_long(server, LONGEST_WITH_SUFFIX, "that leaves room for the names of its Jobs", false);
        }
        Some(Kind::StatefulSet) if length > LONGEST_WITH_SUFFIX => {
            // One hash in four is a character shorter, and one in forty two.
            let may_be_lucky = length <= LONGEST_WITH_SUFFIX + 2;
            let why = "that leaves room for a hash in the label `controller-revision-hash`";
            return too_long(&mut server.later("pods"), LONGEST_WITH_SUFFIX, why, may_be_lucky);
        }
        Some(Kind::Job) => spec,
        Some(Kind::CronJob) => spec.at(&["jobTemplate", "spec"]),
        _ => None,
    };
    let indexed = job.map(|spec| Job::new(spec, object)).filter(Job::is_indexed);
    let Some(completions @ 1..) = indexed.and_then(|job| job.completions()) else { return };
    let is_scheduled = object.is(Kind::CronJob);
    let server = &mut server.later_if(is_scheduled, "Jobs");
    let most = LABEL_LENGTH - 1 - index_digits(completions as u64) - if is_scheduled { MINUTES_SUFFIX } else { 0 };
    if object.stored_name().contains('.') {
        server.value(name).fail(&"has a dot, and an Indexed Job's name starts each host name", "Write `-` for `.`");
    } else if length > most {
        too_long(server, most, "that leaves room for the index in each host name", false);
    }
}
