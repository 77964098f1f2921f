//! The files that the config's `exclude` and `--exclude` leave out.

use super::gitignore::Patterns;

/// Patterns as in `.gitignore`.
#[derive(Default)]
pub(crate) struct Exclude(Patterns);

impl Exclude {
    pub const BY_CONFIG: &str = "the config's `exclude` names it";

    pub fn new(patterns: &[String]) -> Self {
        // People write a path as their shell completes it.
        let anchored = |pattern: &String| match pattern.split_once("./") {
            Some((sign @ ("" | "!"), path)) => format!("{sign}/{path}\n"),
            _ => format!("{pattern}\n"),
        };
        Self(Patterns::read(&patterns.iter().map(anchored).collect::<String>()))
    }

    /// Whether a file is left out, by itself or with a folder that it is in. The innermost match decides.
    pub fn covers(&self, path: &str) -> bool {
        self.covers_within(path, usize::MAX)
    }

    /// As `covers`, but only the last `depth` names count: the user has asked for the folder above them.
    pub fn covers_within(&self, path: &str, depth: usize) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let names: Vec<_> =
            path.split(['/', '\\']).filter(|name| !matches!(*name, "" | ".")).map(str::to_owned).collect();
        let mut ends = (1..=names.len()).rev().take(depth);
        ends.find_map(|end| self.0.ignore(&names[..end], end < names.len())).unwrap_or(false)
    }
}
