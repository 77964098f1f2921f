//! A file that is open in the editor.

use std::path::{Path, PathBuf};

use lsp_types::{TextDocumentContentChangeEvent, TextDocumentItem, Uri};
use willrun::Source;

use super::positions::{Encoding, Positions};
use super::uri;
use crate::project;

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    pub text: String,
    pub config: Option<PathBuf>,
    /// The client has not been sent its present findings.
    pub is_due: bool,
    /// Its path from the config's folder, which overrides match, or else from the workspace's.
    name: String,
}

impl Document {
    pub fn new(TextDocumentItem { uri, version, text, .. }: TextDocumentItem) -> Self {
        Self { uri, version, text, config: None, is_due: true, name: String::new() }
    }

    pub fn source(&self) -> Source<'_> {
        Source::new(&self.name, &self.text)
    }

    /// Finds the nearest config. A buffer with no file counts as one in the workspace's first folder.
    pub fn locate(&mut self, workspace: &[PathBuf]) {
        let path = uri::to_path(&self.uri).or_else(|| Some(workspace.first()?.join("untitled")));
        let Some((folder, file)) = path.as_deref().and_then(|path| path.parent().zip(path.file_name())) else { return };
        let real = |folder: &Path| folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let folder = real(folder);
        let config = project::config_above(&folder);
        let mut bases = config.iter().filter_map(|it| it.parent()).chain(workspace.iter().map(PathBuf::as_path));
        let inside = bases.find_map(|base| folder.strip_prefix(real(base)).ok()).unwrap_or(&folder);
        self.name = inside.join(file).to_string_lossy().into_owned();
        self.is_due |= config != self.config;
        self.config = config;
    }

    /// The whole text is asked for, but a client may send a part all the same.
    pub fn change(&mut self, change: TextDocumentContentChangeEvent, encoding: Encoding) {
        self.is_due = true;
        match change.range {
            None => self.text = change.text,
            Some(range) => {
                let positions = Positions::new(&self.text, encoding);
                let (start, end) = (positions.offset(range.start), positions.offset(range.end));
                self.text.replace_range(start..end.max(start), &change.text);
            }
        }
    }
}
