//! No input may make the core panic, or give a finding that points outside its text.
//!
//! `CASES` and `SEED` make a longer or another run, and `SAMPLES` names a folder of further jobs to start from.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use crate::support::mutate::{add_typo, setting};
use crate::support::{Site, example, project_path, yaml};
use fastrand::Rng;
use serde_json::{Value, json};
use willrun::diagnostic::LineIndex;
use willrun::editor::form::{self, Change, Subject};
use willrun::{CheckOptions, Engine, PlanOptions, Source, admission, document};

const CONFIG: &str = "
kubernetesVersion: '1.34'
rules: {cpu/undetectable: error, ray/*: warning}
overrides: [{match: {namespaces: [ml], kinds: [Job], files: ['**/*.yaml']}, rules: {framework/mixed: off}}]
admins: [root]
featureGates: {kubernetes: {ImageVolume: true}}
policies: [{name: small, expression: 'workload.pods <= 2 && has(object.metadata.labels)', message: Too large}]
";

fn examples(folder: &str) -> Vec<String> {
    texts_in(&project_path("examples").join(folder))
}

fn jobs() -> Vec<String> {
    let further = std::env::var_os("SAMPLES").map(|folder| texts_in(folder.as_ref())).unwrap_or_default();
    [examples("jobs"), examples("faults"), further].concat()
}

fn texts_in(folder: &Path) -> Vec<String> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().filter(|path| path.is_file()).map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

fn exercise(engine: &Engine, bytes: &[u8]) {
    let sources = [Source::new("job.yaml", bytes)];
    engine.plan(&sources, &PlanOptions::default());
    let text = document::decode(bytes).unwrap().content;
    let lines = LineIndex::new(&text);
    for finding in engine.check(&sources, &CheckOptions::default()).diagnostics.iter().filter(|d| d.file == "job.yaml")
    {
        assert!(finding.range.start <= finding.range.end, "{finding:?}");
        assert!(finding.range.end <= lines.position(text.len()), "{finding:?}");
        assert!(!finding.help.is_empty() && !finding.message.contains('\n'), "{finding:?}");
    }
}

/// Runs `test` on changed copies of `samples`, and names the input that fails.
fn fuzz(samples: &[String], change: fn(&str, &mut Rng) -> Vec<u8>, test: impl Fn(&[u8], &mut Rng)) {
    let mut rng = Rng::with_seed(setting("SEED", 1));
    for _ in 0..setting("CASES", 1500) {
        let input = change(&samples[rng.usize(..samples.len())], &mut rng);
        let outcome = catch_unwind(AssertUnwindSafe(|| test(&input, &mut rng)));
        assert!(outcome.is_ok(), "on this input:\n{}", String::from_utf8_lossy(&input));
    }
}

fn fuzz_jobs(change: fn(&str, &mut Rng) -> Vec<u8>) {
    let clusters = examples("clusters");
    let sites = clusters.iter().map(|cluster| Site::cluster(cluster)).chain([Site::default()]);
    let engines: Vec<_> = sites.map(|site| site.engine().unwrap()).collect();
    let samples = [jobs(), clusters.clone()].concat();
    fuzz(&samples, change, |input, rng| exercise(&engines[rng.usize(..engines.len())], input));
}

fn typos(text: &str, rng: &mut Rng) -> Vec<u8> {
    let text = if rng.u8(..4) == 0 { yaml(text).to_string() } else { text.to_owned() };
    let mut bytes = (0..rng.u8(1..6)).fold(text, |text, _| add_typo(&text, rng)).into_bytes();
    match rng.u8(..12) {
        0 => bytes.truncate(rng.usize(..=bytes.len())),
        1 => bytes.insert(rng.usize(..=bytes.len()), rng.u8(..)),
        2 => bytes = [&[0xFF, 0xFE][..], &bytes].concat(),
        _ => {}
    }
    bytes
}

fn odd_value(rng: &mut Rng) -> Value {
    let quantity: String = (0..rng.u8(..8))
        .map(|_| rng.choice(["0", "9", "99999999999", ".", "e", "E", "-", "+", "i", "Gi", "m", "n"]).unwrap())
        .collect();
    let values = [
        json!(null),
        json!(true),
        json!(0),
        json!(-1),
        json!(0.5),
        json!(i32::MAX),
        json!(i64::MAX),
        json!(i64::MIN),
        json!(1e300),
        json!(""),
        json!("é😀"),
        json!("x".repeat(300)),
        json!(quantity),
        json!([]),
        json!([null]),
        json!([{}]),
        json!({}),
        json!({"name": null}),
    ];
    rng.choice(values).unwrap()
}

fn pointers(value: &Value, at: String, into: &mut Vec<String>) {
    match value {
        Value::Object(entries) => {
            entries.iter().for_each(|(key, child)| pointers(child, format!("{at}/{}", key.replace('/', "~1")), into))
        }
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, child)| pointers(child, format!("{at}/{index}"), into))
        }
        _ => {}
    }
    into.push(at);
}

