//! A file system in memory, whose current folder is `/work`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use willrun::project::{Entry, EntryKind, Host};

pub struct Memory(BTreeMap<PathBuf, String>);

impl Memory {
    pub fn with(files: &[(&str, &str)]) -> Self {
        Self(files.iter().map(|&(name, text)| (absolute(Path::new(name)), text.to_owned())).collect())
    }
}

fn absolute(path: &Path) -> PathBuf {
    let mut result = PathBuf::from("/work");
    for step in path.components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir => drop(result.pop()),
            _ => result.push(step),
        }
    }
    result
}

impl Host for Memory {
    fn kind(&self, path: &Path) -> Option<EntryKind> {
        let path = absolute(path);
        let first = self.0.keys().find(|file| file.starts_with(&path))?;
        Some(if *first == path { EntryKind::File } else { EntryKind::Folder })
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        self.0.get(&absolute(path)).map(|text| text.clone().into_bytes()).ok_or("no such file".to_owned())
    }

    /// Backwards, since a host may list in any order.
    fn list(&self, folder: &Path) -> Result<Vec<Entry>, String> {
        let folder = absolute(folder);
        let names: BTreeSet<_> =
            self.0.keys().filter_map(|file| file.strip_prefix(&folder).ok()?.iter().next()).collect();
        let entries = names.into_iter().rev().map(|name| Entry {
            name: name.to_owned(),
            kind: self.kind(&folder.join(name)).unwrap(),
            has_hidden_attribute: false,
        });
        Ok(entries.collect())
    }

    fn real_path(&self, folder: &Path) -> Option<PathBuf> {
        (self.kind(folder)? == EntryKind::Folder).then(|| absolute(folder))
    }
}
