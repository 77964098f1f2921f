//! The operators whose version a site can state, and their releases.

use std::collections::BTreeMap;
use std::fmt;

macro_rules! operators {
    ($($variant:ident: $key:literal $title:literal, $followed:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Operator { $($variant),* }

        impl Operator {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its key under `operators`, in the config and in a ClusterFacts.
            pub fn key(self) -> &'static str {
                match self { $(Self::$variant => $key),* }
            }

            /// As a message names it.
            pub fn title(self) -> &'static str {
                match self { $(Self::$variant => $title),* }
            }

            /// The release that the rules follow unless the site states another. `None` if they follow no one release.
            pub fn followed(self) -> Option<Release> {
                match self { $(Self::$variant => $followed),* }
            }
        }
    };
}

operators! {
    Aibrix: "aibrix" "AIBrix", Some(Release(0, 7));
    AppWrapper: "appwrapper" "AppWrapper", Some(Release(1, 2));
    Arena: "arena" "Arena", Some(Release(0, 15));
    ArgoWorkflows: "argo-workflows" "Argo Workflows", Some(Release(4, 1));
    Dynamo: "dynamo" "Dynamo", None;
    Grove: "grove" "Grove", Some(Release(0, 1));
    HyperPod: "hyperpod" "the HyperPod training operator", None;
    JobSet: "jobset" "JobSet", Some(Release(0, 12));
    Kaito: "kaito" "KAITO", Some(Release(0, 12));
    Karpenter: "karpenter" "Karpenter", None;
    Katib: "katib" "Katib", Some(Release(0, 19));
    KnativeServing: "knative-serving" "Knative Serving", Some(Release(1, 23));
    KServe: "kserve" "KServe", Some(Release(0, 20));
    KubeAi: "kubeai" "KubeAI", Some(Release(0, 22));
    KubeRay: "kuberay" "KubeRay", Some(Release(1, 7));
    Kueue: "kueue" "Kueue", Some(Release(0, 19));
    Lws: "lws" "LeaderWorkerSet", Some(Release(0, 10));
    Mpi: "mpi-operator" "the MPI Operator", Some(Release(0, 8));
    Nim: "nim-operator" "the NIM Operator", Some(Release(3, 1));
    Notebooks: "notebooks" "Kubeflow Notebooks", Some(Release(1, 11));
    Ome: "ome" "OME", None;
    Rbg: "rbg" "RoleBasedGroup", Some(Release(0, 7));
    Spark: "spark-operator" "the Spark Operator", Some(Release(2, 5));
    Trainer: "trainer" "Kubeflow Trainer", Some(Release(2, 3));
    Training: "training-operator" "the Training Operator", Some(Release(1, 9));
    Volcano: "volcano" "Volcano", Some(Release(1, 15));
}

/// The installed operators, as far as they are known.
pub type Releases = BTreeMap<Operator, Release>;

/// The major and minor version of an operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(pub u16, pub u16);

impl Release {
    pub(crate) const EXAMPLE: &str = "a version such as \"1.4\"";

    /// Reads `1.4`, and also tags such as `v1.4.2` and `v1.4.0-rc.1`.
    pub fn parse(text: &str) -> Option<Self> {
        let (major, rest) = text.strip_prefix('v').unwrap_or(text).split_once('.')?;
        Some(Self(major.parse().ok()?, rest.split(['.', '-', '+']).next()?.parse().ok()?))
    }
}

impl fmt::Display for Release {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}", self.0, self.1)
    }
}
