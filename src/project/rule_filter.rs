//! The rules that `--select` and `--ignore` leave.

use super::config::check_rule_name;
use super::{Project, SetupError, read_config};
use crate::diagnostic::{Diagnostic, Report, Severity};
use crate::policy::RuleSetting;
use crate::rules;

/// By default it selects every rule.
#[derive(Clone, Debug, Default)]
pub struct RuleFilter {
    /// All rules, if empty.
    select: Vec<String>,
    ignore: Vec<String>,
}

impl RuleFilter {
    /// Each name is a rule's id, a family as `ray` or `ray/*`, or `*` or `ALL`. It may be a policy of any of the projects.
    pub fn new<'p>(
        select: &[String],
        ignore: &[String],
        projects: impl IntoIterator<Item = &'p Project>,
    ) -> Result<Self, SetupError> {
        if select.is_empty() && ignore.is_empty() {
            return Ok(Self::default());
        }
        let configs = projects.into_iter().filter_map(|project| project.config.as_ref());
        let configs: Vec<_> = configs.map(|file| read_config(&file.source())).collect::<Result<_, _>>()?;
        let policies: Vec<_> = configs.iter().flat_map(|config| &config.policies).map(|policy| &*policy.id).collect();
        let read = |flag: &str, names: &[String]| -> Result<Vec<String>, SetupError> {
            let checked = names.iter().map(|name| as_pattern(name.trim())).map(|pattern| {
                check_rule_name(&pattern, &policies).map_err(|fault| SetupError::new(format!("{flag}: {fault}")))?;
                Ok(pattern)
            });
            checked.collect()
        };
        Ok(Self { select: read("--select", select)?, ignore: read("--ignore", ignore)? })
    }

    pub(crate) fn selected(&self) -> &[String] {
        &self.select
    }

    /// The more exact pattern wins, and of two alike, the one that ignores.
    pub fn selects(&self, rule: &str) -> bool {
        let best = |patterns: &[String]| {
            patterns.iter().filter(|it| RuleSetting::covers(it, rule)).map(|it| RuleSetting::rank(it)).max()
        };
        if self.select.is_empty() { best(&self.ignore).is_none() } else { best(&self.select) > best(&self.ignore) }
    }

    /// Takes out the other rules' findings, and their notes of what they could not check.
    pub fn apply(&self, report: &mut Report) {
        if self.select.is_empty() && self.ignore.is_empty() {
            return;
        }
        let others: Vec<_> = report.diagnostics.extract_if(.., |finding| !self.selects(&finding.rule)).collect();
        for finding in others.iter().filter(|finding| stops_reading(finding)) {
            let reason = format!("it cannot be read, as `{}` would report", finding.rule);
            report.could_not_check(&finding.file, Some(finding.range.start.line), &reason);
        }
        report.unchecked_by_rule.retain(|(rule, _)| self.selects(rule));
        report.recount();
    }
}

/// The finding says that a document could not be read, so no other rule has seen it.
pub(super) fn stops_reading(finding: &Diagnostic) -> bool {
    finding.severity == Severity::Error && finding.object.is_none() && rules::of(finding).checks_files()
}

/// These spellings need no quotes in a shell.
fn as_pattern(name: &str) -> String {
    let family = format!("{}/*", name.trim_end_matches('/'));
    match name {
        "ALL" => "*".to_owned(),
        _ if rules::all().any(|rule| RuleSetting::covers(&family, rule.id)) => family,
        _ => name.to_owned(),
    }
}
