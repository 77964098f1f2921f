//! AppWrapper's webhook.

mod component;
mod pod_sets;

use super::k8s::server::Server;
use super::{Context, Reporter};
use crate::kube::Kind;

pub(super) static RULES: &[&super::Rule] = &[&component::RULE, &pod_sets::RULE];

const KINDS: &[Kind] = &[Kind::AppWrapper];

fn webhook<'s, 't>(cx: &'s Context<'s>, report: &'s mut Reporter<'t>) -> Server<'s, 't> {
    Server::of_operator("AppWrapper's webhook refuses it", cx, report)
}
