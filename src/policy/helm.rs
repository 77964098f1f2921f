//! The config's `helm` list: the releases of the repository's charts.

use super::reading::{known_entries, list, required, string};
use crate::diagnostic::Span;
use crate::document::{Node, Unreadable};
use crate::kube::name::Shape;

/// Paths are from the config's folder.
#[derive(Clone, Debug, Default)]
pub(crate) struct HelmRelease {
    pub chart: (String, Span),
    pub values: Vec<(String, Span)>,
    pub name: Option<String>,
    pub namespace: Option<String>,
}

impl HelmRelease {
    pub fn read(map: Node<'_>) -> Result<Self, Unreadable> {
        let path = |node: Node<'_>| Ok((string(node)?, node.span()));
        let entries = known_entries(map, &["chart", "values", "name", "namespace"])?;
        let mut release = Self { chart: path(required(map, "chart")?)?, ..Self::default() };
        for entry in entries {
            match entry.key() {
                "values" => release.values = list(entry, path)?,
                "name" => release.name = Some(name(entry, Shape::DnsSubdomain)?),
                "namespace" => release.namespace = Some(name(entry, Shape::DnsLabel)?),
                _ => {}
            }
        }
        Ok(release)
    }
}

fn name(node: Node<'_>, shape: Shape) -> Result<String, Unreadable> {
    let name = string(node)?;
    shape.check(&name).map_err(|fault| Unreadable::at(node, format!("{} {fault}", node.describe())))?;
    Ok(name)
}
