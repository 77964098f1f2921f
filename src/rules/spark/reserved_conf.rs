use super::{KINDS, REFUSED};
use crate::diagnostic::words::quote;
use crate::document::Lookup;
use crate::kube::{Operator, Release};
use crate::rules::operator::Since;
use crate::rules::{Context, Reporter};
use crate::workload::spark::Application;

rule! {
    /// `sparkConf` sets something that the operator keeps to itself.
    ///
    /// The master, the images, service accounts, tokens and the namespace come from the application's own fields.
    ///
    /// ```yaml fails SparkApplication
    /// sparkConf: {spark.kubernetes.executor.container.image: "registry.example/etl:2"}
    /// ```
    /// ```yaml passes SparkApplication
    /// executor: {image: "registry.example/etl:2"}
    /// ```
    id: "spark/reserved-conf",
    severity: Error,
    gate: Operator,
    follows: "spark-operator 2.5",
    checks: [Kinds(KINDS, check)],
}

const SINCE: Since = Since(Operator::Spark, Release(2, 5));

fn check(cx: &Context, report: &mut Reporter) {
    SINCE.check(cx, report, |report| {
        let earlier = report.findings.len();
        check_conf(cx, report);
        // The check came with 2.5.2, and a stated release has no third number.
        if cx.facts.cluster.release_of(Operator::Spark) == Some(SINCE.1) {
            report.findings.iter_mut().skip(earlier).for_each(|finding| _ = finding.doubt("from release 2.5.2"));
        }
    });
}

fn check_conf(cx: &Context, report: &mut Reporter) {
    let Some(application) = Application::of(&cx.object) else { return };
    for entry in application.spec.get("sparkConf").entries() {
        if let Some(help) = instead_of(entry.key()) {
            report
                .at_key(entry, format!("{} may not be set in `sparkConf`, so {REFUSED}", quote(entry.key())))
                .help(help);
        }
    }
    let own = cx.object.namespace();
    if let Some(other) = application.conf("spark.kubernetes.namespace").filter(|node| node.str() != own) {
        let whose = own.map_or("may not be the application's own".to_owned(), |own| format!("is not {}", quote(own)));
        report
            .at(other, format!("The namespace {} {whose}, so {REFUSED}", other.describe()))
            .help("Remove this setting, and use `metadata.namespace`")
            .warning_if(own.is_none());
    }
}

fn instead_of(key: &str) -> Option<&'static str> {
    let without_role = |key: &'_ str| key.strip_prefix("driver.").or(key.strip_prefix("executor.")).map(str::to_owned);
    let setting = if key == "spark.master" { "driver.master" } else { key.strip_prefix("spark.kubernetes.")? };
    let Some(credential) = setting.strip_prefix("authenticate.") else {
        let is_image = without_role(setting).as_deref().unwrap_or(setting) == "container.image";
        let master = (setting == "driver.master").then_some("Remove it: the operator sets the master");
        return master.or(is_image.then_some("Use the `image` field of the application or of the role"));
    };
    match (without_role(credential).as_deref(), credential) {
        (Some("serviceAccountName"), _) => Some("Use the role's `serviceAccount` field"),
        (Some("oauthToken" | "oauthTokenFile"), _) | (_, "oauthToken" | "oauthTokenFile") => {
            Some("Remove it, and give the role a `serviceAccount`")
        }
        _ => None,
    }
}
