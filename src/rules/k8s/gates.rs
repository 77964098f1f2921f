//! The API server's feature gates that change what it accepts.

use crate::rules::Context;

#[derive(Clone, Copy)]
pub(in crate::rules) struct Gate {
    pub name: &'static str,
    /// The release 1.N that brought it.
    since: u8,
    /// The release from which it is on by default.
    on_since: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum GateState {
    On,
    /// The site may have turned it on, and has not told us.
    OffByDefault,
    Off,
}

const NOT_YET: u8 = u8::MAX;

impl Gate {
    pub(super) const CLUSTER_TRUST_BUNDLES: Self = Self::new("ClusterTrustBundleProjection", 29, NOT_YET);

    pub(super) const DYNAMIC_RESOURCES: Self = Self::new("DynamicResourceAllocation", 26, 34);
    pub(super) const ENV_FILES: Self = Self::new("EnvFiles", 34, 35);
    pub(super) const HOSTNAME_OVERRIDE: Self = Self::new("HostnameOverride", 34, 35);
    pub(super) const IMAGE_VOLUME: Self = Self::new("ImageVolume", 31, 35);
    pub(super) const JOB_MANAGED_BY: Self = Self::new("JobManagedBy", 30, 32);
    pub(super) const NUMERIC_TOLERATIONS: Self = Self::new("TaintTolerationComparisonOperators", 35, NOT_YET);
    pub(super) const POD_CERTIFICATES: Self = Self::new("PodCertificateRequest", 34, NOT_YET);
    pub(super) const POD_LEVEL_RESOURCES: Self = Self::new("PodLevelResources", 32, 34);
    pub(super) const PROC_MOUNT: Self = Self::new("ProcMountType", 12, 33);
    pub(super) const RELAXED_DNS_SEARCH: Self = Self::new("RelaxedDNSSearchValidation", 32, 33);
    pub(super) const RELAXED_ENV_NAMES: Self = Self::new("RelaxedEnvironmentVariableValidation", 30, 32);
    pub(super) const RESIZE: Self = Self::new("InPlacePodVerticalScaling", 27, 33);
    pub(super) const RESTART_RULES: Self = Self::new("ContainerRestartRules", 34, 35);
    pub(super) const SELINUX_CHANGE_POLICY: Self = Self::new("SELinuxChangePolicy", 32, 33);
    pub(super) const SELINUX_MOUNT: Self = Self::new("SELinuxMount", 30, NOT_YET);
    pub(super) const STATEFUL_MAX_UNAVAILABLE: Self = Self::new("MaxUnavailableStatefulSet", 24, NOT_YET);
    pub(super) const STOP_SIGNALS: Self = Self::new("ContainerStopSignals", 33, NOT_YET);
    pub(super) const SUPPLEMENTAL_GROUPS_POLICY: Self = Self::new("SupplementalGroupsPolicy", 31, 33);
    pub(super) const USERS_ON_HOST_NETWORK: Self = Self::new("UserNamespacesHostNetworkSupport", 35, NOT_YET);
    pub(super) const USER_NAMESPACES: Self = Self::new("UserNamespacesSupport", 25, 33);
    pub(super) const VOLUME_ATTRIBUTES: Self = Self::new("VolumeAttributesClass", 29, 34);
    pub(super) const ZERO_SLEEP: Self = Self::new("PodLifecycleSleepActionAllowZero", 32, 33);

    const fn new(name: &'static str, since: u8, on_since: u8) -> Self {
        Self { name, since, on_since }
    }

    pub(super) fn exists(self, cx: &Context) -> bool {
        cx.kubernetes().0 >= self.since
    }

    pub(super) fn state(self, cx: &Context) -> GateState {
        match cx.config.feature_gate("kubernetes", self.name) {
            _ if !self.exists(cx) => GateState::Off,
            Some(false) => GateState::Off,
            None if cx.kubernetes().0 < self.on_since => GateState::OffByDefault,
            _ => GateState::On,
        }
    }
}
