//! The releases of a chart that its own folder, the config and the command line name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::helm::{Chart, Layer, Release};
use super::survey::Charts;
use super::{Input, Outline, Tree, Trust};
use crate::diagnostic::Span;
use crate::diagnostic::words::{and_list, quote};
use crate::document::Unreadable;
use crate::policy::Config;
use crate::project::host::folder_of;
use crate::project::{File, SetupError, Unusable};

/// With its defaults, then with each file of values that lies with it.
pub(super) fn examples(tree: &Tree<'_>, chart: &Arc<Chart>) -> Vec<Release> {
    let (folder, name) = (chart.file().folder(), tree.name(chart.file().folder()));
    let stem = |name: &str| name.strip_suffix(".yaml").or_else(|| name.strip_suffix(".yml")).map(str::to_owned);
    let defaults = &chart.parts[0].defaults;
    let holds_values = |name: &String| {
        let Some(stem) = stem(name).filter(|stem| names_values(stem)) else { return false };
        let Some(file) = tree.file(folder, Path::new(name)) else { return false };
        let (root, defaults) = (file.root(), defaults.as_ref().map_or(Outline::absent(), |it| it.root()));
        let is_manifest = ["apiVersion", "kind", "metadata"].iter().all(|key| root.entry(key).is_some());
        // `redis-values.yaml` may be for another chart.
        let is_foreign = !stem.starts_with("values") && has_other_shape(root, defaults);
        !is_manifest && !is_foreign && root.entry("sops").is_none()
    };
    let beside = tree.names_in(folder).into_iter().filter(holds_values);
    let for_ci = tree
        .names_in(&folder.join("ci"))
        .into_iter()
        .filter(|name| stem(name).is_some_and(|it| it.ends_with("-values")));
    let with_values = |path: String| {
        let mut release = Release::of(chart, format!("{name} with {path}"), Trust::Example);
        release.layers.push(Layer::file(tree.file(folder, Path::new(&path))?));
        Some(release)
    };
    let others = beside.chain(for_ci.map(|name| format!("ci/{name}"))).filter_map(with_values);
    std::iter::once(Release::of(chart, format!("{name} with its defaults"), Trust::Example)).chain(others).collect()
}

/// As `values-prod`, `gpu-values` and `values.east` do.
fn names_values(stem: &str) -> bool {
    let has = |word| stem.split(['-', '_', '.']).any(|part| part == word);
    stem != "values" && has("values") && !has("schema")
}

/// One has a map or a list where the other has a single value.
fn has_other_shape(values: &Outline, defaults: &Outline) -> bool {
    values.entries().iter().any(|entry| {
        let default = defaults.get(&entry.key);
        !entry.is_blank() && !default.is_blank() && entry.is_scalar() != default.is_scalar()
    })
}

/// The release that `--values` and `--set` describe.
pub(super) fn chosen(
    tree: &Tree<'_>,
    chart: &Arc<Chart>,
    values: &[PathBuf],
    set: &[String],
) -> Result<Release, SetupError> {
    let read = |path: &PathBuf| tree.named_file(path).ok_or_else(|| SetupError::cannot_read(path, "no such file"));
    let files = values.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    // The values of `--set` are left out, as one may be a secret.
    let names = files.iter().map(|file| file.name.clone()).chain((!set.is_empty()).then(|| "--set".to_owned()));
    let label = format!("{} with {}", tree.name(chart.file().folder()), and_list(names));
    let mut release = Release::of(chart, label, Trust::Release);
    release.layers.extend(files.into_iter().map(Layer::file));
    for assignments in set {
        let assigned = assignments.split(',').filter_map(|assignment| assignment.split_once('='));
        // The argument goes with the first of its assignments.
        let mut argument = Some(format!("--set={assignments}"));
        let layer = |(name, value)| Layer::parameter(None, name, &Outline::string(value), argument.take());
        release.layers.extend(assigned.map(layer));
        if argument.is_some() {
            return Err(SetupError::new(format!("--set takes KEY=VALUE, and {} has no `=`", quote(assignments))));
        }
    }
    Ok(release)
}

/// The config's `helm` list. A path that leads nowhere stops the run, as any mistake in the config does.
pub(super) fn configured(
    tree: &Tree<'_>,
    charts: &Charts,
    file: &File,
    config: &Config,
) -> Result<Vec<Release>, SetupError> {
    let resolve = |written: &str| tree.tools.resolve(folder_of(&file.path), written);
    let missing = |(path, span): &(String, Span), what: &str| {
        let fault = Unreadable { span: *span, message: format!("{} is not {what}", quote(path)) };
        Unusable::Value(fault)
            .locate(&file.source(), Input::new(PathBuf::new(), String::new(), (&*file.bytes).into()).text())
    };
    let mut releases = Vec::new();
    for entry in &config.helm {
        let chart = tree.folder(&resolve(&entry.chart.0)).and_then(|folder| charts.at(tree, &folder));
        let chart = chart.ok_or_else(|| missing(&entry.chart, "a folder with a Chart.yaml"))?;
        let read = |path: &(String, Span)| tree.named_file(&resolve(&path.0)).ok_or_else(|| missing(path, "a file"));
        let files = entry.values.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        let with = if files.is_empty() { "its defaults".to_owned() } else { and_list(files.iter().map(|it| &it.name)) };
        let mut release =
            Release::of(&chart, format!("{} with {with}", tree.name(chart.file().folder())), Trust::Release);
        (release.name, release.namespace) = (entry.name.clone(), entry.namespace.clone());
        release.layers.extend(files.into_iter().map(Layer::file));
        releases.push(release);
    }
    Ok(releases)
}
