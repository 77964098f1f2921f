//! Holds our reading of YAML against kubectl's, on texts with random typos.
//!
//! `KUBECTL=path cargo test kubectl_reader -- --ignored`; `CASES` and `SEED` change the run.

use std::collections::BTreeMap;
use std::process::Command;

use crate::support::mutate::{add_typo, setting};
use serde_json::{Value, json};
use willrun::document;

const SAMPLES: [&str; 8] = [
    "a: 1\nb:\n  - x\n  - name: y\n    value: 'it''s'\nc: \"q\\t\"  # note\n",
    "a: [1, 2.5, {k: v, 'l': [on, no]}]\nb: {x: 1e3, y: 0644, z: ~}\n",
    "a: |\n  one\n   two\nb: >-\n  three\n  four\n\n  five\nc: end\n",
    "a: &a {x: 1, y: 2}\nb:\n  <<: *a\n  y: 3\nc: [*a, &b 4, *b]\n",
    "a:\n- - 1\n  - 2\n- k: v\n  l:\n  - m\n-\n  n: o\nb: long\n  text here\n",
    "a: [\n  \"x\",\n  y z,\n]\nb: \"one\n  two\"\nc: http://h:80/p?q=1#f\n",
    "a: {\"k\": \"v\", \"l\": [1, null]}\nb: 0x1F\nc: 1_000\nd: 12:30\ne: 2024-01-02\n3.10: f\n",
    "a: [sh, -c, echo $X, --lr=1e-4, 'a: b']\nb: {image: r.io/x:1, cpu: .5}\n",
];

fn manifest(number: u64, body: &str) -> String {
    let indented: String = body.split_inclusive('\n').map(|line| format!("  {line}")).collect();
    format!("apiVersion: example.com/v1\nkind: Sample\nmetadata:\n  name: case-{number}\ndata:\n{indented}\nlast: 1\n")
}

/// What kubectl makes of each file that it can read, by the object's name.
fn read_by_kubectl(folder: &std::path::Path) -> BTreeMap<String, Value> {
    let kubectl = std::env::var("KUBECTL").unwrap_or("kubectl".to_owned());
    let arguments = ["annotate", "--local", "--output", "json", "read=yes", "--filename"];
    let output =
        Command::new(kubectl).args(arguments).arg(folder).env("KUBECONFIG", folder.join("none")).output().unwrap();
    let objects = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().map(Result::unwrap);
    objects.map(|object| (object["metadata"]["name"].as_str().unwrap().to_owned(), object)).collect()
}

fn read_by_us(text: &str) -> Result<Value, String> {
    let mut outcome = Err("no document".to_owned());
    document::read(text, |document| {
        outcome = document.root.map(|root| json!(root)).ok_or_else(|| format!("{:?}", document.faults[0].kind));
    });
    outcome
}

fn content(object: &Value) -> Value {
    let mut content = object.clone();
    content["metadata"].take();
    content
}

#[test]
#[ignore = "needs kubectl; `npm test` runs it"]
fn what_kubectl_reads_we_read_alike() {
    let (mut rng, folder) = (fastrand::Rng::with_seed(setting("SEED", 1)), tempfile::tempdir().unwrap());
    let mut texts = BTreeMap::new();
    for number in 0..setting("CASES", 1500) {
        let sample = SAMPLES[rng.usize(..SAMPLES.len())].to_owned();
        let text = manifest(number, &(0..rng.u8(1..3)).fold(sample, |text, _| add_typo(&text, &mut rng)));
        std::fs::write(folder.path().join(format!("{number}.yaml")), &text).unwrap();
        texts.insert(format!("case-{number}"), text);
    }
    let theirs = read_by_kubectl(folder.path());
    assert!(theirs.len() > texts.len() / 3 && theirs.len() < texts.len(), "kubectl read {} files", theirs.len());

    // A wrong refusal would be a wrong error. The rest are corners such as `[?a]` and keys of several lines.
    let (mut wrong, mut missed) = (Vec::new(), Vec::new());
    for (name, text) in &texts {
        let body = text.split_once("\ndata:\n").unwrap().1;
        match (read_by_us(text), theirs.get(name)) {
            (Err(fault), Some(_)) => wrong.push(format!("refused as {fault}: {body:?}")),
            (Ok(ours), Some(kubectls)) if content(&ours) != content(kubectls) => {
                missed.push(format!("misread: {body:?}\n  ours {}\n  kubectl's {}", ours["data"], kubectls["data"]));
            }
            (Ok(_), None) => missed.push(format!("accepted: {body:?}")),
            _ => {}
        }
    }
    println!("{} cases, {} wrong, {} missed\n{}", texts.len(), wrong.len(), missed.len(), missed.join("\n"));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(missed.len() * 200 <= texts.len(), "too many texts are read otherwise than by kubectl");
}
