use willrun::{CheckOptions, editor};

use super::{JOB, TOO_MANY_GPUS, changed, discovered, found, found_at, job, job_with, rules};
use crate::support::{Site, check};

const STYLES: [&str; 23] = [
    "${VALUE}",
    "$VALUE",
    "${value:=1}",
    "${lower(var.value)}",
    "{{ value }}",
    "{{.Value}}",
    "\"{{ value }}\"",
    "{{ value | default(\"a: b\") }}",
    "${{ inputs.value }}",
    "{% if big %}8{% else %}1{% endif %}",
    "<VALUE>",
    "<your value here>",
    "{value}",
    "%(value)s",
    "__VALUE__",
    "@VALUE@",
    "%%VALUE%%",
    "$(value)",
    "YOUR_VALUE",
    "V_VAL",
    "< your value >",
    "SET BY THE OPERATOR",
    "...",
];

const DEPLOYMENT: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels:
      app: chosen
  template:
    metadata:
      labels:
        app: written
    spec:
      containers:
      - name: main
        image: registry.example/web:1.0
";

#[test]
fn one_value_is_unknown_and_the_rest_is_checked() {
    for style in STYLES {
        for field in ["name: train", "team: speech", "parallelism: 2", "serviceAccountName: runner", "cpu: 8"] {
            let unknown = format!("{}: {style}", field.split(':').next().unwrap());
            found(&job(&[(field, &unknown)])).is_clean();
            found(&job(&[(field, &unknown), ("gpu: 4", "gpu: 8")])).gives(&[TOO_MANY_GPUS]).underlines("8");
        }
        found(&job(&[("registry.example/train:1.4", style), ("gpu: 4", "gpu: 8")])).gives(&[TOO_MANY_GPUS]);
        found(&job(&[("gpu: 4", &format!("gpu: {style}"))])).is_clean();
    }
}

#[test]
fn a_placeholder_may_be_part_of_a_value_or_a_key() {
    for change in [
        ("name: train", "name: {{ run }}-a"),
        ("name: train", "name: train-ZONE-a"),
        ("name: train", "name: train-{}"),
        ("name: train", "name: [JOB_NAME]"),
        ("parallelism: 2", "parallelism: workers_placeholder"),
        ("registry.example", "{user}"),
        ("registry.example", "REGION-docker.pkg.dev/PROJECT_ID"),
        ("registry.example/train:1.4", "ko://example.com/cmd/run"),
        ("team: speech", "${KEY}: speech"),
        ("team: speech", "{{ domain }}/team: speech"),
        ("  labels:\n    team: speech", "  labels: {team: ${TEAM}, site: {{ site }}}"),
    ] {
        found(&job(&[change, ("gpu: 4", "gpu: 8")])).gives(&[TOO_MANY_GPUS]).underlines("8");
    }
}

#[test]
fn what_may_be_a_placeholder_or_a_mistake_is_a_warning() {
    for change in [
        ("name: main", "name: main\n        envFrom: [{secretRef: {name: WANDB_SECRET}}]"),
        ("registry.example/train:1.4", "{}"),
        ("name: train", "name:"),
    ] {
        let summary = found(&job(&[change])).report.summary;
        assert_eq!((summary.errors, summary.warnings), (0, 1), "{change:?}");
        assert_eq!(check(job(&[change])).report.summary.errors, 1, "{change:?}");
    }
}

#[test]
fn a_typo_in_capitals_is_still_a_typo() {
    assert_eq!(rules(&found(&job(&[("name: train", "name: gpu_placeholder")]))), ["k8s/object-name"]);
    for (change, rule) in [
        (("Never", "NEVER"), "k8s/restart-policy"),
        (("Never", "ON_FAILURE"), "k8s/restart-policy"),
        (("name: train", "name: BERT"), "k8s/object-name"),
        (("name: main", "name: main\n        envFrom: [{secretRef: {name: HF_TOKEN}}]"), "k8s/invalid-env"),
        (("name: main", "name: main\n        envFrom: [{configMapRef: {name: HF_TOKEN}}]"), "k8s/invalid-env"),
        (("name: main", "name: main\n        env: [HF_TOKEN]"), "schema/wrong-type"),
        (("name: main", "name: main\n        ports: [{containerPort: HTTP}]"), "schema/wrong-type"),
        (("serviceAccountName: runner", "dnsPolicy: CLUSTER_FIRST"), "k8s/invalid-dns"),
        (("serviceAccountName: runner", "runtimeClassName: NVIDIA"), "k8s/invalid-pod-field"),
        (("name: train", "name: GPU-test"), "k8s/object-name"),
        (("name: train", "name: my_job"), "k8s/object-name"),
        (("team: speech", "gpu: NVIDIA RTX PRO"), "label/syntax"),
        (("team: speech", "model: example/chat-7B-Q4_K_M"), "label/syntax"),
        (("cpu: 8", "cpu: 8\n            memory: 16GB"), "schema/quantity"),
        (("example/train", "example/Train-AWQ"), "runtime/image-reference"),
    ] {
        let checked = found(&job(&[change]));
        assert_eq!(rules(&checked), [rule], "{change:?}");
        assert!(!checked.first().message.contains("placeholder"));
    }
}

