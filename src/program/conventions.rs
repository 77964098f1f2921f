//! What options usually mean in a program that is not known, such as the user's own script.

use super::declaration::Program;
use super::meaning::Meaning::*;
use super::meaning::Opt;
use super::{Command, Options, Process, Value, base_name, is_known, is_python, parts};
use crate::document::Node;

pub(super) static ANY_PROGRAM: Program = Program::DEFAULT;

const NODES: Opt = Opt::value("nnodes nnode num-nodes num-machines").means(Nodes);

pub(super) const OPTIONS: &[Opt] = &[
    Opt::value("nproc-per-node").means(ProcessesPerNode),
    NODES,
    Opt::value("master-addr main-process-ip dist-init-addr nccl-init-addr").means(MasterAddress),
    Opt::value("rdzv-endpoint").means(RendezvousEndpoint),
    // Short forms such as `-tp` may mean anything in a script.
    Opt::value("tensor-parallel-size tensor-model-parallel-size tp-size").means(TensorParallel),
    Opt::value("pipeline-parallel-size pipeline-model-parallel-size pp-size").means(PipelineParallel),
    Opt::value("distributed-executor-backend").means(ExecutorBackend),
    Opt::value("num-gpus num-gpu gpus n-gpu n-gpus ngpu ngpus gpus-per-node num-gpus-per-node").means(GpuCount),
    Opt::value("trainer.devices").means(DeviceCount),
    Opt::value("device devices device-type accelerator trainer.accelerator").means(Device),
    // These may be followed by `true` or `false`.
    Opt::value("cuda use-cuda gpu use-gpu").means(UseGpu),
    Opt::value("no-cuda use-cpu").means(NoGpu),
    Opt::value("bf16").means(UseBfloat16),
    Opt::switch("multi-gpu").means(UseGpu),
    Opt::switch("cpu").means(NoGpu),
    Opt::value("dtype torch-dtype mixed-precision precision").means(Precision),
    Opt::value("model model-id model-path model-name").means(Model),
    Opt::value("output-dir save-dir log-dir logging-dir download-dir").means(OutputFolder),
    Opt::value("port p").means(Port),
    Opt::switch("standalone").means(Standalone),
    Opt::switch("verbose v"),
];

pub(super) const SERVER_OPTIONS: &[Opt] = &[
    NODES,
    Opt::value("tensor-parallel-size tp tp-size tensor-parallel").means(TensorParallel),
    Opt::value("pipeline-parallel-size pp pp-size").means(PipelineParallel),
];

impl Command<'_> {
    /// The first option, its own or its script's, that tells it to use a GPU.
    pub(crate) fn gpu_option(&self) -> Option<Value<'_>> {
        let of_launcher = self.launcher().and_then(|_| gpu_option(self.options()));
        of_launcher.or_else(|| gpu_option(self.script_options()))
    }

    /// An option of its script names the CPU, or turns the GPU off.
    pub(crate) fn script_may_use_cpu(&self) -> bool {
        self.script_options().all().any(|option| option.text() == Some("cpu") || ANY_PROGRAM.means(option.name, NoGpu))
    }
}

fn gpu_option(options: Options<'_>) -> Option<Value<'_>> {
    options.all().find(|&option| {
        let means = |meaning| options.program.means(option.name, meaning);
        match option.text().unwrap_or("0") {
            _ if means(GpuCount) => option.count() > Some(0),
            "nccl" => option.name.ends_with("backend"),
            text if text == "gpu" || text.starts_with("cuda") => means(Device) || means(ProcessesPerNode),
            _ => option.is_on() && means(UseGpu),
        }
    })
}

impl<'a> Process<'a> {
    /// It runs a script or a module that is not named like a launcher.
    pub(crate) fn runs_plain_python(&self) -> bool {
        let mut words = self.items().map(Node::text).filter(|word| *word != "-u");
        let is_python = self.container.get("command").is_some() && words.next().is_some_and(is_python);
        let target = match words.next() {
            Some("-m") => words.next().filter(|module| !is_known(module) && !module.ends_with(".run")),
            script => script.filter(|script| script.ends_with(".py")),
        };
        is_python && target.is_some_and(|target| !parts(base_name(target)).any(|part| part.starts_with("launch")))
    }

    /// An item that needs a GPU and is no option: `nvidia-smi`, or a Hydra setting such as `trainer.accelerator=gpu`.
    pub(crate) fn gpu_item(&self) -> Option<Node<'a>> {
        self.items().find(|item| {
            matches!(item.text().rsplit('.').next(), Some("nvidia-smi" | "device=cuda" | "accelerator=gpu"))
        })
    }

    /// A Hydra setting that starts DataLoader workers, such as `data.num_workers=8`.
    pub(crate) fn loader_item(&self) -> Option<Node<'a>> {
        self.items().find(|item| {
            item.text().split_once('=').is_some_and(|(name, count)| {
                let is_setting = name.ends_with("num_workers") && !name.starts_with('-') && !name.contains(' ');
                is_setting && count.parse().is_ok_and(|count: u32| count > 0)
            })
        })
    }

    /// An option that starts DataLoader workers. A name such as `--num-workers` means that only in PyTorch.
    pub(crate) fn loader_option(&self, is_pytorch: impl Fn() -> bool) -> Option<Value<'_>> {
        self.line.commands.iter().flat_map(|command| command.script_options().all()).find(|option| {
            let is_plain = |part: &str| part.starts_with("num") || part.starts_with("data");
            option.name.ends_with("workers")
                && option.count() > Some(0)
                && (parts(option.name).any(|part| part.ends_with("loader"))
                    || (option.is_named("workers") || parts(option.name).any(is_plain)) && is_pytorch())
        })
    }
}
