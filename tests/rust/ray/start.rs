//! What KubeRay accepts, and `ray start` does not survive.

use super::{both, check, expect, fixed, head, manifest, pod, ray, worker};
use crate::support::yaml;

/// A worker's start parameter, with the autoscaler off. `value` is what the YAML string holds.
fn param(name: &str, value: &str) -> String {
    fixed(worker(&params(name, value)))
}

fn params(name: &str, value: &str) -> String {
    format!("rayStartParams: {{{name:?}: {value:?}}}")
}

fn images(of_head: &str, of_worker: &str) -> String {
    let image = |reference: &str| ray(&format!("image: '{reference}'"));
    both("rayVersion: null", both(head(&image(of_head)), worker(&image(of_worker))))
}

#[test]
fn unknown_options_are_errors_unless_another_release_may_have_them() {
    let on = |image: &str, name: &str| {
        both("rayVersion: null", worker(&both(ray(&format!("image: '{image}'")), params(name, "1"))))
    };
    expect(
        "raycluster",
        &[
            (param("num_cpus", "1"), "error ray/unknown-param num_cpus"),
            (param("--num-cpus", "1"), "error ray/unknown-param --num-cpus"),
            (param("turbo", "1"), "error ray/unknown-param turbo"),
            (param("turbo", "False"), ""),
            (param("num-cpus=2", "true"), ""),
            (param("dashboard-grpc-port", "9000"), "warning ray/unknown-param dashboard-grpc-port"),
            (on("rayproject/ray:nightly", "turbo"), "warning ray/unknown-param turbo"),
            (on("rayproject/ray:nightly", "numCpus"), "error ray/unknown-param numCpus"),
        ],
    );
}

