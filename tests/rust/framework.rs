use crate::support::{Checked, check, example, plan, pod, with_spec};

fn two_images(first: &str, second: &str) -> Checked {
    check(pod(&format!("containers: {{0: {{image: '{first}'}}, 1: {{name: second, image: '{second}'}}}}")))
}

const MIXED: &str = "error framework/mixed spec.containers[1].image";
const PYTORCH: &str = "pytorch/pytorch:2.5.1";

#[test]
fn each_publishers_naming_is_known() {
    for image in [
        "763104351884.dkr.ecr.us-east-1.amazonaws.com/tensorflow-training:2.16.2-gpu-py310-cu123-ubuntu20.04-ec2",
        "nvcr.io/nvidia/tensorflow:24.07-tf2-py3",
        "gcr.io/deeplearning-platform-release/tf2-cpu.2-14.py310",
        "registry.k8s.io/e2e-test-images/node-perf/tf-wide-deep:1.3",
        "localhost:5000/jax:25.10-py3",
        "registry.example/train:mxnet1.9",
    ] {
        two_images(PYTORCH, image).gives(&[MIXED]).underlines(&format!("\"{image}\""));
    }
}

#[test]
fn look_alikes_name_no_framework() {
    for image in [
        "registry.example/platform/artful:1",
        "tensorflow.example:5000/tensorflow-samples/loader:1",
        "registry.example/ajax-proxy@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef",
        "registry.example/pytorch-with-tensorboard:1.5",
        "rayproject/ray-ml:2.46.0",
    ] {
        two_images(PYTORCH, image).is_clean();
    }
}

#[test]
fn an_image_of_several_frameworks_goes_with_each_of_them() {
    let horovod = "horovod/horovod:0.20.0-tf2.3.0-torch1.6.0-mxnet1.5.0-py3.7-cpu";
    two_images(horovod, PYTORCH).is_clean();
    two_images(horovod, "tensorflow/tensorflow:2.3.0").is_clean();
    assert_eq!(two_images(horovod, "nvcr.io/nvidia/jax:25.10-py3").first().rule, "framework/mixed");
}

#[test]
fn init_containers_and_tensorboard_are_left_out() {
    let beside = |fields: &str| {
        check(pod(&format!(
            "containers: {{0: {{image: '{PYTORCH}'}}, 1: {{name: b, image: tensorflow/tensorflow, {fields}}}}}"
        )))
    };
    beside("command: [/usr/local/bin/tensorboard]").is_clean();
    beside("args: [sh, -c, 'tensorboard --logdir=/logs']").is_clean();
    beside("args: [train.py, --output, /logs/tensorboard]").gives(&[MIXED]);
    check(pod(&format!(
        "{{containers: {{0: {{image: '{PYTORCH}'}}}}, initContainers: [{{name: a, image: tf-convert}}]}}"
    )))
    .is_clean();
}

#[test]
fn the_image_that_contradicts_the_kind_is_blamed_even_when_it_comes_first() {
    let master = "pytorchReplicaSpecs: {Master: {template: {spec: {containers: {0: {image: 'tensorflow/tensorflow:2.17.0-gpu'}}}}}}";
    check(with_spec(&example("jobs/pytorchjob.yaml"), master))
        .gives(&["error framework/mixed spec.pytorchReplicaSpecs.Master.template.spec.containers[0].image"])
        .says("Use PyTorch images");
}

#[test]
fn the_plan_names_the_framework_of_the_images_or_else_of_the_kind() {
    let job = example("jobs/pytorchjob.yaml");
    assert_eq!(plan(&example("jobs/pod.yaml"))["framework"], "tensorflow");
    assert_eq!(plan(&job.replace("pytorch/pytorch:", "registry.example/own:"))["framework"], "pytorch");
    assert!(plan(&example("faults/mixed-frameworks.yaml"))["framework"].is_null());
}
