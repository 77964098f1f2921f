pub(super) mod process;

pub(super) static RULES: &[&super::Rule] = &[];
