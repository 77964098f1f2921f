//! The site's own choices: its config, who may do what, and its policies.

mod admission;
mod config;
mod ignore;
mod levels;
pub mod ownership;
mod pattern;
mod reading;
mod request;

pub use admission::Mode;
pub use config::Config;
pub use ignore::{Ignore, ignores_in};
pub use levels::{Level, RuleSetting, Scope};
pub use request::{Operation, Request};
