//! The short descriptions that completion and hover share.

use crate::catalog::Machine;
use crate::catalog::tpu::{self, Generation};
use crate::diagnostic::words::{count, or_list};
use crate::kube::Quantity;
use crate::schema::{Form, Shape};

/// "a list of strings"
pub(super) fn type_of(shape: &Shape) -> String {
    let plural = match shape.inner().map(|inner| (inner.record(), &inner.form)) {
        Some((Some(_), _)) if matches!(shape.form, Form::List(_)) => " of maps",
        Some((_, Form::String)) => " of strings",
        Some((_, Form::Quantity)) => " of quantities",
        Some((_, Form::Int32 | Form::Int64)) => " of whole numbers",
        _ => "",
    };
    [shape.noun(), plural].concat()
}

/// "96 vCPUs · 1152 GiB · 8 × A100"
pub(super) fn sizes_of(machine: &Machine) -> String {
    let memory = Quantity::millis(10) * ((u64::from(machine.memory_mib) * 100 + 512) / 1024);
    let mut text = format!("{} · {memory} GiB", count(machine.vcpus.into(), "vCPU"));
    if let Some(accelerator) = machine.accelerator {
        text += " · ";
        text.extend(accelerator.count.map(|count| format!("{count} × ")));
        text += accelerator.model;
    }
    text
}

/// "16 chips on 4 hosts"
pub(super) fn slice_of(topology: &str, generation: Option<Generation>) -> Option<String> {
    let chips = tpu::chips(topology)?;
    Some(match generation.map_or(&[][..], |generation| generation.chips_a_host(topology)) {
        [] => count(chips, "chip"),
        sizes => {
            format!("{} on {}", count(chips, "chip"), or_list(sizes.iter().map(|each| count(chips / each, "host"))))
        }
    })
}
