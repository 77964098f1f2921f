use crate::cel::{Breach, Verdict, Witness};
use crate::policy::{Operation, Request, SitePolicy, Subject};
use crate::rules::breach::Wording;
use crate::rules::{Context, Reporter};
use crate::workload;

rule! {
    /// A job breaks one of the config's `policies`.
    ///
    /// Each policy is a rule of its own, `policy/NAME`, and holds for every kind of job. In the webhook, a job that was
    /// in breach already may still be changed, as long as the change makes nothing worse.
    ///
    /// ```yaml config
    /// policies:
    ///   - name: own-registry
    ///     expression: workload.containers.all(c, c.image.startsWith('registry.example/'))
    ///     message: Use an image from our registry
    /// ```
    /// ```yaml fails container
    /// image: busybox:1.37
    /// ```
    /// ```yaml passes container
    /// image: registry.example/busybox:1.37
    /// ```
    id: "policy/config",
    severity: Error,
    gate: Site,
    follows: "the site's config",
    checks: [Object(check)],
    enforces: Enforces::Policy,
    needs_cluster: true,
}

fn check(cx: &Context, report: &mut Reporter) {
    if cx.config.policies.is_empty() || cx.request.is_fact {
        return;
    }
    let mut subject = Subject::new(cx.object, cx.workload, cx.facts, cx.request);
    for policy in &cx.config.policies {
        if policy.applies(&subject) {
            check_policy(policy, &mut subject, cx, report);
        }
    }
}

#[inline(never)]
fn check_policy(policy: &SitePolicy, subject: &mut Subject, cx: &Context, report: &mut Reporter) {
    let Some(mut breach) = policy.judge(subject) else { return };
    let is_excused = match cx.request.operation {
        Operation::Update { old } => {
            let templates =
                cx.facts.cluster.schemas.check(&old, &[]).map(|found| found.pod_templates).unwrap_or_default();
            let (stored, request) = (workload::adapt(old, cx.facts, &templates), cx.request);
            let request = Request { operation: Operation::Create, ..request };
            policy.was_no_better(&breach, subject, &mut Subject::new(old, stored.as_ref(), cx.facts, request))
        }
        _ => false,
    };
    // The webhook lacks nothing of a request, so what is unknown there is past our library, and must not let a job in.
    if let (Verdict::Unknown(what), Some(_)) = (&breach.verdict, cx.request.admission) {
        breach.verdict = Verdict::Error(format!("it depends on {what}"));
    }
    let help = policy.help.clone().unwrap_or_else(|| policy.default_help());
    let wording = Wording { breach: &breach, help: &help, subject: cx.object.root, path: policy.path.as_deref() };
    let finding = wording.report(cx, report).named(policy.id.clone());
    if breach.verdict != Verdict::Fails && !policy.fails_closed {
        finding.info();
    } else if is_excused {
        finding.doubt("allowed, as the change makes it no worse").keep_severity();
    } else if policy.reads_workload() && may_be_fixed_by_runtime(&breach, cx) {
        finding.doubt("unless its runtime, which was not given, changes that");
    } else if policy.reads_object() {
        wording.allow_for_defaults(cx, finding);
    }
}

/// Without its runtime, only half of a TrainJob's pods is known. The job's own metadata is whole.
fn may_be_fixed_by_runtime(breach: &Breach, cx: &Context) -> bool {
    let is_loose = |witness: &Witness| {
        let metadata = cx.object.root.path().join("metadata").to_string();
        !witness.is_firm && !witness.place.as_ref().is_some_and(|(_, path)| path.starts_with(&metadata))
    };
    cx.workload.is_some_and(|workload| workload.groups.iter().any(|group| group.is_partial))
        && breach.evidence.iter().flat_map(|evidence| &evidence.witnesses).any(is_loose)
}
