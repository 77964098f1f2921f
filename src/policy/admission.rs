//! The config's `admission`: what the webhook does about an error.

use super::pattern::Pattern;
use super::reading::{known_entries, list, one_of, required};
use crate::document::{Node, Unreadable};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// An error denies the request.
    #[default]
    Enforce,
    /// The user is told, and the request is allowed.
    Warn,
    /// Only the audit log, the webhook's log and its metrics are told.
    Audit,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Enforce => "enforce",
            Self::Warn => "warn",
            Self::Audit => "audit",
        }
    }

    fn read(node: Node<'_>) -> Result<Self, Unreadable> {
        one_of(node, "a mode", [Self::Enforce, Self::Warn, Self::Audit].map(|mode| (mode.name(), mode)))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Modes {
    everywhere: Mode,
    overrides: Vec<(Vec<Pattern>, Mode)>,
}

impl Modes {
    pub(super) fn read(map: Node<'_>) -> Result<Self, Unreadable> {
        let read_override = |item| {
            known_entries(item, &["namespaces", "mode"])?;
            Ok((list(required(item, "namespaces")?, Pattern::of_name)?, Mode::read(required(item, "mode")?)?))
        };
        let mut modes = Self::default();
        for entry in known_entries(map, &["mode", "overrides"])? {
            match entry.key() {
                "mode" => modes.everywhere = Mode::read(entry)?,
                _ => modes.overrides = list(entry, read_override)?,
            }
        }
        Ok(modes)
    }

    /// The last override that matches wins.
    pub fn of(&self, namespace: Option<&str>) -> Mode {
        let matches = |pattern: &Pattern| namespace.is_some_and(|name| pattern.matches_name(name));
        self.overrides
            .iter()
            .rfind(|(patterns, _)| patterns.iter().any(matches))
            .map_or(self.everywhere, |found| found.1)
    }
}
