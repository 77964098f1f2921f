//! Named parts of a job that refer to each other: tasks, roles, cliques.

use std::collections::BTreeMap;

use super::k8s::server::Server;
use crate::diagnostic::words::{closest, or_list, quote};
use crate::document::{Lookup, Node};

/// A part's name, and those that it waits for: where each is named, and its name.
pub(super) type Waiting<'a> = (&'a str, Vec<(Node<'a>, &'a str)>);

/// For a part with a `name`, and a list of those that it waits for.
pub(super) fn waiting<'a>(part: Node<'a>, awaited: Option<Node<'a>>) -> Waiting<'a> {
    (part.get("name").str().unwrap_or_default(), awaited.items().map(|name| (name, name.text())).collect())
}

/// `name`, which is written at `node`, is none of `known`.
pub(super) fn refuse_unknown(
    node: Node,
    noun: &str,
    name: &str,
    known: &mut dyn Iterator<Item = &str>,
    server: &mut Server,
) {
    let known: Vec<_> = known.take(32).collect();
    let help = match closest(name, known.iter().copied()) {
        Some(meant) => format!("Did you mean {}?", quote(meant)),
        None if known.is_empty() => format!("Add the {noun}"),
        None => format!("Add the {noun}, or name one of {}", or_list(known.iter().map(|name| quote(name)))),
    };
    server.refuse(node, format_args!("There is no {noun} {}", quote(name))).help(help);
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotYet,
    UnderWay,
    Done,
}

/// Refuses a dependency on a part that does not exist, and one that closes a cycle.
pub(super) fn check_dependencies(parts: &[Waiting], noun: &str, server: &mut Server) {
    let positions: BTreeMap<_, _> = parts.iter().enumerate().map(|(position, &(name, _))| (name, position)).collect();
    let mut visits = vec![Visit::NotYet; parts.len()];
    // Depth first, with a stack of our own, since a chain may be as long as the file.
    for start in 0..parts.len() {
        let mut stack = Vec::from_iter((visits[start] == Visit::NotYet).then(|| (start, parts[start].1.iter())));
        while let Some((position, remaining)) = stack.last_mut() {
            visits[*position] = Visit::UnderWay;
            let Some(&(node, name)) = remaining.next() else {
                visits[*position] = Visit::Done;
                stack.pop();
                continue;
            };
            match positions.get(name).map(|&next| (next, visits[next])) {
                Some((next, Visit::NotYet)) => stack.push((next, parts[next].1.iter())),
                Some((_, Visit::UnderWay)) => {
                    let (part, name) = (quote(parts[*position].0), quote(name));
                    server
                        .refuse(node, format_args!("The {noun} {part} waits for {name}, which in the end waits for it"))
                        .help("Remove one dependency of the cycle");
                }
                Some((_, Visit::Done)) => {}
                None => refuse_unknown(node, noun, name, &mut parts.iter().map(|&(name, _)| name), server),
            }
        }
    }
}
