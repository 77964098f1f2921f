//! An object as validating admission sees it: decoded, prepared for storage, and past the default mutating plugins.
//!
//! A file is brought into this form, so that an expression meets the same values here as in a cluster.

use crate::cel::unknown;
use crate::cluster::Facts;
use crate::document::{Arena, Lookup, Node};
use crate::kube::{Amount, Kind, Object, Phase, Pod, Role};
use crate::schema::Decoder;
use crate::workload::Workload;
use crate::workload::limit_range::InForce;

pub const NAME_LABEL: &str = "kubernetes.io/metadata.name";
const TOKEN_FOLDER: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// With its defaults, which is all that an object from the API server can lack.
pub fn decoded<'a>(object: &Object<'a>, root: Node<'a>, facts: Facts<'a>) -> Node<'a> {
    let decoder = Decoder { arena: facts.arena, is_built_in: object.kind.is_some_and(Kind::is_built_in) };
    facts.cluster.schemas.shape_of(object).map_or(root, |shape| decoder.value(root, shape))
}

/// What only the server would fill in is unknown.
pub fn admitted<'a>(object: &Object<'a>, workload: Option<&Workload<'a>>, facts: Facts<'a>) -> Node<'a> {
    let own_pod = workload.and_then(|workload| workload.groups.first()).filter(|_| object.is(Kind::Pod));
    let root = own_pod.map_or(object.root, |group| with_resources(&group.pod, facts.arena));
    let mut draft = Draft { root: decoded(object, root, facts), arena: facts.arena };
    draft.identify(is_namespaced(object, facts) != Some(false));
    match object.kind {
        Some(Kind::Pod) => draft.admit_pod(),
        Some(Kind::Job) => draft.prepare_job(),
        Some(Kind::Namespace) => draft.fill_text(&["metadata", "labels", NAME_LABEL], object.name()),
        _ => {}
    }
    if object.kind.is_some_and(Kind::is_built_in) || draft.root.has("status") {
        draft.root = draft.arena.without(draft.root, "status");
        draft.fill_unknown(&["status"], "the object's status");
    }
    let is_queued = object.label("kueue.x-k8s.io/queue-name").is_some();
    if is_queued && !object.is(Kind::Pod) && object.spec().is_some_and(|spec| !spec.get("suspend").is_true()) {
        draft.set(&["spec", "suspend"], unknown(draft.arena, draft.root, "whether Kueue suspends the job"));
    }
    draft.root
}

/// An object of the cluster, such as a Namespace, of which a file may give only a part.
pub fn stored<'a>(root: Node<'a>, facts: Facts<'a>) -> Node<'a> {
    let Ok(object) = Object::new(root) else { return root };
    let mut draft = Draft { root: decoded(&object, root, facts), arena: facts.arena };
    draft.identify(is_namespaced(&object, facts) == Some(true));
    if facts.cluster.admission.lacks_annotations {
        draft.fill_unknown(&["metadata", "annotations"], "annotations, which a snapshot leaves out");
    }
    if object.is(Kind::Namespace) {
        draft.fill_text(&["metadata", "labels", NAME_LABEL], object.name());
        draft.fill_text(&["status", "phase"], "Active");
    }
    draft.root
}

/// The Pod that a controller would create from a group's template, short of what the controller adds.
pub fn pod_of<'a>(pod: &Pod<'a>, owner: &Object<'a>, arena: Arena<'a>) -> Node<'a> {
    let mut draft = Draft { root: Decoder::pod_template(arena, with_resources(pod, arena)), arena };
    draft.fill_text(&["apiVersion"], "v1");
    draft.fill_text(&["kind"], "Pod");
    draft.fill_unknown(&["metadata", "ownerReferences"], "the pod's owner");
    if let Some(namespace) = owner.namespace() {
        draft.fill_text(&["metadata", "namespace"], namespace);
    }
    draft.identify(true);
    draft.admit_pod();
    draft.root
}

