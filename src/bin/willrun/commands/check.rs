//! `willrun check`

use std::io::Write;

use clap::{Args, ValueEnum};
use willrun::diagnostic::words::count;
use willrun::engine::Fixes;
use willrun::{CheckOptions, Report};

use crate::arguments::{Format, Inputs};
use crate::failure::Failure;
use crate::project::{self, Project};
use crate::{Verdict, files, mend, output};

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
    /// Apply the fixes that keep the evident meaning, and report what is left
    #[arg(long)]
    fix: bool,
    /// Apply the other fixes too. Implies --fix, unless --diff is given
    #[arg(long)]
    unsafe_fixes: bool,
    /// Print what --fix would change, and write nothing
    #[arg(long, conflicts_with = "format")]
    diff: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum FailOn {
    Error,
    Warning,
}

pub fn run(arguments: &Arguments, out: &mut dyn Write) -> Result<Verdict, Failure> {
    let mut projects = project::load(&arguments.inputs)?;
    let options = CheckOptions { user: arguments.user.as_deref(), ..CheckOptions::default() };
    let is_mending = arguments.fix || arguments.unsafe_fixes || arguments.diff;
    if is_mending {
        mend_all(&mut projects, &options, arguments, out)?;
    }
    let mut report = Report::default();
    for project in &projects {
        report.absorb(project.engine.check(&files::sources(&project.files), &options));
    }
    let piped = projects.iter().flat_map(|project| &project.files).find(|file| file.path.is_none());
    match piped {
        _ if arguments.diff => {}
        // As a filter it gives back the text, byte for byte, and so the findings go aside.
        Some(file) if is_mending => {
            std::io::stdout().write_all(&file.bytes)?;
            print(&report, &projects, arguments.format, &mut anstream::stderr())?;
        }
        _ => print(&report, &projects, arguments.format, out)?,
    }
    let failing =
        report.summary.errors + if arguments.fail_on == FailOn::Warning { report.summary.warnings } else { 0 };
    Ok(if failing == 0 { Verdict::Passed } else { Verdict::Failed })
}

fn print(report: &Report, projects: &[Project], format: Format, out: &mut dyn Write) -> std::io::Result<()> {
    let files = projects.iter().flat_map(|project| project.files.iter().chain(&project.cluster_files));
    match format {
        Format::Json => output::json(report, out),
        Format::Text => output::findings::print(report, files, out),
    }
}

fn mend_all(
    projects: &mut [Project],
    options: &CheckOptions<'_>,
    arguments: &Arguments,
    out: &mut dyn Write,
) -> Result<(), Failure> {
    let which = if arguments.unsafe_fixes { Fixes::All } else { Fixes::Safe };
    let (mut findings, mut files) = (0, 0);
    for project in projects {
        let outcomes = mend::work_out(project, options, which);
        for (file, fixed) in project.files.iter_mut().zip(outcomes).filter_map(|(file, fixed)| Some((file, fixed?))) {
            (findings, files) = (findings + fixed.applied as u64, files + 1);
            if arguments.diff {
                mend::print_diff(file, &fixed, out)?;
                continue;
            }
            if let Some(path) = &file.path {
                mend::write(path, &file.bytes, &fixed.bytes)?;
            }
            file.bytes = fixed.bytes;
        }
    }
    let verb = if arguments.diff { "Would mend" } else { "Mended" };
    Ok(writeln!(std::io::stderr(), "{verb} {} in {}.", count(findings, "finding"), count(files, "file"))?)
}
