//! Charts, overlays and GitOps objects, through the command line and the real `helm` and `kustomize`.
//!
//! The tests that need those are ignored unless asked for. `npm test` installs both, and runs them.

mod context;
mod gitops;
mod helm;
mod kustomize;
mod programs;

use serde_json::Value;

use crate::support::cli::Folder;

const CHART: &str = "apiVersion: v2\nname: train\nversion: 0.1.0\n";
const VALUES: &str = "workers: 4\nteam: speech\ngpus: 4\nmemory: 32Gi\n";
/// A g5.12xlarge has 4 GPUs.
const TEMPLATE: &str = r#"apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-train
  labels:
    team: {{ .Values.team | quote }}
spec:
  parallelism: {{ .Values.workers }}
  template:
    spec:
      restartPolicy: Never
      nodeSelector:
        node.kubernetes.io/instance-type: g5.12xlarge
      containers:
      - name: main
        image: registry.example/train:1
        resources:
          limits:
            cpu: 8
            memory: {{ .Values.memory }}
            nvidia.com/gpu: {{ .Values.gpus }}
"#;

/// The chart above in `c/`, with these files added or replaced.
fn chart(files: &[(&str, &str)]) -> Folder {
    let own = [("c/Chart.yaml", CHART), ("c/values.yaml", VALUES), ("c/templates/job.yaml", TEMPLATE)];
    Folder::with(&[&own, files].concat())
}

/// The template as a whole manifest. The memory is on line 20, and the GPUs on line 21.
fn job(memory: &str, gpus: &str) -> String {
    let filled = [
        ("{{ .Release.Name }}-", ""),
        ("{{ .Values.team | quote }}", "speech"),
        ("{{ .Values.workers }}", "1"),
        ("{{ .Values.memory }}", memory),
        ("{{ .Values.gpus }}", gpus),
    ];
    filled.iter().fold(TEMPLATE.to_owned(), |text, (action, value)| text.replace(action, value))
}

struct Checked(Value);

#[track_caller]
fn check(folder: &Folder, arguments: &str) -> Checked {
    Checked(folder.run(&format!("check --format json {arguments}")).json())
}

impl Checked {
    /// Asserts all errors and warnings, each as "RULE at FILE:LINE".
    #[track_caller]
    fn gives(&self, expected: &[&str]) -> &Self {
        let findings = self.0["diagnostics"].as_array().unwrap().iter().filter(|it| it["severity"] != "info");
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let said =
            |it: &Value| format!("{} at {}:{}", text(&it["rule"]), text(&it["file"]), it["range"]["start"]["line"]);
        assert_eq!(findings.map(said).collect::<Vec<_>>(), expected, "{:#}", self.0);
        self
    }

    /// Asserts all that could not be checked, each as its file and some words of the reason.
    #[track_caller]
    fn lacks(&self, expected: &[(&str, &str)]) -> &Self {
        let found = self.0["notChecked"].as_array().cloned().unwrap_or_default();
        let is_it = |(it, (file, words)): (&Value, &(&str, &str))| {
            it["file"] == *file && it["reason"].as_str().unwrap().contains(words)
        };
        assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_it), "{found:#?}");
        self
    }

    fn first(&self) -> &Value {
        &self.0["diagnostics"][0]
    }
}

fn text_of(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}
