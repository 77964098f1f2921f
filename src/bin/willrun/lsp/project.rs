//! An engine for each config that governs an open file, made anew when that config or its cluster files change.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use willrun::{Engine, Setup};

use crate::failure::Failure;
use crate::files::{self, File};
use crate::project;

pub struct Project {
    /// Absent for the files that have none.
    pub config: Option<PathBuf>,
    pub engine: Engine,
    /// Why the engine lacks the config or the cluster facts.
    pub problem: Option<String>,
    /// The config, and the paths that it names, each as it was just before it was read.
    inputs: Vec<(PathBuf, Vec<Stamp>)>,
}

/// A file, with its time and size if it exists.
type Stamp = (PathBuf, Option<(SystemTime, u64)>);

impl Project {
    /// What cannot be used is left out, so that the other checks go on while it is being mended.
    pub fn open(config: Option<PathBuf>) -> Result<Self, Failure> {
        let mut project = Self { config, engine: Engine::new(&Setup::default())?, problem: None, inputs: Vec::new() };
        if let Some(path) = project.config.clone() {
            project.problem = match project.read_config(&path) {
                Ok((config, paths)) => project.read_cluster(&config, &paths).err().map(|why| (why, "cluster facts")),
                Err(why) => Some((why, "config")),
            }
            .map(|(why, what)| format!("{why}. Until that is mended, files are checked without the {what}"));
        }
        Ok(project)
    }

    pub fn is_stale(&self) -> bool {
        self.inputs.iter().any(|(path, before)| stamps(path) != *before)
    }

    fn read_config(&mut self, path: &Path) -> Result<(File, Vec<PathBuf>), Failure> {
        self.inputs.push((path.to_owned(), stamps(path)));
        let config = File::read(path)?;
        self.engine = Engine::new(&Setup { config: Some(config.source()), ..Setup::default() })?;
        let paths = project::cluster_paths(path, &config)?;
        Ok((config, paths))
    }

    fn read_cluster(&mut self, config: &File, paths: &[PathBuf]) -> Result<(), Failure> {
        self.inputs.extend(paths.iter().map(|path| (path.clone(), stamps(path))));
        let cluster = project::read_cluster(paths)?;
        let setup = Setup { cluster: &files::sources(&cluster), config: Some(config.source()), ..Setup::default() };
        self.engine = Engine::new(&setup)?;
        Ok(())
    }
}

fn stamps(path: &Path) -> Vec<Stamp> {
    let paths = if path.is_dir() { files::walk(path).unwrap_or_default() } else { vec![path.to_owned()] };
    let state = |path: &Path| path.metadata().and_then(|found| Ok((found.modified()?, found.len()))).ok();
    paths.into_iter().map(|path| (path.clone(), state(&path))).collect()
}
