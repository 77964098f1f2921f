use std::process::Command;

use serde_json::json;

use super::{CHART, TEMPLATE, VALUES, chart, check, job, text_of};

const TOO_MANY: &str = "accelerator/exceeds-node";

#[test]
#[ignore = "needs helm"]
fn a_finding_lands_on_the_value_and_names_its_release() {
    check(&chart(&[]), ".").gives(&[]).lacks(&[]);
    let folder = chart(&[("c/values-prod.yaml", "# Launch week\ngpus: 16\n"), ("c/ci/big-values.yaml", "gpus: 5\n")]);
    let checked = check(&folder, ".");
    checked.gives(&[&format!("{TOO_MANY} at c/ci/big-values.yaml:1"), &format!("{TOO_MANY} at c/values-prod.yaml:2")]);
    assert_eq!(checked.first()["renders"], json!(["c with ci/big-values.yaml"]));
    let template = &checked.first()["elsewhere"][0];
    assert_eq!((&template["file"], &template["range"]["start"]["line"]), (&json!("c/templates/job.yaml"), &json!(21)));
}

#[test]
#[ignore = "needs helm 3, named by HELM_3"]
fn helm_3_gives_the_same() {
    let folder =
        chart(&[("c/values.yaml", &VALUES.replace("gpus: 4", "gpus: 9").replace("team: speech\n", "team: ''\n"))]);
    let programs = std::path::PathBuf::from(std::env::var("HELM_3").unwrap());
    let older = folder.command("check --format json").env("PATH", programs.parent().unwrap()).output().unwrap();
    assert_eq!(String::from_utf8(older.stdout).unwrap(), folder.run("check --format json").stdout);
    assert_eq!(older.status.code(), Some(1));
}

#[test]
#[ignore = "needs helm"]
fn a_fault_of_several_renders_is_reported_once() {
    let values = VALUES.replace("32Gi", "32GiB");
    let checked = check(&chart(&[("c/values.yaml", &values), ("c/values-small.yaml", "gpus: 1\n")]), ".");
    checked.gives(&["schema/quantity at c/values.yaml:4"]);
    assert_eq!(checked.first()["renders"], json!(["c with its defaults", "c with values-small.yaml"]));
}

