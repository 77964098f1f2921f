//! The form and the text as two views of one job.

mod support;

use support::{Site, example, project_path};
use willrun::Source;
use willrun::diagnostic::{Edit, LineIndex, Span};
use willrun::document::edit::{self, Refusal};
use willrun::editor::form::FieldKind::{self, *};
use willrun::editor::form::{self, Change, ChangeError, Field, FieldId, Form};

const JOB: &str = "\
# Nightly training.
apiVersion: batch/v1
kind: Job
metadata:
  name: train # short
spec:
  parallelism: 2
  completions: 2
  completionMode: Indexed
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: 'registry.example/train:1'
          resources:
            requests: {cpu: 2, memory: 8Gi} # measured
            limits:
              cpu: 4
              memory: 8Gi
";

fn read(text: &str, job: usize) -> Form {
    form::read(&Site::default().engine().unwrap(), Source::new("job.yaml", text), job)
}

fn fields(form: &Form) -> impl Iterator<Item = &Field> {
    let job = form.job.as_ref().expect("no job");
    let labels = job.labels.iter().flat_map(|label| [&label.key, &label.value]);
    job.fields.iter().chain(labels).chain(job.roles.iter().flat_map(|role| &role.fields))
}

fn field(text: &str, kind: FieldKind, index: usize) -> Field {
    fields(&read(text, 0)).find(|field| field.id == FieldId { kind, index }).expect("no such field").clone()
}

fn rules_at(text: &str, kind: FieldKind, index: usize) -> Vec<String> {
    let report = read(text, 0).report;
    field(text, kind, index).findings.iter().map(|&at| report.diagnostics[at].rule.clone()).collect()
}

fn change(text: &str, job: usize, field: FieldId, value: Option<&str>) -> Result<String, ChangeError> {
    let change = Change { job, field, value: value.map(str::to_owned) };
    let edits = form::change(&Site::default().engine().unwrap(), Source::new("job.yaml", text), &change)?;
    let lines = LineIndex::new(text);
    let edits = edits.into_iter().map(|edit| Edit {
        span: Span::new(lines.offset(edit.range.start), lines.offset(edit.range.end)),
        text: edit.text,
    });
    Ok(edit::apply(text, &edits.collect::<Vec<_>>()).expect("the edits overlap"))
}

#[track_caller]
fn set(text: &str, kind: FieldKind, index: usize, value: &str) -> String {
    change(text, 0, FieldId { kind, index }, Some(value)).unwrap()
}

#[test]
fn the_fields_show_the_text() {
    let form = read(JOB, 0);
    let shown: Vec<_> = fields(&form).map(|field| (field.id.kind, field.value.as_str())).collect();
    let role = [(Image, "registry.example/train:1"), (Replicas, "2"), (Cpu, "2"), (Memory, "8Gi")];
    let unset = [AcceleratorCount, Accelerator, MachineType].map(|kind| (kind, ""));
    assert_eq!(shown, [&[(Name, "train"), (Namespace, "")][..], &role, &unset].concat());
    let paths = ["requests", "limits"].map(|side| format!("spec.template.spec.containers[0].resources.{side}.cpu"));
    assert_eq!(field(JOB, Cpu, 0).paths, paths);
}

#[test]
fn a_change_touches_only_its_own_value() {
    assert_eq!(set(JOB, Name, 0, "2024"), JOB.replace("name: train", "name: \"2024\""));
    assert_eq!(set(JOB, Image, 0, "other:2"), JOB.replace("registry.example/train:1", "other:2"));
    assert_eq!(set(JOB, Namespace, 0, "ml"), JOB.replace("# short\n", "# short\n  namespace: ml\n"));
}

#[test]
fn a_limit_follows_its_request_when_equal_or_passed() {
    assert_eq!(set(JOB, Memory, 0, "4Gi"), JOB.replace("8Gi", "4Gi"));
    assert_eq!(set(JOB, Cpu, 0, "0.5"), JOB.replace("cpu: 2", "cpu: \"0.5\""));
    assert_eq!(set(JOB, Cpu, 0, "6"), JOB.replace("cpu: 2", "cpu: 6").replace("cpu: 4", "cpu: 6"));
}

