use std::path::PathBuf;

use willrun::diagnostic::Passed;
use willrun::project;

use super::{JOB, changed, found_at, job};
use crate::support::memory::Memory;
use crate::support::{Site, check};

const PATCH: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
      - name: main
        env: [{name: MODE, value: debug}]
";

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers: [{name: main}]\n";

#[track_caller]
fn passed_over(name: &str, text: &str) -> Vec<Passed> {
    let checked = found_at(Site::default(), name, text);
    checked.is_clean().report.passed_over.iter().map(|passed| passed.what).collect()
}

fn errors(name: &str, text: &str) -> usize {
    found_at(Site::default(), name, text).report.summary.errors
}

#[test]
fn a_part_of_an_object_is_passed_over() {
    let no_image = job(&[("        image: registry.example/train:1.4\n", "")]);
    for (name, text) in [
        ("debug.yaml", PATCH),
        ("image.yaml", &changed(PATCH, &[("env: [{name: MODE, value: debug}]", "image: web:2")])),
        ("scale.yaml", "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 3}\n"),
        ("gpu-patch.yaml", &no_image),
        ("patches/gpu.yaml", &no_image),
        ("guide.yaml", &changed(&no_image, &[("        resources:", "        # ...\n        resources:")])),
        ("drop.yaml", &format!("{JOB}$patch: delete\n")),
        ("ops.yaml", "- op: replace\n  path: /spec/replicas\n  value: 2\n"),
    ] {
        assert_eq!(passed_over(name, text), [Passed::Patch], "{name}");
        assert!(check(text).report.summary.errors > 0, "{name}");
    }
}

#[test]
fn other_yaml_may_quote_a_manifest_and_need_not_be_json() {
    let report = "version: 2\nrate: .inf\nserved:\n  apiVersion: apps/v1\n  kind: Deployment\n";
    assert_eq!(passed_over("report.yaml", report), [Passed::OtherYaml]);
    assert_eq!(errors("job.yaml", &job(&[("parallelism: 2", "parallelism: .inf")])), 1);
    assert_eq!(errors("pod.yaml", "\"apiVersion\": v1\n\"kind\": Pod\nstatus: [\n"), 1);
    assert_eq!(errors("pod.yaml", "\"apiVersion\": v1\n\"kind\": Pod\nextra: [\n"), 1);
    assert_eq!(errors("pod.json", "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"Pod\",\nextra: [\n"), 1);
    assert_eq!(errors("pod.json", "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"Pod\",\nstatus: [\n"), 1);
}

#[test]
fn a_whole_manifest_is_checked_whatever_it_is_called() {
    let no_image = job(&[("        image: registry.example/train:1.4\n", "")]);
    assert_eq!(errors("dispatcher.yaml", &no_image), 1);
    assert_eq!(errors("patchtst/train.yaml", &no_image), 1);
    assert_eq!(errors("patch.yaml", &job(&[("gpu: 4", "gpu: 8")])), 1);
    assert_eq!(errors("pod.yaml", POD), 1);
    assert!(errors("web.yaml", &format!("# Source: web/templates/web.yaml\n{PATCH}")) > 0);
    assert!(errors("web.yaml", &changed(PATCH, &[("  template:", "  selectors: {}\n  template:")])) > 0);
}

#[test]
fn a_pod_template_is_completed_by_its_program() {
    assert_eq!(passed_over("a.yaml", &POD.replace("main", "spark-kubernetes-driver")), [Passed::Template]);
    assert_eq!(passed_over("pod_template.yaml", POD), [Passed::Template]);
}

#[test]
fn a_file_of_comments_is_switched_off() {
    let parked: String = JOB.lines().map(|line| format!("# {line}\n")).collect();
    assert_eq!(passed_over("job.yaml", &parked), [Passed::Empty]);
}

#[test]
fn a_data_set_is_neither_parsed_nor_kept() {
    let quoted = serde_json::to_string(JOB).unwrap();
    let json = format!("{{\"rows\": [{}]}}", format!("{{\"apiVersion\": 1, \"kind\": {quoted}}},").repeat(3000));
    let yaml = format!("- answer: |\n    {}\n", JOB.replace('\n', "\n    ")).repeat(3000);
    let list =
        format!("apiVersion: v1\nkind: List\nitems:\n{}", format!("- {}\n", JOB.replace('\n', "\n  ")).repeat(3000));
    assert_eq!(passed_over("rows.json", &json), [Passed::DataSet]);
    assert_eq!(passed_over("rows.yaml", &yaml), [Passed::DataSet]);

    let values = "replicas: 2\n";
    let host = Memory::with(&[("d/a.json", &json), ("d/b.yaml", &yaml), ("d/c.yaml", &list), ("d/east.yaml", values)]);
    let files = project::read_files(&host, &[PathBuf::from("d")]).unwrap();
    assert_eq!(files.iter().map(|file| file.bytes.len()).collect::<Vec<_>>(), [2, 2, list.len(), values.len()]);
    assert_eq!(passed_over("a.json", str::from_utf8(&files[0].bytes).unwrap()), [Passed::DataSet]);
}
