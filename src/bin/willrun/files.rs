//! Finds and reads the files that a command is given.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use willrun::Source;
use willrun::document::MAX_FILE_BYTES;

use crate::failure::Failure;

const STANDARD_INPUT: &str = "-";

#[derive(Clone)]
pub struct File {
    /// Absent for standard input.
    pub path: Option<PathBuf>,
    pub name: String,
    pub bytes: Vec<u8>,
    pub is_discovered: bool,
    /// Its path from the config's folder.
    pub project_path: Option<String>,
}

impl File {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        if path == Path::new(STANDARD_INPUT) {
            let bytes = read_bounded(io::stdin().lock(), 0).map_err(|error| Failure::on_file("read", path, &error))?;
            return Ok(Self {
                path: None,
                name: "<stdin>".to_owned(),
                bytes,
                is_discovered: false,
                project_path: None,
            });
        }
        let bytes = std::fs::File::open(path)
            .and_then(|file| read_bounded(&file, file.metadata()?.len()))
            .map_err(|error| Failure::on_file("read", path, &error))?;
        let name = path.strip_prefix(".").unwrap_or(path).to_string_lossy().into_owned();
        Ok(Self { path: Some(path.to_owned()), name, bytes, is_discovered: false, project_path: None })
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
pub fn read_all(paths: &[PathBuf]) -> Result<Vec<File>, Failure> {
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    for path in paths {
        let is_discovered = path.is_dir();
        for path in if is_discovered { walk(path)? } else { vec![path.clone()] } {
            if seen.insert(path.strip_prefix(".").unwrap_or(&path).to_owned()) {
                files.push(File { is_discovered, ..File::read(&path)? });
            }
        }
    }
    Ok(files)
}

/// Passes over hidden files and what `.gitignore` names, in a repository or not.
pub fn walk(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    let is_manifest = |path: &Path| {
        path.extension()
            .is_some_and(|found| ["yaml", "yml", "json"].iter().any(|known| found.eq_ignore_ascii_case(known)))
    };
    let mut paths = Vec::new();
    for entry in WalkBuilder::new(folder).require_git(false).git_global(false).sort_by_file_name(Ord::cmp).build() {
        let entry = entry.map_err(|error| Failure::Input(format!("cannot read {error}")))?;
        let is_file = entry.file_type().is_some_and(|kind| kind.is_file()) || entry.path().is_file();
        if is_file && is_manifest(entry.path()) {
            paths.push(entry.into_path());
        }
    }
    Ok(paths)
}

/// Stops one byte past the limit, which is enough for the library to refuse the file.
fn read_bounded(reader: impl Read, expected_length: u64) -> io::Result<Vec<u8>> {
    const MOST: usize = MAX_FILE_BYTES + 1;
    let mut bytes = Vec::new();
    let mut room = usize::try_from(expected_length).map_or(MOST, |length| length.saturating_add(1).min(MOST));
    let mut reader = reader.take(0);
    // Grown by hand, because doubling at the limit would ask for twice the limit.
    while room > 0 {
        bytes.try_reserve_exact(room).map_err(io::Error::other)?;
        reader.set_limit(room as u64);
        if reader.read_to_end(&mut bytes)? < room {
            break;
        }
        room = bytes.len().clamp(1 << 16, 1 << 25).min(MOST - bytes.len());
    }
    Ok(bytes)
}
