//! What a container's image tells about the program in it.

use super::declaration::{Role, Version};
use super::{Command, Meaning, Process, known};

/// Official images that belong to no one program.
const BASE_IMAGES: [&str; 7] =
    ["tensorflow/tensorflow", "nvidia/pytorch", "nvidia/tensorflow", "nvidia/cuda", "python", "ubuntu", "debian"];

impl Process<'_> {
    /// Its image is a well-known one that runs as root, and whose `sh` is Debian's dash.
    pub fn has_stock_image(&self) -> bool {
        let Some(image) = self.container.image() else { return false };
        let path = image.path.trim_start_matches("library/");
        let mut official = known::all().filter_map(|program| program.image);
        matches!(image.host, None | Some("docker.io" | "nvcr.io"))
            && (BASE_IMAGES.contains(&path)
                || official.any(|official| official.is_debian_as_root && official.path == path))
            && !image.tokens().any(|word| ["alpine", "ubi", "rocky", "nonroot"].iter().any(|it| word.starts_with(it)))
    }

    pub(crate) fn has_official_image(&self, command: &Command) -> bool {
        command.declared.image.is_some_and(|official| self.container.image().is_some_and(|it| it.path == official.path))
    }

    /// The program's version, if the image is the publisher's own and the container installs nothing over it.
    pub(crate) fn version(&self, command: &Command) -> Option<Version> {
        if !self.has_official_image(command) {
            return None;
        }
        let image = self.container.image().filter(|image| image.digest.is_none())?;
        let mut numbers = image.tag?.trim_start_matches('v').split(['.', '-']).map(|number| number.parse().ok());
        let version = (numbers.next()??, numbers.next()??);
        (!self.signs().installs_packages).then_some(version)
    }

    /// The image is named like that of a model server.
    pub(crate) fn has_server_image(&self) -> bool {
        let is_server = |word: &str| {
            known::all().any(|program| matches!(program.role, Role::Server(server) if server.image_word == Some(word)))
        };
        self.container.image().is_some_and(|image| {
            image.path.starts_with("nim/") || image.name().ends_with("-inference") || image.tokens().any(is_server)
        })
    }

    /// The command is a server, in a build that runs only on a GPU unless an option says otherwise, and none does.
    pub(crate) fn has_gpu_build(&self, command: &Command) -> bool {
        command.server().is_some_and(|server| server.always_needs_gpu || self.has_official_image(command))
            && self.container.image().is_some_and(|image| !image.tokens().any(|word| word == "cpu" || word == "xeon"))
            && command.script_options().find(Meaning::Device).is_none()
            && !command.has(Meaning::NoGpu)
    }
}
