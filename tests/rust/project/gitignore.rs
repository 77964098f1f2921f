//! What `.gitignore` and its like leave of a folder.

use std::path::Path;

use willrun::project;

use crate::support::memory::Memory;

fn walked(files: &[(&str, &str)], folder: &str) -> Vec<String> {
    let found = project::files_at(&Memory::with(files), Path::new(folder)).unwrap();
    found.iter().map(|path| path.strip_prefix(folder).unwrap().display().to_string()).collect()
}

#[test]
fn patterns_read_as_in_git() {
    for (patterns, path, is_ignored) in [
        ("a.yaml", "x/a.yaml", true),
        ("/a.yaml", "x/a.yaml", false),
        ("x/a.yaml", "y/x/a.yaml", false),
        ("x/", "y/x/a.yaml", true),
        ("a.yaml/", "a.yaml", false),
        ("x/*.yaml", "x/y/a.yaml", false),
        ("x/**/a.yaml", "x/a.yaml", true),
        ("x/**\n!x/a.yaml", "x/a.yaml", false),
        ("x/\n!x/a.yaml", "x/a.yaml", true),
        ("!.ci/", ".ci/a.yaml", false),
        ("?.yaml", "é.yaml", true),
        ("[]a-c-].yaml", "-.yaml", true),
        ("[!a-c].yaml", "b.yaml", false),
        ("#a.yaml", "#a.yaml", false),
        ("\\#a.yaml", "#a.yaml", true),
        ("\u{feff}a.yaml  \r\n", "a.yaml", true),
        ("A.yaml", "a.yaml", false),
        ("*.{yaml,yml}", "a.yaml", true),
        ("{a}.yaml", "{a}.yaml", true),
        ("[[:digit:]]*.yaml", "1a.yaml", true),
        ("[[:digit:]]*.yaml", "a.yaml", false),
        ("[a.yaml\na.yaml\\\n[z-a]\nb.yaml", "b.yaml", true),
        ("*a*a*a*a*a*a*a*a*a*a*a*a*b", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.yaml", false),
    ] {
        assert_eq!(walked(&[(".gitignore", patterns), (path, "")], ".").is_empty(), is_ignored, "{patterns:?} {path}");
    }
}

#[test]
fn the_nearest_file_wins_and_those_above_the_folder_count() {
    let files = [
        ("/.ignore", "!e.yaml"),
        (".git/info/exclude", "a.yaml\nb.yaml"),
        (".gitignore", "site/\n!b.yaml\n/site/x/c.yaml\nd.yaml"),
        ("site/x/.gitignore", "!d.yaml\ne.yaml"),
        ("site/y/d.yaml", ""),
    ];
    let jobs = ["site/x/a.yaml", "site/x/b.yaml", "site/x/c.yaml", "site/x/d.yaml", "site/x/e.yaml"].map(|it| (it, ""));
    assert_eq!(walked(&[files, jobs].concat(), "site"), ["x/b.yaml", "x/d.yaml", "x/e.yaml"]);
}

/// The `ignore` crate is ripgrep's. It reads the disk itself, so the core cannot use it.
#[cfg(feature = "cli")]
#[test]
fn random_patterns_ignore_what_ripgrep_ignores() {
    const PARTS: [&str; 13] =
        ["a", "b", "ab", "*", "**", "?", "a*", "*b", "*.yaml", "a.yaml", "[ab]*", "?b.*", "{ab,b}.*"];
    let folders = ["", "a/", "b/", "a/a/", "a/b/", "ab/", "ab/a/b/"];
    let jobs = folders.map(|folder| ["a.yaml", "ab.yaml", "b.json"].map(|name| format!("{folder}{name}"))).concat();
    let jobs: Vec<_> = jobs.iter().map(|name| (&**name, "")).collect();
    let disk = crate::support::cli::Folder::with(&jobs);
    let mut random = fastrand::Rng::with_seed(1);
    let mut line = || {
        let parts: Vec<_> = (0..random.usize(1..4)).map(|_| PARTS[random.usize(..PARTS.len())]).collect();
        let (start, end) = (["", "", "/", "!", "!/"][random.usize(..5)], ["", "", "/"][random.usize(..3)]);
        format!("{start}{}{end}\n", parts.join("/"))
    };
    for _ in 0..300 {
        let (outer, inner) = (line() + &line() + &line(), line() + &line());
        let ignores = [(".gitignore", &*outer), ("a/.gitignore", &*inner)];
        ignores.iter().for_each(|(name, text)| disk.write(name, text));
        let mut walk = ignore::WalkBuilder::new(disk.path(""));
        let entries = walk.require_git(false).git_global(false).parents(false).sort_by_file_name(Ord::cmp).build();
        let expected: Vec<_> = (entries.map(|entry| entry.unwrap().into_path()))
            .filter(|path| path.is_file() && !path.ends_with(".gitignore"))
            .map(|path| path.strip_prefix(disk.path("")).unwrap().display().to_string())
            .collect();
        assert_eq!(walked(&[&jobs, &ignores[..]].concat(), "."), expected, "{ignores:?}");
    }
}
