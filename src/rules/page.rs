//! A rule's doc comment, as the user's page and as examples to run.

use std::fmt::Write;

use super::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExampleKind {
    /// Gives exactly this rule's finding.
    Fails,
    /// Gives no finding.
    Passes,
    /// The cluster facts for the examples after it.
    Cluster,
    /// The config for the examples after it.
    Config,
}

/// A fenced block tagged `yaml fails`, `yaml passes`, `yaml cluster` or `yaml config`.
///
/// A third word says that it is only a part of a manifest: `container`, `pod` (a pod's `spec`), or the name of a
/// kind (fields of its `spec`). The tests lay such a part over a valid object.
#[derive(Clone, Debug)]
pub struct Example {
    pub kind: ExampleKind,
    pub part_of: Option<&'static str>,
    pub text: String,
}

impl Rule {
    /// One line that says what is wrong.
    pub fn summary(&self) -> &'static str {
        self.lines().next().unwrap_or_default()
    }

    /// The whole page, in Markdown, without a heading.
    pub fn explanation(&self) -> String {
        let mut page = String::new();
        for line in self.lines() {
            match fence(line) {
                Some((kind, part_of)) => {
                    let gap = if page.ends_with("\n\n") { "" } else { "\n" };
                    let _ = writeln!(page, "{gap}{}:\n\n```yaml", caption(kind, part_of));
                }
                None => page.extend([line, "\n"]),
            }
        }
        let _ = writeln!(page, "\nFollows {}.", self.follows);
        page
    }

    pub fn examples(&self) -> Vec<Example> {
        let (mut examples, mut lines) = (Vec::new(), self.lines());
        while let Some((kind, part_of)) = lines.find_map(fence) {
            let text = lines.by_ref().take_while(|&line| line != "```").flat_map(|line| [line, "\n"]).collect();
            examples.push(Example { kind, part_of, text });
        }
        examples
    }

    fn lines(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.doc.lines().map(|line| line.strip_prefix(' ').unwrap_or(line))
    }
}

fn fence(line: &'static str) -> Option<(ExampleKind, Option<&'static str>)> {
    let mut words = line.strip_prefix("```yaml ")?.split(' ');
    let kind = match words.next()? {
        "fails" => ExampleKind::Fails,
        "passes" => ExampleKind::Passes,
        "cluster" => ExampleKind::Cluster,
        "config" => ExampleKind::Config,
        _ => return None,
    };
    Some((kind, words.next()))
}

fn caption(kind: ExampleKind, part_of: Option<&str>) -> String {
    let verdict = match kind {
        ExampleKind::Fails => "Reported",
        ExampleKind::Passes => "Valid",
        ExampleKind::Cluster => "With this cluster",
        ExampleKind::Config => "With this config",
    };
    match part_of {
        None => verdict.to_owned(),
        Some("container") => format!("{verdict}, in a container"),
        Some("pod") => format!("{verdict}, in the `spec` of a pod"),
        Some(kind) => format!("{verdict}, in the `spec` of an otherwise valid {kind}"),
    }
}
