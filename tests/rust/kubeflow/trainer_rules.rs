//! What Trainer refuses in a TrainJob or a runtime.

use super::trainer_merge::{check_on, mpi_runtime, patching, runtime, with_job, with_pod};
use super::{check_job, job, named};
use crate::support::{Site, check, patch, with_spec};

#[test]
fn the_runtime_must_exist() {
    let torch = runtime("{}");
    let missing = |severity| format!("{severity} kubeflow/runtime-missing spec.runtimeRef.name");
    check_on(&torch, "runtimeRef: {name: torhc}").gives(&[&missing("error")]).says("Write `torch`");
    check_on(&torch, "runtimeRef: {kind: TrainingRuntime}")
        .gives(&[&missing("error")])
        .says("kind: ClusterTrainingRuntime");
    let partial =
        Site { cluster: Some(&torch), config: Some("assume: {partial: [ClusterTrainingRuntime]}"), version: None };
    partial.check(job("trainjob", "runtimeRef: {name: other}")).gives(&[&missing("warning")]);
    check_job("trainjob", "runtimeRef: {kind: Runtime}")
        .gives(&["error kubeflow/runtime-missing spec.runtimeRef.kind"]);
    check_job("trainjob", "runtimeRef: {apiGroup: kubeflow.org}")
        .gives(&["error kubeflow/runtime-missing spec.runtimeRef.apiGroup"]);
    check_on(&patch(&torch, "metadata: {labels: {trainer.kubeflow.org/support: deprecated}}"), "{}")
        .gives(&["warning kubeflow/deprecated spec.runtimeRef.name"]);
}

#[test]
fn the_manager_is_trainer_or_multikueue() {
    check_job("trainjob", "managedBy: kueue.x-k8s.io/multikueue").is_clean();
    check_job("trainjob", "managedBy: example.com/me").gives(&["error kubeflow/managed-by spec.managedBy"]);
}

#[test]
fn a_job_needs_a_node() {
    let finding = |severity| format!("{severity} kubeflow/replicas spec.trainer.numNodes");
    check_on(&runtime("{}"), "trainer: {numNodes: -1}").gives(&[&finding("error")]);
    check_on(&runtime("{}"), "trainer: {numNodes: 0}").gives(&[&finding("warning")]);
    check_on(&mpi_runtime(true), "trainer: {numNodes: -1}").is_clean();
    let negative = runtime("mlPolicy: {numNodes: -1}");
    check(&negative).gives(&["warning kubeflow/replicas spec.mlPolicy.numNodes"]);
    check_on(&negative, "trainer: {numNodes: null}").gives(&["error kubeflow/replicas spec.runtimeRef.name"]);
}

#[test]
fn labelled_jobs_have_one_replica_and_a_named_container() {
    let first = "spec.template.spec.replicatedJobs[0]";
    for (step, container) in [
        ("trainer", "node"),
        ("dataset-initializer", "dataset-initializer"),
        ("model-initializer", "model-initializer"),
    ] {
        let valid = with_job(&runtime("{}"), "first", step, container);
        check(&valid).is_clean();
        check(with_spec(&valid, "template: {spec: {replicatedJobs: {0: {replicas: 2}}}}"))
            .gives(&[&format!("error kubeflow/runtime-step {first}.replicas")]);
        check(with_job(&runtime("{}"), "first", step, "main"))
            .gives(&[&format!("error kubeflow/runtime-step {first}.template.spec.template.spec.containers[0].name")]);
    }
    let unlabelled = runtime("template: {spec: {replicatedJobs: {0: {replicas: 2, template: {metadata: null}}}}}");
    check(&unlabelled).is_clean();
    check_on(&unlabelled, "{}").gives(&["warning kubeflow/ignored-setting spec.trainer"]);
}

