//! The files that a host hands in.

use std::cell::LazyCell;

use memchr::memmem;

use super::CheckOptions;
use super::kustomize::Patches;
use crate::cluster::Store;
use crate::document::{self, Arena};
use crate::kube::{Kind, Object};

#[derive(Clone, Copy, Debug)]
pub struct Source<'s> {
    /// What findings call the file.
    pub name: &'s str,
    /// YAML or JSON, in any encoding that kubectl takes.
    pub bytes: &'s [u8],
    /// It was come across in a folder, so it need not be Kubernetes at all.
    pub is_discovered: bool,
    /// Its path from the config's folder, which overrides match, where that is not `name`.
    pub project_path: Option<&'s str>,
}

impl<'s> Source<'s> {
    pub fn new(name: &'s str, content: &'s (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { name, bytes: content.as_ref(), is_discovered: false, project_path: None }
    }

    pub(super) fn path_in_project(&self) -> Option<&'s str> {
        self.project_path.or(Some(self.name)).filter(|path| !path.is_empty())
    }
}

/// What the files of one run have in common.
#[derive(Default)]
pub struct Batch<'s> {
    /// The objects in them that others may refer to.
    pub(super) siblings: Store,
    pub(super) patches: Patches,
    pub(super) user: Option<&'s str>,
}

impl<'s> Batch<'s> {
    /// A file's position among `sources` is the index by which it is checked later.
    pub fn new(sources: &[Source<'_>], options: &CheckOptions<'s>) -> Self {
        let mut siblings = Store::default();
        let all = sources.iter().chain(options.siblings);
        let patches = Patches::named_in(all.clone());
        for (index, source) in all.enumerate().filter(|(_, source)| !patches.include(source)) {
            if let Some(text) = document::decode(source.bytes).ok().filter(|text| may_hold_context(&text.content)) {
                each_object(&text.content, |object, _| siblings.add(&object, index));
            }
        }
        Self { siblings, patches, user: options.user }
    }
}

/// Spares most files a second parse.
fn may_hold_context(text: &str) -> bool {
    let names_arena_config = LazyCell::new(|| text.contains(Store::ARENA_CONFIG));
    memmem::find_iter(text.as_bytes(), b"kind").any(|at| {
        let value = text[at + "kind".len()..].trim_start_matches(['"', '\'', ':', ' ', '\t', '\r', '\n']);
        Kind::ALL.iter().any(|&kind| Store::keeps(kind) && value.starts_with(kind.name()))
            && (!value.starts_with(Kind::ConfigMap.name()) || *names_arena_config)
    })
}

/// Passes over whatever is not a readable object.
pub(super) fn each_object(text: &str, mut visit: impl for<'a> FnMut(Object<'a>, Arena<'a>)) {
    document::read(text, |document| {
        let objects = document.root.into_iter().flat_map(Object::all_in).flatten();
        objects.for_each(|object| visit(object, document.arena));
    });
}
