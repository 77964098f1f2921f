use super::{TOO_MANY_GPUS, found, job, job_with, rules};
use fastrand::Rng;

/// `if`, `else` and their end, in each language.
const BRANCHES: [[&str; 3]; 3] = [
    ["{% if spot %}", "{% else %}", "{% endif %}"],
    ["{{- if .Spot }}", "{{- else }}", "{{- end }}"],
    ["%{ if spot ~}", "%{ else ~}", "%{ endif ~}"],
];

#[test]
fn the_first_branch_is_read() {
    for [open, otherwise, end] in BRANCHES {
        let lines = |first: &str| format!("{open}\n    team: {first}\n{otherwise}\n    team: vision\n{end}\n");
        let text = job(&[("    team: speech\n", &lines("speech")), ("gpu: 4", "gpu: 8")]);
        assert_eq!(found(&text).gives(&[TOO_MANY_GPUS]).underlines("8").first().range.start.line, 25);
        found(&job(&[("    team: speech\n", &lines("a/b"))])).gives(&["error label/syntax metadata.labels.team"]);
        found(&format!("{open}\n---\n{}{end}\n", job(&[("gpu: 4", "gpu: 8")]))).gives(&[TOO_MANY_GPUS]);
    }
}

#[test]
fn two_ifs_need_not_both_hold() {
    let variable = |value| format!("{{% if {value} %}}\n        {value}: 8\n{{% endif %}}\n");
    found(&job(&[(
        "        resources:\n",
        &format!("{}        resources:\n", variable("name").repeat(2).replace('8', "main")),
    )]))
    .is_clean();

    let source = |kind| format!("{{% if {kind} %}}\n        {kind}\n{{% endif %}}\n");
    let volumes =
        format!("      volumes:\n      - name: data\n{}{}", source("emptyDir: {}"), source("hostPath: {path: /data}"));
    found(&format!("{}{volumes}", job(&[]))).is_clean();
}

#[test]
fn a_line_may_stand_for_anything_that_is_missing() {
    let mounted = job_with("volumeMounts: [{name: data, mountPath: /data}]");
    for line in
        ["{{ toYaml .Volumes | indent 6 }}", "      ${volumes}", "      {% include 'volumes.j2' %}", "      ..."]
    {
        let text = format!("{mounted}      volumes:\n      - {{name: other, emptyDir: {{}}}}\n{line}\n");
        found(&text).is_clean();
        found(&text.replace("gpu: 4", "gpu: 8")).gives(&[TOO_MANY_GPUS]);
    }
    found(&job(&[("        image: registry.example/train:1.4\n", "        {{ image_line }}\n")])).is_clean();
}

#[test]
fn unknown_labels_cure_no_fault_in_a_container() {
    let text = job(&[("    team: speech\n", "    team: speech\n    {{ labels }}\n"), ("name: main", "name: Main")]);
    assert_eq!(rules(&found(&text)), ["k8s/invalid-container"]);
}

#[test]
fn a_tag_may_follow_a_key_or_a_dash_or_stand_in_a_script() {
    for change in [
        ("  labels:\n", "  labels: {{ .Labels | nindent 4 }}\n"),
        (
            "      containers:\n",
            "      tolerations:\n      - {{- if .Key }}\n        key: a\n{{- end }}\n        operator: Exists\n      containers:\n",
        ),
        (
            "        resources:\n",
            "        args:\n        - |\n{% if a_very_long_condition %}\n          run\n{% endif %}\n        resources:\n",
        ),
    ] {
        found(&job(&[change, ("gpu: 4", "gpu: 8")])).gives(&[TOO_MANY_GPUS]).underlines("8");
    }
}

#[test]
fn comments_and_assignments_write_nothing() {
    let head = "{# Made by\n   the launcher #}\n{% set pods = [\n  1, 2] %}\n{{/* one line */}}\n";
    assert_eq!(rules(&found(&format!("{head}{}", job(&[("name: main", "name: Main")])))), ["k8s/invalid-container"]);
}

#[test]
fn a_template_that_cannot_be_read_gets_one_note() {
    found(&job(&[("  parallelism: 2\n", "{% if a %}\n  parallelism: [2\n{% endif %}\n")]))
        .gives(&["info yaml/template"]);
}

#[test]
fn a_control_line_in_a_script_may_have_any_letters() {
    let script = "args:\n- |\n  echo a\n{% if lang == \"français\" %}\n  echo b\n{% endif %}\n{{ extra | indent(8) }}";
    found(&super::job_with(script)).is_clean();
}

#[test]
fn no_mixture_of_marks_panics() {
    let marks = [
        "{{", "}}", "{%", "%}", "%{", "${", "}", "{#", "\n", " if ", " else ", " end ", "é", "$A", "<", ">", "__",
        "...", "|", "- ", "\r\n", "A_NAME",
    ];
    let (site, mut random) = (crate::support::Site::config("variables: {A: é, A_NAME: ''}"), Rng::with_seed(15));
    for _ in 0..500 {
        let mut text = job(&[("gpu: 4", "gpu: 8")]);
        for _ in 0..=random.usize(..6) {
            let piece: String = (0..=random.usize(..4)).map(|_| marks[random.usize(..marks.len())]).collect();
            text.insert_str(text.floor_char_boundary(random.usize(..text.len())), &piece);
        }
        let lines = text.split(['\n', '\r']).count();
        let checked = super::found_at(site, "job.yaml", &text);
        assert!(checked.report.diagnostics.iter().all(|finding| finding.range.end.line <= lines), "{text}");
    }
}
