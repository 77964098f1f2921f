use crate::policy::admitted;
use crate::rules::breach::Wording;
use crate::rules::{Context, Reporter};
use crate::schema::Broken;

rule! {
    /// A custom resource breaks one of its CRD's `x-kubernetes-validations`.
    ///
    /// These are the rules in CEL of a CRD that you give with `--cluster`. A file is checked as a new object, so a rule
    /// that compares with `oldSelf` runs only if it has `optionalOldSelf`. The CRD's `allOf`, `anyOf`, `oneOf`, `not` and
    /// `multipleOf` are reported here too.
    ///
    /// ```yaml cluster
    /// apiVersion: apiextensions.k8s.io/v1
    /// kind: CustomResourceDefinition
    /// metadata: {name: sweeps.example.com}
    /// spec:
    ///   group: example.com
    ///   names: {kind: Sweep, plural: sweeps}
    ///   versions:
    ///     - name: v1
    ///       schema:
    ///         openAPIV3Schema:
    ///           properties:
    ///             spec:
    ///               type: object
    ///               properties: {parallel: {type: integer}, trials: {type: integer, default: 10}}
    ///               x-kubernetes-validations: [{rule: self.parallel <= self.trials}]
    /// ```
    /// ```yaml fails
    /// {apiVersion: example.com/v1, kind: Sweep, metadata: {name: rates}, spec: {parallel: 16}}
    /// ```
    /// ```yaml passes
    /// {apiVersion: example.com/v1, kind: Sweep, metadata: {name: rates}, spec: {parallel: 16, trials: 64}}
    /// ```
    id: "schema/validation-rule",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [Object(check)],
    supersedes: Supersedes::Consequences,
    denies_in_webhook: false,
    needs_cluster: true,
    in_recipe: InRecipe::Blocks,
}

fn check(cx: &Context, report: &mut Reporter) {
    // A request has passed them by the time that it reaches the webhook.
    let schemas = &cx.facts.cluster.schemas;
    if cx.request.admission.is_some() || !schemas.is_defined(cx.object.group, cx.object.kind_name) {
        return;
    }
    let Some(shape) = schemas.shape_of(&cx.object).filter(|shape| shape.has_validations()) else { return };
    for Broken { validation, node, breach } in shape.broken_validations(admitted(&cx.object, None, cx.facts)) {
        let (help, path) =
            ("The API server refuses the object until this rule of its CRD holds", &validation.field_path);
        let wording = Wording { breach: &breach, help, subject: node, path: path.as_deref() };
        let mut grounds: Vec<_> = wording.clues(cx).iter().map(|clue| clue.path.to_owned()).collect();
        if grounds.is_empty() {
            grounds.push(report.show(node.path()));
        }
        wording.allow_for_defaults(cx, wording.report(cx, report).yields_to_errors_at(grounds));
    }
}
