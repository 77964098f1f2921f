//! `willrun check`

use std::io::Write;

use clap::{Args, ValueEnum};
use willrun::{CheckOptions, Report};

use crate::arguments::{Format, Inputs};
use crate::failure::Failure;
use crate::{Verdict, files, output, project};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    /// Who submits the jobs, for namespaces that isolate users
    #[arg(long = "as", value_name = "USER")]
    user: Option<String>,
    /// How to print the findings
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// The least severity that gives exit status 1
    #[arg(long, value_enum, value_name = "SEVERITY", default_value = "error")]
    fail_on: FailOn,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum FailOn {
    Error,
    Warning,
}

pub fn run(arguments: &Arguments, out: &mut dyn Write) -> Result<Verdict, Failure> {
    let projects = project::load(&arguments.inputs)?;
    let options = CheckOptions { user: arguments.user.as_deref(), ..CheckOptions::default() };
    let mut report = Report::default();
    for project in &projects {
        report.absorb(project.engine.check(&files::sources(&project.files), &options));
    }
    match arguments.format {
        Format::Json => output::json(&report, out)?,
        Format::Text => {
            let files = projects.iter().flat_map(|project| project.files.iter().chain(&project.cluster_files));
            output::findings::print(&report, files, out)?;
        }
    }
    let failing =
        report.summary.errors + if arguments.fail_on == FailOn::Warning { report.summary.warnings } else { 0 };
    Ok(if failing == 0 { Verdict::Passed } else { Verdict::Failed })
}
