//! The ClusterConfig that a recipe yields, and its text.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter, Write};

pub(super) const DEFAULT_VOLUME_GIB: u64 = 80;

pub(super) struct ClusterConfig<'c> {
    pub name: String,
    pub region: &'c str,
    pub ssh_key: Option<&'c str>,
    pub groups: &'c [NodeGroup],
}

#[derive(Clone, Debug, Default)]
pub(super) struct NodeGroup {
    pub name: String,
    pub instance_type: String,
    pub min_nodes: u64,
    pub nodes: u64,
    pub max_nodes: u64,
    pub volume_gib: u64,
    pub site: Site,
    /// The pods that it was sized for, for a comment.
    pub purposes: Vec<String>,
}

/// What a group's pods ask of it beside the machine.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Site {
    pub group_name: Option<String>,
    pub region: Option<String>,
    pub zone: Option<String>,
    pub labels: BTreeMap<String, String>,
    pub has_efa: bool,
    pub is_spot: bool,
}

impl Site {
    pub fn region(&self) -> Option<&str> {
        let of_zone = self.zone.as_deref().map(|zone| zone.trim_end_matches(|c: char| c.is_ascii_lowercase()));
        self.region.as_deref().or(of_zone)
    }
}

impl ClusterConfig<'_> {
    /// EFA does not cross zones, so such a group keeps to one.
    fn zone_of(&self, group: &NodeGroup) -> Option<String> {
        group.site.zone.clone().or_else(|| group.site.has_efa.then(|| format!("{}a", self.region)))
    }

    /// Left to eksctl, unless a group needs a certain zone among them.
    fn zones(&self) -> BTreeSet<String> {
        let mut zones: BTreeSet<_> = self.groups.iter().filter_map(|group| self.zone_of(group)).collect();
        for letter in ['a', 'b'] {
            if zones.len() == 1 {
                zones.insert(format!("{}{letter}", self.region));
            }
        }
        zones
    }

    fn write_group(&self, group: &NodeGroup, out: &mut Formatter<'_>) -> fmt::Result {
        const MOST_PURPOSES: usize = 8;
        for purpose in group.purposes.iter().take(MOST_PURPOSES) {
            writeln!(out, "  # For {}", purpose.replace(|c: char| !c.is_ascii_graphic(), " "))?;
        }
        writeln!(out, "  - name: {}", Text(&group.name))?;
        writeln!(out, "    instanceType: {}", Text(&group.instance_type))?;
        writeln!(out, "    minSize: {}", group.min_nodes)?;
        writeln!(out, "    desiredCapacity: {}", group.nodes)?;
        writeln!(out, "    maxSize: {}", group.max_nodes)?;
        writeln!(out, "    volumeSize: {}", group.volume_gib)?;
        for (field, _) in
            [("spot", group.site.is_spot), ("efaEnabled", group.site.has_efa)].iter().filter(|(_, is_on)| *is_on)
        {
            writeln!(out, "    {field}: true")?;
        }
        if let Some(zone) = self.zone_of(group) {
            writeln!(out, "    availabilityZones:\n      - {}", Text(&zone))?;
        }
        if !group.site.labels.is_empty() {
            writeln!(out, "    labels:")?;
            group
                .site
                .labels
                .iter()
                .try_for_each(|(key, value)| writeln!(out, "      {}: {}", Text(key), Text(value)))?;
        }
        let Some(key) = self.ssh_key else { return Ok(()) };
        let field = if key.contains('/') || key.ends_with(".pub") { "publicKeyPath" } else { "publicKeyName" };
        writeln!(out, "    ssh:\n      allow: true\n      {field}: {}", Text(key))
    }
}

impl Display for ClusterConfig<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig")?;
        writeln!(out, "metadata:\n  name: {}\n  region: {}", Text(&self.name), Text(self.region))?;
        let zones = self.zones();
        if !zones.is_empty() {
            writeln!(out, "availabilityZones:")?;
            zones.iter().try_for_each(|zone| writeln!(out, "  - {}", Text(zone)))?;
        }
        writeln!(out, "managedNodeGroups:")?;
        self.groups.iter().try_for_each(|group| self.write_group(group, out))
    }
}

/// Prints as a YAML scalar that reads back as this very string.
struct Text<'t>(&'t str);

impl Display for Text<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        const NOT_STRINGS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
        let is_plain = self.0.starts_with(|c: char| c.is_ascii_alphabetic())
            && self.0.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.' | '/'))
            && !NOT_STRINGS.iter().any(|word| word.eq_ignore_ascii_case(self.0));
        if is_plain {
            return out.write_str(self.0);
        }
        out.write_char('"')?;
        for c in self.0.chars() {
            match c {
                '"' | '\\' => write!(out, "\\{c}")?,
                ' '..='~' => out.write_char(c)?,
                _ => write!(out, "\\U{:08X}", u32::from(c))?,
            }
        }
        out.write_char('"')
    }
}
