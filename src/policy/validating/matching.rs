//! Whether a policy's `matchConstraints`, or a binding's `matchResources`, take in a new object.

use crate::cel::{is_unknown, unknown};
use crate::cluster::Facts;
use crate::document::{Lookup, Node};
use crate::kube::selector::requirement_holds;
use crate::kube::{Kind, Object};
use crate::policy::admitted::{NAME_LABEL, is_namespaced, stored};
use crate::policy::request::resource_of;

/// From the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Applies {
    No,
    /// With the condition, which follows "if".
    If(&'static str),
    Yes,
}

impl From<bool> for Applies {
    fn from(is_so: bool) -> Self {
        if is_so { Self::Yes } else { Self::No }
    }
}

pub(super) struct Target<'a> {
    pub object: Object<'a>,
    pub facts: Facts<'a>,
    resource: String,
    is_namespaced: Option<bool>,
}

impl<'a> Target<'a> {
    pub fn new(object: Object<'a>, facts: Facts<'a>) -> Self {
        Self { object, facts, resource: resource_of(&object, facts), is_namespaced: is_namespaced(&object, facts) }
    }

    /// A policy with no rules takes nothing, but a binding with none takes all that its policy does.
    pub fn by_rules(&self, criteria: Option<Node<'_>>, if_no_rules: Applies) -> Applies {
        let is_exact = criteria.get("matchPolicy").str() == Some("Exact");
        let best = |key| criteria.get(key).items().map(|rule| self.by_rule(rule, is_exact)).max();
        let included = best("resourceRules").unwrap_or(if_no_rules);
        match best("excludeResourceRules") {
            Some(Applies::Yes) => Applies::No,
            Some(Applies::If(_)) => included.min(Applies::If("the policy's exclusions do not spare it")),
            _ => included,
        }
    }

    /// `admitted` has the labels that the server gives the object.
    pub fn by_selectors(&self, criteria: Option<Node<'_>>, admitted: Node<'a>) -> Applies {
        let by_object = selects(criteria.get("objectSelector"), admitted, Applies::No);
        let namespace = if self.object.is(Kind::Namespace) { Some(admitted) } else { self.namespace() };
        let doubt = Applies::If("its namespace has the labels that the policy selects");
        by_object.min(namespace.map_or(Applies::Yes, |it| selects(criteria.get("namespaceSelector"), it, doubt)))
    }

    /// `None` for an object that is in none. Of one that was not given, at most the name is known.
    pub fn namespace(&self) -> Option<Node<'a>> {
        let (arena, root) = (self.facts.arena, self.object.root);
        let name = self.object.namespace();
        match name.and_then(|name| self.facts.find(Kind::Namespace, name, root).root()) {
            _ if self.is_namespaced == Some(false) => None,
            Some(given) => Some(stored(given, self.facts)),
            None => {
                let rest = unknown(arena, root, "the object's Namespace, which was not given");
                let name = name.map_or(rest, |name| arena.string(root, name));
                let metadata = arena.map(root, [("name", name), ("labels", rest), ("annotations", rest)]);
                Some(arena.map(root, [("metadata", metadata), ("spec", rest), ("status", rest)]))
            }
        }
    }

    fn by_rule(&self, rule: Node<'_>, is_exact: bool) -> Applies {
        let listed = |key| rule.get(key).items().map(Node::text);
        let lists = |key, wanted: &str| listed(key).any(|item| item == "*" || item == wanted);
        let is_resource = |item: &str| ["*", &self.resource].contains(&item.strip_suffix("/*").unwrap_or(item));
        let is_named =
            listed("resourceNames").next().is_none() || listed("resourceNames").any(|it| it == self.object.name());
        let is_its_type = lists("apiGroups", self.object.group) && listed("resources").any(is_resource);
        if !(lists("operations", "CREATE") && is_its_type && is_named) {
            return Applies::No;
        }
        let is_served = |version| self.facts.cluster.schemas.shape_of(&Object { version, ..self.object }).is_some();
        let by_version = match lists("apiVersions", self.object.version) {
            false if !is_exact && listed("apiVersions").any(is_served) => {
                Applies::If("it is the same in the version that the policy reads")
            }
            is_listed => is_listed.into(),
        };
        by_version.min(match (rule.get("scope").str(), self.is_namespaced) {
            (None | Some("*" | ""), _) => Applies::Yes,
            (Some(scope), Some(is_namespaced)) => (is_namespaced == (scope == "Namespaced")).into(),
            _ => Applies::If("its kind has the scope that the policy names"),
        })
    }
}

/// `if_unknown` is the answer to a question about labels that we do not have.
pub(super) fn selects(selector: Option<Node<'_>>, object: Node<'_>, if_unknown: Applies) -> Applies {
    let labels = object.at(&["metadata", "labels"]);
    let ask = |key: &str, holds: &dyn Fn(Option<&str>) -> bool| {
        let is_known = |node: &Node<'_>| !is_unknown(*node);
        let name = if key == NAME_LABEL { object.at(&["metadata", "name"]).filter(is_known) } else { None };
        match labels.filter(|labels| !is_known(labels)) {
            None => holds(labels.get(key).map(Node::text)).into(),
            Some(_) => name.map_or(if_unknown, |name| holds(Some(name.text())).into()),
        }
    };
    let wanted = selector.get("matchLabels").entries().map(|it| ask(it.key(), &|label| label == Some(it.text())));
    let required = selector.get("matchExpressions").items().map(|requirement| {
        ask(requirement.get("key").str().unwrap_or_default(), &|label| requirement_holds(requirement, label))
    });
    wanted.chain(required).min().unwrap_or(Applies::Yes)
}