#[test]
#[ignore = "needs helm"]
fn equal_values_are_told_apart_through_variables_helpers_and_lists() {
    let values = "workers: 8\nteam: speech\nmemory: 32Gi\nsizes:\n- {count: 8, cards: 8}\nshards: 8\n";
    let helper = r#"{{- define "cards" }}{{ (first .Values.sizes).cards }}{{ end }}"#;
    let template = TEMPLATE.replace("{{ .Values.gpus }}", r#"{{ include "cards" . }}"#);
    let folder =
        chart(&[("c/values.yaml", values), ("c/templates/_size.tpl", helper), ("c/templates/job.yaml", &template)]);
    let checked = check(&folder, ".");
    checked.gives(&[&format!("{TOO_MANY} at c/values.yaml:5")]);
    assert_eq!(checked.first()["range"]["start"]["column"], 21);
}

#[test]
#[ignore = "needs helm"]
fn what_a_template_spells_out_or_computes_lands_in_the_template() {
    let branches = "{{- if .Values.small }}\n            memory: 32GiB\n{{- else }}\n            ephemeral-storage: 1Gi\n            memory: 32GiB\n{{- end }}";
    let template = TEMPLATE.replace("            memory: {{ .Values.memory }}", branches);
    check(&chart(&[("c/templates/job.yaml", &template)]), ".").gives(&["schema/quantity at c/templates/job.yaml:24"]);

    let computed = TEMPLATE.replace("{{ .Values.gpus }}", "{{ mul .Values.gpus 3 }}");
    check(&chart(&[("c/templates/job.yaml", &computed)]), ".")
        .gives(&[&format!("{TOO_MANY} at c/templates/job.yaml:21")]);

    let helper = "{{- define \"labels\" -}}\napp: train\ntier: a/b\n{{- end }}\n";
    let including = TEMPLATE.replace("    team:", "    {{- include \"labels\" . | nindent 4 }}\n    team:");
    let folder = chart(&[("c/templates/job.yaml", &including), ("c/templates/_labels.tpl", helper)]);
    check(&folder, ".").gives(&["label/syntax at c/templates/_labels.tpl:3"]);
}

#[test]
#[ignore = "needs helm"]
fn a_number_that_the_template_does_not_quote_is_the_templates_fault() {
    let template = TEMPLATE.replace(
        "        resources:",
        "        env:\n        - name: WORKERS\n          value: {{ .Values.workers }}\n        resources:",
    );
    let checked = check(&chart(&[("c/templates/job.yaml", &template)]), ".");
    checked.gives(&["schema/wrong-type at c/templates/job.yaml:19"]);
    assert_eq!(checked.first()["fixes"], json!([]));
}

#[test]
#[ignore = "needs helm"]
fn a_key_in_a_copied_block_lands_in_the_values() {
    let template = format!(
        "{}          {{{{- toYaml .Values.resources | nindent 10 }}}}\n",
        TEMPLATE.split("          limits:").next().unwrap()
    );
    let values = "workers: 1\nteam: speech\nresources:\n  requests: {cpu: 1}\n  limts: {cpu: 1}\n";
    check(&chart(&[("c/templates/job.yaml", &template), ("c/values.yaml", values)]), ".")
        .gives(&["schema/unknown-field at c/values.yaml:5"]);
}

#[test]
#[ignore = "needs helm"]
fn what_the_defaults_leave_open_is_unknown_and_the_rest_is_checked() {
    let template = TEMPLATE
        .replace("registry.example/train:1", r#"{{ required "an image" .Values.image }}"#)
        .replace("{{ .Release.Name }}", "{{ .Values.owner }}");
    let values = "workers: 1\nteam: speech\ngpus: 9\nmemory: ''\nowner:\n";
    let folder = chart(&[("c/templates/job.yaml", &template), ("c/values.yaml", values)]);
    check(&folder, ".").gives(&[&format!("{TOO_MANY} at c/values.yaml:3")]).lacks(&[]);

    // A release has all its values.
    let named = check(&folder, "c --set image=train:1,gpus=1 --set memory=1Gi");
    named.gives(&["k8s/object-name at c/templates/job.yaml:4"]);
}

#[test]
#[ignore = "needs helm"]
fn a_chart_that_does_not_render_is_checked_as_far_as_it_goes() {
    let template =
        TEMPLATE.replace("{{ .Values.gpus }}", "{{ mul .Values.size.gpus 100 }}").replace("cpu: 8", "cpu: 8 cores");
    let folder =
        chart(&[("c/templates/job.yaml", &template), ("c/templates/guard.yaml", r#"{{ fail "choose a site" }}"#)]);
    let checked = check(&folder, ".");
    checked.gives(&["schema/quantity at c/templates/job.yaml:19"]);
    checked.lacks(&[("c/Chart.yaml", "lacks values"), ("c/templates/guard.yaml", "choose a site")]);
    assert_eq!(folder.run("check --ignore schema/quantity").status, 0);
    assert_eq!(folder.run("check --ignore schema/quantity --fail-on-unchecked=files").status, 1);
}

#[test]
#[ignore = "needs helm"]
fn subcharts_take_their_parents_values_under_each_alias() {
    let parent = "apiVersion: v2\nname: all\nversion: 0.1.0\ndependencies:\n- {name: train, version: 0.1.0, alias: big, repository: 'file://../c'}\n- {name: redis, version: 1.0.0, repository: 'https://charts.example'}\n";
    let folder = chart(&[("all/Chart.yaml", parent), ("all/values.yaml", "big:\n  gpus: 8\n")]);
    check(&folder, ".")
        .gives(&[&format!("{TOO_MANY} at all/values.yaml:2")])
        .lacks(&[("all/Chart.yaml", "`redis` is missing")]);

    // The subchart's own default is never used.
    let nested = super::Folder::with(&[
        ("Chart.yaml", "apiVersion: v2\nname: all\nversion: 0.1.0\n"),
        ("values.yaml", "train: {gpus: 1}\n"),
        ("charts/sub/Chart.yaml", CHART),
        ("charts/sub/values.yaml", &VALUES.replace("gpus: 4", "gpus: 9").replace("32Gi", "32GiB")),
        ("charts/sub/templates/job.yaml", TEMPLATE),
    ]);
    check(&nested, ".").gives(&["schema/quantity at charts/sub/values.yaml:4"]);
}

#[test]
#[ignore = "needs helm"]
fn library_charts_and_packed_dependencies_are_rendered_through_their_user() {
    let library = format!("{{{{- define \"job\" }}}}\n{TEMPLATE}{{{{- end }}}}\n");
    let folder = super::Folder::with(&[
        ("lib/Chart.yaml", "apiVersion: v2\nname: lib\nversion: 0.1.0\ntype: library\n"),
        ("lib/templates/_job.tpl", &library),
        (
            "c/Chart.yaml",
            &format!("{CHART}dependencies: [{{name: lib, version: 0.1.0, repository: 'file://../lib'}}]\n"),
        ),
        ("c/values.yaml", &VALUES.replace("gpus: 4", "gpus: 9")),
        ("c/templates/job.yaml", r#"{{ include "job" . }}"#),
    ]);
    check(&folder, ".").gives(&[&format!("{TOO_MANY} at c/values.yaml:3")]).lacks(&[]);

    let parent = "apiVersion: v2\nname: all\nversion: 0.1.0\ndependencies: [{name: train, version: 0.1.0}]\n";
    let folder = chart(&[("all/Chart.yaml", parent), ("all/values.yaml", "train:\n  gpus: 8\n")]);
    let packing = Command::new("helm").args(["package", "c", "-d", "all/charts"]).current_dir(folder.path("")).output();
    assert!(packing.unwrap().status.success());
    check(&folder, "all").gives(&[&format!("{TOO_MANY} at all/values.yaml:2")]).lacks(&[]);
}

#[test]
#[ignore = "needs helm"]
fn the_config_and_the_flags_name_releases() {
    let config = "helm:\n- {chart: c, values: [sites/east.yaml], name: east}\n";
    let folder =
        chart(&[("sites/east.yaml", "gpus: 5\n"), ("sites/west.yaml", "\ngpus: 6\n"), (".willrun.yaml", config)]);
    let checked = check(&folder, ".");
    checked.gives(&[&format!("{TOO_MANY} at sites/east.yaml:1")]);
    assert_eq!(checked.first()["object"]["name"], "east-train");
    check(&folder, "c --values sites/west.yaml").gives(&[&format!("{TOO_MANY} at sites/west.yaml:2")]);
    check(&folder, "c --values sites/west.yaml --set gpus=2").gives(&[]);
    check(&folder, "c --set gpus=7").gives(&[&format!("{TOO_MANY} at c/templates/job.yaml:21")]);
    // As pre-commit passes one changed file.
    check(&folder, "--skip-other-yaml sites/east.yaml").gives(&[&format!("{TOO_MANY} at sites/east.yaml:1")]);
}

#[test]
fn a_release_that_names_nothing_stops_the_run() {
    chart(&[(".willrun.yaml", "helm: [{chart: d}]")])
        .run("check")
        .is_refused(".willrun.yaml:1:16: `d` is not a folder with a Chart.yaml");
    chart(&[(".willrun.yaml", "helm: [{chart: c, values: [x.yaml]}]")])
        .run("check")
        .is_refused("`x.yaml` is not a file");
    chart(&[]).run("check --values x.yaml").is_refused("cannot read x.yaml");
    chart(&[]).run("check --set gpus").is_refused("KEY=VALUE");
    super::Folder::with(&[("a.yaml", "")]).run("check --set gpus=1").is_refused("need a chart");
}

#[test]
#[ignore = "needs helm"]
fn the_kubernetes_version_and_its_kinds_are_passed_on() {
    let gpus = r#"{{ if and (semverCompare "<1.33" .Capabilities.KubeVersion.Version) (.Capabilities.APIVersions.Has "batch/v1/Job") }}9{{ else }}1{{ end }}"#;
    let folder = chart(&[("c/templates/job.yaml", &TEMPLATE.replace("{{ .Values.gpus }}", gpus))]);
    check(&folder, "--kubernetes-version 1.34").gives(&[]);
    check(&folder, "--kubernetes-version 1.32").gives(&[&format!("{TOO_MANY} at c/templates/job.yaml:21")]);
}

#[test]
#[ignore = "needs helm"]
fn comments_and_overrides_switch_a_rule_off_where_it_lands() {
    let ignored = "gpus: 9 # willrun: ignore accelerator/exceeds-node\n";
    check(&chart(&[("c/values-prod.yaml", ignored)]), ".").gives(&[]);
    let template = TEMPLATE.replace("{{ .Values.gpus }}", "{{ .Values.gpus }} # willrun: ignore accelerator/*");
    check(&chart(&[("c/values-prod.yaml", "gpus: 9\n"), ("c/templates/job.yaml", &template)]), ".").gives(&[]);
    let config = "overrides: [{match: {files: [c/values-prod.yaml]}, rules: {accelerator/exceeds-node: off}}]";
    let folder =
        chart(&[("c/values-prod.yaml", "gpus: 9\n"), ("c/values-test.yaml", "gpus: 9\n"), (".willrun.yaml", config)]);
    check(&folder, ".").gives(&[&format!("{TOO_MANY} at c/values-test.yaml:1")]);
}

#[test]
#[ignore = "needs helm"]
fn a_fix_is_made_in_the_values_or_the_template() {
    let template = TEMPLATE.replace("cpu: 8", "cpu: 8\n            ephemeral-storage: 10GiB");
    let folder = chart(&[
        ("c/values.yaml", "workers: 1\r\nteam: a\r\ngpus: 1\r\nmemory: '32GiB' # each\r\n"),
        ("c/templates/job.yaml", &template),
    ]);
    assert_eq!(folder.run("check --fix").status, 0);
    assert_eq!(text_of(&folder, "c/values.yaml"), "workers: 1\r\nteam: a\r\ngpus: 1\r\nmemory: '32Gi' # each\r\n");
    assert_eq!(text_of(&folder, "c/templates/job.yaml"), template.replace("10GiB", "10Gi"));
}

#[test]
#[ignore = "needs helm"]
fn a_value_that_is_also_printed_elsewhere_has_no_safe_fix() {
    let template =
        TEMPLATE.replace("        resources:", "        args: [--cache={{ .Values.memory }}]\n        resources:");
    let values = VALUES.replace("32Gi", "32GiB");
    let folder = chart(&[("c/values.yaml", &values), ("c/templates/job.yaml", &template)]);
    assert_eq!(folder.run("check --fix").status, 1);
    assert_eq!(text_of(&folder, "c/values.yaml"), values);
}

#[test]
#[ignore = "needs helm"]
fn a_plan_names_its_sources_and_lists_like_jobs_once() {
    let folder = chart(&[("c/values-same.yaml", "unused: 1\n"), ("c/values-small.yaml", "gpus: 1\n")]);
    let plan = folder.run("plan --format json").json();
    let [both, small] = &plan["workloads"].as_array().unwrap()[..] else { panic!("{plan:#}") };
    assert_eq!(both["renders"], json!(["c with its defaults", "c with values-same.yaml"]));
    assert_eq!((&small["file"], &small["totals"]["gpus"]), (&json!("c/templates/job.yaml"), &json!(4)));
    assert_eq!(small["sources"], json!(["c/templates/job.yaml", "c/values.yaml", "c/values-small.yaml"]));
}

#[test]
#[ignore = "needs helm"]
fn values_as_large_as_a_data_set_reach_the_chart() {
    let values = format!("{}{}", VALUES.replace("gpus: 4", "gpus: 9"), "# padding\n".repeat(200_000));
    check(&chart(&[("c/values.yaml", &values)]), ".").gives(&[&format!("{TOO_MANY} at c/values.yaml:3")]).lacks(&[]);
}

#[test]
#[ignore = "needs helm"]
fn an_empty_default_inside_a_longer_value_is_unknown() {
    let image = r#"{{ printf "%s:%s" .Values.image.repository .Values.image.tag | quote }}"#;
    let name = "{{ with .Values.job }}{{ .name }}{{ end }}";
    let template = TEMPLATE.replace("registry.example/train:1", image).replace("{{ .Release.Name }}", name);
    let values = format!("{VALUES}image: {{repository: '', tag: ''}}\njob: {{name: ''}}\n");
    check(&chart(&[("c/templates/job.yaml", &template), ("c/values.yaml", &values)]), ".").gives(&[]).lacks(&[]);
}

#[test]
#[ignore = "needs helm"]
fn a_missing_field_is_an_error_unless_values_could_add_it() {
    let with =
        |block: &str| chart(&[("c/templates/job.yaml", &TEMPLATE.replace("      restartPolicy: Never\n", block))]);
    let other = "      {{- with .Values.tolerations }}\n      tolerations:\n        {{- toYaml . | nindent 8 }}\n      {{- end }}\n";
    check(&with(other), ".").gives(&["k8s/restart-policy at c/templates/job.yaml:10"]);
    check(&with("      {{- with .Values.restart }}\n      restartPolicy: {{ . }}\n      {{- end }}\n"), ".").gives(&[]);
    check(&with("      {{- with .Values.pod }}{{ toYaml . | nindent 6 }}{{ end }}\n"), ".").gives(&[]);
}

#[test]
#[ignore = "needs helm"]
fn a_stand_in_that_a_template_cannot_take_is_withdrawn() {
    let template = format!("{TEMPLATE}{{{{- $own := .Values.resources }}}}{{{{ range $own }}}}{{{{ end }}}}\n");
    let values = format!("{}resources: {{}}\n", VALUES.replace("gpus: 4", "gpus: 9"));
    let folder = chart(&[("c/templates/job.yaml", &template), ("c/values.yaml", &values)]);
    check(&folder, ".").gives(&[&format!("{TOO_MANY} at c/values.yaml:3")]).lacks(&[]);
}

#[test]
#[ignore = "needs helm"]
fn a_suffix_that_the_template_adds_is_the_templates_fault() {
    let template = TEMPLATE.replace("{{ .Values.memory }}", "{{ .Values.memory }}GiB");
    let folder = chart(&[("c/templates/job.yaml", &template), ("c/values.yaml", &VALUES.replace("32Gi", "32"))]);
    check(&folder, ".").gives(&["schema/quantity at c/templates/job.yaml:20"]);
}

#[test]
#[ignore = "needs helm"]
fn a_releases_objects_are_in_its_namespace() {
    let config = |namespace: &str| {
        format!(
            "helm: [{{chart: c, values: [big.yaml], namespace: {namespace}}}]\noverrides: [{{match: {{namespaces: [sandbox]}}, rules: {{'*': off}}}}]"
        )
    };
    check(&chart(&[("big.yaml", "gpus: 9"), (".willrun.yaml", &config("sandbox"))]), ".").gives(&[]);
    let checked = check(&chart(&[("big.yaml", "gpus: 9"), (".willrun.yaml", &config("ml"))]), ".");
    assert_eq!(checked.gives(&[&format!("{TOO_MANY} at big.yaml:1")]).first()["object"]["namespace"], "ml");
}

#[test]
#[ignore = "needs helm"]
fn a_chart_that_depends_on_itself_is_rendered_without_itself() {
    let itself = "{name: train, version: 0.1.0, repository: 'file://.'";
    let folder =
        chart(&[("c/Chart.yaml", &format!("{CHART}dependencies: [{itself}, alias: a}}, {itself}, alias: b}}]\n"))]);
    check(&folder, ".").gives(&[]).lacks(&[("c/Chart.yaml", "`train` is missing")]);
}

#[test]
#[ignore = "needs helm"]
fn a_plan_says_what_was_not_rendered() {
    let planned = chart(&[("c/templates/guard.yaml", r#"{{ fail "choose a site" }}"#)]).run("plan");
    assert!(
        planned.stderr.starts_with("Not rendered in full: c/templates/guard.yaml: helm cannot"),
        "{}",
        planned.stderr
    );
}

#[test]
#[ignore = "needs helm"]
fn a_namespace_is_not_put_behind_a_merge_key() {
    let template = TEMPLATE.replace("name: {{ .Release.Name }}-train", "<<: {name: train}");
    check(&chart(&[("c/templates/job.yaml", &template), (".willrun.yaml", "helm: [{chart: c, namespace: ml}]")]), ".")
        .gives(&[]);
}

#[test]
#[ignore = "needs helm"]
fn any_file_beside_a_chart_that_is_named_for_values_is_rendered() {
    for name in ["c/gpu-values.yaml", "c/values.east.yaml", "c/values_east.yml"] {
        check(&chart(&[(name, "gpus: 6\n")]), ".").gives(&[&format!("accelerator/exceeds-node at {name}:1")]);
    }
    for foreign in ["workers: {count: 3}\n", "memory: ENC[AES256_GCM,data:a]\nsops: {version: 3.9.0}\n"] {
        check(&chart(&[("c/other-values.yaml", foreign)]), ".").gives(&[]);
    }
    check(&chart(&[("c/values-job.yaml", &job("1GiB", "1"))]), ".").gives(&["schema/quantity at c/values-job.yaml:20"]);
    check(&chart(&[("c/values.schema.yaml", "gpus: 6\n"), ("c/eigenvalues.yaml", "gpus: 6\n")]), ".").gives(&[]);
}

#[test]
#[ignore = "needs helm"]
fn only_a_call_of_lookup_leaves_a_releases_empty_values_open() {
    let errors = |comment: &str| {
        let template =
            format!("# {comment}\n{}", TEMPLATE.replace("registry.example/train:1", "'{{ .Values.image }}'"));
        let files = [("c/templates/job.yaml", &*template), ("site.yaml", "image: ''\n")];
        check(&chart(&files), "c --values site.yaml").0["summary"]["errors"].clone()
    };
    assert_eq!(errors("until nslookup db; a lookup is slow"), 1);
    assert_eq!(errors(r#"{{ (lookup "v1" "Secret" "ml" "hub").type }}"#), 0);
    assert_eq!(errors(r#"{{ $hub:=lookup "v1" "Secret" "ml" "hub" }}"#), 0);
}
