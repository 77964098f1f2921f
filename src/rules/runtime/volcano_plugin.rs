use super::at_word;
use crate::document::Lookup;
use crate::kube::Kind;
use crate::rules::{Context, Process, Reporter};

rule! {
    /// A Volcano job's command reads what only a plugin gives, and that plugin is off.
    ///
    /// `env` sets the task's index. `svc` lists the hosts, in variables and under `/etc/volcano`, and gives them their
    /// names; the plugins of the frameworks turn it on too.
    ///
    /// ```yaml fails VolcanoJob
    /// plugins: null
    /// tasks: {0: {template: {spec: {containers: {0: {args: [--rank=$(VC_TASK_INDEX)]}}}}}}
    /// ```
    /// ```yaml passes VolcanoJob
    /// plugins: {env: []}
    /// tasks: {0: {template: {spec: {containers: {0: {args: [--rank=$(VC_TASK_INDEX)]}}}}}}
    /// ```
    id: "runtime/volcano-plugin",
    severity: Warning,
    gate: Start,
    follows: "Volcano 1.15",
    checks: [Kinds(&[Kind::VolcanoJob], check)],
}

const HOST_FILES: &str = "/etc/volcano/";

fn check(cx: &Context, report: &mut Reporter) {
    cx.processes.iter().for_each(|process| check_process(process, cx, report));
}

fn check_process(process: &Process, cx: &Context, report: &mut Reporter) {
    let is_on = |names: &str| names.split(' ').any(|name| cx.object.spec().get("plugins").entry(name).is_some());
    let mut say = |plugin: &str, (node, word)| {
        let message =
            format!("The container reads what the plugin `{plugin}` gives, but that is off, so it finds nothing");
        at_word(report, node, word, message).help(format!("Add `{plugin}: []` to `spec.plugins`"));
    };
    let read = |is_wanted: fn(&str) -> bool| {
        process.variable_uses().find(|it| is_wanted(it.name) && !it.is_set()).map(|it| (it.node, it.name))
    };
    if !is_on("env")
        && let Some(index) = read(|name| matches!(name, "VC_TASK_INDEX" | "VK_TASK_INDEX"))
    {
        say("env", index);
    }
    let host_file = || process.path_in(HOST_FILES).map(|node| (node, HOST_FILES));
    if !is_on("svc tensorflow pytorch mpi ray")
        && let Some(hosts) = host_file().or_else(|| read(|name| name.starts_with("VC_") && name.ends_with("_HOSTS")))
    {
        say("svc", hosts);
    }
}
