//! The options of `ray start` in Ray 2.61.

use super::version::Version;

pub const DESCRIBED: Version = Version(2, 61, 0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Integer,
    Float,
    Boolean,
    /// KubeRay writes the bare option for `true`, and leaves it out for `false`.
    Nothing,
    Json,
    Text,
    OneOf(&'static [&'static str]),
}

const OPTIONS: [(Takes, &[&str]); 8] = [
    (
        Takes::Integer,
        &[
            "num-cpus",
            "num-gpus",
            "memory",
            "object-store-memory",
            "port",
            "object-manager-port",
            "node-manager-port",
            "min-worker-port",
            "max-worker-port",
            "ray-client-server-port",
            "dashboard-port",
            "dashboard-agent-listen-port",
            "dashboard-agent-grpc-port",
            "runtime-env-agent-port",
            "metrics-export-port",
            "system-reserved-memory",
        ],
    ),
    (
        Takes::Text,
        &[
            "dashboard-host",
            "node-ip-address",
            "address",
            "node-name",
            "redis-username",
            "redis-password",
            "redis-shard-ports",
            "worker-port-list",
            "plasma-directory",
            "object-spilling-directory",
            "autoscaling-config",
            "temp-dir",
            "tracing-startup-hook",
            "labels",
            "labels-file",
            "cgroup-path",
            "proxy-server-url",
        ],
    ),
    (
        Takes::Nothing,
        &[
            "block",
            "head",
            "no-redirect-output",
            "enable-object-reconstruction",
            "no-monitor",
            "ray-debugger-external",
            "disable-usage-stats",
            "enable-resource-isolation",
            "verbose",
        ],
    ),
    (Takes::Json, &["resources", "system-config"]),
    (Takes::Boolean, &["include-dashboard", "include-log-monitor"]),
    (Takes::Float, &["system-reserved-cpu"]),
    (Takes::OneOf(&["auto", "record", "pretty"]), &["log-style"]),
    (Takes::OneOf(&["auto", "false", "true"]), &["log-color"]),
];

/// Earlier releases took these.
const RETIRED: &[&str] = &[
    "dashboard-grpc-port",
    "gcs-server-port",
    "plasma-store-socket-name",
    "raylet-socket-name",
    "redis-max-memory",
    "storage",
];

pub fn names() -> impl Iterator<Item = &'static str> {
    OPTIONS.iter().flat_map(|(_, names)| names.iter().copied())
}

pub fn takes(name: &str) -> Option<Takes> {
    OPTIONS.iter().find(|(_, names)| names.contains(&name)).map(|&(takes, _)| takes)
}

pub fn is_retired(name: &str) -> bool {
    RETIRED.contains(&name)
}

/// `true` and `false` switch an option on and off, but for those that take such a value.
pub fn as_switch(name: &str, value: &str) -> Option<bool> {
    let is_value = matches!(name, "log-color" | "include-dashboard" | "include-log-monitor");
    [true, false].into_iter().find(|&on| !is_value && value.eq_ignore_ascii_case(if on { "true" } else { "false" }))
}

/// The words that Python's click takes for a boolean.
pub fn boolean(value: &str) -> Option<bool> {
    match &*value.trim().to_ascii_lowercase() {
        "1" | "true" | "t" | "yes" | "y" | "on" => Some(true),
        "0" | "false" | "f" | "no" | "n" | "off" | "" => Some(false),
        _ => None,
    }
}
