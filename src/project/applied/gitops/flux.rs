//! Flux's Kustomization and HelmRelease.

use serde_json::json;

use super::{Repository, Subject};
use crate::project::applied::Outline;
use crate::project::applied::helm::{Layer, Release};
use crate::project::applied::kustomize::{Overlay, Variables};

/// The fields of a Flux Kustomization that a kustomization has too.
const OVERRIDES: [&str; 6] = ["namePrefix", "nameSuffix", "images", "patches", "patchesJson6902", "components"];

/// The names of the GitRepositories with another address than ours, where none of that name has ours.
pub(super) fn foreign_sources<'s>(repository: &Repository<'_>, all: impl Iterator<Item = Subject<'s>>) -> Vec<String> {
    let sources = all.filter(|it| it.root.kind_in("source.toolkit.fluxcd.io") == Some("GitRepository"));
    let (ours, others): (Vec<_>, Vec<_>) =
        sources.partition(|it| repository.may_be_at(&it.root.at(&["spec", "url"]).text));
    let is_ours = |name: &&str| ours.iter().any(|it| it.root.name() == *name);
    others.iter().map(|it| it.root.name()).filter(|name| !is_ours(name)).map(str::to_owned).collect()
}

fn is_local(repository: &Repository<'_>, source: &Outline) -> bool {
    source.get("kind").text == "GitRepository" && !repository.foreign_sources.contains(&source.get("name").text)
}

pub(super) fn overlay(repository: &Repository<'_>, subject: Subject<'_>) -> Option<Overlay> {
    let spec = subject.root.get("spec");
    if subject.root.kind_in("kustomize.toolkit.fluxcd.io")? != "Kustomization"
        || !is_local(repository, spec.get("sourceRef"))
    {
        return None;
    }
    let folder = repository.find(subject, spec.get("path").filled()?)?;
    let substitute = spec.at(&["postBuild", "substitute"]);
    let mut fields: Vec<_> = OVERRIDES.iter().filter_map(|key| spec.entry(key)).cloned().collect();
    fields.extend(spec.entry("targetNamespace").map(|namespace| namespace.with_key("namespace")));
    let metadata = spec.get("commonMetadata");
    fields.extend(
        metadata.entry("labels").map(|labels| labels.made_into("labels", &json!([{ "pairs": labels.json() }]))),
    );
    fields.extend(metadata.entry("annotations").map(|annotations| annotations.with_key("commonAnnotations")));
    fields.extend((!substitute.is_blank()).then(|| substitute.clone()));
    let mut overlay = repository.overlay(subject, &folder, fields)?;
    if !substitute.is_blank() {
        let values = substitute.entries().iter().map(|entry| (entry.key.clone(), entry.text.clone())).collect();
        overlay.variables = Some(Variables { values, are_all: spec.at(&["postBuild", "substituteFrom"]).is_blank() });
    }
    Some(overlay)
}

pub(super) fn release(repository: &Repository<'_>, subject: Subject<'_>) -> Option<Release> {
    let spec = subject.root.get("spec");
    let source = spec.at(&["chart", "spec"]);
    if subject.root.kind_in("helm.toolkit.fluxcd.io")? != "HelmRelease"
        || !is_local(repository, source.get("sourceRef"))
    {
        return None;
    }
    let folder = repository.find(subject, source.get("chart").filled()?)?;
    let mut release = repository.release(subject, &folder)?;
    let (name, target) = (subject.root.name(), spec.get("targetNamespace").filled());
    let composed = target.map_or_else(|| name.to_owned(), |namespace| format!("{namespace}-{name}"));
    release.name = Some(spec.get("releaseName").filled().map_or(composed, str::to_owned));
    release.namespace = target.or(subject.root.at(&["metadata", "namespace"]).filled()).map(str::to_owned);
    for path in source.entry("valuesFile").into_iter().chain(source.get("valuesFiles").items()) {
        match repository.file(subject, &path.text) {
            Some(file) => release.layers.push(Layer::file(file)),
            None if source.get("ignoreMissingValuesFiles").is_true() => {}
            None => release.lacks(subject.input, path),
        }
    }
    release.has_own_defaults = !release.layers.is_empty();
    release.layers.extend(spec.entry("values").map(|values| Layer::inline(subject.input, values)));
    spec.get("valuesFrom").items().iter().for_each(|from| release.lacks(subject.input, from.get("name")));
    if let Some(renderers) = spec.entry("postRenderers").filter(|renderers| !renderers.is_blank()) {
        release.lacks(subject.input, renderers);
    }
    Some(release)
}
