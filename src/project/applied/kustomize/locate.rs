//! From a place in a rendered kustomization to the patch, the kustomization or the base that a person would edit.

use std::sync::Arc;

use super::Rendered;
use super::copy::Patch;
use super::kustomization::GENERATING;
use crate::document::Type;
use crate::project::applied::{Input, Origin, Outline, Place, Wanted};

/// The fields of a kustomization that write values into objects.
const WRITING: [&str; 10] = [
    "labels",
    "commonLabels",
    "commonAnnotations",
    "namespace",
    "replicas",
    "substitute",
    "images",
    "imageTags",
    "namePrefix",
    "nameSuffix",
];

/// How far a base or a patch follows the way to what is wanted.
struct Reach<'r> {
    input: &'r Arc<Input>,
    written: &'r Outline,
    /// The steps of the way that it lacks.
    lacking: usize,
}

impl Reach<'_> {
    fn says(&self, wanted: &Wanted<'_>) -> bool {
        self.lacking == 0 && (!wanted.is_value() || self.written.text == wanted.value.text)
    }

    fn place(&self, wanted: &Wanted<'_>) -> Place {
        match self.lacking {
            0 => Place::of(self.input, self.written, wanted),
            _ => Place::near(self.input, self.written.focus()),
        }
    }
}

impl Rendered {
    pub(in crate::project::applied) fn origin(&self, wanted: &Wanted<'_>) -> Origin {
        let base = self.base_of(wanted.object());
        let way = wanted.chain.as_slice();
        let in_base = base.map(|(input, root)| follow(input, root, way));
        let patches = self.patches_of(wanted.object(), base.map(|(_, root)| root));
        let in_patches: Vec<_> = patches.rev().flat_map(|patch| patch.reaches(way)).collect();

        let from_patch = in_patches.iter().find(|reach| reach.says(wanted));
        let from_base = in_base.as_ref().filter(|reach| reach.says(wanted));
        // The last to set a value decides it. A key or a map belongs to the first that wrote it.
        let first = if wanted.is_value() { from_patch.or(from_base) } else { from_base.or(from_patch) };
        let rivals = in_patches.iter().filter(|reach| reach.says(wanted)).count();
        let place =
            first.map(|reach| reach.place(wanted)).map(|it| Place { is_exact: it.is_exact && rivals < 2, ..it });
        let nearest = || in_base.iter().chain(&in_patches).min_by_key(|reach| reach.lacking).map(|it| it.place(wanted));
        let setting = if place.is_none() { self.setting(wanted, in_base.as_ref()) } else { None };
        let is_shared = setting.is_some();
        let place = place.or(setting).or_else(nearest);
        let origin = Origin::at(place.unwrap_or_else(|| Place::near(&self.root.file, self.root.spec().focus())));

        let in_base = in_base.iter().map(|reach| (reach.place(wanted), "the base"));
        let in_patches = in_patches.iter().filter(|it| it.lacking == 0).map(|it| (it.place(wanted), "a patch of it"));
        let is_other =
            |(place, _): &(Place, _)| place.input.path != origin.place.input.path || place.span != origin.place.span;
        let others = in_base.chain(in_patches).filter(is_other).collect();
        Origin { others, is_shared, ..origin }
    }

    pub(in crate::project::applied) fn sources(&self, object: &Outline) -> Vec<Arc<Input>> {
        let base = self.base_of(object);
        let patches = self.patches_of(object, base.map(|(_, root)| root)).map(|patch| &patch.input);
        base.map(|(input, _)| input).into_iter().chain(patches).chain([&self.root.file]).cloned().collect()
    }

    /// The object as it is written. Its name may since have gained a prefix and a suffix.
    fn base_of(&self, object: &Outline) -> Option<(&Arc<Input>, &Outline)> {
        let input = self.base_at(object.span.start())?;
        let written = input.documents().iter().flat_map(|root| root.get("items").items().iter().chain([root]));
        let namespace = |it: &'_ Outline| it.at(&["metadata", "namespace"]).text.clone();
        let fit =
            |it: &&Outline| (object.name().contains(it.name()), it.name().len(), namespace(it) == namespace(object));
        let same_kind = written.filter(|it| it.get("kind").text == object.get("kind").text);
        Some((input, same_kind.rev().max_by_key(fit)?))
    }

