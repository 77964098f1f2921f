use crate::diagnostic::words::{or_list, quote};
use crate::rules::{Context, Reporter};
use crate::workload::{Framework, Workload};

rule! {
    /// Neither a job's images nor its kind name a framework, and the site wants one.
    ///
    /// It is silent unless the config has `options.requireKnownFramework`. Use an override to keep it from kinds
    /// that are not for training.
    ///
    /// ```yaml config
    /// options: {requireKnownFramework: true}
    /// ```
    /// ```yaml fails container
    /// image: registry.example/train:1
    /// ```
    /// ```yaml passes container
    /// image: registry.example/train:1-torch2.5
    /// ```
    id: "framework/unknown",
    severity: Error,
    gate: Site,
    follows: "the site's config",
    checks: [Workload(check)],
}

fn check(workload: &Workload, cx: &Context, report: &mut Reporter) {
    let is_known = || workload.framework_containers().next().is_some() || workload.framework().is_some();
    if !cx.config.options.requires_known_framework || is_known() {
        return;
    }
    let working = workload.groups.iter().filter(|group| !group.is_auxiliary && !group.is_partial);
    if let Some(image) = working.filter_map(|group| group.main_container()?.get("image")).next() {
        report
            .at(image, format!("{} names no framework, but this site wants every job to have one", quote(image.text())))
            .help(format!("Use an image with {} in its name or tag", or_list(Framework::ALL.map(Framework::id))));
    }
}
