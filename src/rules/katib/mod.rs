//! Katib's webhook. Its CRD checks nothing.

mod experiment;
mod parameter;
mod trial_parameter;
mod trial_template;

use super::k8s::server::Server;
use super::{Context, Reporter};
use crate::kube::Kind;

pub(super) static RULES: &[&super::Rule] =
    &[&experiment::RULE, &parameter::RULE, &trial_template::RULE, &trial_parameter::RULE];

const KINDS: &[Kind] = &[Kind::Experiment];

fn webhook<'s, 't>(cx: &'s Context<'s>, report: &'s mut Reporter<'t>) -> Server<'s, 't> {
    Server::of_operator("Katib's webhook refuses it", cx, report)
}
