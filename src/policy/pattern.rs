//! Names and paths with wildcards.

use regex_lite::Regex;

use super::reading::string;
use crate::document::{Node, Unreadable};

#[derive(Clone, Debug)]
pub struct Pattern(Regex);

impl Pattern {
    /// `*` stands for any text.
    pub(super) fn of_name(node: Node<'_>) -> Result<Self, Unreadable> {
        let parts: Vec<_> = string(node)?.split('*').map(regex_lite::escape).collect();
        Self::compile(node, &format!("(?s)^{}$", parts.join(".*")))
    }

    /// As in `.gitignore`: `*` stays within a folder and `**` does not, a folder stands for all that is in it, and a
    /// pattern with no inner `/` matches at any depth.
    pub(super) fn of_path(node: Node<'_>) -> Result<Self, Unreadable> {
        let text = string(node)?;
        let path = text.trim_end_matches('/');
        let start = if path.contains('/') { "^" } else { "(^|/)" };
        let translate = |segment: &str| match segment {
            "**" => "(.*/)?".to_owned(),
            _ => regex_lite::escape(segment).replace(r"\*", "[^/]*").replace(r"\?", "[^/]") + "/",
        };
        let segments: String = path.split('/').filter(|segment| !matches!(*segment, "" | ".")).map(translate).collect();
        Self::compile(node, &format!("{start}{segments}"))
    }

    pub(super) fn matches_name(&self, name: &str) -> bool {
        self.0.is_match(name)
    }

    pub(super) fn matches_path(&self, path: &str) -> bool {
        self.0.is_match(&format!("{}/", path.replace('\\', "/").trim_start_matches("./")))
    }

    fn compile(node: Node<'_>, expression: &str) -> Result<Self, Unreadable> {
        Regex::new(expression).map(Self).map_err(|_| Unreadable::at(node, "this pattern is too long"))
    }
}
