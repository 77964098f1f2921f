//! The calls that other languages make. A binding only converts values and forwards to them.
//!
//! Texts come as bytes, and options from any `serde` deserializer. Each result is plain data that serializes to the
//! command line's JSON. An error is a message for the caller.

mod engine;
mod input;
mod projects;
mod reference;

use serde::Deserializer;
use serde::de::DeserializeOwned;

pub use engine::{Draft, Engine, Request};
pub use input::Input;
pub use projects::{
    FileLocation, OpenedProject, SetupFile, SetupFiles, cluster_paths, locate, open_project, read_setup,
};
pub use reference::{RulePage, rule_pages, search_machines};

pub use crate::admission::live::{fact as live_fact, header as live_header, resources as watched_resources};

fn read_option<'de, T: DeserializeOwned>(name: &str, value: impl Deserializer<'de>) -> Result<T, String> {
    T::deserialize(value).map_err(|error| format!("{name} is not usable: {error}"))
}
