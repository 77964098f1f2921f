//! The programs whose options willrun understands, and the ways to start each.

use super::{Command, Word};
use crate::document::{Lookup, Node};
use crate::kube::image::Image;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Program {
    Torchrun,
    DeepSpeed,
    Accelerate,
    Mpirun,
    Horovodrun,
    Vllm,
    Sglang,
    Tgi,
    /// A model server whose own options are not known.
    Server,
    Other,
}

/// An executable or a Python module, the subcommand that it needs, and what it is.
const PROGRAMS: [(&str, &str, Program); 27] = [
    ("torchrun", "", Program::Torchrun),
    ("torch.distributed.run", "", Program::Torchrun),
    ("torch.distributed.launch", "", Program::Torchrun),
    ("tune", "run", Program::Torchrun),
    ("colossalai", "run", Program::Torchrun),
    ("deepspeed", "", Program::DeepSpeed),
    ("accelerate", "launch", Program::Accelerate),
    ("accelerate.commands.launch", "", Program::Accelerate),
    ("accelerate-launch", "", Program::Accelerate),
    ("mpirun", "", Program::Mpirun),
    ("mpiexec", "", Program::Mpirun),
    ("horovodrun", "", Program::Horovodrun),
    ("vllm", "serve", Program::Vllm),
    ("vllm.entrypoints.openai.api_server", "", Program::Vllm),
    ("vllm.entrypoints.api_server", "", Program::Vllm),
    ("dynamo.vllm", "", Program::Vllm),
    ("sglang", "serve", Program::Sglang),
    ("sglang.launch_server", "", Program::Sglang),
    ("dynamo.sglang", "", Program::Sglang),
    ("text-generation-launcher", "", Program::Tgi),
    ("tritonserver", "", Program::Server),
    ("trtllm-serve", "", Program::Server),
    ("lmdeploy", "serve", Program::Server),
    ("llama-server", "", Program::Server),
    ("text-embeddings-router", "", Program::Server),
    ("tensorflow_model_server", "", Program::Server),
    ("torchserve", "", Program::Server),
];

impl Program {
    /// It starts another program, once for each rank.
    pub fn is_launcher(self) -> bool {
        matches!(self, Self::Torchrun | Self::DeepSpeed | Self::Accelerate | Self::Mpirun | Self::Horovodrun)
    }

    pub fn serves_models(self) -> bool {
        matches!(self, Self::Vllm | Self::Sglang | Self::Tgi | Self::Server)
    }
}

/// Items with no long option, no script and no known program hold nothing that a rule asks about.
pub(super) fn is_of_interest(item: &str) -> bool {
    item.starts_with("--") || item.bytes().any(|byte| byte.is_ascii_whitespace()) || is_known(item)
}

/// Whether this may name one of the programs whose options are understood.
pub fn is_known(path: &str) -> bool {
    let name = base_name(path);
    PROGRAMS.iter().any(|(known, ..)| *known == name)
}

/// The program that `words` start with, its name, and how many words name it.
pub(super) fn identify(words: &[Word<'_>]) -> (Program, &'static str, usize) {
    let text = |index: usize| words.get(index).map_or("", |word| &*word.text);
    let options = (1..words.len()).take_while(|&index| text(index).starts_with('-'));
    let module = options.into_iter().find(|&index| text(index) == "-m").filter(|_| is_python(text(0)));
    let at = module.map_or(0, |option| option + 1);
    let found =
        PROGRAMS.iter().find(|(name, then, _)| *name == base_name(text(at)) && ["", text(at + 1)].contains(then));
    match found {
        Some(&(name, then, program)) => (program, title(program, name), at + 1 + usize::from(!then.is_empty())),
        // With no `command`, the first word may be an option of the image's entrypoint.
        None => (Program::Other, "the program", usize::from(!text(0).starts_with('-'))),
    }
}

fn title(program: Program, name: &'static str) -> &'static str {
    match program {
        _ if name.starts_with("dynamo") => "Dynamo",
        Program::Vllm => "vLLM",
        Program::Sglang => "SGLang",
        Program::Tgi => "TGI",
        _ => name,
    }
}

/// The server that an image's entrypoint starts.
pub(super) fn of_image(node: Node<'_>) -> Option<Command<'_>> {
    let image = Image::split(node.str()?);
    let program = match image.name() {
        name if name.starts_with("vllm-openai") => Program::Vllm,
        "text-generation-inference" => Program::Tgi,
        _ => return None,
    };
    let (path, arguments, assignments, position) = Default::default();
    Some(Command { program, name: title(program, ""), node, is_certain: true, path, arguments, assignments, position })
}

pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn is_python(path: &str) -> bool {
    base_name(path).strip_prefix("python").is_some_and(|rest| rest.bytes().all(|b| b == b'.' || b.is_ascii_digit()))
}

pub fn is_shell(path: &str) -> bool {
    matches!(base_name(path), "sh" | "bash" | "dash" | "ash" | "zsh")
}

/// Where the script stands, if the words are a shell with `-c`.
pub fn script_position<'w>(mut words: impl Iterator<Item = &'w str>) -> Option<usize> {
    if !is_shell(words.next()?) {
        return None;
    }
    let (mut has_script, mut takes_value) = (false, false);
    for (index, word) in words.enumerate() {
        let is_value = std::mem::take(&mut takes_value);
        match word.strip_prefix('-') {
            Some(letters) if !letters.starts_with('-') => {
                has_script |= letters.contains('c');
                takes_value = letters.ends_with('o');
            }
            None if !is_value => return has_script.then_some(index + 1),
            _ => {}
        }
    }
    None
}

/// How many words a wrapper takes, if they start with one: a program that runs the rest of its arguments.
pub(super) fn wrapper_length(words: &[Word<'_>]) -> Option<usize> {
    let (first, rest) = words.split_first()?;
    let options = || rest.iter().take_while(|word| word.text.starts_with('-')).count();
    // Their options take values, so only a familiar name shows where the program starts.
    let up_to_program = || {
        let is_program = |word: &Word<'_>| is_known(&word.text) || is_python(&word.text) || is_shell(&word.text);
        rest.iter().position(is_program)
    };
    let own = match base_name(&first.text) {
        "exec" | "env" | "nohup" | "time" | "tini" | "dumb-init" | "stdbuf" => options(),
        name if name.ends_with("entrypoint.sh") && !rest.is_empty() && options() == 0 => 0,
        "timeout" | "numactl" | "taskset" | "nice" | "nsys" => up_to_program()?,
        "uv" | "poetry" | "conda" | "mamba" | "micromamba" if rest.first()?.text == "run" => up_to_program()?,
        _ => return None,
    };
    Some(1 + own)
}
