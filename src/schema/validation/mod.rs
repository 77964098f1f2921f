//! A CRD's `x-kubernetes-validations`, which are its rules in CEL, and the keywords that `logic` reads.

mod logic;

use logic::{Demand, Judge};

use super::shape::{Form, Shape};
use crate::cel::{Assertion, Breach, Declaration, Inputs, MAX_STEPS, Reading, Scope, Tree, Verdict};
use crate::document::{Lookup, Node, Stored};

/// For all the rules of one object, as in Kubernetes.
const MOST_STEPS: usize = 10 * MAX_STEPS;
/// Each costs a second evaluation, for its evidence.
const MOST_BREACHES: usize = 50;

pub struct Validation {
    test: Test,
    /// What the rule is about, from the value that it stands on.
    pub field_path: Option<Box<str>>,
}

enum Test {
    Rule(Box<Assertion>),
    Keyword(Demand),
}

pub struct Broken<'a> {
    pub validation: &'a Validation,
    pub node: Node<'a>,
    pub breach: Breach,
}

/// Gives `shape` the rules that apply to a new object, and what they need to know of its value.
pub(super) fn read(schema: Option<Node<'_>>, shape: &mut Shape) {
    if let Some(default) = schema.get("default") {
        shape.limits_mut().default_tree = Some(Stored::new(default));
    }
    match schema.get("format").str() {
        Some("date") => shape.limits_mut().reading = Reading::Date,
        Some("duration") => shape.limits_mut().reading = Reading::Duration,
        Some("byte") => shape.limits_mut().reading = Reading::Bytes,
        _ => {}
    }
    for demand in logic::read(schema) {
        shape.limits_mut().validations.push(Validation { test: Test::Keyword(demand), field_path: None });
    }
    for rule in schema.get("x-kubernetes-validations").items() {
        let inputs = &[Declaration::any("self"), Declaration { is_absent: true, ..Declaration::any("oldSelf") }];
        let assertion = Assertion::read(rule, "rule", Scope { inputs, variables: &[], has_escaped_fields: true });
        let is_transition = match &assertion.condition {
            Ok(program) => program.reads(1),
            Err(_) => rule.get("rule").str().is_some_and(|text| text.contains("oldSelf")),
        };
        if !is_transition || rule.get("optionalOldSelf").is_true() {
            let field_path = rule.get("fieldPath").filled().map(Box::from);
            shape.limits_mut().validations.push(Validation { test: Test::Rule(Box::new(assertion)), field_path });
        }
    }
}

impl Shape {
    /// At any depth.
    pub fn has_validations(&self) -> bool {
        self.limits.as_ref().is_some_and(|limits| !limits.validations.is_empty())
            || match &self.form {
                Form::Record(record) => record.has_validations,
                Form::List(inner) | Form::Map(inner) | Form::ObjectMeta(Some(inner)) => inner.has_validations(),
                _ => false,
            }
    }

    /// The rules that a decoded object does not pass.
    pub fn broken_validations<'a>(&'a self, root: Node<'a>) -> Vec<Broken<'a>> {
        let mut run = Run { broken: Vec::new(), steps: 0, keyword_steps: 0 };
        run.visit(root, self);
        run.broken
    }
}

struct Run<'a> {
    broken: Vec<Broken<'a>>,
    steps: usize,
    /// Apart, since the server does not charge keywords to its rules' budget.
    keyword_steps: usize,
}

impl<'a> Run<'a> {
    fn visit(&mut self, node: Node<'a>, shape: &'a Shape) {
        if node.is_null() || !shape.has_validations() {
            return;
        }
        for validation in shape.limits.iter().flat_map(|limits| &limits.validations) {
            if self.steps > MOST_STEPS || self.broken.len() >= MOST_BREACHES {
                return;
            }
            let assertion = match &validation.test {
                Test::Rule(assertion) => assertion,
                Test::Keyword(demand) => {
                    let mut judge = Judge { steps: &mut self.keyword_steps, most_steps: MAX_STEPS };
                    if let Some((node, message)) = judge.breach(demand, node) {
                        let breach = Breach { verdict: Verdict::Fails, message, evidence: None };
                        self.broken.push(Broken { validation, node, breach });
                    }
                    continue;
                }
            };
            let values = &[Some(Tree { node, schema: Some(shape) })];
            let breach = assertion.judge(Inputs { values, variables: &[] }, &mut self.steps);
            let spent =
                || Breach { verdict: Verdict::Exhausted, message: "The rules must hold".into(), evidence: None };
            let breach = breach.or_else(|| (self.steps > MOST_STEPS).then(spent));
            self.broken.extend(breach.map(|breach| Broken { validation, node, breach }));
        }
        for child in node.entries().chain(node.items()) {
            let inner = match &shape.form {
                Form::ObjectMeta(name) if child.key() == "name" => name.as_deref(),
                Form::ObjectMeta(_) => None,
                _ => shape.child(child.key()),
            };
            inner.into_iter().for_each(|inner| self.visit(child, inner));
        }
    }
}
