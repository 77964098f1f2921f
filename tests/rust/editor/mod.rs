//! What an editor shows. In these texts `‸` marks the cursor.

mod actions;
mod completion;
mod hover;
mod lens;
mod pipelines;
mod robustness;

use crate::support::Site;
use willrun::diagnostic::{LineIndex, Position};
use willrun::{Source, editor};

/// The text without its mark, and where that stood.
#[track_caller]
fn cursor_in(marked: &str) -> (String, Position) {
    let text = marked.replacen('‸', "", 1);
    let position = LineIndex::new(&text).position(marked.find('‸').expect("the text has no cursor"));
    (text, position)
}

/// A Pod, in blocks, whose `spec` goes on with these lines.
fn pod(spec: &str) -> String {
    format!("apiVersion: v1\nkind: Pod\nmetadata:\n  name: train\nspec:\n  restartPolicy: Never\n{spec}\n")
}

/// The same, whose container goes on with these lines.
fn container(fields: &str) -> String {
    pod(&format!("  containers:\n    - name: main\n      image: registry.example/train:1\n{fields}"))
}

fn rules_in(file: &str, text: &str) -> Vec<String> {
    let findings = editor::diagnose(&Site::default().engine().unwrap(), Source::new(file, text));
    findings.into_iter().map(|finding| finding.rule).collect()
}

#[test]
fn a_half_typed_document_leaves_the_findings_of_the_others() {
    let faulty = container("      resources: {limits: {cpu: 1, memory: 4GiB}}");
    let text = format!("{faulty}---\n{}---\n{faulty}", container("      resources: {limits: {\"mem"));
    assert_eq!(rules_in("job.yaml", &text), ["schema/quantity", "yaml/syntax", "schema/quantity"]);
}

#[test]
fn a_typo_on_the_first_line_does_not_silence_the_file() {
    for start in ["apiVersion:", "apiVersion:\u{a0}"] {
        assert_eq!(rules_in("job.yaml", &container("").replace("apiVersion: ", start)).len(), 1, "{start}");
    }
}

#[test]
fn other_files_and_templates_get_nothing_at_all() {
    let faulty = container("      resources: {limits: {memory: 4GiB}}");
    let files = [
        ("ci.yaml", "on: push\njobs:\n  test:\n    instanceType: p4d.24xlarge\n    a: 1\n    a: 2\n".to_owned()),
        ("broken.yaml", "services:\n  web: [\n\t".to_owned()),
        ("Chart.yaml", "apiVersion: v2\nname: chart\nversion: 1.0.0\n".to_owned()),
        ("package.json", "{\"name\": \"x\", \"kind\": \"tool\"}".to_owned()),
        ("chart/templates/pod.yaml", faulty.replace("train\n", "\"{{ .Release.Name }}\"\n")),
        ("pod.yaml", format!("{{{{- if .Values.enabled }}}}\n{faulty}{{{{- end }}}}\n")),
    ];
    let engine = Site::default().engine().unwrap();
    for (name, text) in &files {
        let (source, lines) = (Source::new(name, text), LineIndex::new(text));
        assert_eq!(editor::diagnose(&engine, source), [], "{name}");
        assert_eq!(editor::lenses(&engine, source), [], "{name}");
        for position in (0..=text.len()).map(|offset| lines.position(offset)) {
            assert_eq!(editor::hover(&engine, source, position), None, "{name}");
            assert_eq!(editor::complete(&engine, source, position).items, [], "{name} {position:?}");
        }
    }
}

#[test]
fn the_clusters_own_findings_stay_out_of_a_job() {
    let cluster = "{apiVersion: v1, kind: Namespace, metadata: {name: ml, labels: {team: deep learning}}}";
    let engine = Site::cluster(cluster).engine().unwrap();
    assert_eq!(editor::diagnose(&engine, Source::new("job.yaml", crate::support::POD)), []);
    assert_eq!(editor::diagnose(&engine, Source::new("cluster.yaml", cluster))[0].rule, "label/syntax");
}
