//! What becomes of the Ray container's own `command` and `args`.

use super::{RayCluster, RayGroup};
use crate::document::{Lookup, Node};

const OVERWRITE_ANNOTATION: &str = "ray.io/overwrite-container-cmd";
/// Holds the `ray start` line that KubeRay makes, for a command of the user's to run.
const GENERATED_LINE: &str = "KUBERAY_GEN_RAY_START_CMD";

#[derive(Clone, Debug)]
pub enum Startup<'a> {
    /// The container has no command, and runs KubeRay's `ray start` line.
    Generated,
    /// KubeRay joins the container's words into a shell line, and runs that first.
    After { prelude: String, origin: Node<'a> },
    /// The container's command is left alone.
    Own { runs_generated_line: bool },
}

impl<'a> Startup<'a> {
    pub fn of(group: RayGroup<'a>, cluster: RayCluster<'a>) -> Self {
        let container = group.ray_container();
        let (command, args) = (container.get("command"), container.get("args"));
        let words = || command.items().chain(args.items());
        let line = words().map(Node::text).collect::<Vec<_>>().join("  ");
        let of_pod = group.get("template").at(&["metadata", "annotations", OVERWRITE_ANNOTATION]);
        let is_true = |annotation: Option<Node<'_>>| annotation.str().is_some_and(|v| v.eq_ignore_ascii_case("true"));
        if is_true(of_pod)
            || is_true(cluster.annotation(OVERWRITE_ANNOTATION))
            || (!line.is_empty() && line.contains("ray start"))
        {
            return Self::Own { runs_generated_line: line.contains(GENERATED_LINE) };
        }
        words().next().map_or(Self::Generated, |origin| Self::After { prelude: line, origin })
    }

    /// Whether the group's `rayStartParams` are seen to reach `ray start`.
    pub fn uses_params(&self) -> bool {
        !matches!(self, Self::Own { runs_generated_line: false })
    }
}
