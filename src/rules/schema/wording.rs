//! The phrases that findings about a schema share.

use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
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

/// `text` as a string to write in place of `node`: in quotes if that has them, or if it might read as another type.
pub fn as_string(text: &str, node: Node, source: &str) -> String {
    let was_quoted = node.span().of(source).starts_with(['"', '\'']) || node.str().is_none();
    let is_plain = text.len() > "false".len() || text.contains(['i', 'G', 'M', 'm', '/', 'v']);
    let is_word = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"./-".contains(&byte));
    let has_letter_last = text.ends_with(|c: char| c.is_ascii_alphabetic()) || text.starts_with(char::is_alphabetic);
    if !was_quoted && is_plain && is_word && has_letter_last {
        text.to_owned()
    } else {
        serde_json::json!(text).to_string()
    }
}