#[test]
fn each_option_has_a_type() {
    for (name, valid, faulty) in [
        ("num-gpus", &["0", "'2'", "$GPUS", "$(GPUS)", "false"][..], &["0.5", "-1", "", "true", "1 2"][..]),
        ("memory", &["1_000"], &["2Gi", "1e9"]),
        ("system-reserved-cpu", &["0.5"], &["500m"]),
        ("include-log-monitor", &["False", "no"], &["never"]),
        ("disable-usage-stats", &["True", "false"], &["", "1"]),
        ("log-style", &["record"], &["json"]),
        ("temp-dir", &["/scratch", "'/a b'", "/a\\ b", "/a --verbose"], &["scratch", "/a b", "'/a"]),
        ("system-config", &[r#"'{"a": 1}'"#], &[r#"{"a":1}"#]),
        ("port", &["false"], &["6379"]),
        ("include-dashboard", &[], &["false"]),
    ] {
        let refused = format!("error ray/start-param {name}");
        let cases = valid.iter().map(|value| (value, "")).chain(faulty.iter().map(|value| (value, &*refused)));
        expect("raycluster", &cases.map(|(value, found)| (param(name, value), found)).collect::<Vec<_>>());
    }
    expect(
        "raycluster",
        &[
            (param("block", "whatever"), ""),
            (param("redis-password", "a;b"), "warning ray/start-param redis-password"),
            (param("node-name", "a\n"), "warning ray/start-param node-name"),
            (param("head", "true"), "warning ray/start-param head"),
        ],
    );
}

#[test]
fn fixes_give_what_was_meant() {
    for (name, value, fixed) in [("memory", "2Gi", "2147483648"), ("resources", r#"{"a": 1}"#, r#"'{"a": 1}'"#)] {
        let checked = check(&manifest("raycluster", &param(name, value)));
        assert_eq!(yaml(&checked.first().fixes[0].edits[0].text), fixed);
    }
}

#[test]
fn parameters_count_only_if_they_reach_ray_start() {
    let with = |command: &str| fixed(worker(&both(params("memory", "2Gi"), ray(command))));
    let overwritten = |args: &str| {
        let metadata = "template: {metadata: {annotations: {ray.io/overwrite-container-cmd: 'True'}}, spec:";
        with(&format!("command: [bash, -c], args: ['{args}']")).replace("template: {spec:", metadata)
    };
    expect(
        "raycluster",
        &[
            (with("command: [bash, -c, 'ray start --block']"), ""),
            (with("command: [echo, ready]"), "error ray/start-param memory"),
            (overwritten("./start.sh"), ""),
            (overwritten("$KUBERAY_GEN_RAY_START_CMD"), "error ray/start-param memory"),
        ],
    );
}

#[test]
fn custom_resources_pass_through_bash() {
    let refused = "error ray/custom-resources rayStartParams.resources";
    let with_neuron = |json: &str| {
        fixed(worker(&both(
            params("resources", json),
            ray("image: train, resources: {limits: {aws.amazon.com/neuroncore: 2}}"),
        )))
    };
    expect(
        "raycluster",
        &[
            (param("resources", r#"'{"a": 1, "b": 2.0}'"#), ""),
            (param("resources", r#""{\"a\": 1, \"b\": 2}""#), ""),
            (param("resources", r#"{\"a\":1}"#), ""),
            (param("resources", r#""{\"a\": $SLOTS}""#), ""),
            (param("resources", r#"{\"a\":1,\"b\":2}"#), refused),
            (param("resources", r#""{"a": 1}""#), refused),
            (param("resources", r#"{"a": 1}"#), refused),
            (param("resources", r#"'{"a": 0.5}'"#), refused),
            (param("resources", r#"'{"a": -1}'"#), refused),
            (param("resources", r#"'{"a": "1"}'"#), refused),
            (param("resources", r#"'{"GPU": 1}'"#), refused),
            (with_neuron(r#""{"a": 1}""#), ""),
            (with_neuron(r#""{"neuron_cores": 2}""#), refused),
            (worker("resources: {ssd: 500m}"), "error ray/custom-resources resources.ssd"),
            (worker("resources: {CPU: 500m, GPU: '0.5'}"), ""),
            (fixed(worker("resources: {CPU: '-1'}")), "error ray/custom-resources resources.CPU"),
            (worker("resources: {object_store_memory: 1Gi}"), "error ray/custom-resources object_store_memory"),
        ],
    );
}

#[test]
fn ports_may_not_clash() {
    let ports = |entries: &str| worker(&format!("rayStartParams: {{{entries}}}"));
    expect(
        "raycluster",
        &[
            (ports("metrics-export-port: '8265'"), "error ray/start-ports metrics-export-port"),
            (ports("metrics-export-port: '6379'"), ""),
            (ports("node-manager-port: '12000', max-worker-port: '11000'"), ""),
            (ports("node-manager-port: '12000', worker-port-list: '20000,20001'"), ""),
            (ports("node-manager-port: '12000', max-worker-port: $LAST"), ""),
            (ports("min-worker-port: '8000'"), "error ray/start-ports min-worker-port"),
            (ports("min-worker-port: '30000'"), "error ray/start-ports min-worker-port"),
            (ports("min-worker-port: '0', max-worker-port: '0'"), ""),
            (ports("runtime-env-agent-port: '80'"), "error ray/start-ports runtime-env-agent-port"),
        ],
    );
}

#[test]
fn the_object_store_must_fit() {
    let store = |gigabytes: u64, fields: &str| {
        worker(&both(params("object-store-memory", &format!("{gigabytes}000000000")), fields))
    };
    let requested = "resources: {limits: {memory: null}, requests: {memory: 4Gi}}";
    let allowed = ray(&both(requested, "env: [{name: RAY_OBJECT_STORE_ALLOW_SLOW_STORAGE, value: '1'}]"));
    let own = pod("volumes: [{name: shared-mem, emptyDir: {medium: Memory, sizeLimit: 1Gi}}]");
    let (fatal, slow) = ("error ray/object-store object-store-memory", "warning ray/object-store object-store-memory");
    expect(
        "raycluster",
        &[
            (param("object-store-memory", "78643199"), fatal),
            (param("object-store-memory", "78643200"), ""),
            (store(34, ""), ""),
            (store(35, ""), fatal),
            (store(35, "").replace("rayStartParams: {", "rayStartParams: {plasma-directory: /disk, "), ""),
            (store(10, &ray(requested)), slow),
            (store(11, &ray(requested)), fatal),
            (store(11, &allowed), slow),
            (store(11, &own), fatal),
        ],
    );
}

#[test]
fn head_and_workers_share_their_versions() {
    let (refused, doubted) = ("error ray/version-mismatch image", "warning ray/version-mismatch image");
    expect(
        "raycluster",
        &[
            (images("rayproject/ray:2.46.0", "rayproject/ray:2.46.1"), refused),
            (images("rayproject/ray:2.46.0-py310", "mirror.example/rayproject/ray:2.46.0-py311-gpu"), refused),
            (images("rayproject/ray:2.46.0", "rayproject/ray-ml:2.46.0.0e19ea-py39-cu121"), ""),
            (images("rayproject/ray:nightly", "rayproject/ray:2.46.0"), ""),
            (images("registry.example/train:2.1.0", "registry.example/train:2.2.0"), ""),
            (images("rayproject/ray:2.46.0", "registry.example/ray:20250101"), ""),
            (images("rayproject/ray:2.46.0", "registry.example/ray:2.47.0"), doubted),
            (worker(&ray("image: 'rayproject/ray:2.46.0', command: [pip, install, ray==2.56.0]")), doubted),
        ],
    );
}

#[test]
fn the_declared_version_matters_only_where_kuberay_reads_it() {
    let declared = |version: &str, tag: &str| {
        images(&format!("rayproject/ray:{tag}"), "train")
            .replace("rayVersion: null", &format!("rayVersion: '{version}'"))
    };
    let overstated = "warning ray/declared-version rayVersion";
    expect(
        "raycluster",
        &[
            (declared("2.53.0", "2.52.0"), overstated),
            (declared("2.52.0", "2.46.0"), ""),
            (both(declared("2.52.0", "2.46.0"), "authOptions: {mode: token}"), overstated),
            (declared("2.46.0", "2.56.0"), ""),
        ],
    );
}

#[test]
fn the_ray_container_comes_first() {
    let first = |name: &str, image: &str| {
        let containers =
            format!("[{{name: {name}, image: '{image}'}}, {{name: ray-head, image: 'rayproject/ray:2.56.0'}}]");
        head(&pod(&format!("containers: {containers}")))
    };
    expect(
        "raycluster",
        &[
            (first("proxy", "docker.io/library/nginx:1"), "error ray/container-order containers[0].image"),
            (first("agent", "registry.example/agent:1"), "warning ray/container-order containers[0].image"),
            (first("main", "registry.example/ray-train:1"), ""),
            (head(&pod("containers: [{name: main, image: train}, {name: tools, image: 'rayproject/ray:2.56.0'}]")), ""),
        ],
    );
}

#[test]
fn a_command_must_end() {
    let command = |words: &str| worker(&ray(&format!("command: [{words}]")));
    expect(
        "raycluster",
        &[
            (command("'pip install a && tail -f /dev/null'"), "error ray/blocking-command command[0]"),
            (command("bash, -c, sleep infinity"), "warning ray/blocking-command command[0]"),
            (command("'sleep infinity & echo started'"), ""),
            (command("sh, -c, 'ray start; sleep infinity'"), ""),
            (command("sleep, '5'"), ""),
        ],
    );
}

#[test]
fn only_a_recent_head_is_too_small() {
    let small =
        |tag: &str| head(&ray(&format!("image: 'rayproject/ray:{tag}', resources: {{limits: {{memory: 2Gi}}}}")));
    let alone = "rayVersion: null, workerGroupSpecs: []";
    expect(
        "raycluster",
        &[(both(alone, small("2.52.0")), "warning ray/small-head limits.memory"), (both(alone, small("2.9.0")), "")],
    );
}
