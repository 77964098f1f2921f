//! Stand-ins for the values that a chart leaves to whoever installs it.
//!
//! Each is a placeholder, so the checks conclude nothing from it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::chart::Chart;
use super::template::{Template, is_control, values_in};
use super::values::{Layer, effective, put, search};
use crate::document::Type;

pub(super) const STAND_IN: &str = "$UNSET_";

/// Functions after which a placeholder is still one.
const TEXT_FUNCTIONS: [&str; 8] = ["required", "quote", "squote", "lower", "upper", "trim", "toString", "b64enc"];
const FALLBACKS: [&str; 5] = ["default", "coalesce", "empty", "ternary", "or"];
const ARITHMETIC: [&str; 12] = ["add", "sub", "mul", "div", "mod", "min", "max", "int", "gt", "lt", "ge", "le"];

/// What the templates do with one value.
#[derive(Clone, Copy, Default)]
struct Uses {
    is_required: bool,
    /// It is printed as it is, inside a line.
    is_printed: bool,
    /// Somewhere a template asks whether it is set, so it may be meant to stay empty.
    is_optional: bool,
    is_number: bool,
    is_collection: bool,
    /// A template needs it to be a map or a list.
    is_taken_apart: bool,
    has_fields: bool,
    /// It goes into a variable, whose use cannot be seen. An empty map passes most tests and loops.
    is_assigned: bool,
}

pub(super) struct Blanks {
    /// For values that must be set, or are printed as they are.
    pub plain: Value,
    /// Also for all else that has no value. Templates compute with these, so what they print is made up.
    pub made_up: Value,
    /// A plain word for each empty scalar that no template expects to stay empty. What it changes is left open.
    pub filled: Value,
}

impl Blanks {
    pub fn of(chart: &Chart, layers: &[Layer]) -> Self {
        let mut blanks = Self { plain: json!({}), made_up: json!({}), filled: json!({}) };
        let templates: Vec<_> = chart
            .parts
            .iter()
            .flat_map(|part| part.templates.iter().map(|file| (&part.prefix, Template::read(file.input.text()))))
            .collect();
        let all_uses = uses_in(&templates);
        for empty in search(layers, &|it| it.is_scalar() && it.is_blank() && !it.key.is_empty()) {
            let takes_word = |uses: &Uses| !uses.is_optional && !uses.is_collection && !uses.has_fields;
            if !empty.is_in_list() && all_uses.get(&empty.keys()).is_none_or(takes_word) {
                put(&mut blanks.filled, &empty.keys(), json!("word"));
            }
        }
        for (keys, &uses) in &all_uses {
            let value = effective(layers, keys);
            let key = keys.last().copied().unwrap_or_default();
            // A scalar above it, which the template would never look into.
            let is_replaced = value.is_some_and(|it| it.key != key && it.value_type != Type::Null);
            if is_replaced || value.is_some_and(|it| !it.is_blank()) {
                continue;
            }
            let placeholder = || json!(format!("{STAND_IN}{}", key.to_ascii_uppercase()));
            let is_unset = value.is_none_or(|it| it.is_scalar());
            let is_text = (uses.is_required || uses.is_printed) && !uses.is_number && !uses.is_collection;
            // `resources: {}` is how charts say that the installer chooses them.
            let is_open = (key == "resources" && !uses.is_taken_apart) || (is_unset && is_text && !uses.is_optional);
            let has_parent =
                keys.len() == 1 || effective(layers, &keys[..keys.len() - 1]).is_some_and(|it| !it.is_scalar());
            if is_open && has_parent && !uses.has_fields {
                put(&mut blanks.plain, keys, placeholder());
                put(&mut blanks.filled, keys, json!("word"));
            }
            let made_up = match uses {
                _ if !is_unset => continue,
                Uses { has_fields: true, .. } | Uses { is_collection: true, .. } => json!({}),
                Uses { is_number: true, .. } => json!(1),
                Uses { is_assigned: true, is_printed: false, .. } => json!({}),
                Uses { is_optional: true, is_required: false, .. } => continue,
                _ => placeholder(),
            };
            put(&mut blanks.made_up, keys, made_up);
        }
        blanks
    }
}

/// Each map comes before the values in it.
fn uses_in<'t>(templates: &[(&'t Vec<String>, Template<'t>)]) -> BTreeMap<Vec<&'t str>, Uses> {
    let mut all: BTreeMap<Vec<&str>, Uses> = BTreeMap::new();
    for (prefix, template) in templates {
        for (action, line) in template.actions() {
            let unquoted = action.split('"').step_by(2).flat_map(|part| part.split([' ', '\t', '\n', '|', '(', ')']));
            let words: Vec<_> = unquoted.filter(|word| !word.is_empty()).collect();
            let has = |names: &[&str]| words.iter().any(|word| names.contains(word));
            for own_keys in values_in(action).filter(|keys| !keys.is_empty()) {
                let prefix = if own_keys[0] == "global" { &[][..] } else { prefix };
                let keys: Vec<_> = prefix.iter().map(String::as_str).chain(own_keys).collect();
                (1..keys.len()).for_each(|length| all.entry(keys[..length].to_vec()).or_default().has_fields = true);
                let uses = all.entry(keys).or_default();
                uses.is_required |= has(&["required"]);
                uses.is_optional |= (is_control(action) && !action.starts_with('$')) || has(&FALLBACKS);
                uses.is_taken_apart |= has(&["len", "range", "hasKey", "index", "keys", "join"]);
                uses.is_collection |= uses.is_taken_apart || has(&["toYaml", "toJson"]);
                uses.is_assigned |= words.len() == 3 && words[1] == ":=";
                uses.is_number |= has(&ARITHMETIC) && !has(&["len"]);
                uses.is_printed |= line.starts_with_text()
                    && words.iter().all(|word| word.contains(".Values.") || TEXT_FUNCTIONS.contains(word));
            }
        }
    }
    all
}
