//! What stops any pod: its image, memory, user, volumes and namespace.

use super::*;
use crate::support::container;

#[test]
fn image_references() {
    let digest = "a".repeat(64);
    let each = |images: &[&str], expected| {
        expect(&images.iter().map(|image| (pod("", &format!("image: '{image}'")), expected)).collect::<Vec<_>>());
    };
    each(
        &["team/Train", "https://host.example/a", "a:1:2", "a:", "a//b", "a:1+cu121", "a@sha256:abc", "a b"],
        "error image-reference",
    );
    each(&["$IMAGE", "<registry>/train:1", "TRAIN_IMAGE"], "warning image-reference");
    each(&["Host.Example:5000/a__b/c--d:V1.0_a", &format!("a:1@sha256:{digest}"), "localhost/a", "[::1]:5000/a"], "");
}

#[test]
fn amounts_without_their_unit() {
    let with = |resources: &str| pod("", &format!("resources: {{{resources}}}"));
    expect(&[
        (with("requests: {memory: 256m}, limits: {memory: 512m}"), "error tiny-memory"),
        (with("limits: {memory: 16000m}"), "error tiny-memory"),
        (with("limits: {memory: 16}"), "error tiny-memory"),
        (with("requests: {memory: 4000m}"), "warning tiny-memory"),
        (with("requests: {memory: 512m}"), "warning k8s/fractional-bytes"),
        (with("limits: {ephemeral-storage: 500m}"), "warning tiny-memory"),
        (with("limits: {memory: 32Mi, nvidia.com/gpu: 1}"), "warning tiny-memory"),
        (pod("volumes: [{name: a, emptyDir: {sizeLimit: 512m}}]", ""), "warning tiny-memory"),
        (with("requests: {cpu: 2000}"), "warning cpu-unit"),
        (with("requests: {cpu: 500M}"), "warning cpu-unit"),
        (with("requests: {cpu: 896}"), ""),
        (with("requests: {cpu: 500m}, limits: {memory: 32Mi}"), ""),
        (with("limits: {memory: 1181116006400m}"), ""),
        (job("sparkapplication", "driver: {memory: 512m}"), ""),
    ]);
}

#[test]
fn shared_memory() {
    const SMALL: &str = "warning shared-memory";
    let unshared = |fields: &str| container(&format!("{{{fields}}}"));
    let two_gpus = |more: &str| unshared(&format!("{}, {more}", gpus(2)));
    let mounted = |volume: &str| {
        let job = two_gpus(&format!("{}, volumeMounts: [{{name: shm, mountPath: /dev/shm}}]", run("torchrun t.py")));
        with_spec(&job, &format!("volumes: [{{name: shm, emptyDir: {{{volume}}}}}]"))
    };
    expect(&[
        (unshared(&run("python t.py --dataloader_num_workers 4")), SMALL),
        (unshared(&format!("image: pytorch/pytorch, {}", bash("python t.py --workers=8"))), SMALL),
        (unshared(&run("python t.py data.num_workers=8")), SMALL),
        (two_gpus(&run("deepspeed t.py")), SMALL),
        (two_gpus(&run("vllm serve m -tp 2")), SMALL),
        (two_gpus(&env("NCCL_DEBUG=INFO")), SMALL),
        (mounted("medium: Memory, sizeLimit: 64Mi"), SMALL),
        (mounted("medium: Memory"), ""),
        (unshared(&run("torchrun t.py --num-workers=0")), ""),
        (unshared(&run("uvicorn app --workers 4")), ""),
        (two_gpus(&format!("{}, {}", run("torchrun t.py"), env("NCCL_SHM_DISABLE=1"))), ""),
        (two_gpus(&format!("{}, {}", run("torchrun t.py --num-workers=2"), env("NCCL_SHM_DISABLE=1"))), SMALL),
        (
            job(
                "raycluster",
                &format!(
                    "workerGroupSpecs: {{0: {{template: {{spec: {{containers: {{0: {{{}, {}}}}}}}}}}}}}",
                    gpus(2),
                    env("NCCL_DEBUG=INFO")
                ),
            ),
            "",
        ),
    ]);
}

fn claim(mode: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: data, namespace: ml}},
          spec: {{accessModes: [{mode}], resources: {{requests: {{storage: 1Gi}}}}}}}}"
    )
}

