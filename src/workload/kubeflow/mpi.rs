//! Three projects ship a kind MPIJob, and each wires the launcher to the workers in its own way.

use super::Role;
use super::dialect::{MPI_V1, MPI_V2};
use super::kinds::{DOCS, FORM, of_dialect};
use super::roles::{JOB_NAME_LABEL, JOB_ROLE_LABEL, OPERATOR_LABEL, REPLICA_TYPE_LABEL};
use crate::document::{Arena, Lookup};
use crate::kube::Object;
use crate::workload::adapter::{Adapter, Chief, Docs, Form, Hostfile, Kueue, Launcher, LauncherRanks};
use crate::workload::amend::Draft;
use crate::workload::{Gang, Group, Replicas, Workload, count};

const FLAT_NAME_LABEL: &str = "mpi_job_name";
const FLAT_ROLE_LABEL: &str = "mpi_role_type";

const OF_TRAINING_OPERATOR: Adapter = Adapter {
    docs: Docs { chief: "Launcher", together: "all", longest_name: "63", ..DOCS },
    launcher: Launcher::Mpi,
    hostfile: |workload| hostfile(workload, LauncherRanks::IfItHasGpus),
    finds_peers_by_name: false,
    job_labels: &[JOB_NAME_LABEL, FLAT_NAME_LABEL],
    is_chief_pod: |pod, _| {
        [FLAT_ROLE_LABEL, JOB_ROLE_LABEL, REPLICA_TYPE_LABEL].iter().any(|key| pod.has(key, "launcher"))
    },
    kueue: None,
    arena_trainers: &["mpijob"],
    form: Form { chief: Chief::Required, ..of_dialect(&MPI_V1).form },
    ..of_dialect(&MPI_V1)
};

const OF_MPI_OPERATOR: Adapter = Adapter {
    operator: Some("the MPI Operator"),
    docs: Docs { follows: "MPI Operator 0.8", longest_name: "54", ..OF_TRAINING_OPERATOR.docs },
    hostfile: |workload| hostfile(workload, LauncherRanks::No),
    operator_label: Some((OPERATOR_LABEL, MPI_V2.operator_name)),
    kueue: Some(Kueue::SUSPENDS),
    form: Form { role_restart_policies: &["Never", "OnFailure"], ..OF_TRAINING_OPERATOR.form },
    ..OF_TRAINING_OPERATOR
};

const OF_ARENA: Adapter = Adapter {
    adapt: |object, facts| Some(adapt_flat(object, facts.arena)),
    operator: Some("Arena's operators"),
    docs: Docs { follows: "Arena 0.15", ..OF_TRAINING_OPERATOR.docs },
    hostfile: |_| None,
    job_labels: &[FLAT_NAME_LABEL],
    operator_label: None,
    form: FORM,
    ..OF_TRAINING_OPERATOR
};

pub(crate) const MPI_JOB: Adapter = Adapter {
    by_version: &[("v2beta1", &OF_MPI_OPERATOR), ("v1", &OF_TRAINING_OPERATOR), ("v1alpha1", &OF_ARENA)],
    ..OF_TRAINING_OPERATOR
};

fn hostfile<'w, 'a>(workload: &'w Workload<'a>, by_default: LauncherRanks) -> Option<Hostfile<'w, 'a>> {
    let spec = workload.object.spec();
    Some(Hostfile {
        workers: workload.groups.iter().find(|group| group.role.eq_ignore_ascii_case("worker"))?,
        slots: Some(spec.get("slotsPerWorker").map_or(Some(1), |slots| count(Some(slots)))?),
        launcher_ranks: if spec.get("runLauncherAsWorker").is_true() { LauncherRanks::Yes } else { by_default },
        implementation: spec.get("mpiImplementation").str(),
    })
}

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
fn adapt_flat<'a>(object: Object<'a>, arena: Arena<'a>) -> Workload<'a> {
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
