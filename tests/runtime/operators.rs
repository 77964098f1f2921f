//! What only MPI, Ray and Spark jobs can get wrong.

use super::*;

/// An MPIJob of two workers with one GPU each.
fn mpi_job(spec: &str, launcher: &str, worker: &str) -> String {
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

#[test]
fn ray_waits_for_what_no_node_has() {
    const WAITS: &str = "warning ray-demand";
    // Two workers with one GPU each.
    let cluster = yaml(&job("rayjob", ""))["spec"]["rayClusterSpec"].take();
    let serves = |application: &str| {
        let spec = json!({"serveConfigV2": format!("applications: [{{{application}}}]"), "rayClusterConfig": cluster});
        json!({"apiVersion": "ray.io/v1", "kind": "RayService", "metadata": {"name": "chat"}, "spec": spec}).to_string()
    };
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
        (spark("mainApplicationFile: /opt/jobs/a.py"), DOUBTFUL),
        (spark("deps: {jars: ['file:///opt/a.jar']}"), DOUBTFUL),
        (spark("mainApplicationFile: 's3a://jobs/a.py'"), ""),
    ]);
}
