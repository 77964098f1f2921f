//! `.willrun.yaml`.

use crate::support::{Site, container, example, patch, pod, project_path, yaml};
use willrun::{CheckOptions, Engine, Setup, Source};

const NO_CPU: &str = "cpu/undetectable spec.containers[0].resources";

fn job_in(namespace: &str) -> String {
    patch(&container("resources: null"), &format!("metadata: {{namespace: {namespace}}}"))
}

fn refusal(config: &str) -> String {
    Site::config(config).engine().err().unwrap_or_else(|| panic!("accepted: {config}")).to_string()
}

#[test]
fn a_rules_own_level_outranks_its_familys() {
    Site::config("rules: {cpu/undetectable: error, cpu/*: off}")
        .check(job_in("ml"))
        .gives(&[&format!("error {NO_CPU}")]);
    for off in ["off", "'off'", "false"] {
        Site::config(&format!("rules: {{cpu/*: {off}}}")).check(job_in("ml")).is_clean();
    }
    assert_eq!(
        Site::config("rules: {framework/*: warning}")
            .check(example("faults/mixed-frameworks.yaml"))
            .report
            .summary
            .errors,
        0
    );
}

#[test]
fn a_rule_that_is_off_lets_no_consequence_through() {
    Site::config("rules: {schema/*: off}").check(container("resources: [1]")).is_clean();
}

