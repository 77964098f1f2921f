use super::{HEADER, config, managed, self_managed};
use crate::support::{Site, check, example};

/// Each row is a group's fields, then `=>` and its one finding as `severity rule field`, or nothing.
#[track_caller]
fn assert_rows(wrap: fn(&str) -> String, rows: &str) {
    let list = if wrap("").contains("managedNodeGroups") { "managedNodeGroups" } else { "nodeGroups" };
    for row in rows.lines().map(str::trim).filter(|row| !row.is_empty()) {
        let (fields, finding) = row.split_once(" =>").unwrap();
        let expected = finding.trim().rsplit_once(' ').map(|(verdict, path)| format!("{verdict} {list}[0].{path}"));
        check(wrap(fields)).gives(expected.as_deref().as_slice());
    }
}

#[track_caller]
fn assert_rows_in_both(rows: &str) {
    assert_rows(managed, rows);
    assert_rows(self_managed, rows);
}

fn with_metadata(metadata: &str, lines: &str) -> String {
    format!("{HEADER}metadata: {metadata}\n{lines}")
}

#[test]
fn the_example_is_valid() {
    check(example("clusters/eksctl.yaml")).is_clean();
}

#[test]
fn a_cluster_has_a_name_and_a_region() {
    check(HEADER).gives(&["error eks/cluster-name metadata"]);
    check(with_metadata("{region: us-west-2}", "")).gives(&["error eks/cluster-name metadata.name"]);
    check(with_metadata("{name: a.b, region: us-west-2}", "")).says("has `.`");
    check(with_metadata("{name: 7-Up, region: us-gov-east-1}", "")).is_clean();
    check(with_metadata("{name: ml, region: us-west-2a}", "")).gives(&["error eks/region metadata.region"]);
    check(config("availabilityZones: [us-west-2a, us-east-1a]")).gives(&["error eks/region availabilityZones[1]"]);
}

#[test]
fn long_names_fail_only_with_managed_groups() {
    let long = "n".repeat(64);
    let metadata = format!("{{name: {long}, region: us-west-2}}");
    check(with_metadata(&metadata, "nodeGroups: [{name: a}]")).is_clean();
    check(with_metadata(&metadata, "managedNodeGroups: [{name: a}]")).gives(&["error eks/cluster-name metadata.name"]);
    check(config(&format!("managedNodeGroups: [{{name: {long}}}]")))
        .gives(&["error eks/group-name managedNodeGroups[0].name"]);
    check(config(&format!("nodeGroups: [{{name: {long}}}]"))).gives(&["warning eks/group-name nodeGroups[0].name"]);
}

#[test]
fn group_names() {
    check(config("nodeGroups: [{minSize: 1}]")).gives(&["error eks/group-name nodeGroups[0].name"]);
    check(config("nodeGroups: [{name: a_b}]")).gives(&["error eks/group-name nodeGroups[0].name"]);
    check(config("managedNodeGroups: [{name: a_b}]")).gives(&["warning eks/group-name managedNodeGroups[0].name"]);
    check(config("nodeGroups: [{name: a}, {name: b}, {name: a}]")).gives(&["error eks/group-name nodeGroups[2].name"]);
}

#[test]
fn sizes() {
    assert_rows_in_both(
        "minSize: 0, desiredCapacity: 0, maxSize: 8 =>
        desiredCapacity: 0 =>
        minSize: 5 =>
        desiredCapacity: 1, maxSize: 1 =>
        minSize: 2, desiredCapacity: 1 => error eks/group-size desiredCapacity
        desiredCapacity: 5, maxSize: 4 => error eks/group-size desiredCapacity
        minSize: 3, maxSize: 2 => error eks/group-size maxSize
        maxSize: 1 => error eks/group-size maxSize
        minSize: -1 => error eks/group-size minSize
        minSize: '1', maxSize: 1 => error schema/wrong-type minSize",
    );
    assert_rows(
        managed,
        "minSize: 0, maxSize: 0 => warning eks/group-size maxSize
        updateConfig: {maxUnavailable: 2} =>
        updateConfig: {maxUnavailable: 3} => error eks/group-size updateConfig.maxUnavailable
        updateConfig: {} => error eks/group-size updateConfig
        updateConfig: {maxUnavailable: 1, maxUnavailablePercentage: 5} => error eks/group-size updateConfig.maxUnavailablePercentage",
    );
    check(managed("maxSize: 1")).says("below the default `minSize` of 2").underlines("1");
}

