use super::subject::{REFUSED, ROLE_JOBS, one_of};
use crate::document::Lookup;
use crate::rules::{Context, Reporter};
use crate::workload::kubeflow::Dialect;

rule! {
    /// A setting of how a job is run has a value that the operator cannot use.
    ///
    /// `cleanPodPolicy` is `None`, `Running` or `All`, and no count or time is negative. MPI Operator refuses
    /// anything else; Training Operator does not check. A gang cannot be larger than the job.
    ///
    /// ```yaml fails MPIJob
    /// runPolicy: {cleanPodPolicy: Always}
    /// ```
    /// ```yaml passes MPIJob
    /// runPolicy: {cleanPodPolicy: All}
    /// ```
    id: "kubeflow/run-policy",
    severity: Error,
    gate: Operator,
    follows: "Training Operator 1.9 and MPI Operator 0.8",
    checks: [Kinds(ROLE_JOBS, check), Kinds(ROLE_JOBS, check_modes), Kinds(ROLE_JOBS, check_gang_size)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let Some(dialect) = Dialect::of(&cx.object) else { return };
    let is_checked = dialect.is_mpi_operator;
    let unless_refused = |otherwise| if is_checked { REFUSED } else { otherwise };
    // Arena's operators, and the v1 MPIJob, take these fields directly under `spec`.
    for holder in [cx.object.spec().get("runPolicy"), cx.object.spec()] {
        let outcome = unless_refused("all pods are deleted when the job ends");
        if let Some(finding) = one_of(holder.get("cleanPodPolicy"), &["None", "Running", "All"], outcome, report) {
            finding.warning_if(!is_checked);
        }
        for field in ["backoffLimit", "activeDeadlineSeconds", "ttlSecondsAfterFinished", "slotsPerWorker"] {
            let Some((node, value @ ..0)) = holder.get(field).zip(holder.get(field).int()) else { continue };
            report
                .at(node, format!("`{field}` is {value}, so {}", unless_refused("the job does not run as meant")))
                .help("Use 0 or more, or leave it out")
                .warning_if(!is_checked);
        }
    }
}

/// Neither the CRDs nor the operators check these.
fn check_modes(cx: &Context, report: &mut Reporter) {
    let modes: [(_, &[_], _); 3] = [
        ("successPolicy", &["AllWorkers"], "the job succeeds as soon as its chief does"),
        ("launcherCreationPolicy", &["AtStartup", "WaitForWorkersReady"], "the launcher waits for the workers"),
        ("jobMode", &["MXTrain", "MXTune"], "the operator does not know the mode"),
    ];
    for (field, known, outcome) in modes {
        let mode = cx.object.spec().get(field).filter(|mode| mode.filled().is_some());
        if let Some(finding) = one_of(mode, known, outcome, report) {
            finding.warning();
        }
    }
}

fn check_gang_size(cx: &Context, report: &mut Reporter) {
    let Some(wanted) = cx.object.spec().at(&["runPolicy", "schedulingPolicy", "minAvailable"]) else { return };
    let Some(dialect) = Dialect::of(&cx.object) else { return };
    let pods = dialect.active_roles(&cx.object).fold(0, |sum: u64, role| sum.saturating_add(role.replicas().now));
    if let Some(size) = wanted.int().filter(|&size| u64::try_from(size).is_ok_and(|size| size > pods)) {
        report
            .at(
                wanted,
                format!("`minAvailable` is {size}, but the job has {pods} pods, so a gang scheduler starts none"),
            )
            .help(format!("Ask for {pods} or fewer, or leave it out"))
            .warning();
    }
}
