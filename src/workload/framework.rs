//! Which ML framework an image holds, as far as its name tells.

use super::{Group, Workload};
use crate::document::Lookup;
use crate::kube::image::Image;
use crate::kube::{Container, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framework {
    PyTorch,
    TensorFlow,
    MxNet,
    Jax,
}

impl Framework {
    pub const ALL: [Self; 4] = [Self::PyTorch, Self::TensorFlow, Self::MxNet, Self::Jax];

    /// As in a plan or a config.
    pub fn id(self) -> &'static str {
        self.names().0
    }

    /// As in a message.
    pub fn title(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::PyTorch => ("pytorch", "PyTorch"),
            Self::TensorFlow => ("tensorflow", "TensorFlow"),
            Self::MxNet => ("mxnet", "MXNet"),
            Self::Jax => ("jax", "JAX"),
        }
    }

    /// The framework that a kind's operator wires up.
    pub fn of_kind(kind: Kind) -> Option<Self> {
        let id = kind.adapter()?.framework?;
        Self::ALL.into_iter().find(|framework| framework.id() == id)
    }

    /// Only a whole word counts, with any digits after it: `tf2`, but not `platform`. TF32 is a number format.
    fn of_token(token: &str) -> Option<Self> {
        if !matches!(token.as_bytes(), [b'j' | b'm' | b'p' | b't' | b'J' | b'M' | b'P' | b'T', ..]) {
            return None;
        }
        let word = token.trim_end_matches(|c: char| c.is_ascii_digit());
        let is = |name: &str| word.eq_ignore_ascii_case(name);
        Self::ALL.into_iter().find(|&framework| {
            is(framework.id())
                || (framework == Self::PyTorch && is("torch"))
                || (framework == Self::TensorFlow && is("tf") && !token.eq_ignore_ascii_case("tf32"))
        })
    }
}

/// A set, since one image may hold several. An empty one means unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Frameworks(u8);

impl Frameworks {
    pub fn of_image(image: Image<'_>) -> Self {
        Self(image.tokens().filter_map(Framework::of_token).fold(0, |set, framework| set | 1 << framework as u8))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, framework: Framework) -> bool {
        self.0 & 1 << framework as u8 != 0
    }

    pub fn common(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn iter(self) -> impl Iterator<Item = Framework> {
        Framework::ALL.into_iter().filter(move |&framework| self.contains(framework))
    }
}

impl<'a> Workload<'a> {
    /// The containers that take part in the job and whose image names a framework.
    pub fn framework_containers(&self) -> impl Iterator<Item = (&Group<'a>, &Container<'a>, Frameworks)> {
        let working_groups = self.groups.iter().filter(|group| !group.is_auxiliary);
        working_groups
            .flat_map(|group| group.pod.regular_containers().map(move |container| (group, container)))
            .filter_map(|(group, container)| Some((group, container, Frameworks::of_image(container.image()?))))
            .filter(|(group, container, frameworks)| !frameworks.is_empty() && !is_tensorboard(group, container))
    }

    /// The one framework that all its images hold, or else the one that its kind stands for.
    pub fn framework(&self) -> Option<&'static str> {
        let of_kind = self.object.adapter().framework;
        let Some(common) = self.framework_containers().map(|(.., set)| set).reduce(Frameworks::common) else {
            return of_kind;
        };
        common.iter().map(Framework::id).find(|&id| common.iter().count() == 1 || Some(id) == of_kind)
    }
}

/// TensorBoard ships in TensorFlow's image, and shows the logs of any framework.
fn is_tensorboard(group: &Group<'_>, container: &Container<'_>) -> bool {
    let mut words = ["command", "args"]
        .into_iter()
        .flat_map(|key| container.get(key).items())
        .flat_map(|argument| argument.text().split_ascii_whitespace());
    // A training script may be handed a folder of that name, but it does not take TensorBoard's flag too.
    let runs_it = words.any(|word| matches!(word.rsplit('/').next(), Some("tensorboard" | "tensorboard.main")))
        && words.any(|word| word.starts_with("--logdir"));
    runs_it
        || container.name.contains("tensorboard")
        || group.role.eq_ignore_ascii_case("tensorboard")
        || container.get("command").items().next().is_some_and(|program| program.text().ends_with("tensorboard"))
        || container.image().is_some_and(|image| image.name().starts_with("tensorboard"))
}
