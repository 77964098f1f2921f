//! The site's own choices.

mod config;

pub use config::{Config, Level, RuleSetting};
