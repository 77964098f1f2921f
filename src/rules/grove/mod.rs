//! Grove's webhook.

mod clique;
mod name;
mod replicas;

use super::k8s::server::Server;
use super::{Context, Reporter};
use crate::kube::Kind;

pub(super) static RULES: &[&super::Rule] = &[&name::RULE, &replicas::RULE, &clique::RULE];

const KINDS: &[Kind] = &[Kind::PodCliqueSet];

fn webhook<'s, 't>(cx: &'s Context<'s>, report: &'s mut Reporter<'t>) -> Server<'s, 't> {
    Server::of_operator("Grove's webhook refuses it", cx, report)
}
