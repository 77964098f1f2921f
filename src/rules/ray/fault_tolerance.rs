use super::wording::{if_filled, refuse, since};
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::rules::{Context, Reporter};
use crate::workload::ray::{KINDS, RayCluster, RayGroup};

rule! {
    /// The settings for the head's fault tolerance contradict each other.
    ///
    /// `gcsFaultToleranceOptions` replaces the older annotations, variables and start parameters, and KubeRay refuses
    /// a mix. The `redis` backend takes no `storage`, and `rocksdb` takes none of the Redis fields.
    ///
    /// ```yaml fails RayCluster
    /// gcsFaultToleranceOptions: {redisAddress: "redis:6379"}
    /// headGroupSpec: {rayStartParams: {redis-password: $PASSWORD}}
    /// ```
    /// ```yaml passes RayCluster
    /// gcsFaultToleranceOptions:
    ///   redisAddress: redis:6379
    ///   redisPassword: {valueFrom: {secretKeyRef: {name: redis, key: password}}}
    /// ```
    id: "ray/fault-tolerance",
    severity: Error,
    gate: Operator,
    follows: "KubeRay 1.7",
    checks: [Kinds(KINDS, check)],
}

const OPTIONS: &str = "gcsFaultToleranceOptions";
const ENABLED_ANNOTATION: &str = "ray.io/ft-enabled";

fn check(cx: &Context, report: &mut Reporter) {
    since(3).check(cx, report, |report| check_settings(cx, report));
}

fn check_settings(cx: &Context, report: &mut Reporter) {
    let Some(cluster) = RayCluster::of(cx.object) else { return };
    let Some(head) = cluster.head() else { return };
    for setting in [if_filled(head.param("redis-username")), variable(head, "REDIS_USERNAME")].into_iter().flatten() {
        refuse(setting, &format!("The head sets {}", title(setting)), cx, report)
            .help(format!("Use `{OPTIONS}.redisUsername`"));
    }
    let is_annotated = cluster.annotation(ENABLED_ANNOTATION).is_some_and(|on| on.text().eq_ignore_ascii_case("true"));
    if let Some(options) = cluster.get(OPTIONS) {
        check_older_settings(cluster, head, cx, report);
        check_backend(options, cluster, cx, report);
    } else if let Some(address) = variable(head, "RAY_REDIS_ADDRESS")
        && !is_annotated
    {
        refuse(address, "The head sets `RAY_REDIS_ADDRESS` with fault tolerance off", cx, report)
            .help(format!("Move the address to `{OPTIONS}.redisAddress`"));
    }
}

fn variable<'a>(head: RayGroup<'a>, name: &str) -> Option<Node<'a>> {
    head.env(name).get("name")
}

/// A variable by its name, and anything else by its key. No value is shown, as it may be a password.
fn title(setting: Node) -> String {
    quote(if setting.key() == "name" { setting.text() } else { setting.key() })
}

fn check_older_settings(cluster: RayCluster, head: RayGroup, cx: &Context, report: &mut Reporter) {
    let older = [
        (if_filled(cluster.annotation(ENABLED_ANNOTATION)), None),
        (if_filled(cluster.annotation("ray.io/external-storage-namespace")), Some("externalStorageNamespace")),
        (if_filled(head.param("redis-password")), Some("redisPassword")),
        (variable(head, "REDIS_PASSWORD"), Some("redisPassword")),
        (variable(head, "RAY_REDIS_ADDRESS"), Some("redisAddress")),
    ];
    for (setting, successor) in older {
        if let Some(setting) = setting {
            let help = successor.map_or("Remove it".to_owned(), |field| format!("Move it to `{OPTIONS}.{field}`"));
            refuse(setting, &format!("{} is set beside `{OPTIONS}`", title(setting)), cx, report).help(help);
        }
    }
}

fn check_backend(options: Node, cluster: RayCluster, cx: &Context, report: &mut Reporter) {
    let storage = options.get("storage");
    if !cluster.uses_rocksdb() {
        let is_redis = options.get("backend").is_none_or(|backend| backend.str() == Some("redis"));
        if let Some(storage) = storage
            && is_redis
        {
            refuse(storage, "`storage` is set for the `redis` backend", cx, report)
                .help("Remove it, or set `backend: rocksdb`");
        }
        return;
    }
    let of_redis = ["redisAddress", "redisUsername", "redisPassword", "externalStorageNamespace"];
    if let Some(field) = of_redis.iter().filter_map(|key| options.get(key)).find(|field| field.str() != Some("")) {
        refuse(field, &format!("`{}` is set for the `rocksdb` backend", field.key()), cx, report)
            .help("Remove the Redis fields, or set `backend: redis`");
    }
    let modes = storage.get("accessModes").filter(|modes| !modes.items().is_empty());
    let of_new_claim = storage.get("size").or(storage.get("storageClassName")).or(modes);
    if let Some((claim, field)) = if_filled(storage.get("claimName")).zip(of_new_claim) {
        refuse(field, &format!("`{}` is set beside `claimName`", field.key()), cx, report)
            .help("Name a claim that exists, or describe a new one, but not both")
            .related(claim, "the claim");
    }
}
