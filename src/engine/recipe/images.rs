//! The cluster on which AWS tests its Deep Learning Containers.

use super::config::{DEFAULT_VOLUME_GIB, NodeGroup};
use super::{ClusterOptions, RecipeError};
use crate::diagnostic::words::{and_list, quote};
use crate::kube::image::Image;
use crate::workload::{Framework, Frameworks};

pub(super) const SSH_KEY: &str = "pytest.pem";

pub(super) struct ImageRecipe<'i> {
    images: &'i [String],
    framework: Framework,
    /// The framework, as the cluster's name has it.
    short_name: &'static str,
}

impl<'i> ImageRecipe<'i> {
    pub fn new(images: &'i [String]) -> Result<Self, RecipeError> {
        let common =
            images.iter().map(|image| frameworks(image)).filter(|set| !set.is_empty()).reduce(Frameworks::common);
        let recipes = [(Framework::PyTorch, "pt"), (Framework::TensorFlow, "tf"), (Framework::MxNet, "mx")];
        let shared = recipes.into_iter().find(|&(framework, _)| common.is_some_and(|set| set.contains(framework)));
        if let Some((framework, short_name)) = shared {
            return Ok(Self { images, framework, short_name });
        }
        let reason = match common {
            Some(set) if set.is_empty() => {
                "the images belong to different frameworks, and a cluster is for one [framework/mixed]"
            }
            _ => "no image is of PyTorch, TensorFlow or MXNet, the frameworks for which there is a recipe",
        };
        let describe = |image: &String| match frameworks(image) {
            set if set.is_empty() => format!("  {image}: no known framework"),
            set => format!("  {image}: {}", and_list(set.iter().map(Framework::title))),
        };
        Err(RecipeError::Unsuited(std::iter::once(reason.to_owned()).chain(images.iter().map(describe)).collect()))
    }

    pub fn name_stem(&self) -> String {
        format!("dlc-{}", self.short_name)
    }

    pub fn node_group(&self, options: &ClusterOptions) -> NodeGroup {
        let is_neuron = self.image_with("neuron").or(self.image_with("neuronx")).is_some();
        let (instance_type, volume_gib) =
            if is_neuron { ("inf1.xlarge", 500) } else { ("p3.16xlarge", DEFAULT_VOLUME_GIB) };
        let nodes = match self.framework {
            _ if options.pr => 1,
            Framework::PyTorch => 4,
            _ => 3,
        };
        NodeGroup {
            instance_type: options.instance_type.as_deref().unwrap_or(instance_type).to_owned(),
            min_nodes: nodes,
            nodes,
            max_nodes: nodes,
            volume_gib,
            ..NodeGroup::default()
        }
    }

    pub fn notes(&self, options: &ClusterOptions) -> Option<String> {
        if options.instance_type.is_some() {
            return None;
        }
        let image = self.image_with("neuronx")?;
        Some(format!(
            "{} is built for Inf2 and Trainium, not the recipe's inf1.xlarge; name another instance type",
            quote(image)
        ))
    }

    fn image_with(&self, token: &str) -> Option<&'i String> {
        self.images.iter().find(|image| Image::split(image).tokens().any(|word| word == token))
    }
}

/// TensorBoard shows the logs of any framework, whichever its image holds.
fn frameworks(reference: &str) -> Frameworks {
    let image = Image::split(reference);
    if image.name().starts_with("tensorboard") { Frameworks::default() } else { Frameworks::of_image(image) }
}