#[test]
fn instance_types() {
    assert_rows_in_both(
        "instanceSelector: {vCPUs: 4} =>
        instanceType: m5.large, instanceSelector: {vCPUs: 4} => error eks/instance-types instanceType
        instanceType: g5.3xlarge => warning eks/unlisted-type instanceType
        instanceType: G5.xlarge => warning eks/unlisted-type instanceType
        instanceType: n2-standard-4 => warning eks/unlisted-type instanceType
        instanceType: p9.96xlarge => info eks/unlisted-type instanceType
        instanceType: p3.16xlarge => info eks/unlisted-type instanceType
        instanceType: p3dn.24xlarge =>",
    );
    assert_rows(
        managed,
        "instanceType: m5.large, instanceTypes: [m5.large] => error eks/instance-types instanceType
        instanceTypes: [m5.large, m6g.large] => warning eks/instance-types instanceTypes[1]
        instanceTypes: [g5.xlarge, inf2.xlarge] => warning eks/instance-types instanceTypes[1]",
    );
    assert_rows(
        self_managed,
        "instanceType: mixed, instancesDistribution: {instanceTypes: [m5.large]} =>
        instancesDistribution: {}, instanceSelector: {gpus: 1} =>
        instanceType: m5.large, instancesDistribution: {instanceTypes: [m5.large]} => error eks/instance-types instanceType
        instancesDistribution: {} => error eks/instance-types instancesDistribution.instanceTypes",
    );
    let sizes = ["large", "xlarge", "2xlarge", "4xlarge", "8xlarge", "12xlarge", "24xlarge"];
    let types: Vec<_> =
        ["m5", "r5", "m6i"].iter().flat_map(|family| sizes.map(|size| format!("{family}.{size}"))).collect();
    check(self_managed(&format!("instancesDistribution: {{instanceTypes: {types:?}}}"))).says("has 21 types");
}

#[test]
fn spot() {
    let distribution =
        |fields: &str| self_managed(&format!("instancesDistribution: {{instanceTypes: [m5.large], {fields}}}"));
    assert_rows(
        distribution,
        "onDemandBaseCapacity: 0, onDemandPercentageAboveBaseCapacity: 100, spotInstancePools: 20 =>
        onDemandBaseCapacity: -1 => error eks/spot instancesDistribution.onDemandBaseCapacity
        onDemandPercentageAboveBaseCapacity: 101 => error eks/spot instancesDistribution.onDemandPercentageAboveBaseCapacity
        spotInstancePools: 0 => error eks/spot instancesDistribution.spotInstancePools
        spotInstancePools: 2, spotAllocationStrategy: capacity-optimized-prioritized => error eks/spot instancesDistribution.spotInstancePools
        spotAllocationStrategy: cheapest => error eks/spot instancesDistribution.spotAllocationStrategy",
    );
}

#[test]
fn labels() {
    for allowed in [
        "role",
        "x.node.kubernetes.io/a",
        "kubelet.kubernetes.io/a",
        "beta.kubernetes.io/os",
        "topology.kubernetes.io/zone",
        "notk8s.io/a",
    ] {
        assert_rows_in_both(&format!("labels: {{{allowed}: a}} =>"));
    }
    for reserved in ["kubernetes.io/role", "k8s.io/a", "app.kubernetes.io/name", "topology.kubernetes.io/rack"] {
        assert_rows_in_both(&format!("labels: {{{reserved}: a}} => error eks/reserved-label labels[{reserved}]"));
    }
}

