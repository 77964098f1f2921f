//! LLMInferenceServices, under the preset and their configs.

use super::{POOL, assert_table, groups, with};
use crate::support::Site;

const KIND: &str = "llminferenceservice";
const WORKER: &str = "worker: {containers: [{name: main, resources: {limits: {nvidia.com/gpu: 4}}}]}";

#[test]
fn the_presets_command_gets_the_parallel_sizes_and_the_users_options() {
    assert_table(
        KIND,
        "
        parallelism: {tensor: 2} => error runtime/shards-above-gpus
        {parallelism: {tensor: 2, pipeline: 2}, worker: {containers: [{name: main, resources: {limits: {cpu: 4, nvidia.com/gpu: 1}}}]}} => clean
        template: {containers: {0: {args: [--tensor-parallel-size=2]}}} => error runtime/shards-above-gpus
        template: {containers: {0: {env: [{name: VLLM_ADDITIONAL_ARGS, value: \"--seed '1' -tp 2\"}]}}} => error runtime/shards-above-gpus
        {parallelism: {tensor: 2}, template: {containers: {0: {command: [serve]}}}} => clean
        {parallelism: {tensor: 2}, baseRefs: [{name: unseen}]} => clean
        template: {containers: {0: {volumeMounts: [{name: dshm, mountPath: /shm}], livenessProbe: {timeoutSeconds: 9}}}} => clean
        ",
    );
}

#[test]
fn a_replica_with_workers_is_a_gang() {
    let service = |data| with(KIND, &format!("{{replicas: 1, parallelism: {{data: {data}, dataLocal: 1}}, {WORKER}}}"));
    assert_eq!(groups(Site::default(), &service(3)), ["main 1 1", "worker 2 4"]);
    let errors = |data| Site::cluster(POOL).check(service(data)).report.summary.errors;
    assert_eq!([errors(2), errors(3)], [0, 1]);
    let both = with(KIND, "prefill: {replicas: 3}");
    assert_eq!(groups(Site::default(), &both), ["decode 2 1", "prefill 3 0"]);
}

#[test]
fn a_config_in_view_is_merged() {
    let config = "{apiVersion: serving.kserve.io/v1alpha2, kind: LLMInferenceServiceConfig,
        metadata: {name: wide, namespace: kserve}, spec: {parallelism: {tensor: 4}}}";
    let site = Site::cluster(config);
    site.check(with(KIND, "baseRefs: [{name: wide}]"))
        .gives(&["error runtime/shards-above-gpus spec.baseRefs[0].name"]);
    site.check(with(KIND, "{baseRefs: [{name: wide}], parallelism: {tensor: 1}}")).is_clean();
    site.check(with(KIND, "baseRefs: [{name: narrow}]")).gives(&["warning kserve/llm-setting spec.baseRefs[0].name"]);
}

#[test]
fn the_webhooks_refusals() {
    assert_table(
        KIND,
        "
        worker: {containers: [{name: main}]} => error kserve/parallelism
        prefill: {parallelism: {pipeline: 2, data: 2, dataLocal: 1}} => error kserve/parallelism
        parallelism: {dataLocal: 1} => error kserve/parallelism
        scaling: {maxReplicas: 2, wva: {hpa: {}}} => error kserve/llm-setting
        {replicas: null, scaling: {maxReplicas: 2, wva: {hpa: {}}}} => clean
        {replicas: null, scaling: {minReplicas: 3, maxReplicas: 2, wva: {hpa: {}}}} => error kserve/llm-setting
        {replicas: null, scaling: {maxReplicas: 2, wva: {}}} => error kserve/llm-setting
        model: {lora: {adapters: [{name: chat, uri: 'hf://a/b'}]}} => error kserve/llm-setting
        router: {route: {http: {refs: [{name: a}], spec: {}}}} => error kserve/llm-setting
        router: {gateway: {}, route: {http: {refs: [{name: a}]}}} => error kserve/llm-setting
        router: {scheduler: {config: {}}} => error kserve/llm-setting
        ",
    );
}
