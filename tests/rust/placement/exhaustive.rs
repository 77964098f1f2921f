//! Random small gangs of unlike groups, against a search through every packing.

use super::build::*;

type Size = [u32; 2];

struct Pod {
    size: Size,
    group: usize,
    /// It takes a host port, and so shares no node with another that does.
    has_port: bool,
    /// The only pool that it selects.
    pool: Option<usize>,
    /// The group that it is never on one node with.
    avoids: Option<usize>,
}

fn can_pack<'p>(pods: &[&'p Pod], nodes: &mut [(usize, Size, Vec<&'p Pod>)]) -> bool {
    let Some((&pod, rest)) = pods.split_first() else { return true };
    (0..nodes.len()).any(|index| {
        let (pool, size, residents) = &nodes[index];
        let has_room = |axis: usize| residents.iter().chain([&pod]).map(|it| it.size[axis]).sum::<u32>() <= size[axis];
        let clashes = |other: &&Pod| {
            (pod.has_port && other.has_port) || pod.avoids == Some(other.group) || other.avoids == Some(pod.group)
        };
        if pod.pool.is_some_and(|only| only != *pool) || !has_room(0) || !has_room(1) || residents.iter().any(clashes) {
            return false;
        }
        nodes[index].2.push(pod);
        let is_packed = can_pack(rest, nodes);
        nodes[index].2.pop();
        is_packed
    })
}

fn manifest(Pod { size: [cpus, gpus], has_port, pool, avoids, .. }: &Pod) -> String {
    let term = |group| format!("{{topologyKey: {HOSTNAME}, labelSelector: {{matchLabels: {{role: g{group}}}}}}}");
    let fields = [
        has_port.then(|| "containers: {0: {ports: [{containerPort: 1, hostPort: 1}]}}".to_owned()),
        pool.map(|pool| format!("nodeSelector: {{pool: p{pool}}}")),
        avoids.map(|group| format!("affinity: {{podAntiAffinity: {{{REQUIRED}: [{}]}}}}", term(group))),
    ];
    let spec = fields.into_iter().flatten().collect::<Vec<_>>().join(", ");
    asking(&format!("cpu: {cpus}, nvidia.com/gpu: {gpus}"), &format!("{{{spec}}}"))
}

#[test]
fn an_error_means_that_no_packing_exists_and_silence_that_one_does() {
    const ROUNDS: u64 = 300;
    let (mut errors, mut warnings, mut false_alarms) = (0, 0, 0);
    for seed in 0..ROUNDS {
        let mut dice = fastrand::Rng::with_seed(seed);
        let (mut cluster, mut all_nodes) = (String::new(), Vec::new());
        for pool in 0..2 {
            let (count, [cpus, gpus]) = (dice.usize(1..=2), [dice.u32(8..=12), dice.u32(0..=2) * 4]);
            let overlay = format!(
                "{{metadata: {{labels: {{pool: p{pool}}}}}, status: {{allocatable: {{cpu: {cpus}, nvidia.com/gpu: {gpus}}}}}}}"
            );
            cluster += &nodes(&format!("p{pool}"), count, &overlay);
            all_nodes.extend((0..count).map(|_| (pool, [cpus, gpus], Vec::new())));
        }
        let groups: Vec<_> = (0..3)
            .map(|group| {
                let size = [dice.u32(1..=6), dice.u32(0..=6).saturating_sub(3)];
                let (pool, avoids) =
                    ((dice.u8(..6) == 0).then(|| dice.usize(..2)), (dice.u8(..6) == 0).then(|| dice.usize(..3)));
                (Pod { size, group, has_port: dice.u8(..6) == 0, pool, avoids }, dice.usize(1..=3))
            })
            .collect();
        let tasks: Vec<_> =
            groups.iter().map(|(pod, count)| (format!("g{}", pod.group), *count as u64, manifest(pod))).collect();
        let job =
            gang(&tasks.iter().map(|(role, count, pod)| (role.as_str(), *count, pod.as_str())).collect::<Vec<_>>());

        let pods: Vec<_> = groups.iter().flat_map(|(pod, count)| std::iter::repeat_n(pod, *count)).collect();
        let exists = can_pack(&pods, &mut all_nodes);
        match check(&cluster, &job).report.diagnostics.first().map(|finding| finding.severity.name()) {
            None => assert!(exists, "seed {seed}: silence, yet it cannot be packed"),
            Some("error") => {
                assert!(!exists, "seed {seed}: an error, yet it can be packed");
                errors += 1;
            }
            Some(_) => (warnings, false_alarms) = (warnings + 1, false_alarms + u64::from(exists)),
        }
    }
    println!("{ROUNDS} gangs: {errors} errors, {warnings} warnings, of which {false_alarms} could be packed");
    assert!((ROUNDS / 4..ROUNDS * 3 / 4).contains(&errors), "the rounds should fall on both sides");
    assert!(warnings <= ROUNDS / 15 && false_alarms <= ROUNDS / 50, "too much is left in doubt");
}
