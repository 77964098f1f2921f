use crate::document::Lookup;
use crate::rules::{Context, Reporter};
use crate::workload::spark::{Application, KINDS};

rule! {
    /// A Spark driver runs as the namespace's default service account.
    ///
    /// The driver creates the executors' pods, which that account normally may not do.
    ///
    /// ```yaml fails SparkApplication
    /// driver: {serviceAccount: null}
    /// ```
    /// ```yaml passes SparkApplication
    /// driver: {serviceAccount: spark}
    /// ```
    id: "runtime/spark-account",
    severity: Warning,
    gate: Start,
    follows: "Spark 3.5 and 4.0",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let driver = cx.workload.and_then(|workload| workload.groups.iter().find(|group| group.is_chief));
    let (Some(application), Some(group)) = (Application::of(&cx.object), driver) else { return };
    let gives_credentials =
        |key: &str| key.starts_with("spark.kubernetes.authenticate.driver") || key.ends_with("driver.podTemplateFile");
    let is_given = group.pod.get("serviceAccountName").or(group.pod.get("serviceAccount")).filled().is_some()
        || application.spec.get("sparkConf").entries().any(|setting| gives_credentials(setting.key()));
    if !is_given {
        report
            .at_field(
                group.node,
                "serviceAccount",
                "The driver has no `serviceAccount`, so it is probably forbidden to create its executors",
            )
            .help("Name an account that may manage pods, Services and ConfigMaps");
    }
}
