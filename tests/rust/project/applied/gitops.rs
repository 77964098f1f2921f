use serde_json::json;

use super::{CHART, chart, check, job, text_of};
use crate::support::cli::Folder;

/// `source` starts on line 9.
fn application(source: &str) -> String {
    let head = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: east}\nspec:\n  destination: {namespace: ml}";
    format!("{head}\n  source:\n    repoURL: https://git.example/ml/platform.git\n    path: c\n{source}")
}

/// `spec` starts on line 6.
fn helm_release(spec: &str) -> String {
    let head = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: east, namespace: ml}\nspec:";
    format!("{head}\n  chart: {{spec: {{chart: ./c, sourceRef: {{kind: GitRepository, name: platform}}}}}}\n{spec}")
}

/// `spec` starts on line 7.
fn flux_kustomization(spec: &str) -> String {
    let head = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: jobs}\nspec:";
    format!("{head}\n  sourceRef: {{kind: GitRepository, name: platform}}\n  path: ./jobs\n{spec}")
}

#[test]
#[ignore = "needs helm"]
fn an_application_gives_values_in_files_inline_and_as_parameters() {
    for (source, place) in [
        ("    helm:\n      valueFiles: [../sites/east.yaml]\n", "sites/east.yaml:1"),
        ("    helm:\n      valuesObject: {gpus: 6}\n", "app.yaml:10"),
        ("    helm:\n      values: |\n        team: a\n        gpus: 6\n", "app.yaml:12"),
        ("    helm:\n      values: 'gpus: 7'\n      parameters:\n      - {name: gpus, value: '6'}\n", "app.yaml:12"),
    ] {
        let checked = check(&chart(&[("app.yaml", &application(source)), ("sites/east.yaml", "gpus: 5\n")]), ".");
        checked.gives(&[&format!("accelerator/exceeds-node at {place}")]);
        assert_eq!(checked.first()["renders"], json!(["c as Application east installs it"]));
        assert_eq!(checked.first()["object"]["name"], "east-train");
    }
}

#[test]
#[ignore = "needs helm"]
fn an_application_for_another_repository_is_not_rendered() {
    let folder = chart(&[("app.yaml", &application("    helm: {valuesObject: {gpus: 6}}\n"))]);
    folder.write(".git/config", "[remote \"origin\"]\n\turl = git@git.example:me/platform.git\n");
    check(&folder, ".").gives(&["accelerator/exceeds-node at app.yaml:9"]);
    folder.write(".git/config", "[remote \"origin\"]\n\turl = git@git.example:me/other.git\n");
    check(&folder, ".").gives(&[]);
}

#[test]
#[ignore = "needs helm"]
fn values_that_cannot_be_had_take_the_proof_away() {
    let release = helm_release("  valuesFrom: [{kind: Secret, name: site}]\n  values: {gpus: 6, memory: 1GiB}\n");
    check(&chart(&[("app.yaml", &release)]), ".")
        .gives(&["schema/quantity at app.yaml:7"])
        .lacks(&[("app.yaml", "without `site`")]);
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_helm_release_is_read_after_the_overlay_that_patches_it() {
    let patch = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: east, namespace: ml}\nspec:\n  values: {gpus: 2, memory: 1GiB}\n";
    let folder = chart(&[
        ("apps/release.yaml", &helm_release("  values: {gpus: 6}\n")),
        ("apps/kustomization.yaml", "resources: [release.yaml]\npatches: [{path: small.yaml}]\n"),
        ("apps/small.yaml", patch),
    ]);
    check(&folder, ".").gives(&["schema/quantity at apps/small.yaml:5"]);
    assert_eq!(folder.run("check --fix").status, 0);
    assert_eq!(text_of(&folder, "apps/small.yaml"), patch.replace("1GiB", "1Gi"));
}

#[test]
#[ignore = "needs kustomize"]
fn flux_substitutes_its_variables_and_leaves_the_others_unknown() {
    let manifest = job("${MEMORY:=1GiB}", "${GPUS}");
    let with = |spec: &str| Folder::with(&[("jobs/job.yaml", &manifest), ("sync.yaml", &flux_kustomization(spec))]);
    let checked = check(
        &with("  postBuild:\n    substitute: {GPUS: '9'}\n    substituteFrom: [{kind: Secret, name: site}]\n"),
        ".",
    );
    checked.gives(&["accelerator/exceeds-node at sync.yaml:8"]);
    assert_eq!(checked.first()["renders"], json!(["jobs as Kustomization jobs applies it"]));
    check(&with("  postBuild:\n    substitute: {GPUS: '1'}\n"), ".").gives(&["schema/quantity at jobs/job.yaml:20"]);
}

#[test]
#[ignore = "needs kustomize"]
fn the_patches_of_a_flux_kustomization_are_applied() {
    let patches = "  patches:\n  - target: {kind: Job}\n    patch: |\n      - {op: replace, path: /spec/template/spec/containers/0/resources/limits/nvidia.com~1gpu, value: 2}\n";
    let files = [
        ("jobs/job.yaml", &*job("1Gi", "9")),
        ("jobs/kustomization.yaml", "resources: [job.yaml]\n"),
        ("sync.yaml", &flux_kustomization(patches)),
    ];
    check(&Folder::with(&files), ".").gives(&[]).lacks(&[]);
    check(&Folder::with(&files[..2]), ".").gives(&["accelerator/exceeds-node at jobs/job.yaml:21"]);
}