#[test]
fn the_last_matching_override_wins() {
    let site = Site::config(
        "rules: {cpu/undetectable: error}
overrides:
  - {match: {namespaces: [sandbox-*]}, rules: {cpu/*: off}}
  - {match: {namespaces: [sandbox-shared], kinds: [Pod]}, rules: {cpu/*: warning}}
  - {match: {namespaces: [sandbox-a], kinds: [Job]}, rules: {cpu/*: error}}",
    );
    site.check(job_in("ml")).gives(&[&format!("error {NO_CPU}")]);
    site.check(job_in("sandbox-a")).is_clean();
    site.check(job_in("sandbox-shared")).gives(&[&format!("warning {NO_CPU}")]);
}

#[test]
fn files_match_as_in_gitignore() {
    let is_matched = |pattern: &str, file: &str| {
        let config = format!("overrides: [{{match: {{files: ['{pattern}']}}, rules: {{cpu/*: off}}}}]");
        let report = Site::config(&config)
            .engine()
            .unwrap()
            .check(&[Source::new(file, &job_in("ml"))], &CheckOptions::default());
        report.diagnostics.is_empty()
    };
    for (pattern, file) in [
        ("*.yaml", "a/b.yaml"),
        ("dev/", "a/dev/b/c.yaml"),
        ("a/**/c.y?ml", "a/c.yaml"),
        ("a/**", "./a/b/c"),
        ("/a", "a\\b"),
    ] {
        assert!(is_matched(pattern, file), "{pattern} {file}");
    }
    for (pattern, file) in
        [("a/*.yaml", "a/b/c.yaml"), ("dev", "devices/a.yaml"), ("a/b", "x/a/b"), ("a.yaml", "abyaml")]
    {
        assert!(!is_matched(pattern, file), "{pattern} {file}");
    }
}

#[cfg(feature = "cli")]
#[test]
fn files_count_from_the_configs_folder_wherever_it_is_run() {
    let config = "overrides: [{match: {files: [jobs/dev/]}, rules: {cpu/*: error}}]";
    let folder = crate::support::cli::Folder::with(&[(".willrun.yaml", config), ("jobs/dev/a.yaml", &job_in("ml"))]);
    assert_eq!(folder.run("check").status, 1);
    assert_eq!(
        folder.command("check a.yaml").current_dir(folder.path("jobs/dev")).output().unwrap().status.code(),
        Some(1)
    );
}

#[test]
fn a_typo_is_refused_with_its_line_and_a_suggestion() {
    for (config, expected) in [
        ("rules: {}\nrule: {}", ".willrun.yaml:2:1: unknown key `rule`; did you mean `rules`?"),
        (
            "rules:\n  label/sintax: off",
            ".willrun.yaml:2:3: there is no rule `label/sintax`; did you mean `label/syntax`?",
        ),
        ("rules:\n  lable/*: off", "did you mean `label/*`?"),
        ("rules:\n  label/syntax: warn", "2:17: `rules[label/syntax]` is `warn`, not error, warning or off"),
        (
            "overrides:\n- match: {namespace: [a]}\n  rules: {}",
            "2:11: unknown key `namespace`; did you mean `namespaces`?",
        ),
        ("overrides:\n- match: {}\n  rules: {nope: off}", "3:11: there is no rule"),
        ("overrides:\n- rules: {}", "has no `match`"),
        ("overrides: [{match: {kinds: [rayjob]}, rules: {}}]", "did you mean `RayJob`?"),
        ("options: {allowedFrameworks: [pytoch]}", "did you mean `pytorch`?"),
        ("kubernetesVersion: 1.3", "from 1.31"),
        ("cluster: site/", "not a list"),
        ("admins: [a]\nadmins: [b]", "2:1: `admins` is written twice"),
        ("admins: [a]\n---\nadmins: [b]", "3:1: a config is one document"),
        ("rules: [", "bracket"),
    ] {
        assert!(refusal(config).contains(expected), "{}", refusal(config));
    }
}

#[test]
fn the_version_is_the_flags_then_the_configs_then_the_clusters() {
    let lacks_field = |flag: Option<&str>, config: &str, declared: &str| {
        let cluster = format!("{{apiVersion: willrun/v1, kind: ClusterFacts, kubernetesVersion: '{declared}'}}");
        let (cluster, config) = (&[Source::new("cluster.yaml", &cluster)], Some(Source::new("config", config)));
        let engine = Engine::new(&Setup { cluster, config, kubernetes_version: flag }).unwrap();
        let report = engine.check(&[Source::new("job.yaml", &pod("hostnameOverride: a"))], &CheckOptions::default());
        report.diagnostics.iter().any(|finding| finding.rule == "schema/field-version")
    };
    assert!(lacks_field(None, "", "1.31"));
    assert!(!lacks_field(None, "kubernetesVersion: '1.36'", "1.31"));
    assert!(lacks_field(Some("1.31"), "kubernetesVersion: '1.36'", "1.36"));
    assert!(!lacks_field(None, "", "1.20"));
}

#[test]
fn an_empty_config_changes_nothing() {
    for config in ["", "# nothing yet\n", "rules:\noverrides:\n"] {
        Site::config(config).check(job_in("ml")).gives(&[&format!("warning {NO_CPU}")]);
    }
}

#[test]
fn a_site_may_allow_only_some_frameworks() {
    let only_jax = Site::config("options: {allowedFrameworks: [jax], requireKnownFramework: true}");
    let own_image = example("jobs/pytorchjob.yaml").replace("pytorch/pytorch:", "registry.example/own:");
    only_jax.check(own_image).gives(&["error framework/not-allowed kind"]).says("Use JAX");
    only_jax.check(container("image: registry.example/all:torch2-jax0.4")).is_clean();
}

/// The reader names the keys that it takes when it meets one that is like none of them.
#[test]
fn the_json_schema_has_the_readers_keys() {
    let schema = yaml(&std::fs::read_to_string(project_path("data/config.schema.json")).unwrap());
    for (config, pointer) in [
        ("zzzzzzzz: 1", ""),
        ("assume: {zzzzzzzz: 1}", "/properties/assume"),
        ("options: {zzzzzzzz: 1}", "/properties/options"),
        ("featureGates: {zzzzzzzz: 1}", "/properties/featureGates"),
        ("policies: [{zzzzzzzz: 1}]", "/properties/policies/items"),
        (
            "policies: [{name: a, expression: true, match: {zzzzzzzz: 1}}]",
            "/properties/policies/items/properties/match",
        ),
        ("overrides: [{zzzzzzzz: 1}]", "/properties/overrides/items"),
        ("overrides: [{rules: {}, match: {zzzzzzzz: 1}}]", "/properties/overrides/items/properties/match"),
    ] {
        let message = refusal(config);
        let mut read: Vec<_> =
            message.split_once("; use ").unwrap().1.split([',', ' ']).filter(|w| !matches!(*w, "" | "or")).collect();
        read.sort_unstable();
        let described = schema.pointer(pointer).unwrap()["properties"].as_object().unwrap();
        assert_eq!(read, described.keys().collect::<Vec<_>>());
    }
}
