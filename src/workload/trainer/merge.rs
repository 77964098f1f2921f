//! Makes the JobSet that Trainer makes of a runtime and a TrainJob.

use super::patch;
use super::runtime::{INITIALIZERS, LAUNCHER, NODE, Runtime, TRAINER_STEP, step_of};
use crate::document::{Arena, Lookup, Node};
use crate::kube::Object;
use crate::workload::amend::Draft;
use crate::workload::jobset::ReplicatedJob;

/// The runtime's `template` after all changes. With no job, those that every TrainJob would bring.
pub(super) fn jobset_template<'a>(
    runtime: Runtime<'a>,
    job: Option<&Object<'a>>,
    arena: Arena<'a>,
) -> Option<Node<'a>> {
    let job_spec = job.and_then(Object::spec);
    let template = runtime.spec.get("template")?;
    let patched = patch::templates(job_spec).fold(template, |template, change| patch::merge(arena, template, change));
    let merge = Merge { runtime, job_spec, trainer: job_spec.get("trainer"), name: job.map_or("job", Object::name) };
    let with_jobs = |spec: Draft<'a>| spec.edit_items("replicatedJobs", &mut |entry| merge.replicated_job(entry));
    Some(Draft::new(arena, patched).edit(&["spec"], with_jobs).node)
}

struct Merge<'a> {
    runtime: Runtime<'a>,
    job_spec: Option<Node<'a>>,
    trainer: Option<Node<'a>>,
    name: &'a str,
}

impl<'a> Merge<'a> {
    fn replicated_job(&self, entry: Draft<'a>) -> Draft<'a> {
        let job = ReplicatedJob::new(entry.node);
        entry.edit(&["template", "spec"], |spec| {
            self.with_count(spec, job).edit(&["template", "spec"], |pod| {
                let pod = self.with_initializer(self.with_trainer(pod, job), job);
                self.with_flux(self.with_mpi(pod, job), job)
            })
        })
    }

    /// Trainer writes one number to both `parallelism` and `completions`.
    fn with_count(&self, spec: Draft<'a>, job: ReplicatedJob<'a>) -> Draft<'a> {
        let is_trainer = step_of(job) == Some(TRAINER_STEP);
        let takes_nodes = if self.runtime.policy("mpi").is_some() { job.name == NODE } else { is_trainer };
        let asked = self.trainer.get("numNodes").filter(|nodes| takes_nodes && nodes.int().is_some());
        let source = match (asked, self.runtime.ml_policy()) {
            (None, Some(policy)) if is_trainer => policy.get("numNodes"),
            (None, _) => spec.node.get("parallelism"),
            (asked, _) => asked,
        };
        let pods = match source.int().unwrap_or(1) {
            nodes if asked.is_some() && self.runtime.runs_launcher_as_node() => nodes.saturating_sub(1).max(1),
            nodes => nodes.max(0),
        };
        let count = spec.arena.int(source.unwrap_or(spec.node), pods);
        // Only a negative `numNodes` has a rule of its own. Any other fault of the number is the Job's.
        let is_as_written = |source: &Node<'_>| source.int() == Some(pods) || source.key() == "parallelism";
        spec.set(&["parallelism"], source.filter(is_as_written).unwrap_or(count)).set(&["completions"], count)
    }

    fn with_trainer(&self, pod: Draft<'a>, job: ReplicatedJob<'a>) -> Draft<'a> {
        let is_trainer = step_of(job) == Some(TRAINER_STEP);
        let is_node = is_trainer || (self.runtime.runs_launcher_as_node() && job.name == NODE);
        if !is_node {
            return pod;
        }
        let Some(trainer) = self.trainer else { return pod };
        let resources = self.runtime.ml_policy().and(trainer.get("resourcesPerNode"));
        pod.edit_container(Some(NODE), &|mut container| {
            if let Some(asked) = resources {
                let merged = container.node.get("resources").map(|own| patch::merge(pod.arena, own, asked));
                container = container.set(&["resources"], merged.unwrap_or(asked)).edit(&["resources"], without_claims);
            }
            with_env(container.copy(is_trainer.then_some(trainer), &["image", "command", "args"]), trainer)
        })
    }

    fn with_initializer(&self, pod: Draft<'a>, job: ReplicatedJob<'a>) -> Draft<'a> {
        let Some(&(field, name)) = INITIALIZERS.iter().find(|&&(_, name)| step_of(job) == Some(name)) else {
            return pod;
        };
        let Some(initializer) = self.job_spec.at(&["initializer", field]) else { return pod };
        pod.edit_container(Some(name), &|container| {
            let secret = initializer.get("secretRef").map(|secret| pod.arena.map(secret, [("secretRef", secret)]));
            with_env(container, initializer).add("envFrom", secret.as_slice())
        })
    }

    fn with_mpi(&self, pod: Draft<'a>, job: ReplicatedJob<'a>) -> Draft<'a> {
        let (Some(mpi), NODE | LAUNCHER) = (self.runtime.policy("mpi"), job.name) else { return pod };
        let key = pod.volume("mpi-ssh-auth", "secret", &[("secretName", &format!("{:.63}-mpi-ssh-auth", self.name))]);
        let pod = mounted(pod, key, mpi.get("sshAuthMountPath").filled().unwrap_or("/root/.ssh"));
        if job.name == NODE {
            return pod;
        }
        let hosts = pod.volume("mpi-hostfile", "configMap", &[("name", &format!("{:.63}-mpi-hostfile", self.name))]);
        mounted(pod, hosts, "/etc/mpi")
    }

    fn with_flux(&self, pod: Draft<'a>, job: ReplicatedJob<'a>) -> Draft<'a> {
        if job.name != NODE || self.runtime.policy("flux").is_none() {
            return pod;
        }
        let curve = format!("{:.63}-flux-curve", self.name);
        let volumes = [
            (pod.volume("flux-install", "emptyDir", &[]), "/mnt/flux"),
            (pod.volume("spack-install", "emptyDir", &[]), "/opt/software"),
            (pod.volume("shared-memory", "emptyDir", &[("medium", "Memory")]), "/dev/shm"),
            (pod.volume("flux-curve", "secret", &[("secretName", &curve)]), "/curve"),
        ];
        let image = "ghcr.io/converged-computing/flux-view-ubuntu:tag-jammy";
        let pod = pod.upsert("initContainers", "name", &[pod.record(&[("name", "flux-installer"), ("image", image)])]);
        volumes.into_iter().fold(pod, |pod, (volume, path)| mounted(pod, volume, path))
    }
}

/// Trainer carries over only `requests` and `limits`.
fn without_claims(resources: Draft<'_>) -> Draft<'_> {
    resources.remove("claims")
}

fn with_env<'a>(container: Draft<'a>, source: Node<'a>) -> Draft<'a> {
    match (container.node.get("env"), source.get("env")) {
        (Some(own), Some(asked)) => container.set(&["env"], patch::replace_by_name(container.arena, own, asked)),
        _ => container.copy(Some(source), &["env"]),
    }
}

/// Gives the pod a volume and mounts it in the container `node`, in place of any of that name or at that path.
fn mounted<'a>(pod: Draft<'a>, volume: Node<'a>, path: &str) -> Draft<'a> {
    let mount = pod.mount(volume.get("name").str().unwrap_or_default(), path);
    let pod = pod.upsert("volumes", "name", &[volume]);
    pod.edit_container(Some(NODE), &|container| container.upsert("volumeMounts", "mountPath", &[mount]))
}
