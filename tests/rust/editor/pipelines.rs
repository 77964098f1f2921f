use willrun::{Source, editor};

use super::cursor_in;
use crate::support::Site;

const KINDS: &str = "kinds: [{apiVersion: example.com/v1, kind: Trainer, groups: [{template: spec.template}]}]";

#[test]
fn each_kind_has_completion_and_hover() {
    let engine = Site::config(KINDS).engine().unwrap();
    for (api_version, kind, way, field) in [
        ("argoproj.io/v1alpha1", "Workflow", "", "entrypoint"),
        ("argoproj.io/v1alpha1", "ClusterWorkflowTemplate", "", "templates"),
        ("argoproj.io/v1alpha1", "CronWorkflow", "workflowSpec:\n    ", "podSpecPatch"),
        ("kubeflow.org/v1beta1", "Experiment", "", "maxTrialCount"),
        ("workload.codeflare.dev/v1beta2", "AppWrapper", "", "components"),
        ("nvidia.com/v1alpha1", "DynamoGraphDeployment", "services:\n   a:\n    ", "multinode"),
        ("workloads.x-k8s.io/v1alpha2", "RoleBasedGroup", "", "roleTemplates"),
        ("grove.io/v1alpha1", "PodCliqueSet", "template:\n    ", "cliques"),
        ("sagemaker.amazonaws.com/v1", "HyperPodPyTorchJob", "", "replicaSpecs"),
        ("example.com/v1", "Trainer", "template:\n   spec:\n    ", "nodeSelector"),
    ] {
        let head = format!("apiVersion: {api_version}\nkind: {kind}\nspec:\n  {way}");
        let (text, position) = cursor_in(&format!("{head}‸"));
        let offered = editor::complete(&engine, Source::new("job.yaml", &text), position).items;
        assert!(offered.iter().any(|item| item.label == field), "{kind}");
        let (text, position) = cursor_in(&format!("{head}‸{field}: a"));
        let hover = editor::hover(&engine, Source::new("job.yaml", &text), position);
        assert!(hover.is_some_and(|hover| hover.text.contains(field)), "{kind}");
    }
}
