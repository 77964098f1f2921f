use super::options::{self, DESCRIBED};
use super::version::Version;
use super::wording::{groups_with_params, start_failure};
use crate::diagnostic::words::{closest, quote};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster};

rule! {
    /// An entry of `rayStartParams` is not an option of `ray start`.
    ///
    /// KubeRay turns each entry into `--name=value` unchecked. An option that another release of Ray may have is a
    /// warning.
    ///
    /// ```yaml fails RayCluster
    /// headGroupSpec: {rayStartParams: {num_gpus: "0"}}
    /// ```
    /// ```yaml passes RayCluster
    /// headGroupSpec: {rayStartParams: {num-gpus: "0"}}
    /// ```
    id: "ray/unknown-param",
    severity: Error,
    gate: Start,
    follows: "`ray start` of Ray 2.61",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    for (group, _) in groups_with_params(cx) {
        for param in group.get("rayStartParams").entries() {
            let (name, Some(value)) = (param.key(), param.str()) else { continue };
            // A name that holds `=` brings its own value, as in `"num-cpus=0": "true"`.
            let option = match name.split_once('=') {
                Some((option, _)) if value == "true" => option,
                _ => name,
            };
            if options::takes(option).is_some() || options::as_switch(name, value) == Some(false) {
                continue;
            }
            let release = RayCluster::of(cx.object).and_then(|cluster| Version::running(group, cluster));
            let release = release.map(Version::without_patch);
            let meant = if options::is_retired(name) { None } else { closest(name, options::names()) };
            let is_sure = match options::is_retired(name) {
                true => release >= Some(DESCRIBED),
                // No release has an option with a capital or `_`, or with more dashes before it.
                false if name.starts_with('-') || name.contains(|c: char| c == '_' || c.is_ascii_uppercase()) => true,
                false => release.map_or(meant.is_some(), |known| known.0 >= 2 && known <= DESCRIBED),
            };
            let unless = if is_sure { "" } else { ", unless the image's release has it" };
            let message = format!("Ray 2.61 has no start option {}, so {}{unless}", quote(name), start_failure(group));
            let help = match meant {
                Some(meant) => format!("Write `{meant}`"),
                None => "Remove it, or see `ray start --help`; names go without the leading `--`".to_owned(),
            };
            let finding = report.at_key(param, message).help(help).warning_if(!is_sure);
            if let Some(meant) = meant.filter(|meant| group.param(meant).is_none()) {
                finding.fix(format!("Write `{meant}`"), false, cx.edit(|editor| editor.rename(param, meant)));
            }
        }
    }
}