/// The template, with the requests and limits that each container will have in a pod.
pub fn with_resources<'a>(pod: &Pod<'a>, arena: Arena<'a>) -> Node<'a> {
    let mut template = pod.template;
    for (key, is_regular) in [("initContainers", false), ("containers", true)] {
        let Some(list) = pod.get(key).filter(|list| list.is_list()) else { continue };
        let containers = pod.containers.iter().filter(|container| (container.phase == Phase::Regular) == is_regular);
        let filled = containers.map(|container| {
            let with_side = |node: Node<'a>, side: &'a str, amounts: &mut dyn Iterator<Item = Amount<'a>>| {
                let entries: Vec<_> = amounts.map(|amount| (amount.name, amount.node)).collect();
                match node.get("resources").map(|resources| resources.get(side)) {
                    _ if entries.is_empty() => node,
                    Some(Some(written)) => arena.set(node, &["resources", side], arena.with_entries(written, entries)),
                    _ => {
                        arena.set(node, &["resources", side], arena.map(node.get("resources").unwrap_or(node), entries))
                    }
                }
            };
            let limited = with_side(container.node, "limits", &mut container.limits.iter());
            with_side(limited, "requests", &mut container.effective_requests())
        });
        template = arena.set(template, &["spec", key], arena.with_items(list, filled));
    }
    template
}

/// `None` for a kind of which nothing tells.
pub fn is_namespaced(object: &Object<'_>, facts: Facts<'_>) -> Option<bool> {
    let defined = || facts.cluster.admission.resource(object.group, object.kind_name).map(|it| it.is_namespaced);
    object.kind.map(Kind::is_namespaced).or_else(defined).or(object.namespace().map(|_| true))
}

/// Whether something that we do not model may set a field that is missing at `path`, before any policy sees it.
pub fn may_be_filled_in<'a>(path: &str, object: &Object<'a>, facts: Facts<'a>) -> bool {
    let is_in_container = path.contains("ontainers[");
    match object.kind {
        _ if !path.starts_with("spec") => false,
        Some(Kind::Pod) => is_in_container && InForce::on(object, Kind::LimitRange, facts).iter().any(|it| !it.is_sure),
        // Their operators have mutating webhooks.
        Some(
            Kind::JobSet
            | Kind::LeaderWorkerSet
            | Kind::SparkApplication
            | Kind::ScheduledSparkApplication
            | Kind::TrainJob
            | Kind::VolcanoJob
            | Kind::VolcanoQueue,
        ) => !is_in_container,
        Some(kind) if kind.is_built_in() => kind.role() != Role::Workload,
        _ => facts.cluster.schemas.shape_of(object).is_none(),
    }
}

struct Draft<'a> {
    root: Node<'a>,
    arena: Arena<'a>,
}

