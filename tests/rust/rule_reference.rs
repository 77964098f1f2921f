//! Holds `docs/rules.md` and `docs/rules/` to the rules' own pages.
//!
//! `UPDATE_DOCS=1 cargo test rule_reference` writes them anew.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::support::{assert_generated, project_path};
use willrun::rules;

const NOTICE: &str = "<!-- Generated from src/rules by `UPDATE_DOCS=1 cargo test rule_reference`. -->\n\n";
const INTRODUCTION: &str = "\
# Rules

`willrun explain RULE` prints the same pages. The severity is the highest that a rule reports: where it cannot be
sure, it warns. [The config](config.md) changes a rule's severity, or turns it off.

Many examples are only the fields that matter, laid over a valid object. There, `null` removes a field, and a number
as a key picks that item of a list.
";

fn pages() -> BTreeMap<String, String> {
    let mut pages = BTreeMap::new();
    let mut index = format!("{NOTICE}{INTRODUCTION}");
    for rule in rules::all() {
        let (id, family, severity) = (rule.id, rule.family(), rule.severity.name());
        let page = pages.entry(format!("docs/rules/{family}.md")).or_insert_with(|| {
            write!(index, "\n## {family}\n\n| Rule | Severity | What it finds |\n|---|---|---|\n").unwrap();
            format!("{NOTICE}# Rules of the family `{family}`\n\n[All rules](../rules.md)\n")
        });
        write!(page, "\n## {id}\n\n*{severity}*: {}", rule.explanation()).unwrap();
        let summary = rule.summary().replace('|', "\\|");
        writeln!(index, "| [{id}](rules/{family}.md#{}) | {severity} | {summary} |", id.replace('/', "")).unwrap();
    }
    pages.insert("docs/rules.md".to_owned(), index);
    pages
}

#[test]
fn the_reference_is_up_to_date() {
    let (pages, folder) = (pages(), project_path("docs/rules"));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        let _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir_all(&folder).unwrap();
    }
    pages.iter().for_each(|(path, text)| assert_generated(path, text));
    assert_eq!(folder.read_dir().unwrap().count(), pages.len() - 1, "docs/rules holds a page of no family");
}
