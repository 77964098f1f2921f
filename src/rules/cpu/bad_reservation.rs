use super::settings::{HOLDERS, NO_START, Settings};
use crate::cluster::Kubelet;
use crate::cluster::eksctl::NodeGroup;
use crate::cluster::kubelet::count_cpus;
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::Quantity;
use crate::kube::resource::{CPU, EPHEMERAL_STORAGE, MEMORY, show};
use crate::rules::{Context, Reporter};

rule! {
    /// What the kubelet is to reserve cannot be read, or is more than the machine has.
    ///
    /// `kubeReserved` and `systemReserved` take `cpu`, `memory`, `ephemeral-storage` and `pid`, each as a string.
    /// `reservedSystemCPUs` lists CPUs by number, as in `"0-1,8"`, and does not go with a reserved cgroup.
    ///
    /// ```yaml fails
    /// apiVersion: kubelet.config.k8s.io/v1beta1
    /// kind: KubeletConfiguration
    /// kubeReserved: {cpu: 200m, memory: 1GB}
    /// ```
    /// ```yaml passes
    /// apiVersion: kubelet.config.k8s.io/v1beta1
    /// kind: KubeletConfiguration
    /// kubeReserved: {cpu: 200m, memory: 1Gi}
    /// ```
    id: "cpu/bad-reservation",
    severity: Error,
    gate: Start,
    follows: "kubelet 1.34",
    checks: [Kinds(HOLDERS, check)],
}

const RESERVABLE: [&str; 4] = [CPU, MEMORY, EPHEMERAL_STORAGE, "pid"];

fn check(cx: &Context, report: &mut Reporter) {
    for Settings { fields, group } in Settings::all(cx) {
        for reserved in ["kubeReserved", "systemReserved"].into_iter().filter_map(|key| fields.get(key)) {
            if !reserved.is_map() {
                report
                    .at(reserved, format!("`{}` is {}, not a map, {NO_START}", reserved.key(), reserved.describe()))
                    .help("Write a map such as `{cpu: 200m, memory: 1Gi}`");
            }
            reserved.entries().for_each(|amount| check_amount(amount, report));
        }
        if let Some(list) = fields.get("reservedSystemCPUs").filter(|list| list.str() != Some("")) {
            check_list(list, fields, report);
        }
        if let (Some(group), Ok(kubelet)) = (group, Kubelet::read(fields)) {
            check_room(&kubelet.over_node_image(false), fields, group, report);
        }
    }
}

fn check_amount(amount: Node, report: &mut Reporter) {
    let subject = format!("The reserved {} is {}", quote(amount.key()), amount.describe());
    if !RESERVABLE.contains(&amount.key()) {
        report
            .at_key(amount, format!("{} cannot be reserved, {NO_START}", quote(amount.key())))
            .help("Reserve only `cpu`, `memory`, `ephemeral-storage` and `pid`");
    } else if Quantity::parse(amount.text()).is_none_or(Quantity::is_negative) {
        report.at(amount, format!("{subject}, not an amount, {NO_START}")).help("Write one such as `200m` or `1Gi`");
    } else if amount.str().is_none() {
        report
            .at(amount, format!("{subject}, a number where a string is wanted, so the kubelet may not read its config"))
            .help("Put it in quotes")
            .replacement("Put it in quotes", true, amount, format!("\"{}\"", amount.text()))
            .warning();
    }
}

fn check_list(list: Node, fields: Node, report: &mut Reporter) {
    if count_cpus(list.text()).is_none() {
        report
            .at(list, format!("`reservedSystemCPUs` is {}, not a list of CPUs, {NO_START}", list.describe()))
            .help("Write numbers and ranges with no spaces, such as `\"0-1,8\"`");
    }
    let cgroups = ["kubeReservedCgroup", "systemReservedCgroup"].into_iter().filter_map(|key| fields.get(key));
    for cgroup in cgroups.filter(|cgroup| cgroup.filled().is_some()) {
        report
            .at_key(cgroup, format!("`{}` stands beside `reservedSystemCPUs`, {NO_START}", cgroup.key()))
            .help("Keep one of the two")
            .related(list, "the other");
    }
}

fn check_room(kubelet: &Kubelet, fields: Node, group: NodeGroup, report: &mut Reporter) {
    let shortfall = group.machines().find_map(|(name, machine)| {
        let reserved = kubelet.reservation(machine.default_reservation());
        let amounts = [(CPU, reserved.cpu, machine.cpu()), (MEMORY, reserved.memory, machine.memory())];
        Some((name, amounts.into_iter().find(|(_, reserved, all)| reserved > all)?))
    });
    let Some((name, (resource, reserved, all))) = shortfall else { return };
    let (reserved, all) = (show(resource, reserved), show(resource, all));
    report
        .at(
            fields,
            format!("The kubelet is to reserve {reserved} of {resource}, but {} has {all}, {NO_START}", name.text()),
        )
        .help("Reserve less, or use a larger instance type")
        .related(name, "the instance type");
}
