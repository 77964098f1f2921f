//! `.willrun.yaml`.

use std::collections::BTreeMap;

use crate::cluster::Assumptions;
use crate::diagnostic::words::{closest, or_list, quote};
use crate::diagnostic::{Severity, Span};
use crate::document::{Children, Lookup, Node, Unreadable};
use crate::kube::{Kind, KubernetesVersion};

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub kubernetes_version: Option<(KubernetesVersion, Span)>,
    /// Paths from the config's folder. The host reads them.
    pub cluster_paths: Vec<String>,
    pub rules: Vec<RuleSetting>,
    pub assumptions: Assumptions,
    feature_gates: BTreeMap<String, BTreeMap<String, bool>>,
}

#[derive(Clone, Debug)]
pub struct RuleSetting {
    /// A rule's id, or `family/*`.
    pub pattern: String,
    pub level: Level,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// As the rule itself decides.
    Default,
    Fixed(Severity),
    Off,
}

impl Config {
    pub fn read(root: Node<'_>) -> Result<Self, Unreadable> {
        let mut config = Self::default();
        for entry in known_entries(root, &["kubernetesVersion", "cluster", "assume", "rules", "featureGates"])? {
            match entry.key() {
                _ if entry.is_null() => {}
                "kubernetesVersion" => {
                    let version = KubernetesVersion::parse(entry.text());
                    let version = version.ok_or_else(|| Unreadable::expected(entry, "a version such as \"1.34\""))?;
                    config.kubernetes_version = Some((version, entry.span()));
                }
                "cluster" => config.cluster_paths = strings(entry)?.map(|path| path.text().to_owned()).collect(),
                "assume" => config.assumptions = read_assumptions(entry)?,
                "rules" => config.rules = entries(entry)?.map(read_rule_setting).collect::<Result<_, _>>()?,
                _ => config.feature_gates = read_feature_gates(entry)?,
            }
        }
        Ok(config)
    }

    /// Whether an operator's feature gate is on. `None` when the site has not said.
    pub fn feature_gate(&self, operator: &str, gate: &str) -> Option<bool> {
        self.feature_gates.get(operator)?.get(gate).copied()
    }
}

fn read_rule_setting(entry: Node<'_>) -> Result<RuleSetting, Unreadable> {
    let level = match entry.text() {
        "error" => Level::Fixed(Severity::Error),
        "warning" => Level::Fixed(Severity::Warning),
        // An unquoted `off` is a boolean, and comes back from other YAML tools as `false`.
        text if text == "off" || entry.bool() == Some(false) => Level::Off,
        _ => return Err(Unreadable::expected(entry, "error, warning or off")),
    };
    Ok(RuleSetting { pattern: entry.key().to_owned(), level, span: entry.key_span() })
}

fn read_assumptions(map: Node<'_>) -> Result<Assumptions, Unreadable> {
    let mut assumptions = Assumptions::default();
    for entry in known_entries(map, &["partial", "fixedSize", "sharedGpus"])? {
        match entry.key() {
            "fixedSize" => assumptions.is_fixed_size = boolean(entry)?,
            "sharedGpus" => assumptions.shares_gpus = boolean(entry)?,
            _ => {
                for name in strings(entry)? {
                    let kind = Kind::ALL.iter().find(|kind| kind.name() == name.text());
                    let kind = kind.ok_or_else(|| Unreadable::expected(name, "a kind such as Node or Queue"))?;
                    assumptions.partial.insert(*kind);
                }
            }
        }
    }
    Ok(assumptions)
}

fn read_feature_gates(map: Node<'_>) -> Result<BTreeMap<String, BTreeMap<String, bool>>, Unreadable> {
    let gates_of = |operator| entries(operator)?.map(|gate| Ok((gate.key().to_owned(), boolean(gate)?))).collect();
    let read = |operator: Node<'_>, gates: Result<_, Unreadable>| Ok((operator.key().to_owned(), gates?));
    known_entries(map, &["kubernetes", "kuberay", "jobset"])?
        .map(|operator| read(operator, gates_of(operator)))
        .collect()
}

fn entries(map: Node<'_>) -> Result<Children<'_>, Unreadable> {
    if map.is_map() { Ok(map.entries()) } else { Err(Unreadable::expected(map, "a map")) }
}

fn known_entries<'a>(map: Node<'a>, keys: &[&str]) -> Result<Children<'a>, Unreadable> {
    let Some(unknown) = entries(map)?.find(|entry| !keys.contains(&entry.key())) else { return Ok(map.entries()) };
    let hint = match closest(unknown.key(), keys.iter().copied()) {
        Some(key) => format!("did you mean `{key}`?"),
        None => format!("use {}", or_list(keys)),
    };
    Err(Unreadable { span: unknown.key_span(), message: format!("unknown key {}; {hint}", quote(unknown.key())) })
}

fn strings(list: Node<'_>) -> Result<Children<'_>, Unreadable> {
    match list.items().find(|item| item.str().is_none()) {
        Some(item) => Err(Unreadable::expected(item, "a string")),
        None if list.is_list() => Ok(list.items()),
        None => Err(Unreadable::expected(list, "a list")),
    }
}

fn boolean(node: Node<'_>) -> Result<bool, Unreadable> {
    node.bool().ok_or_else(|| Unreadable::expected(node, "true or false"))
}
