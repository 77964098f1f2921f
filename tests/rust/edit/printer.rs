//! Random trees, written in the many ways that people write YAML.

use fastrand::Rng;
use serde_json::{Value, json};

const PLAIN: [&str; 6] = ["word", "two words", "é😀", "a/b:1", "32Gi", "--x"];
const AWKWARD: [&str; 22] = [
    "",
    "yes",
    "null",
    "010",
    "1.5",
    "a: b",
    "a #b",
    "- a",
    "-",
    "[a]",
    "{a}",
    "a,b",
    "it's",
    "\"",
    "a\nb\n",
    "\t",
    "*a",
    "&a",
    "? a",
    "---",
    "<<",
    "\u{2028}\\",
];

pub fn string(rng: &mut Rng) -> &'static str {
    if rng.bool() { rng.choice(PLAIN) } else { rng.choice(AWKWARD) }.unwrap()
}

pub fn map(rng: &mut Rng, depth: usize, least: usize) -> Value {
    (0..rng.usize(least..4)).map(|_| (string(rng), tree(rng, depth))).collect()
}

pub fn tree(rng: &mut Rng, depth: usize) -> Value {
    match rng.usize(..if depth == 0 { 5 } else { 12 }) {
        0 => Value::Null,
        1 => json!(rng.i64(-9..99)),
        2 => json!(rng.bool()),
        3 | 4 => json!(string(rng)),
        5..=7 => (0..rng.usize(..4)).map(|_| tree(rng, depth - 1)).collect(),
        _ => map(rng, depth - 1, 0),
    }
}

/// Every comment is `#c` and a number of its own.
pub fn print(rng: &mut Rng, root: &Value) -> String {
    print_with(rng, root, false, None)
}

/// With block scalars of each sort too. Anchors go on values, and a value that comes again may be an alias.
pub fn print_in_every_style(rng: &mut Rng, root: &Value, has_anchors: bool) -> String {
    print_with(rng, root, true, has_anchors.then(Vec::new))
}

fn print_with(rng: &mut Rng, root: &Value, folds: bool, anchors: Option<Vec<Value>>) -> String {
    let (step, style) = (rng.usize(2..5), rng.usize(..8));
    let mut printer = Printer { rng, step, comments: 0, folds, anchors };
    let text = match style {
        0 => root.to_string(),
        1 => format!("{root:#}"),
        2 => printer.flow(root, 0),
        _ => printer.block(root, 0) + "\n",
    };
    if rng.usize(..4) == 0 { text.replace('\n', "\r\n") } else { text }
}

struct Printer<'r> {
    rng: &'r mut Rng,
    step: usize,
    comments: usize,
    folds: bool,
    anchors: Option<Vec<Value>>,
}

fn children(value: &Value) -> Vec<(Option<&str>, &Value)> {
    let entries = value.as_object().into_iter().flatten().map(|(key, value)| (Some(key.as_str()), value));
    entries.chain(value.as_array().into_iter().flatten().map(|item| (None, item))).collect()
}

impl Printer<'_> {
    fn comment(&mut self, lead: &str) -> String {
        self.comments += 1;
        if self.rng.usize(..4) == 0 { format!("{lead}#c{}: - [x, \"", self.comments) } else { String::new() }
    }

    fn line_break(&mut self, column: usize) -> String {
        let new_line = format!("\n{}", " ".repeat(column));
        let blank = if self.rng.usize(..8) == 0 { "\n" } else { "" };
        format!("{blank}{}{new_line}", self.comment(&new_line))
    }

    fn string(&mut self, text: &str) -> String {
        match self.rng.usize(..4) {
            0 if !text.contains(['\n', '\t', '\u{2028}']) => format!("'{}'", text.replace('\'', "''")),
            1.. if PLAIN.contains(&text) => text.to_owned(),
            _ => json!(text).to_string().replace('\u{2028}', "\\u2028"),
        }
    }

    /// Begins at `column`, with its first line already indented.
    fn block(&mut self, collection: &Value, column: usize) -> String {
        let mut text = String::new();
        for (key, child) in children(collection) {
            if !text.is_empty() {
                text += &self.line_break(column);
            }
            text += &key.map_or("-".to_owned(), |key| self.string(key) + ":");
            let is_block = !children(child).is_empty() && self.rng.usize(..4) > 0;
            if key.is_some()
                && let Some(anchors) = &mut self.anchors
            {
                if let Some(number) = anchors.iter().position(|anchored| anchored == child) {
                    text += &format!(" *a{number}");
                    continue;
                }
                if self.rng.usize(..4) == 0 {
                    text += &format!(" &a{}", anchors.len());
                    anchors.push(child.clone());
                }
            }
            text += &match child {
                _ if is_block && key.is_none() && self.rng.usize(..4) > 0 => {
                    format!(" {}", self.block(child, column + 2))
                }
                _ if is_block => {
                    let is_flush = key.is_some() && child.is_array() && self.rng.bool();
                    let inner = if is_flush { column } else { column + self.step };
                    self.comment(" ") + &self.line_break(inner) + &self.block(child, inner)
                }
                Value::Null if self.rng.bool() => self.comment(" "),
                Value::String(text) if text == "a\nb\n" => {
                    let indent = " ".repeat(column + self.step);
                    format!(" |{}\n{indent}a\n{indent}b", self.comment(" "))
                }
                Value::String(text) if self.folds && self.rng.usize(..3) == 0 => {
                    let (style, step) = (self.rng.choice(["|", ">"]).unwrap(), self.step);
                    let header = if self.rng.bool() { format!("{style}-") } else { format!("{style}{step}-") };
                    format!(" {header}{}\n{}{text}", self.comment(" "), " ".repeat(column + step))
                }
                _ => format!(" {}{}", self.flow(child, column), self.comment(" ")),
            };
        }
        text
    }

    fn flow(&mut self, value: &Value, column: usize) -> String {
        let (open, close) = match value {
            Value::Array(_) => ("[", "]"),
            Value::Object(_) => ("{", "}"),
            Value::String(text) => return self.string(text),
            scalar => return scalar.to_string(),
        };
        let (children, has_lines, inner) = (children(value), self.rng.usize(..3) == 0, column + self.step);
        let mut text = open.to_owned();
        for (index, &(key, child)) in children.iter().enumerate() {
            text +=
                &if has_lines { self.comment(" ") + &self.line_break(inner) } else { " ".repeat(self.rng.usize(..2)) };
            text += &key.map_or(String::new(), |key| self.string(key) + ": ");
            text += &self.flow(child, inner);
            text += if index + 1 < children.len() || self.rng.usize(..5) == 0 { "," } else { "" };
        }
        if has_lines {
            text += &(self.comment(" ") + &self.line_break(inner));
        }
        text + close
    }
}
