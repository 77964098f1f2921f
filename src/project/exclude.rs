//! The patterns of the config's `exclude` and of `--exclude`.

use super::gitignore::Patterns;

/// Patterns as in `.gitignore`.
#[derive(Default)]
pub(crate) struct Exclude(Patterns);

impl Exclude {
    pub const BY_CONFIG: &str = "the config's `exclude` names it";
    pub const BY_FLAG: &str = "`--exclude` names it";

    pub fn new(patterns: &[String]) -> Self {
        // People write a path as their shell completes it.
        let anchored = |pattern: &String| match pattern.split_once("./") {
            Some((sign @ ("" | "!"), path)) => format!("{sign}/{path}\n"),
            _ => format!("{pattern}\n"),
        };
        Self(Patterns::read(&patterns.iter().map(anchored).collect::<String>()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a file is left out, by itself or with a folder that it is in.
    pub fn covers(&self, path: &str) -> bool {
        !self.is_empty() && self.covers_within(path, false, usize::MAX)
    }

    /// As `covers`, but only the last `depth` names can match: the user has asked for the folder above them.
    pub fn covers_within(&self, path: &str, is_folder: bool, depth: usize) -> bool {
        let names: Vec<_> =
            path.split(['/', '\\']).filter(|name| !matches!(*name, "" | ".")).map(str::to_owned).collect();
        let mut ends = (1..=names.len()).rev().take(depth);
        ends.any(|end| self.0.ignore(&names[..end], is_folder || end < names.len()) == Some(true))
    }
}
