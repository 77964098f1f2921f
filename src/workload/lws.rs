use super::Workload;
use crate::cluster::Facts;
use crate::kube::Object;

pub(super) fn adapt<'a>(_object: Object<'a>, _facts: Facts<'a>) -> Option<Workload<'a>> {
    None
}
