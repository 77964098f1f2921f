//! The config's `policies`: short expressions over a job, of whatever kind.

use super::admitted::{admitted, decoded};
use super::levels::{Match, Scope};
use super::reading::{known_entries, one_of, required, string};
use super::request::{Operation, Request, creation};
use super::summary::{Part, summary};
use crate::cel::{self, Assertion, Breach, Declaration, Inputs, Verdict};
use crate::cluster::Facts;
use crate::diagnostic::words::quote;
use crate::document::{Lookup, Node, Stored, Unreadable};
use crate::kube::name::Shape;
use crate::kube::{Object, Role};
use crate::workload::Workload;

const KEYS: &[&str] = &["name", "match", "expression", "message", "messageExpression", "help", "path", "failurePolicy"];
const INPUTS: [Declaration; 3] = [
    Declaration::any("object"),
    Declaration::any("request"),
    Declaration { outline: Some(&Part::Whole), ..Declaration::any("workload") },
];
const OBJECT: usize = 0;
const REQUEST: usize = 1;
const WORKLOAD: usize = 2;

#[derive(Clone, Debug)]
pub struct SitePolicy {
    /// `policy/` and its name.
    pub id: String,
    pub help: Option<String>,
    /// Where its findings point. If absent, at the value that decided.
    pub path: Option<String>,
    /// An expression that has no value counts as false.
    pub fails_closed: bool,
    applies_to: Match,
    assertion: Assertion,
    reads_templates: bool,
}

/// The values of `INPUTS` for one object, each made when a policy first needs it.
pub struct Subject<'s, 'a> {
    object: Object<'a>,
    workload: Option<&'s Workload<'a>>,
    facts: Facts<'a>,
    request: Request<'a>,
    values: [Option<cel::Tree<'a>>; INPUTS.len()],
    has_templates: bool,
}

impl SitePolicy {
    pub(super) fn read_all(list: Node<'_>) -> Result<Vec<Self>, Unreadable> {
        let policies: Vec<Self> = super::reading::list(list, Self::read)?;
        for (position, (policy, item)) in policies.iter().zip(list.items()).enumerate() {
            if policies[..position].iter().any(|earlier| earlier.id == policy.id) {
                let name = required(item, "name")?;
                return Err(Unreadable::at(name, format!("two policies are named {}", name.describe())));
            }
        }
        Ok(policies)
    }

    fn read(map: Node<'_>) -> Result<Self, Unreadable> {
        known_entries(map, KEYS)?;
        let (name, expression) = (required(map, "name")?, required(map, "expression")?);
        if Shape::DnsSubdomain.check(&string(name)?.to_ascii_lowercase().replace('_', "-")).is_err() {
            return Err(Unreadable::expected(name, "a name of letters and digits, with `-` inside"));
        }
        let text = |key| map.get(key).map(string).transpose();
        text("message").and(text("messageExpression"))?;
        if expression.is_map() || expression.is_list() {
            return Err(Unreadable::expected(expression, "a string; put the expression in quotes"));
        }
        let assertion = Assertion::read(map, "expression", cel::Scope { inputs: &INPUTS, ..cel::Scope::default() });
        if !assertion.condition.as_ref().map_err(|error| error.within(expression))?.may_be_condition(WORKLOAD) {
            return Err(Unreadable::at(expression, "the expression must be true or false; compare it with something"));
        }
        if let (Some(Err(error)), Some(written)) = (&assertion.message_expression, map.get("messageExpression")) {
            return Err(error.within(written));
        }
        let names_templates = |text: &Node<'_>| text.text().contains("template") || text.text().contains("containers");
        let failure = |node| one_of(node, "a failure policy", [("Fail", true), ("Ignore", false)]);
        Ok(Self {
            id: format!("policy/{}", name.text()),
            help: text("help")?,
            path: text("path")?,
            fails_closed: map.get("failurePolicy").map_or(Ok(true), failure)?,
            applies_to: map
                .get("match")
                .map(|criteria| Match::read(criteria, &["namespaces", "kinds"]))
                .transpose()?
                .unwrap_or_default(),
            assertion,
            reads_templates: [Some(expression), map.get("messageExpression")].iter().flatten().any(names_templates),
        })
    }

