//! A baseline hides the findings that it knows, and no others.
#![cfg(feature = "cli")]

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use willrun::project::{self, Filtered, Filters, Selection, Wanted};
use willrun::{Diagnostic, ObjectId, Report};

use crate::support::cli::{Folder, Run};
use crate::support::memory::Memory;
use crate::support::{POD, check, project_path};

const CONFIG: (&str, &str) = (".willrun.yaml", "baseline: known.json");

/// A Pod with a container for each amount of memory.
fn pod_with(memories: &[&str]) -> String {
    let container = |(index, memory)| {
        format!("  - name: c{index}\n    image: app:1\n    resources:\n      limits: {{cpu: 1, memory: {memory}}}\n")
    };
    let containers: String = memories.iter().enumerate().map(container).collect();
    format!("apiVersion: v1\nkind: Pod\nmetadata: {{name: train}}\nspec:\n  containers:\n{containers}")
}

#[track_caller]
fn adopted(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(&[&[CONFIG], files].concat());
    let run = folder.run("check --update-baseline");
    assert_eq!(run.status, 0, "{}{}", run.stdout, run.stderr);
    folder
}

/// The exit status, the lines of the findings, and the number of stale entries.
#[track_caller]
fn outcome(run: &Run) -> (i32, Vec<u64>, usize) {
    let report = run.json();
    let lines =
        report["diagnostics"].as_array().unwrap().iter().map(|it| it["range"]["start"]["line"].as_u64().unwrap());
    (run.status, lines.collect(), report["baselines"][0]["stale"].as_array().unwrap().len())
}

#[track_caller]
fn after(folder: &Folder, name: &str, text: &str) -> (i32, Vec<u64>, usize) {
    folder.write(name, text);
    outcome(&folder.run("check --format json"))
}

fn entries(folder: &Folder, field: &str) -> Vec<Value> {
    let baseline: Value = serde_json::from_slice(&folder.read("known.json")).unwrap();
    baseline["findings"].as_array().unwrap().iter().map(|entry| entry[field].clone()).collect()
}

fn stored() -> Folder {
    let folder = Folder::with(&[]);
    for name in [".willrun.yaml", "job.yaml", "known.json"] {
        folder.write(name, std::fs::read(project_path("tests/stored/baseline-1").join(name)).unwrap());
    }
    folder
}

#[test]
fn a_stored_baseline_keeps_working_and_is_written_as_it_was() {
    let folder = stored();
    let (bytes, report) = (folder.read("known.json"), folder.run("check --format json").json());
    assert_eq!(report["baselines"], json!([{"file": "known.json", "known": 2, "stale": []}]));
    assert_eq!((&report["diagnostics"], &report["summary"]["errors"]), (&json!([]), &json!(0)));
    assert_eq!((&report["summary"]["files"], &report["passedOver"]), (&json!(1), &Value::Null));
    assert_eq!(folder.run("check --no-baseline --format json").json()["summary"]["errors"], 2);
    std::fs::remove_file(folder.path("known.json")).unwrap();
    folder.run("check --update-baseline");
    assert_eq!(String::from_utf8(folder.read("known.json")), String::from_utf8(bytes));
}

#[test]
fn it_survives_moved_lines_and_items_and_another_notation() {
    let known = pod_with(&["4GiB"]);
    let folder = adopted(&[("a.yaml", &known)]);
    let bytes = folder.read("known.json");
    for text in [format!("# a comment\n\n{POD}\n---\n{known}"), crate::support::yaml(&known).to_string()] {
        assert_eq!(after(&folder, "a.yaml", &text), (0, vec![], 0), "{text}");
        assert!(folder.run("check --update-baseline").stderr.contains("known.json is up to date"));
        assert_eq!(folder.read("known.json"), bytes);
    }
    assert_eq!(after(&folder, "a.yaml", &pod_with(&["1Gi", "4GiB"])), (0, vec![], 0));
}

