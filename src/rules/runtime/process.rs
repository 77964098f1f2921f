//! A container with its command line, read once for all rules.

use crate::document::{Lookup, Node};
use crate::kube::command::{self, Command, CommandLine, Value};
use crate::kube::resource::{AMD_GPU, EFA, NVIDIA_GPU, is_extended};
use crate::kube::{Container, Kind};
use crate::workload::ray::RayJob;
use crate::workload::{Group, Workload};

pub struct Process<'a> {
    pub workload: &'a Workload<'a>,
    pub group: &'a Group<'a>,
    pub container: &'a Container<'a>,
    pub line: CommandLine<'a>,
    /// A RayJob's `entrypoint`, which stands here with the head's container, in place of that one's own command.
    pub entrypoint: Option<Node<'a>>,
    /// The most pods of its own group that work together with it, itself included.
    pub peers: u64,
    pub team: Team,
}

/// The pods that work together: a whole job at its largest, or one group of a LeaderWorkerSet.
#[derive(Clone, Copy)]
pub struct Team {
    pub pods: u64,
    /// Absent if any container's are not known.
    pub gpus: Option<u64>,
}

impl<'a> Process<'a> {
    pub fn all(workload: &'a Workload<'a>) -> Vec<Self> {
        let copies =
            workload.gangs.first().filter(|_| workload.object.is(Kind::LeaderWorkerSet)).map(|gang| gang.copies);
        let peers = |group: &Group| group.replicas.max / copies.unwrap_or(1).max(1);
        let mut team = Team { pods: 0, gpus: Some(0) };
        for group in workload.groups.iter().filter(|group| !group.is_auxiliary) {
            team.pods = team.pods.saturating_add(peers(group));
            for container in group.pod.regular_containers() {
                let added = gpus(group, container).map(|each| each.saturating_mul(peers(group)));
                team.gpus = team.gpus.zip(added).map(|(sum, added)| sum.saturating_add(added));
            }
        }
        let is_overridden = if workload.object.is(Kind::PyTorchJob) { is_set_by_pytorch_job } else { |_: &str| false };
        let process = |group, container, line, entrypoint| Self {
            workload,
            group,
            container,
            line,
            entrypoint,
            peers: peers(group),
            team,
        };
        let mut all = Vec::new();
        for group in &workload.groups {
            let read = |container| process(group, container, CommandLine::of_container(container, is_overridden), None);
            all.extend(group.pod.containers.iter().map(read));
        }
        if let Some(script) = RayJob::of(workload.object).and_then(|job| job.get("entrypoint"))
            && let Some(head) = workload.groups.first().filter(|group| group.is_chief)
            && let Some(container) = head.main_container()
        {
            all.push(process(head, container, CommandLine::of_script(script, container), Some(script)));
        }
        all
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.workload.object.is(kind)
    }

    /// It is the container that does its pod's work.
    pub fn is_main(&self) -> bool {
        self.entrypoint.is_none() && self.group.main_container().is_some_and(|main| std::ptr::eq(main, self.container))
    }

    /// The items of `command` and `args`, as they are written.
    pub fn items(&self) -> impl Iterator<Item = Node<'a>> + Clone + use<'a> {
        let is_own = self.entrypoint.is_none();
        command::items(self.container).filter(move |_| is_own)
    }

    /// Whether its command line or a value in its `env` holds this text.
    pub fn mention(&self, part: &str) -> Option<Node<'a>> {
        let values = self.container.get("env").items().filter_map(|variable| variable.get("value"));
        self.items().chain(self.entrypoint).chain(values).find(|node| node.text().contains(part))
    }

    /// The GPUs that its container is given, if that is known.
    pub fn gpus(&self) -> Option<u64> {
        let placing = ["entrypointNumGpus", "entrypointNumCpus", "entrypointResources"];
        let job = RayJob::of(self.workload.object).filter(|_| self.entrypoint.is_some());
        let may_leave_head = job.is_some_and(|job| placing.iter().any(|field| job.get(field).is_some()));
        gpus(self.group, self.container).filter(|_| !may_leave_head)
    }

    /// The GPUs that a command can use, if it surely has some.
    pub fn visible_gpus(&self, command: &Command<'a>) -> Option<u64> {
        let given = self.gpus().filter(|&gpus| gpus > 0)?;
        let listed = self.line.variable(command, "CUDA_VISIBLE_DEVICES").and_then(device_indices);
        Some(listed.map_or(given, |indices| given.min(indices.len() as u64)))
    }

    /// What the job says of the processes on each of its nodes.
    pub fn processes_per_node(&self) -> Option<Value<'a>> {
        let spec = self.workload.object.spec();
        let field = match self.workload.object.kind? {
            Kind::PyTorchJob => spec.get("nprocPerNode").or(spec.at(&["elasticPolicy", "nProcPerNode"])),
            Kind::TrainJob if !self.group.is_auxiliary => spec.at(&["trainer", "numProcPerNode"]),
            _ => None,
        };
        field.filter(|_| self.is_main()).map(Value::of_field)
    }
}

/// The numbers in a list such as `0,1`.
pub(super) fn device_indices(list: Value<'_>) -> Option<Vec<u64>> {
    list.text()?.split(',').map(|index| index.trim().parse().ok()).collect()
}

/// Unknown where a container may reach devices that it does not count in whole GPUs.
pub(super) fn gpus(group: &Group<'_>, container: &Container<'_>) -> Option<u64> {
    let mut gpus = 0;
    for request in container.effective_requests().filter(|request| is_extended(request.name)) {
        match request.name {
            NVIDIA_GPU | AMD_GPU => gpus += u64::from(u32::try_from(request.quantity.ceil()).ok()?),
            name if name == EFA || name.contains("rdma") || request.quantity.is_zero() => {}
            _ => return None,
        }
    }
    let sees_others = container.get("resources").has("claims")
        || container.get("securityContext").get("privileged").is_true()
        || container.env("NVIDIA_VISIBLE_DEVICES").is_some();
    (!sees_others && (gpus > 0 || !group.is_partial)).then_some(gpus)
}

fn is_set_by_pytorch_job(name: &str) -> bool {
    name.starts_with("PET_") || matches!(name, "WORLD_SIZE" | "RANK" | "MASTER_ADDR" | "MASTER_PORT")
}
