//! What the user sees for each rule's failing examples: the finding in its source frame, its gate, and its fix.
//!
//! `INSTA_UPDATE=always cargo test rule_output` accepts a change.
#![cfg(feature = "cli")]

use willrun::rules;

use crate::rule_pages::{Case, cases};
use crate::support::Site;
use crate::support::cli::Folder;

fn output(case: &Case) -> String {
    let folder = Folder::with(&[("job.yaml", &case.manifest)]);
    let mut command = "check job.yaml --kubernetes-version 1.34".to_owned();
    if let Some(cluster) = &case.cluster {
        folder.write("cluster.yaml", cluster);
        command += " --cluster cluster.yaml";
    }
    if let Some(config) = &case.config {
        folder.write(".willrun.yaml", config);
    }
    let site = Site { cluster: case.cluster.as_deref(), config: case.config.as_deref(), version: None };
    let finding = site.check(&case.manifest).first().clone();
    let printed = folder.run(&command).stdout;
    // The summary would change with every new kind of check that needs a cluster.
    let frame = printed.split("\n\n").next().unwrap();
    let mut output = format!("{frame}\n\ngate: {:?}\n", finding.gate);
    for fix in &finding.fixes {
        output += &format!("fix ({}): {}\n", if fix.safe { "safe" } else { "unsafe" }, fix.title);
    }
    if !finding.fixes.is_empty() {
        output += &folder.run(&format!("{command} --diff --unsafe-fixes")).stdout;
    }
    output
}

#[test]
fn each_failing_example_prints_as_its_snapshot() {
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        for rule in rules::all() {
            let outputs: Vec<_> = cases(rule).iter().filter(|case| case.fails).map(output).collect();
            if !outputs.is_empty() {
                insta::assert_snapshot!(rule.id.replace('/', "."), outputs.join("\n"));
            }
        }
    });
}
