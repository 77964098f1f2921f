//! What a schema can find wrong. The `schema/` and `operator/` rules put these into words.

use super::pattern::Pattern;
use super::shape::{Bound, Field, Record, Shape};
use crate::diagnostic::GateId;
use crate::document::Node;
use crate::kube::{Kind, KubernetesVersion};

pub struct Fault<'a> {
    /// The value or entry at fault; for a missing field, the map that lacks it.
    pub node: Node<'a>,
    /// The key that `node` stands under or, if it is an item, its list does.
    pub key: &'a str,
    pub problem: Problem<'a>,
    pub reader: Reader,
}

/// The program that meets the fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    /// The API server, decoding into its own types: a built-in kind, or any object's `metadata`.
    BuiltIn,
    /// The API server, going by a CRD.
    Definition,
    /// The operator, after the API server has stored the object.
    Operator,
    Eksctl,
}

pub enum Problem<'a> {
    UnknownField {
        hint: Option<Hint<'a>>,
        record: &'a Record,
    },
    /// The CRD that was given lacks a field that our table has.
    FieldNotInstalled,
    /// A field of the run policy, where the other of the two CRDs for this kind has it.
    FlatRunPolicy,
    NestedRunPolicy,
    FieldTooNew {
        since: KubernetesVersion,
    },
    FieldRemoved {
        until: KubernetesVersion,
    },
    MissingField(&'a Field),
    WrongType(&'a Shape),
    Overflow {
        bits: u32,
    },
    Quantity,
    Time,
    Choice(&'a [Box<str>]),
    Below {
        bound: Bound,
        actual: f64,
    },
    Above {
        bound: Bound,
        actual: f64,
    },
    Pattern(&'a Pattern),
    /// `first` is the earlier item's first key, or that item itself.
    Duplicate {
        first: Node<'a>,
        keys: &'a [Box<str>],
    },
    /// The kind is known, and was surely meant, but its group or version is wrong.
    ApiVersion {
        meant: Kind,
        doubt: Doubt,
    },
    /// With all the versions that are served.
    DeprecatedVersion(&'a Record),
    /// The CRD that was given serves only these.
    VersionNotInstalled(&'a Record),
    KindName {
        meant: Kind,
        doubt: Doubt,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    None,
    /// It may come from a release that is newer than our tables.
    MayBeNewer,
}

/// What an unknown field was probably meant to be.
pub enum Hint<'a> {
    /// A typo for this field of the same map.
    Spelling { holder: Node<'a>, field: &'a Field },
    /// This field and its value, with no space after the `:`.
    RunTogether { holder: Node<'a>, field: &'a Field },
    /// It is a field of what lies at `way` from `start`, which is `holder` or a map around that.
    Place { holder: Node<'a>, start: Node<'a>, way: Vec<&'a Field> },
}

impl Reader {
    /// Where a fault that this reader finds stops the job.
    pub(crate) fn gate(self) -> GateId {
        match self {
            Self::BuiltIn | Self::Definition => GateId::ApiServer,
            Self::Operator | Self::Eksctl => GateId::Operator,
        }
    }
}
