//! Where the form and completion find a kind's fields, as far as its groups do not show that.

use super::Keys;
use crate::document::Node;
use crate::kube::Object;
use crate::kube::label::KUEUE_QUEUE;

#[derive(Clone, Copy)]
pub struct Form {
    pub queue: QueueField,
    /// The map that holds what the job runs, and the key in it.
    pub entrypoint: for<'a> fn(&Object<'a>) -> Option<(Node<'a>, &'static str)>,
    pub roles: Roles,
    pub chief: Chief,
    /// The key in a group's node that takes its count, when none is written yet.
    pub replicas_key: Option<&'static str>,
    /// For a kind with no pod template.
    pub own_fields: Option<OwnFields>,
    /// The values of a pod's `restartPolicy`.
    pub restart_policies: &'static [&'static str],
    /// The values of a `restartPolicy` beside a role's template.
    pub role_restart_policies: &'static [&'static str],
}

#[derive(Clone, Copy)]
pub enum QueueField {
    None,
    LocalQueue(Keys),
    VolcanoQueue(Keys),
}

/// How roles are added and removed.
#[derive(Clone, Copy)]
pub enum Roles {
    Fixed,
    /// Each group's node is an item of a list.
    List {
        name_key: &'static str,
    },
    /// Each group's node is an entry of the map `key`, under one of these names.
    Map {
        key: &'static str,
        names: &'static [&'static str],
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Chief {
    /// A role like the others.
    Optional,
    /// It cannot be removed.
    Required,
    /// It is one pod, and is written apart from the roles. So are auxiliary groups.
    Apart,
}

/// From a group's node.
#[derive(Clone, Copy)]
pub struct OwnFields {
    pub image: Keys,
    pub replicas: Keys,
    pub cpu: Keys,
    pub memory: Keys,
    pub accelerator_count: Keys,
}

impl Form {
    pub const DEFAULT: Self = Self {
        queue: QueueField::LocalQueue(&["metadata", "labels", KUEUE_QUEUE]),
        entrypoint: |_| None,
        roles: Roles::Fixed,
        chief: Chief::Optional,
        replicas_key: None,
        own_fields: None,
        restart_policies: &["Never", "OnFailure", "Always"],
        role_restart_policies: &[],
    };
}
