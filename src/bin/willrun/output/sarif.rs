//! Findings as SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use willrun::diagnostic::{Fix, Range};
use willrun::{Diagnostic, Report, Severity, rules};

pub fn log(report: &Report) -> Value {
    let ids: Vec<&str> =
        BTreeSet::from_iter(report.diagnostics.iter().map(|finding| &*finding.rule)).into_iter().collect();
    let results =
        report.diagnostics.iter().map(|finding| result(finding, ids.partition_point(|&id| id < &*finding.rule)));
    let unchecked = report
        .summary
        .unchecked
        .iter()
        .map(|note| json!({"level": "note", "message": message(&format!("Not checked: {note}"))}));
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "willrun",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": ids.iter().map(|id| rule(id)).collect::<Vec<_>>(),
            }},
            "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": unchecked.collect::<Vec<_>>()}],
            "columnKind": "unicodeCodePoints",
            "results": results.collect::<Vec<_>>(),
        }],
    })
}

fn rule(id: &str) -> Value {
    let Some(rule) = rules::find(id) else {
        return json!({"id": id, "shortDescription": {"text": "A policy of this site."}});
    };
    let page = rule.explanation();
    json!({
        "id": id,
        "shortDescription": {"text": rule.summary()},
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {"level": level(rule.severity)},
    })
}

fn result(finding: &Diagnostic, rule_index: usize) -> Value {
    let artifact = json!({"uri": super::file_uri(&finding.file)});
    let place = |range| json!({"artifactLocation": artifact, "region": region(range)});
    let related = finding.related.iter().enumerate().map(|(id, related)| {
        json!({"id": id, "physicalLocation": place(related.range), "message": message(&related.message)})
    });
    let logical = super::whereabouts(finding).map(|name| json!({"fullyQualifiedName": name}));
    json!({
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": level(finding.severity),
        "message": message(&format!("{}. {}.", finding.message, finding.help)),
        "locations": [{"physicalLocation": place(finding.range), "logicalLocations": Vec::from_iter(logical)}],
        "relatedLocations": related.collect::<Vec<_>>(),
        "fixes": finding.fixes.iter().map(|offer| fix(offer, &artifact)).collect::<Vec<_>>(),
    })
}

fn fix(fix: &Fix, artifact: &Value) -> Value {
    let replacements = fix
        .edits
        .iter()
        .map(|edit| json!({"deletedRegion": region(edit.range), "insertedContent": {"text": edit.text}}));
    json!({
        "description": message(&fix.title),
        "artifactChanges": [{"artifactLocation": artifact, "replacements": replacements.collect::<Vec<_>>()}],
        "properties": {"safe": fix.safe},
    })
}

fn region(Range { start, end }: Range) -> Value {
    json!({"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column})
}

fn level(severity: Severity) -> &'static str {
    if severity == Severity::Info { "note" } else { severity.name() }
}

/// Even in plain text SARIF reads `[a](b)` as a link, and braces as placeholders.
fn message(text: &str) -> Value {
    let text = text.replace('{', "{{").replace('}', "}}");
    let may_link = text.contains("](");
    json!({"text": if may_link { text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]") } else { text }})
}
