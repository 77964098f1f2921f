//! A kind with no adapter gets the default one, which assumes nothing about what its operator adds.

use crate::support::{Checked, Site, check};

const CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: example.com
  names: {kind: Trainer, plural: trainers}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              template:
                type: object
                properties:
                  metadata: {type: object}
                  spec:
                    type: object
                    properties:
                      containers: &any {x-kubernetes-preserve-unknown-fields: true}
                      initContainers: *any
                      volumes: *any
                      restartPolicy: *any
                      hostPID: *any
                      dnsPolicy: *any
";

/// The same pod in a Job of two pods, and in the unknown kind.
fn in_both(fields: &str) -> [Checked; 2] {
    let container =
        format!("{{name: a, image: 'a:1', resources: {{limits: {{cpu: 1, nvidia.com/gpu: 1}}}}, {fields}}}");
    let template = format!("template: {{spec: {{restartPolicy: Never, containers: [{container}]}}}}");
    let job =
        format!("{{apiVersion: batch/v1, kind: Job, metadata: {{name: a}}, spec: {{parallelism: 2, {template}}}}}");
    let trainer = format!("{{apiVersion: example.com/v1, kind: Trainer, metadata: {{name: a}}, spec: {{{template}}}}}");
    [check(job), Site::cluster(CRD).check(trainer)]
}

#[test]
fn what_the_operator_may_add_is_not_missed() {
    for (fields, rule) in [
        ("command: [torchrun, --nnodes=2, train.py]", "runtime/rendezvous"),
        ("command: [torchrun, train.py, --num-workers=8]", "runtime/shared-memory"),
        ("command: [train, --rank=$(RANK)]", "runtime/unexpanded-env"),
        ("readinessProbe: {httpGet: {port: http}}", "runtime/unreachable-port"),
        ("env: [{name: WORLD_SIZE, value: '16'}]", "runtime/node-count"),
    ] {
        let [job, trainer] = in_both(fields);
        assert_eq!(job.first().rule, rule);
        trainer.is_clean();
    }
}

#[test]
fn what_no_operator_changes_is_found() {
    for checked in in_both("command: [torchrun, --nproc-per-node=4, train.py]") {
        assert_eq!(checked.first().rule, "runtime/ranks-above-gpus");
    }
}

#[test]
fn the_summary_says_how_little_a_crd_shows() {
    let says = |checked: &Checked, words| checked.report.summary.unchecked.iter().any(|note| note.contains(words));
    let [job, trainer] = in_both("command: [train]");
    assert!(!says(&job, "only from its CRD") && says(&trainer, "only its schema and its pod templates"));
    let empty = Site::cluster(CRD).check("{apiVersion: example.com/v1, kind: Trainer, metadata: {name: a}}");
    assert!(says(&empty, "only its schema was checked"));
}
