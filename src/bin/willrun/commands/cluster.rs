//! `willrun cluster`

use std::io::Write;

use crate::Verdict;
use crate::failure::Failure;

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_arguments: &Arguments, _out: &mut dyn Write) -> Result<Verdict, Failure> {
    Err(Failure::Input("not built yet".to_owned()))
}
