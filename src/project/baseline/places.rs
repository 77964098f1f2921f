//! Turns the names in a report, which count from the current folder, into names that hold in any.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use crate::project::Host;
use crate::project::host::folder_of;

pub(in crate::project) struct Places<'p> {
    pub host: &'p dyn Host,
    real_folders: HashMap<PathBuf, PathBuf>,
}

impl<'p> Places<'p> {
    pub fn new(host: &'p dyn Host) -> Self {
        Self { host, real_folders: HashMap::new() }
    }

    /// Absolute, with the links to folders resolved. It need not exist: a template may lie inside an archive.
    pub fn real(&mut self, path: &Path) -> PathBuf {
        let Some(name) = path.file_name() else { return self.real_folder(path) };
        self.real_folder(folder_of(path)).join(name)
    }

    pub fn real_folder(&mut self, folder: &Path) -> PathBuf {
        if let Some(known) = self.real_folders.get(folder) {
            return known.clone();
        }
        let existing = folder.ancestors().find_map(|above| {
            let real = self.host.real_path(if above == Path::new("") { Path::new(".") } else { above })?;
            Some(real.components().chain(folder.strip_prefix(above).ok()?.components()).collect())
        });
        let real: PathBuf = existing.unwrap_or_else(|| folder.to_owned());
        self.real_folders.insert(folder.to_owned(), real.clone());
        real
    }
}

/// The way from `folder` to `path`, with `/` on every system. Both are real.
pub(super) fn relative(folder: &Path, path: &Path) -> String {
    let shared = folder.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return path.to_string_lossy().into_owned();
    }
    let way = folder.components().skip(shared).map(|_| Component::ParentDir).chain(path.components().skip(shared));
    let way: Vec<_> = way.map(|step| step.as_os_str().to_string_lossy()).collect();
    if way.is_empty() { ".".to_owned() } else { way.join("/") }
}

/// The reverse of `relative`.
pub(super) fn follow(folder: &Path, way: &str) -> PathBuf {
    let mut path = folder.to_owned();
    for step in Path::new(way).components() {
        match step {
            Component::ParentDir => drop(path.pop()),
            Component::CurDir => {}
            _ => path.push(step),
        }
    }
    path
}