#[test]
fn counts_that_equal_the_replicas_move_with_them() {
    assert_eq!(set(JOB, Replicas, 0, "8"), JOB.replace("ism: 2", "ism: 8").replace("ions: 2", "ions: 8"));
    let queue = JOB.replace("completions: 2", "completions: 50");
    assert_eq!(set(&queue, Replicas, 0, "8"), queue.replace("ism: 2", "ism: 8"));
}

#[test]
fn an_accelerator_is_added_changed_and_taken_out() {
    let one = set(JOB, Accelerator, 0, "amd.com/gpu");
    assert_eq!(one, format!("{JOB}              amd.com/gpu: 1\n"));
    let other = set(&set(&one, AcceleratorCount, 0, "4"), Accelerator, 0, "nvidia.com/gpu");
    assert_eq!(other, set(JOB, AcceleratorCount, 0, "4"));
    assert_eq!(set(&other, Accelerator, 0, ""), JOB);
}

#[test]
fn an_emptied_field_leaves_no_empty_map() {
    let pinned = set(JOB, MachineType, 0, "g5.xlarge");
    assert_eq!(pinned, format!("{JOB}      nodeSelector:\n        node.kubernetes.io/instance-type: g5.xlarge\n"));
    assert_eq!(set(&pinned, MachineType, 0, ""), JOB);
    let bare = set(&set(JOB, Cpu, 0, ""), Memory, 0, "");
    assert_eq!(bare, JOB[..JOB.find("          resources:").unwrap()]);
}

#[test]
fn labels_are_added_renamed_and_removed() {
    let one = set(&set(JOB, LabelKey, 0, "team"), LabelValue, 0, "no");
    assert_eq!(one, JOB.replace("# short\n", "# short\n  labels:\n    team: \"no\"\n"));
    let two = set(&one, LabelKey, 1, "tier");
    let taken = Err(ChangeError::Refused(Refusal::KeyTaken("team".into())));
    assert_eq!(change(&two, 0, FieldId { kind: LabelKey, index: 1 }, Some("team")), taken);
    assert_eq!(change(&two, 0, FieldId { kind: LabelKey, index: 2 }, Some("team")), taken);
    assert_eq!(change(&one, 0, FieldId { kind: LabelKey, index: 0 }, None).unwrap(), JOB);
}

#[test]
fn each_headline_finding_is_at_its_field() {
    let job = example("jobs/pytorchjob.yaml");
    assert_eq!(rules_at(&set(&job, Image, 1, "tensorflow/tensorflow:2.17.0"), Image, 1), ["framework/mixed"]);
    assert_eq!(rules_at(&set(&job, Cpu, 1, ""), Cpu, 1), ["cpu/undetectable"]);
    assert_eq!(rules_at(&set(&job, LabelValue, 0, "a b"), LabelValue, 0), ["label/syntax"]);
    let bad_key = set(&job, LabelKey, 0, "a b");
    assert_eq!(rules_at(&bad_key, LabelKey, 0), ["label/syntax"]);
    assert!(rules_at(&bad_key, LabelValue, 0).is_empty());
    let greedy = set(&set(&job, MachineType, 1, "p3.16xlarge"), AcceleratorCount, 1, "9");
    assert_eq!(rules_at(&greedy, AcceleratorCount, 1), ["accelerator/exceeds-node"]);
}

#[test]
fn the_form_waits_while_the_text_is_broken() {
    let broken = format!("{JOB}---\nkind: [\n");
    let form = read(&broken, 0);
    assert_eq!((form.job, &*form.report.diagnostics[form.waits_for.unwrap()].rule), (None, "yaml/syntax"));
    assert_eq!(change(&broken, 0, FieldId { kind: Name, index: 0 }, Some("x")), Err(ChangeError::Unreadable));
}

