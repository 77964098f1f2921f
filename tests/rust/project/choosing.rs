//! Choosing the rules and the namespace of a run, and what it says of the rest.
#![cfg(feature = "cli")]

use serde_json::{Value, json};

use crate::support::cli::Folder;
use crate::support::{POD, Site, example, patch};

const FAULTY: &str = "\
apiVersion: v1
kind: Pod
metadata:
  name: train
  labels: {team: deep learning, gpus: 8}
spec:
  containers:
  - name: main
    image: app:1
    resources: {limits: {cpu: 1, memory: 4GiB, ephemeral-storage: 9GiB}}
";
const ALL: &str = "label/syntax schema/wrong-type schema/quantity schema/quantity";

#[track_caller]
fn rules(folder: &Folder, flags: &str) -> String {
    let report = folder.run(&format!("check --format json {flags}")).json();
    let findings = report["diagnostics"].as_array().unwrap();
    assert_eq!(report["summary"]["errors"], findings.iter().filter(|it| it["severity"] == "error").count());
    findings.iter().map(|it| it["rule"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_more_exact_of_select_and_ignore_wins() {
    let folder = Folder::with(&[("a.yaml", FAULTY)]);
    for (flags, expected) in [
        ("--select *", ALL),
        ("--select label,schema/wrong-type", "label/syntax schema/wrong-type"),
        ("--select label/* --select schema/wrong-type", "label/syntax schema/wrong-type"),
        ("--ignore schema/*", "label/syntax"),
        ("--select schema --ignore schema/quantity", "schema/wrong-type"),
        ("--select schema/wrong-type --ignore schema", "schema/wrong-type"),
        ("--select label --ignore ALL", "label/syntax"),
        ("--select label --ignore label", ""),
    ] {
        assert_eq!(rules(&folder, flags), expected, "{flags}");
    }
    assert_eq!(folder.run("check --ignore *").status, 0);
    folder.run("check --select label/sintax").is_refused("--select: there is no rule `label/sintax`; did you mean");
    folder.run("check --ignore shema").is_refused("--ignore: there is no rule `shema`");
}

#[test]
fn select_outranks_the_configs_rules_and_not_its_overrides() {
    let config = "{rules: {'*': off}, overrides: [{match: {names: [train]}, rules: {schema/quantity: off}}]}";
    let folder = Folder::with(&[("a.yaml", FAULTY), (".willrun.yaml", config)]);
    assert_eq!((&*rules(&folder, "--ignore label"), &*rules(&folder, "--select schema")), ("", "schema/wrong-type"));
}

#[test]
fn the_namespace_flag_changes_no_fix() {
    let mislaid = FAULTY.replace("spec:\n", "spec:\n  annotations: {a: b}\n");
    let folder = Folder::with(&[("a.yaml", &mislaid), ("b.json", &crate::support::yaml(FAULTY).to_string())]);
    let [plain, with_flag] =
        ["", "-n ml"].map(|flag| folder.run(&format!("check --diff --unsafe-fixes {flag}")).stdout);
    assert!(plain.contains("memory: 4Gi,") && plain == with_flag, "{plain}{with_flag}");
}

#[test]
fn a_file_that_cannot_be_read_is_not_checked_by_the_selected_rules_either() {
    let run = Folder::with(&[("a.yaml", &format!("{FAULTY}\t- ["))]).run("check --select label");
    assert!(run.status == 0 && run.stdout.contains("Not checked: a.yaml:11: it cannot be read"), "{}", run.stdout);
}

#[test]
fn fix_leaves_other_rules_and_excluded_files_alone() {
    let folder = Folder::with(&[("a.yaml", FAULTY), ("b.yaml", FAULTY)]);
    assert_eq!(folder.run("check --fix --select schema/quantity --exclude b.yaml").status, 0);
    assert_eq!((folder.read("a.yaml"), folder.read("b.yaml")), (FAULTY.replace("GiB", "Gi").into(), FAULTY.into()));
}

#[test]
fn a_star_stands_for_all_rules_and_is_outranked() {
    let with = |config: &str, text: &str| rules(&Folder::with(&[("a.yaml", text), (".willrun.yaml", config)]), "");
    assert_eq!(with("rules: {label/*: error, '*': off}", FAULTY), "label/syntax");
    assert_eq!(with("rules: {'*': off, schema/*: off, schema/wrong-type: warning}", FAULTY), "schema/wrong-type");
    assert_eq!(with("overrides: [{match: {files: [a.yaml]}, rules: {'*': off}}]", FAULTY), "");
    assert_eq!(with("", &FAULTY.replace("spec:", "spec:  # willrun: ignore *")), "label/syntax schema/wrong-type");
}

#[test]
fn an_override_can_name_objects() {
    let site = Site::config("overrides: [{match: {names: [train, old-*], kinds: [Pod]}, rules: {schema/*: off}}]");
    for (name, findings) in [("train", 1), ("old-1", 1), ("trainer", 4)] {
        assert_eq!(site.check(FAULTY.replace("train", name)).report.diagnostics.len(), findings, "{name}");
    }
}

#[test]
fn the_namespace_flag_is_for_objects_that_name_none() {
    let quota =
        "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: ml}, spec: {hard: {requests.cpu: 500m}}}";
    let elsewhere = patch(POD, "metadata: {namespace: web}");
    let folder = Folder::with(&[("jobs/a.yaml", POD), ("jobs/b.json", &elsewhere), ("quota.yaml", quota)]);
    assert_eq!(rules(&folder, "jobs --cluster quota.yaml -n web"), "");
    assert_eq!(rules(&folder, "jobs --cluster quota.yaml -n ml"), "capacity/quota");
    let plan = folder.run("plan jobs --format json --namespace ml").json();
    assert_eq!([&plan["workloads"][0]["namespace"], &plan["workloads"][1]["namespace"]], ["ml", "web"]);
    folder.run("check -n Not_valid").is_refused("--namespace");

    // An object beside the job is applied with it.
    folder.write("jobs/quota.yaml", quota.replace(", namespace: ml", ""));
    let report = folder.run("check jobs -n ml --format json").json();
    let found: Vec<_> =
        report["diagnostics"].as_array().unwrap().iter().map(|it| (&it["rule"], &it["object"])).collect();
    assert_eq!(found, [(&json!("capacity/quota"), &json!({"kind": "Pod", "name": "train", "namespace": "ml"}))]);
}

#[test]
fn the_namespace_flag_reaches_overrides_and_changes_nothing_else() {
    let config = "overrides: [{match: {namespaces: [sandbox]}, rules: {'*': off}}]";
    let folder = Folder::with(&[("a.yaml", &format!("{FAULTY}    image: app:2\n")), (".willrun.yaml", config)]);
    assert_eq!((&*rules(&folder, "-n sandbox"), rules(&folder, "-n ml")), ("", format!("{ALL} yaml/duplicate-key")));
    let class = "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 9}";
    assert_eq!(folder.pipe("check - -n ml", &format!("{class}\n---\n{}", example("jobs/pytorchjob.yaml"))).status, 0);
}

#[test]
fn statistics_count_each_rule() {
    let folder = Folder::with(&[("a.yaml", FAULTY)]);
    let run = folder.run("check --statistics");
    let rows: Vec<_> =
        run.stdout.lines().map(|line| line.split_whitespace().take(4).collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(
        rows[..4],
        ["COUNT RULE ERRORS FIXABLE", "2 schema/quantity 2 2", "1 label/syntax 1 0", "1 schema/wrong-type 1 1"]
    );
    assert_eq!(run.status, 1);
    assert_eq!(
        folder.run("check --statistics --format json --select schema/quantity").json(),
        json!([{"rule": "schema/quantity", "count": 2, "errors": 2, "warnings": 0, "infos": 0, "fixable": 2}])
    );
    folder.run("check --statistics --format sarif").is_refused("--statistics");
}

#[test]
fn what_was_passed_over_is_counted_and_listed() {
    let folder = Folder::with(&[
        ("a.yaml", &format!("{POD}\n---\n{{apiVersion: example.com/v1, kind: Widget, metadata: {{name: w}}}}")),
        ("ci.yaml", "on: push\n---\non: pull\n"),
        ("old/b.yaml", FAULTY),
    ]);
    let summary = folder.run("check --exclude old").stdout;
    let counts = "1 of other kinds skipped.\nPassed over: 1 file that is not Kubernetes and 1 excluded file or folder.";
    assert!(summary.contains(counts) && !summary.contains("ci.yaml"), "{summary}");
    let listed = folder.run("check --exclude old --show-passed-over").stdout;
    let expected = "a.yaml:4: passed over: willrun does not check the kind `Widget`\n\
        ci.yaml:1: passed over: it is not a Kubernetes object\nold/: passed over: `--exclude` names it\n";
    assert!(listed.starts_with(expected), "{listed}");
    let report = folder.run("check --exclude old --format json").json();
    let kinds: Vec<&Value> = report["passedOver"].as_array().unwrap().iter().map(|it| &it["what"]).collect();
    assert_eq!(kinds, ["otherKind", "otherYaml", "excluded"]);
}

#[test]
fn what_could_not_be_checked_fails_a_run_only_on_request() {
    let nodes = "{apiVersion: willrun/v1, kind: ClusterFacts, pools: [{name: cpu, machineType: m5.xlarge}]}";
    let template = "{{- if .Values.on }}\napiVersion: v1\nkind: {{ .Values.kind }}\n{{- end }}\n";
    let folder = Folder::with(&[("a.yaml", POD), ("nodes.yaml", nodes), ("template.yaml", template)]);
    let statuses = |inputs| {
        ["", "--fail-on-unchecked=files", "--fail-on-unchecked"]
            .map(|flag| folder.run(&format!("check {flag} {inputs}")).status)
    };
    assert_eq!(statuses("a.yaml --cluster nodes.yaml"), [0, 0, 0]);
    assert_eq!(statuses("a.yaml"), [0, 0, 1]);
    assert_eq!(statuses("a.yaml template.yaml --cluster nodes.yaml"), [0, 1, 1]);
}

#[test]
fn a_bad_gitignore_above_the_folder_stops_nothing() {
    let folder = Folder::with(&[("up/jobs/a.yaml", POD), ("up/jobs/b.yaml", FAULTY)]);
    folder.write(".gitignore", b"[z-a]\n[\n{a,\n***/x\n\\\n\xff\xfe\0\nb.yaml\n");
    std::fs::create_dir(folder.path("up/.gitignore")).unwrap();
    let output = folder.command("check").current_dir(folder.path("up/jobs")).output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
    assert_eq!(folder.run("check up/jobs --format json").json()["summary"]["files"], 1);
}
