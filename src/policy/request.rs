//! Who is doing what to an object.

use crate::document::Node;
use crate::kube::Object;

#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    /// Unknown offline, unless the caller names one.
    pub user: Option<&'a str>,
    pub operation: Operation<'a>,
    /// The API server's own `request`, in the webhook.
    pub admission: Option<Node<'a>>,
}

/// A file is always checked as a new object.
#[derive(Clone, Copy, Debug, Default)]
pub enum Operation<'a> {
    #[default]
    Create,
    Update {
        old: Object<'a>,
    },
    /// The object being checked is the stored one.
    Delete,
}
