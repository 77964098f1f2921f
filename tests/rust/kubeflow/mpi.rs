//! MPIJob as MPI Operator (v2beta1) and Training Operator (v1) run it.

use super::roles::with_role;
use super::{check_job, gangs, groups, job, longest_name, named, pod_of};
use crate::support::{check, patch, plan};

fn v1(spec: &str) -> String {
    patch(&job("mpijob", spec), "apiVersion: kubeflow.org/v1")
}

fn with_pod(role: &str, spec: &str) -> String {
    format!("mpiReplicaSpecs: {{{role}: {{template: {{spec: {spec}}}}}}}")
}

#[test]
fn the_launcher_is_the_chief_and_runs_with_the_workers() {
    for manifest in [job("mpijob", "{}"), v1("{}")] {
        assert_eq!(groups(&plan(&manifest)), ["*Launcher:1", "Worker:2"]);
        assert_eq!(gangs(&manifest), ["Launcher+Worker=3"]);
    }
    assert_eq!(pod_of(&job("mpijob", "{}"), "Launcher")["restartPolicy"], "OnFailure");
    assert_eq!(pod_of(&job("mpijob", "{}"), "Worker")["restartPolicy"], "Never");
    assert_eq!(pod_of(&v1("{}"), "Launcher")["restartPolicy"], "Never");
}

#[test]
fn only_v2beta1_makes_host_names_of_the_name() {
    longest_name(check, &job("mpijob", "{}"), 54, "error kubeflow/name");
    longest_name(check, &job("mpijob", "mpiReplicaSpecs: {Worker: null}"), 54, "error kubeflow/name");
    longest_name(check, &job("mpijob", "mpiReplicaSpecs: {Worker: {replicas: 101}}"), 52, "error kubeflow/name");
    check(named(&job("mpijob", "{}"), "3d")).gives(&["error kubeflow/name metadata.name"]);
    longest_name(check, &v1("{}"), 63, "error kubeflow/name");
    check(named(&v1("{}"), "3d.unet")).is_clean();
}

#[test]
fn there_is_one_launcher() {
    for version in [|spec| job("mpijob", spec), v1] {
        check(version("mpiReplicaSpecs: {Launcher: null}"))
            .gives(&["error kubeflow/role spec.mpiReplicaSpecs.Launcher"]);
        check(version("mpiReplicaSpecs: {Launcher: {replicas: 0}}"))
            .gives(&["error kubeflow/replicas spec.mpiReplicaSpecs.Launcher.replicas"]);
        check(version("mpiReplicaSpecs: {Launcher: {replicas: null}}")).is_clean();
        check(with_role(&version("mpiReplicaSpecs: {Launcher: null}"), "mpiReplicaSpecs", "launcher", true))
            .gives(&["error kubeflow/role spec.mpiReplicaSpecs.launcher"]);
    }
}

#[test]
fn workers_default_to_none() {
    let unstated = "mpiReplicaSpecs: {Worker: {replicas: null}}";
    check_job("mpijob", unstated).gives(&["error kubeflow/replicas spec.mpiReplicaSpecs.Worker.replicas"]);
    check(v1(unstated)).gives(&["warning kubeflow/replicas spec.mpiReplicaSpecs.Worker.replicas"]);
    assert_eq!(groups(&plan(&v1(unstated))), ["*Launcher:1", "Worker:0"]);
}

#[test]
fn v2beta1_passes_over_an_unknown_role_and_v1_refuses_it() {
    let v2 = with_role(&job("mpijob", "{}"), "mpiReplicaSpecs", "Helper", true);
    check(&v2).gives(&["warning kubeflow/role spec.mpiReplicaSpecs.Helper"]);
    assert_eq!(groups(&plan(&v2)), ["*Launcher:1", "Worker:2"]);
    check(with_role(&v1("{}"), "mpiReplicaSpecs", "Helper", true))
        .gives(&["error kubeflow/role spec.mpiReplicaSpecs.Helper"]);
}

#[test]
fn v2beta1_checks_its_policies() {
    for policy in ["Always", "ExitCode"] {
        let spec = format!("mpiReplicaSpecs: {{Worker: {{restartPolicy: {policy}}}}}");
        check_job("mpijob", &spec).gives(&["error kubeflow/restart-policy spec.mpiReplicaSpecs.Worker.restartPolicy"]);
        check(v1(&spec)).is_clean();
    }
    for field in ["backoffLimit", "activeDeadlineSeconds", "ttlSecondsAfterFinished"] {
        check_job("mpijob", &format!("runPolicy: {{{field}: 0}}")).is_clean();
        check_job("mpijob", &format!("runPolicy: {{{field}: -1}}"))
            .gives(&[&format!("error kubeflow/run-policy spec.runPolicy.{field}")]);
    }
    check_job("mpijob", "slotsPerWorker: -1").gives(&["error kubeflow/run-policy spec.slotsPerWorker"]);
    check_job("mpijob", "runPolicy: {managedBy: kubeflow.org/mpi-operator}").is_clean();
    check_job("mpijob", "runPolicy: {managedBy: kubeflow.org/training-operator}")
        .gives(&["error kubeflow/managed-by spec.runPolicy.managedBy"]);
}

#[test]
fn the_operators_volumes_can_be_mounted_but_not_repeated() {
    let mounting = |volume| format!("{{containers: {{0: {{volumeMounts: [{{name: {volume}, mountPath: /mnt}}]}}}}}}");
    check_job("mpijob", &with_pod("Worker", &mounting("ssh-auth"))).is_clean();
    check_job("mpijob", &with_pod("Launcher", &mounting("mpi-job-config"))).is_clean();
    check(v1(&with_pod("Launcher", &mounting("mpi-job-kubectl")))).is_clean();
    check_job("mpijob", &with_pod("Worker", &mounting("mpi-job-config"))).says("no volume named");

    let own_keys = "{volumes: [{name: keys, emptyDir: {}}],
        containers: {0: {volumeMounts: [{name: keys, mountPath: /root/.ssh}]}}}";
    let clash = check_job("mpijob", &with_pod("Worker", own_keys));
    assert_eq!(clash.first().path, "spec.mpiReplicaSpecs.Worker.template.spec.containers[0].volumeMounts[0].mountPath");
    check(patch(&job("mpijob", &with_pod("Worker", own_keys)), "spec: {sshAuthMountPath: /home/mpi/.ssh}")).is_clean();
}

#[test]
fn v2beta1_keeps_cluster_dns_on_the_host_network() {
    let on_host = with_pod("Worker", "{hostNetwork: true, dnsPolicy: Default}");
    assert_eq!(pod_of(&job("mpijob", &on_host), "Worker")["dnsPolicy"], "ClusterFirstWithHostNet");
    assert_eq!(pod_of(&v1(&on_host), "Worker")["dnsPolicy"], "Default");
}

#[test]
fn the_v1_launcher_needs_room_for_its_init_container() {
    let small = with_pod("Launcher", "{containers: {0: {resources: {limits: {cpu: 50m, memory: 64Mi}}}}}");
    let requests = &plan(&v1(&small))["groups"][0]["requests"];
    assert_eq!([&requests["cpu"], &requests["memory"]], ["100m", "512Mi"]);
}
