//! What the first release made public and the rules no longer use.

use super::{Options, Process, Value, declaration, known};
use crate::document::{Lookup, Node};

#[doc(hidden)]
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
    /// Any other model server.
    Server,
    Other,
}

static NAMED: [(&declaration::Program, Program); 12] = [
    (&known::torchrun::PROGRAM, Program::Torchrun),
    (&known::torchtune::PROGRAM, Program::Torchrun),
    (&known::colossalai::PROGRAM, Program::Torchrun),
    (&known::deepspeed::PROGRAM, Program::DeepSpeed),
    (&known::accelerate::PROGRAM, Program::Accelerate),
    (&known::mpirun::PROGRAM, Program::Mpirun),
    (&known::horovodrun::PROGRAM, Program::Horovodrun),
    (&known::vllm::PROGRAM, Program::Vllm),
    (&known::dynamo_vllm::PROGRAM, Program::Vllm),
    (&known::sglang::PROGRAM, Program::Sglang),
    (&known::dynamo_sglang::PROGRAM, Program::Sglang),
    (&known::tgi::PROGRAM, Program::Tgi),
];

impl Program {
    pub(super) fn of(declared: &declaration::Program) -> Self {
        match NAMED.iter().find(|(named, _)| std::ptr::eq(*named, declared)) {
            Some(&(_, program)) => program,
            None if matches!(declared.role, declaration::Role::Server(_)) => Self::Server,
            None => Self::Other,
        }
    }

    pub fn is_launcher(self) -> bool {
        matches!(self, Self::Torchrun | Self::DeepSpeed | Self::Accelerate | Self::Mpirun | Self::Horovodrun)
    }

    pub fn serves_models(self) -> bool {
        matches!(self, Self::Vllm | Self::Sglang | Self::Tgi | Self::Server)
    }
}

impl<'a> Process<'a> {
    #[doc(hidden)]
    pub fn mention(&self, part: &str) -> Option<Node<'a>> {
        let env = self.container.get("env").items().flat_map(Lookup::entries);
        self.items().chain(self.entrypoint).chain(env).find(|node| node.text().contains(part))
    }

    #[doc(hidden)]
    pub fn option(&self, names: &str) -> Option<Value<'_>> {
        let mut commands = self.line.commands.iter();
        commands.find_map(|command| command.script_options().get(names).or_else(|| command.options().get(names)))
    }
}

impl Options<'_> {
    #[doc(hidden)]
    pub fn has(self, names: &str) -> bool {
        self.get(names).is_some()
    }

    #[doc(hidden)]
    pub fn mentions(self, part: &str) -> bool {
        self.words.iter().any(|word| word.text.contains(part))
    }
}
