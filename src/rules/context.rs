//! All that a rule may know about the object being checked.

use std::cell::OnceCell;

use crate::cluster::Facts;
use crate::kube::{KubernetesVersion, Object, Role};
use crate::placement::{self, Placement};
use crate::policy::{Config, Request};
use crate::workload::Workload;

pub struct Context<'a> {
    pub object: Object<'a>,
    pub workload: Option<&'a Workload<'a>>,
    pub facts: Facts<'a>,
    pub config: &'a Config,
    pub request: Request<'a>,
    placement: OnceCell<Option<Placement>>,
}

impl<'a> Context<'a> {
    pub fn new(
        object: Object<'a>,
        workload: Option<&'a Workload<'a>>,
        facts: Facts<'a>,
        config: &'a Config,
        request: Request<'a>,
    ) -> Self {
        Self { object, workload, facts, config, request, placement: OnceCell::new() }
    }

    pub fn kubernetes(&self) -> KubernetesVersion {
        self.facts.cluster.schemas.version
    }

    /// Worked out once for all rules. A runtime on its own starts no pods, and so has none.
    pub fn placement(&self) -> Option<&Placement> {
        let starts_pods = self.object.kind.is_none_or(|kind| kind.role() == Role::Workload);
        self.placement.get_or_init(|| placement::place(self.workload.filter(|_| starts_pods)?, self.facts)).as_ref()
    }
}
