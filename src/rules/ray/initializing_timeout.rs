use super::wording::{if_filled, refuse, since};
use crate::kube::Kind;
use crate::rules::{Context, Reporter};

rule! {
    /// A RayService's `ray.io/initializing-timeout` is not a positive duration.
    ///
    /// It is a number of seconds, or a Go duration such as `1h30m`, whose largest unit is the hour.
    ///
    /// ```yaml fails
    /// apiVersion: ray.io/v1
    /// kind: RayService
    /// metadata: {name: chat, annotations: {ray.io/initializing-timeout: 1d}}
    /// spec:
    ///   rayClusterConfig:
    ///     headGroupSpec: {resources: {CPU: "2"}, template: {spec: {containers: [{name: ray, image: ray}]}}}
    /// ```
    /// ```yaml passes
    /// apiVersion: ray.io/v1
    /// kind: RayService
    /// metadata: {name: chat, annotations: {ray.io/initializing-timeout: 24h}}
    /// spec:
    ///   rayClusterConfig:
    ///     headGroupSpec: {resources: {CPU: "2"}, template: {spec: {containers: [{name: ray, image: ray}]}}}
    /// ```
    id: "ray/initializing-timeout",
    severity: Error,
    gate: Operator,
    follows: "KubeRay 1.7",
    checks: [Kinds(&[Kind::RayService], check)],
}

const NANOSECONDS: [(&str, f64); 8] =
    [("ns", 1.0), ("us", 1e3), ("µs", 1e3), ("μs", 1e3), ("ms", 1e6), ("s", 1e9), ("m", 6e10), ("h", 3.6e12)];

fn check(cx: &Context, report: &mut Reporter) {
    let Some(timeout) = if_filled(cx.object.annotation("ray.io/initializing-timeout")) else { return };
    let is_seconds = timeout.text().parse().is_ok_and(|seconds: i64| seconds > 0);
    let is_duration = nanoseconds(timeout.text()).is_some_and(|total| (1.0..=i64::MAX as f64).contains(&total));
    if !is_seconds && !is_duration {
        since(5).check(cx, report, |report| {
            refuse(timeout, &format!("The timeout {} is not a positive duration", timeout.describe()), cx, report)
                .help("Write seconds, as in \"600\", or use `h`, `m` and `s`, as in `1h30m`");
        });
    }
}

/// A Go duration that is not negative.
fn nanoseconds(text: &str) -> Option<f64> {
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let (mut rest, mut total) = (text.strip_prefix('+').unwrap_or(text), 0.0);
    while !rest.is_empty() {
        let (number, tail) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, tail) = tail.split_at(tail.find(is_numeric).unwrap_or(tail.len()));
        total += number.parse::<f64>().ok()? * NANOSECONDS.iter().find(|(name, _)| *name == unit)?.1;
        rest = tail;
    }
    Some(total)
}
