//! `willrun check`

use std::io::Write;

use clap::{Args, ValueEnum};
use willrun::engine::Fixes;
use willrun::project::{self, Project};
use willrun::{CheckOptions, Engine, Report, Severity};

use crate::arguments::Inputs;
use crate::failure::Failure;
use crate::{Verdict, fix, inputs, output, parallel};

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
    /// Pass over named files that are not Kubernetes, as in a folder
    #[arg(long)]
    skip_other_yaml: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
    Github,
    Junit,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum FailOn {
    Error,
    Warning,
}

impl FailOn {
    fn severity(self) -> Severity {
        if self == Self::Error { Severity::Error } else { Severity::Warning }
    }
}

pub fn run(arguments: &Arguments, out: &mut dyn Write) -> Result<Verdict, Failure> {
    let mut projects = inputs::load(&arguments.inputs, arguments.skip_other_yaml)?;
    let options = CheckOptions { user: arguments.user.as_deref(), ..CheckOptions::default() };
    let is_fixing = arguments.fix || arguments.unsafe_fixes || arguments.diff;
    if is_fixing {
        let which = if arguments.unsafe_fixes { Fixes::All } else { Fixes::Safe };
        let diff: Option<&mut dyn Write> = if arguments.diff { Some(out) } else { None };
        fix::fix_all(&mut projects, &options, which, &project::RuleFilter::default(), diff)?;
    }
    let mut report = Report::default();
    projects.iter().for_each(|(project, engine)| report.absorb(check(project, engine, &options)));
    let piped = projects.iter().flat_map(|(project, _)| &project.files).find(|file| file.is_standard_input());
    match piped {
        _ if arguments.diff => {}
        // As a filter it gives back the text, byte for byte, and so the findings go aside.
        Some(file) if is_fixing => {
            std::io::stdout().write_all(&file.bytes)?;
            print(&report, &projects, arguments, &mut anstream::stderr())?;
        }
        _ => print(&report, &projects, arguments, out)?,
    }
    let has_failed = report.diagnostics.iter().any(|finding| finding.severity >= arguments.fail_on.severity());
    Ok(if has_failed { Verdict::Failed } else { Verdict::Passed })
}

/// As `Engine::check`, on every core.
fn check(project: &Project, engine: &Engine, options: &CheckOptions<'_>) -> Report {
    let sources = project::sources(&project.files);
    let (batch, mut report) = (engine.batch(&sources, options), engine.cluster_report(&sources));
    for of_file in parallel::map(sources.len(), |index| engine.check_file(&sources[index], index, &batch)) {
        report.absorb(of_file);
    }
    report
}

fn print(
    report: &Report,
    projects: &[(Project, Engine)],
    arguments: &Arguments,
    out: &mut dyn Write,
) -> std::io::Result<()> {
    let checked = projects.iter().flat_map(|(project, _)| &project.files);
    match arguments.format {
        Format::Text => output::findings::print(
            report,
            checked.chain(projects.iter().flat_map(|(project, _)| &project.cluster)),
            out,
        ),
        Format::Json => output::json(report, out),
        Format::Sarif => output::json(&output::sarif::log(report), out),
        Format::Github => output::github::print(report, out),
        Format::Junit => {
            output::junit::print(report, checked.map(|file| &*file.name), arguments.fail_on.severity(), out)
        }
    }
}
