//! The files that a host hands in.

use memchr::memmem;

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
}

impl<'s> Source<'s> {
    pub fn new(name: &'s str, content: &'s (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { name, bytes: content.as_ref(), is_discovered: false }
    }
}

/// The objects in a run's files that others may refer to.
#[derive(Default)]
pub struct Siblings(pub(crate) Store);

impl Siblings {
    /// A file's position among `sources` is the index by which it is checked later.
    pub fn gather<'s>(sources: impl IntoIterator<Item = &'s Source<'s>>) -> Self {
        let mut store = Store::default();
        for (index, source) in sources.into_iter().enumerate() {
            if let Some(text) = document::decode(source.bytes).ok().filter(|text| may_hold_context(&text.content)) {
                each_object(&text.content, |object, _| store.add(&object, index));
            }
        }
        Self(store)
    }
}

/// Spares most files a second parse.
fn may_hold_context(text: &str) -> bool {
    memmem::find_iter(text.as_bytes(), b"kind").any(|at| {
        let value = text[at + "kind".len()..].trim_start_matches(['"', '\'', ':', ' ', '\t', '\r', '\n']);
        Kind::ALL.iter().any(|&kind| Store::keeps(kind) && value.starts_with(kind.name()))
    })
}

/// Passes over whatever is not a readable object.
pub(super) fn each_object(text: &str, mut visit: impl for<'a> FnMut(Object<'a>, Arena<'a>)) {
    document::read(text, |document| {
        let objects = document.root.into_iter().flat_map(Object::all_in).flatten();
        objects.for_each(|object| visit(object, document.arena));
    });
}
