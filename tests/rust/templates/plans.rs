use willrun::engine::WorkloadPlan;
use willrun::{PlanOptions, Source, editor};

use super::{discovered, job};
use crate::support::Site;

const NODE: &str = "apiVersion: v1\nkind: Node\nmetadata: {name: a, labels: {node.kubernetes.io/instance-type: g5.12xlarge}}\n\
                    status: {allocatable: {cpu: 64, memory: 256Gi, pods: 110, nvidia.com/gpu: 8}}\n";

fn plans(site: Site<'_>, text: &str) -> Vec<WorkloadPlan> {
    site.engine().unwrap().plan(&[discovered("job.yaml", text)], &PlanOptions::default()).workloads
}

#[test]
fn a_template_is_planned_as_far_as_it_is_known() {
    let text =
        job(&[("name: train", "name: {{ run }}-a"), ("    team: speech\n", "{% if a %}\n    team: a\n{% endif %}\n")]);
    let plan = &plans(Site::cluster(NODE), &text)[0];
    assert_eq!((&*plan.name, plan.totals.gpus, plan.unknown.len()), ("{{ run }}-a", 8, 0));
    assert!(plan.placement.as_ref().unwrap().fits);
}

#[test]
fn what_depends_on_a_placeholder_is_named() {
    for (change, unknown) in [
        (("gpu: 4", "gpu: $GPUS"), &["nvidia.com/gpu", "placement"][..]),
        (("parallelism: 2", "parallelism: {{ pods }}"), &["cpu", "nvidia.com/gpu", "pods", "placement"]),
        (("g5.12xlarge", "<type>"), &["placement"]),
    ] {
        let plan = &plans(Site::cluster(NODE), &job(&[change]))[0];
        assert_eq!(plan.unknown, unknown);
        assert_eq!(plan.placement, None);
    }
}

#[test]
fn variables_fill_a_plan_and_a_lens() {
    let site = Site::config("variables: {GPUS: 2, NOTE: \"a\\n# b\\n# c\"}");
    let text = format!("# $NOTE\n{}", job(&[("gpu: 4", "gpu: $GPUS")]));
    assert_eq!(plans(site, &text)[0].totals.gpus, 4);
    let lens = |site: Site<'_>| editor::lenses(&site.engine().unwrap(), Source::new("job.yaml", &text)).remove(0);
    assert_eq!((lens(site).range.start.line, &*lens(site).text), (2, "2 pods · 4 GPUs"));
    assert_eq!(lens(Site::default()).text, "Its size depends on a placeholder");
}

#[test]
fn a_patch_is_no_job() {
    let patch = job(&[("        image: registry.example/train:1.4\n", ""), ("      restartPolicy: Never\n", "")]);
    assert_eq!(plans(Site::default(), &patch), []);
}
