//! What a check did not look at, and why. Silence must mean that a thing was checked.

use serde::Serialize;

/// A file or an object that is not ours to judge.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct PassedOver {
    pub what: Passed,
    pub file: String,
    /// Absent for a whole file or folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(target_arch = "wasm32", tsify(optional))]
    pub line: Option<usize>,
    pub reason: String,
}

/// What the summary counts a thing as, which was passed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Passed {
    /// An object of a kind that willrun does not check.
    OtherKind,
    /// YAML or JSON that is not Kubernetes.
    OtherYaml,
    DataSet,
    /// Part of an object, which nothing applies here.
    Patch,
    /// Text that another program completes, such as a pod template for Spark.
    Template,
    /// A file of nothing, or of comments alone.
    Empty,
    /// A file or folder that the config's `exclude` or `--exclude` names.
    Excluded,
}

impl Passed {
    /// "1 patch", "2 patches"
    pub fn count(self, number: usize) -> String {
        let (one, many) = match self {
            Self::OtherKind => ("object of another kind", "objects of other kinds"),
            Self::OtherYaml => ("file that is not Kubernetes", "files that are not Kubernetes"),
            Self::DataSet => ("data set", "data sets"),
            Self::Patch => ("patch", "patches"),
            Self::Template => ("template", "templates"),
            Self::Empty => ("empty file", "empty files"),
            Self::Excluded => ("excluded file or folder", "excluded files or folders"),
        };
        format!("{number} {}", if number == 1 { one } else { many })
    }
}

/// Something that should have been checked and could not be, such as a chart that does not render.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct NotChecked {
    pub file: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(target_arch = "wasm32", tsify(optional))]
    pub line: Option<usize>,
    pub reason: String,
}

impl NotChecked {
    /// As the summary's `unchecked` has it.
    pub(super) fn note(&self) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line}: {}", super::words::printable(&self.file), self.reason)
    }
}