#[test]
#[ignore = "needs helm and kustomize"]
fn an_object_is_read_after_its_patches_whichever_folder_is_checked() {
    let patch = |kind: &str, path: &str, value: &str| {
        format!("- target: {{kind: {kind}}}\n  patch: |\n    - {{op: replace, path: {path}, value: {value}}}\n")
    };
    let patches = patch("Kustomization", "/spec/postBuild/substitute/GPUS", "'6'")
        + &patch("HelmRelease", "/spec/values/gpus", "2");
    let folder = chart(&[
        (".git/config", ""),
        ("jobs/job.yaml", &job("1Gi", "${GPUS}")),
        ("site/sync.yaml", &flux_kustomization("  postBuild: {substitute: {GPUS: '8'}}\n")),
        ("site/release.yaml", &helm_release("  values: {gpus: 8}\n")),
        ("site/kustomization.yaml", &format!("resources: [sync.yaml, release.yaml]\npatches:\n{patches}")),
    ]);
    for arguments in [".", "jobs", "site"] {
        check(&folder, arguments).gives(&["accelerator/exceeds-node at site/kustomization.yaml:5"]);
    }
    check(&folder, "c").gives(&[]);
}

#[test]
#[ignore = "needs kustomize"]
fn an_application_replaces_images_and_gives_its_namespace() {
    let source = "    kustomize: {images: ['registry.example/train=registry.example/Train:2']}\n";
    let files = [
        ("c/job.yaml", &*job("1Gi", "1")),
        ("c/kustomization.yaml", "resources: [job.yaml]\n"),
        ("app.yaml", &application(source)),
    ];
    let checked = check(&Folder::with(&files), ".");
    assert_eq!(checked.gives(&["runtime/image-reference at app.yaml:9"]).first()["object"]["namespace"], "ml");
}

#[test]
#[ignore = "needs kustomize"]
fn an_applications_images_and_prefix_take_the_place_of_the_folders_own() {
    let with = |own: &str, settings: &str| {
        let files = [
            ("c/job.yaml", &*job("1Gi", "1")),
            ("c/kustomization.yaml", &format!("resources: [job.yaml]\n{own}\n")),
            ("app.yaml", &application(&format!("    kustomize: {settings}\n"))),
        ];
        check(&Folder::with(&files), ".")
    };
    let renamed = |name| format!("images: [{{name: registry.example/train, newName: registry.example/{name}}}]");
    with(&renamed("Old"), "{images: ['registry.example/train=registry.example/new:*']}").gives(&[]);
    with(&renamed("old"), "{images: ['registry.example/train=registry.example/New:2']}")
        .gives(&["runtime/image-reference at app.yaml:9"]);
    let kept = with(&renamed("Old"), "{images: ['registry.example/train=*:2']}");
    assert!(kept.first()["message"].as_str().unwrap().contains("registry.example/Old:2"));
    with("namePrefix: Old_", "{namePrefix: new-}").gives(&[]);
}

#[test]
#[ignore = "needs kustomize"]
fn an_application_that_applies_on_the_server_may_hold_parts_of_objects() {
    let errors = |policy: &str| {
        let files = [
            ("c/scale.yaml", "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 3}\n"),
            ("c/kustomization.yaml", "resources: [scale.yaml]\n"),
            ("app.yaml", &application(policy)),
        ];
        check(&Folder::with(&files), ".").0["summary"]["errors"].clone()
    };
    assert_eq!(errors("  syncPolicy: {syncOptions: [ServerSideApply=true]}\n"), 0);
    assert_eq!(errors(""), 2);
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_folder_is_judged_as_the_application_that_is_applied_has_it() {
    let cure = "    kustomize:\n      patches:\n      - target: {kind: Job}\n        patch: '[{\"op\": \"replace\", \"path\": \"/spec/template/spec/containers/0/resources/limits/nvidia.com~1gpu\", \"value\": 1}]'\n";
    let at = |path: &str, source: &str| application(source).replace("path: c", &format!("path: {path}"));
    let with = |files: &[(&str, &str)]| {
        let big = job("1Gi", "9");
        check(
            &Folder::with(
                &[&[("prod/job.yaml", &*big), ("prod/kustomization.yaml", "resources: [job.yaml]\n")], files].concat(),
            ),
            ".",
        )
    };
    let site = |written: &str, patched: &str| {
        let overlay = "resources: [app.yaml]\npatches: [{path: p.yaml}]\n";
        with(&[
            ("site/app.yaml", &at(written, cure)),
            ("site/p.yaml", &at(patched, "")),
            ("site/kustomization.yaml", overlay),
        ])
    };
    site("prod", "prod").gives(&[]);
    site("none", "prod").gives(&[]);
    site("prod", "none").gives(&["accelerator/exceeds-node at prod/job.yaml:21"]);
    with(&[("apps/Chart.yaml", CHART), ("apps/templates/app.yaml", &at("{{ print \"prod\" }}", cure))]).gives(&[]);
}
