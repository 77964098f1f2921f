//! The kubelet's settings.

use super::Fleet;
use crate::document::Unreadable;
use crate::kube::Object;

pub(super) fn read(_object: &Object<'_>, _fleet: &mut Fleet) -> Result<(), Unreadable> {
    Ok(())
}

#[derive(Clone, Debug, Default)]
pub struct Kubelet {}
