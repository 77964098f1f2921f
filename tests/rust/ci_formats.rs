//! What CI systems read. A user's text must stay text in each.
#![cfg(feature = "cli")]

use crate::support::cli::Folder;
use crate::support::{POD, container};
use serde_json::json;

const FILE: &str = "a,b:<&%é.yaml";
const HOSTILE: &str =
    r#"{apiVersion: v1, kind: Namespace, metadata: {name: ml, labels: {team: "]]><b>&[x](y){0}%0A\n::error::z\0"}}}"#;

#[test]
fn sarif_has_rules_places_and_fixes() {
    let folder = Folder::with(&[("job.json", &container("resources: {limits: {memory: 4GiB}}")), (FILE, HOSTILE)]);
    let run = folder.run("check --format sarif");
    let log = &run.json()["runs"][0];
    for result in log["results"].as_array().unwrap() {
        let rule = &log["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert!(rule["id"] == result["ruleId"] && rule["help"]["markdown"].is_string());
        let [short, full] = ["shortDescription", "fullDescription"].map(|it| rule[it]["text"].as_str().unwrap());
        assert!(full.starts_with(short) && full.len() > short.len() && full.ends_with('.'), "{full}");
        assert!(rule["help"]["text"].as_str().unwrap().contains("```yaml"));
    }
    let [label, quantity] = [&log["results"][0], &log["results"][1]];
    assert_eq!(label["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "a%2Cb%3A%3C%26%25%C3%A9.yaml");
    assert!(label["message"]["text"].as_str().unwrap().contains(r"\[x\](y){{0}}"));
    let replacement = &quantity["fixes"][0]["artifactChanges"][0]["replacements"][0];
    assert_eq!(replacement["deletedRegion"], quantity["locations"][0]["physicalLocation"]["region"]);
    assert_eq!((&replacement["insertedContent"], run.status), (&json!({"text": "\"4Gi\""}), 1));
}

#[test]
fn sarif_describes_a_sites_policy_and_is_whole_without_findings() {
    let folder = Folder::with(&[("a.yaml", POD)]);
    assert_eq!(folder.run("check --format sarif").json()["runs"][0]["results"], json!([]));
    folder.write(".willrun.yaml", "policies: [{name: never, expression: 'false'}]");
    let rule = &folder.run("check --format sarif").json()["runs"][0]["tool"]["driver"]["rules"][0];
    assert!(rule["id"] == "policy/never" && rule["fullDescription"]["text"].is_string() && rule["help"].is_object());
}

#[test]
fn concise_has_one_line_for_a_finding() {
    let output = Folder::with(&[("a\n.yaml", HOSTILE)]).run("check --format concise").stdout;
    let lines: Vec<_> = output.lines().collect();
    assert!(
        lines[0].starts_with(r"a\n.yaml:1:71: error[label/syntax]: ") && lines[1].starts_with("1 error in"),
        "{output}"
    );
}

#[test]
fn gitlab_has_fingerprints_that_differ_and_survive_moved_lines() {
    let twice = format!("{HOSTILE}\n---\n{HOSTILE}\n");
    let folder = Folder::with(&[("jobs/a.yaml", &twice)]);
    let issues = |inside| {
        let mut command = folder.command("check --format gitlab");
        let output = command.current_dir(folder.path(inside)).env("CI_PROJECT_DIR", folder.path("")).output().unwrap();
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()
    };
    let before = issues("");
    assert_eq!(before[1]["location"], json!({"path": "jobs/a.yaml", "lines": {"begin": 3, "end": 3}}));
    assert_eq!([&before[1]["check_name"], &before[1]["severity"]], ["label/syntax", "major"]);
    assert!(before[0]["fingerprint"] != before[1]["fingerprint"] && before[0]["description"].is_string());
    assert_eq!(issues("jobs"), before);
    folder.write("jobs/a.yaml", format!("# moved\n{twice}"));
    assert_eq!(issues("")[1]["fingerprint"], before[1]["fingerprint"]);
    folder.write("jobs/a.yaml", POD);
    assert_eq!(issues(""), json!([]));
}

#[test]
fn a_files_name_in_the_summary_is_no_github_command() {
    let output =
        Folder::with(&[("::error::a.yaml", "on: push")]).run("check --format github --show-passed-over").stdout;
    assert!(output.starts_with("./::error::a.yaml"), "{output}");
}

#[test]
fn a_github_annotation_is_one_line() {
    let output = Folder::with(&[(FILE, HOSTILE)]).run("check --format github").stdout;
    let commands: Vec<_> = output.lines().filter(|line| line.starts_with("::")).collect();
    assert_eq!(commands.len(), 1, "{output}");
    assert!(commands[0].starts_with("::error file=a%2Cb%3A<&%25é.yaml,line=1,endLine=1,col=71,"), "{output}");
    assert!(commands[0].contains(r"{0}%250A\n::error::z"), "{output}");
}

#[test]
fn junit_fails_only_at_the_failing_level() {
    let folder = Folder::with(&[(FILE, HOSTILE), ("good.yaml", POD), ("doubtful.json", &container("resources: null"))]);
    let output = folder.run("check --format junit").stdout;
    assert!(output.contains(r#"tests="3" failures="1""#) && output.contains("<system-out>doubtful.json:"), "{output}");
    assert!(output.contains("]]&gt;&lt;b&gt;&amp;") && !output.contains("<b>") && !output.contains('\0'), "{output}");
    assert!(folder.run("check --format junit --fail-on warning").stdout.contains(r#"tests="3" failures="2""#));
}

#[test]
fn helms_source_template_is_named_for_its_document_only() {
    let rendered = format!("---\n# Source: chart/templates/team.yaml\n{HOSTILE}\n---\n{HOSTILE}\n");
    let folder = Folder::with(&[]);
    let report = folder.pipe("check - --format json", &rendered).json();
    assert_eq!(
        [&report["diagnostics"][0]["source"], &report["diagnostics"][1]["source"]],
        [&json!("chart/templates/team.yaml"), &json!(null)]
    );
    for format in ["text", "concise", "sarif", "github", "junit"] {
        assert!(
            folder
                .pipe(&format!("check - --format {format}"), &rendered)
                .stdout
                .contains("from chart/templates/team.yaml")
        );
    }
}

#[test]
fn the_pre_commit_hook_passes_over_other_yaml() {
    let hooks =
        crate::support::yaml(&std::fs::read_to_string(crate::support::project_path(".pre-commit-hooks.yaml")).unwrap());
    let entry = hooks[0]["entry"].as_str().unwrap().strip_prefix("willrun ").unwrap();
    let folder = Folder::with(&[("package.json", "{}"), ("ci.yaml", "on: push\n"), ("bad.yaml", HOSTILE)]);
    assert_eq!(folder.run(&format!("{entry} package.json ci.yaml")).status, 0);
    assert_eq!(folder.run(&format!("{entry} package.json bad.yaml")).status, 1);
}

#[test]
fn many_files_come_out_in_order() {
    let names: Vec<_> = (0..200).map(|number| format!("{number:03}.yaml")).collect();
    let folder = Folder::with(&names.iter().map(|name| (&**name, HOSTILE)).collect::<Vec<_>>());
    let report = folder.run("check --format json").json();
    let files: Vec<_> = report["diagnostics"].as_array().unwrap().iter().map(|d| d["file"].as_str().unwrap()).collect();
    assert_eq!(files, names);
}

#[cfg(unix)]
#[test]
fn bash_completes_flags() {
    let script = Folder::with(&[]).run("completions bash").stdout;
    let typed = "COMP_WORDS=(willrun check --fail); COMP_CWORD=2; _willrun willrun --fail check; echo $COMPREPLY";
    let output = std::process::Command::new("bash").arg("-c").arg(format!("{script}\n{typed}")).output().unwrap();
    assert_eq!(output.stdout, b"--fail-on\n");
}

#[test]
fn no_color_outranks_a_request_for_colour() {
    let folder = Folder::with(&[("bad.yaml", HOSTILE)]);
    let output = folder.command("check").envs([("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]).output().unwrap();
    assert!(!output.stdout.is_empty() && !output.stdout.contains(&0x1b));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly_in_every_format() {
    // More output than a pipe holds, so that the write fails whenever the reader leaves.
    let folder = Folder::with(&[("bad.yaml", &format!("---\n{HOSTILE}\n").repeat(1000))]);
    for format in ["text", "concise", "json", "sarif", "github", "gitlab", "junit"] {
        let mut child = folder.command(&format!("check --format {format}")).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &*output.stderr), (Some(141), &b""[..]), "{format}");
    }
}

const CHART: [(&str, &str); 4] = [
    ("train/Chart.yaml", "{apiVersion: v2, name: train, version: 1.0.0}"),
    ("train/values.yaml", "team: vision\n"),
    ("train/values-prod.yaml", "team: deep learning\n"),
    (
        "train/templates/ml.yaml",
        "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: ml\n  labels:\n    team: {{ .Values.team }}\n",
    ),
];
const FORMATS: [&str; 7] = ["text", "concise", "json", "sarif", "github", "gitlab", "junit"];

#[test]
fn every_format_names_the_release_and_the_places_in_other_files() {
    let folder = Folder::with(&CHART);
    for format in FORMATS {
        let output = folder.run(&format!("check --format {format}")).stdout;
        for words in ["train/values-prod.yaml", "train with ", "train/templates/ml.yaml", "the template prints it here"]
        {
            assert!(output.contains(words), "no `{words}` in {format}, for which helm must be on the PATH: {output}");
        }
    }
}

#[test]
fn every_format_tells_of_a_chart_that_could_not_be_checked() {
    let folder = Folder::with(&CHART);
    let without_helm =
        |flags: &str| folder.command(&format!("check {flags}")).env("PATH", folder.path("none")).output().unwrap();
    for format in FORMATS {
        let output = without_helm(&format!("--format {format}"));
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success() && said.contains("helm is not installed"), "{format}: {said}");
    }
    assert_eq!(without_helm("--fail-on-unchecked=files").status.code(), Some(1));
}
