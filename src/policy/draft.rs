//! What the API server and its default admission plugins add to a new object.

use super::admitted::NAME_LABEL;
use crate::cel::unknown;
use crate::document::{Arena, Lookup, Node};
use crate::kube::{Kind, Object};

const TOKEN_FOLDER: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

pub(super) struct Draft<'a> {
    pub root: Node<'a>,
    pub arena: Arena<'a>,
}

impl<'a> Draft<'a> {
    pub fn set(&mut self, keys: &[&'a str], value: Node<'a>) {
        self.root = self.arena.set(self.root, keys, value);
    }

    fn fill(&mut self, keys: &[&'a str], value: Node<'a>) {
        if self.root.at(keys).is_none() {
            self.set(keys, value);
        }
    }

    pub fn fill_text(&mut self, keys: &[&'a str], text: &str) {
        self.fill(keys, self.arena.string(self.root, text));
    }

    pub fn fill_unknown(&mut self, keys: &[&'a str], what: &str) {
        self.fill(keys, unknown(self.arena, self.root, what));
    }

    /// What the server does for a built-in kind alone.
    pub fn prepare(&mut self, object: &Object<'_>) {
        match object.kind {
            Some(Kind::Pod) => self.admit_pod(),
            Some(Kind::Job) => self.prepare_job(),
            Some(Kind::Namespace) => self.fill_text(&["metadata", "labels", NAME_LABEL], object.name()),
            _ => {}
        }
    }

    fn record(&self, fields: &[(&'a str, &str)]) -> Node<'a> {
        self.arena.map(self.root, fields.iter().map(|&(key, text)| (key, self.arena.string(self.root, text))))
    }

    pub fn identify(&mut self, is_namespaced: bool) {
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
        if let Some(labels) = labels
            && spec.at(&["template", "metadata", "labels"]).is_some()
        {
            self.fill(&["metadata", "labels"], labels);
        }
    }

    pub fn admit_pod(&mut self) {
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
            for key in ["overhead", "nodeSelector"] {
                self.fill_unknown(&["spec", key], "what the pod's RuntimeClass gives it");
            }
        }
        if spec.get("resources").has("limits") {
            self.fill_unknown(&["spec", "resources", "requests"], "what the pod's own limits make it request");
        }
        if spec.get("hostNetwork").is_true() {
            self.change_containers(&|container| with_host_ports(container, arena));
        }
        self.tolerate_outages(spec);
        if spec.get("automountServiceAccountToken").bool() != Some(false) {
            self.mount_token(spec);
        }
    }

    fn change_containers(&mut self, change: &dyn Fn(Node<'a>) -> Node<'a>) {
        for key in ["initContainers", "containers"] {
            if let Some(list) = self.root.at(&["spec", key]).filter(|list| list.is_list()) {
                self.set(&["spec", key], self.arena.with_items(list, list.items().map(change)));
            }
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
        if spec.get("initContainers").items().chain(spec.get("containers").items()).any(|it| lacks_it(&it)) {
            self.change_containers(&|it| if lacks_it(&it) { arena.append(it, &["volumeMounts"], [mount]) } else { it });
            let sources = unknown(arena, self.root, "the volume that holds the service account's token");
            let volume = arena.set(self.record(&[name]), &["projected", "sources"], sources);
            let volume = arena.set(volume, &["projected", "defaultMode"], arena.int(self.root, 0o644));
            self.root = arena.append(self.root, &["spec", "volumes"], [volume]);
        }
    }
}

fn with_host_ports<'a>(container: Node<'a>, arena: Arena<'a>) -> Node<'a> {
    let Some(ports) = container.get("ports") else { return container };
    let opened = |port: Node<'a>| match port.get("containerPort") {
        Some(number) if !port.has("hostPort") => arena.set(port, &["hostPort"], number),
        _ => port,
    };
    arena.set(container, &["ports"], arena.with_items(ports, ports.items().map(opened)))
}
