//! Files that something still has to fill in or complete, as they are found in a folder.

mod control_lines;
mod other_files;
mod placeholders;
mod plans;
mod variables;

use willrun::{CheckOptions, Source};

use crate::support::{Checked, Site};

/// It asks for all the GPUs of its machine.
const JOB: &str = "\
apiVersion: batch/v1
kind: Job
metadata:
  name: train
  labels:
    team: speech
spec:
  parallelism: 2
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: runner
      nodeSelector:
        node.kubernetes.io/instance-type: g5.12xlarge
      containers:
      - name: main
        image: registry.example/train:1.4
        resources:
          limits:
            cpu: 8
            nvidia.com/gpu: 4
";

const TOO_MANY_GPUS: &str =
    "error accelerator/exceeds-node spec.template.spec.containers[0].resources.limits[nvidia.com/gpu]";

#[track_caller]
fn changed(text: &str, changes: &[(&str, &str)]) -> String {
    changes.iter().fold(text.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "no `{old}` in:\n{text}");
        text.replacen(old, new, 1)
    })
}

fn job(changes: &[(&str, &str)]) -> String {
    changed(JOB, changes)
}

/// `lines` are further fields of the container.
fn job_with(lines: &str) -> String {
    job(&[("        resources:\n", &format!("        {}\n        resources:\n", lines.replace('\n', "\n        ")))])
}

fn discovered<'s>(name: &'s str, text: &'s str) -> Source<'s> {
    Source { is_discovered: true, ..Source::new(name, text) }
}

fn found_at(site: Site<'_>, name: &str, text: &str) -> Checked {
    let report = site.engine().unwrap().check(&[discovered(name, text)], &CheckOptions::default());
    Checked { report, text: text.to_owned() }
}

fn found(text: &str) -> Checked {
    found_at(Site::default(), "job.yaml", text)
}

fn rules(checked: &Checked) -> Vec<&str> {
    checked.report.diagnostics.iter().map(|finding| &*finding.rule).collect()
}
