//! Releases of Kubernetes.

use std::fmt;

/// A release 1.N, by its N.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KubernetesVersion(pub u8);

impl KubernetesVersion {
    /// Reads `1.34`, and also what clusters report, such as `v1.34.3-eks-1`.
    pub fn parse(text: &str) -> Option<Self> {
        let minor = text.strip_prefix('v').unwrap_or(text).strip_prefix("1.")?;
        minor.split(['.', '-', '+']).next()?.parse().ok().map(Self)
    }
}

impl fmt::Display for KubernetesVersion {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "1.{}", self.0)
    }
}
