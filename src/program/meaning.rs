//! One row of a program's table of options, and what an option can mean to the rules.

use super::declaration::Change;

/// What an option tells its program, whatever that program calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    /// A file that may hold any other option.
    ConfigFile,

    ProcessesPerNode,
    /// The processes of all nodes together.
    Processes,
    /// A number, or a range such as `2:4`.
    Nodes,
    NodeRank,
    /// It runs on one node, and looks for no other.
    Standalone,
    MasterAddress,
    RendezvousBackend,
    RendezvousEndpoint,

    /// Hosts and their slots, as in `a:4,b:4`.
    HostList,
    /// A file of hosts, which may be the one that the operator writes.
    HostFile,
    /// Hosts from anywhere else.
    OtherHosts,
    /// The hosts and devices to use, as in `localhost:0,1`.
    DeviceList,
    /// A launcher that would enter other hosts runs in each pod instead.
    NoSsh,
    /// A launcher that declares this refuses to run as root without it.
    AllowRoot,

    TensorParallel,
    PipelineParallel,
    DataParallel,
    /// The data-parallel ranks of this pod alone.
    LocalDataParallel,
    /// The data-parallel ranks take no further GPUs here: other pods hold them, or they share the other shards' GPUs.
    DataParallelAddsNoGpus,
    /// `mp` keeps all shards in the pod.
    ExecutorBackend,

    GpuCount,
    /// A count of devices that need not be GPUs.
    DeviceCount,
    /// `cpu`, `cuda` and the like.
    Device,
    UseGpu,
    /// It can do without a GPU.
    NoGpu,
    /// The share of a GPU's memory that it may take, at most 1.
    GpuMemoryFraction,
    /// GiB of host memory for each GPU.
    CpuOffload,
    Precision,
    UseBfloat16,

    Model,
    OutputFolder,
    ListenAddress,
    Port,
    /// It serves no requests itself.
    Headless,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Opt {
    /// Its long and short names, without dashes in front and with blanks between. `-` also stands for `_`.
    pub names: &'static str,
    /// How many of the following words it takes.
    pub(super) values: u8,
    /// A bit for each [`Meaning`].
    meanings: u64,
    /// The variable that the program reads when the option is absent.
    pub(super) variable: Option<&'static str>,
    pub removed: Option<Change>,
}

impl Opt {
    pub(super) const fn switch(names: &'static str) -> Self {
        Self { names, values: 0, meanings: 0, variable: None, removed: None }
    }

    pub(super) const fn value(names: &'static str) -> Self {
        Self { values: 1, ..Self::switch(names) }
    }

    /// It takes a name and a value, as `--mca pml ob1` does.
    pub(super) const fn pair(names: &'static str) -> Self {
        Self { values: 2, ..Self::switch(names) }
    }

    /// May be called more than once.
    pub(super) const fn means(self, meaning: Meaning) -> Self {
        Self { meanings: self.meanings | 1 << meaning as u32, ..self }
    }

    pub(super) const fn or_variable(self, name: &'static str) -> Self {
        Self { variable: Some(name), ..self }
    }

    /// `version` is the first that is known to lack it.
    pub(super) const fn removed_in(self, version: (u32, u32), help: &'static str) -> Self {
        Self { removed: Some(Change { version, help }), ..self }
    }

    pub(super) fn has(&self, meaning: Meaning) -> bool {
        self.meanings & 1 << meaning as u32 != 0
    }
}