#[test]
fn claims_that_pods_share() {
    const VOLUMES: &str = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]";
    let role = format!("{{replicas: 1, template: {{spec: {{{VOLUMES}}}}}}}");
    let one_node = indexed_job(&format!("{VOLUMES}, nodeSelector: {{kubernetes.io/hostname: a}}"), "");
    let spark =
        job("sparkapplication", &format!("{VOLUMES}, executor: {{volumeMounts: [{{name: data, mountPath: /data}}]}}"));
    expect_on(
        &claim("ReadWriteOnce"),
        &[
            (indexed_job(VOLUMES, ""), "warning shared-claim"),
            (
                job("pytorchjob", &format!("pytorchReplicaSpecs: {{Master: {role}, Worker: {role}}}")),
                "warning shared-claim",
            ),
            (spark, "warning shared-claim"),
            (job("pytorchjob", &format!("pytorchReplicaSpecs: {{Master: {role}}}")), ""),
            (one_node.clone(), ""),
            (job("statefulset", ""), ""),
        ],
    );
    expect_on(&claim("ReadWriteOncePod"), &[(one_node, "warning shared-claim")]);
    expect_on(&claim("ReadWriteMany"), &[(indexed_job(VOLUMES, ""), "")]);
    expect(&[(indexed_job(VOLUMES, ""), "")]);
}

#[test]
fn objects_that_do_not_exist() {
    let mounts =
        |name: &str| indexed_job(&format!("volumes: [{{name: a, persistentVolumeClaim: {{claimName: {name}}}}}]"), "");
    let beside = |job: String| format!("{job}\n---\n{}", claim("ReadWriteMany"));
    expect(&[
        (beside(mounts("dtaa")), "warning missing-object"),
        (beside(mounts("models")), ""),
        (beside(mounts("data2")), ""),
    ]);
    expect_on(&claim("ReadWriteMany"), &[(mounts("models"), "warning missing-object")]);
    expect_on(
        "{apiVersion: willrun/v1, kind: ClusterFacts, lists: {complete: [PriorityClass, RuntimeClass]}}",
        &[
            (pod("priorityClassName: high", ""), "error missing-object"),
            (pod("runtimeClassName: nvidia", ""), "error missing-object"),
            (pod("priorityClassName: system-node-critical", ""), ""),
        ],
    );
}

#[test]
fn root_where_it_is_forbidden() {
    const FORBIDS: &str = "securityContext: {runAsNonRoot: true}";
    expect(&[
        (pod(FORBIDS, "securityContext: {runAsUser: 0}"), "error non-root"),
        (pod(FORBIDS, "securityContext: {runAsUser: 0, runAsNonRoot: false}"), ""),
        (pod(FORBIDS, "image: docker.io/pytorch/pytorch"), "warning non-root"),
        (pod(FORBIDS, "image: pytorch/pytorch, securityContext: {runAsUser: 1000}"), ""),
        (pod(FORBIDS, ""), ""),
    ]);
}

#[test]
fn containers_that_never_end() {
    let helper = |fields: &str| format!("{{name: helper, resources: {{requests: {{cpu: 1}}}}, {fields}}}");
    let beside =
        |kind: &str, fields: &str| job(kind, &format!("template: {{spec: {{containers: {{1: {}}}}}}}", helper(fields)));
    let before = |fields: &str| pod(&format!("initContainers: [{}]", helper(fields)), "");
    expect(&[
        (beside("job", "image: gcr.io/cloud-sql-connectors/cloud-sql-proxy"), "warning never-finishes"),
        (beside("job", "image: busybox, command: [sh, -c, sleep infinity]"), "warning never-finishes"),
        (beside("job", "image: cloud-sql-proxy, args: [--quitquitquit]"), ""),
        (beside("deployment", "image: envoy"), ""),
        (before("image: redis"), "warning never-finishes"),
        (before("image: redis, restartPolicy: Always"), ""),
        (before("image: redis, command: [redis-cli, ping]"), ""),
    ]);
}

#[test]
fn pod_security_standards() {
    const REFUSED: &str = "error k8s/pod-security";
    let namespace = |level: &str| {
        format!(
            "{{apiVersion: v1, kind: Namespace, metadata: {{name: ml, labels: {{pod-security.kubernetes.io/enforce: {level}}}}}}}"
        )
    };
    let with = |pod: &str, container: &str| indexed_job(&format!("hostIPC: false, {pod}"), container);
    let adds = |capability: &str| with("", &format!("securityContext: {{capabilities: {{add: [{capability}]}}}}"));
    let hardened = "securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}";
    let user = "securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}";
    let nfs = format!("{user}, volumes: [{{name: a, nfs: {{server: a, path: /a}}}}]");
    expect_on(
        &namespace("baseline"),
        &[
            (adds("IPC_LOCK"), REFUSED),
            (with("", "securityContext: {privileged: true}"), REFUSED),
            (with("volumes: [{name: a, hostPath: {path: /data}}]", ""), REFUSED),
            (pytorch_job("", ""), REFUSED),
            (patch(&pod("", ""), "metadata: {namespace: ml}"), "warning k8s/pod-security"),
            (adds("CHOWN"), ""),
            (with(&nfs, ""), ""),
        ],
    );
    expect_on(
        &namespace("restricted"),
        &[(with("", ""), "warning k8s/pod-security"), (with(&nfs, hardened), REFUSED), (with(user, hardened), "")],
    );
    expect_on(&namespace("privileged"), &[(adds("IPC_LOCK"), "")]);
}
