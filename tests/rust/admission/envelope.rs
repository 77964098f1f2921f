use willrun::admission::ReviewError;

use super::*;

#[test]
fn a_body_that_is_no_review_is_a_typed_error() {
    let Webhook(engine) = Webhook::with("{}");
    let error = |body: &str| review(&engine, body.as_bytes()).unwrap_err();
    let valid = body(json!({"operation": "CREATE", "object": job(1)}));

    for malformed in [
        "",
        "{",
        "7",
        "{kind: AdmissionReview}",
        &valid.repeat(2),
        &valid[..valid.len() - 1],
        &valid.replace("CREATE", "REPLACE"),
        &"[".repeat(100_000),
    ] {
        assert!(matches!(error(malformed), ReviewError::Malformed(_)), "{malformed}");
    }
    assert!(matches!(review(&engine, b"{\"kind\": \"\xff\"}"), Err(ReviewError::Malformed(_))));
    assert_eq!(
        error(&valid.replace("admission.k8s.io/v1", "admission.k8s.io/v1beta1")),
        ReviewError::WrongType { api_version: "admission.k8s.io/v1beta1".into(), kind: "AdmissionReview".into() }
    );
    let incomplete = [
        (valid.replace("\"request\"", "\"response\""), "request"),
        (valid.replace("7d2c", ""), "request.uid"),
        (valid.replace("CREATE", "UPDATE"), "request.oldObject"),
        (body(json!({"operation": "CREATE", "object": null})), "request.object"),
        (body(json!({"operation": "CREATE", "object": "kind: Job"})), "request.object"),
    ];
    for (body, path) in incomplete {
        assert_eq!(error(&body), ReviewError::Missing(path));
    }
}

#[test]
fn a_value_of_any_type_anywhere_gets_an_answer() {
    let Webhook(engine) = Webhook::with("{}");
    let request = with(change(job(9), job(10)), "/resource", json!({"group": "apps", "resource": "deployments"}));
    let fields = ["namespace", "name", "userInfo", "resource", "object/metadata", "object/spec", "oldObject/kind"];
    for sub_resource in ["", "scale"] {
        for field in fields {
            for value in [json!(null), json!(7), json!("é"), json!([[]]), json!({"": {}})] {
                let request =
                    with(with(request.clone(), "/subResource", json!(sub_resource)), &format!("/{field}"), value);
                assert!(response_in(&review(&engine, body(request).as_bytes()).unwrap())["allowed"].is_boolean());
            }
        }
    }
}
