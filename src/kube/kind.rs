//! The kinds that willrun knows.

/// What an object of a kind is to willrun.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It makes pods.
    Workload,
    /// It describes the cluster's machines.
    Machines,
    /// Workloads refer to it, or are subject to it. It has checks of its own.
    Fact,
    /// As a fact, but its own rules are not ours to check.
    Context,
}

macro_rules! kinds {
    ($($variant:ident: $group:literal $name:literal, $role:ident, $scope:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind { $($variant),* }

        impl Kind {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn find(group: &str, name: &str) -> Option<Self> {
                match (name, group) { $(($name, $group) => Some(Self::$variant),)* _ => None }
            }

            /// Empty for Kubernetes' core group.
            pub fn group(self) -> &'static str {
                match self { $(Self::$variant => $group),* }
            }

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            pub fn role(self) -> Role {
                match self { $(Self::$variant => Role::$role),* }
            }

            /// The API server itself validates it, with no CRD.
            pub fn is_built_in(self) -> bool {
                match self {
                    $(Self::$variant => matches!(
                        $group,
                        "" | "apps" | "batch" | "scheduling.k8s.io" | "node.k8s.io" | "apiextensions.k8s.io"
                    )),*
                }
            }

            pub fn is_namespaced(self) -> bool {
                match self { $(Self::$variant => Scope::$scope == Scope::Namespaced),* }
            }
        }
    };
}

#[derive(PartialEq)]
enum Scope {
    Namespaced,
    Global,
}

kinds! {
    Pod: "" "Pod", Workload, Namespaced;
    Job: "batch" "Job", Workload, Namespaced;
    CronJob: "batch" "CronJob", Workload, Namespaced;
    Deployment: "apps" "Deployment", Workload, Namespaced;
    ReplicaSet: "apps" "ReplicaSet", Workload, Namespaced;
    StatefulSet: "apps" "StatefulSet", Workload, Namespaced;
    DaemonSet: "apps" "DaemonSet", Workload, Namespaced;

    RayCluster: "ray.io" "RayCluster", Workload, Namespaced;
    RayJob: "ray.io" "RayJob", Workload, Namespaced;
    RayService: "ray.io" "RayService", Workload, Namespaced;
    RayCronJob: "ray.io" "RayCronJob", Workload, Namespaced;
    TfJob: "kubeflow.org" "TFJob", Workload, Namespaced;
    PyTorchJob: "kubeflow.org" "PyTorchJob", Workload, Namespaced;
    XgBoostJob: "kubeflow.org" "XGBoostJob", Workload, Namespaced;
    PaddleJob: "kubeflow.org" "PaddleJob", Workload, Namespaced;
    JaxJob: "kubeflow.org" "JAXJob", Workload, Namespaced;
    MxJob: "kubeflow.org" "MXJob", Workload, Namespaced;
    MpiJob: "kubeflow.org" "MPIJob", Workload, Namespaced;
    ElasticTrainingJob: "kai.alibabacloud.com" "TrainingJob", Workload, Namespaced;
    TrainJob: "trainer.kubeflow.org" "TrainJob", Workload, Namespaced;
    VolcanoJob: "batch.volcano.sh" "Job", Workload, Namespaced;
    SparkApplication: "sparkoperator.k8s.io" "SparkApplication", Workload, Namespaced;
    ScheduledSparkApplication: "sparkoperator.k8s.io" "ScheduledSparkApplication", Workload, Namespaced;
    JobSet: "jobset.x-k8s.io" "JobSet", Workload, Namespaced;
    LeaderWorkerSet: "leaderworkerset.x-k8s.io" "LeaderWorkerSet", Workload, Namespaced;
    TorchxApp: "torchx" "AppDef", Workload, Namespaced;

    Node: "" "Node", Machines, Global;
    EksctlCluster: "eksctl.io" "ClusterConfig", Machines, Global;
    KarpenterNodePool: "karpenter.sh" "NodePool", Machines, Global;
    KubeletConfiguration: "kubelet.config.k8s.io" "KubeletConfiguration", Machines, Global;
    ClusterFacts: "willrun" "ClusterFacts", Machines, Global;

    Namespace: "" "Namespace", Fact, Global;
    ResourceQuota: "" "ResourceQuota", Fact, Namespaced;
    LimitRange: "" "LimitRange", Fact, Namespaced;
    TrainingRuntime: "trainer.kubeflow.org" "TrainingRuntime", Fact, Namespaced;
    ClusterTrainingRuntime: "trainer.kubeflow.org" "ClusterTrainingRuntime", Fact, Global;
    VolcanoQueue: "scheduling.volcano.sh" "Queue", Fact, Global;
    VolcanoPodGroup: "scheduling.volcano.sh" "PodGroup", Fact, Namespaced;
    ClusterQueue: "kueue.x-k8s.io" "ClusterQueue", Fact, Global;
    LocalQueue: "kueue.x-k8s.io" "LocalQueue", Fact, Namespaced;
    ResourceFlavor: "kueue.x-k8s.io" "ResourceFlavor", Fact, Global;
    Cohort: "kueue.x-k8s.io" "Cohort", Fact, Global;

    AdmissionCheck: "kueue.x-k8s.io" "AdmissionCheck", Context, Global;
    PriorityClass: "scheduling.k8s.io" "PriorityClass", Context, Global;
    RuntimeClass: "node.k8s.io" "RuntimeClass", Context, Global;
    ConfigMap: "" "ConfigMap", Context, Namespaced;
    Service: "" "Service", Context, Namespaced;
    PersistentVolumeClaim: "" "PersistentVolumeClaim", Context, Namespaced;
    AdmissionPolicy: "admissionregistration.k8s.io" "ValidatingAdmissionPolicy", Context, Global;
    AdmissionPolicyBinding: "admissionregistration.k8s.io" "ValidatingAdmissionPolicyBinding", Context, Global;
    CustomResourceDefinition: "apiextensions.k8s.io" "CustomResourceDefinition", Context, Global;
}

impl Kind {
    /// It is a file for some other program, and is never sent to the API server.
    pub fn is_file_only(self) -> bool {
        matches!(self, Self::EksctlCluster | Self::KubeletConfiguration | Self::ClusterFacts | Self::TorchxApp)
    }
}