#[test]
fn capitals_that_may_be_meant_are_reported_and_not_called_a_placeholder() {
    let text = job(&[("name: train", "name: BERT_LARGE")]);
    found(&text).gives(&["warning k8s/object-name metadata.name"]);
    let named = check(&text);
    named.gives(&["error k8s/object-name metadata.name"]);
    assert!(!named.first().message.contains("placeholder"));

    assert_eq!(rules(&found(&job(&[("example/train", "example/NVIDIA/train")]))), ["runtime/image-reference"]);
    for amount in ["cpu: CPU_LIMIT", "cpu: CORES", "cpu: 8\n            memory: MEM_LIMITGi"] {
        found(&job(&[("cpu: 8", amount)])).is_clean();
    }
}

#[test]
fn kserve_judges_its_own_syntax_unless_another_tool_renders_the_file() {
    let service = "\
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: chat}
spec:
  predictor:
    model:
      modelFormat: {name: sklearn}
      storageUri: gs://models/chat
      args: ['--model_name={{.name}}', '--namespace={{.Namespace}}']
";
    for name in ["name: chat", "name: '${RUN}'"] {
        found(&changed(service, &[("name: chat", name)]))
            .gives(&["error kserve/placeholder spec.predictor.model.args[0]"]);
    }
    found(&changed(service, &[(".name", ".Name")])).is_clean();
    for name in ["name: '{{.name}}'", "name: {{.name}}-a"] {
        found(&changed(service, &[("name: chat", name)])).is_clean();
    }
}

#[test]
fn a_misspelt_key_is_wrong_whatever_its_value() {
    found(&job(&[("parallelism: 2", "paralelism: ${PODS}")])).gives(&["error schema/unknown-field spec.paralelism"]);
}

#[test]
fn a_syntax_error_beside_a_placeholder_is_reported() {
    let broken =
        job(&[("name: train", "name: {{ run }}"), ("      restartPolicy: Never", "      restartPolicy: a: b")]);
    let checked = found(&broken);
    assert_eq!((rules(&checked), checked.first().range.start.line), (vec!["yaml/syntax"], 11));
}

#[test]
fn nothing_is_concluded_on_another_line() {
    assert_eq!(rules(&found(DEPLOYMENT)), ["k8s/invalid-selector"]);
    for value in ["chosen", "written"] {
        found(&changed(DEPLOYMENT, &[(value, "APP_NAME")])).is_clean();
    }

    let mounted = job_with("volumeMounts: [{name: data-a, mountPath: /data}]");
    let with_volume = |name| format!("{mounted}      volumes:\n      - name: {name}\n        emptyDir: {{}}\n");
    found(&with_volume("${VOLUME}")).is_clean();
    found(&with_volume("data-${ID}")).is_clean();
    found(&format!("{mounted}      volumes: ${{VOLUMES}}\n")).is_clean();
    assert_eq!(rules(&found(&with_volume("cache-${ID}"))), ["k8s/unknown-volume"]);

    let requested = job(&[("          limits:", "          requests: {nvidia.com/gpu: 2}\n          limits:")]);
    assert!(check(&requested).report.summary.errors > 0);
    found(&changed(&requested, &[("gpu: 4", "gpu: $GPUS")])).is_clean();

    let launched = job_with("command: [torchrun, --standalone, --nproc_per_node=8, train.py]");
    assert!(rules(&found(&launched)).contains(&"runtime/ranks-above-gpus"));
    assert_eq!(found(&changed(&launched, &[("gpu: 4", "gpu: $GPUS")])).report.summary.errors, 0);

    found(&job(&[("name: train", &format!("name: train-${{{}}}", "LONG_".repeat(20)))])).is_clean();
    found(&job(&[("g5.12xlarge", "${TYPE}"), ("gpu: 4", "gpu: 8")])).is_clean();
}

