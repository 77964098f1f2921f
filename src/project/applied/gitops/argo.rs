//! Argo CD's Application.

use serde_json::{Value, json};

use super::{Repository, Subject};
use crate::project::applied::Outline;
use crate::project::applied::helm::{Layer, Release};
use crate::project::applied::kustomize::{Kustomization, Overlay, SERVER_SIDE_APPLY};

/// The fields of `spec.source.kustomize` that a kustomization has too.
const OVERRIDES: [&str; 8] =
    ["namespace", "namePrefix", "nameSuffix", "commonLabels", "commonAnnotations", "replicas", "patches", "components"];

/// Each source that is a folder of this repository, with that folder.
fn local_sources<'s>(repository: &Repository<'_>, subject: Subject<'s>) -> Vec<(&'s Outline, std::path::PathBuf)> {
    if subject.root.kind_in("argoproj.io") != Some("Application") {
        return Vec::new();
    }
    let is_ours = |source: &&Outline| {
        repository.may_be_at(&source.get("repoURL").text)
            && source.get("chart").is_blank()
            && source.entry("plugin").is_none()
    };
    let with_folder = |source: &'s Outline| Some((source, repository.find(subject, source.get("path").filled()?)?));
    sources(subject).iter().filter(is_ours).filter_map(with_folder).collect()
}

fn sources<'s>(subject: Subject<'s>) -> &'s [Outline] {
    match subject.root.at(&["spec", "sources"]).items() {
        [] => std::slice::from_ref(subject.root.at(&["spec", "source"])),
        several => several,
    }
}

pub(super) fn overlays(repository: &Repository<'_>, subject: Subject<'_>) -> Vec<Overlay> {
    let overlay = |(source, folder): (&Outline, std::path::PathBuf)| {
        let own = Kustomization::in_folder(repository.tree, &folder)?;
        let settings = source.get("kustomize");
        let mut fields: Vec<_> = OVERRIDES.iter().filter_map(|key| settings.entry(key)).cloned().collect();
        let entries =
            |list: &Outline| list.items().iter().map(|it| image(&it.text, own.spec().get("images"))).collect();
        fields.extend(settings.entry("images").map(|list| list.made_into("images", &entries(list))));
        let mut overlay = repository.overlay(subject, &folder, fields)?;
        overlay.namespace = subject.root.at(&["spec", "destination", "namespace"]).filled().map(str::to_owned);
        let options = subject.root.at(&["spec", "syncPolicy", "syncOptions"]).items();
        overlay.is_merged_on_apply = options.iter().any(|option| option.text == SERVER_SIDE_APPLY);
        Some(overlay)
    };
    local_sources(repository, subject).into_iter().filter_map(overlay).collect()
}

/// `[OLD=]NAME[:TAG][@DIGEST]`, as an entry of a kustomization's `images`. A `*` keeps what `own` has there.
fn image(written: &str, own: &Outline) -> Value {
    let (old, new) = written.split_once('=').map_or((None, written), |(old, new)| (Some(old), new));
    let (new, digest) = new.split_once('@').unwrap_or((new, ""));
    let (name, tag) = new.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((new, ""));
    let old = old.unwrap_or(name);
    let earlier = own.items().iter().find(|it| it.get("name").text == old).unwrap_or(Outline::absent());
    let mut entry = json!({"name": old});
    for (key, value) in [("newName", name), ("newTag", tag), ("digest", digest)] {
        entry[key] = if value == "*" { &earlier.get(key).text } else { value }.into();
    }
    entry
}

pub(super) fn releases(repository: &Repository<'_>, subject: Subject<'_>) -> Vec<Release> {
    let release = |(source, folder): (&Outline, std::path::PathBuf)| {
        let (mut release, helm) = (repository.release(subject, &folder)?, source.get("helm"));
        release.name = Some(helm.get("releaseName").filled().unwrap_or(subject.root.name()).to_owned());
        let namespace =
            helm.get("namespace").filled().or(subject.root.at(&["spec", "destination", "namespace"]).filled());
        release.namespace = namespace.map(str::to_owned);
        for path in helm.get("valueFiles").items() {
            let (file, is_local) = match path.text.strip_prefix('$').and_then(|rest| rest.split_once('/')) {
                Some((name, rest)) => {
                    let is_it = |other: &Outline| {
                        other.get("ref").text == name && repository.may_be_at(&other.get("repoURL").text)
                    };
                    let is_local = sources(subject).iter().any(is_it);
                    (if is_local { repository.file(subject, rest) } else { None }, is_local)
                }
                None if path.text.starts_with('/') => (repository.file(subject, &path.text), true),
                None => (repository.tree.file(&folder, path.text.as_ref()), !path.text.contains([':', '*', '$'])),
            };
            match file {
                Some(file) => release.layers.push(Layer::file(file)),
                None if is_local && helm.get("ignoreMissingValueFiles").is_true() => {}
                None => release.lacks(subject.input, path),
            }
        }
        let inline = [helm.get("valuesObject"), helm.get("values")].into_iter().find(|values| !values.is_blank());
        release.layers.extend(inline.map(|values| Layer::inline(subject.input, values)));
        for parameter in helm.get("parameters").items() {
            let (name, value) = (&parameter.get("name").text, parameter.get("value"));
            let flag = if parameter.get("forceString").is_true() { "--set-string" } else { "--set" };
            let argument = format!("{flag}={name}={}", with_commas_escaped(&value.text));
            release.layers.push(Layer::parameter(Some(subject.input), name, value, Some(argument)));
        }
        helm.get("fileParameters").items().iter().for_each(|it| release.lacks(subject.input, it.get("path")));
        Some(release)
    };
    local_sources(repository, subject).into_iter().filter_map(release).collect()
}

/// Argo CD takes a value whole, unless it is a list in Helm's braces.
fn with_commas_escaped(value: &str) -> String {
    let is_list = value.starts_with('{') && value.ends_with('}');
    if is_list { value.to_owned() } else { value.replace("\\,", ",").replace(',', "\\,") }
}
