//! JavaScript's values as `api` takes them, and back.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_wasm_bindgen::{Deserializer, Serializer};
use wasm_bindgen::prelude::*;

use crate::api::{Input, Request};
use crate::project::{Entry, EntryKind, Host};

#[wasm_bindgen]
extern "C" {
    /// `Source` in `js/input.ts`.
    #[wasm_bindgen(typescript_type = "{ name: string; bytes: Uint8Array; discovered: boolean }")]
    pub type JsSource;

    #[wasm_bindgen(method, getter)]
    fn name(this: &JsSource) -> String;

    #[wasm_bindgen(method, getter)]
    fn bytes(this: &JsSource) -> Vec<u8>;

    #[wasm_bindgen(method, getter)]
    fn discovered(this: &JsSource) -> bool;

    /// `Host` in `js/host.ts`. Its methods never throw: `read` and `list` give nothing, and set `failure`.
    #[wasm_bindgen(typescript_type = "object")]
    pub type JsHost;

    #[wasm_bindgen(method, js_name = kind)]
    fn kind_of(this: &JsHost, path: &str) -> Option<String>;

    #[wasm_bindgen(method, js_name = read)]
    fn read_file(this: &JsHost, path: &str) -> Option<Vec<u8>>;

    #[wasm_bindgen(method, js_name = list)]
    fn list_folder(this: &JsHost, folder: &str) -> Option<Vec<JsEntry>>;

    #[wasm_bindgen(method, getter)]
    fn failure(this: &JsHost) -> String;

    #[wasm_bindgen(method, js_name = realPath)]
    fn real_path_of(this: &JsHost, folder: &str) -> Option<String>;

    #[wasm_bindgen(method, js_name = resolve)]
    fn resolve_path(this: &JsHost, folder: &str, written: &str) -> String;

    #[wasm_bindgen(method, js_name = name)]
    fn name_of(this: &JsHost, path: &str) -> String;

    type JsEntry;

    #[wasm_bindgen(method, getter)]
    fn name(this: &JsEntry) -> String;

    #[wasm_bindgen(method, getter)]
    fn kind(this: &JsEntry) -> String;
}

impl Host for JsHost {
    fn kind(&self, path: &Path) -> Option<EntryKind> {
        self.kind_of(&path.to_string_lossy()).as_deref().map(entry_kind)
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        self.read_file(&path.to_string_lossy()).ok_or_else(|| self.failure())
    }

    fn list(&self, folder: &Path) -> Result<Vec<Entry>, String> {
        let entries = self.list_folder(&folder.to_string_lossy()).ok_or_else(|| self.failure())?;
        let copy =
            |it: &JsEntry| Entry { name: it.name().into(), kind: entry_kind(&it.kind()), has_hidden_attribute: false };
        Ok(entries.iter().map(copy).collect())
    }

    fn real_path(&self, folder: &Path) -> Option<PathBuf> {
        self.real_path_of(&folder.to_string_lossy()).map(PathBuf::from)
    }

    fn resolve(&self, folder: &Path, written: &str) -> PathBuf {
        self.resolve_path(&folder.to_string_lossy(), written).into()
    }

    fn name(&self, path: &Path) -> String {
        self.name_of(&path.to_string_lossy())
    }
}

fn entry_kind(name: &str) -> EntryKind {
    match name {
        "file" => EntryKind::File,
        "folder" => EntryKind::Folder,
        _ => EntryKind::Other,
    }
}

/// The one copy of a text, into the module's memory.
pub fn copy(source: &JsSource) -> Input {
    Input { name: source.name(), bytes: source.bytes(), is_discovered: source.discovered() }
}

pub fn copy_all(sources: &[JsSource]) -> Vec<Input> {
    sources.iter().map(copy).collect()
}

pub fn request(inputs: &[JsSource], siblings: &[JsSource], user: Option<String>) -> Request {
    Request { inputs: copy_all(inputs), siblings: copy_all(siblings), user }
}

pub fn from_plain(value: JsValue) -> Deserializer {
    value.into()
}

/// The value that `JSON.parse` would make of the command line's JSON.
pub fn to_plain(value: &impl Serialize) -> Result<JsValue, String> {
    value.serialize(&Serializer::json_compatible()).map_err(|error| error.to_string())
}
