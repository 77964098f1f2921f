//! Sorts the files of a run by the config that holds for them, and reads what each config names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::file::read_cluster_files;
use super::host::folder_of;
use super::locate::nearest_config;
use super::{File, Host, SetupError, read_config, read_files};

/// What the user has asked for.
#[derive(Clone, Copy, Default)]
pub struct Selection<'s> {
    /// The files and folders to check.
    pub paths: &'s [PathBuf],
    /// Files and folders of cluster facts, besides those that a config names.
    pub cluster: &'s [PathBuf],
    /// If absent, each file has the nearest above it.
    pub config: Option<&'s Path>,
    /// Treats named files as if they were found in a folder.
    pub skips_other_yaml: bool,
}

/// The files that share a config. They are each other's siblings.
#[derive(Default)]
pub struct Project {
    pub config: Option<File>,
    pub cluster: Vec<File>,
    pub files: Vec<File>,
}

/// At least one project, in the order of each one's first file.
pub fn load(host: &dyn Host, selection: &Selection<'_>) -> Result<Vec<Project>, SetupError> {
    let files = read_files(host, selection.paths)?;
    let given_cluster = read_cluster_files(host, selection.cluster)?;
    let mut folders = Folders::new(host, selection.config);
    let mut by_config: Vec<(Option<PathBuf>, Vec<File>)> = Vec::new();
    for mut file in files {
        let folder = folders.of(&file.path);
        file.is_discovered |= selection.skips_other_yaml;
        file.project_path = folder.path_of(&file);
        match by_config.iter_mut().find(|(config, _)| *config == folder.config) {
            Some((_, files)) => files.push(file),
            None => by_config.push((folder.config.clone(), vec![file])),
        }
    }
    if by_config.is_empty() {
        by_config.push((selection.config.map(Path::to_owned), Vec::new()));
    }
    let projects = by_config.into_iter().map(|(config, files)| {
        let mut project = Project { config: None, cluster: given_cluster.clone(), files };
        if let Some(path) = config {
            let cluster_paths = project.add_config(host, &path)?;
            project.add_cluster(host, &cluster_paths)?;
        }
        Ok(project)
    });
    projects.collect()
}

impl Project {
    /// Gives the paths of the cluster facts that it names.
    pub(super) fn add_config(&mut self, host: &dyn Host, path: &Path) -> Result<Vec<PathBuf>, SetupError> {
        let file = File::read(host, path)?;
        let written = read_config(&file.source())?.cluster_paths;
        self.config = Some(file);
        Ok(written.iter().map(|it| host.resolve(path.parent().unwrap_or(path), it)).collect())
    }

    /// A file that is there already, under any name, would count its nodes twice.
    pub(super) fn add_cluster(&mut self, host: &dyn Host, paths: &[PathBuf]) -> Result<(), SetupError> {
        let mut files = read_cluster_files(host, paths)?;
        files.retain(|file| self.cluster.iter().all(|known| known.bytes != file.bytes));
        self.cluster.append(&mut files);
        Ok(())
    }
}

/// What the files of one folder have in common.
struct Folder {
    config: Option<PathBuf>,
    /// Absent if it is not inside the config's folder.
    from_config: Option<PathBuf>,
}

impl Folder {
    fn path_of(&self, file: &File) -> Option<String> {
        if file.is_standard_input() {
            return None;
        }
        Some(self.from_config.as_ref()?.join(file.path.file_name()?).to_string_lossy().into_owned())
    }
}

/// Asks the host about each folder once.
struct Folders<'f> {
    host: &'f dyn Host,
    given_config: Option<&'f Path>,
    current: PathBuf,
    known: HashMap<PathBuf, Folder>,
}

impl<'f> Folders<'f> {
    fn new(host: &'f dyn Host, given_config: Option<&'f Path>) -> Self {
        Self { host, given_config, current: host.real_path(Path::new(".")).unwrap_or_default(), known: HashMap::new() }
    }

    fn of(&mut self, file: &Path) -> &Folder {
        self.known.entry(folder_of(file).to_owned()).or_insert_with_key(|folder| {
            let real = self.host.real_path(folder);
            let config = self.given_config.map(Path::to_owned).or_else(|| {
                let found = nearest_config(self.host, real.as_ref()?)?;
                // Errors and findings then name it, and its cluster files, as the user would.
                Some(found.strip_prefix(&self.current).unwrap_or(&found).to_owned())
            });
            let base = config.as_ref().and_then(|config| self.host.real_path(folder_of(config)));
            let from_config = real.zip(base).and_then(|(real, base)| Some(real.strip_prefix(base).ok()?.to_owned()));
            Folder { config, from_config }
        })
    }
}
