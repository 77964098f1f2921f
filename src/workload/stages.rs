//! When a workload's groups run. Groups of different stages never run at the same time, so they do not add up.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::{Group, Workload};
use crate::kube::Quantity;

/// Each stage is packed and summed on its own, so their number bounds that work.
pub(super) const MOST_STAGES: u32 = 500;

/// The first and the last stage in which a group runs, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stages {
    pub first: u32,
    pub last: u32,
}

impl Stages {
    pub const ALL: Self = Self { first: 0, last: u32::MAX };

    pub fn only(stage: u32) -> Self {
        Self { first: stage, last: stage }
    }
}

impl Group<'_> {
    pub(crate) fn runs_in(&self, stage: u32) -> bool {
        (self.stages.first..=self.stages.last).contains(&stage)
    }

    pub(crate) fn pods_in(&self, stage: u32) -> u64 {
        if self.runs_in(stage) { self.replicas.now } else { 0 }
    }
}

impl<'a> Workload<'a> {
    /// Most workloads have only one.
    pub(crate) fn stages(&self) -> RangeInclusive<u32> {
        0..=self.groups.iter().map(|group| group.stages.first).max().unwrap_or(0).min(MOST_STAGES)
    }

    /// The stage in which `share` adds up to most, and that sum. Of equals, the last: a job's own work follows its setup.
    pub(crate) fn peak(&self, share: &dyn Fn(&Group<'a>) -> u64) -> (u32, u64) {
        let shares: Vec<_> = self.groups.iter().map(share).collect();
        let sum_in = |stage| {
            let running = self.groups.iter().zip(&shares).filter(|(group, _)| group.runs_in(stage));
            (stage, running.fold(0_u64, |sum, (_, &share)| sum.saturating_add(share)))
        };
        self.stages().map(sum_in).max_by_key(|&(_, sum)| sum).unwrap_or_default()
    }

    /// The most pods that run at one time.
    pub(crate) fn peak_pods(&self) -> u64 {
        self.peak(&|group| group.replicas.now).1
    }

    /// The most that its pods request at one time, by resource.
    pub fn total_requests(&self) -> BTreeMap<&'a str, Quantity> {
        let requests: Vec<_> = self.groups.iter().map(|group| group.pod.requests()).collect();
        let mut peaks = BTreeMap::<_, Quantity>::new();
        for stage in self.stages() {
            let mut sums = BTreeMap::<_, Quantity>::new();
            for (group, requests) in self.groups.iter().zip(&requests).filter(|(group, _)| group.runs_in(stage)) {
                for (&resource, &each) in requests {
                    let (sum, peak) = (sums.entry(resource).or_default(), peaks.entry(resource).or_default());
                    *sum += each * group.replicas.now;
                    *peak = (*sum).max(*peak);
                }
            }
        }
        peaks
    }
}