#[test]
fn a_second_finding_like_a_known_one_is_new() {
    let known = pod_with(&["1Gi", "4GiB"]);
    let folder = adopted(&[("a.yaml", &known)]);
    assert_eq!(after(&folder, "a.yaml", &pod_with(&["4GiB", "4GiB"])), (1, vec![9], 0));
    assert_eq!(after(&folder, "a.yaml", &pod_with(&["1Gi", "4GiB", "4GiB"])), (1, vec![17], 0));
    assert_eq!(after(&folder, "a.yaml", &format!("{known}---\n{known}")), (1, vec![27], 0));
    assert_eq!(after(&folder, "a.yaml", &known.replace("train", "serve")), (1, vec![13], 1));
    assert_eq!(after(&folder, "b.yaml", &known).1, [13, 13]);
}

#[test]
fn a_finding_that_got_worse_is_new() {
    let folder = adopted(&[("a.yaml", &pod_with(&["4GiB"]))]);
    assert_eq!(after(&folder, "a.yaml", &pod_with(&["8GiB"])), (1, vec![9], 1));

    // A policy's message names no value, and its place is not always that of the value that grew.
    let folder = stored();
    let job = String::from_utf8(folder.read("job.yaml")).unwrap();
    for worse in [job.replace("gpu: 8", "gpu: 9"), job.replace("\nspec:\n", "\nspec:\n  parallelism: 2\n")] {
        let (status, lines, stale) = after(&folder, "job.yaml", &worse);
        assert_eq!((status, lines.len(), stale), (1, 1, 1), "{worse}");
    }
    folder.run("check --update-baseline");
    let both = job.replace("\nspec:\n", "\nspec:\n  parallelism: 2\n").replace("gpu: 8", "gpu: 9");
    assert_eq!(after(&folder, "job.yaml", &both).0, 1);
}

#[test]
fn a_severity_may_fall_and_not_rise() {
    let at = |level| format!("{{baseline: known.json, rules: {{schema/quantity: {level}}}}}");
    let folder = adopted(&[("a.yaml", &pod_with(&["4GiB"]))]);
    assert_eq!(after(&folder, CONFIG.0, &at("warning")), (0, vec![], 0));
    folder.run("check --update-baseline");
    assert_eq!(after(&folder, CONFIG.0, &at("error")), (1, vec![9], 1));
}

#[test]
fn stale_entries_are_told_in_every_format_and_fail_nothing() {
    let folder = adopted(&[("a.yaml", &pod_with(&["4GiB"])), ("b.yaml", &pod_with(&["2GiB"]))]);
    folder.write("a.yaml", POD);
    for format in ["text", "concise", "sarif", "github", "gitlab", "junit"] {
        let Run { status, stdout, stderr } = folder.run(&format!("check --format {format}"));
        let said = stdout + &stderr;
        assert!(status == 0 && said.contains("1 entry of known.json is stale"), "{format}: {said}");
        assert!(said.contains("a.yaml: schema/quantity in Pod train"), "{format}: {said}");
    }
    assert!(folder.run("check --update-baseline").stderr.contains("0 findings added, 1 removed"));
    assert_eq!(entries(&folder, "file"), ["b.yaml"]);
    ["a.yaml", "b.yaml"].iter().for_each(|name| std::fs::remove_file(folder.path(name)).unwrap());
    assert_eq!(outcome(&folder.run("check --format json")), (0, vec![], 1));
}

#[test]
fn a_partial_run_neither_doubts_nor_drops_the_other_entries() {
    let faulty = pod_with(&["4GiB"]);
    let folder = adopted(&[("a/x.yaml", &faulty), ("b/x.yaml", &faulty)]);
    for flags in ["a", "a/x.yaml", "--exclude b", "--select label", "--ignore schema", "-"] {
        assert_eq!(outcome(&folder.pipe(&format!("check --format json {flags}"), POD)), (0, vec![], 0), "{flags}");
        folder.pipe(&format!("check --update-baseline {flags}"), POD);
        assert_eq!(entries(&folder, "file"), ["a/x.yaml", "b/x.yaml"], "{flags}");
    }
    assert_eq!(after(&folder, "b/x.yaml", &format!("{faulty}\t- [")).2, 0);
}

