//! Runs the cluster's ValidatingAdmissionPolicies on a new object, as the API server would.

mod matching;
mod parameters;

use std::cell::LazyCell;

use super::request::creation;
use crate::cel::{Breach, Inputs, Tree, Verdict, unknown};
use crate::cluster::Facts;
use crate::cluster::policies::AdmissionPolicy;
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node};
use crate::kube::{Kind, Object};
use matching::{Applies, Target};
use parameters::Parameters;

/// The strongest of a binding's `validationActions`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Deny,
    Warn,
    Audit,
}

pub struct Violation<'a> {
    pub policy: &'a AdmissionPolicy,
    pub action: Action,
    pub breach: Breach,
    /// What must be so for the policy to apply, where we cannot tell. It follows "if".
    pub condition: Option<&'static str>,
}

/// `admit` gives the object as admission sees it, and is called only if some policy is about its resource.
pub fn violations<'a>(
    object: Object<'a>,
    admit: &dyn Fn() -> Node<'a>,
    user: Option<&str>,
    facts: Facts<'a>,
) -> Vec<Violation<'a>> {
    let (given, arena, mut found) = (&facts.cluster.admission, facts.arena, Vec::new());
    let is_exempt =
        |kind: Kind| kind.is_file_only() || matches!(kind, Kind::AdmissionPolicy | Kind::AdmissionPolicyBinding);
    if given.bindings.is_empty() || object.kind.is_some_and(is_exempt) {
        return found;
    }
    let (target, admitted) = (Target::new(object, facts), LazyCell::new(admit));
    let context = LazyCell::new(|| {
        let authorizer = unknown(arena, object.root, "`authorizer`, which only the API server has");
        (creation(&object, user, facts), target.namespace(), authorizer)
    });
    for policy in &given.policies {
        let constraints = policy.constraints.as_ref().map(|stored| stored.load(arena, object.root));
        let by_policy = target.by_rules(constraints, Applies::No);
        for binding in given.bindings.iter().filter(|it| by_policy != Applies::No && it.policy == policy.name) {
            let binding = binding.spec.load(arena, object.root);
            let resources = binding.get("matchResources");
            let applies = by_policy
                .min(target.by_rules(resources, Applies::Yes))
                .min(target.by_selectors(constraints, *admitted))
                .min(target.by_selectors(resources, *admitted));
            if applies == Applies::No {
                continue;
            }
            let mut report = |action, breach, applies| {
                let condition = if let Applies::If(condition) = applies { Some(condition) } else { None };
                found.push(Violation { policy, action, breach, condition });
            };
            match parameters::find(policy, binding.get("paramRef"), &target) {
                Parameters::Each(each) => {
                    for (parameter, by_parameter) in each {
                        let (request, namespace, authorizer) = *context;
                        let values = [Some(*admitted), None, Some(request), parameter, namespace, Some(authorizer)];
                        for breach in breaches(policy, values.map(|value| value.map(Tree::from))) {
                            report(action_of(binding), breach, applies.min(by_parameter));
                        }
                    }
                }
                Parameters::Missing { named, is_sure } => {
                    let denies = binding.at(&["paramRef", "parameterNotFoundAction"]).str() != Some("Allow");
                    let message = "The policy needs its parameters".to_owned();
                    if !is_sure {
                        let verdict = Verdict::Unknown(format!("{named}, which was not given"));
                        report(action_of(binding), Breach { verdict, message, evidence: None }, applies);
                    } else if denies && policy.fails_closed {
                        // A binding that cannot be configured denies, whatever its actions.
                        let verdict = Verdict::Error(format!("the cluster lacks {named}"));
                        report(Action::Deny, Breach { verdict, message, evidence: None }, applies);
                    }
                }
            }
        }
    }
    found
}

fn action_of(binding: Node<'_>) -> Action {
    let has = |action| binding.get("validationActions").items().any(|item| item.text() == action);
    match (has("Deny"), has("Warn")) {
        (true, _) => Action::Deny,
        (false, true) => Action::Warn,
        (false, false) => Action::Audit,
    }
}

fn breaches(policy: &AdmissionPolicy, values: [Option<Tree<'_>>; 6]) -> Vec<Breach> {
    // The server has not looked the namespace up yet when it asks the match conditions.
    let [object, old, request, parameters, _, authorizer] = values;
    let early = Inputs { values: &[object, old, request, parameters, None, authorizer], variables: &policy.variables };
    let (mut failed, mut undecided) = (None, None);
    for (name, condition) in &policy.conditions {
        match Verdict::of(condition, early, &mut 0) {
            Verdict::Holds => {}
            Verdict::Fails => return Vec::new(),
            verdict @ Verdict::Unknown(_) => undecided = Some(verdict),
            verdict => {
                let message = format!("The match condition {} must have a value", quote(name));
                failed = Some(Breach { verdict, message, evidence: None });
            }
        }
    }
    let inputs = Inputs { values: &values, ..early };
    let mut breaches = match failed {
        Some(breach) => vec![breach],
        None => policy.validations.iter().filter_map(|validation| validation.judge(inputs, &mut 0)).collect(),
    };
    breaches.retain(|breach| policy.fails_closed || !matches!(breach.verdict, Verdict::Error(_)));
    if let Some(verdict) = undecided {
        breaches.iter_mut().for_each(|breach| breach.verdict = verdict.clone());
    }
    breaches
}
