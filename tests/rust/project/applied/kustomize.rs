use serde_json::json;

use super::{check, job, text_of};
use crate::support::cli::Folder;

/// The value is on line 9.
fn patch(key: &str, value: &str) -> String {
    let head =
        "apiVersion: batch/v1\nkind: Job\nmetadata: {name: train}\nspec:\n  template:\n    spec:\n      containers:";
    format!("{head}\n      - name: main\n        resources: {{limits: {{{key}: {value}}}}}\n")
}

fn base(job: &str, files: &[(&str, &str)]) -> Folder {
    Folder::with(&[&[("base/kustomization.yaml", "resources: [job.yaml]\n"), ("base/job.yaml", job)], files].concat())
}

#[test]
#[ignore = "needs kustomize"]
fn a_finding_lands_on_the_last_patch_that_sets_the_value() {
    let folder = base(
        &job("32Gi", "4"),
        &[
            (
                "big/kustomization.yaml",
                "kind: Component\napiVersion: kustomize.config.k8s.io/v1alpha1\npatches: [{path: p.yaml}]\n",
            ),
            ("big/p.yaml", &patch("nvidia.com/gpu", "16")),
            ("prod/kustomization.yaml", "namePrefix: prod-\nresources: [../base]\ncomponents: [../big]\n"),
            ("test/kustomization.yaml", "resources: [../prod]\npatchesStrategicMerge: [p.yaml]\n"),
            ("test/p.yaml", &patch("nvidia.com/gpu", "6")),
            ("live/kustomization.yaml", "resources: [../prod]\n"),
        ],
    );
    let checked = check(&folder, ".");
    checked
        .gives(&["accelerator/exceeds-node at big/p.yaml:9", "accelerator/exceeds-node at test/p.yaml:9"])
        .lacks(&[]);
    assert_eq!(checked.first()["renders"], json!(["live"]));
    assert_eq!(checked.first()["elsewhere"][0]["file"], "base/job.yaml");
    let plan = folder.run("plan --format json live").json();
    assert_eq!(plan["workloads"][0]["sources"], json!(["base/job.yaml", "big/p.yaml", "live/kustomization.yaml"]));
}

#[test]
#[ignore = "needs kustomize"]
fn a_finding_lands_in_the_kustomization_that_writes_the_value() {
    let operation = "resources: [../base]\r\npatches:\r\n- target: {kind: Job}\r\n  patch: |-\r\n    - op: replace\r\n      path: /spec/template/spec/containers/0/resources/limits/memory\r\n      value: 8GiB\r\n";
    let folder = base(
        &job("32Gi", "4"),
        &[
            ("a/kustomization.yaml", operation),
            (
                "b/kustomization.yaml",
                "resources: [../base]\nlabels:\n- pairs:\n    owner: a/b\n  includeTemplates: true\n",
            ),
            ("c/kustomization.yaml", "resources: [../base]\nnameSuffix: -Big\n"),
        ],
    );
    let expected = [
        "schema/quantity at a/kustomization.yaml:7",
        "label/syntax at b/kustomization.yaml:4",
        "k8s/object-name at c/kustomization.yaml:2",
    ];
    check(&folder, ".").gives(&expected);
    folder.run("check --fix");
    assert_eq!(text_of(&folder, "a/kustomization.yaml"), operation.replace("8GiB", "8Gi"));
}

#[test]
#[ignore = "needs kustomize"]
fn a_base_is_judged_through_its_overlays_alone() {
    let overlay = "resources: [../base]\npatches: [{path: p.yaml}]\n";
    let folder = base(
        &job("32GiB", "8"),
        &[("prod/kustomization.yaml", overlay), ("prod/p.yaml", &patch("nvidia.com/gpu", "2"))],
    );
    for arguments in [".", "base", "prod", "--skip-other-yaml base/job.yaml", "--skip-other-yaml prod/p.yaml"] {
        check(&folder, arguments).gives(&["schema/quantity at base/job.yaml:20"]);
    }
    // A file that is named is about to be applied.
    check(&folder, "base/job.yaml")
        .gives(&["schema/quantity at base/job.yaml:20", "accelerator/exceeds-node at base/job.yaml:21"]);
    assert_eq!(folder.run("check --fix").status, 0);
    assert_eq!(text_of(&folder, "base/job.yaml"), job("32Gi", "8"));
}

#[test]
#[ignore = "needs kustomize"]
fn an_ignore_comment_holds_in_the_base_and_in_the_patch() {
    let overlay = ("prod/kustomization.yaml", "resources: [../base]\npatches: [{path: p.yaml}]\n");
    let (comment, plain) = ("# willrun: ignore accelerator/exceeds-node", patch("nvidia.com/gpu", "9"));
    check(&base(&job("1Gi", &format!("4 {comment}")), &[overlay, ("prod/p.yaml", &plain)]), ".").gives(&[]);
    check(&base(&job("1Gi", "4"), &[overlay, ("prod/p.yaml", &format!("{comment}\n{plain}"))]), ".").gives(&[]);
}

