use std::collections::BTreeSet;

use super::{JOB, REFUSED};
use crate::document::Lookup;
use crate::kube::name::Shape;
use crate::rules::{Context, Reporter};

rule! {
    /// A volume of a Volcano Job lacks its path or its claim.
    ///
    /// Each of the job's `volumes` has a `mountPath` of its own, and either names a claim or describes a new one.
    ///
    /// ```yaml fails VolcanoJob
    /// volumes: [{mountPath: /data}]
    /// ```
    /// ```yaml passes VolcanoJob
    /// volumes: [{mountPath: /data, volumeClaimName: datasets}]
    /// ```
    id: "volcano/volume",
    severity: Error,
    gate: Operator,
    follows: "Volcano 1.15",
    checks: [Kinds(JOB, check)],
}

const ONE_CLAIM: &str = "Set `volumeClaimName` to use a claim that exists, or `volumeClaim` to make one";

fn check(cx: &Context, report: &mut Reporter) {
    // The controller writes the name of the claim that it made into a live job.
    let is_live = cx.object.root.get("status").has("state");
    let mut paths = BTreeSet::new();
    for volume in cx.object.spec().get("volumes").items() {
        let path = volume.get("mountPath").filled();
        if path.is_none_or(|path| !paths.insert(path)) {
            let problem =
                if path.is_none() { "This volume has no `mountPath`" } else { "Two volumes have this `mountPath`" };
            report
                .at_field(volume, "mountPath", format!("{problem}, so {REFUSED}"))
                .help("Give each volume a path of its own");
        }
        match (volume.get("volumeClaimName").filter(|name| name.filled().is_some()), volume.has("volumeClaim")) {
            (None, false) => {
                report.at(volume, format!("This volume has no claim, so {REFUSED}")).help(ONE_CLAIM);
            }
            (Some(name), true) if !is_live => {
                report
                    .at(name, format!("This volume both names a claim and describes one, so {REFUSED}"))
                    .help(ONE_CLAIM);
            }
            (Some(name), _) => {
                if let Err(fault) = Shape::DnsSubdomain.check(name.text()) {
                    let message = format!("The claim's name {} {fault}, so {REFUSED}", name.describe());
                    report.at(name, message).help(Shape::DnsSubdomain.help());
                }
            }
            (None, true) => {}
        }
    }
}