    /// To every job, and to other objects only where it names their kind.
    pub fn applies(&self, subject: &Subject<'_, '_>) -> bool {
        let Subject { object, workload, .. } = subject;
        let is_job = workload.is_some() && object.kind.is_none_or(|kind| kind.role() == Role::Workload);
        (is_job || (self.applies_to.names_kinds() && (workload.is_some() || !self.reads_workload())))
            && self.applies_to.matches(Scope {
                file: None,
                kind: Some(object.kind_name),
                namespace: object.namespace(),
            })
    }

    pub fn judge(&self, subject: &mut Subject<'_, '_>) -> Option<Breach> {
        if self.reads_templates && !subject.has_templates {
            (subject.has_templates, subject.values[WORKLOAD]) = (true, None);
        }
        for input in (0..INPUTS.len()).filter(|&input| self.assertion.reads(input)) {
            subject.prepare(input);
        }
        self.assertion.judge(Inputs { values: &subject.values, variables: &[] }, &mut 0)
    }

    /// Whether the stored object was in breach already, and by at least as much as the changed one is.
    pub fn was_no_better(&self, breach: &Breach, new: &Subject<'_, '_>, stored: &mut Subject<'_, '_>) -> bool {
        let Some(earlier) = self.judge(stored) else { return false };
        match (&breach.evidence, &earlier.evidence) {
            _ if matches!(earlier.verdict, Verdict::Unknown(_)) && earlier.verdict != breach.verdict => false,
            (Some(now), Some(then)) => {
                let [new_root, old_root] = [new.object, stored.object].map(|object| object.root.path().to_string());
                now.is_no_worse_than(then, [&new_root, &old_root])
            }
            _ => new.object.spec().map(Stored::new) == stored.object.spec().map(Stored::new),
        }
    }

    pub fn reads_object(&self) -> bool {
        self.assertion.reads(OBJECT)
    }

    pub fn reads_workload(&self) -> bool {
        self.assertion.reads(WORKLOAD)
    }

    /// What to tell a user where the site gives no help.
    pub fn default_help(&self) -> String {
        let condition = self.assertion.condition.as_ref().map(cel::Program::text).unwrap_or_default();
        format!("Change the object so that {} holds, or ask the cluster's admins", quote(&condition))
    }

    pub(super) fn may_count_replicas(&self) -> bool {
        let condition = self.assertion.condition.as_ref().map(cel::Program::text).unwrap_or_default();
        ["pods", "gpus", "totals", "replicas"].iter().any(|word| condition.to_ascii_lowercase().contains(word))
    }
}

impl<'s, 'a> Subject<'s, 'a> {
    pub fn new(object: Object<'a>, workload: Option<&'s Workload<'a>>, facts: Facts<'a>, request: Request<'a>) -> Self {
        Self { object, workload, facts, request, values: Default::default(), has_templates: false }
    }

    fn prepare(&mut self, input: usize) {
        let Self { object, workload, facts, request, .. } = *self;
        let arena = facts.arena;
        let value = match (input, request.admission) {
            _ if self.values[input].is_some() => return,
            (OBJECT, None) => Some(admitted(&object, workload, facts)),
            (OBJECT, Some(_)) => Some(decoded(&object, object.root, facts)),
            (REQUEST, None) => Some(creation(&object, request.user, facts)),
            // The stored side of an update is judged as a new object, so that a rule on updates is never excused.
            (REQUEST, Some(given)) if matches!(request.operation, Operation::Create) => {
                Some(arena.set(given, &["operation"], arena.string(given, "CREATE")))
            }
            (REQUEST, given) => given,
            _ => workload.map(|workload| summary(workload, self.has_templates, arena)),
        };
        self.values[input] = value.map(cel::Tree::from);
    }
}