#[test]
#[ignore = "needs kustomize"]
fn what_cannot_be_had_is_left_out_and_the_rest_is_rendered() {
    let overlay = "resources: [../base, 'https://git.example/base?ref=v1', made.yaml]\nhelmCharts: [{name: redis}]\npatches: [{path: p.yaml}]\n";
    let both = format!("{}---\n{}", patch("nvidia.com/gpu", "9"), patch("cpu", "1").replace("train", "remote"));
    let checked = check(&base(&job("1Gi", "4"), &[("prod/kustomization.yaml", overlay), ("prod/p.yaml", &both)]), ".");
    checked.gives(&["accelerator/exceeds-node at prod/p.yaml:9"]);
    let file = "prod/kustomization.yaml";
    checked.lacks(&[(file, "is not fetched"), (file, "`made.yaml` is not there"), (file, "`redis` is a chart")]);
}

#[test]
#[ignore = "needs kustomize"]
fn the_values_of_a_missing_env_file_are_unknown() {
    let overlay = "resources: [../base]\nconfigMapGenerator: [{name: site, envs: [site.env]}]\nreplacements:\n- source: {kind: ConfigMap, name: site, fieldPath: data.TEAM}\n  targets: [{select: {kind: Job}, fieldPaths: [metadata.labels.team]}]\n";
    let checked = check(&base(&job("1Gi", "9"), &[("prod/kustomization.yaml", overlay)]), ".");
    checked
        .gives(&["accelerator/exceeds-node at base/job.yaml:21"])
        .lacks(&[("prod/kustomization.yaml", "its values are unknown")]);
}

#[test]
#[ignore = "needs kustomize"]
fn without_a_patch_or_a_render_only_faults_in_single_words_hold() {
    let missing = "resources: [../base]\npatches: [{path: gone.yaml}]\n";
    let checked = check(&base(&job("1GiB", "9"), &[("prod/kustomization.yaml", missing)]), ".");
    checked
        .gives(&["schema/quantity at base/job.yaml:20"])
        .lacks(&[("prod/kustomization.yaml", "`gone.yaml` is not there")]);

    let failing = [
        ("prod/kustomization.yaml", "resources: [../base]\npatches: [{path: p.yaml}]\n"),
        ("prod/p.yaml", &*patch("cpu", "1").replace("train", "other")),
    ];
    let checked = check(&base(&job("1GiB", "9"), &failing), ".");
    checked
        .gives(&["schema/quantity at base/job.yaml:20"])
        .lacks(&[("prod/kustomization.yaml", "kustomize cannot render it")]);
}

#[test]
#[ignore = "needs kustomize"]
fn kustomizations_that_include_each_other_are_reported() {
    let folder = base(
        &job("1Gi", "4"),
        &[("a/kustomization.yaml", "resources: [../b, ../base]\n"), ("b/kustomization.yaml", "resources: [../a]\n")],
    );
    check(&folder, ".").gives(&[]).lacks(&[("a/kustomization.yaml", "cycle")]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_rendered_object_is_never_taken_for_a_patch() {
    let checked = check(&base(&patch("cpu", "1"), &[]), ".");
    assert_eq!(checked.0["summary"]["errors"], 2, "{:#}", checked.0);
}

#[test]
#[ignore = "needs kustomize"]
fn each_variant_under_one_root_has_its_own_patch() {
    let variant = |name: &str| format!("resources: [../base]\nnameSuffix: -{name}\npatches: [{{path: p.yaml}}]\n");
    let big = patch("nvidia.com/gpu", "8");
    let files = [
        ("all/kustomization.yaml", "resources: [../east, ../west]\n"),
        ("east/kustomization.yaml", &variant("east")),
        ("east/p.yaml", &big),
        ("west/kustomization.yaml", &variant("west")),
        ("west/p.yaml", &big),
    ];
    check(&base(&job("1Gi", "4"), &files), ".")
        .gives(&["accelerator/exceeds-node at east/p.yaml:9", "accelerator/exceeds-node at west/p.yaml:9"]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_kustomizations_fields_are_read_as_kustomize_reads_them() {
    let with = |field: &str| {
        let overlay = format!("resources: [../base]\n{field}: [{{path: p.yaml}}]\n");
        check(
            &base(
                &job("1Gi", "9"),
                &[("prod/kustomization.yaml", &overlay), ("prod/p.yaml", &patch("nvidia.com/gpu", "1"))],
            ),
            ".",
        )
    };
    with("Patches").gives(&[]).lacks(&[]);
    with("patchs").gives(&[]).lacks(&[("prod/kustomization.yaml", "refuses `patchs`")]);
}

#[test]
#[ignore = "needs kustomize"]
fn an_equal_value_in_another_field_is_not_fixed() {
    let overlay = "resources: [../base]\ncommonAnnotations: {cache: 32GiB}\nconfigMapGenerator: [{name: site, envs: [site.env]}]\nreplacements:\n- source: {kind: ConfigMap, name: site, fieldPath: data.MEMORY}\n  targets: [{select: {kind: Job}, fieldPaths: [spec.template.spec.containers.0.resources.limits.memory]}]\n";
    let folder = base(&job("1Gi", "4"), &[("prod/kustomization.yaml", overlay), ("prod/site.env", "MEMORY=32GiB\n")]);
    assert_eq!(folder.run("check --fix").status, 1);
    assert_eq!(
        (text_of(&folder, "prod/kustomization.yaml"), text_of(&folder, "base/job.yaml")),
        (overlay.to_owned(), job("1Gi", "4"))
    );
}
