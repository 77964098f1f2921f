use super::{SMALL, each_gives, job};
use crate::support::{Site, check, plan};

/// A JobSet of two entries with two GPUs each.
fn jobset(of_spec: &str, of_second: &str) -> String {
    let job = "template: {spec: {template: {spec: {containers:
        [{name: a, image: 'a:1', resources: {limits: {cpu: 1, nvidia.com/gpu: 2}}}]}}}}";
    format!(
        "{{apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, metadata: {{name: a}},
          spec: {{{of_spec} replicatedJobs: [{{name: first, {job}}}, {{name: second, {of_second} {job}}}]}}}}"
    )
}

const AFTER: &str = "dependsOn: [{name: first, status: Complete}],";
const BESIDE: &str = "dependsOn: [{name: first, status: Ready}],";

#[test]
fn an_entry_that_waits_for_another_to_complete_does_not_add_to_it() {
    let staged = jobset("", AFTER);
    SMALL.check(&staged).is_clean();
    let planned = SMALL.plan(&staged);
    assert_eq!((&planned["totals"]["gpus"], &planned["totals"]["pods"]), (&2.into(), &1.into()));
    assert_eq!(planned["placement"]["fits"], true);
    Site::config("policies: [{name: few, expression: workload.gpus <= 2}]").check(&staged).is_clean();
}

#[test]
fn an_entry_that_waits_for_another_to_be_ready_runs_beside_it() {
    for manifest in [jobset("", BESIDE), jobset("startupPolicy: {startupPolicyOrder: InOrder},", "")] {
        assert_eq!(super::rules(&SMALL.check(&manifest)), ["warning capacity/partial-fit"]);
        assert_eq!(plan(&manifest)["totals"]["gpus"], 4);
    }
}

#[test]
fn a_quota_holds_one_stage_at_a_time() {
    let quota =
        "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {requests.nvidia.com/gpu: 2}}}";
    Site::cluster(quota).check(jobset("", AFTER)).is_clean();
    assert_eq!(Site::cluster(quota).check(jobset("", BESIDE)).report.summary.warnings, 1);
}

#[test]
fn steps_run_as_the_graph_says() {
    let gpus = |graph: &str| plan(&job("workflow", &format!("templates: {{0: {graph}}}")))["totals"]["gpus"].clone();
    let (a, b) = ("name: a, template: train", "name: b, template: train");
    for (graph, wanted) in [
        (format!("{{dag: null, steps: [[{{{a}}}], [{{{b}}}]]}}"), 1),
        (format!("{{dag: null, steps: [[{{{a}}}, {{{b}}}]]}}"), 2),
        (format!("{{dag: {{tasks: [{{{a}}}, {{{b}}}]}}}}"), 2),
        (format!("{{dag: {{tasks: [{{{a}, depends: b}}, {{{b}}}]}}}}"), 1),
        (format!("{{dag: {{tasks: [{{{a}, withItems: [1, 2, 3]}}, {{{b}}}]}}}}"), 4),
        (format!("{{dag: {{tasks: [{{{a}, withSequence: {{start: 3, end: 7}}}}]}}}}"), 5),
        (format!("{{parallelism: 2, dag: {{tasks: [{{{a}, withItems: [1, 2, 3]}}, {{{b}}}]}}}}"), 2),
        (format!("{{dag: {{tasks: [{{{a}, when: 1 == 1}}, {{{b}, when: 1 == 2}}]}}}}"), 1),
    ] {
        assert_eq!(gpus(&graph), wanted, "{graph}");
    }
}

#[test]
fn a_daemon_stays_up() {
    let steps = "0: {dag: null, steps: [[{name: a, template: train}], [{name: b, template: prepare}]]}";
    let pods = |daemon| {
        plan(&job("workflow", &format!("templates: {{{steps}, 2: {{daemon: {daemon}}}}}")))["totals"]["pods"].clone()
    };
    assert_eq!((pods(false), pods(true)), (1.into(), 2.into()));
}

#[test]
fn only_a_step_that_surely_runs_is_an_error() {
    let large = "arguments: {parameters: {1: {value: '4'}}}";
    each_gives(
        SMALL,
        "workflow",
        &[
            (large, "error accelerator/exceeds-node"),
            (
                &format!("{large}\ntemplates: {{0: {{dag: {{tasks: {{1: {{when: a == b}}}}}}}}}}"),
                "warning accelerator/exceeds-node",
            ),
            (&format!("{large}\nentrypoint: prepare"), "warning accelerator/exceeds-node"),
            ("templates: {0: {dag: {tasks: {1: {withItems: [1, 2, 3]}}}}}", "warning capacity/partial-fit"),
        ],
    );
}

#[test]
fn templates_that_call_each_other_come_to_an_end() {
    let level = |at: usize| {
        let call = |name| format!("{{name: {name}, template: t{}}}", (at + 1) % 40);
        format!("{{name: t{at}, steps: [[{}, {}], [{{name: c, template: leaf}}]]}}", call("a"), call("b"))
    };
    let templates: Vec<_> = (0..40).map(level).collect();
    let leaf = "{name: leaf, container: {image: 'a:1', resources: {limits: {cpu: 1}}}}";
    check(job("workflow", &format!("{{entrypoint: t0, templates: [{}, {leaf}]}}", templates.join(", ")))).is_clean();
}