fn odd_values(text: &str, rng: &mut Rng) -> Vec<u8> {
    let (mut tree, mut places) = (yaml(text), Vec::new());
    pointers(&tree, String::new(), &mut places);
    for _ in 0..rng.u8(1..4) {
        let value = odd_value(rng);
        tree.pointer_mut(&places[rng.usize(..places.len())]).into_iter().for_each(|place| *place = value.clone());
    }
    format!("{tree:#}").into_bytes()
}

fn slips_or_odd_values(text: &str, rng: &mut Rng) -> Vec<u8> {
    if rng.bool() { typos(text, rng) } else { odd_values(text, rng) }
}

#[test]
fn broken_text() {
    fuzz_jobs(typos);
}

#[test]
fn any_value_in_any_place() {
    fuzz_jobs(odd_values);
}

#[test]
fn any_cluster_file() {
    let jobs = examples("jobs");
    fuzz(&examples("clusters"), slips_or_odd_values, |input, rng| {
        match Site::cluster(&String::from_utf8_lossy(input)).engine() {
            Ok(engine) => exercise(&engine, jobs[rng.usize(..jobs.len())].as_bytes()),
            Err(error) => assert!(error.place.is_some() && !error.message.is_empty(), "{error}"),
        }
    });
}

#[test]
fn any_config_or_policy() {
    let (jobs, samples) = (jobs(), [examples("policies"), vec![CONFIG.to_owned()]].concat());
    fuzz(&samples, slips_or_odd_values, |input, rng| {
        let text = String::from_utf8_lossy(input);
        match if text.contains("apiVersion") { Site::cluster(&text) } else { Site::config(&text) }.engine() {
            Ok(engine) => exercise(&engine, jobs[rng.usize(..jobs.len())].as_bytes()),
            Err(error) => assert!(!error.message.is_empty()),
        }
    });
}

#[test]
fn any_review() {
    let cluster = example("clusters/pools.yaml");
    let engine = Site { config: Some(CONFIG), ..Site::cluster(&cluster) }.engine().unwrap();
    let review_of = |(job, operation): (&String, &str)| {
        let request = json!({
            "uid": "1", "operation": operation, "namespace": "ml", "userInfo": {"username": "submitter", "groups": ["ml"]},
            "object": yaml(job), "oldObject": (operation != "CREATE").then(|| yaml(job)),
        });
        json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}).to_string()
    };
    let operations = ["CREATE", "UPDATE", "UPDATE", "DELETE"].into_iter().cycle();
    let samples: Vec<_> = jobs().iter().zip(operations).map(review_of).collect();
    fuzz(&samples, slips_or_odd_values, |input, _| match admission::review(&engine, input) {
        Ok(answer) => assert!(serde_json::from_str::<Value>(&answer).unwrap()["response"]["allowed"].is_boolean()),
        Err(error) => assert!(!error.to_string().is_empty()),
    });
}

#[test]
fn any_change_in_the_form_of_any_job() {
    let engine = Site::cluster(&example("clusters/pools.yaml")).engine().unwrap();
    fuzz(&jobs(), slips_or_odd_values, |input, rng| {
        let source = Source::new("job.yaml", input);
        let Some(job) = form::read(&engine, source, Subject::Jobs, 0).job else { return };
        let fields: Vec<_> = job.fields.iter().chain(job.roles.iter().flat_map(|role| &role.fields)).collect();
        let Some(field) = rng.choice(fields) else { return };
        let value = rng.choice(["", "2", "a: b", "'", "é\n#", "-1"]).map(str::to_owned);
        let value = if rng.u8(..8) > 0 { value } else { None };
        let edits = form::change(&engine, source, Subject::Jobs, &Change { job: 0, field: field.id, value });
        assert!(edits.unwrap_or_default().is_sorted_by(|a, b| a.range.end <= b.range.start));
    });
}