#[test]
fn one_job_among_several_objects_is_shown_and_changed() {
    let second = JOB.replace("name: train", "name: Second");
    let text = format!("{JOB}---\n{{apiVersion: v1, kind: Namespace, metadata: {{name: ml}}}}\n---\n{second}");
    assert!(field(&text, Name, 0).findings.is_empty());
    let form = read(&text, 7);
    assert_eq!((form.jobs.len(), form.job.unwrap().index), (2, 1));
    let name = FieldId { kind: Name, index: 0 };
    assert_eq!(change(&text, 1, name, Some("next")).unwrap(), text.replace("Second", "next"));
    assert_eq!(change(&text, 2, name, Some("next")), Err(ChangeError::NoSuchField));
}

#[test]
fn a_field_shared_through_an_anchor_is_locked() {
    let text = JOB.replace("name: train", "name: &name train").replace("name: main", "name: *name");
    assert!(field(&text, Name, 0).locked.unwrap().contains("anchor"));
    assert_eq!(change(&text, 0, FieldId { kind: Name, index: 0 }, Some("x")), Err(Refusal::Shared.into()));
    assert_eq!(field(&text, Image, 0).locked, None);
}

#[test]
fn spark_is_changed_through_its_own_fields() {
    let spark = example("jobs/sparkapplication.yaml");
    assert_eq!(field(&spark, Memory, 1).paths, ["spec.executor.memory"]);
    assert_eq!(set(&spark, Cpu, 1, "3"), spark.replace("cores: 2", "cores: 3"));
    let with_gpus = set(&spark, AcceleratorCount, 1, "2");
    assert_eq!(with_gpus, format!("{spark}    gpu:\n      quantity: 2\n      name: nvidia.com/gpu\n"));
    assert_eq!(set(&with_gpus, Accelerator, 1, ""), spark);
}

#[test]
fn a_train_job_is_changed_through_its_trainer() {
    let bare = "apiVersion: trainer.kubeflow.org/v1alpha1\nkind: TrainJob\nmetadata: {name: tune}\n\
                spec:\n  runtimeRef: {name: torch}\n  trainer:\n    command: [torchrun]\n";
    let sized = set(&set(bare, Replicas, 0, "2"), Cpu, 0, "4");
    assert_eq!(sized, format!("{bare}    numNodes: 2\n    resourcesPerNode:\n      limits:\n        cpu: 4\n"));
    assert!(field(bare, MachineType, 0).locked.is_some());
}

#[test]
fn a_pod_that_the_operator_makes_up_is_not_in_the_form() {
    let roles = read(&example("jobs/rayjob.yaml"), 0).job.unwrap().roles;
    assert!(!roles.is_empty() && roles.iter().all(|role| role.name != "submitter"));
}

#[test]
fn a_torchx_app_is_changed_in_its_own_units() {
    let app = r#"{"name": "app", "roles": [{"name": "w", "entrypoint": "python", "resource": {"memMB": 1024}}]}"#;
    assert_eq!(set(app, Memory, 0, "2048"), app.replace("1024", "2048"));
    assert_eq!(set(&set(app, Name, 0, ""), Name, 0, "app"), app);
}

#[test]
fn every_open_field_of_every_example_reads_back_what_was_set() {
    for file in std::fs::read_dir(project_path("examples/jobs")).unwrap() {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
        if read(&text, 0).job.is_none() {
            continue;
        }
        for FieldId { kind, index } in
            fields(&read(&text, 0)).filter(|field| field.locked.is_none()).map(|field| field.id)
        {
            let value = match kind {
                Replicas | Cpu | Memory | AcceleratorCount => "3",
                Accelerator => "amd.com/gpu",
                _ => "other",
            };
            let changed = change(&text, 0, FieldId { kind, index }, Some(value));
            let changed = changed.unwrap_or_else(|error| panic!("{kind:?} {index}: {error} in\n{text}"));
            assert_eq!(field(&changed, kind, index).value, value, "{kind:?} {index} in\n{changed}");
        }
    }
}
