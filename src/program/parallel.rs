//! How a program spreads its work over GPUs and pods.

use super::{Command, Meaning, Process, Value, parts};

impl<'l> Process<'l> {
    /// The least number of processes that a launcher starts in its own pod, and what says so.
    pub(crate) fn local_ranks(&'l self, command: &'l Command<'l>) -> Option<(Value<'l>, u64)> {
        (command.launcher()?.local_ranks)(self, command)
    }

    /// The program may place its shards on the nodes of a Ray cluster.
    pub(crate) fn may_shard_over_ray(&self, command: &Command) -> bool {
        if command.server().is_some_and(|server| !server.can_use_ray) {
            return false;
        }
        match command.script_options().find(Meaning::ExecutorBackend) {
            Some(backend) => backend.text() != Some("mp"),
            None => self.signs().runs_ray,
        }
    }

    pub(super) fn has_other_hosts(&self, command: &Command) -> bool {
        self.team.pods > 1
            || [Meaning::HostList, Meaning::HostFile, Meaning::OtherHosts].iter().any(|&it| command.has(it))
    }
}

/// For a launcher that is told the processes of each node.
pub(super) fn ranks_per_node<'l>(process: &'l Process<'l>, command: &'l Command<'l>) -> Option<(Value<'l>, u64)> {
    process.setting(command, Meaning::ProcessesPerNode)?.with_count()
}

/// For a launcher that is told the processes of all hosts, and may put any number of them on other hosts.
pub(super) fn ranks_if_alone<'l>(process: &'l Process<'l>, command: &'l Command<'l>) -> Option<(Value<'l>, u64)> {
    if process.has_other_hosts(command) { None } else { command.option(Meaning::Processes)?.with_count() }
}

impl Command<'_> {
    /// It is given a context-parallel option, or a data-parallel one in its long form, which may put more GPUs to work
    /// than [`Sharding`] counts.
    pub(crate) fn may_use_uncounted_gpus(&self) -> bool {
        self.options().all().any(|option| {
            let mut pairs = parts(option.name).zip(parts(option.name).skip(1));
            pairs.any(|pair| matches!(pair, ("context" | "data", "parallel")))
        })
    }
}

/// How a program cuts up its model.
pub(crate) struct Sharding<'l> {
    /// The options that are above 1. Their product is `gpus`.
    pub factors: Vec<Value<'l>>,
    pub gpus: u64,
}

impl<'l> Sharding<'l> {
    /// Absent where a factor is not known.
    pub fn of(process: &'l Process<'l>, command: &'l Command<'l>) -> Option<Self> {
        let size = |meaning| match command.launcher() {
            Some(_) => command.script_options().find(meaning),
            None => process.setting(command, meaning),
        };
        let data = size(Meaning::LocalDataParallel).or_else(|| {
            let data = size(Meaning::DataParallel)?;
            (!command.has(Meaning::DataParallelAddsNoGpus)).then_some(data)
        });
        let sizes = [size(Meaning::TensorParallel), size(Meaning::PipelineParallel), data];
        let mut factors: Vec<_> = sizes.into_iter().flatten().collect();
        let gpus = factors.iter().try_fold(1_u64, |product, factor| Some(product.saturating_mul(factor.count()?)))?;
        factors.retain(|factor| factor.count() > Some(1));
        Some(Self { factors, gpus })
    }
}
