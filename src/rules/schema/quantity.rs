use super::wording::{as_string, outcome, subject};
use crate::document::Lookup;
use crate::kube::Quantity;
use crate::rules::{Context, Finding, Reporter};
use crate::schema::{Fault, Problem, Reader};

rule! {
    /// An amount is not a Kubernetes quantity.
    ///
    /// A quantity is a number with at most one suffix: `m` for thousandths, `k`, `M`, `G`, `T` for powers of 1000,
    /// or `Ki`, `Mi`, `Gi`, `Ti` for powers of 1024. There is no `B`, and no space.
    ///
    /// ```yaml fails container
    /// resources: {limits: {memory: 32GiB}}
    /// ```
    /// ```yaml passes container
    /// resources: {limits: {memory: 32Gi}}
    /// ```
    id: "schema/quantity",
    severity: Error,
    gate: ApiServer,
    follows: "kube-apiserver 1.34, decoding and CRD validation",
    checks: [Schema(check)],
    supersedes: Supersedes::Consequences,
    denies_in_webhook: false,
    in_recipe: InRecipe::Blocks,
}

fn check(fault: &Fault, _: &Context, report: &mut Reporter) {
    if fault.reader != Reader::Operator {
        word(fault, report);
    }
}

pub fn word<'r>(fault: &Fault, report: &'r mut Reporter) -> Option<&'r mut Finding> {
    let (Problem::Quantity, node, source) = (&fault.problem, fault.node, report.text) else { return None };
    let message = format!("{} is {}, which is not a quantity, so {}", subject(fault), node.describe(), outcome(fault));
    let finding = report.at(node, message);
    Some(match node.str().and_then(|text| respelt(text, fault.key)) {
        Some((meant, is_sure)) => {
            let help = format!("Write `{meant}`");
            finding.help(&help).replacement(help, is_sure, node, as_string(&meant, node, source))
        }
        None => finding.help("Write a number with at most one suffix, such as `2`, `500m`, `4G` or `16Gi`"),
    })
}

/// What was probably meant, and whether it can mean nothing else: `GiB` is `Gi`, but `GB` may be `G` or `Gi`.
fn respelt(text: &str, resource: &str) -> Option<(String, bool)> {
    let text = Some(text.trim()).filter(|text| text.len() < 40)?;
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let unit = unit.trim_start();
    let is_count = resource.ends_with("cpu") || resource.ends_with("gpu");
    let (suffix, is_sure) = match (is_count, unit.to_ascii_uppercase().as_bytes()) {
        (_, []) | (false, [b'B']) => (String::new(), true),
        (true, b"CORE" | b"CORES" | b"CPU" | b"CPUS" | b"VCPU" | b"VCPUS" | b"GPU" | b"GPUS") => (String::new(), true),
        (true, [b'M', ..]) => ("m".to_owned(), unit == "m"),
        (false, &[prefix, b'I'] | &[prefix, b'I', b'B']) => (format!("{}i", char::from(prefix)), true),
        (false, &[prefix @ (b'K' | b'M' | b'G' | b'T')] | &[prefix, b'B']) => {
            (format!("{}i", char::from(prefix)), false)
        }
        _ => return None,
    };
    let meant = format!("{number}{suffix}");
    (number.contains(|c: char| c.is_ascii_digit()) && Quantity::parse(&meant).is_some()).then_some((meant, is_sure))
}
