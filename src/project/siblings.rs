//! The objects among a run's files that others may refer to.

use std::cell::LazyCell;

use memchr::memmem;

use super::{Patches, Source, each_object};
use crate::cluster::Store;
use crate::document;
use crate::kube::Kind;

/// Each is stored with its file's position among `sources`. A patch is no whole object.
pub(crate) fn siblings_in<'s>(
    sources: impl Iterator<Item = &'s Source<'s>>,
    patches: &Patches,
    namespace: Option<&str>,
) -> Store {
    let mut siblings = Store::default();
    for (index, source) in sources.enumerate().filter(|(_, source)| !patches.include(source)) {
        if let Some(text) = document::decode(source.bytes).ok().filter(|text| may_hold_context(&text.content)) {
            each_object(source.name, &text.content, |object, arena| {
                let namespace = namespace.filter(|_| object.kind.is_some_and(Kind::is_namespaced));
                siblings.add(&namespace.map_or(object, |name| object.or_in(name, arena)), index);
            });
        }
    }
    siblings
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
