//! Reads the envelope of a review. The objects in it stay text, for the engine's own reader.

use std::error::Error;
use std::fmt;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::diagnostic::words::{printable, quote};

pub(super) const API_VERSION: &str = "admission.k8s.io/v1";
pub(super) const KIND: &str = "AdmissionReview";

/// Why a body is not an AdmissionReview v1 request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReviewError {
    /// It is not JSON, or a field has the wrong type. Holds the parser's account.
    Malformed(String),
    /// It is some other object, or another version of a review.
    WrongType { api_version: String, kind: String },
    /// The field at this path is absent, or is not what the operation needs.
    Missing(&'static str),
}

impl fmt::Display for ReviewError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match self {
            Self::Malformed(cause) => cause.clone(),
            Self::WrongType { api_version, kind } => {
                format!("its kind is {} and its apiVersion {}", quote(kind), quote(api_version))
            }
            Self::Missing(path) => format!("it has no `{path}`"),
        };
        write!(f, "The body is not an {KIND} of {API_VERSION}: {}", printable(&cause))
    }
}

impl Error for ReviewError {}

pub(super) struct Request<'a> {
    pub uid: String,
    /// Absent when the request stores no new form of the object itself, as on a delete or a status update.
    pub change: Option<Change<'a>>,
}

/// The object's JSON text.
pub(super) struct Change<'a> {
    pub new: &'a str,
    pub old: Option<&'a str>,
}

impl<'a> Request<'a> {
    pub fn parse(body: &'a [u8]) -> Result<Self, ReviewError> {
        let WireReview { api_version, kind, request } =
            serde_json::from_slice(body).map_err(|error| ReviewError::Malformed(error.to_string()))?;
        if api_version != API_VERSION || kind != KIND {
            return Err(ReviewError::WrongType { api_version, kind });
        }
        let request = request.ok_or(ReviewError::Missing("request"))?;
        if request.uid.is_empty() {
            return Err(ReviewError::Missing("request.uid"));
        }
        let change = request.change()?;
        Ok(Self { uid: request.uid, change })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
struct WireReview<'a> {
    #[serde(default)]
    api_version: String,
    #[serde(default)]
    kind: String,
    #[serde(borrow)]
    request: Option<WireRequest<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
struct WireRequest<'a> {
    #[serde(default)]
    uid: String,
    operation: Operation,
    sub_resource: Option<String>,
    #[serde(borrow)]
    object: Option<&'a RawValue>,
    #[serde(borrow)]
    old_object: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Operation {
    Create,
    Update,
    Delete,
    Connect,
}

impl<'a> WireRequest<'a> {
    fn change(&self) -> Result<Option<Change<'a>>, ReviewError> {
        if self.sub_resource.as_ref().is_some_and(|name| !name.is_empty()) {
            return Ok(None);
        }
        let text = |object: Option<&'a RawValue>, path| {
            object.map(RawValue::get).filter(|text| text.starts_with('{')).ok_or(ReviewError::Missing(path))
        };
        let old = match self.operation {
            Operation::Create => None,
            Operation::Update => Some(text(self.old_object, "request.oldObject")?),
            Operation::Delete | Operation::Connect => return Ok(None),
        };
        Ok(Some(Change { new: text(self.object, "request.object")?, old }))
    }
}
