//! The layers of values that a chart is rendered with.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::chart::Chart;
use crate::document::Type;
use crate::project::applied::{Input, Outline, Place};

#[derive(Clone)]
pub(crate) struct Layer {
    /// Where it is written. Absent for a `--set` of our own command line.
    pub input: Option<Arc<Input>>,
    pub(super) is_whole_file: bool,
    /// The keys under which `root` stands among the values.
    prefix: Vec<String>,
    root: Outline,
    pub(super) given_as: Given,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Given {
    /// `helm` finds it in the chart.
    Defaults,
    File(Arc<[u8]>),
    /// A whole argument, such as `--set=gpus=8`. Absent where an earlier layer's argument sets this value too.
    Argument(Option<String>),
}

/// A value in a layer, which no later layer replaces.
pub(super) struct Written<'l> {
    pub layer: &'l Layer,
    /// From the layer's root.
    pub chain: Vec<&'l Outline>,
    pub value: &'l Outline,
}

impl Layer {
    pub fn file(input: Arc<Input>) -> Self {
        let given_as = Given::File(Arc::clone(&input.bytes));
        Self { prefix: Vec::new(), root: input.root().clone(), input: Some(input), is_whole_file: true, given_as }
    }

    /// Values inside another object: a map, or a string that holds YAML.
    pub fn inline(input: &Arc<Input>, values: &Outline) -> Self {
        let (root, text) = match values.value_type {
            Type::String => (values.embedded(input.text()).into_iter().next(), values.text.clone()),
            _ => (Some(values.clone()), values.json().to_string()),
        };
        let (root, given_as) = (root.unwrap_or(Outline::absent().clone()), Given::File(text.into_bytes().into()));
        Self { input: Some(Arc::clone(input)), is_whole_file: false, prefix: Vec::new(), root, given_as }
    }

    /// `argument` sets `name`, a dotted path, to `value`.
    pub fn parameter(input: Option<&Arc<Input>>, name: &str, value: &Outline, argument: Option<String>) -> Self {
        let name = name.replace("\\.", "\0");
        let prefix = name.split('.').map(|key| key.split('[').next().unwrap_or(key).replace('\0', ".")).collect();
        Self {
            input: input.cloned(),
            is_whole_file: false,
            prefix,
            root: value.clone(),
            given_as: Given::Argument(argument),
        }
    }

    /// Each subchart's before those of the chart above it.
    pub(super) fn defaults_of(chart: &Chart) -> impl Iterator<Item = Self> {
        chart.parts.iter().rev().filter_map(|part| {
            let layer = Self::file(part.defaults.clone()?);
            Some(Self { prefix: part.prefix.clone(), given_as: Given::Defaults, ..layer })
        })
    }

    pub(super) fn place(&self) -> Option<Place> {
        Some(Place::near(self.input.as_ref()?, self.root.focus()))
    }

    pub(super) fn is_of(&self, file: Option<&Arc<Input>>) -> bool {
        self.input.as_ref().zip(file).is_some_and(|(own, file)| own.path == file.path)
    }

    /// What it says of the value at `keys`. That is also a list, a scalar or a null on the way, which replaces the rest.
    fn lookup(&self, keys: &[&str]) -> Option<&Outline> {
        let rest = keys.get(self.prefix.len()..).filter(|_rest| self.prefix.iter().zip(keys).all(|(a, b)| a == b))?;
        if self.root.is_blank() && self.root.is_scalar() && !matches!(self.given_as, Given::Argument(_)) {
            return None;
        }
        rest.iter().try_fold(&self.root, |at, key| if at.value_type == Type::Map { at.entry(key) } else { Some(at) })
    }
}

/// The value at `keys` in the last layer that has a say, or what replaces a map above it.
pub(super) fn effective<'l>(layers: &'l [Layer], keys: &[&str]) -> Option<&'l Outline> {
    layers.iter().rev().find_map(|layer| layer.lookup(keys))
}

/// The values that `wanted` takes, those of the last layer first.
pub(super) fn search<'l>(layers: &'l [Layer], wanted: &dyn Fn(&Outline) -> bool) -> Vec<Written<'l>> {
    let mut found = Vec::new();
    for (position, layer) in layers.iter().enumerate().rev() {
        layer.root.walk(&mut |chain| {
            let Some(&value) = chain.last().filter(|value| wanted(value)) else { return };
            let written = Written { layer, chain: chain.to_vec(), value };
            let keys = written.keys_to_list();
            if layers[position + 1..].iter().all(|later| later.lookup(&keys).is_none()) {
                found.push(written);
            }
        });
    }
    found
}

impl Written<'_> {
    /// All the keys that lead to it.
    pub fn keys(&self) -> Vec<&str> {
        self.keys_along(self.chain.len())
    }

    pub fn is_in_list(&self) -> bool {
        self.chain.iter().any(|it| it.value_type == Type::List)
    }

    /// Maps are merged, but a list is replaced whole.
    fn keys_to_list(&self) -> Vec<&str> {
        self.keys_along(self.unit() + 1)
    }

    fn keys_along(&self, length: usize) -> Vec<&str> {
        let own = self.chain.iter().take(length).skip(1).map(|it| &*it.key).filter(|key| !key.is_empty());
        self.layer.prefix.iter().map(String::as_str).chain(own).collect()
    }

    /// The position in `chain` of the outermost list, or else of the value itself.
    fn unit(&self) -> usize {
        self.chain.iter().position(|it| it.value_type == Type::List).unwrap_or(self.chain.len() - 1)
    }

    /// A further layer that gives this scalar another value, and changes nothing else.
    pub fn changed(&self) -> Value {
        let mut unit = self.chain[self.unit()].json();
        let mut scalar = Some(&mut unit);
        for pair in self.chain[self.unit()..].windows(2) {
            scalar = scalar.and_then(|outer| match pair[0].items().iter().position(|it| std::ptr::eq(it, pair[1])) {
                Some(index) => outer.get_mut(index),
                None => outer.get_mut(&pair[1].key),
            });
        }
        if let Some(scalar) = scalar {
            *scalar = match &*scalar {
                Value::Bool(flag) => Value::Bool(!flag),
                Value::Number(number) => Value::from(number.as_i64().unwrap_or_default().wrapping_add(1)),
                // A template may cut a string, or read it as a number.
                _ => Value::from(format!("1{}", self.value.text)),
            };
        }
        let mut layer = Value::Object(Map::new());
        put(&mut layer, &self.keys_to_list(), unit);
        layer
    }
}

/// Sets the value at `keys`, unless something is there or in the way.
pub(super) fn put(values: &mut Value, keys: &[&str], value: Value) {
    let Some(((&key, deeper), map)) = keys.split_first().zip(values.as_object_mut()) else { return };
    match deeper {
        [] => _ = map.entry(key).or_insert(value),
        _ => put(map.entry(key).or_insert_with(|| Value::Object(Map::new())), deeper, value),
    }
}