#[test]
fn an_unknown_selector_may_match_any_node() {
    let cluster = "apiVersion: v1\nkind: Node\nmetadata: {name: a, labels: {pool: gpu}}\n\
                   status: {allocatable: {cpu: 64, memory: 256Gi, pods: 110, nvidia.com/gpu: 8}}\n";
    let selecting = |pool| job(&[("node.kubernetes.io/instance-type: g5.12xlarge", pool)]);
    let at_site = |pool| found_at(Site::cluster(cluster), "job.yaml", &selecting(pool));
    assert_eq!(rules(&at_site("pool: cpu")), ["capacity/no-matching-node"]);
    at_site("pool: POOL_NAME").is_clean();
}

#[test]
fn an_unknown_value_in_another_file_proves_nothing() {
    let queues = "\
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: lane}
spec: {clusterQueue: all}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: all}
spec:
  namespaceSelector: {}
  resourceGroups:
  - coveredResources: [cpu, amd.com/gpu]
    flavors:
    - name: any
      resources: [{name: cpu, nominalQuota: 100}, {name: amd.com/gpu, nominalQuota: 100}]
";
    let queued = job(&[("team: speech", "kueue.x-k8s.io/queue-name: lane")]);
    let count = |queues: &str| {
        let sources = [discovered("job.yaml", &queued), discovered("queues.yaml", queues)];
        let report = Site::default().engine().unwrap().check(&sources, &CheckOptions::default());
        report.diagnostics.iter().filter(|finding| finding.rule == "kueue/uncovered-resource").count()
    };
    assert_eq!((count(queues), count(&queues.replace("amd.com/gpu", "$ACCELERATOR"))), (1, 0));
}

#[test]
fn a_containers_own_variables_are_no_placeholders() {
    let unread = "command: [python, train.py, --rank=$RANK]";
    assert_eq!(rules(&found(&job_with(unread))), ["runtime/no-shell"]);
    assert_eq!(rules(&found(&job_with("command: [python, t.py, --n=$N]\nenv: [{name: N1, value: a}]"))), [""; 0]);
    let defined = "command: [python, t.py, --n=$SHARDS]\nenv: [{name: SHARDS, value: '2'}]";
    assert_eq!(rules(&found(&job_with(defined))), ["runtime/no-shell"]);
    assert_eq!(rules(&found(&job_with("env: [{name: PATH, value: '/opt/bin:$PATH'}]"))), ["runtime/unexpanded-env"]);
    assert_eq!(rules(&found(&job_with("command: [python, t.py, --n=$(SHARDS)]"))), ["runtime/unexpanded-env"]);

    for script in
        ["cd $WORK && torchrun --nproc_per_node=8 t.py --data {{ data }}", "N=8; torchrun --nproc_per_node=$N t.py"]
    {
        let text = job_with(&format!("command: [sh, -c, '{script}']"));
        assert!(rules(&check(&text)).contains(&"runtime/ranks-above-gpus"), "{script}");
        assert!(rules(&found(&text)).contains(&"runtime/ranks-above-gpus"), "{script}");
    }
}

#[test]
fn a_named_file_is_about_to_be_applied() {
    for style in ["${TEAM}", "{{ team }}", "<TEAM>", "{team}-a", "YOUR_TEAM", "V_KSA", "__TEAM__"] {
        let checked = check(job(&[("runner", style)]));
        assert_eq!(checked.report.summary.errors, 1, "{style}");
        checked.says("is an unfilled placeholder");
    }
}

#[test]
fn an_editor_takes_a_placeholder_as_unknown() {
    let text = job(&[("name: train", "name: {{ run }}"), ("gpu: 4", "gpu: 8")]);
    let findings = editor::diagnose(&Site::default().engine().unwrap(), willrun::Source::new("job.yaml", &text));
    assert_eq!(findings.iter().map(|it| &*it.rule).collect::<Vec<_>>(), ["accelerator/exceeds-node"]);
}

#[test]
fn the_summary_says_that_a_value_went_unchecked() {
    let says_so = |text: &str| found(text).report.summary.unchecked.iter().any(|note| note.contains("placeholders"));
    assert!(says_so(&job(&[("runner", "${ACCOUNT}")])));
    assert!(!says_so(JOB));
}
