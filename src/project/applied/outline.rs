//! A document that outlives its text, and knows where each value stands in it.

use serde_json::{Value, json};

use crate::diagnostic::Span;
use crate::document::{self, Lookup, Node, Type};

#[derive(Clone, Debug)]
pub(crate) struct Outline {
    /// Empty for an item of a list.
    pub key: String,
    pub value_type: Type,
    /// A scalar as it is written, without quotes.
    pub text: String,
    pub span: Span,
    pub key_span: Span,
    /// An edit at its spans would change this value and no other.
    pub is_editable: bool,
    pub children: Vec<Outline>,
    scalar: Value,
}

/// What a missing value reads as, so that a chain of `get` needs no checks on the way.
static ABSENT: Outline = Outline {
    key: String::new(),
    value_type: Type::Null,
    text: String::new(),
    span: Span::NONE,
    key_span: Span::NONE,
    is_editable: false,
    children: Vec::new(),
    scalar: Value::Null,
};

impl Outline {
    /// Those documents of `text` that can be read.
    pub fn all_in(text: &str) -> Vec<Self> {
        let mut roots = Vec::new();
        document::read(text, |document| roots.extend(document.root.map(Self::new)));
        roots
    }

    fn new(node: Node<'_>) -> Self {
        let is_scalar = !node.is_map() && !node.is_list();
        Self {
            key: node.key().to_owned(),
            value_type: node.value_type(),
            text: node.text().to_owned(),
            span: node.span(),
            key_span: node.key_span(),
            is_editable: !node.is_shared(),
            children: node.entries().chain(node.items()).map(Self::new).collect(),
            scalar: if is_scalar { serde_json::to_value(node).unwrap_or_default() } else { Value::Null },
        }
    }

