use willrun::admission::{Outcome, decide};

use super::*;

const CONFIG: &str = "
admission:
  mode: warn
  overrides:
    - {namespaces: [prod-*], mode: enforce}
    - {namespaces: [prod-old, lab], mode: audit}
";

fn too_big_in(namespace: &str) -> Value {
    with(creation(job(9)), "/namespace", json!(namespace))
}

#[test]
fn enforce_denies_warn_tells_and_audit_only_records() {
    let webhook = Webhook::with(CONFIG);
    let [enforced, warned, audited] = ["prod-a", "ml", "prod-old"].map(|name| webhook.respond(too_big_in(name)));
    assert!(denial(&enforced).contains("accelerator/exceeds-node"));
    assert!(warnings_of_allowed(&warned)[0].starts_with("accelerator/exceeds-node: would be denied: "), "{warned}");
    assert!(warnings_of_allowed(&audited).is_empty());
    for (response, mode) in [(enforced, "enforce"), (warned, "warn"), (audited, "audit")] {
        assert_eq!(response["auditAnnotations"], json!({"mode": mode, "errors": "accelerator/exceeds-node"}));
    }
}

#[test]
fn a_decision_names_the_request_and_its_rules_but_no_value() {
    let Webhook(engine) = Webhook::with(CONFIG);
    let request = with(too_big_in("lab"), "/object/metadata/labels", json!({"a": "hush hush", "b": "hush hush"}));
    let decision = decide(&engine, body(request).as_bytes(), None).unwrap();
    assert_eq!(decision.outcome, Outcome::Audited);
    assert!(!decision.response.contains("hush"));
    let expected = json!({
        "uid": "7d2c", "user": "dev", "operation": "CREATE", "dryRun": false,
        "kind": "Job", "namespace": "lab", "name": "train",
        "errors": ["label/syntax", "accelerator/exceeds-node"], "warnings": [],
    });
    assert_eq!(json!(decision.subject), expected);
}

#[test]
fn a_typo_in_the_modes_stops_the_run() {
    for (config, cause) in [
        ("admission: {mode: enforced}", "did you mean `enforce`?"),
        ("admission: {overrides: [{namespaces: [ml]}]}", "has no `mode`"),
        ("admission: {overrides: [{namespace: ml, mode: warn}]}", "did you mean `namespaces`?"),
    ] {
        let error = Engine::new(&Setup { config: Some(Source::new("", config)), ..Setup::default() }).err().unwrap();
        assert!(error.message.contains(cause), "{error}");
    }
}