impl<'a> Draft<'a> {
    fn set(&mut self, keys: &[&'a str], value: Node<'a>) {
        self.root = self.arena.set(self.root, keys, value);
    }

    fn fill(&mut self, keys: &[&'a str], value: Node<'a>) {
        if self.root.at(keys).is_none() {
            self.set(keys, value);
        }
    }

    fn fill_text(&mut self, keys: &[&'a str], text: &str) {
        self.fill(keys, self.arena.string(self.root, text));
    }

    fn fill_unknown(&mut self, keys: &[&'a str], what: &str) {
        self.fill(keys, unknown(self.arena, self.root, what));
    }

    fn record(&self, fields: &[(&'a str, &str)]) -> Node<'a> {
        self.arena.map(self.root, fields.iter().map(|&(key, text)| (key, self.arena.string(self.root, text))))
    }

    fn identify(&mut self, is_namespaced: bool) {
        for key in ["uid", "creationTimestamp", "generation", "managedFields"] {
            self.fill_unknown(&["metadata", key], "metadata that the API server writes");
        }
        self.fill_unknown(&["metadata", "name"], "the name that the API server generates");
        if is_namespaced {
            self.fill_unknown(&["metadata", "namespace"], "the namespace, which the object does not name");
        }
    }

    /// The defaults that a Job has, but a Job's template does not.
    fn prepare_job(&mut self) {
        let (arena, Some(spec)) = (self.arena, self.root.get("spec")) else { return };
        if !spec.has("parallelism") {
            self.fill(&["spec", "completions"], arena.int(spec, 1));
        }
        let retries = if spec.has("backoffLimitPerIndex") { i32::MAX } else { 6 };
        let replacement = if spec.has("podFailurePolicy") { "Failed" } else { "TerminatingOrFailed" };
        for (key, value) in [
            ("parallelism", arena.int(spec, 1)),
            ("backoffLimit", arena.int(spec, retries.into())),
            ("completionMode", arena.string(spec, "NonIndexed")),
            ("podReplacementPolicy", arena.string(spec, replacement)),
            ("suspend", arena.bool(spec, false)),
            ("manualSelector", arena.bool(spec, false)),
        ] {
            self.fill(&["spec", key], value);
        }
        if !spec.get("manualSelector").is_true() {
            let (name, uid) = (self.root.at(&["metadata", "name"]), self.root.at(&["metadata", "uid"]));
            let generated = [
                ("job-name", name),
                ("batch.kubernetes.io/job-name", name),
                ("controller-uid", uid),
                ("batch.kubernetes.io/controller-uid", uid),
            ];
            for (key, value) in generated {
                value.into_iter().for_each(|value| self.fill(&["spec", "template", "metadata", "labels", key], value));
            }
            self.fill_unknown(&["spec", "selector"], "the selector that the API server generates");
        }
        // A Job with no labels shares its template's very map, if that was there before the generated labels.
        let labels = self.root.at(&["spec", "template", "metadata", "labels"]);
        if let Some(labels) = labels.filter(|_| spec.at(&["template", "metadata", "labels"]).is_some()) {
            self.fill(&["metadata", "labels"], labels);
        }
    }

    fn admit_pod(&mut self) {
        let (arena, Some(spec)) = (self.arena, self.root.get("spec")) else { return };
        self.fill(&["spec", "enableServiceLinks"], arena.bool(spec, true));
        let account = ["serviceAccountName", "serviceAccount"].into_iter().find_map(|key| spec.get(key));
        for key in ["serviceAccountName", "serviceAccount"] {
            self.fill(&["spec", key], account.unwrap_or(arena.string(spec, "default")));
        }
        for key in ["priority", "preemptionPolicy"] {
            self.fill_unknown(&["spec", key], "what the pod's PriorityClass gives it");
        }
        if spec.has("runtimeClassName") {
            self.fill_unknown(&["spec", "overhead"], "what the pod's RuntimeClass gives it");
        }
        self.tolerate_outages(spec);
        if spec.get("automountServiceAccountToken").bool() != Some(false) {
            self.mount_token(spec);
        }
    }

    fn tolerate_outages(&mut self, spec: Node<'a>) {
        for taint in ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"] {
            let covers = |toleration: Node<'_>| {
                let agrees = |key, wanted| toleration.get(key).str().is_none_or(|text| text == wanted);
                agrees("key", taint) && agrees("effect", "NoExecute")
            };
            if !spec.get("tolerations").items().any(covers) {
                let toleration = self.record(&[("key", taint), ("operator", "Exists"), ("effect", "NoExecute")]);
                let toleration = self.arena.set(toleration, &["tolerationSeconds"], self.arena.int(self.root, 300));
                self.root = self.arena.append(self.root, &["spec", "tolerations"], [toleration]);
            }
        }
    }

    fn mount_token(&mut self, spec: Node<'a>) {
        // The real name ends in five random characters.
        let (arena, name) = (self.arena, ("name", "kube-api-access-xxxxx"));
        let mount = self.record(&[name, ("mountPath", TOKEN_FOLDER)]);
        let mount = arena.set(mount, &["readOnly"], arena.bool(self.root, true));
        let lacks_it = |container: &Node<'a>| {
            !container.get("volumeMounts").items().any(|it| it.get("mountPath").str() == Some(TOKEN_FOLDER))
        };
        let mut is_needed = false;
        for list in ["initContainers", "containers"].into_iter().filter_map(|key| spec.get(key)) {
            is_needed |= list.items().any(|container| lacks_it(&container));
            let mounted = |it| if lacks_it(&it) { arena.append(it, &["volumeMounts"], [mount]) } else { it };
            self.set(&["spec", list.key()], arena.with_items(list, list.items().map(mounted)));
        }
        if is_needed {
            let sources = unknown(arena, self.root, "the volume that holds the service account's token");
            let volume = arena.set(self.record(&[name]), &["projected", "sources"], sources);
            self.root = arena.append(self.root, &["spec", "volumes"], [volume]);
        }
    }
}
