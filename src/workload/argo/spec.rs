//! The spec that Argo's four kinds share.

use std::collections::BTreeMap;

use crate::document::{Lookup, Node};
use crate::kube::{Kind, Object};

/// A template is of exactly one of these.
pub(crate) const TEMPLATE_TYPES: [&str; 10] =
    ["container", "script", "containerSet", "resource", "dag", "steps", "suspend", "data", "http", "plugin"];

/// Those that run a pod of the user's.
pub(crate) const POD_TYPES: [&str; 3] = ["container", "script", "containerSet"];

pub(crate) struct Spec<'a> {
    pub node: Node<'a>,
    /// Workflows call its templates, and may bring arguments, volumes and tolerations of their own.
    pub is_library: bool,
    by_name: BTreeMap<&'a str, Node<'a>>,
}

impl<'a> Spec<'a> {
    pub fn of(object: &Object<'a>) -> Option<Self> {
        let node = if object.is(Kind::CronWorkflow) { object.spec().get("workflowSpec") } else { object.spec() };
        let named = node.get("templates").items().rev().filter_map(|it| Some((it.get("name").str()?, it)));
        Some(Self {
            node: node.filter(|node| node.is_map())?,
            is_library: object.is(Kind::WorkflowTemplate) || object.is(Kind::ClusterWorkflowTemplate),
            by_name: named.collect(),
        })
    }

    pub fn templates(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.node.get("templates").items().filter(|template| template.is_map())
    }

    /// Those too that a step holds `inline`, each with the template around it.
    pub fn all_templates(&self) -> Vec<(Node<'a>, Option<Node<'a>>)> {
        let mut all = Vec::new();
        for template in self.templates() {
            all.push((template, None));
            all.extend(super::calls(template).filter_map(|call| Some((call.get("inline")?, Some(template)))));
        }
        all
    }

    pub fn named(&self, name: &str) -> Option<Node<'a>> {
        self.by_name.get(name).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.by_name.keys().copied()
    }

    /// The template that a step, a task or a hook runs, if it is one of this spec's.
    pub fn called_by(&self, call: Node<'a>) -> Option<Node<'a>> {
        call.get("inline").or_else(|| self.named(call.get("template").str()?))
    }

    /// The lists in which a template's mounts look for their volumes, in order. The last holds claims.
    pub fn volume_lists(&self, template: Node<'a>) -> [Option<Node<'a>>; 4] {
        let spec = self.node;
        [
            template.get("volumes"),
            spec.at(&["templateDefaults", "volumes"]),
            spec.get("volumes"),
            spec.get("volumeClaimTemplates"),
        ]
    }
}
