//! What only MPI, Ray and Spark jobs can get wrong.

use super::*;

/// An MPIJob of two workers with one GPU each.
pub(super) fn mpi_job(spec: &str, launcher: &str, worker: &str) -> String {
    let [launcher, worker] = [launcher, worker].map(|container| template("", container));
    job(
        "mpijob",
        &format!("mpiReplicaSpecs: {{Launcher: {{template: {launcher}}}, Worker: {{template: {worker}}}}}, {spec}"),
    )
}

#[test]
fn ranks_against_slots() {
    let launches = |line: &str| mpi_job("", &run(line), "");
    let three = run("mpirun -np 3 ./train");
    expect(&[
        (launches("mpirun --allow-run-as-root -n 3 ./train"), "error mpi-slots"),
        (
            mpi_job("slotsPerWorker: null", &bash("mpiexec -x A --mca pml ob1 --np 4 python t.py"), ""),
            "error mpi-slots",
        ),
        (launches("horovodrun -np 8 -H a:2,b:2 python t.py"), "error mpi-slots"),
        (mpi_job("mpiImplementation: Intel", &three, ""), "warning mpi-slots"),
        (mpi_job("slotsPerWorker: 2", &three, ""), "warning mpi-slots"),
        (launches("deepspeed --hostfile /etc/mpi/hostfile --num_nodes 3 t.py"), "warning mpi-slots"),
        (mpi_job("slotsPerWorker: 2", &three, &gpus(2)), ""),
        (mpi_job("runLauncherAsWorker: true", &format!("{three}, {}", gpus(1)), ""), ""),
        (mpi_job("", &format!("{three}, {}", env("OMPI_MCA_rmaps_base_oversubscribe=1")), ""), ""),
        (launches("mpirun --oversubscribe -np 3 ./train"), ""),
        (launches("mpirun --hostfile /own/hosts -np 3 ./train"), ""),
        (launches("mpirun ./train -n 3"), ""),
        (launches("mpirun -npernode 2 ./train"), "warning mpi-slots"),
        (launches("mpirun -npernode 1 ./train"), ""),
    ]);
}

#[test]
fn the_launcher_must_reach_its_workers() {
    const USER: &str = "securityContext: {runAsUser: 1000}";
    const ROOT: &str = "securityContext: {runAsUser: 0}";
    expect(&[
        (mpi_job("", "", &run("sleep 3600")), "warning mpi-setup"),
        (mpi_job("", &run("python t.py"), ""), "warning mpi-setup"),
        (mpi_job("", USER, ""), "warning mpi-setup"),
        (mpi_job("", ROOT, ""), "warning mpi-setup"),
        (mpi_job("sshAuthMountPath: /home/mpi/.ssh", USER, ""), ""),
        (mpi_job("", &format!("{ROOT}, {}", run("mpirun --allow-run-as-root ./train")), ""), ""),
    ]);
}

/// A RayService of two workers with one GPU each.
pub(super) fn ray_service(applications: &str) -> String {
    let cluster = yaml(&job("rayjob", ""))["spec"]["rayClusterSpec"].take();
    let spec = json!({"serveConfigV2": format!("applications: [{applications}]"), "rayClusterConfig": cluster});
    json!({"apiVersion": "ray.io/v1", "kind": "RayService", "metadata": {"name": "chat"}, "spec": spec}).to_string()
}

#[test]
fn configs_that_ray_refuses() {
    const REFUSED: &str = "warning ray-config";
    let deployment = |replicas: &str| {
        ray_service(&format!(
            "{{import_path: a.b, deployments: [{{num_replicas: {replicas}, autoscaling_config: {{}}}}]}}"
        ))
    };
    expect(&[
        (job("rayjob", "runtimeEnvYAML: 'working_dir: https://git.example/a/b'"), REFUSED),
        (job("rayjob", "runtimeEnvYAML: 'working_dir: https://git.example/a/b/main.zip'"), ""),
        (job("rayjob", "rayClusterSpec: {headGroupSpec: {rayStartParams: {dashboard-host: 127.0.0.1}}}"), REFUSED),
        (ray_service("{name: a}"), REFUSED),
        (ray_service("{name: a, import_path: a.b}, {name: b, import_path: a.c, route_prefix: /}"), REFUSED),
        (ray_service("{name: a, import_path: a.b}, {name: b, import_path: a.c, route_prefix: null}"), ""),
        (ray_service("{import_path: a.b, runtime_env: {env_vars: {DEBUG: true}}}"), REFUSED),
        (deployment("2"), REFUSED),
        (deployment("auto"), ""),
    ]);
}