#[test]
fn it_holds_in_any_folder() {
    let limits = "{apiVersion: v1, kind: LimitRange, metadata: {name: cap}, spec: {limits: [{type: Container, max: {cpu: 500m}}]}}";
    let files = [("jobs/a.yaml", &*pod_with(&["4GiB"])), ("jobs/b.yaml", POD), ("jobs/limits.yaml", limits)];
    let folder = adopted(&files);
    folder.write("elsewhere/.keep", "");
    let (root, bytes) = (folder.path("").display().to_string(), folder.read("known.json"));
    let runs = [("jobs", ".".to_owned()), ("elsewhere", "../jobs --baseline ../known.json".to_owned()), ("/", root)];
    for (inside, flags) in runs {
        let run = |more| folder.command(&format!("check {flags} {more}")).current_dir(folder.path(inside)).output();
        let report: Value = serde_json::from_slice(&run("--format json").unwrap().stdout).unwrap();
        assert_eq!((&report["diagnostics"], &report["baselines"][0]["stale"]), (&json!([]), &json!([])), "{inside}");
        assert!(run("--update-baseline").unwrap().status.success() && folder.read("known.json") == bytes, "{inside}");
    }
    folder.run("check jobs/a.yaml --baseline elsewhere/known.json --update-baseline");
    assert!(String::from_utf8(folder.read("elsewhere/known.json")).unwrap().contains(r#""file":"../jobs/a.yaml""#));
}

#[test]
fn each_config_has_its_own_and_standard_input_may_have_one() {
    let faulty = pod_with(&["4GiB"]);
    let folder = adopted(&[("a.yaml", &faulty), ("team/.willrun.yaml", CONFIG.1), ("team/b.yaml", &faulty)]);
    assert_eq!(entries(&folder, "file"), ["a.yaml"]);
    assert!(String::from_utf8(folder.read("team/known.json")).unwrap().contains(r#""file":"b.yaml""#));
    assert_eq!(folder.pipe("check -", &faulty).status, 1);
    folder.pipe("check - --update-baseline", &faulty);
    assert_eq!((folder.pipe("check -", &faulty).status, folder.run("check").status), (0, 0));
}

#[test]
fn a_file_that_is_no_baseline_stops_the_run_and_is_not_written_over() {
    let folder = Folder::with(&[("a.yaml", POD)]);
    folder.run("check --baseline known.json").is_refused("there is no baseline known.json");
    folder.run("check --update-baseline").is_refused("--update-baseline needs a file");
    for (text, words) in [
        (POD, "known.json:1:2: this is not a baseline"),
        (r#"{"version": 2, "findings": {}}"#, "has version 2"),
        (r#"{"version": 1}"#, "missing field `findings`"),
        (r#"{"version": 1, "findings": [{"file": "a.yaml"}]}"#, "missing field `rule`"),
        ("{\n<<<<<<< HEAD\n", "known.json:2:1: the baseline has a merge conflict"),
    ] {
        folder.write("known.json", text);
        folder.run("check --baseline known.json --update-baseline").is_refused(words);
        assert_eq!(folder.read("known.json"), text.as_bytes());
    }
}

#[test]
fn it_is_read_as_windows_saves_it() {
    let folder = stored();
    let text = format!("\u{feff}{}", String::from_utf8(folder.read("known.json")).unwrap().replace('\n', "\r\n"));
    for bytes in [text.encode_utf16().flat_map(u16::to_le_bytes).collect(), text.into_bytes()] {
        folder.write("known.json", &bytes);
        assert_eq!(outcome(&folder.run("check --format json")), (0, vec![], 0));
        assert!(folder.run("check --update-baseline").status == 0 && folder.read("known.json") == bytes);
    }
}

/// Filters a report, as a render might have given it.
fn filtered(host: &Memory, report: Report, updates_baseline: bool) -> Filtered {
    let selection = Selection { paths: &[PathBuf::from(".")], ..Selection::default() };
    let wanted = Wanted { baseline: Some(Path::new("known.json")), updates_baseline, ..Wanted::default() };
    let mut projects = project::load(host, &selection).unwrap();
    let filters = Filters::new(host, &selection, &wanted, projects.iter_mut().collect()).unwrap();
    filters.apply(vec![(&projects[0], report)])
}

#[test]
fn the_entries_of_a_chart_that_was_not_rendered_are_not_stale() {
    let files = [("chart/Chart.yaml", "name: c"), ("east.yaml", "memory: 4GiB")];
    let finding = check(pod_with(&["4GiB"])).first().clone();
    let finding =
        Diagnostic { file: "east.yaml".to_owned(), renders: vec!["chart with east.yaml".to_owned()], ..finding };
    let mut first = filtered(&Memory::with(&files), Report { diagnostics: vec![finding], ..Report::default() }, true);
    let text = first.baselines.remove(0).update.unwrap().new.unwrap();
    let host = Memory::with(&[files[0], files[1], ("known.json", &text)]);

    let mut without_helm = Report::default();
    without_helm.could_not_check("chart/Chart.yaml", None, "helm is not installed");
    assert_eq!(filtered(&host, without_helm, false).baselines[0].stale, []);
    assert_eq!(filtered(&host, Report::default(), false).baselines[0].stale.len(), 1);
}

#[test]
fn a_finding_is_known_whether_its_file_is_rendered_or_not() {
    let (text, kustomization) = (pod_with(&["4GiB"]), ("prod/kustomization.yaml", ""));
    let files = [("base/a.yaml", &*text), kustomization];
    let plain = Diagnostic { file: files[0].0.to_owned(), ..check(&text).first().clone() };
    let rendered_as = |name: &str| Diagnostic {
        object: plain.object.clone().map(|object| ObjectId { name: name.to_owned(), ..object }),
        renders: vec!["prod".to_owned()],
        ..plain.clone()
    };
    let report = |findings: &[&Diagnostic]| Report {
        diagnostics: findings.iter().copied().cloned().collect(),
        ..Report::default()
    };
    let all = [rendered_as("train-x7f2k"), rendered_as("train-p9d4q"), plain.clone()];
    for first in &all {
        let known =
            filtered(&Memory::with(&files), report(&[first]), true).baselines.remove(0).update.unwrap().new.unwrap();
        let host = Memory::with(&[files[0], files[1], ("known.json", &known)]);
        for later in &all {
            assert_eq!(filtered(&host, report(&[later]), false).report.diagnostics, []);
            assert_eq!(filtered(&host, report(&[first, later]), false).report.diagnostics.len(), 1);
        }
    }
}

#[test]
fn a_finding_about_a_value_from_another_file_holds_in_any_folder() {
    let job = "{apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainJob, metadata: {name: a}, spec: {runtimeRef: {name: b}}}";
    let runtime = "{apiVersion: trainer.kubeflow.org/v1alpha1, kind: ClusterTrainingRuntime, metadata: {name: b},
      spec: {template: {spec: {replicatedJobs: [{name: node, template: {spec: {template: {spec: {containers: [
        {name: node, image: app, resources: {requests: {cpu: 8}, limits: {cpu: 1}}}]}}}}}]}}}}";
    let config = (CONFIG.0, "{baseline: known.json, cluster: [site], exclude: [site]}");
    let folder = adopted(&[config, ("ml/job.yaml", job), ("site/runtime.yaml", runtime)]);
    let all = folder.run("check --no-baseline --format concise").stdout;
    assert!(all.contains("in `site/runtime.yaml`"), "{all}");
    let output = folder.command("check --fail-on warning").current_dir(folder.path("ml")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