    fn patches_of<'r>(
        &'r self,
        object: &Outline,
        base: Option<&Outline>,
    ) -> impl DoubleEndedIterator<Item = &'r Patch> + use<'r> {
        let (kind, name) = (object.get("kind").text.clone(), object.name().to_owned());
        let first_name = base.map_or(object.name(), Outline::name).to_owned();
        self.copy.patches.iter().filter(move |patch| {
            let (wanted_kind, wanted_name) = match patch.target.is_blank() {
                true => (patch.document.get("kind").filled(), Some(patch.document.name())),
                false => (patch.target.get("kind").filled(), patch.target.get("name").filled()),
            };
            // A target may be a pattern, and may name the object as it was at any level.
            let is_pattern = |text: &str| text.contains(['*', '|', '[', '+']);
            // Where one root gathers several variants of a base, these tell whose object it is.
            let has_affix = |key: &str| name.contains(&patch.owner.spec().get(key).text);
            has_affix("namePrefix")
                && has_affix("nameSuffix")
                && wanted_kind.is_none_or(|it| it == kind || is_pattern(it))
                && wanted_name.is_none_or(|it| {
                    it == first_name || (name.contains(it) && it.contains(&first_name)) || is_pattern(it)
                })
        })
    }

    /// Where a kustomization's own fields, or a file of its generators, have the wanted value.
    fn setting(&self, wanted: &Wanted<'_>, in_base: Option<&Reach<'_>>) -> Option<Place> {
        let mut found = Vec::new();
        for own in self.copy.kustomizations.iter().rev() {
            for field in WRITING {
                own.spec().get(field).walk(&mut |chain| {
                    if let Some(it) = chain.last().filter(|it| writes(field, it, wanted, in_base)) {
                        // A variable is text, which may be printed anywhere.
                        let place = Place::of(&own.file, it, wanted);
                        found.push(Place { is_exact: place.is_exact && field != "substitute", ..place });
                    }
                });
            }
            let literals =
                GENERATING.iter().flat_map(|key| own.spec().get(key).items()).flat_map(|it| it.get("literals").items());
            let has_it = |it: &&Outline| {
                wanted.is_value() && it.text.split_once('=').is_some_and(|(_, value)| value == wanted.value.text)
            };
            found.extend(literals.filter(has_it).map(|it| Place::near(&own.file, it.span)));
        }
        let is_only = found.len() == 1;
        found.into_iter().next().map(|place| Place { is_exact: place.is_exact && is_only, ..place })
    }
}

/// Whether `setting`, in this field of a kustomization, gives what is wanted.
fn writes(field: &str, setting: &Outline, wanted: &Wanted<'_>, in_base: Option<&Reach<'_>>) -> bool {
    let Wanted { value, .. } = *wanted;
    let is_in = |maps: &[&str]| wanted.chain.iter().rev().nth(1).is_some_and(|map| maps.contains(&&*map.key));
    let is_same_entry = setting.key == value.key && setting.text == value.text;
    match field {
        "labels" | "commonLabels" => is_same_entry && is_in(&["labels", "matchLabels", "selector"]),
        "commonAnnotations" => is_same_entry && is_in(&["annotations"]),
        _ if setting.filled().is_none() || !wanted.is_value() => false,
        "namespace" => value.key == "namespace" && setting.text == value.text,
        "replicas" => value.key == "replicas" && setting.key == "count" && setting.text == value.text,
        "substitute" => in_base.is_some_and(|base| base.written.text.contains(&format!("${{{}", setting.key))),
        "images" | "imageTags" => value.key == "image" && setting.key != "name" && value.text.contains(&setting.text),
        _ => value.key == "name" && value.text.contains(&setting.text),
    }
}

impl Patch {
    /// A JSON patch has one for each operation on the way, the last one first.
    fn reaches<'r>(&'r self, way: &[&Outline]) -> Vec<Reach<'r>> {
        if self.document.value_type != Type::List {
            return vec![follow(&self.input, &self.document, way)];
        }
        let reach = |operation: &'r Outline| {
            let steps: Vec<_> = operation.get("path").text.split('/').skip(1).collect();
            let rest = way.get(steps.len()..).filter(|rest| !rest.is_empty())?;
            // Other operations move the items of a list, so any position may be this one.
            let is_on_way = |(step, pair): (&&str, &[&Outline])| {
                pair[0].value_type == Type::List || step.replace("~1", "/").replace("~0", "~") == pair[1].key
            };
            let value = operation.entry("value")?;
            steps.iter().zip(way.windows(2)).all(is_on_way).then(|| follow(&self.input, value, rest))
        };
        self.document.items().iter().rev().filter_map(reach).collect()
    }
}

/// `way` begins with what stands for `root` in the render.
fn follow<'r>(input: &'r Arc<Input>, root: &'r Outline, way: &[&Outline]) -> Reach<'r> {
    let (written, lacking) = root.follow(way);
    Reach { input, written, lacking }
}
