//! What sets apart the kinds that are a map from roles to `replicas`, `restartPolicy` and `template`.

use crate::document::{Lookup, Node};
use crate::kube::{Kind, Object};
use crate::workload::Replicas;

pub struct Dialect {
    pub kind: Kind,
    /// The field of `spec` that holds the roles.
    pub roles_key: &'static str,
    pub role_names: &'static [&'static str],
    /// The first of these that a job has is its chief.
    pub(super) chiefs: &'static [&'static str],
    /// The container that every role must have.
    pub container: Option<&'static str>,
    /// The name and number of the port that this container gets, unless it has one of that name.
    pub port: Option<(&'static str, i64)>,
    default_restart: &'static str,
    /// What the operator calls itself in the labels of pods.
    pub(super) operator_name: &'static str,
    /// MPI Operator runs it. The others are Training Operator's.
    pub is_mpi_operator: bool,
}

/// One entry of a job's map of roles.
#[derive(Clone, Copy)]
pub struct Role<'a> {
    pub node: Node<'a>,
    /// The operator's spelling of its key, or empty for a role that the kind does not have.
    pub name: &'static str,
    dialect: &'static Dialect,
}

pub(super) const TENSORFLOW: Dialect = Dialect {
    kind: Kind::TfJob,
    operator_name: "tfjob-controller",
    roles_key: "tfReplicaSpecs",
    role_names: &["Chief", "Master", "PS", "Worker", "Evaluator"],
    chiefs: &["Chief", "Master", "Worker"],
    container: Some("tensorflow"),
    port: Some(("tfjob-port", 2222)),
    default_restart: "Never",
    is_mpi_operator: false,
};

pub(super) const PYTORCH: Dialect = Dialect {
    kind: Kind::PyTorchJob,
    operator_name: "pytorchjob-controller",
    roles_key: "pytorchReplicaSpecs",
    role_names: &["Master", "Worker"],
    chiefs: &["Master", "Worker"],
    container: Some("pytorch"),
    port: Some(("pytorchjob-port", 23456)),
    default_restart: "OnFailure",
    is_mpi_operator: false,
};

pub(super) const XGBOOST: Dialect = Dialect {
    kind: Kind::XgBoostJob,
    operator_name: "xgboostjob-controller",
    roles_key: "xgbReplicaSpecs",
    chiefs: &["Master"],
    container: Some("xgboost"),
    port: Some(("xgboostjob-port", 9999)),
    default_restart: "Never",
    ..PYTORCH
};

pub(super) const PADDLE: Dialect = Dialect {
    kind: Kind::PaddleJob,
    operator_name: "paddlejob-controller",
    roles_key: "paddleReplicaSpecs",
    container: Some("paddle"),
    port: Some(("master", 36543)),
    ..PYTORCH
};

pub(super) const JAX: Dialect = Dialect {
    kind: Kind::JaxJob,
    operator_name: "jaxjob-controller",
    roles_key: "jaxReplicaSpecs",
    role_names: &["Worker"],
    chiefs: &["Worker"],
    container: Some("jax"),
    port: Some(("jaxjob-port", 6666)),
    ..TENSORFLOW
};

pub(super) const MXNET: Dialect = Dialect {
    kind: Kind::MxJob,
    operator_name: "mxjob-controller",
    roles_key: "mxReplicaSpecs",
    role_names: &["Scheduler", "Server", "Worker", "TunerTracker", "TunerServer", "Tuner"],
    chiefs: &["Server"],
    container: Some("mxnet"),
    port: Some(("mxjob-port", 9091)),
    ..TENSORFLOW
};

pub(super) const MPI_V1: Dialect = Dialect {
    kind: Kind::MpiJob,
    operator_name: "mpijob-controller",
    roles_key: "mpiReplicaSpecs",
    role_names: &["Launcher", "Worker"],
    chiefs: &["Launcher"],
    container: None,
    port: None,
    ..TENSORFLOW
};

pub(super) const MPI_V2: Dialect = Dialect { operator_name: "mpi-operator", is_mpi_operator: true, ..MPI_V1 };

impl Dialect {
    pub fn of(object: &Object<'_>) -> Option<&'static Self> {
        Self::of_kind(object.kind?, object.version)
    }

    pub fn of_kind(kind: Kind, version: &str) -> Option<&'static Self> {
        Some(match (kind, version) {
            (Kind::TfJob, _) => &TENSORFLOW,
            (Kind::PyTorchJob, _) => &PYTORCH,
            (Kind::XgBoostJob, _) => &XGBOOST,
            (Kind::PaddleJob, _) => &PADDLE,
            (Kind::JaxJob, _) => &JAX,
            (Kind::MxJob, _) => &MXNET,
            (Kind::MpiJob, "v1alpha1") => return None,
            (Kind::MpiJob, "v2beta1") => &MPI_V2,
            (Kind::MpiJob, _) => &MPI_V1,
            _ => return None,
        })
    }

    pub fn roles<'a>(&'static self, object: &Object<'a>) -> impl Iterator<Item = Role<'a>> + Clone + use<'a> {
        object.spec().get(self.roles_key).entries().filter(|node| node.is_map()).map(move |node| {
            let name = self.role_names.iter().find(|name| name.eq_ignore_ascii_case(node.key()));
            Role { node, name: name.copied().unwrap_or_default(), dialect: self }
        })
    }

    /// The roles that get pods. MPI Operator passes over any key but its own two.
    pub fn active_roles<'a>(&'static self, object: &Object<'a>) -> impl Iterator<Item = Role<'a>> + Clone + use<'a> {
        self.roles(object).filter(|role| !self.is_mpi_operator || role.is_spelt_right())
    }

    /// The values that a role's `restartPolicy` may have.
    pub fn restart_policies(&self) -> &'static [&'static str] {
        if self.is_mpi_operator { &["Never", "OnFailure"] } else { &["Never", "OnFailure", "Always", "ExitCode"] }
    }
}

impl<'a> Role<'a> {
    pub fn is_spelt_right(&self) -> bool {
        !self.name.is_empty() && self.name == self.node.key()
    }

    pub fn replicas(&self) -> Replicas<'a> {
        let is_mpi_worker = self.dialect.kind == Kind::MpiJob && self.name == "Worker";
        Replicas::written(self.node.get("replicas"), if is_mpi_worker { 0 } else { 1 })
    }

    pub fn pod_spec(&self) -> Option<Node<'a>> {
        self.node.at(&["template", "spec"])
    }

    /// The `restartPolicy` that its pods get. A value that is not valid counts as the default.
    pub fn pod_restart_policy(&self) -> &'a str {
        match self.node.get("restartPolicy").str().filter(|policy| self.dialect.restart_policies().contains(policy)) {
            // The operator then restarts the pod itself, by its exit code.
            Some("ExitCode") => "Never",
            Some(policy) => policy,
            None if self.dialect.is_mpi_operator && self.name == "Launcher" => "OnFailure",
            None => self.dialect.default_restart,
        }
    }
}