#[test]
fn an_initializer_needs_its_job_container_and_mount() {
    for field in ["dataset", "model"] {
        let name = format!("{field}-initializer");
        let spec = format!("initializer: {{{field}: {{storageUri: 'hf://org/name'}}}}");
        let finding = format!("error kubeflow/initializer spec.initializer.{field}");
        let unmounted = with_job(&runtime("{}"), &name, &name, &name);
        check_on(&runtime("{}"), &spec).gives(&[&finding]).says("no job");
        check_on(&with_job(&runtime("{}"), &name, &name, "main"), &spec).gives(&[&finding]).says("no container");
        check_on(&unmounted, &spec).gives(&[&finding]).says("no mount");
        let mount = "volumes: [{name: initializer, emptyDir: {}}],
            containers: {0: {volumeMounts: [{name: initializer, mountPath: /w}]}}";
        let valid = with_pod(&unmounted, &format!("{{{mount}}}"));
        check_on(&valid, &spec).is_clean();
        check_on(&valid, &format!("initializer: {{{field}: {{env: [{{name: A=B}}]}}}}"))
            .gives(&[&format!("error k8s/invalid-env spec.initializer.{field}.env[0].name")]);
        for uri in ["org/name", "'hf://'", "'3s://bucket'"] {
            check_on(&valid, &spec.replace("'hf://org/name'", uri)).gives(&[&format!("{finding}.storageUri")]);
        }
    }
}

#[test]
fn a_patch_changes_only_what_it_may() {
    let entry =
        "error kubeflow/runtime-patch spec.runtimePatches[0].trainingRuntimeSpec.template.spec.replicatedJobs[0]";
    let pod = format!("{entry}.template.spec.template.spec");
    let with = |name, spec| check_on(&runtime("{}"), &patching(name, spec));
    with("worker", "{serviceAccountName: a}").gives(&[&format!("{entry}.name")]).says("Patch `node`");
    with("node", "{containers: [{name: main}]}").gives(&[&format!("{pod}.containers[0].name")]);
    with("node", "{initContainers: [{name: node}]}").gives(&[&format!("{pod}.initContainers[0].name")]);
    with("node", "{containers: [{name: node, env: [{name: A, value: b}]}]}")
        .gives(&[&format!("{pod}.containers[0].env")])
        .says("spec.trainer.env");
}

#[test]
fn each_policy_reserves_its_own_variables() {
    let policies = [("torch", "PET_MASTER_ADDR"), ("mpi", "OMPI_MCA_plm_rsh_args"), ("xgboost", "DMLC_TASK_ID")];
    for (policy, _) in policies {
        let runtime = with_spec(&runtime("mlPolicy: {torch: null}"), &format!("mlPolicy: {{{policy}: {{}}}}"));
        for (owner, variable) in policies {
            let expected =
                if owner == policy { &["error kubeflow/reserved-env spec.trainer.env[0].name"][..] } else { &[] };
            check_on(&runtime, &format!("trainer: {{env: [{{name: {variable}, value: x}}]}}")).gives(expected);
        }
    }
}

#[test]
fn mpi_needs_both_jobs_for_several_nodes() {
    let no_launcher = runtime("mlPolicy: {torch: null, mpi: {runLauncherAsNode: true}}");
    check_on(&no_launcher, "trainer: {numNodes: 1}").is_clean();
    check_on(&no_launcher, "{}").gives(&["error kubeflow/ml-policy spec.trainer.numNodes"]);
    check_on(&mpi_runtime(true), "{}").is_clean();
    check_on(&mpi_runtime(false), "{}").gives(&["warning kubeflow/ignored-setting spec.trainer.resourcesPerNode"]);
}

#[test]
fn variables_are_injected_into_containers_that_exist() {
    let into = |container| {
        let policy = format!(
            "mlPolicy: {{torch: {{envInjection: {{targets: [{{jobName: node, containerNames: [{container}]}}]}}}}}}"
        );
        with_pod(&runtime(&policy), "{initContainers: [{name: preflight, image: 'check:1'}]}")
    };
    check(into("preflight")).is_clean();
    for container in ["node", "absent"] {
        check(into(container))
            .gives(&["error kubeflow/ml-policy spec.mlPolicy.torch.envInjection.targets[0].containerNames[0]"]);
    }
    check_on(&into("absent"), "{}").gives(&["error kubeflow/ml-policy spec.runtimeRef.name"]);
}

