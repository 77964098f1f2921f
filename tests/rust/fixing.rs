//! `check --fix` and `check --diff`.
#![cfg(feature = "cli")]

use crate::support::cli::Folder;

const JOB: &str = "\
# Übung
apiVersion: v1
kind: Pod
metadata: {name: train}
spec:
  restartPolicy: Never
  containers:
    - name: main   # the only one
      image: 'train'
      env:
        - {name: EPOCHS, value: 10}
      resources:
        limits: {cpu: 4, memory: 32GiB}
";

fn fixed(text: &str) -> String {
    text.replace("32GiB", "32Gi").replace("value: 10", "value: \"10\"")
}

#[test]
fn only_the_faulty_bytes_change_in_any_encoding() {
    let encodings: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.chars().map(|character| character as u8).collect(),
        |text| format!("\u{feff}# 😀\n{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let folder = Folder::with(&[]);
        folder.write("job.yaml", encode(JOB));
        let run = folder.run("check --fix");
        assert_eq!((run.status, &*run.stderr), (0, "Fixed 2 findings in 1 file.\n"));
        assert_eq!(folder.read("job.yaml"), encode(&fixed(JOB)));
    }
}

#[test]
fn a_diff_writes_nothing() {
    let folder = Folder::with(&[("job.yaml", JOB)]);
    let run = folder.run("check --diff");
    assert!(run.stdout.starts_with("--- a/job.yaml\n+++ b/job.yaml\n"), "{}", run.stdout);
    assert!(
        run.stdout.ends_with("-        limits: {cpu: 4, memory: 32GiB}\n+        limits: {cpu: 4, memory: 32Gi}\n")
    );
    assert_eq!((run.status, folder.read("job.yaml")), (1, JOB.into()));
}

#[test]
fn a_guess_is_applied_only_when_asked_for() {
    let folder = Folder::with(&[("job.yaml", &JOB.replace("restartPolicy", "restartPolcy"))]);
    assert!(folder.run("check").stdout.contains("`--fix` fixes 2 of them, and `--unsafe-fixes` 1 more"));
    assert_eq!(folder.run("check --fix").status, 1);
    assert_eq!(folder.run("check --unsafe-fixes").status, 0);
    assert_eq!(folder.read("job.yaml"), fixed(JOB).as_bytes());
}

#[test]
fn an_anchor_that_others_use_is_left_alone() {
    let shared = JOB
        .replace("limits: {cpu: 4, memory: 32GiB}", "limits: &size {cpu: 4, memory: 32GiB}\n        requests: *size");
    let folder = Folder::with(&[("job.yaml", &shared)]);
    assert_eq!(folder.run("check --unsafe-fixes").status, 1);
    assert_eq!(folder.read("job.yaml"), shared.replace("value: 10", "value: \"10\"").as_bytes());
}

#[test]
fn standard_input_comes_back_fixed() {
    let run = Folder::with(&[]).pipe("check - --fix", JOB);
    assert_eq!((run.status, run.stdout), (0, fixed(JOB)));
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::fs::{Permissions, set_permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with(&[("real/job.txt", JOB), ("locked.yaml", JOB)]);
    symlink("real/job.txt", folder.path("job.yaml")).unwrap();
    set_permissions(folder.path("real/job.txt"), Permissions::from_mode(0o640)).unwrap();
    assert_eq!(folder.run("check job.yaml --fix").status, 0);
    assert!(folder.path("job.yaml").is_symlink());
    assert_eq!(folder.path("real/job.txt").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(folder.path("real").read_dir().unwrap().count(), 1);

    set_permissions(folder.path("locked.yaml"), Permissions::from_mode(0o444)).unwrap();
    folder.run("check locked.yaml --fix").is_refused("cannot write locked.yaml: it is read-only");
}

#[cfg(unix)]
#[test]
fn a_file_that_is_reached_twice_is_fixed_once() {
    let folder = Folder::with(&[("a/job.yaml", JOB), ("b/.willrun.yaml", "rules: {}\n")]);
    std::fs::hard_link(folder.path("a/job.yaml"), folder.path("b/hard.yaml")).unwrap();
    std::os::unix::fs::symlink("a/job.yaml", folder.path("soft.yaml")).unwrap();
    let paths = "a/job.yaml b/hard.yaml soft.yaml b/../a/job.yaml";
    assert_eq!(folder.run(&format!("check {paths} --diff")).stdout.matches("+++ ").count(), 1);
    let run = folder.run(&format!("check {paths} --fix"));
    assert_eq!((run.status, &*run.stderr), (0, "Fixed 2 findings in 1 file.\n"));
    for name in ["a/job.yaml", "b/hard.yaml", "soft.yaml"] {
        assert_eq!(folder.read(name), fixed(JOB).as_bytes());
    }
}

#[cfg(unix)]
#[test]
fn the_owner_and_hard_links_are_kept() {
    use std::os::unix::fs::{MetadataExt, chown};

    let (longer, shorter) = (JOB.replace("32GiB", "32Gi"), JOB.replace("value: 10", "value: \"10\""));
    let folder = Folder::with(&[("alone.yaml", JOB), ("longer.yaml", &longer), ("shorter.yaml", &shorter)]);
    // Only root may give a file away. For others, the owner to keep is their own.
    let _ = chown(folder.path("alone.yaml"), Some(1234), Some(5678));
    let owner = || folder.path("alone.yaml").metadata().map(|found| (found.uid(), found.gid())).unwrap();
    let before = owner();
    for name in ["longer", "shorter"] {
        std::fs::hard_link(folder.path(&format!("{name}.yaml")), folder.path(name)).unwrap();
    }
    assert_eq!(folder.run("check alone.yaml longer.yaml shorter.yaml --fix").status, 0);
    assert_eq!(owner(), before);
    for name in ["alone.yaml", "longer", "shorter"] {
        assert_eq!(folder.read(name), fixed(JOB).as_bytes());
    }
}
