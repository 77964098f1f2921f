use super::{SMALL, each_gives, job, rules};
use crate::support::{Site, check, example, plan};

#[test]
fn a_finding_in_a_patch_lands_on_its_own_line() {
    let text = example("jobs/workflow.yaml");
    let above = text.replace(
        "          resources:\n              limits: {nvidia",
        "          resources:\n              requests: {memory: 64Gi}\n              limits: {nvidia",
    );
    let checked = check(above);
    assert_eq!(rules(&checked), ["error k8s/request-above-limit"]);
    checked.underlines("64Gi");
    assert!(checked.first().fixes.is_empty());
    check(text.replace("value: \"1\"", "value: \"1.5\"")).underlines("\"{{workflow.parameters.gpus}}\"");

    let json = r#"podSpecPatch: '{"containers": [{"name": "main", "resources": {"requests": {"cpu": "2 cores"}}}]}'"#;
    check(text.replace("  entrypoint:", &format!("  {json}\n  entrypoint:"))).underlines("\"2 cores\"");
}

#[test]
fn a_value_that_is_one_parameter_is_faulted_where_that_is_set() {
    let spec =
        "{arguments: {parameters: {0: {value: two words}}}, nodeSelector: {pool: '{{workflow.parameters.dataset}}'}}";
    check(job("workflow", spec)).gives(&["error label/syntax spec.arguments.parameters[0].value"]);
}

#[test]
fn nothing_is_concluded_from_what_is_known_only_at_run_time() {
    each_gives(
        SMALL,
        "workflow",
        &[
            ("nodeSelector: {pool: '{{workflow.name}}'}", ""),
            ("podMetadata: {labels: {run: '{{workflow.uid}}', '{{workflow.name}}': a}}", ""),
            ("templates: {2: {container: {image: '{{=sprig.lower(\"A\")}}'}}}", ""),
            ("arguments: {parameters: {1: {value: null, valueFrom: {supplied: {}}}}}", ""),
            ("templates: {2: {podSpecPatch: '{{workflow.parameters.gpus}}{{workflow.name}}'}}", ""),
            ("templates: {2: {podSpecPatch: '{\"priority\": {{workflow.priority}}}'}}", ""),
            (
                "templates: {2: {podSpecPatch: '{{workflow.name}}', container: {resources: \
                 {requests: {nvidia.com/gpu: 1}, limits: {nvidia.com/gpu: 2}}}}}",
                "",
            ),
            // The rest of such a pod is still checked.
            (
                "templates: {2: {container: {image: '{{workflow.name}}', resources: {requests: {cpu: 8}}}}}",
                "error k8s/request-above-limit",
            ),
        ],
    );
}

#[test]
fn arguments_reach_the_template_that_is_called() {
    let spec = "templates:
      0: {dag: {tasks: {1: {arguments: {parameters: [{name: count, value: '{{workflow.parameters.gpus}}2'}]}}}}}
      2:
        inputs: {parameters: [{name: count, default: '3'}]}
        podSpecPatch: 'containers: [{name: main, resources: {limits: {nvidia.com/gpu: {{inputs.parameters.count}}}}}]'";
    assert_eq!(plan(&job("workflow", spec))["totals"]["gpus"], 12);
}

#[test]
fn the_nearest_selector_is_taken_whole() {
    each_gives(
        SMALL,
        "workflow",
        &[
            (
                "templates: {0: {nodeSelector: {pool: none}}}",
                "error capacity/no-matching-node, error capacity/no-matching-node",
            ),
            ("{nodeSelector: {pool: none}, templates: {0: {nodeSelector: {pool: gpu}}}}", ""),
        ],
    );
}

#[test]
fn the_pod_is_built_as_argo_builds_it() {
    each_gives(
        Site::default(),
        "workflow",
        &[
            ("templates: {1: {container: {name: Not_A_Name}}}", ""),
            ("templates: {1: {container: {image: null}}}", "error k8s/invalid-container"),
            ("{templateDefaults: {container: {image: 'a:1'}}, templates: {1: {container: {image: null}}}}", ""),
            ("volumes: [{name: Unused_Name, emptyDir: {}}]", ""),
            ("podSpecPatch: 'containers: [{name: wait, resources: {limits: {cpu: 1}}}]'", ""),
            ("templates: {1: {sidecars: [{name: main, image: 'a:1'}]}}", "error k8s/duplicate-name"),
        ],
    );
}

#[test]
fn a_shell_script_is_read() {
    let script = "{image: 'a:1', command: [bash], source: vllm serve m --tensor-parallel-size 4, resources: {limits: {cpu: 4, nvidia.com/gpu: 1}}}";
    let checked = check(job("workflow", &format!("templates: {{2: {{container: null, script: {script}}}}}")));
    assert!(rules(&checked).contains(&"error runtime/shards-above-gpus".to_owned()), "{:?}", rules(&checked));
}

#[test]
fn each_step_has_its_own_framework() {
    let is_mixed =
        |templates: &str| rules(&check(job("workflow", templates))).contains(&"error framework/mixed".to_owned());
    let (torch, flow) = ("image: 'pytorch/pytorch:2.5.1'", "image: 'tensorflow/tensorflow:2.17.0'");
    assert!(!is_mixed(&format!("templates: {{1: {{container: {{{flow}}}}}, 2: {{container: {{{torch}}}}}}}")));
    assert!(is_mixed(&format!("templates: {{2: {{container: {{{torch}}}, sidecars: [{{name: b, {flow}}}]}}}}")));
}
