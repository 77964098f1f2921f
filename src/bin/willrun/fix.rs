//! `check --fix` and `check --diff`.

use std::io::{self, Write};
use std::path::Path;

use similar::TextDiff;
use willrun::diagnostic::words::printable;
use willrun::engine::{Fixed, Fixes};
use willrun::project::{self, File, Project, RuleFilter};
use willrun::{CheckOptions, Engine, document};

use crate::failure::Failure;
use crate::parallel;

/// For each of the project's files, what it becomes if there is anything to fix.
pub fn fix_files(
    project: &Project,
    engine: &Engine,
    options: &CheckOptions<'_>,
    which: Fixes,
    rules: &RuleFilter,
) -> Vec<Option<Fixed>> {
    let sources = project::sources(&project.files);
    let batch = engine.batch(&sources, options);
    parallel::map(sources.len(), |index| engine.fix_selected(&sources[index], index, &batch, which, rules))
}

/// A unified diff that `patch -p1` takes, for a file in UTF-8.
pub fn print_diff(file: &File, fixed: &Fixed, out: &mut dyn Write) -> io::Result<()> {
    let text = |bytes| document::decode(bytes).map(|text| text.content).unwrap_or_default();
    let (old, new, name) = (text(&file.bytes), text(&fixed.bytes), printable(&file.name));
    TextDiff::from_lines(&*old, &*new).unified_diff().header(&format!("a/{name}"), &format!("b/{name}")).to_writer(out)
}

/// Replaces the file in one step, so that a crash or a full disk leaves it whole.
pub fn write(path: &Path, old: &[u8], new: &[u8]) -> Result<(), Failure> {
    let replace = || {
        // A link stays a link.
        let target = path.canonicalize()?;
        let permissions = target.metadata()?.permissions();
        if permissions.readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        let mut temporary = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
        temporary.write_all(new)?;
        temporary.as_file().set_permissions(permissions)?;
        temporary.as_file().sync_all()?;
        if std::fs::read(&target)? != old {
            return Err(io::Error::other("it changed while it was being checked"));
        }
        temporary.persist(&target).map(drop).map_err(|failure| failure.error)
    };
    replace().map_err(|error| Failure::on_file("write", path, &error))
}
