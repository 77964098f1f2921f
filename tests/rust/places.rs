//! Every value knows the file that it is written in, even after it was stored or derived.

use willrun::diagnostic::LineIndex;
use willrun::document::{Lookup, Node, Stored, read_file};
use willrun::{CheckOptions, Diagnostic, Engine, Setup, Source};

const QUEUE: &str = "spec:\n  flavors: [{name: small}, {name: large}]\n  cohort: research\n";
const FLAVOR: &str = "# Far enough down to differ.\nspec: {zone: east}\n";
const JOB: &str = "queue: team\n";

fn store(file: &str, text: &str) -> Stored {
    let mut stored = None;
    read_file(file, text, |document| stored = document.root.map(Stored::new));
    stored.unwrap()
}

#[track_caller]
fn assert_written_at(node: Option<Node<'_>>, file: &str, text: &str, expected: &str) {
    let place = node.unwrap().written_at();
    assert_eq!((place.file, place.span.of(text)), (file, expected));
}

#[test]
fn an_inherited_value_knows_its_own_place_and_stands_at_the_reference() {
    let (queue, flavor) = (store("queue.yaml", QUEUE), store("flavor.yaml", FLAVOR));
    let mut documents = 0;
    read_file("job.yaml", JOB, |document| {
        let (arena, root) = (document.arena, document.root.unwrap());
        let reference = root.get("queue").unwrap();
        assert_written_at(Some(reference), "job.yaml", JOB, "team");
        assert_written_at(Some(arena.int(reference, 1)), "job.yaml", JOB, "team");

        let spec = queue.load(arena, reference).get("spec");
        let large = spec.get("flavors").items().nth(1).get("name").unwrap();
        assert_written_at(spec, "queue.yaml", QUEUE, "spec");
        assert_written_at(spec.get("cohort"), "queue.yaml", QUEUE, "research");
        assert_written_at(Some(arena.string(large, "computed")), "queue.yaml", QUEUE, "large");
        assert_written_at(arena.set(root, &["moved"], large).get("moved"), "queue.yaml", QUEUE, "large");

        let zone = flavor.load(arena, large).at(&["spec", "zone"]);
        assert_written_at(zone, "flavor.yaml", FLAVOR, "east");
        assert_eq!(zone.map(|it| (it.span(), it.path())), Some((reference.span(), reference.path())));
        documents += 1;
    });
    assert_eq!(documents, 1);
}

#[test]
fn copies_agree_wherever_they_are_written() {
    assert_eq!(store("a.yaml", FLAVOR), store("b.yaml", "spec:\n  zone: east"));
    assert_ne!(store("a.yaml", FLAVOR), store("a.yaml", &FLAVOR.replace("east", "west")));
}

const TRAIN_JOB: &str = "{apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainJob, metadata: {name: a},
  spec: {runtimeRef: {name: torch}}}\n";
/// Its request is above its limit.
const RUNTIME: &str =
    "{apiVersion: trainer.kubeflow.org/v1alpha1, kind: ClusterTrainingRuntime, metadata: {name: torch},
  spec: {template: {spec: {replicatedJobs: [{name: node, template: {spec: {template: {spec: {containers: [
    {name: node, image: train, resources: {requests: {cpu: 4}, limits: {cpu: 2}}}]}}}}}]}}}}\n";

fn inherited_error(job: Source<'_>) -> Diagnostic {
    let engine = Engine::new(&Setup { cluster: &[Source::new("site/torch.yaml", RUNTIME)], ..Setup::default() });
    let findings = engine.unwrap().check(&[job], &CheckOptions::default()).diagnostics;
    findings.into_iter().find(|finding| finding.message.contains("this comes from")).unwrap()
}

#[test]
fn a_finding_names_the_other_file_and_never_points_into_it() {
    let finding = inherited_error(Source::new("job.yaml", TRAIN_JOB));
    assert!(finding.message.ends_with("the object named here, in `site/torch.yaml`)"), "{}", finding.message);
    assert_eq!((&*finding.file, LineIndex::new(TRAIN_JOB).span(finding.range).of(TRAIN_JOB)), ("job.yaml", "torch"));
    assert!(finding.related.is_empty() && finding.fixes.is_empty(), "{finding:?}");
    assert!(inherited_error(Source::new("", TRAIN_JOB)).message.ends_with("the object named here)"));
}
