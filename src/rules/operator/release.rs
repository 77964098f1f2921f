//! Refusals that an operator has made only since one of its releases.

use crate::diagnostic::Severity;
use crate::kube::{Operator, Release};
use crate::rules::{Context, Reporter};

/// The first release that refuses something.
#[derive(Clone, Copy)]
pub(in crate::rules) struct Since(pub Operator, pub Release);

impl Since {
    /// Without a stated release, the current one counts.
    pub fn holds(self, cx: &Context) -> bool {
        cx.facts.cluster.release_of(self.0).is_none_or(|installed| installed >= self.1)
    }

    /// Runs a check unless the site has an older release, and names the release in each of its errors.
    pub fn check(self, cx: &Context, report: &mut Reporter, check: impl FnOnce(&mut Reporter)) {
        let earlier = report.findings.len();
        if self.holds(cx) {
            check(report);
            self.name_release(earlier, cx, report);
        }
    }

    /// For the findings after the first `earlier`.
    pub fn name_release(self, earlier: usize, cx: &Context, report: &mut Reporter) {
        let Self(operator, first) = self;
        for finding in report.findings.iter_mut().skip(earlier).filter(|finding| finding.severity == Severity::Error) {
            let installed = cx.facts.cluster.release_of(operator);
            let release = installed.or(operator.followed()).unwrap_or(first);
            finding.message +=
                &format!(" (by {} {release}; releases before {first} do not check this)", operator.title());
            if installed.is_none() {
                finding.help += &format!(". For an older release, set `operators.{}` in the config", operator.key());
            }
        }
    }
}
