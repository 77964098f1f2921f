//! The config that Ray's autoscaler derives from a RayCluster.

use serde_json::{Map, Value, json};

use super::{HEAD_GROUP, RayCluster, RayGroup, node_resources};
use crate::document::{Lookup, Node};
use crate::kube::Kind;
use crate::kube::name::Shape;
use crate::workload::Workload;

const EMPTY_LISTS: [&str; 7] = [
    "cluster_synced_files",
    "initialization_commands",
    "setup_commands",
    "head_setup_commands",
    "worker_setup_commands",
    "head_start_ray_commands",
    "worker_start_ray_commands",
];

/// Absent for other kinds, and where Ray would raise. With the autoscaler off, it is what Ray would derive.
pub fn autoscaler_config(workload: &Workload<'_>) -> Option<Value> {
    let cluster = RayCluster::started_by(workload.object).filter(|&cluster| has_worker_list(cluster))?;
    cluster.head()?;
    // Of two groups of one name the later counts, though a fault in either is raised.
    let node_types: Map<_, _> =
        cluster.groups().map(|group| Some((group.name().to_owned(), node_type(group)?))).collect::<Option<_>>()?;
    let total = |key: &str| {
        node_types.values().filter_map(|node_type| node_type.get(key)?.as_i64()).fold(0, i64::saturating_add)
    };
    let (min_workers, max_workers) = (total("min_workers"), total("max_workers"));
    let idle_seconds = cluster.autoscaler_option("idleTimeoutSeconds").int().unwrap_or(60);
    if idle_seconds < 0 || max_workers < min_workers.max(0) {
        return None;
    }
    let is_conservative = cluster.autoscaler_option("upscalingMode").str() == Some("Conservative");
    let mut config = json!({
        "cluster_name": cluster.name(),
        "provider": {
            "type": "kuberay",
            "namespace": cluster.object.namespace().unwrap_or("default"),
            "disable_node_updaters": true,
            "disable_launch_config_check": true,
            "foreground_node_launch": true,
            "worker_liveness_check": false,
        },
        "head_node_type": HEAD_GROUP,
        "max_workers": max_workers,
        "idle_timeout_minutes": idle_seconds as f64 / 60.0,
        "upscaling_speed": if is_conservative { 1 } else { 1000 },
        "auth": {},
        "file_mounts": {},
        "file_mounts_sync_continuously": false,
    });
    let fields = config.as_object_mut()?;
    fields.insert("available_node_types".to_owned(), Value::Object(node_types));
    fields.extend(EMPTY_LISTS.map(|key| (key.to_owned(), json!([]))));
    Some(config)
}

/// The autoscaler needs the key. KubeRay drops an empty list when it makes the cluster for a job or a service.
pub fn has_worker_list(cluster: RayCluster<'_>) -> bool {
    cluster.get("workerGroupSpecs").is_some_and(|list| cluster.object.is(Kind::RayCluster) || !list.items().is_empty())
}

fn node_type(group: RayGroup<'_>) -> Option<Value> {
    let hosts = if group.is_head { 0 } else { group.hosts() };
    let amount = |amount: i128| Value::from(i64::try_from(amount).unwrap_or(i64::MAX));
    let resources = node_resources(group).ok()?.into_iter().map(|(name, count)| (name.into_owned(), amount(count)));
    let labels = group.get("labels").entries().filter(|label| !label.is_null());
    let labels = labels.map(|label| is_ray_label(label).then(|| (label.key().to_owned(), label.text().into())));
    let fields = [
        ("min_workers", Some((group.min_replicas() * hosts).into())),
        ("max_workers", Some((group.max_replicas() * hosts).into())),
        ("node_config", Some(json!({}))),
        ("resources", Some(Value::Object(resources.collect()))),
        ("labels", Some(Value::Object(labels.collect::<Option<_>>()?))),
        ("idle_timeout_s", group.get("idleTimeoutSeconds").float().map(Value::from)),
        ("priority", group.get("priority").int().map(Value::from)),
    ];
    Some(Value::Object(fields.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()))
}

/// Ray is laxer than Kubernetes about the prefix, so whatever it refuses is `label/syntax` already.
fn is_ray_label(label: Node<'_>) -> bool {
    let (prefix, name) = label.key().rsplit_once('/').unwrap_or(("", label.key()));
    let is_word_or_empty = |text: &str| text.is_empty() || Shape::LabelWord.check(text).is_ok();
    let is_prefix = prefix.len() <= Shape::DnsSubdomain.longest() && prefix.split('.').all(is_word_or_empty);
    is_prefix && !name.is_empty() && is_word_or_empty(name) && is_word_or_empty(label.text())
}
