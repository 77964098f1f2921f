//! Three projects ship a kind MPIJob, and each wires the launcher to the workers in its own way.

use super::Role;
use crate::document::{Arena, Lookup};
use crate::kube::Object;
use crate::workload::amend::Draft;
use crate::workload::{Gang, Group, Replicas, Workload};

pub(super) const FLAT_NAME_LABEL: &str = "mpi_job_name";
pub(super) const FLAT_ROLE_LABEL: &str = "mpi_role_type";

/// v2beta1: every pod gets an SSH key, and the launcher the list of hosts.
pub(super) fn wire_for_ssh<'a>(spec: Draft<'a>, role: Role<'a>, object: &Object<'a>) -> Draft<'a> {
    let key_path = object.spec().get("sshAuthMountPath").filled().unwrap_or("/root/.ssh");
    let key = spec.volume("ssh-auth", "secret", &[("secretName", &format!("{}-ssh", object.stored_name()))]);
    let mut spec = mounted(spec.add("volumes", &[key]), "ssh-auth", key_path).remove("hostname").remove("subdomain");
    if spec.node.get("hostNetwork").is_true() {
        spec = spec.set_text(&["dnsPolicy"], "ClusterFirstWithHostNet");
    }
    if role.name == "Launcher" { with_config(spec, object) } else { spec }
}

/// v1: the launcher enters the workers with a `kubectl` that an init container brings.
pub(super) fn wire_for_kubectl<'a>(spec: Draft<'a>, role: Role<'a>, object: &Object<'a>) -> Draft<'a> {
    let spec = with_config(spec, object);
    if role.name != "Launcher" {
        return spec;
    }
    let size = spec.record(&[("cpu", "100m"), ("memory", "512Mi")]);
    let delivery = spec.record(&[("name", "kubectl-delivery"), ("image", "kubeflow/kubectl-delivery")]);
    let delivery = spec.arena.set(delivery, &["resources", "limits"], size);
    let spec = spec.add("volumes", &[spec.volume("mpi-job-kubectl", "emptyDir", &[])]);
    mounted(spec, "mpi-job-kubectl", "/opt/kube").add("initContainers", &[delivery])
}

fn with_config<'a>(spec: Draft<'a>, object: &Object<'a>) -> Draft<'a> {
    let config = spec.volume("mpi-job-config", "configMap", &[("name", &format!("{}-config", object.stored_name()))]);
    mounted(spec.add("volumes", &[config]), "mpi-job-config", "/etc/mpi")
}

fn mounted<'a>(spec: Draft<'a>, volume: &str, path: &str) -> Draft<'a> {
    spec.edit_container(None, &|container| container.add("volumeMounts", &[container.mount(volume, path)]))
}

/// v1alpha1, which Arena sends: one template for the workers and for the launcher.
pub(super) fn adapt_flat<'a>(object: Object<'a>, arena: Arena<'a>) -> Workload<'a> {
    let (Some(spec), Some(template)) = (object.spec(), object.spec().get("template")) else {
        return Workload::new(object, Vec::new());
    };
    let launcher = launcher_of(Draft::new(arena, template), object).node;
    let launcher = Group::new("launcher", spec, launcher, Replicas::fixed(1, None)).chief_if(true).auxiliary_if(true);
    let worker = Group::new("worker", spec, template, Replicas::written(spec.get("replicas"), 1));
    let mut workload = Workload::new(object, vec![launcher, worker]);
    let name = arena.keep(&object.stored_name());
    for group in &mut workload.groups {
        group.added_labels = vec![(FLAT_NAME_LABEL, name), (FLAT_ROLE_LABEL, group.role)];
    }
    workload.gangs.push(Gang::of_all(workload.groups.iter().enumerate()));
    workload
}

/// Only what the launcher does not share with the workers, so that a fault of the template is reported once.
/// It stands in for a pod that can go wherever they can.
fn launcher_of<'a>(template: Draft<'a>, object: Object<'a>) -> Draft<'a> {
    let container = Draft::new(template.arena, template.record(&[("name", "launcher")]));
    let container = match object.spec().get("launcherResources") {
        Some(resources) => container.set(&["resources"], resources),
        None => container,
    };
    let image = template.node.at(&["spec", "containers"]).items().next().get("image");
    let container = match image.filter(|image| image.filled().is_some()) {
        Some(image) => container.set(&["image"], image),
        None => container.set_text(&["image"], "launcher"),
    };
    let spec = Draft::new(template.arena, template.record(&[("restartPolicy", "OnFailure")]));
    let spec = spec.add("containers", &[container.node]).add("tolerations", &[spec.record(&[("operator", "Exists")])]);
    Draft::new(template.arena, template.record(&[])).set(&["spec"], spec.node)
}
