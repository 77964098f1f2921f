//! Each folder of the core uses only those that `lib.rs` lists above it, and asks a rule for its properties.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::support::project_path;

pub fn sources(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.is_file().then(|| path.to_owned())),
    }
}

#[test]
fn imports_run_one_way() {
    let library = std::fs::read_to_string(project_path("src/lib.rs")).unwrap();
    let layers: Vec<_> = library.lines().filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';')).collect();
    assert!(layers.len() > 10, "{layers:?}");
    for (position, layer) in layers.iter().enumerate() {
        // A `released.rs` only keeps old paths compiling, wherever their items have moved.
        for path in sources(&project_path("src").join(layer)).into_iter().filter(|it| !it.ends_with("released.rs")) {
            let code = std::fs::read_to_string(&path).unwrap();
            let upward = layers[position + 1..].iter().find(|later| code.contains(&format!("crate::{later}")));
            assert_eq!(upward, None, "{}", path.display());
        }
    }
}

#[test]
fn only_the_rules_know_what_an_id_means() {
    let families: BTreeSet<_> = willrun::rules::all().map(|rule| rule.family()).collect();
    let mut tests = vec!["rule.starts_with(".to_owned(), "rule.family() ==".to_owned(), "rule.family() !=".to_owned()];
    tests.extend(families.iter().flat_map(|family| [format!("== \"{family}/"), format!("!= \"{family}/")]));
    for path in sources(&project_path("src")).into_iter().filter(|it| !it.starts_with(project_path("src/rules"))) {
        let code = std::fs::read_to_string(&path).unwrap();
        assert_eq!(tests.iter().find(|test| code.contains(*test)), None, "{}: declare a property", path.display());
    }
}
