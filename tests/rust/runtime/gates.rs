//! Findings that stop a job at another gate than most of their rule's.

use super::*;
use willrun::diagnostic::GateId;

fn gate(cluster: &str, manifest: &str, rule: &str) -> Option<GateId> {
    let site = if cluster.is_empty() { Site::default() } else { Site::cluster(cluster) };
    site.check(manifest).report.diagnostics.iter().find(|finding| finding.rule == rule).map(|finding| finding.gate)
}

fn claim(mode: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: models, namespace: ml}},
          spec: {{accessModes: [{mode}], resources: {{requests: {{storage: 1Gi}}}}}}}}"
    )
}

fn mounting(name: &str) -> String {
    indexed_job(&format!("volumes: [{{name: a, persistentVolumeClaim: {{claimName: {name}}}}}]"), "")
}

#[test]
fn a_missing_class_stops_the_pods_and_a_missing_claim_their_placement() {
    const RULE: &str = "runtime/missing-object";
    let class = "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: training}, value: 1}";
    assert_eq!(gate(class, &indexed_job("priorityClassName: trainig", ""), RULE), Some(GateId::Pods));
    assert_eq!(gate(&claim("ReadWriteMany"), &mounting("modls"), RULE), Some(GateId::Placement));
}

#[test]
fn a_claim_for_one_node_fails_only_after_placement() {
    const RULE: &str = "runtime/shared-claim";
    assert_eq!(gate(&claim("ReadWriteOncePod"), &mounting("models"), RULE), Some(GateId::Placement));
    assert_eq!(gate(&claim("ReadWriteOnce"), &mounting("models"), RULE), Some(GateId::Start));
}

#[test]
fn a_file_that_spark_must_upload_fails_in_the_operator() {
    let application = job("sparkapplication", "mainApplicationFile: /opt/jobs/a.py");
    assert_eq!(gate("", &application, "runtime/spark-setting"), Some(GateId::Operator));
}
