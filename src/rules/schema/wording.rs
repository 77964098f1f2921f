//! The phrases that findings about a schema share.

use crate::diagnostic::words::quote;
use crate::document::{self, Lookup, Node};
use crate::kube::Kind;
use crate::schema::{Fault, Reader, current_version};

/// "`image`", "an item of `args`"
pub fn subject(fault: &Fault) -> String {
    match fault.key {
        "" => "the object".to_owned(),
        key if key == fault.node.key() => quote(key),
        key => format!("an item of {}", quote(key)),
    }
}

/// What comes after "so".
pub fn outcome(fault: &Fault) -> &'static str {
    match fault.reader {
        Reader::BuiltIn | Reader::Definition => "the API server refuses the object",
        Reader::Operator => "the operator cannot read the object",
        Reader::Eksctl => "eksctl refuses the file",
    }
}

pub fn api_version(group: &str, version: &str) -> String {
    if group.is_empty() { version.to_owned() } else { format!("{group}/{version}") }
}

pub fn current_api_version(kind: Kind) -> String {
    api_version(kind.group(), current_version(kind).unwrap_or_default())
}

/// `text` as a string to write in place of `node`: in quotes if that has them, or if it needs them.
pub fn as_string(text: &str, node: Node, source: &str) -> String {
    let mut is_plain = false;
    if !node.span().of(source).starts_with(['"', '\'']) && !text.contains([',', '[', ']', '{', '}']) {
        document::read(text, |read| is_plain = read.root.str() == Some(text));
    }
    if is_plain { text.to_owned() } else { serde_json::json!(text).to_string() }
}
