use willrun::Source;
use willrun::diagnostic::{Fix, Range};
use willrun::editor::{self, Action, ActionKind};

use super::{container, cursor_in, rules_in};
use crate::support::{Site, fixes};

pub fn applied(text: &str, action: &Action) -> String {
    fixes::apply(text, &Fix { title: action.title.clone(), safe: action.safe, edits: action.edits.clone() })
}

/// The text after the first action of a kind, if there is one.
fn after(kind: ActionKind, marked: &str) -> Option<String> {
    let (text, at) = cursor_in(marked);
    let engine = Site::default().engine().unwrap();
    let actions = editor::actions(&engine, Source::new("job.yaml", &text), Range { start: at, end: at });
    actions.iter().find(|action| action.kind == kind).map(|action| applied(&text, action))
}

#[test]
fn a_fix_is_offered_only_on_its_finding() {
    let limits = |entries: &str| container(&format!("      resources: {{limits: {{{entries}}}}}"));
    assert_eq!(after(ActionKind::Fix, &limits("cpu: 1, memory: 4GiB‸")), Some(limits("cpu: 1, memory: 4Gi")));
    assert_eq!(after(ActionKind::Fix, &limits("cpu: ‸1, memory: 4GiB")), None);
}

#[test]
fn fix_all_fixes_every_document_and_keeps_the_rest() {
    let file = |unit: &str| {
        let one = container(&format!("      resources: {{limits: {{cpu: 1, memory: 4{unit}}}}} # 😀"));
        format!("{one}---\nhalf: [\n---\n{one}").replace('\n', "\r\n")
    };
    assert_eq!(after(ActionKind::FixAll, &format!("‸{}", file("GiB"))), Some(file("Gi")));
    assert_eq!(after(ActionKind::FixAll, &format!("‸{}", file("Gi"))), None);
}

#[test]
fn an_ignore_comment_hides_that_finding_alone() {
    let marked = container(
        "      resources:\n        limits:\n          memory: ‸4GiB\n        requests: {cpu: 1, memory: 2GiB}",
    );
    let ignored = after(ActionKind::Ignore, &marked.replace('\n', "\r\n")).unwrap();
    assert!(
        ignored.contains("limits:\r\n          # willrun: ignore schema/quantity\r\n          memory: 4GiB"),
        "{ignored}"
    );
    assert_eq!(rules_in("job.yaml", &ignored), ["schema/quantity"]);
}

#[test]
fn an_ignore_comment_never_lands_inside_a_string() {
    let marked =
        container("      resources:\n        limits:\n          cpu: 1\n          memory: |\n            fo‸ur\n");
    let ignored = after(ActionKind::Ignore, &marked).unwrap();
    assert!(ignored.contains("# willrun: ignore schema/quantity\n          memory: |\n            four"), "{ignored}");
}

#[test]
fn no_comment_is_offered_where_it_would_not_work() {
    let json = r#"{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "a", "labels": {"a": "b‸ c"}}}"#;
    assert_eq!(after(ActionKind::Ignore, json), None);
    assert_eq!(after(ActionKind::Ignore, &container("      args: ‸@a")), None);
}
