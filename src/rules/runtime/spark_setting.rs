use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::rules::{Context, Reporter};
use crate::workload::spark::Application;

rule! {
    /// A Spark setting stops the application at its start.
    ///
    /// The heap is set by `memory`, never by `-Xmx`. A task cannot take more cores than an executor has. Kubernetes has
    /// no external shuffle service, unless a site runs its own.
    ///
    /// ```yaml fails SparkApplication
    /// executor: {javaOptions: -Xmx8g}
    /// ```
    /// ```yaml passes SparkApplication
    /// executor: {memory: 8g}
    /// ```
    id: "runtime/spark-setting",
    severity: Error,
    follows: "Spark 3.5 and 4.0",
    checks: [Kinds(&[Kind::SparkApplication, Kind::ScheduledSparkApplication], check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(application) = Application::of(&cx.object) else { return };
    for (role, key) in [("driver", "spark.driver.extraJavaOptions"), ("executor", "spark.executor.extraJavaOptions")] {
        let options = application.spec.at(&[role, "javaOptions"]).or(application.conf(key));
        if let Some(options) = options.filter(|options| options.text().contains("-Xmx")) {
            report
                .at(options, format!("The {role}'s Java options set `-Xmx`, so Spark refuses to start"))
                .help(format!("Set `{role}.memory` instead"));
        }
    }
    let number = |node: Node| node.text().trim().parse::<u32>().ok();
    let cores = application.spec.at(&["executor", "cores"]).or(application.conf("spark.executor.cores"));
    if let Some(task) = application.conf("spark.task.cpus")
        && let Some((needed, cores)) = number(task).zip(cores.and_then(number)).filter(|(needed, cores)| needed > cores)
    {
        report
            .at(task, format!("A task takes {needed} cores, but an executor has {cores}, so Spark refuses to start"))
            .help("Lower `spark.task.cpus`, or raise `executor.cores`");
    }
    if let Some(switch) = application.conf(SHUFFLE_SERVICE).filter(|_| application.is_on(SHUFFLE_SERVICE)) {
        report
            .at(switch, "Kubernetes has no external shuffle service, so the executors fail to register with one")
            .help("Turn it off; dynamic allocation works with `spark.dynamicAllocation.shuffleTracking.enabled`")
            .warning();
    }
}

const SHUFFLE_SERVICE: &str = "spark.shuffle.service.enabled";
