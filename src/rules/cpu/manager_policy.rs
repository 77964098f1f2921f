use super::settings::{HOLDERS, NO_START, Settings};
use crate::cluster::kubelet::{FULL_PCPUS_ONLY, option_value};
use crate::diagnostic::words::{closest, or_list, quote};
use crate::document::edit::Value;
use crate::document::{Lookup, Node};
use crate::kube::KubernetesVersion;
use crate::rules::{Context, Reporter};

rule! {
    /// A policy of the kubelet's CPU, memory or topology manager is unknown, or has options that it does not take.
    ///
    /// `cpuManagerPolicy` is `none` or `static`, in lower case, and only `static` has options. A misspelt key is a
    /// warning: the kubelet passes over it. After a change of policy, delete `/var/lib/kubelet/cpu_manager_state` on
    /// each node, or its kubelet does not start.
    ///
    /// ```yaml fails
    /// apiVersion: kubelet.config.k8s.io/v1beta1
    /// kind: KubeletConfiguration
    /// cpuManagerPolicy: Static
    /// kubeReserved: {cpu: 200m}
    /// ```
    /// ```yaml passes
    /// apiVersion: kubelet.config.k8s.io/v1beta1
    /// kind: KubeletConfiguration
    /// cpuManagerPolicy: static
    /// kubeReserved: {cpu: 200m}
    /// ```
    id: "cpu/manager-policy",
    severity: Error,
    gate: Start,
    follows: "kubelet 1.34",
    checks: [Kinds(HOLDERS, check)],
}

const POLICIES: [(&str, &[&str]); 4] = [
    ("cpuManagerPolicy", &["none", "static"]),
    ("memoryManagerPolicy", &["None", "Static"]),
    ("topologyManagerPolicy", &["none", "best-effort", "restricted", "single-numa-node"]),
    ("topologyManagerScope", &["container", "pod"]),
];
const OTHER_KEYS: [&str; 4] = ["cpuManagerPolicyOptions", "kubeReserved", "systemReserved", "reservedSystemCPUs"];

const ACROSS_CORES: &str = "distribute-cpus-across-cores";
const ACROSS_NUMA: &str = "distribute-cpus-across-numa";
const BY_CACHE: &str = "prefer-align-cpus-by-uncorecache";
const BY_SOCKET: &str = "align-by-socket";
const OPTIONS: [&str; 6] = [FULL_PCPUS_ONLY, ACROSS_CORES, ACROSS_NUMA, BY_CACHE, BY_SOCKET, "strict-cpu-reservation"];
const OPTIONS_READ_IN: KubernetesVersion = KubernetesVersion(34);
const RIVALS: [(&str, &str); 4] =
    [(FULL_PCPUS_ONLY, ACROSS_CORES), (ACROSS_NUMA, ACROSS_CORES), (BY_CACHE, ACROSS_CORES), (BY_CACHE, ACROSS_NUMA)];
const ALPHA_GATE: &str = "CPUManagerPolicyAlphaOptions";

fn check(cx: &Context, report: &mut Reporter) {
    for Settings { fields, .. } in Settings::all(cx) {
        let is_misspelt = check_spelling(fields, report);
        for (key, known) in POLICIES {
            let is_unknown = |policy: &Node| policy.str() != Some("") && !known.contains(&policy.text());
            let Some(policy) = fields.get(key).filter(is_unknown) else { continue };
            let finding = report.at(policy, format!("`{key}` is {}, which is unknown, {NO_START}", policy.describe()));
            finding.help(format!("Write {}", or_list(known.iter().copied().map(quote))));
            if let Some(meant) = closest(policy.text(), known.iter().copied()) {
                finding.fix(
                    format!("Write `{meant}`"),
                    false,
                    cx.edit(|editor| editor.set(policy, &[], Value::String(meant))),
                );
            }
        }
        let Some(options) = fields.get("cpuManagerPolicyOptions") else { continue };
        match fields.get("cpuManagerPolicy").map_or("", Node::text) {
            _ if !options.is_map() => {
                report
                    .at(options, format!("`cpuManagerPolicyOptions` is {}, not a map, {NO_START}", options.describe()))
                    .help("Write a map such as `{full-pcpus-only: \"true\"}`");
            }
            "static" => check_options(options, fields, cx, report),
            "" | "none" if !options.entries().is_empty() && !is_misspelt => {
                report
                    .at(options, format!("The CPU manager has options but its policy is `none`, {NO_START}"))
                    .help("Set `cpuManagerPolicy: static`, or remove the options");
            }
            _ => {}
        }
    }
}

fn check_spelling(fields: Node, report: &mut Reporter) -> bool {
    let keys = || POLICIES.into_iter().map(|(key, _)| key).chain(OTHER_KEYS);
    let mut is_any_misspelt = false;
    for field in fields.entries().filter(|field| keys().all(|key| key != field.key())) {
        let Some(meant) = closest(field.key(), keys()) else { continue };
        is_any_misspelt = true;
        report
            .at_key(field, format!("The kubelet has no setting {}, so it has no effect", quote(field.key())))
            .help(format!("Did you mean `{meant}`?"))
            .warning();
    }
    is_any_misspelt
}

fn check_options(options: Node, fields: Node, cx: &Context, report: &mut Reporter) {
    for option in options.entries() {
        let name = quote(option.key());
        if !OPTIONS.contains(&option.key()) {
            let meant = closest(option.key(), OPTIONS);
            let may_be_newer = meant.is_none() && cx.kubernetes() > OPTIONS_READ_IN;
            let help = match meant {
                Some(meant) => format!("Did you mean `{meant}`?"),
                None => format!("Use {}", or_list(OPTIONS.map(quote))),
            };
            report
                .at_key(option, format!("The CPU manager has no option {name}, {NO_START}"))
                .help(help)
                .warning_if(may_be_newer);
        } else if option.str().is_none() || option_value(option).is_none() {
            report
                .at(option, format!("{name} is {}, not `true` or `false` in quotes, {NO_START}", option.describe()))
                .help("Write `\"true\"` or `\"false\"`");
        } else if [ACROSS_CORES, BY_SOCKET].contains(&option.key())
            && !fields.at(&["featureGates", ALPHA_GATE]).is_true()
        {
            report
                .at_key(option, format!("{name} is an alpha option in Kubernetes 1.34 and its gate is off, {NO_START}"))
                .help(format!("Turn on the feature gate `{ALPHA_GATE}`"))
                .warning();
        }
    }
    let enabled = |name: &str| options.get(name).filter(|option| option_value(*option) == Some(true));
    if let Some((first, second)) = RIVALS.iter().find_map(|(first, second)| enabled(first).zip(enabled(second))) {
        report
            .at(second, format!("`{}` and `{}` are both on, {NO_START}", first.key(), second.key()))
            .help("Keep one of the two")
            .related(first, "the other");
    }
}
