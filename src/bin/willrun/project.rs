//! Pairs the files of a run with the config that governs them, and with its engine.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use willrun::{Engine, Setup};

use crate::arguments::Inputs;
use crate::failure::Failure;
use crate::files::{self, File};

const CONFIG_NAME: &str = ".willrun.yaml";

/// The files that one config governs.
pub struct Project {
    pub engine: Engine,
    pub files: Vec<File>,
    pub cluster_files: Vec<File>,
}

/// In the order of each project's first file.
pub fn load(inputs: &Inputs) -> Result<Vec<Project>, Failure> {
    if inputs.paths.iter().chain(&inputs.cluster).chain(&inputs.config).filter(|path| *path == Path::new("-")).count()
        > 1
    {
        return Err(Failure::Input("standard input can be read only once, but `-` is given twice".to_owned()));
    }
    let current_folder = [PathBuf::from(".")];
    let files = files::read_all(if inputs.paths.is_empty() { &current_folder } else { &inputs.paths })?;
    let given_cluster = read_cluster(&inputs.cluster)?;

    let mut nearest = NearestConfig::default();
    let mut by_config: Vec<(Option<PathBuf>, Vec<File>)> = Vec::new();
    for file in files {
        let config = inputs.config.clone().or_else(|| nearest.above(file.path.as_deref()));
        match by_config.iter_mut().find(|(known, _)| *known == config) {
            Some((_, files)) => files.push(file),
            None => by_config.push((config, vec![file])),
        }
    }
    if by_config.is_empty() {
        by_config.push((inputs.config.clone(), Vec::new()));
    }
    by_config.into_iter().map(|(config, files)| open(config.as_deref(), files, given_cluster.clone(), inputs)).collect()
}

fn open(
    config: Option<&Path>,
    mut files: Vec<File>,
    mut cluster_files: Vec<File>,
    inputs: &Inputs,
) -> Result<Project, Failure> {
    let config_file = config.map(File::read).transpose()?;
    if let Some((path, file)) = config.zip(config_file.as_ref()) {
        let paths = cluster_paths(path, file)?;
        let is_given = |file: &File, given: &[File]| given.iter().any(|other| other.bytes == file.bytes);
        let more: Vec<_> = read_cluster(&paths)?.into_iter().filter(|file| !is_given(file, &cluster_files)).collect();
        cluster_files.extend(more);
        files.iter_mut().for_each(|file| file.project_path = path_from_config(path, file));
    }
    let engine = Engine::new(&Setup {
        cluster: &files::sources(&cluster_files),
        config: config_file.as_ref().map(File::source),
        kubernetes_version: inputs.kubernetes_version.as_deref(),
    })?;
    Ok(Project { engine, files, cluster_files })
}

pub fn config_above(folder: &Path) -> Option<PathBuf> {
    folder.ancestors().map(|folder| folder.join(CONFIG_NAME)).find(|config| config.is_file())
}

/// Those that the config at `path` names.
pub fn cluster_paths(path: &Path, config: &File) -> Result<Vec<PathBuf>, Failure> {
    Ok(Setup::cluster_paths(config.source())?.iter().map(|name| path.with_file_name(name)).collect())
}

fn path_from_config(config: &Path, file: &File) -> Option<String> {
    let real_folder = |path: &Path| Path::new(".").join(path).parent()?.canonicalize().ok();
    let path = file.path.as_ref()?;
    let inside = real_folder(path)?.strip_prefix(real_folder(config)?).ok()?.join(path.file_name()?);
    Some(inside.to_string_lossy().into_owned())
}

pub fn read_cluster(paths: &[PathBuf]) -> Result<Vec<File>, Failure> {
    let files = files::read_all(paths)?;
    let holds_a_file =
        |folder: &Path| files.iter().filter_map(|file| file.path.as_ref()).any(|p| p.starts_with(folder));
    match paths.iter().find(|path| path.is_dir() && !holds_a_file(path)) {
        Some(empty) => Err(Failure::Input(format!("{} holds no YAML or JSON with cluster facts", empty.display()))),
        None => Ok(files),
    }
}

/// Remembers the answer for each folder, since most files share theirs.
#[derive(Default)]
struct NearestConfig(HashMap<PathBuf, Option<PathBuf>>);

impl NearestConfig {
    /// Standard input counts as a file in the current folder.
    fn above(&mut self, file: Option<&Path>) -> Option<PathBuf> {
        let folder =
            file.and_then(Path::parent).filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let search = || {
            let found = config_above(&folder.canonicalize().ok()?)?;
            let current = std::env::current_dir().and_then(|folder| folder.canonicalize()).unwrap_or_default();
            Some(found.strip_prefix(current).map_or_else(|_| found.clone(), Path::to_owned))
        };
        self.0.entry(folder.to_owned()).or_insert_with(search).clone()
    }
}