#[test]
fn taints() {
    assert_rows_in_both(
        "taints: [{key: a, value: b, effect: NoExecute}] =>
        taints: [{effect: NoSchedule}] => error eks/taint taints[0].key
        taints: [{key: a b, effect: NoSchedule}] => error eks/taint taints[0].key
        taints: [{key: a, value: b c, effect: NoSchedule}] => error eks/taint taints[0].value
        taints: [{key: a}] => error eks/taint taints[0].effect",
    );
    assert_rows(
        self_managed,
        "taints: {a: 'b:NoSchedule', c: NoExecute, d: ':PreferNoSchedule'} =>
        taints: {a: b} => error eks/taint taints.a
        taints: {a: 'b:c:NoSchedule'} => error eks/taint taints.a
        taints: [a] => error eks/taint taints[0]
        taints: [{key: a, value: true, effect: NoSchedule}] => error eks/taint taints[0].value",
    );
    let checked = check(managed("taints: [{key: a, effect: NO_SCHEDULE}]"));
    assert_eq!(checked.first().fixes[0].edits[0].text, "NoSchedule");
}

#[test]
fn volumes() {
    assert_rows_in_both(
        "volumeIOPS: 16000, volumeThroughput: 1000 =>
        volumeType: io2, volumeIOPS: 256000 =>
        volumeIOPS: 16001 => error eks/volume volumeIOPS
        volumeType: io1, volumeIOPS: 99 => error eks/volume volumeIOPS
        volumeType: gp2, volumeIOPS: 3000 => error eks/volume volumeIOPS
        volumeType: io1, volumeThroughput: 125 => error eks/volume volumeThroughput
        volumeThroughput: 124 => error eks/volume volumeThroughput
        volumeType: gp4 => error eks/volume volumeType
        volumeKmsKeyID: key => error eks/volume volumeKmsKeyID
        volumeSize: 1, volumeEncrypted: true, volumeKmsKeyID: key =>",
    );
    assert_rows(managed, "volumeEncrypted: true, volumeName: /dev/xvda =>");
    assert_rows(
        self_managed,
        "volumeEncrypted: true => error eks/volume volumeEncrypted
        volumeName: /dev/xvda => error eks/volume volumeName",
    );
}

#[test]
fn ami_families() {
    assert_rows_in_both(
        "amiFamily: ubuntupro2404 =>
        amiFamily: Debian => error eks/ami-family amiFamily
        amiFamily: amazonlinux2 => warning eks/ami-family amiFamily
        amiFamily: Ubuntu2204, instanceType: g5.xlarge => warning eks/ami-for-type amiFamily
        amiFamily: Ubuntu2204, instanceType: trn1.2xlarge => error eks/ami-for-type amiFamily",
    );
    assert_rows(managed, "amiFamily: AmazonLinux2, ami: ami-1, overrideBootstrapCommand: join =>");
    assert_rows(
        self_managed,
        "amiFamily: WindowsServer2022CoreContainer, instanceType: m6g.large => error eks/ami-for-type amiFamily",
    );
    let old = |group| with_metadata("{name: ml, region: us-west-2, version: '1.32'}", group);
    check(old("nodeGroups: [{name: a, amiFamily: AmazonLinux2, instanceType: m6g.large}]")).is_clean();
    check(old("nodeGroups: [{name: a, amiFamily: AmazonLinux2, instanceType: g5g.xlarge}]"))
        .gives(&["error eks/ami-for-type nodeGroups[0].amiFamily"]);
}

#[test]
fn custom_amis() {
    assert_rows_in_both(
        "ami: ami-1 => error eks/custom-ami amiFamily
        ami: ami-1, amiFamily: Bottlerocket =>
        ami: ami-1, amiFamily: Ubuntu2404 => error eks/custom-ami overrideBootstrapCommand",
    );
    assert_rows(self_managed, "ami: ami-1, amiFamily: WindowsServer2022CoreContainer, maxPodsPerNode: 9 =>");
    assert_rows(
        managed,
        "ami: auto => error eks/custom-ami ami
        ami: ami-1, amiFamily: WindowsServer2022CoreContainer => error eks/custom-ami amiFamily
        ami: ami-1, amiFamily: AmazonLinux2023, maxPodsPerNode: 9 => error eks/custom-ami maxPodsPerNode
        ami: ami-1, amiFamily: AmazonLinux2023, releaseVersion: a => error eks/custom-ami releaseVersion",
    );
}

