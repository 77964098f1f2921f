//! The calls that need no engine: the rules, and the machine types.

use serde::{Deserializer, Serialize};

use super::read_option;
use crate::catalog::{self, MachineList};
use crate::{Severity, rules};

/// A rule, as `willrun rules` and `willrun explain` give it.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct RulePage {
    pub id: &'static str,
    /// The highest that it reports, unless a config says otherwise.
    pub severity: Severity,
    pub summary: &'static str,
    /// Markdown.
    pub explanation: String,
}

pub fn rule_pages() -> Vec<RulePage> {
    let pages = rules::all().map(|rule| RulePage {
        id: rule.id,
        severity: rule.severity,
        summary: rule.summary(),
        explanation: rule.explanation(),
    });
    pages.collect()
}

/// `query` is a `MachineQuery`.
pub fn search_machines<'de>(query: impl Deserializer<'de>) -> Result<MachineList, String> {
    catalog::search(&read_option("the query", query)?)
}
