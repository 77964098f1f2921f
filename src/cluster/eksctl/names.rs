//! The labels that eksctl and EKS set or reserve, and the names of regions.

pub const GROUP_NAME_LABEL: &str = "alpha.eksctl.io/nodegroup-name";
pub const CLUSTER_NAME_LABEL: &str = "alpha.eksctl.io/cluster-name";
pub const MANAGED_GROUP_LABEL: &str = "eks.amazonaws.com/nodegroup";
pub const CAPACITY_TYPE_LABEL: &str = "eks.amazonaws.com/capacityType";

/// Whether a kubelet may not give its own node this label.
pub fn is_reserved_label(key: &str) -> bool {
    let Some((prefix, name)) = key.split_once('/') else { return false };
    let is_under =
        |domain: &str| prefix.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    let is_well_known = matches!(
        (prefix, name),
        ("kubernetes.io", "hostname" | "os" | "arch")
            | ("beta.kubernetes.io", "os" | "arch" | "instance-type")
            | ("topology.kubernetes.io" | "failure-domain.beta.kubernetes.io", "zone" | "region")
    );
    let is_left_to_nodes = is_well_known || is_under("node.kubernetes.io") || is_under("kubelet.kubernetes.io");
    (is_under("kubernetes.io") || is_under("k8s.io")) && !is_left_to_nodes
}

/// Whether it has the form of `us-west-2` or `us-gov-east-1`.
pub fn is_region(name: &str) -> bool {
    let Some((area, number)) = name.rsplit_once('-') else { return false };
    let consists_of = |word: &str, class: fn(&u8) -> bool| !word.is_empty() && word.as_bytes().iter().all(class);
    consists_of(number, u8::is_ascii_digit)
        && area.contains('-')
        && area.split('-').all(|word| consists_of(word, u8::is_ascii_lowercase))
}
