use super::{KINDS, REFUSED};
use crate::kube::Kind;
use crate::kube::name::Shape;
use crate::kube::{Operator, Release};
use crate::rules::names::DerivedName;
use crate::rules::operator::Since;
use crate::rules::{Context, Reporter};

rule! {
    /// A Spark application's name cannot be used for its Services or its runs.
    ///
    /// The name must be a DNS label that starts with a letter. A scheduled application names each run after the
    /// time, in 19 digits unless the operator is set to fewer, which leaves 43 characters.
    ///
    /// ```yaml fails
    /// apiVersion: sparkoperator.k8s.io/v1beta2
    /// kind: SparkApplication
    /// metadata: {name: etl.daily}
    /// spec: {type: Python, image: spark, sparkVersion: 3.5.3, mainApplicationFile: "local:///etl.py",
    ///   driver: {serviceAccount: spark}, executor: {}}
    /// ```
    /// ```yaml passes
    /// apiVersion: sparkoperator.k8s.io/v1beta2
    /// kind: SparkApplication
    /// metadata: {name: etl-daily}
    /// spec: {type: Python, image: spark, sparkVersion: 3.5.3, mainApplicationFile: "local:///etl.py",
    ///   driver: {serviceAccount: spark}, executor: {}}
    /// ```
    id: "spark/name",
    severity: Error,
    gate: Operator,
    follows: "spark-operator 2.5",
    checks: [Kinds(KINDS, check)],
}

/// With the coarsest timestamp that the operator can be set to, in minutes.
const SHORTEST_SUFFIX: &str = "-28000000";

fn check(cx: &Context, report: &mut Reporter) {
    Since(Operator::Spark, Release(2, 4)).check(cx, report, |report| check_name(cx, report));
}

fn check_name(cx: &Context, report: &mut Reporter) {
    let shape = Shape::Dns1035Label;
    let is_refused =
        DerivedName { what: "its Service", suffix: "", shape, outcome: REFUSED }.check(cx, report).is_some();
    if !is_refused && cx.object.is(Kind::ScheduledSparkApplication) {
        let run =
            DerivedName { what: "each run", suffix: "-1700000000000000000", shape, outcome: "no run ever starts" };
        if let Some(finding) = run.check(cx, report)
            && cx.object.stored_name().len() + SHORTEST_SUFFIX.len() <= shape.longest()
        {
            finding.help += ", or give the operator a coarser timestamp precision";
        }
    }
}
