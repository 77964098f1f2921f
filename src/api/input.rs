//! A text that a caller hands in.

use crate::Source;

/// It owns its bytes, which a binding copies once out of its own language's memory.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// What findings call it.
    pub name: String,
    pub bytes: Vec<u8>,
    /// It was found in a folder, so it need not be Kubernetes at all.
    pub is_discovered: bool,
}

impl Input {
    pub(super) fn source(&self) -> Source<'_> {
        Source { is_discovered: self.is_discovered, ..Source::new(&self.name, &self.bytes) }
    }
}

pub(super) fn sources(inputs: &[Input]) -> Vec<Source<'_>> {
    inputs.iter().map(Input::source).collect()
}
