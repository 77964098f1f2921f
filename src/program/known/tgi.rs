//! Hugging Face's Text Generation Inference, 1.4 to 3.3.

use crate::program::declaration::{Entry, Entrypoint, Listens, OfficialImage, Program, Refusal, Role, Server};
use crate::program::meaning::Meaning::*;
use crate::program::meaning::Opt;
use crate::program::{Command, Process};

pub(in crate::program) static PROGRAM: Program = Program {
    title: Some("TGI"),
    entries: &[Entry::new("text-generation-launcher")],
    options: &[OPTIONS],
    refusal,
    role: Role::Server(Server {
        is_understood: true,
        listens: Some(Listens { port: None, on_loopback: false }),
        always_needs_gpu: true,
        can_use_ray: false,
        image_word: Some("tgi"),
        ..Server::DEFAULT
    }),
    image: Some(OfficialImage {
        path: "huggingface/text-generation-inference",
        product: "TGI",
        newest: (3, 3),
        is_debian_as_root: false,
    }),
    entrypoint: Some(Entrypoint { is_in: |image| image == "text-generation-inference", refuses: &[] }),
    ..Program::DEFAULT
};

const OPTIONS: &[Opt] = &[
    Opt::value("num-shard").means(TensorParallel).or_variable("NUM_SHARD"),
    Opt::value("cuda-memory-fraction").means(GpuMemoryFraction),
    Opt::switch("disable-custom-kernels").means(NoGpu),
    Opt::value("hostname").means(ListenAddress),
    Opt::value("port p").means(Port),
    Opt::value("sharded").means(Distributes).or_variable("SHARDED"),
    Opt::switch(
        "trust-remote-code json-output ngrok disable-grammar-support env e enable-prefill-logprobs enable-cuda-graphs",
    ),
    Opt::value(
        "model-id revision validation-workers quantize speculate dtype kv-cache-dtype max-concurrent-requests \
         max-best-of max-stop-sequences max-top-n-tokens max-input-tokens max-input-length max-total-tokens \
         waiting-served-ratio max-batch-prefill-tokens max-batch-total-tokens max-waiting-tokens max-batch-size \
         cuda-graphs prometheus-port shard-uds-path master-addr master-port huggingface-hub-cache \
         weights-cache-override rope-scaling rope-factor otlp-endpoint otlp-service-name cors-allow-origin api-key \
         watermark-gamma watermark-delta ngrok-authtoken ngrok-edge tokenizer-config-path max-client-batch-size \
         lora-adapters usage-stats payload-limit graceful-termination-timeout g",
    ),
];

fn refusal<'l>(process: &'l Process<'l>, command: &'l Command<'l>) -> Option<Refusal<'l>> {
    let sharded = process.setting(command, Distributes).filter(|sharded| sharded.text() == Some("true"))?;
    let shards = process.setting(command, TensorParallel).map_or(process.visible_gpus(command), |it| it.count())?;
    let help = "Remove it, or give the server two shards and two GPUs";
    (shards == 1).then(|| Refusal::new(sharded, "is `true`, but there is only one shard".to_owned(), help))
}
