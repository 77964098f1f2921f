use super::KINDS;
use crate::diagnostic::words::quote;
use crate::document::Lookup;
use crate::rules::{Context, Reporter};
use crate::workload::dynamo::{node_count, parts};

rule! {
    /// The names of a DynamoGraphDeployment and of one of its parts are too long together for Grove.
    ///
    /// Grove allows 45 characters, and a multi-node part's name counts twice. This is a warning, since Dynamo uses
    /// Grove only where it is installed.
    ///
    /// ```yaml fails DynamoGraphDeployment
    /// components: {1: {name: decode-workers-for-long-contexts-in-the-east}}
    /// ```
    /// ```yaml passes DynamoGraphDeployment
    /// components: {1: {name: decode-long}}
    /// ```
    id: "dynamo/name",
    severity: Warning,
    gate: Operator,
    follows: "Dynamo's operator",
    checks: [Kinds(KINDS, check)],
}

const LONGEST: usize = 45;
/// Such as `-wkr`.
const ROLE_SUFFIX: usize = 4;

fn check(cx: &Context, report: &mut Reporter) {
    if cx.object.annotation("nvidia.com/enable-grove").is_some_and(|it| it.text().eq_ignore_ascii_case("false")) {
        return;
    }
    let length = |name: &str, part| if node_count(part) > 1 { 2 * name.len() + ROLE_SUFFIX } else { name.len() };
    let longest = parts(cx.object.spec()).map(|(name, part)| (length(name, part), name, part)).max_by_key(|it| it.0);
    let Some((own, name, part)) = longest else { return };
    let together = own + cx.object.stored_name().len();
    if together > LONGEST {
        let message = format!(
            "With {}, the pods' names take {together} characters, and Grove allows {LONGEST}, so it is refused where Grove is installed",
            quote(name),
        );
        report.at(part.get("name").unwrap_or(part), message).help("Shorten this name, or the object's");
    }
}