#[test]
fn bootstrap() {
    assert_rows_in_both(
        "overrideBootstrapCommand: join =>
        amiFamily: Bottlerocket, overrideBootstrapCommand: join => error eks/bootstrap overrideBootstrapCommand
        amiFamily: BottlerocketFips, preBootstrapCommands: [a] => error eks/bootstrap preBootstrapCommands",
    );
    assert_rows(
        managed,
        "amiFamily: Ubuntu2404, overrideBootstrapCommand: join => error eks/bootstrap overrideBootstrapCommand
        amiFamily: WindowsServer2022CoreContainer, overrideBootstrapCommand: join => error eks/bootstrap overrideBootstrapCommand",
    );
    assert_rows(
        self_managed,
        "bottlerocket: {} => error eks/bootstrap bottlerocket
        amiFamily: Bottlerocket, bottlerocket: {settings: {kubernetes: {max-pods: 9}}} => error eks/bootstrap bottlerocket.settings.kubernetes.max-pods
        amiFamily: Bottlerocket, kubeletExtraConfig: {} => error eks/bootstrap kubeletExtraConfig
        amiFamily: WindowsServer2019FullContainer, kubeletExtraConfig: {} => error eks/bootstrap kubeletExtraConfig
        kubeletExtraConfig: {clusterDomain: a} => error eks/bootstrap kubeletExtraConfig.clusterDomain",
    );
}

#[test]
fn launch_templates() {
    assert_rows(
        managed,
        "launchTemplate: {id: lt-1, version: '2'}, instanceTypes: [g5.xlarge], ssh: {allow: false}, efaEnabled: true =>
        launchTemplate: {} => error eks/launch-template launchTemplate.id
        launchTemplate: {id: lt-1, version: $Latest} => error eks/launch-template launchTemplate.version",
    );
    for field in [
        "instanceType: m5.large",
        "ami: ami-1",
        "volumeSize: 80",
        "maxPodsPerNode: 9",
        "placement: {groupName: a}",
        "ssh: {publicKeyName: a}",
        "securityGroups: {attachIDs: [sg-1]}",
        "preBootstrapCommands: [a]",
        "overrideBootstrapCommand: a",
    ] {
        let key = field.split(':').next().unwrap();
        assert_rows(managed, &format!("launchTemplate: {{id: lt-1}}, {field} => error eks/launch-template {key}"));
    }
}

#[test]
fn efa() {
    assert_rows_in_both(
        "efaEnabled: true, instanceType: p5.48xlarge, subnets: [a] =>
        efaEnabled: true => error eks/efa efaEnabled
        efaEnabled: true, instanceType: inf2.48xlarge => error eks/efa efaEnabled
        efaEnabled: true, instanceType: p5.48xlarge, subnets: [a, b] => error eks/efa subnets",
    );
    check(managed("efaEnabled: true, instanceTypes: [g5.8xlarge, g5.xlarge]"))
        .says("g5.xlarge has no EFA")
        .says("g5.8xlarge, g5.12xlarge");
}

#[test]
fn placement_and_reservations() {
    assert_rows_in_both(
        "availabilityZones: [us-west-2a], subnets: [a] => error eks/zones subnets
        placement: {groupName: ''} => error eks/zones placement.groupName
        instanceMarketOptions: {} => error eks/capacity-reservation instanceMarketOptions
        capacityReservation: {}, instanceMarketOptions: {marketType: spot} => error eks/capacity-reservation instanceMarketOptions.marketType
        capacityReservation: {capacityReservationPreference: any} => error eks/capacity-reservation capacityReservation.capacityReservationPreference
        capacityReservation: {capacityReservationPreference: open, capacityReservationTarget: {}} => error eks/capacity-reservation capacityReservation.capacityReservationTarget",
    );
    check(config("privateCluster: {enabled: true}\nnodeGroups: [{name: a, privateNetworking: true}, {name: b}]"))
        .gives(&["error eks/zones nodeGroups[1].privateNetworking"]);
}

