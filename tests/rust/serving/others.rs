//! KAITO, KubeAI, NIM, Notebooks, Knative, AIBrix and OME.

use super::{POOL, annotated, assert_findings, assert_table, groups, with};
use crate::support::{Site, check, example, patch};

#[test]
fn kaito() {
    let workspace = |fields: &str| patch(&example("jobs/workspace.yaml"), fields);
    assert_findings(
        Site::default(),
        &workspace,
        "
        metadata: {name: a.b} => error kaito/workspace
        metadata: {annotations: {kaito.sh/performance-mode: fast}} => error kaito/workspace
        resource: {instanceType: null} => warning kaito/workspace
        resource: {instanceType: g6.3xlarge} => warning kaito/workspace
        resource: {instanceType: Standard_NV36ads_A10_v5} => clean
        inference: {template: null} => error kaito/inference
        inference: {adapters: [{source: {name: a, image: a}}, {source: {name: a, image: b}}]} => error kaito/inference
        inference: {template: {spec: {containers: {0: {resources: {limits: {nvidia.com/gpu: 2}}}}}}} => error accelerator/exceeds-node
        {inference: null, tuning: {preset: {name: a/b}, method: LoRA, input: {urls: [a]}, output: {volumeSource: {}}}} => clean
        {inference: null, tuning: {preset: {name: a/b}, method: full, input: {urls: [a]}, output: {volumeSource: {}}}} => error kaito/tuning
        {inference: null, tuning: {preset: {name: a/b}, method: lora, input: {urls: [a], image: a}, output: {volumeSource: {}}}} => error kaito/tuning
        ",
    );
    // It starts a node of its own, so the cluster need not have one.
    Site::cluster(&POOL.replace("g6.12xlarge", "m5.large")).check(example("jobs/workspace.yaml")).is_clean();
}

#[test]
fn kaitos_presets() {
    let workspace = |preset: &str| {
        patch(&example("jobs/workspace.yaml"), &format!("inference: {{template: null, preset: {{{preset}}}}}"))
    };
    assert_findings(
        Site::default(),
        &workspace,
        "
        name: Phi-4 => clean
        name: acme/chat => clean
        name: phi4-mini-instruct => error kaito/preset
        name: acme/ => error kaito/preset
        name: phi-5 => warning kaito/preset
        name: llama-3.1-8b-instruct => error kaito/preset
        name: meta-llama/Llama-3.3-70B-Instruct => error kaito/preset
        name: llama-3.1-8b-instruct, presetOptions: {modelAccessSecret: hub} => clean
        name: llama-3.1-8b-instruct, presetOptions: {image: 'a:1'} => warning kaito/preset
        ",
    );
    assert_findings(Site::config("operators: {kaito: '0.12'}"), &workspace, "name: phi-5 => error kaito/preset");
    let selecting = |labels: &str| patch(&workspace("name: phi-4"), &format!("resource: {{labelSelector: {labels}}}"));
    assert_findings(Site::default(), &selecting, "{matchLabels: {apps: a b}} => error label/syntax");
}

#[test]
fn kubeai() {
    assert_eq!(groups(Site::default(), &with("model", "resourceProfile: 'nvidia-gpu-h100:4'")), ["main 1 4"]);
    assert_findings(
        Site::cluster(POOL),
        &|spec| with("model", spec),
        "
        {resourceProfile: 'nvidia-gpu-l4:8', args: [-tp, '8']} => error accelerator/exceeds-node
        {resourceProfile: 'ours:1', args: [-tp, '8']} => clean
        resourceProfile: null => error kubeai/resource-profile
        minReplicas: null => error kubeai/model
        minReplicas: 5 => error kubeai/model
        url: 'gs://a/b' => error kubeai/model
        {url: 'pvc://a', cacheProfile: efs} => error kubeai/model
        {engine: OLlama, adapters: [{name: a, url: 'hf://a/b'}]} => error kubeai/model
        adapters: [{name: a, url: 'pvc://a'}] => error kubeai/model
        files: [{path: a, content: b}] => error kubeai/model
        ",
    );
}

#[test]
fn nim() {
    let wide = with("nimservice", "multiNode: {parallelism: {tensor: 1, pipeline: 3}}");
    assert_eq!(groups(Site::default(), &wide), ["leader 2 1", "worker 4 1"]);
    assert_eq!(groups(Site::default(), &with("nimpipeline", "services: {1: {enabled: null}}")), ["embed 1 1"]);
    let named =
        |length| check(patch(&example("jobs/nimservice.yaml"), &format!("metadata: {{name: {}}}", "a".repeat(length))));
    named(59).is_clean();
    named(60).gives(&["error nim/name metadata.name"]);
    let spread =
        format!("{{metadata: {{name: {}}}, spec: {{multiNode: {{parallelism: {{pipeline: 2}}}}}}}}", "a".repeat(55));
    check(patch(&example("jobs/nimservice.yaml"), &spread)).gives(&["error nim/name metadata.name"]).says("46");
    assert_table("nimpipeline", "services: {1: {spec: {storage: null}}} => error nim/storage");
    assert_findings(
        Site::cluster(POOL),
        &|spec| with("nimservice", spec),
        "
        resources: {limits: {nvidia.com/gpu: null}} => clean
        multiNode: {parallelism: {tensor: 1, pipeline: 9}} => error capacity/gang-too-large
        {replicas: null, scale: {enabled: true, hpa: {maxReplicas: 9}}} => warning capacity/unreachable-maximum
        {replicas: null, scale: {enabled: true, hpa: {minReplicas: 3, maxReplicas: 2}}} => error nim/clashing-fields
        nodeSelector: {'a b': c} => error label/syntax
        draResources: [{requests: [gpu]}] => error nim/clashing-fields
        storage: {emptyDir: {}} => warning nim/webhook
        ",
    );
}