    pub fn absent() -> &'static Self {
        &ABSENT
    }

    pub fn string(text: &str) -> Self {
        Self { value_type: Type::String, text: text.to_owned(), scalar: text.into(), ..ABSENT.clone() }
    }

    /// A map of these entries, which keep their places.
    pub fn map_of(&self, children: Vec<Self>) -> Self {
        Self { value_type: Type::Map, children, span: self.span, key_span: self.key_span, ..ABSENT.clone() }
    }

    /// An entry that is worked out from this value, and has its place.
    pub fn made_into(&self, key: &str, value: &Value) -> Self {
        let mut made = Self::all_in(&json!({ key: value }).to_string()).pop().and_then(|mut map| map.children.pop());
        made.iter_mut().for_each(|made| made.move_spans(&|_| None, self.focus()));
        made.unwrap_or(ABSENT.clone())
    }

    pub fn with_key(&self, key: &str) -> Self {
        Self { key: key.to_owned(), ..self.clone() }
    }

    /// The documents that this string holds, with their places in `file`, the text that it was read from.
    pub fn embedded(&self, file: &str) -> Vec<Self> {
        let lines = block_lines(&self.text, self.span, file);
        let in_file = |offset: usize| {
            let lines = lines.as_ref()?;
            let (in_text, in_file) = lines[lines.partition_point(|&(start, _)| start <= offset).checked_sub(1)?];
            Some(in_file + offset - in_text)
        };
        let place = |span: Span| Some(Span::new(in_file(span.start())?, in_file(span.end())?));
        let mut roots = Self::all_in(&self.text);
        roots.iter_mut().for_each(|root| root.move_spans(&place, self.span));
        roots
    }

    fn move_spans(&mut self, place: &dyn Fn(Span) -> Option<Span>, otherwise: Span) {
        self.is_editable &= place(self.span).is_some();
        self.span = place(self.span).unwrap_or(otherwise);
        if !self.key_span.is_empty() {
            self.key_span = place(self.key_span).unwrap_or(otherwise);
        }
        self.children.iter_mut().for_each(|child| child.move_spans(place, otherwise));
    }

    pub fn entry(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|entry| entry.key == key)
    }

    pub fn get(&self, key: &str) -> &Self {
        self.entry(key).unwrap_or(&ABSENT)
    }

    pub fn at(&self, keys: &[&str]) -> &Self {
        keys.iter().fold(self, |outline, key| outline.get(key))
    }

    pub fn entries(&self) -> &[Self] {
        if self.value_type == Type::Map { &self.children } else { &[] }
    }

    pub fn items(&self) -> &[Self] {
        if self.value_type == Type::List { &self.children } else { &[] }
    }

    pub fn is_scalar(&self) -> bool {
        !matches!(self.value_type, Type::Map | Type::List)
    }

    /// Null, `""`, `{}` or `[]`.
    pub fn is_blank(&self) -> bool {
        self.text.is_empty() && self.children.is_empty()
    }

    pub fn is_true(&self) -> bool {
        self.scalar == true
    }

    /// A scalar that is not blank.
    pub fn filled(&self) -> Option<&str> {
        Some(&*self.text).filter(|text| !text.is_empty())
    }

    /// An object's kind, if its API group is this one.
    pub fn kind_in(&self, group: &str) -> Option<&str> {
        let (found, _) = self.get("apiVersion").text.split_once('/')?;
        self.get("kind").filled().filter(|_kind| found == group)
    }

    /// An object's name.
    pub fn name(&self) -> &str {
        &self.at(&["metadata", "name"]).text
    }

    /// What to underline for it.
    pub fn focus(&self) -> Span {
        match self.children.first() {
            _ if self.is_scalar() && !self.span.is_empty() => self.span,
            _ if !self.key_span.is_empty() => self.key_span,
            Some(first) if !first.key_span.is_empty() => first.key_span,
            _ => self.span,
        }
    }

    pub fn json(&self) -> Value {
        match self.value_type {
            Type::Map => Value::Object(self.children.iter().map(|entry| (entry.key.clone(), entry.json())).collect()),
            Type::List => self.children.iter().map(Self::json).collect(),
            _ => self.scalar.clone(),
        }
    }

    /// From here down to the innermost value whose key or text holds all of `span`.
    pub fn chain_to(&self, span: Span) -> Vec<&Self> {
        let holds = |it: &&Self| {
            let start = if it.key_span.is_empty() { it.span.start() } else { it.key_span.start() };
            start <= span.start() && span.end() <= it.span.end().max(it.key_span.end())
        };
        std::iter::successors(Some(self), |outer| outer.children.iter().find(holds)).collect()
    }

    /// Follows the steps of a chain from another document, as far as this one has them. Also gives how many it lacks.
    pub fn follow(&self, way: &[&Self]) -> (&Self, usize) {
        let mut at = self;
        for (taken, pair) in way.windows(2).enumerate() {
            let (outer, next) = (pair[0], pair[1]);
            match if outer.value_type == Type::List { at.item_like(outer, next) } else { at.entry(&next.key) } {
                Some(inner) => at = inner,
                None => return (at, way.len() - 1 - taken),
            }
        }
        (at, 0)
    }

    /// Lists are merged by a key of their items, and a patch may put its own first.
    fn item_like(&self, list: &Self, item: &Self) -> Option<&Self> {
        let merge_key = ["mountPath", "name", "containerPort"].into_iter().find(|key| item.get(key).filled().is_some());
        let is_same = |it: &&Self| match merge_key {
            Some(key) => it.get(key).text == item.get(key).text,
            None => it.text == item.text && (item.is_scalar() || it.json() == item.json()),
        };
        let at_same_position = self.items().get(list.items().iter().position(|it| std::ptr::eq(it, item))?);
        let found = at_same_position.filter(is_same).or_else(|| self.items().iter().find(is_same));
        if self.items().len() == list.items().len() { found.or(at_same_position) } else { found }
    }

    /// Hands `visit` the chain from here to each value, outer ones first.
    pub fn walk<'o>(&'o self, visit: &mut dyn FnMut(&[&'o Self])) {
        self.walk_below(&mut Vec::new(), visit);
    }

    fn walk_below<'o>(&'o self, chain: &mut Vec<&'o Self>, visit: &mut dyn FnMut(&[&'o Self])) {
        chain.push(self);
        visit(chain);
        self.children.iter().for_each(|child| child.walk_below(chain, visit));
        chain.pop();
    }
}

/// Where each line of a literal block starts, in its value and in the file. Other styles do not keep their lines.
fn block_lines(value: &str, span: Span, file: &str) -> Option<Vec<(usize, usize)>> {
    let written = span.of(file);
    let header = if written.starts_with('|') { written.find('\n')? + 1 } else { 0 };
    let (mut in_text, mut in_file, mut starts) = (0, span.start() + header, Vec::new());
    let mut written_lines = written[header..].split_inclusive('\n');
    for line in value.split_inclusive('\n') {
        let written_line = written_lines.next().unwrap_or_default();
        let indent = written_line.trim_end_matches(['\r', '\n']).strip_suffix(line.trim_end_matches('\n'))?;
        starts.push((in_text, in_file + indent.len()));
        in_text += line.len();
        in_file += written_line.len();
    }
    Some(starts)
}
