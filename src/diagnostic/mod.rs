//! What a check gives back: findings, their places, and the edits that mend them.

mod report;
mod span;
pub mod words;

pub use report::{Diagnostic, Fix, ObjectId, Related, Report, Severity, Summary, TextEdit};
pub use span::{Edit, LineIndex, Position, Range, Span};
