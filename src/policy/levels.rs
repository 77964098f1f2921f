//! How severe the site holds each rule to be, and where.

use super::pattern::Pattern;
use super::reading::{entries, known_entries, list, required, string};
use crate::diagnostic::words::closest;
use crate::diagnostic::{Severity, Span};
use crate::document::{Lookup, Node, Unreadable};
use crate::kube::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Fixed(Severity),
    Off,
}

#[derive(Clone, Debug)]
pub struct RuleSetting {
    /// A rule's id, `family/*`, or `*` for all.
    pub pattern: String,
    pub span: Span,
    level: Level,
}

/// Where a finding stands, as far as an override can ask.
#[derive(Clone, Copy, Default)]
pub struct Scope<'s> {
    /// From the config's folder. The webhook has none.
    pub file: Option<&'s str>,
    pub kind: Option<&'s str>,
    pub namespace: Option<&'s str>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Levels {
    pub everywhere: Vec<RuleSetting>,
    pub overrides: Vec<Override>,
    /// Patterns of the rules that this run asks for. `everywhere` does not switch them off.
    pub selected: Vec<String>,
}

#[derive(Clone, Debug)]
pub(super) struct Override {
    applies_to: Match,
    rules: Vec<RuleSetting>,
}

/// All the lists that are given must match.
#[derive(Clone, Debug, Default)]
pub(super) struct Match {
    namespaces: Option<Vec<Pattern>>,
    kinds: Option<Vec<String>>,
    names: Option<Vec<Pattern>>,
    files: Option<Vec<Pattern>>,
}

impl RuleSetting {
    pub(super) fn read_all(map: Node<'_>) -> Result<Vec<Self>, Unreadable> {
        let read = |entry: Node<'_>| {
            let level = match entry.text() {
                "error" => Level::Fixed(Severity::Error),
                "warning" => Level::Fixed(Severity::Warning),
                // An unquoted `off` is a boolean, and comes back from other YAML tools as `false`.
                text if text == "off" || entry.bool() == Some(false) => Level::Off,
                _ => return Err(Unreadable::expected(entry, "error, warning or off")),
            };
            Ok(Self { pattern: entry.key().to_owned(), span: entry.key_span(), level })
        };
        entries(map)?.map(read).collect()
    }

    /// Whether `pattern`, an id, `family/*` or `*`, stands for the rule `id`.
    pub fn covers(pattern: &str, id: &str) -> bool {
        pattern == id
            || pattern
                .strip_suffix('*')
                .is_some_and(|family| family.is_empty() || (family.ends_with('/') && id.starts_with(family)))
    }

    /// Of several patterns that cover a rule, the highest decides: its id, then its family, then `*`.
    pub(crate) fn rank(pattern: &str) -> (bool, usize) {
        (!pattern.ends_with('*'), pattern.len())
    }
}

impl Levels {
    /// The last override that names the rule wins. In each list, a rule's own line outranks its family's, and
    /// that outranks `*`.
    pub fn of(&self, id: &str, scope: Scope<'_>, name: Option<&str>) -> Option<Level> {
        let within = |settings: &[RuleSetting]| {
            let covering = settings.iter().filter(|setting| RuleSetting::covers(&setting.pattern, id));
            covering.max_by_key(|setting| RuleSetting::rank(&setting.pattern)).map(|setting| setting.level)
        };
        let overridden = self
            .overrides
            .iter()
            .rev()
            .filter(|it| it.applies_to.matches_named(scope, name))
            .find_map(|it| within(&it.rules));
        let is_selected = || self.selected.iter().any(|pattern| RuleSetting::covers(pattern, id));
        overridden.or_else(|| within(&self.everywhere).filter(|&level| level != Level::Off || !is_selected()))
    }

    pub fn settings(&self) -> impl Iterator<Item = &RuleSetting> {
        self.everywhere.iter().chain(self.overrides.iter().flat_map(|it| &it.rules))
    }
}

impl Override {
    pub fn read(map: Node<'_>) -> Result<Self, Unreadable> {
        known_entries(map, &["match", "rules"])?;
        let rules = RuleSetting::read_all(required(map, "rules")?)?;
        Ok(Self {
            rules,
            applies_to: Match::read(required(map, "match")?, &["namespaces", "kinds", "names", "files"])?,
        })
    }
}

impl Match {
    pub fn read(map: Node<'_>, keys: &[&str]) -> Result<Self, Unreadable> {
        let mut read = Self::default();
        for entry in known_entries(map, keys)? {
            match entry.key() {
                "namespaces" => read.namespaces = Some(list(entry, Pattern::of_name)?),
                "kinds" => read.kinds = Some(list(entry, read_kind)?),
                "names" => read.names = Some(list(entry, Pattern::of_name)?),
                _ => read.files = Some(list(entry, Pattern::of_path)?),
            }
        }
        Ok(read)
    }

    pub fn names_kinds(&self) -> bool {
        self.kinds.is_some()
    }

    pub fn matches(&self, scope: Scope<'_>) -> bool {
        self.matches_named(scope, None)
    }

    fn matches_named(&self, Scope { file, kind, namespace }: Scope<'_>, name: Option<&str>) -> bool {
        let any = |patterns: &Option<Vec<Pattern>>, value: Option<&str>, test: fn(&Pattern, &str) -> bool| {
            patterns.as_ref().is_none_or(|patterns| value.is_some_and(|value| patterns.iter().any(|p| test(p, value))))
        };
        any(&self.namespaces, namespace, Pattern::matches_name)
            && any(&self.names, name, Pattern::matches_name)
            && any(&self.files, file, Pattern::matches_path)
            && self.kinds.as_ref().is_none_or(|kinds| kinds.iter().any(|known| Some(&**known) == kind))
    }
}

/// Any kind may have a CRD, so only one that differs from ours in its capitals is taken for a typo.
fn read_kind(node: Node<'_>) -> Result<String, Unreadable> {
    let name = string(node)?;
    match closest(&name, Kind::ALL.iter().map(|kind| kind.name())) {
        Some(known) if known != name && known.eq_ignore_ascii_case(&name) => {
            Err(Unreadable::at(node, format!("{} is not a kind; did you mean `{known}`?", node.describe())))
        }
        _ => Ok(name),
    }
}
