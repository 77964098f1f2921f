//! Tells whether an ML job will run on a Kubernetes cluster, before it is submitted.
//!
//! ```
//! use willrun::{CheckOptions, Engine, Setup, Source};
//!
//! let engine = Engine::new(&Setup::default())?;
//! let job = "{apiVersion: v1, kind: Namespace, metadata: {name: ml, labels: {team: deep learning}}}";
//! let report = engine.check(&[Source::new("ml.yaml", job)], &CheckOptions::default());
//! assert_eq!(report.diagnostics[0].rule, "label/syntax");
//! # Ok::<(), willrun::SetupError>(())
//! ```
//!
//! Each module uses only those listed above it; `docs/architecture.md` says what each one promises.

pub mod diagnostic;

pub mod document;

pub mod kube;

pub mod cel;

pub mod schema;

pub mod catalog;

pub mod cluster;

pub mod workload;

#[doc(hidden)]
pub mod program;

pub mod placement;

pub mod policy;

pub mod rules;

#[doc(hidden)]
pub mod project;

pub mod engine;

pub mod admission;

pub mod editor;

#[doc(hidden)]
pub mod api;

#[cfg(target_arch = "wasm32")]
mod wasm;

pub use diagnostic::{Diagnostic, Report, Severity};
pub use engine::{CheckOptions, Engine, Plan, PlanOptions, Setup, SetupError, Source};
