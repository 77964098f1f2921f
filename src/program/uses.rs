//! The variables that a container sets or reads, by their whole names.
//!
//! This looks at the text as it is written, so it also sees into inline Python and `mpirun -x NAME=value`. What a
//! variable holds when a command runs is [`super::CommandLine::variable`].

use super::Process;
use crate::document::{Lookup, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access<'a> {
    /// With the value as it is written, up to the first blank in a script.
    Set(&'a str),
    Read,
    /// As in `${NAME:-0}`.
    ReadWithDefault,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct VariableUse<'a> {
    pub name: &'a str,
    pub node: Node<'a>,
    pub access: Access<'a>,
}

impl VariableUse<'_> {
    /// As `HF_MODEL_ID` has `MODEL`.
    pub fn has_part(self, part: &str) -> bool {
        self.name.split('_').any(|own| own == part)
    }

    pub fn is_set(self) -> bool {
        matches!(self.access, Access::Set(_))
    }
}

impl<'a> Process<'a> {
    /// Those of the command line, then those of `env`.
    pub(crate) fn variable_uses(&self) -> impl Iterator<Item = VariableUse<'a>> + use<'a> {
        let of_env = self.container.get("env").items().flat_map(|item| {
            let value = item.get("value");
            let access = Access::Set(value.map_or("", Node::text));
            let own = item.get("name").map(|node| VariableUse { name: node.text(), node, access });
            // A value is data, in which only a reference names a variable.
            let referring = value.filter(|value| value.text().contains('$'));
            own.into_iter().chain(referring.into_iter().flat_map(|value| uses_in(value, true)))
        });
        self.items().chain(self.entrypoint).flat_map(|node| uses_in(node, false)).chain(of_env)
    }
}

/// The lines of a script that are not comments.
pub(super) fn code_lines(script: &str) -> impl Iterator<Item = &str> {
    script.lines().filter(|line| !line.trim_start().starts_with('#'))
}

fn uses_in(node: Node<'_>, needs_dollar: bool) -> impl Iterator<Item = VariableUse<'_>> {
    let has_capital = node.text().bytes().any(|byte| byte.is_ascii_uppercase());
    let lines = code_lines(if has_capital { node.text() } else { "" });
    lines.flat_map(names).filter_map(move |(before, name, after)| {
        let is_reference = before.trim_end_matches(['{', '(']).ends_with('$');
        let access = match after.strip_prefix('=') {
            _ if is_reference && before.ends_with('{') && after.starts_with([':', '-']) => Access::ReadWithDefault,
            _ if is_reference => Access::Read,
            // It is data, or a part of a path.
            _ if needs_dollar || before.ends_with('/') || after.starts_with('/') => return None,
            Some(rest) => {
                // Values that rules ask about are short, and a long line must not be searched again for each name.
                let start = rest.split_at(rest.floor_char_boundary(100)).0.trim_start_matches(['"', '\'']);
                Access::Set(start.split([' ', ';', '"', '\'']).next().unwrap_or_default())
            }
            None => Access::Read,
        };
        Some(VariableUse { name, node, access })
    })
}

/// Each name that starts with a capital, with the text before and after it.
fn names(line: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    let is_in_name = |c: char| c == '_' || c.is_ascii_alphanumeric();
    let mut rest = line;
    let all = std::iter::from_fn(move || {
        let (before, from_name) = rest.split_at(rest.find(is_in_name)?);
        let name;
        (name, rest) = from_name.split_at(from_name.find(|c| !is_in_name(c)).unwrap_or(from_name.len()));
        Some((before, name, rest))
    });
    all.filter(|(_, name, _)| name.starts_with(|c: char| c.is_ascii_uppercase()))
}
