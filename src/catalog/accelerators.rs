//! The one table of accelerators: who makes them, the resources that count them, and what each model can do.

use super::vendor::{Class, Counts, DeviceResource, Software, VendorFacts, is_versioned, vendors};
use crate::kube::resource::{AMD_GPU, GAUDI, NEURON_CORE, NEURON_DEVICE, NVIDIA_GPU, OLD_NEURON_DEVICE, TPU};

const fn counted(name: &'static str, counts: Counts, title: &'static str, unit: &'static str) -> DeviceResource {
    DeviceResource { name, counts, title, unit }
}

vendors! {
    Nvidia => VendorFacts {
        name: "nvidia",
        class: Class::Gpu,
        resources: &[
            counted(NVIDIA_GPU, Counts::Devices, "NVIDIA GPU", "GPU"),
            counted("nvidia.com/gpu.shared", Counts::Shares, "Share of an NVIDIA GPU", "GPU"),
            counted("nvidia.com/mig-", Counts::Slices, "MIG slice", "GPU"),
        ],
        label_domain: Some("nvidia.com"),
        software: Some(Software {
            title: "CUDA",
            is_named_by: |word| word == "gpu" || is_versioned(word, "cuda") || (is_versioned(word, "cu") && word.len() > 3),
        }),
    },
    Amd => VendorFacts {
        name: "amd",
        class: Class::Gpu,
        resources: &[counted(AMD_GPU, Counts::Devices, "AMD GPU", "GPU")],
        label_domain: Some("amd.com"),
        software: Some(Software { title: "ROCm", is_named_by: |word| is_versioned(word, "rocm") }),
    },
    Habana => VendorFacts {
        name: "habana",
        class: Class::Other("gaudi"),
        resources: &[counted(GAUDI, Counts::Devices, "Intel Gaudi device", "Gaudi device")],
        label_domain: Some("habana.ai"),
        software: None,
    },
    /// Inferentia and Trainium.
    Aws => VendorFacts {
        name: "aws",
        class: Class::Other("neuron"),
        resources: &[
            counted(NEURON_DEVICE, Counts::Devices, "Neuron device", "Neuron device"),
            counted(OLD_NEURON_DEVICE, Counts::DevicesByOldName, "Neuron device", "Neuron device"),
            counted(NEURON_CORE, Counts::Cores, "Neuron core", "Neuron core"),
        ],
        label_domain: None,
        software: Some(Software { title: "Neuron", is_named_by: |word| matches!(word, "neuron" | "neuronx") }),
    },
    /// TPUs.
    Google => VendorFacts {
        name: "google",
        class: Class::Other("tpu"),
        resources: &[counted(TPU, Counts::Devices, "Google TPU chip", "TPU chip")],
        label_domain: None,
        software: None,
    },
}

/// GPUs of which only the resource is known, beside any that is called `DOMAIN/gpu`.
pub(super) const OTHER_GPUS: [&str; 2] = ["gpu.intel.com/i915", "gpu.intel.com/xe"];

/// A model of NVIDIA GPU.
#[derive(Debug)]
pub(crate) struct GpuModel {
    /// As in `data/machines`. Node labels have the same words, in any case.
    pub name: &'static str,
    /// Its compute capability.
    pub capability: (u32, u32),
    /// False only where it is known to have no MIG.
    pub may_have_mig: bool,
    /// Where GKE attaches it to N1 machines, and no machine type has it: its label, and the most on one machine.
    pub attached_on_gke: Option<(&'static str, u32)>,
}

const fn gpu(name: &'static str, capability: (u32, u32)) -> GpuModel {
    GpuModel { name, capability, may_have_mig: false, attached_on_gke: None }
}

const fn with_mig(name: &'static str, capability: (u32, u32)) -> GpuModel {
    GpuModel { may_have_mig: true, ..gpu(name, capability) }
}

const fn attached(name: &'static str, capability: (u32, u32), label: &'static str, most: u32) -> GpuModel {
    GpuModel { attached_on_gke: Some((label, most)), ..gpu(name, capability) }
}

pub(crate) static GPU_MODELS: &[GpuModel] = &[
    attached("K80", (3, 7), "nvidia-tesla-k80", 8),
    gpu("M60", (5, 2)),
    attached("P100", (6, 0), "nvidia-tesla-p100", 4),
    attached("P4", (6, 1), "nvidia-tesla-p4", 4),
    gpu("P40", (6, 1)),
    attached("V100", (7, 0), "nvidia-tesla-v100", 8),
    attached("T4", (7, 5), "nvidia-tesla-t4", 4),
    gpu("T4g", (7, 5)),
    with_mig("A100", (8, 0)),
    gpu("A10", (8, 6)),
    gpu("A10G", (8, 6)),
    gpu("L4", (8, 9)),
    gpu("L40S", (8, 9)),
    with_mig("H100", (9, 0)),
    with_mig("H200", (9, 0)),
    with_mig("GH200", (9, 0)),
    with_mig("B200", (10, 0)),
    with_mig("GB200", (10, 0)),
    with_mig("B300", (10, 3)),
    with_mig("GB300", (10, 3)),
    with_mig("RTX PRO 6000", (12, 0)),
    with_mig("RTX PRO Server 6000", (12, 0)),
];
