//! The config's `exclude` and `--exclude`.

use std::path::PathBuf;

use willrun::project::{self, Filters, Selection, Wanted};
use willrun::{CheckOptions, Diagnostic, Passed, Report, Source, editor};

use crate::support::memory::Memory;
use crate::support::{Site, check, container};

const FILES: [&str; 4] = ["a.yaml", "jobs/a.yaml", "jobs/old/b.yaml", "old/c.yaml"];

fn host(config: &str) -> Memory {
    Memory::with(&[&FILES.map(|name| (name, ""))[..], &[(".willrun.yaml", config)]].concat())
}

#[track_caller]
fn read(config: &str, paths: &str, flags: &[&str], skips_other_yaml: bool) -> String {
    let paths: Vec<_> = paths.split(' ').map(PathBuf::from).collect();
    let exclude: Vec<_> = flags.iter().map(|&flag| flag.to_owned()).collect();
    let selection = Selection { paths: &paths, exclude: &exclude, skips_other_yaml, ..Selection::default() };
    let projects = project::load(&host(config), &selection).unwrap();
    projects.iter().flat_map(|project| &project.files).map(|file| &*file.name).collect::<Vec<_>>().join(" ")
}

#[test]
fn patterns_read_as_in_gitignore_in_the_config_and_in_the_flag() {
    for (patterns, left) in [
        (&["old/"][..], "a.yaml jobs/a.yaml"),
        (&["/old"], "a.yaml jobs/a.yaml jobs/old/b.yaml"),
        (&["./old/"], "a.yaml jobs/a.yaml jobs/old/b.yaml"),
        (&["jobs/*.yaml"], "a.yaml jobs/old/b.yaml old/c.yaml"),
        (&["**/{b,c}.yaml"], "a.yaml jobs/a.yaml"),
        (&["a.yaml", "!jobs/a.yaml"], "jobs/a.yaml jobs/old/b.yaml old/c.yaml"),
        (&["a.yaml/"], "a.yaml jobs/a.yaml jobs/old/b.yaml old/c.yaml"),
    ] {
        assert_eq!(read(&format!("exclude: {patterns:?}"), ".", &[], false), left, "{patterns:?}");
        assert_eq!(read("", ".", patterns, false), left, "{patterns:?}");
    }
    assert_eq!(read("exclude: [/old]", ".", &["/a.yaml,{b,x}.yaml"], false), "jobs/a.yaml");
}

#[test]
fn what_the_user_names_is_checked_unless_pre_commit_names_it() {
    let config = "exclude: [old/]";
    assert_eq!(read(config, "old jobs/old/b.yaml", &[], false), "old/c.yaml jobs/old/b.yaml");
    assert_eq!(read(config, "jobs", &[], false), "jobs/a.yaml");
    assert_eq!(read(config, "a.yaml old/c.yaml", &[], true), "a.yaml");
    assert_eq!(read("", "a.yaml old/c.yaml", &["old"], false), "a.yaml");
}

#[test]
fn the_place_of_the_project_plays_no_part() {
    assert_eq!(read("exclude: [jobs/old]", "/work/jobs", &["work"], false), "/work/jobs/a.yaml");
    for flag in ["jobs/old", "/work/jobs/old"] {
        assert_eq!(read("", "/work/jobs", &[flag], false), "/work/jobs/a.yaml");
    }
}

#[test]
fn a_finding_that_a_render_puts_in_an_excluded_file_is_dropped() {
    let (host, selection) = (host("exclude: [old/]"), Selection { paths: &[".".into()], ..Selection::default() });
    let mut projects = project::load(&host, &selection).unwrap();
    let filters = Filters::new(&host, &selection, &Wanted::default(), projects.iter_mut().collect()).unwrap();
    let finding = check(container("resources: {limits: {memory: 4GiB}}")).first().clone();
    let in_file = |file: &str| Diagnostic { file: file.to_owned(), ..finding.clone() };
    let mut report =
        Report { diagnostics: ["old/_helpers.tpl", "jobs/_helpers.tpl"].map(in_file).into(), ..Report::default() };
    report.could_not_check("old/c.yaml", None, "it does not render");
    let report = filters.apply(vec![(&projects[0], report)]).report;
    assert_eq!((report.diagnostics, report.summary.errors), (vec![in_file("jobs/_helpers.tpl")], 1));
    assert!(report.not_checked.is_empty() && report.summary.unchecked.is_empty());
    let passed: Vec<_> = report.passed_over.iter().map(|it| (it.what, &*it.file)).collect();
    assert_eq!(passed, [(Passed::Excluded, "jobs/old/"), (Passed::Excluded, "old/")]);
}

#[test]
fn editors_and_the_library_leave_out_the_same_files() {
    let (engine, faulty) =
        (Site::config("exclude: [old/]").engine().unwrap(), container("resources: {limits: {memory: 4GiB}}"));
    for (name, findings) in [("jobs/old/b.yaml", 0), ("jobs/a.yaml", 1)] {
        let (named, options) = (Source::new(name, &faulty), CheckOptions::default());
        assert_eq!(editor::diagnose(&engine, named).len(), findings);
        let report = engine.check(&[Source { is_discovered: true, ..named }], &options);
        assert_eq!((report.diagnostics.len(), report.passed_over.len()), (findings, 1 - findings));
        assert_eq!(engine.check(&[named], &options).diagnostics.len(), 1);
    }
}
