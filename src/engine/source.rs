//! What the files that are checked together have in common.

use super::{CheckOptions, Source};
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
        let all = sources.iter().chain(options.siblings);
        let patches = Patches::named_in(all.clone());
        Self { siblings: project::siblings_in(all, &patches), patches, user: options.user }
    }
}
