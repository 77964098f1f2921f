//! Only what a container does changes a finding. Text that merely has the same letters does not.

use super::operators::{mpi_job, ray_service};
use super::serving::{server, service};
use super::*;

fn with_env(command: &str, variables: &str) -> String {
    format!("{command}, {}", env(variables))
}

#[test]
fn only_an_install_hides_the_version() {
    const OLD: &str = "error program-option";
    let old = |container: &str| gpu_pod(1, &format!("image: 'pytorch/pytorch:1.9.0', {container}"));
    let after = |script: &str| old(&bash(&format!("{script}\ntorchrun t.py")));
    expect(&[
        (old(&with_env(&run("torchrun t.py"), "DATA=/data/installments")), OLD),
        (old(&run("torchrun t.py --data /data/installments")), OLD),
        (after("cd /opt/install/data"), OLD),
        (after("# pip install torch"), OLD),
        (after("pip install -U torch"), ""),
        (after("sudo $PIP -q install torch"), ""),
        (after("eval 'conda install pytorch'"), ""),
        (after("bash <<END\nuv pip install torch\nEND"), ""),
        (after("echo pip install torch | sh"), ""),
        (after("out=$(pip install -U torch)"), ""),
        (after("bash <(curl -s https://a.example/install.sh)"), ""),
        (after("${SETUP:-pip install torch}"), ""),
        (after("make install-deps"), ""),
        (after("bash /opt/install/torch2.sh"), ""),
        (after("source /app/install_deps.sh"), ""),
        (
            old(&format!(
                "{}, env: [{{name: SETUP, value: pip install torch}}]",
                bash("source /e.sh; $SETUP; torchrun t.py")
            )),
            "",
        ),
    ]);
}

#[test]
fn only_ray_reaches_the_gpus_of_other_pods() {
    const TOO_FEW: &str = "error shards-above-gpus";
    let after = |script: &str| gpu_pod(1, &bash(&format!("{script}\nvllm serve m -tp 2")));
    let given = |variables: &str| gpu_pod(1, &with_env(&run("vllm serve m -tp 2"), variables));
    expect(&[
        (after("ls /data/x-ray /data/array /data/ray/logs"), TOO_FEW),
        (given("RUN=multi-node-test XRAY_ADDRESS=a"), TOO_FEW),
        (after("ray start --head"), ""),
        (after("until [ $(ray status | grep -c node_) -ge 2 ]; do sleep 1; done"), ""),
        (after("ray --logging-level=info start"), ""),
        (after("bash /scripts/multi-node-setup.sh"), ""),
        (after("sudo /venv/bin/ray start --head"), ""),
        (after("bash /examples/multi-node-serving.sh leader"), ""),
        (given("RAY_ADDRESS=head:6379"), ""),
    ]);
}

#[test]
fn only_gloo_lets_ranks_share_a_gpu() {
    let two_ranks = |variables: &str| gpu_pod(1, &with_env(&run("torchrun --nproc-per-node=2 t.py"), variables));
    expect(&[
        (two_ranks("DATA=/data/igloo LOGS=/logs/gloo"), "error ranks-above-gpus"),
        (two_ranks("BACKEND=gloo"), "warning ranks-above-gpus"),
        (two_ranks("GLOO_SOCKET_IFNAME=eth0"), "error ranks-above-gpus"),
        (gpu_pod(1, &bash("torchrun --nproc-per-node=2 t.py --backend ${B:-gloo}")), "warning ranks-above-gpus"),
        (gpu_pod(1, &bash("export BACKEND='gloo'; torchrun --nproc-per-node=2 t.py")), "warning ranks-above-gpus"),
    ]);
}

#[test]
fn mpi() {
    let three = |variables: &str| mpi_job("", &with_env(&run("mpirun -np 3 ./train"), variables), "");
    expect(&[
        (three("OUT=/runs/oversubscribed"), "error mpi-slots"),
        (mpi_job("", &run("mpirun --nooversubscribe -np 3 ./train"), ""), "error mpi-slots"),
        (mpi_job("", &run("mpirun --use-hwthread-cpus -H a:1,b:1 -np 3 ./train"), ""), "error mpi-slots"),
        (three("PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe"), ""),
        (mpi_job("", &run("mpirun --map-by slot:OVERSUBSCRIBE -np 3 ./train"), ""), ""),
        (mpi_job("", "", &with_env(&run("python crosshair.py"), "KEYS=/etc/ssh")), "warning mpi-setup"),
        (mpi_job("", "", &run("python start_sshd.py")), ""),
        (mpi_job("", &run("python /launch/relaunch.py"), ""), "warning mpi-setup"),
    ]);
}

