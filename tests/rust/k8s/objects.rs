use super::table;
use crate::support::{POD, example, patch};

fn metadata_of(manifest: String) -> impl Fn(&str) -> String {
    move |fields| patch(&manifest, &format!("metadata: {{{fields}}}"))
}

#[test]
fn names() {
    table(
        metadata_of(POD.to_owned()),
        &[
            ("name: Train", "error object-name metadata.name"),
            ("name: null", "error object-name metadata.name"),
            ("name: null, generateName: train-", ""),
            ("name: null, generateName: train.", "error object-name generateName"),
            ("namespace: ml.team", "error object-name namespace"),
            ("name: llama-3.1", "warning name-not-a-host-name metadata.name"),
        ],
    );
}

#[test]
fn a_name_leaves_room_for_what_is_added_to_it() {
    // The example Job is indexed, with indexes of one digit.
    for (kind, longest, first_refused) in [("job", 61, 62), ("cronjob", 52, 53), ("statefulset", 52, 55)] {
        let [fits, overflows] = [longest, first_refused].map(|length| format!("name: {}", "a".repeat(length)));
        let rows = [(&*fits, ""), (&*overflows, "error object-name metadata.name")];
        table(metadata_of(example(&format!("jobs/{kind}.yaml"))), &rows);
    }
}

#[test]
fn annotations_owners_and_finalizers() {
    let too_large = format!("annotations: {{a: {}}}", "a".repeat(256 << 10));
    let owner = "{apiVersion: batch/v1, kind: Job, name: a, uid: a, controller: true}";
    let twice = format!("ownerReferences: [{owner}, {owner}]");
    let two_controllers = format!("ownerReferences: [{owner}, {}]", owner.replace("uid: a", "uid: b"));
    table(
        metadata_of(POD.to_owned()),
        &[
            ("annotations: {Example.com/a: any text}", ""),
            ("annotations: {a/b/c: a}", "error invalid-annotation [a/b/c]"),
            (&too_large, "error invalid-annotation metadata.annotations"),
            ("annotations: {controller.kubernetes.io/pod-deletion-cost: '+1'}", "error invalid-annotation cost]"),
            (
                "annotations: {container.apparmor.security.beta.kubernetes.io/a: ''}",
                "error invalid-security-context /a]",
            ),
            ("annotations: {seccomp.security.alpha.kubernetes.io/pod: unconfined}", "warning deprecated /pod]"),
            ("ownerReferences: [{apiVersion: v1, kind: Pod, name: a}]", "error invalid-metadata uid"),
            (&twice, "warning invalid-metadata ownerReferences[1]"),
            (&two_controllers, "error invalid-metadata [1].controller"),
            ("finalizers: [orphan, foregroundDeletion]", "error invalid-metadata finalizers[1]"),
        ],
    );
}

#[test]
fn quotas() {
    table(
        |spec| format!("{{apiVersion: v1, kind: ResourceQuota, metadata: {{name: a}}, spec: {{{spec}}}}}"),
        &[
            ("hard: {pods: 1500m}", "error invalid-quota hard.pods"),
            ("hard: {cpu: 1}, scopes: [BestEffort]", "error invalid-quota scopes[0]"),
            ("scopes: [Terminating, NotTerminating]", "error invalid-quota scopes[1]"),
            (
                "scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In}]}",
                "error invalid-quota values",
            ),
        ],
    );
}

#[test]
fn limit_ranges_which_need_no_name() {
    table(
        |limit| format!("{{apiVersion: v1, kind: LimitRange, metadata: {{}}, spec: {{limits: [{{{limit}}}]}}}}"),
        &[
            ("type: Container, min: {cpu: 1}, max: {cpu: 2}", ""),
            ("type: Container, min: {cpu: 3}, max: {cpu: 2}", "error invalid-limit-range min.cpu"),
            ("type: Pod, default: {cpu: 1}", "error invalid-limit-range default"),
            (
                "type: Pod, min: {cpu: 1}, max: {cpu: 2}, maxLimitRequestRatio: {cpu: 3}",
                "error invalid-limit-range Ratio.cpu",
            ),
        ],
    );
}
