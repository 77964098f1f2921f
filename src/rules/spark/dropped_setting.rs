use std::collections::BTreeSet;

use super::KINDS;
use crate::document::Lookup;
use crate::rules::{Context, Reporter};
use crate::workload::spark::Application;

rule! {
    /// The Spark operator drops a GPU request or a mount without a word.
    ///
    /// A `gpu` needs a name and a quantity of at least 1. A role's mount must name one of the application's `volumes`.
    ///
    /// ```yaml fails SparkApplication
    /// executor:
    ///   volumeMounts: [{name: data, mountPath: /data}]
    /// ```
    /// ```yaml passes SparkApplication
    /// volumes: [{name: data, emptyDir: {}}]
    /// executor:
    ///   volumeMounts: [{name: data, mountPath: /data}]
    /// ```
    id: "spark/dropped-setting",
    severity: Warning,
    gate: Start,
    follows: "spark-operator 2.5",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(application) = Application::of(&cx.object) else { return };
    let volumes: BTreeSet<_> = application.spec.get("volumes").items().filter_map(|v| v.get("name").str()).collect();
    for role in application.roles() {
        let gpu = role.node.get("gpu");
        let no_name = gpu.get("name").filter(|name| name.str() == Some(""));
        if let Some(field) = no_name.or(gpu.get("quantity").filter(|count| count.int().is_some_and(|count| count < 1)))
        {
            report
                .at(
                    field,
                    format!("The GPU's `{}` is {}, so the {} gets none", field.key(), field.describe(), role.name()),
                )
                .help("Name a resource such as `nvidia.com/gpu` with a quantity of 1 or more, or remove `gpu`");
        }
        for name in role.node.get("volumeMounts").items().filter_map(|mount| mount.get("name")) {
            if !volumes.contains(name.text()) {
                report
                    .at(name, format!("The application has no volume {}, so nothing is mounted there", name.describe()))
                    .help("Add it to the application's `volumes`");
            }
        }
    }
}