#[test]
fn flux_needs_a_process_and_its_own_init_container() {
    let flux = runtime("mlPolicy: {torch: null, flux: {}}");
    check_on(&flux, "{}").is_clean();
    check_on(&flux, "trainer: {numProcPerNode: 0}").gives(&["error kubeflow/ml-policy spec.trainer.numProcPerNode"]);
    check(with_spec(&flux, "mlPolicy: {flux: {numProcPerNode: 0}}"))
        .gives(&["error kubeflow/ml-policy spec.mlPolicy.flux.numProcPerNode"]);
    check_on(&with_pod(&flux, "{initContainers: [{name: flux-installer, image: 'own:1'}]}"), "{}")
        .gives(&["error kubeflow/ml-policy spec.runtimeRef.name"]);
}

#[test]
fn volcano_needs_a_queue_name_and_known_priority_classes() {
    let volcano = runtime("podGroupPolicy: {volcano: {}}");
    let empty_queue = "runtimePatches: [{manager: a.io/b,
        trainingRuntimeSpec: {template: {metadata: {annotations: {scheduling.volcano.sh/queue-name: ''}}}}}]";
    check_on(&runtime("{}"), empty_queue).is_clean();
    assert_eq!(check_on(&volcano, empty_queue).first().rule, "kubeflow/pod-group");

    let with_class = |name| {
        let class =
            format!("{{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {{name: {name}}}, value: 9}}");
        check_on(&format!("{}\n---\n{class}", with_pod(&volcano, "{priorityClassName: high}")), "{}")
    };
    with_class("high").is_clean();
    with_class("low").gives(&["warning kubeflow/pod-group spec.runtimeRef.name"]);
}

#[test]
fn torchtune_has_recipes_for_only_some_jobs() {
    let (lora, qlora) = ("model.lora_attn_modules=[q_proj]", "model.quantize_base=True");
    for (model, nodes, gpus, arg, path) in [
        ("llama3.2-1b", 1, 2, "epochs=1", ""),
        ("mistral-7b", 1, 1, "epochs=1", "runtimeRef.name"),
        ("llama3.2-1b-chat", 1, 1, "epochs=1", "runtimeRef.name"),
        ("llama3.2-3b", 2, 1, "epochs=1", "trainer.numNodes"),
        ("llama3.3-70b", 2, 8, "epochs=1", ""),
        ("llama3.3-70b", 2, 8, lora, "trainer.numNodes"),
        ("llama3.3-70b", 1, 8, qlora, ""),
        ("llama3.2-1b", 1, 1, qlora, ""),
        ("llama3.2-1b", 1, 2, qlora, "trainer.args[0]"),
        ("qwen2.5-1.5b", 1, 2, lora, ""),
        ("qwen2.5-1.5b", 1, 1, qlora, "trainer.args[0]"),
        ("qwen2.5-1.5b", 1, 2, qlora, "trainer.args[0]"),
        ("llama3.2-1b", 1, 1, "output_dir=/out", "trainer.args[0]"),
    ] {
        let name = format!("torchtune-{model}");
        let spec = format!(
            "{{runtimeRef: {{name: {name}}}, trainer: {{command: [tune, run], args: ['{arg}'], numNodes: {nodes},
            resourcesPerNode: {{limits: {{nvidia.com/gpu: {gpus}}}}}}}}}"
        );
        let checked = check_on(&named(&runtime("{}"), &name), &spec);
        let found = checked.report.diagnostics.iter().filter(|finding| finding.rule == "kubeflow/torchtune");
        assert_eq!(found.map(|finding| &finding.path[5..]).collect::<String>(), path, "{model} {nodes} {gpus} {arg}");
    }
}
