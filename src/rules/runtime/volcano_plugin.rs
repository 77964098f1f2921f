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
    checks: [Process(check)],
}

fn check(process: &Process, cx: &Context, report: &mut Reporter) {
    if !process.is(Kind::VolcanoJob) {
        return;
    }
    let is_on = |names: &str| names.split(' ').any(|name| cx.object.spec().get("plugins").entry(name).is_some());
    for (plugin, givers, signs) in [
        ("env", "env", ["VC_TASK_INDEX", "VK_TASK_INDEX"]),
        ("svc", "svc tensorflow pytorch mpi ray", ["/etc/volcano/", "_HOSTS"]),
    ] {
        let is_volcanos = |sign: &&str| *sign != "_HOSTS" || process.mention("VC_").is_some();
        let mut uses = signs.into_iter().filter(|_| !is_on(givers)).filter(is_volcanos);
        if let Some((node, sign)) =
            uses.find_map(|sign| Some((process.mention(sign).filter(|it| it.key() != "name")?, sign)))
        {
            let message =
                format!("The container reads what the plugin `{plugin}` gives, but that is off, so it finds nothing");
            at_word(report, node, sign, message).help(format!("Add `{plugin}: []` to `spec.plugins`"));
        }
    }
}
