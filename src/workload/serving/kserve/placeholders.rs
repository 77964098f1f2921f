//! KServe runs a container through Go's templates, with the service's `metadata` as the data.

use crate::document::{Arena, Lookup, Node};
use crate::kube::Object;
use crate::workload::amend::Draft;

/// The fields of that data that people use.
pub(crate) const METADATA_FIELDS: [&str; 4] = ["Name", "Namespace", "Labels", "Annotations"];
/// An LLMInferenceService's templates get the whole object, and the site's config.
const LLM_FIELDS: [&str; 3] = ["ObjectMeta", "Spec", "GlobalConfig"];

/// What stands inside each `{{ }}`, trimmed, with all that is written for it.
pub(crate) fn actions(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let from = &rest[rest.find("{{")?..];
        let (whole, after) = from.split_at(from.find("}}")? + 2);
        rest = after;
        Some((whole.trim_matches(['{', '}', '-', ' ']), whole))
    })
}

/// Fills in what is known of `service`, and puts something harmless in the place of the rest.
pub(super) fn fill<'a>(container: Draft<'a>, service: Option<&Object<'a>>) -> Draft<'a> {
    Draft { node: fill_node(container.arena, container.node, service, "value"), ..container }
}

fn fill_node<'a>(arena: Arena<'a>, node: Node<'a>, service: Option<&Object<'a>>, unknown: &str) -> Node<'a> {
    // To the reader of a command line, a reference to a variable that is not set is an unknown value.
    let unknown = if matches!(node.key(), "command" | "args" | "value") { "$(VALUE)" } else { unknown };
    let inner = |child| fill_node(arena, child, service, unknown);
    match node.str() {
        _ if !has_action(node) => node,
        Some(text) => fill_text(text, service, unknown).map_or(node, |text| arena.string(node, &text)),
        None if node.is_list() => arena.with_items(node, node.items().map(inner)),
        None => arena.with_entries(node, node.entries().map(|entry| (entry.key(), inner(entry)))),
    }
}

fn has_action(node: Node<'_>) -> bool {
    node.text().contains("{{") || node.entries().chain(node.items()).any(has_action)
}

/// `None` if nothing in it is KServe's.
fn fill_text(text: &str, service: Option<&Object<'_>>, unknown: &str) -> Option<String> {
    let (mut filled, mut rest, mut is_changed) = (String::new(), text, false);
    for (action, whole) in actions(text) {
        let (before, after) = rest.split_once(whole)?;
        let is_ours = reads_data(action);
        let value = match action {
            "end" | "else" if is_changed => "",
            _ if is_ours => service.and_then(|service| value_of(action, service)).unwrap_or(unknown),
            _ => whole,
        };
        filled.extend([before, value]);
        (rest, is_changed) = (after, is_changed || is_ours);
    }
    is_changed.then(|| filled + rest)
}

/// Any other action is that of some tool, such as Helm, that has not run yet.
fn reads_data(action: &str) -> bool {
    let mut fields = action.split([' ', '(', ')']).filter_map(|word| word.strip_prefix('.')?.split('.').next());
    fields.any(|field| METADATA_FIELDS.contains(&field) || LLM_FIELDS.contains(&field))
}

fn value_of<'a>(action: &str, service: &Object<'a>) -> Option<&'a str> {
    // Each use would repeat it, so a long text counts as unknown.
    const LONGEST: usize = 256;
    let path = action.strip_prefix(".ObjectMeta").unwrap_or(action).strip_prefix('.')?;
    let value = match path.split_once('.').unwrap_or((path, "")) {
        ("Name", "") => service.metadata().get("name"),
        ("Namespace", "") => service.metadata().get("namespace"),
        ("Labels", key) => service.label(key),
        ("Annotations", key) => service.annotation(key),
        _ => None,
    };
    value.filled().filter(|value| value.len() <= LONGEST)
}
