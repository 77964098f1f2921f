//! The model of a predictor, in either of the two ways to write it.

use crate::document::{Lookup, Node};

/// Each names a model's format. KServe takes the first that it finds, in this order, over any `model` beside it.
pub(crate) const FRAMEWORKS: [&str; 10] =
    ["sklearn", "tensorflow", "xgboost", "pytorch", "triton", "onnx", "huggingface", "pmml", "lightgbm", "paddle"];

#[derive(Clone, Copy)]
pub(crate) struct Model<'a> {
    /// `model`, or a framework's block. A container's fields stand on it.
    pub node: Node<'a>,
    pub is_multi_node: bool,
}

impl<'a> Model<'a> {
    pub fn of(predictor: Node<'a>) -> Option<Self> {
        let node = FRAMEWORKS.iter().chain(&["model"]).find_map(|key| predictor.get(key)).filter(|it| it.is_map())?;
        Some(Self { node, is_multi_node: predictor.has("workerSpec") })
    }

    fn is_framework(self) -> bool {
        self.node.key() != "model"
    }

    /// The name of its runtime, if it gives one.
    pub fn runtime(self) -> Option<Node<'a>> {
        self.node.get("runtime").filter(|name| name.filled().is_some())
    }

    pub fn format(self) -> &'a str {
        if self.is_framework() { self.node.key() } else { self.format_node().str().unwrap_or_default() }
    }

    pub fn format_node(self) -> Node<'a> {
        self.node.at(&["modelFormat", "name"]).unwrap_or(self.node)
    }

    pub fn version(self) -> Option<Node<'a>> {
        self.node.at(&["modelFormat", "version"])
    }

    /// After the webhook's defaults. Absent if it is left to the runtime.
    pub fn protocol(self) -> Option<&'a str> {
        let is_v2 = match self.format() {
            "triton" | "vLLM" => true,
            "onnx" | "huggingface" => self.is_framework(),
            _ => false,
        };
        self.node.get("protocolVersion").str().or(is_v2.then_some("v2"))
    }
}
