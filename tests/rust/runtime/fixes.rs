//! The text that fixes leave. `support` proves of each that it is valid.

use super::{gpus, pod, run};
use crate::support::check;

const JOB: &str = "\
apiVersion: v1
kind: Pod
metadata: {name: train}
spec:
  containers:
    - name: main  # the only one
      image: train
      command: [torchrun, t.py]
      resources:
        requests: {cpu: 4, memory: 1Gi}
        limits: {memory: 2Gi}
";

#[test]
fn a_request_is_respelt_with_its_limit() {
    let checked = check(JOB.replace("1Gi", "'256m'").replace("2Gi", "512m"));
    assert_eq!(checked.fixed(), JOB.replace("1Gi", "'256Mi'").replace("2Gi", "512Mi"));
    assert!(checked.first().fixes[0].safe);
}

#[test]
fn a_memory_volume_is_added_with_the_files_line_ends() {
    let job = JOB.replace("t.py", "t.py, --num-workers=4");
    let volume = "      volumeMounts:\n        - name: shm\n          mountPath: /dev/shm\n  \
        volumes:\n    - name: shm\n      emptyDir:\n        medium: Memory\n";
    for line_end in ["\n", "\r\n"] {
        let checked = check(job.replace('\n', line_end));
        assert_eq!(checked.fixed(), format!("{job}{volume}").replace('\n', line_end));
        assert!(!checked.first().fixes[0].safe);
    }
}

#[test]
fn a_line_is_cut_into_items_unless_it_needs_a_shell() {
    let with = |command: &str| JOB.replace(" [torchrun, t.py]", command);
    assert_eq!(check(with(" [python t.py --epochs 3]")).fixed(), with(" [python, t.py, --epochs, \"3\"]"));
    assert_eq!(check(with("\n        - python t.py")).fixed(), with("\n        - python\n        - t.py"));
    assert!(check(with(" [python t.py > log]")).first().fixes.is_empty());
}

#[test]
fn a_template_that_an_alias_shares_is_not_edited() {
    let job = "\
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata: {name: train}
spec:
  pytorchReplicaSpecs:
    Master:
      replicas: 1
      template: &pod
        spec:
          hostNetwork: true
          containers: [{name: pytorch, image: train, resources: {limits: {cpu: 1, memory: 512m}}}]
    Worker: {template: *pod}
";
    let findings = check(job).report.diagnostics;
    let rules: Vec<_> = findings.iter().map(|finding| (&*finding.rule, finding.fixes.len())).collect();
    assert_eq!(rules, [("runtime/host-network-dns", 0), ("runtime/tiny-memory", 0)]);
}

#[test]
fn no_fix_trades_one_error_for_another() {
    let on_four_gpus = |command: &str| {
        let node = "nodeSelector: {node.kubernetes.io/instance-type: g5.12xlarge}";
        check(pod(node, &format!("{}, {}", gpus(8), run(command))))
    };
    assert_eq!(on_four_gpus("torchrun t.py").first().fixes[0].title, "Ask for 4");
    assert!(on_four_gpus("torchrun --nproc-per-node=8 t.py").first().fixes.is_empty());

    let list_for_a_string = check(pod("tolerations: [{key: a, values: [b]}]", ""));
    assert!(list_for_a_string.says("`value`").first().fixes.is_empty());
}
