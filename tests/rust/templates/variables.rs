use super::{TOO_MANY_GPUS, found_at, job, job_with};
use crate::support::Site;

#[test]
fn they_fill_any_file_and_findings_stay_on_the_users_line() {
    let site = Site::config("variables: {GPUS: 8, LABELS: \"a: b\\n    c: d\"}");
    for written in
        ["${GPUS}", "$GPUS", "${GPUS:=1}", "{{ GPUS }}", "{{ .GPUS }}", "<GPUS>", "{GPUS}", "__GPUS__", "GPUS"]
    {
        let text = job(&[("team: speech", "${LABELS}"), ("gpu: 4", &format!("gpu: {written}"))]);
        for checked in [site.check(&text), found_at(site, "job.yaml", &text)] {
            let finding = checked.gives(&[TOO_MANY_GPUS]).underlines(written).first();
            assert_eq!((finding.range.start.line, finding.fixes.len()), (21, 0));
        }
    }
}

#[test]
fn a_fix_elsewhere_keeps_the_placeholders() {
    let text = job(&[("speech", "${TEAM}"), ("gpu: 4", "gpu: 8")]);
    let checked = Site::config("variables: {TEAM: a-much-longer-name}").check(&text);
    assert_eq!(checked.fixed(), text.replace("gpu: 8", "gpu: 4"));
}

#[test]
fn a_variables_name_is_not_its_value() {
    let site = Site::config("variables: {GPUS: '4', TEAM: a/b}");
    site.check(job_with("env: [{name: GPUS, value: \"${GPUS}\"}, {name: TEAM, value: x}]")).is_clean();
    site.check(job_with("env: [{name: A, value: \"$${GPUS}\"}]")).is_clean();
}

#[test]
fn what_they_do_not_fill_stays_unknown() {
    let site = Site::config("variables: {TEAM: speech}");
    found_at(site, "job.yaml", &job(&[("speech", "${TEAM}"), ("gpu: 4", "gpu: ${GPUS:-8}")])).is_clean();
}

#[test]
fn a_value_is_text_or_a_number() {
    let error = Site::config("variables: {GPUS: [8]}").engine().err().unwrap();
    assert!(error.to_string().contains("a string or a number"), "{error}");
}
