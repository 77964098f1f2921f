//! Families `schema` and `operator`.

mod built_in;
mod custom_resources;
mod eksctl;
mod given_crds;
mod hints;
mod moves;
mod operators;
mod versions;

use crate::support::Checked;
use willrun::diagnostic::LineIndex;

/// Keeps the findings of these two families, so that a test's object need be valid only in its shape.
fn shape(mut checked: Checked) -> Checked {
    checked
        .report
        .diagnostics
        .retain(|finding| finding.rule.starts_with("schema/") || finding.rule.starts_with("operator/"));
    checked
}

/// What the first finding's fix writes, and whether it is safe. Asserts that it fixes the fault.
#[track_caller]
fn fix(checked: &Checked) -> (&str, bool) {
    let finding = checked.first();
    let (fix, lines) = (&finding.fixes[0], LineIndex::new(&checked.text));
    let (edit, mut fixed) = (&fix.edits[0], checked.text.clone());
    fixed.replace_range(lines.offset(edit.range.start)..lines.offset(edit.range.end), &edit.text);
    let left = crate::support::check(&fixed).report.diagnostics;
    assert!(left.iter().all(|other| other.rule != finding.rule), "{fixed}");
    (&edit.text, fix.safe)
}

/// A Pod in YAML, so that its scalars stay as they are written here.
fn pod_with(container: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: a}}\nspec:\n  containers:\n  - {{name: a, image: a, {container}}}\n"
    )
}

fn ray_cluster(container: &str, spec: &str) -> String {
    format!(
        "apiVersion: ray.io/v1\nkind: RayCluster\nmetadata: {{name: a}}\nspec: {{
  headGroupSpec: {{template: {{spec: {{containers: [{{name: a, image: a, {container}}}]}}}}}}, {spec}}}\n"
    )
}

/// A CRD with one version, `v1`, whose `spec` has this schema.
fn crd(group: &str, kind: &str, spec: &str) -> String {
    format!(
        "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {{group: {group}, names: {{kind: {kind}}},
  versions: [{{name: v1, served: true, schema: {{openAPIV3Schema: {{type: object, properties: {{spec: {spec}}}}}}}}}]}}}}"
    )
}