#[test]
fn peers() {
    let workers = |container: &str| {
        let worker = format!("{{replicas: 2, template: {}}}", template("", container));
        job("pytorchjob", &format!("pytorchReplicaSpecs: {{Master: null, Worker: {worker}}}"))
    };
    let unindexed = |container: &str| with_spec(&indexed_job("", container), "completionMode: null");
    expect(&[
        (workers(&bash("git checkout master && python t.py --data /masterpieces")), "warning no-master"),
        (workers(&env("BRANCH=master REMASTERED=1")), "warning no-master"),
        (workers(&run("python t.py --init_method=tcp://a:1")), ""),
        (indexed_job("", &env("NCCL_SOCKET_IFNAME=lo RUN=standalone-test")), "warning interconnect"),
        (unindexed(&bash("# no $JOB_COMPLETION_INDEX here\npython t.py $MY_JOB_COMPLETION_INDEX")), ""),
        (unindexed(&bash("export JOB_COMPLETION_INDEX=0; python t.py $JOB_COMPLETION_INDEX")), ""),
        (unindexed(&bash("python -c 'print(os.environ[\"JOB_COMPLETION_INDEX\"])'")), "warning indexed-job"),
        (pod("hostNetwork: true", &env("MODEL=/models/iris.svc CLASS=sklearn.svc_linear")), ""),
        (pod("hostNetwork: true", &run("curl http://minio.ml.svc.cluster.local/a")), "warning host-network-dns"),
        (pod("", &run("python t.py --law=$(LAWS_DIR)")), "warning unexpanded-env"),
    ]);
}

#[test]
fn servers() {
    let serves = |variables: &str| server("", &with_env(&run("vllm serve m"), variables));
    let probed = |container: &str| server("", &format!("{container}, readinessProbe: {{tcpSocket: {{port: 8080}}}}"));
    let alive = |container: &str, probe: &str| server("", &format!("{container}, livenessProbe: {{{probe}}}"));
    expect_on(
        &service("vllm", "ports: [{port: 8000}]"),
        &[(serves("MY_VLLM_PORT=1"), "error service-link"), (server("", "image: registry.example/novllm"), "")],
    );
    expect_on(
        &service("uvicorn", "ports: [{port: 8000}]"),
        &[
            (server("", &run("uvicorn a:app")), "warning service-link"),
            (server("", &run("uvicorn a:app --port 80")), ""),
        ],
    );
    expect(&[
        (probed(&bash("echo 'Q & A'; vllm serve m |& tee log")), "warning unreachable-port"),
        (probed(&bash("proxy& vllm serve m")), ""),
        (alive(&env("REMODELED=1 TITLE=MODEL"), "httpGet: {port: 8000}"), ""),
        (alive(&run("vllm serve m"), "exec: {command: [cat, /run/httpd.pid]}"), ""),
        (gpu_pod(2, &run("vllm serve /models/context-parallel-7b")), "warning idle-gpus"),
        (gpu_pod(2, &run("vllm serve m --prefill-context-parallel-size 2")), ""),
    ]);
}

#[test]
fn volumes() {
    let cached =
        |variables: &str| pod("", &format!("securityContext: {{readOnlyRootFilesystem: true}}, {}", env(variables)));
    let two_gpus = |variables: &str| pod("hostIPC: false", &with_env(&gpus(2), variables));
    expect(&[
        (cached("HF_HOME=/hf RUN=EVAL_OFFLINE"), "warning unwritable-path"),
        (two_gpus("NCCL_DEBUG=INFO"), "warning shared-memory"),
        (two_gpus("LOGS=/logs/nccl-tests"), ""),
    ]);
}

#[test]
fn an_output_folder_is_no_tpu() {
    let application = "{import_path: a.b, runtime_env: {env_vars: {OUTPUT: /a}}, \
        args: {llm_configs: [{engine_kwargs: {tensor_parallel_size: 4}}]}}";
    expect(&[(ray_service(application), "warning ray-demand")]);
}