#[test]
fn other_options() {
    assert_rows_in_both(
        "maxPodsPerNode: -1 => error eks/group-option maxPodsPerNode
        ssh: {enableSsm: false} => error eks/group-option ssh.enableSsm",
    );
    assert_rows(managed, "iam: {instanceProfileARN: a} => error eks/group-option iam.instanceProfileARN");
    assert_rows(
        self_managed,
        "maxInstanceLifetime: 86399 => error eks/group-option maxInstanceLifetime
        cpuCredits: Unlimited, instanceType: t3.large =>
        cpuCredits: unlimited => error eks/group-option cpuCredits
        cpuCredits: lots, instanceType: t3.large => error eks/group-option cpuCredits
        ssh: {publicKeyName: a, publicKeyPath: b} => error eks/group-option ssh.publicKeyPath",
    );
}

#[test]
fn a_value_that_cannot_be_read_stops_the_run_at_its_line() {
    for (cluster, words) in [
        (managed("maxSize: many"), "`managedNodeGroups[0].maxSize` is `many`"),
        (managed("instanceType: [m5.large]"), "a list"),
        (managed("instanceTypes: m5.large"), "not a list"),
        (managed("efaEnabled: 'true'"), "efaEnabled"),
        (managed("labels: [a]"), "not a map"),
        (self_managed("taints: [a]"), "taints[0]"),
        (self_managed("kubeletExtraConfig: {kubeReserved: {cpu: lots}}"), "`lots`"),
        (config("nodeGroups: {name: a}"), "not a list"),
    ] {
        let error = Site::cluster(&cluster).engine().err().unwrap_or_else(|| panic!("{cluster} was read")).to_string();
        assert!(error.starts_with("cluster.yaml:4:") && error.contains(words), "{error}");
    }
}

#[test]
fn other_faults_of_a_cluster_file_are_findings_in_it() {
    let checked = Site::cluster(&managed("maxSize: 1")).check(crate::support::POD);
    assert_eq!(checked.gives(&["error eks/group-size managedNodeGroups[0].maxSize"]).first().file, "cluster.yaml");
}

#[test]
fn only_a_stated_version_rules_amazon_linux_2_out() {
    let group = "nodeGroups: [{name: a, amiFamily: AmazonLinux2}]";
    check(config(group)).gives(&["warning eks/ami-family nodeGroups[0].amiFamily"]);
    check(with_metadata("{name: ml, region: us-west-2, version: '1.33'}", group))
        .gives(&["error eks/ami-family nodeGroups[0].amiFamily"]);
}

#[test]
fn a_role_that_exists_takes_no_policies() {
    assert_rows_in_both(
        "iam: {instanceRoleARN: a, withAddonPolicies: {fsx: false}} =>
         iam: {instanceRoleARN: a, withAddonPolicies: {fsx: true}} => error eks/iam iam.withAddonPolicies.fsx
         iam: {instanceRoleARN: a, instanceRoleName: b} => error eks/iam iam.instanceRoleName",
    );
    let account = |fields| check(config(&format!("iam: {{withOIDC: true, serviceAccounts: [{{{fields}}}]}}")));
    account("metadata: {name: a}, wellKnownPolicies: {autoScaler: true}").is_clean();
    account("metadata: {name: a}").gives(&["error eks/iam iam.serviceAccounts[0]"]);
    account("attachRoleARN: a").gives(&["error eks/iam iam.serviceAccounts[0].metadata"]);
}

#[test]
fn runtimes_and_images_that_eksctl_refuses_or_does_not_know() {
    assert_rows(
        managed,
        "amiFamily: AmazonLinux2023, ami: ami-1, ssh: {enableSsm: true} => error eks/custom-ami ssh.enableSsm",
    );
    assert_rows(
        self_managed,
        "containerRuntime: containerd, overrideBootstrapCommand: a => error eks/group-option overrideBootstrapCommand",
    );
    let unknown_to_eksctl = check(self_managed("amiFamily: Ubuntu2404, instanceType: trn2.3xlarge"));
    assert_eq!(unknown_to_eksctl.says("offer none").report.summary.errors, 0);
}
