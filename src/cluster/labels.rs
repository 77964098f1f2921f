//! What is known of the labels of nodes that may not exist yet.

use std::collections::BTreeMap;

pub const HOSTNAME: &str = "kubernetes.io/hostname";
pub const INSTANCE_TYPE: &str = "node.kubernetes.io/instance-type";
pub const OLD_INSTANCE_TYPE: &str = "beta.kubernetes.io/instance-type";
/// Stands for a Node's name among its labels. No real key has a space.
pub const NODE_NAME: &str = "node name";

/// A key that is not listed is unknown: an add-on may set it.
pub type Labels = BTreeMap<String, Label>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Label {
    Is(String),
    /// Each node has one of these, such as a zone.
    OneOf(Vec<String>),
    /// Each node has some value, but none of these.
    AnyBut(Vec<String>),
    Absent,
}
