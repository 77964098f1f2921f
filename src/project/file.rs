//! The files of a run, and the objects in them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::walk::{IsExcluded, walk};
use super::{EntryKind, Host, SetupError};
use crate::document::{self, Arena, Lookup};
use crate::kube::{Kind, NotAnObject, Object};

/// The path of standard input. It counts as a file in the current folder.
pub const STANDARD_INPUT: &str = "-";
pub(super) const STANDARD_INPUT_NAME: &str = "<stdin>";

#[derive(Clone, Copy, Debug)]
pub struct Source<'s> {
    /// What findings call the file.
    pub name: &'s str,
    /// YAML or JSON, in any encoding that kubectl takes.
    pub bytes: &'s [u8],
    /// It was found in a folder, so it need not be Kubernetes at all.
    pub is_discovered: bool,
    /// Its path from the config's folder, which overrides match, where that is not `name`.
    pub project_path: Option<&'s str>,
}

impl<'s> Source<'s> {
    pub fn new(name: &'s str, content: &'s (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { name, bytes: content.as_ref(), is_discovered: false, project_path: None }
    }

    pub(crate) fn path_in_project(&self) -> Option<&'s str> {
        self.project_path.or(Some(self.name)).filter(|path| !path.is_empty())
    }
}

/// A [`Source`] that was read from a host.
#[derive(Clone, Debug)]
pub struct File {
    pub path: PathBuf,
    pub name: String,
    pub bytes: Vec<u8>,
    pub is_discovered: bool,
    pub project_path: Option<String>,
}

impl File {
    pub(super) fn read(host: &dyn Host, path: &Path) -> Result<Self, SetupError> {
        let bytes = host.read(path).map_err(|reason| SetupError::cannot_read(path, &reason))?;
        let name = if path == Path::new(STANDARD_INPUT) { STANDARD_INPUT_NAME.to_owned() } else { host.name(path) };
        Ok(Self { path: path.to_owned(), name, bytes, is_discovered: false, project_path: None })
    }

    pub fn is_standard_input(&self) -> bool {
        self.path == Path::new(STANDARD_INPUT)
    }

    pub fn source(&self) -> Source<'_> {
        let (is_discovered, project_path) = (self.is_discovered, self.project_path.as_deref());
        Source { name: &self.name, bytes: &self.bytes, is_discovered, project_path }
    }
}

pub fn sources(files: &[File]) -> Vec<Source<'_>> {
    files.iter().map(File::source).collect()
}

/// Reads files as they are named, and the YAML and JSON in folders in the order of their names. Each comes once.
pub fn read_files(host: &dyn Host, paths: &[PathBuf]) -> Result<Vec<File>, SetupError> {
    read_files_except(host, paths, &mut |_, _| false)
}

pub(super) fn read_files_except(
    host: &dyn Host,
    paths: &[PathBuf],
    is_excluded: &mut IsExcluded<'_>,
) -> Result<Vec<File>, SetupError> {
    read_each_once(host, paths, is_excluded, |_| Ok(()))
}

/// As `read_files`. An empty folder is an error: every check against the cluster would be skipped in silence.
pub(super) fn read_cluster_files(host: &dyn Host, paths: &[PathBuf]) -> Result<Vec<File>, SetupError> {
    read_each_once(host, paths, &mut |_, _| false, |folder| {
        Err(SetupError::new(format!("{} holds no YAML or JSON with cluster facts", folder.display())))
    })
}

fn read_each_once(
    host: &dyn Host,
    paths: &[PathBuf],
    is_excluded: &mut IsExcluded<'_>,
    on_empty_folder: fn(&Path) -> Result<(), SetupError>,
) -> Result<Vec<File>, SetupError> {
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    for named in paths {
        let is_discovered = host.kind(named) == Some(EntryKind::Folder);
        if !is_discovered && is_excluded(named, false) {
            continue;
        }
        let found = if is_discovered { walk(host, named, is_excluded)? } else { vec![named.clone()] };
        if found.is_empty() {
            on_empty_folder(named)?;
        }
        for path in found {
            if seen.insert(path.strip_prefix(".").unwrap_or(&path).to_owned()) {
                files.push(File { is_discovered, ..File::read(host, &path)? });
            }
        }
    }
    Ok(files)
}

/// Passes over whatever is not a readable object.
pub(crate) fn each_object(file: &str, text: &str, mut visit: impl for<'a> FnMut(Object<'a>, Arena<'a>)) {
    document::read_file(file, text, |document| {
        let objects = document.root.into_iter().flat_map(Object::all_in).flatten();
        objects.for_each(|object| visit(object, document.arena));
    });
}

/// Tells a manifest that lacks a line from a chart's `Chart.yaml`, a kustomization or a CI config.
pub(crate) fn resembles_object(NotAnObject(root): NotAnObject<'_>) -> bool {
    let has_known_kind = root.get("kind").str().is_some_and(|name| Kind::ALL.iter().any(|kind| kind.name() == name));
    // With no plain space after its first colon, a manifest reads as one string.
    let has_run_together = root.str().is_some_and(|text| text.starts_with("apiVersion:"));
    has_run_together || (root.get("metadata").has("name") && (has_known_kind || root.has("apiVersion")))
}
