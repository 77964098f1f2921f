use super::build::{Build, Pairing};
use crate::catalog::Vendor;
use crate::diagnostic::words::quote;
use crate::placement::words::plain;
use crate::rules::{Context, Reporter};
use crate::workload::Group;

rule! {
    /// An image is built for one vendor's accelerators, and its container asks for another's.
    ///
    /// A Neuron build cannot use a GPU, and a CUDA build cannot use Inferentia or Trainium. The build is read from
    /// whole words of the image's name and tag, such as `neuronx`, `gpu`, `cu121` and `rocm`. Other pairs, such as
    /// ROCm on NVIDIA, give a warning.
    ///
    /// ```yaml fails container
    /// image: pytorch-training-neuronx:2.1.2
    /// resources: {limits: {nvidia.com/gpu: 1}}
    /// ```
    /// ```yaml passes container
    /// image: pytorch-training-neuronx:2.1.2
    /// resources: {limits: {aws.amazon.com/neuron: 1}}
    /// ```
    id: "accelerator/wrong-build",
    severity: Error,
    gate: Start,
    follows: "the image names of AWS Deep Learning Containers",
    checks: [Pod(check)],
    in_recipe: InRecipe::ChecksResult,
}

fn check(group: &Group, _: &Context, report: &mut Reporter) {
    for Pairing { image, build, is_plain, resource, vendor, request } in
        group.pod.containers.iter().filter_map(Pairing::of)
    {
        let Build::For(own_vendor) = build else { continue };
        let Some(title) = own_vendor.facts().software.as_ref().map(|software| software.title) else { continue };
        if vendor == own_vendor {
            continue;
        }
        let (name, resource) = (quote(image.text()), plain(resource));
        report
            .at(request, format!("{name} is a {title} build, but asks for {resource}, so it cannot use the device"))
            .help(format!("Use an image built for {resource}, or ask for {}", own_vendor.resource()))
            .related(image, format!("a {title} build"))
            .warning_if(!is_plain || ![vendor, own_vendor].contains(&Vendor::Aws));
    }
}
