use crate::support::{check, example, fixes, with_spec};

const START: &str =
    "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n  - name: a\n    image: a:1\n";

/// Applies the first move, to a Pod whose container goes on with `rest`.
#[track_caller]
fn moves(rest: &str, expected: &str) {
    for newline in ["\n", "\r\n"] {
        let checked = super::shape(check(format!("{START}{rest}").replace('\n', newline)));
        let fix = &checked.first().fixes[0];
        assert_eq!(fixes::apply(&checked.text, fix), format!("{START}{expected}").replace('\n', newline));
        assert!(!fix.safe);
    }
}

#[test]
fn a_field_moves_out_with_its_comments() {
    moves("    nodeSelector:\n      # why\n      pool: a # fast\n", "  nodeSelector:\n    # why\n    pool: a # fast\n");
    moves("    hostIPC: true\n    tty: true\n", "    tty: true\n  hostIPC: true\n");
    moves("    securityContext:\n      hostIPC: true\n", "    securityContext: {}\n  hostIPC: true\n");
}

#[test]
fn a_field_moves_in() {
    moves("  args:\n  - |\n    run\n  hostIPC: true\n", "    args:\n    - |\n      run\n  hostIPC: true\n");
    moves("    resources:\n    limits:\n      cpu: 0.5\n", "    resources:\n      limits:\n        cpu: 0.5\n");
    moves(
        "    resources: {requests: {cpu: 1}}\n    limits:\n      cpu: 1.5\n",
        "    resources: {requests: {cpu: 1}, limits: {\"cpu\":1.5}}\n",
    );
}

#[test]
fn a_missing_map_is_made_around_it() {
    moves("    limits:\n      cpu: 1\n", "    resources:\n      limits:\n        cpu: 1\n");
    moves("    resources: {cpu: 1}\n", "    resources: {limits: {cpu: 1}}\n");
}

#[test]
fn two_fields_do_not_each_make_the_same_map() {
    let checked = super::shape(check(format!("{START}    resources:\n      cpu: 1\n      memory: 1Gi\n")));
    assert_eq!(checked.report.diagnostics.iter().map(|finding| finding.fixes.len()).collect::<Vec<_>>(), [1, 0]);
}

#[test]
fn a_flat_run_policy_is_nested() {
    let checked = check(with_spec(&example("jobs/pytorchjob.yaml"), "suspend: true"));
    check(fixes::apply(&checked.text, &checked.first().fixes[0])).is_clean();
}
