use super::KINDS;
use crate::document::{Lookup, Node};
use crate::kube::Quantity;
use crate::rules::{Context, Reporter};
use crate::workload::spark::resources::{MEBIBYTE, jvm_size};
use crate::workload::spark::{Application, Role};

rule! {
    /// A Spark memory size is not one that Spark can read, or is too small to start with.
    ///
    /// Spark takes the JVM's notation, not Kubernetes': whole digits and `k`, `m`, `g` or `t`, all powers of 1024.
    /// So `512m` is 512 MiB, and `4Gi` and `1.5g` fail. A heap needs at least 450 MiB, unless
    /// `spark.testing.reservedMemory` changes that.
    ///
    /// ```yaml fails SparkApplication
    /// executor: {memory: 4Gi}
    /// ```
    /// ```yaml passes SparkApplication
    /// executor: {memory: 4g}
    /// ```
    id: "spark/memory",
    severity: Error,
    gate: Operator,
    follows: "Spark 3.5 and 4.0",
    checks: [Kinds(KINDS, check)],
}

const LEAST_HEAP: u64 = 450 * MEBIBYTE;
/// The last release whose notation for sizes is known to us.
const NEWEST_KNOWN: (u32, u32) = (4, 1);

fn check(cx: &Context, report: &mut Reporter) {
    let Some(application) = Application::of(&cx.object) else { return };
    for role in application.roles() {
        for size in [role.heap(), role.overhead()].into_iter().flatten().filter(|size| size.str().is_some()) {
            if jvm_size(size.text(), 1).is_none() {
                report_notation(size, application.spark_version() > Some(NEWEST_KNOWN), report);
            }
        }
        check_heap(role, report);
        let is_number = |factor: &Node| factor.text().trim().parse::<f64>().is_ok_and(|factor| factor >= 0.0);
        if let Some(factor) = role.overhead_factor().filter(|factor| factor.str().is_some() && !is_number(factor)) {
            report
                .at(
                    factor,
                    format!(
                        "The overhead factor {} is not a number from 0, so Spark fails to start",
                        factor.describe()
                    ),
                )
                .help("Write a fraction of the heap, such as \"0.2\"");
        }
    }
}

fn report_notation(size: Node, is_newer_spark: bool, report: &mut Reporter) {
    let text = size.text().trim();
    let unit_start = text.find(char::is_alphabetic).unwrap_or(text.len());
    let (number, unit) = (text[..unit_start].trim_end(), text[unit_start..].chars().next());
    let meant = unit.and_then(|unit| Quantity::parse(&format!("{number}{}i", unit.to_ascii_uppercase())));
    let finding = report.at(size, format!("{} is not a JVM size, so Spark fails to start", size.describe()));
    finding
        .help("Write whole digits and `m` or `g`, such as `1536m` or `4g`")
        .warning_if(is_newer_spark && text.contains('i'));
    if let Some(mebibytes @ 1..) = meant.map(|bytes| bytes.holds(Quantity::mebibytes(1))) {
        let jvm = if mebibytes % 1024 == 0 { format!("{}g", mebibytes / 1024) } else { format!("{mebibytes}m") };
        finding.help(format!("Write `{jvm}`: Spark takes whole digits and `m` or `g`"));
        finding.replacement(format!("Write {jvm}"), true, size, jvm);
    }
}

fn check_heap(role: Role, report: &mut Reporter) {
    // With no unit Spark sizes the pod in MiB, but compares the executor's heap as bytes.
    let bytes_without_unit = if role.is_driver() { MEBIBYTE } else { 1 };
    let changes_minimum = ["spark.testing", "spark.testing.reservedMemory"].map(|key| role.application.conf(key));
    let Some(heap) = role.heap().filter(|_| changes_minimum.iter().all(Option::is_none)) else { return };
    if let Some(bytes) = heap.str().and_then(|size| jvm_size(size, bytes_without_unit)).filter(|&b| b < LEAST_HEAP) {
        let size = (Quantity::units(1) * bytes).as_bytes();
        let unit = if size.ends_with(char::is_alphabetic) { "" } else { " bytes" };
        report
            .at(
                heap,
                format!("The {}'s heap is {size}{unit}, but Spark needs 450Mi, so it fails to start", role.name()),
            )
            .help("Write `512m` or more, with its unit");
    }
}