#[test]
fn volcano_gives_hosts_only_through_a_plugin() {
    let reads = |plugins: &str, script: &str| {
        let bare = job("volcanojob", "plugins: null");
        with_spec(
            &bare,
            &format!("{{plugins: {{{plugins}}}, tasks: {{0: {{template: {}}}}}}}", template("", &bash(script))),
        )
    };
    expect(&[
        (reads("ssh: []", "cat /etc/volcano/worker.host"), "warning volcano-plugin"),
        (reads("env: []", "echo $VC_WORKER_HOSTS"), "warning volcano-plugin"),
        (reads("pytorch: []", "echo $VC_WORKER_HOSTS"), ""),
        (reads("env: []", "echo $ALLOWED_HOSTS"), ""),
    ]);
}

#[test]
fn ray_waits_for_what_no_node_has() {
    const WAITS: &str = "warning ray-demand";
    let serves = |fields: &str| ray_service(&format!("{{import_path: a.b, {fields}}}"));
    let replicas = |count: u32, gpus: &str| {
        serves(&format!("deployments: [{{num_replicas: {count}, ray_actor_options: {{num_gpus: {gpus}}}}}]"))
    };
    let shards =
        |count: u32| serves(&format!("args: {{llm_configs: [{{engine_kwargs: {{tensor_parallel_size: {count}}}}}]}}"));
    expect(&[
        (job("rayjob", "entrypointNumGpus: 2"), WAITS),
        (job("rayjob", "entrypointNumGpus: 0.5"), ""),
        (job("rayjob", r#"entrypointResources: '{"licence": 1}'"#), WAITS),
        (job("rayjob", r#"entrypointResources: '{"accelerator_type:T4": 0.01}'"#), ""),
        (replicas(1, "2"), WAITS),
        (replicas(3, "1"), WAITS),
        (replicas(20, "0.1"), ""),
        (shards(4), WAITS),
        (shards(2), ""),
    ]);
}

#[test]
fn a_spark_driver_needs_an_account() {
    let without =
        |more: &str| with_spec(&job("sparkapplication", "driver: {serviceAccount: null}"), &format!("{{{more}}}"));
    expect(&[
        (without("executor: {serviceAccount: spark}"), "warning spark-account"),
        (job("scheduledsparkapplication", "template: {driver: {serviceAccount: null}}"), "warning spark-account"),
        (without("sparkConf: {spark.kubernetes.driver.podTemplateFile: /etc/driver.yaml}"), ""),
        (
            without(
                "driver: {template: {spec: {serviceAccountName: spark, containers: [{name: spark-kubernetes-driver}]}}}",
            ),
            "",
        ),
    ]);
}

#[test]
fn spark_settings() {
    const DOUBTFUL: &str = "warning spark-setting";
    let spark = |spec: &str| job("sparkapplication", spec);
    let conf = |settings: &str| spark(&format!("sparkConf: {{{settings}}}"));
    let dynamic = conf("spark.dynamicAllocation.enabled: 'true'");
    expect(&[
        (conf("spark.driver.extraJavaOptions: -Xmx4g"), "error spark-setting"),
        (conf("spark.task.cpus: '4'"), "error spark-setting"),
        (conf("spark.task.cpus: '2'"), ""),
        (conf("spark.shuffle.service.enabled: 'true'"), DOUBTFUL),
        (conf("spark.memory.offHeap.enabled: 'true'"), DOUBTFUL),
        (conf("spark.memory.offHeap.enabled: 'true', spark.memory.offHeap.size: 1g"), ""),
        (conf("spark.executor.resource.gpu.amount: '1'"), DOUBTFUL),
        (with_spec(&dynamic, "sparkVersion: 3.1.1"), DOUBTFUL),
        (dynamic, ""),
        (conf("spark.driver.maxResultSize: 4Gi"), DOUBTFUL),
        (spark("dynamicAllocation: {enabled: true, minExecutors: 5, maxExecutors: 2}"), DOUBTFUL),
        (spark("mainApplicationFile: /opt/jobs/a.py"), DOUBTFUL),
        (spark("deps: {jars: ['file:///opt/a.jar']}"), DOUBTFUL),
        (spark("mainApplicationFile: 's3a://jobs/a.py'"), ""),
    ]);
}
