//! Which GPU a name or a node label means, and what follows from its compute capability.

use super::accelerators::{GPU_MODELS, GpuModel};
use super::find;

impl GpuModel {
    /// From a text such as `nvidia-tesla-t4` or `NVIDIA-A100-SXM4-80GB`.
    pub fn named_in(text: &str) -> Option<&'static Self> {
        let words: Vec<_> = text.split(['-', ' ', '_']).collect();
        let starts_with = |words: &[&str], name: &str| {
            let mut words = words.iter();
            name.split(' ').all(|wanted| words.next().is_some_and(|word| word.eq_ignore_ascii_case(wanted)))
        };
        (0..words.len()).find_map(|at| GPU_MODELS.iter().find(|model| starts_with(&words[at..], model.name)))
    }

    pub fn of_machine_type(name: &str) -> Option<&'static Self> {
        Self::named_in(find(name)?.accelerator?.model)
    }

    pub fn has_bfloat16(&self) -> bool {
        self.capability >= (8, 0)
    }

    /// The first CUDA whose kernels run on it, where that is recent enough to matter. Kernels also run on the later
    /// GPUs of their major capability.
    pub fn first_cuda(&self) -> Option<(u32, u32)> {
        match self.capability.0 {
            ..8 => None,
            8 => Some((11, 0)),
            9 => Some((11, 8)),
            10.. => Some((12, 8)),
        }
    }
}
