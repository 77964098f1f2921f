use super::KINDS;
use crate::diagnostic::words::and_list;
use crate::rules::{Context, Reporter};
use crate::workload::spark::{Application, Role};

rule! {
    /// A Spark role has no image.
    ///
    /// The application is stored, and its submission then fails. An image in the role's pod `template` does not count.
    ///
    /// ```yaml fails SparkApplication
    /// image: null
    /// driver: {image: "spark:3.5.3"}
    /// ```
    /// ```yaml passes SparkApplication
    /// image: "spark:3.5.3"
    /// ```
    id: "spark/image",
    severity: Error,
    gate: Operator,
    follows: "Spark 3.5 and 4.0",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(application) = Application::of(&cx.object) else { return };
    // `spark/reserved-conf` reports an image that is given there.
    let is_in_conf = |role: &Role| {
        let own = format!("spark.kubernetes.{}.container.image", role.name());
        application.conf("spark.kubernetes.container.image").or(application.conf(&own)).is_some()
    };
    let lacking = application.roles().filter(|role| role.image().is_none() && !is_in_conf(role));
    let lacking: Vec<_> = lacking.map(Role::name).collect();
    if !lacking.is_empty() {
        let message = format!("There is no image for the {}, so the application fails to start", and_list(lacking));
        report.at_field(application.spec, "image", message).help("Set `image` on the application, or on each role");
    }
}
