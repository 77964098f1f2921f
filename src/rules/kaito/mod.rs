//! What KAITO's webhook demands of a Workspace.

mod inference;
mod preset;
mod tuning;
mod workspace;

use crate::kube::Kind;

pub(super) static RULES: &[&super::Rule] = &[&workspace::RULE, &inference::RULE, &tuning::RULE, &preset::RULE];

const KINDS: &[Kind] = &[Kind::KaitoWorkspace];
const REFUSED: &str = "KAITO's webhook refuses it";
const PRESET_PODS: &str = "the pods of KAITO's presets: its operator builds and sizes them itself";
