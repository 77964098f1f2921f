use crate::diagnostic::words::{and_list, or_list, quote};
use crate::rules::{Context, Reporter};
use crate::workload::{Framework, Workload};

rule! {
    /// A job uses a framework that the site does not allow.
    ///
    /// It is silent unless the config has `options.allowedFrameworks`. An image of several frameworks passes if one
    /// of them is allowed. Where no image names a framework, the job's kind does.
    ///
    /// ```yaml config
    /// options: {allowedFrameworks: [pytorch, jax]}
    /// ```
    /// ```yaml fails container
    /// image: tensorflow/tensorflow:2.17.0
    /// ```
    /// ```yaml passes container
    /// image: pytorch/pytorch:2.5.1
    /// ```
    id: "framework/not-allowed",
    severity: Error,
    gate: Site,
    follows: "the site's config",
    checks: [Workload(check)],
}

fn check(workload: &Workload, cx: &Context, report: &mut Reporter) {
    let Some(allowed) = &cx.config.options.allowed_frameworks else { return };
    let stray = workload.framework_containers().find(|(.., held)| !allowed.iter().any(|&one| held.contains(one)));
    let of_kind = cx.object.kind.and_then(Framework::of_kind).filter(|framework| !allowed.contains(framework));
    let finding = match (stray.and_then(|(_, container, held)| Some((container.get("image")?, held))), of_kind) {
        (Some((image, held)), _) => {
            let held = and_list(held.iter().map(Framework::title));
            report.at(image, format!("{} is a {held} image, which this site does not allow", quote(image.text())))
        }
        (None, Some(framework)) if workload.framework_containers().next().is_none() => {
            let message =
                format!("A {} runs {}, which this site does not allow", cx.object.kind_name, framework.title());
            report.at_field(cx.object.root, "kind", message)
        }
        _ => return,
    };
    match allowed[..] {
        [] => finding.help("Ask the site's admins, who allow no framework"),
        _ => finding.help(format!("Use {}", or_list(allowed.iter().map(|framework| framework.title())))),
    };
}
