use super::subject::{TRAIN_JOB, TrainJob};
use crate::document::{Lookup, Node};
use crate::kube::Amounts;
use crate::rules::{Context, Reporter};
use crate::workload::trainer::{NODE, TRAINER_STEP, step_of};

rule! {
    /// A TrainJob asks TorchTune for something that Trainer has no recipe for.
    ///
    /// With the command `tune run`, Trainer picks a recipe from the runtime's name, such as
    /// `torchtune-llama3.2-1b`. Only Llama 3.3 70B trains on several nodes, and then without LoRA; only it takes
    /// QLoRA on several GPUs, and Qwen takes none. The runtime sets the paths of output, tokenizer and checkpoints.
    ///
    /// ```yaml cluster
    /// {apiVersion: trainer.kubeflow.org/v1alpha1, kind: ClusterTrainingRuntime, metadata: {name: torch},
    ///  spec: {mlPolicy: {torch: {}}, template: {spec: {replicatedJobs: [{name: node, template: {
    ///    metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}},
    ///    spec: {template: {spec: {containers: [{name: node}]}}}}}]}}}}
    /// ```
    /// ```yaml fails TrainJob
    /// trainer: {command: [tune, run], numNodes: 1}
    /// ```
    /// ```yaml passes TrainJob
    /// trainer: {command: [tune, run, my_recipe.py]}
    /// ```
    id: "kubeflow/torchtune",
    severity: Error,
    gate: Operator,
    follows: "Trainer 2.3",
    checks: [Kinds(TRAIN_JOB, check)],
    needs_cluster: true,
}

const LARGE_MODEL: &str = "llama3_3-70b";
const MODELS: [&str; 4] = ["llama3_2-1b", "llama3_2-3b", LARGE_MODEL, "qwen2_5-1.5b"];
const RUNTIME_PATHS: [&str; 4] =
    ["output_dir", "tokenizer.path", "tokenizer.merges_file", "checkpointer.checkpoint_dir"];

fn check(cx: &Context, report: &mut Reporter) {
    let Some(job) = TrainJob::of(cx).filter(|job| job.runtime.policy("torch").is_some()) else { return };
    if !job.trainer.get("command").items().map(Node::text).eq(["tune", "run"]) {
        return;
    }
    let args = job.trainer.get("args").items();
    for arg in args.clone() {
        if let Some(key) = arg.text().split('=').next().filter(|key| RUNTIME_PATHS.contains(key)) {
            job.refuse(report, arg, &format!("`{key}` is set by the runtime")).help("Remove this argument");
        }
    }
    let Some(model) = model_of(job.runtime_name.text()) else {
        job.refuse(
            report,
            job.runtime_name,
            &format!("{} is not named after a model that TorchTune has", job.runtime_noun()),
        )
        .help("Use a runtime such as `torchtune-llama3.2-1b`, or add a recipe of your own to the command");
        return;
    };
    let switch = |name| args.clone().find(|arg| is_switched_on(arg.text(), name));
    let qlora = if switch("model.use_dora").is_none() { switch("model.quantize_base") } else { None };
    let lora = qlora.or_else(|| args.clone().find(|arg| arg.text().contains("model.lora_attn_modules")));
    let nodes = job.trainer.get("numNodes");
    let (node, problem, help) = match (nodes.filter(|nodes| nodes.int() > Some(1)), qlora) {
        (Some(nodes), _) if model != LARGE_MODEL => {
            (nodes, "This model has no recipe for several nodes", "Ask for 1 node")
        }
        (Some(nodes), _) if lora.is_some() => (nodes, "LoRA has no recipe for several nodes", "Ask for 1 node"),
        (None, Some(qlora)) if model.starts_with("qwen") => (qlora, "This model has no QLoRA recipe", "Use LoRA"),
        (None, Some(qlora)) if model != LARGE_MODEL && !has_one_device(&job) => {
            (qlora, "This model takes QLoRA only on a single GPU", "Ask for 1 GPU, or set `numProcPerNode: 1`")
        }
        _ => return,
    };
    job.refuse(report, node, problem).help(help);
}

/// From `<anything>-<family>-<size>`.
fn model_of(runtime: &str) -> Option<&'static str> {
    let (family, size) = runtime.split_once('-')?.1.split_once('-')?;
    let model = format!("{}-{}", family.replace('.', "_"), size.to_ascii_lowercase());
    MODELS.into_iter().find(|known| *known == model)
}

fn is_switched_on(arg: &str, name: &str) -> bool {
    arg.split_once('=').is_some_and(|(key, value)| key.contains(name) && value.trim().eq_ignore_ascii_case("true"))
}

/// Here Trainer takes the job's resources in place of the runtime's, and does not merge them.
fn has_one_device(job: &TrainJob) -> bool {
    let of_runtime = || {
        let jobs = job.runtime.jobs().filter(|own| own.name == NODE || step_of(*own) == Some(TRAINER_STEP));
        let mut containers = jobs.flat_map(|own| own.pod_spec().get("containers").items());
        containers.find(|container| container.get("name").str() == Some(NODE)).get("resources")
    };
    let resources = job.trainer.get("resourcesPerNode").or_else(of_runtime);
    let gpus = |side| {
        let gpus = Amounts::new(resources.get(side)).iter().find(|amount| amount.name.contains("gpu"))?;
        Some(gpus.quantity.ceil()).filter(|&count| count != 0)
    };
    job.trainer.get("numProcPerNode").int() == Some(1) || gpus("requests").or_else(|| gpus("limits")) == Some(1)
}
