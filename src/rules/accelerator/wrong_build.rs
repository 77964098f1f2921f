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
    /// ROCm on NVIDIA, give a warning, as does a container that installs packages.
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

fn check(group: &Group, cx: &Context, report: &mut Reporter) {
    for container in &group.pod.containers {
        let Some(Pairing { image, build, is_plain, resource, vendor, request }) = Pairing::of(container) else {
            continue;
        };
        let Build::For(own_vendor) = build else { continue };
        let Some(title) = own_vendor.facts().software.as_ref().map(|software| software.title) else { continue };
        if vendor == own_vendor {
            continue;
        }
        let process = cx.processes.iter().find(|process| std::ptr::eq(process.container, container));
        let may_install_support = process.is_some_and(|process| process.signs().installs_packages);
        let (name, resource) = (quote(image.text()), plain(resource));
        report
            .at(request, format!("{name} is a {title} build, but asks for {resource}, so it cannot use the device"))
            .help(format!("Use an image built for {resource}, or ask for {}", own_vendor.resource()))
            .related(image, format!("a {title} build"))
            .warning_if(!is_plain || may_install_support || ![vendor, own_vendor].contains(&Vendor::Aws));
    }
}
