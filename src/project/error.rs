//! Why a run cannot start.

use std::fmt;
use std::path::Path;

use crate::diagnostic::Position;
use crate::diagnostic::words::printable;

/// Prints as one line: `cluster.yaml:12:5: what is wrong`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SetupError {
    pub place: Option<(String, Position)>,
    pub message: String,
}

impl SetupError {
    pub(crate) fn new(message: String) -> Self {
        Self { place: None, message }
    }

    pub(super) fn cannot_read(path: &Path, reason: &str) -> Self {
        Self::new(format!("cannot read {}: {reason}", path.display()))
    }
}

impl fmt::Display for SetupError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((file, Position { line, column })) = &self.place {
            write!(out, "{}:{line}:{column}: ", printable(file))?;
        }
        out.write_str(&printable(&self.message))
    }
}

impl std::error::Error for SetupError {}
