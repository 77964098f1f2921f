//! What the files that are checked together have in common.

use super::{CheckOptions, Engine, Source};
use crate::cluster::Store;
use crate::project::{self, Patches};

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
        Self::in_namespace(sources, options, None)
    }

    fn in_namespace(sources: &[Source<'_>], options: &CheckOptions<'s>, namespace: Option<&str>) -> Self {
        let all = sources.iter().chain(options.siblings);
        let patches = Patches::named_in(all.clone());
        Self { siblings: project::siblings_in(all, sources.len(), &patches, namespace), patches, user: options.user }
    }
}

impl Engine {
    /// As `Batch::new`, with the objects that name no namespace in the engine's.
    #[doc(hidden)]
    pub fn batch<'s>(&self, sources: &[Source<'_>], options: &CheckOptions<'s>) -> Batch<'s> {
        Batch::in_namespace(sources, options, self.namespace())
    }
}
