use super::Server;
use super::gates::Gate;
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::rules::{Context, Reporter};

rule! {
    /// The counts or the update strategy of a Deployment, ReplicaSet, StatefulSet or DaemonSet are not valid.
    ///
    /// A rolling update must be able to move: `maxSurge` and `maxUnavailable` cannot both be 0. Each is a number, or
    /// a percentage such as `25%`.
    ///
    /// ```yaml fails Deployment
    /// strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0}}
    /// ```
    /// ```yaml passes Deployment
    /// strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
    /// ```
    id: "k8s/invalid-rollout",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34",
    checks: [Kinds(&[Kind::Deployment, Kind::ReplicaSet, Kind::StatefulSet, Kind::DaemonSet], check)],
}

const DEFAULT_PROGRESS_DEADLINE: i64 = 600;

fn check(cx: &Context, report: &mut Reporter) {
    let server = &mut Server::of_object(cx, report);
    let Some(spec) = cx.object.spec() else { return };
    server.field(spec, "replicas").not_negative();
    server.field(spec, "minReadySeconds").not_negative();
    match cx.object.kind {
        Some(Kind::Deployment) => check_deployment(spec, server),
        Some(Kind::StatefulSet) => check_stateful_set(spec, server),
        Some(Kind::DaemonSet) => check_daemon_set(spec, server),
        _ => {}
    }
}

fn check_deployment(spec: Node, server: &mut Server) {
    server.field(spec, "revisionHistoryLimit").not_negative();
    let ready = spec.get("minReadySeconds").int().unwrap_or_default();
    let deadline = spec.get("progressDeadlineSeconds").int().unwrap_or(DEFAULT_PROGRESS_DEADLINE);
    if deadline <= ready.max(0) {
        let fault =
            format_args!("the progress deadline of {deadline} seconds is not above the {ready} of `minReadySeconds`");
        server.refuse_field(spec, "progressDeadlineSeconds", fault).help("Raise `progressDeadlineSeconds`");
    }
    let update = rolling_update(spec.get("strategy"), "Recreate", true, server);
    if [share(update, "maxUnavailable", 100, server), share(update, "maxSurge", i64::MAX, server)] == [Some(0); 2] {
        refuse_standstill(update, server);
    }
}

fn check_daemon_set(spec: Node, server: &mut Server) {
    server.field(spec, "revisionHistoryLimit").not_negative();
    let Some(update) = rolling_update(spec.get("updateStrategy"), "OnDelete", false, server) else { return };
    let mut or_default =
        |key, default| if update.has(key) { share(Some(update), key, 100, server) } else { Some(default) };
    match (or_default("maxUnavailable", 1), or_default("maxSurge", 0)) {
        (Some(0), Some(0)) => refuse_standstill(Some(update), server),
        (Some(1..), Some(1..)) => {
            let fault = "must be 0 unless `maxUnavailable`, which is 1 by default, is 0";
            server.field(update, "maxSurge").fail(&fault, "Set `maxUnavailable: 0`");
        }
        _ => {}
    }
}

fn check_stateful_set(spec: Node, server: &mut Server) {
    if server.cx.kubernetes().0 >= 33 {
        server.field(spec, "serviceName").unless_empty().dns_label();
    } else {
        server.later("pods").field(spec, "serviceName").unless_empty().dns_label();
    }
    server.field(spec, "podManagementPolicy").unless_empty().one_of(&["OrderedReady", "Parallel"]);
    server.field(spec.get("ordinals"), "start").not_negative();
    for key in ["whenDeleted", "whenScaled"] {
        server
            .field(spec.get("persistentVolumeClaimRetentionPolicy"), key)
            .unless_empty()
            .one_of(&["Retain", "Delete"]);
    }
    if let Some(limit) = spec.get("revisionHistoryLimit").filter(|limit| limit.int().is_some_and(i64::is_negative)) {
        let message = "`revisionHistoryLimit` is negative, so every old revision is kept for ever";
        server.report.at(limit, message).warning().help("Use 0 or more");
    }
    let strategy = spec.get("updateStrategy");
    let recreates =
        strategy.get("type").filter(|it| it.text() == "Recreate" && Gate::STATEFUL_RECREATE.exists(server.cx));
    if let Some(kind) = recreates {
        server.refuse_unless(
            Gate::STATEFUL_RECREATE,
            kind,
            "`type` is `Recreate`",
            "Use `RollingUpdate` or `OnDelete`",
        );
    }
    let update = rolling_update(strategy, if recreates.is_some() { "Recreate" } else { "OnDelete" }, true, server);
    server.field(update, "partition").not_negative();
    if server.has(Gate::STATEFUL_MAX_UNAVAILABLE) && share(update, "maxUnavailable", 100, server) == Some(0) {
        server.field(update, "maxUnavailable").fail(&"would let no pod be replaced", "Use 1 or more");
    }
}

/// The `rollingUpdate` of a strategy that is one. `other` is the type that is not.
fn rolling_update<'a>(
    strategy: Option<Node<'a>>,
    other: &str,
    is_strict: bool,
    server: &mut Server,
) -> Option<Node<'a>> {
    server.field(strategy, "type").unless_empty().one_of(&["RollingUpdate", other]);
    match strategy.get("type").filled().unwrap_or("RollingUpdate") {
        "RollingUpdate" => return strategy.get("rollingUpdate"),
        kind if kind == other && is_strict => {
            server.field(strategy, "rollingUpdate").forbidden(&format!("with `type: {other}`"));
        }
        _ => {}
    }
    None
}

/// A number of pods or a percentage of them, if it is set and valid.
fn share(update: Option<Node>, key: &'static str, most_percent: i64, server: &mut Server) -> Option<i64> {
    let mut field = server.field(update, key);
    let value = field.not_negative().valid()?;
    let Some(text) = value.str() else { return value.int() };
    let digits =
        text.strip_suffix('%').filter(|digits| !digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit()));
    match digits.map(|digits| digits.parse().unwrap_or(i64::MAX)) {
        None => field.fail(&"is neither a number nor a percentage", "Write a number with no quotes, or as in `25%`"),
        Some(percent) if percent > most_percent => field.fail(&"is above 100%", "Use 100% or less"),
        percent => return percent,
    }
    None
}

fn refuse_standstill(update: Option<Node>, server: &mut Server) {
    server.field(update, "maxUnavailable").fail(&"lets no pod be replaced while `maxSurge` is 0", "Raise one of them");
}