#[test]
fn a_stopped_notebook_has_no_pod() {
    let stopped = annotated(&example("jobs/notebook.yaml"), "kubeflow-resource-stopped: today");
    assert_eq!(groups(Site::default(), &stopped), ["main 0 1"]);
}

#[test]
fn knative() {
    assert_findings(
        Site::default(),
        &|pod| with("service", &format!("template: {{spec: {pod}}}")),
        "
        {containers: {0: {readinessProbe: {httpGet: {path: /}}, livenessProbe: {tcpSocket: {}}}}} => clean
        {containers: {1: {image: 'a:1', env: [{name: PORT, value: '1'}]}}} => clean
        {containers: {1: {image: 'a:1', ports: [{containerPort: 81}]}}} => error knative/container
        {containers: {0: {ports: null}, 1: {image: 'a:1'}}} => error knative/container
        {containers: {0: {ports: [{containerPort: 8012}]}}} => error knative/container
        {containers: {0: {ports: [{containerPort: 80, protocol: UDP}]}}} => error knative/container
        {containers: {0: {name: queue-proxy}}} => error knative/container
        {containers: {0: {image: null}}} => error k8s/invalid-container
        {volumes: [{name: a, emptyDir: {}}], containers: {0: {volumeMounts: [{name: a, mountPath: /dev}]}}} => error knative/volume
        {timeoutSeconds: 900} => warning knative/scaling
        ",
    );
    assert_table("service", "traffic: [{percent: 50, tag: a}, {percent: 50, tag: a}] => error knative/traffic");
    assert_table("service", "template: null => error knative/container");
    let service = example("jobs/service.yaml");
    check(annotated(&service, "autoscaling.knative.dev/minScale: '1'")).says("Move it to");
    assert_eq!(
        Site::cluster(POOL).check(service.replace("\"4\"", "\"9\"")).first().rule,
        "capacity/unreachable-maximum"
    );
}

#[test]
fn a_storm_services_pod_group_serves_one_model() {
    let role = |fields: &str, options: &str| {
        let container = format!("{{command: [vllm, serve, /m, {options}], args: null}}");
        let role = format!("{{{fields}, template: {{spec: {{containers: {{0: {container}}}}}}}}}");
        with("stormservice", &format!("{{replicas: 2, template: {{spec: {{roles: {{1: {role}}}}}}}}}"))
    };
    assert_eq!(groups(Site::default(), &role("podGroupSize: 2", "-tp=2")), ["prefill 2 1", "decode 8 1"]);
    let errors = |manifest: String| check(manifest).report.summary.errors;
    assert_eq!(errors(role("podGroupSize: 2", "--tensor-parallel-size=2")), 0);
    assert_eq!(errors(role("replicas: 2", "--tensor-parallel-size=2")), 1);
    assert_eq!(errors(role("replicas: 2", "--tensor-parallel-size=2, --nnodes=2")), 0);
}

#[test]
fn a_fleet_is_copies_of_a_ray_cluster() {
    assert_eq!(groups(Site::default(), &with("rayclusterfleet", "replicas: 3")), ["head 3 1", "gpu 3 1"]);
    assert_findings(
        Site::cluster(POOL),
        &|spec| with("rayclusterfleet", spec),
        "
        replicas: 5 => warning capacity/partial-fit
        selector: {matchLabels: null} => error aibrix/selector
        template: {spec: {workerGroupSpecs: {0: {replicas: 8, minReplicas: 8, maxReplicas: 8}}}} => error capacity/gang-too-large
        template: {spec: {workerGroupSpecs: {0: {minReplicas: 2}}}} => error ray/replicas
        ",
    );
}

#[test]
fn an_ome_service_is_laid_over_its_runtime() {
    let pod = "{runner: {name: ome-container, image: 'server:1', resources: {limits: {cpu: 4, nvidia.com/gpu: 4}}}}";
    let runtime = format!(
        "{{apiVersion: ome.io/v1beta1, kind: ClusterServingRuntime, metadata: {{name: wide}},
            spec: {{engineConfig: {{leader: {pod}, worker: {}}}}}}}",
        patch(pod, "size: 2")
    );
    let service = |engine: &str| {
        format!(
            "{{apiVersion: ome.io/v1beta1, kind: InferenceService, metadata: {{name: chat}},
            spec: {{model: {{name: chat}}, runtime: {{name: wide}}, engine: {engine}}}}}"
        )
    };
    check(&runtime).is_clean();
    let site = Site::cluster(&runtime);
    assert_eq!(groups(site, &service("{minReplicas: 2}")), ["engine 2 4", "engine-worker 4 4"]);
    let too_much = site.check(service("{leader: {runner: {name: ome-container, resources: {requests: {cpu: 8}}}}}"));
    too_much.gives(&["error k8s/request-above-limit spec.engine.leader.runner.resources.requests.cpu"]);
}

#[test]
fn a_notebook_may_start_with_a_digit_where_a_service_may() {
    let notebook = "{apiVersion: kubeflow.org/v1, kind: Notebook, metadata: {name: 3d-lab},
        spec: {template: {spec: {containers: [{name: lab, image: 'lab:1', resources: {limits: {cpu: 2}}}]}}}}";
    Site::version("1.35").check(notebook).gives(&["error notebook/name metadata.name"]);
    Site::version("1.36").check(notebook).is_clean();
}
