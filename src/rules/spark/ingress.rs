use std::collections::BTreeSet;

use super::{KINDS, REFUSED};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};
use crate::workload::spark::Application;

rule! {
    /// A Spark driver's ingresses lack a URL, or repeat a port or a URL.
    ///
    /// ```yaml fails SparkApplication
    /// driverIngressOptions:
    /// - {servicePort: 4040, servicePortName: ui}
    /// ```
    /// ```yaml passes SparkApplication
    /// driverIngressOptions:
    /// - {servicePort: 4040, servicePortName: ui, ingressURLFormat: etl.example.com}
    /// ```
    id: "spark/ingress",
    severity: Error,
    gate: Operator,
    follows: "spark-operator 2.5",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(application) = Application::of(&cx.object) else { return };
    let mut seen = BTreeSet::new();
    for ingress in application.spec.get("driverIngressOptions").items() {
        for key in ["servicePort", "ingressURLFormat"] {
            match ingress.get(key).filter(|value| !value.text().is_empty()) {
                None => report.at_field(ingress, key, format!("This ingress has no `{key}`, so {REFUSED}")),
                Some(value) if !seen.insert((key, value.text())) => {
                    report.at(value, format!("Two ingresses have the `{key}` {}, so {REFUSED}", value.describe()))
                }
                Some(_) => continue,
            }
            .help(format!("Give each ingress a `{key}` of its own"));
        }
    }
}
