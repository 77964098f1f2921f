//! Which config holds for a file, and the file's path from there.

use std::path::{Path, PathBuf};

use super::host::folders_up;
use super::{EntryKind, Host};

const CONFIG_NAME: &str = ".willrun.yaml";

/// Where a file that is open in an editor stands.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Location {
    pub config: Option<PathBuf>,
    /// Its path from the config's folder, which overrides match, or else from the workspace's.
    pub name: String,
    /// The location changes when one of these files comes or goes.
    pub watched: Vec<PathBuf>,
}

/// Paths are absolute. A buffer with no file counts as one in the workspace's first folder.
pub fn locate(host: &dyn Host, file: Option<&Path>, workspace: &[PathBuf]) -> Location {
    let path = file.map(Path::to_owned).or_else(|| Some(workspace.first()?.join("untitled")));
    let Some((folder, file_name)) = path.as_deref().and_then(|path| path.parent().zip(path.file_name())) else {
        return Location::default();
    };
    // A new file's folder need not exist yet.
    let real = |folder: &Path| host.real_path(folder).unwrap_or_else(|| folder.to_owned());
    let folder = real(folder);
    let config = nearest_config(host, &folder);
    let mut bases = config.as_deref().and_then(Path::parent).into_iter().chain(workspace.iter().map(PathBuf::as_path));
    let inside = bases.find_map(|base| folder.strip_prefix(real(base)).ok()).unwrap_or(&folder);
    let name = inside.join(file_name).to_string_lossy().into_owned();
    let nearer = possible_configs(&folder).take_while(|path| Some(path) != config.as_ref());
    Location { watched: nearer.chain(config.clone()).collect(), config, name }
}

pub(super) fn nearest_config(host: &dyn Host, real_folder: &Path) -> Option<PathBuf> {
    possible_configs(real_folder).find(|path| host.kind(path) == Some(EntryKind::File))
}

fn possible_configs(real_folder: &Path) -> impl Iterator<Item = PathBuf> {
    folders_up(real_folder).map(|folder| folder.join(CONFIG_NAME))
}
