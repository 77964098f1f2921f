//! Follows the steps and tasks from the entrypoint, and gives each pod its stage.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use super::values::{Parameters, Scope, is_unknown};
use super::{Spec, pod};
use crate::cluster::Facts;
use crate::diagnostic::Span;
use crate::document::{Lookup, Node};
use crate::kube::Object;
use crate::workload::nested::Run;
use crate::workload::{Group, Replicas, Stages, Workload, count};

/// Templates that call each other twice at each level make countless pods. Past this, each runs only once more.
const MOST_CALLS: usize = 300;
const MOST_DEPTH: usize = 30;
/// For `Scope`.
const BUDGET: usize = 32 << 20;

/// The steps or the tasks of a template.
pub(crate) fn calls(template: Node<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    let steps = template.get("steps").items().flat_map(|group| group.items());
    steps.chain(template.at(&["dag", "tasks"]).items()).filter(|call| call.is_map())
}

/// The tasks that a task waits for: where each is named, and its name.
pub(crate) fn awaited_by(task: Node<'_>) -> Vec<(Node<'_>, &str)> {
    let mut awaited: Vec<_> = task.get("dependencies").items().map(|name| (name, name.text())).collect();
    if let Some(logic) = task.get("depends").filter(|logic| !is_unknown(logic.text())) {
        let terms = logic.text().split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '.');
        awaited.extend(terms.filter_map(|term| Some((logic, term.split('.').next()?))));
    }
    awaited.retain(|(_, name)| !name.is_empty() && !is_unknown(name));
    awaited
}

pub(super) fn adapt<'a>(object: Object<'a>, facts: Facts<'a>) -> Option<Workload<'a>> {
    let spec = Spec::of(&object)?;
    let arguments = spec.node.at(&["arguments", "parameters"]).items();
    let globals = arguments.filter_map(|it| it.get("name").str().zip(it.get("value"))).collect();
    let (workload, budget) = (Workload::new(object, Vec::new()), Cell::new(BUDGET));
    let (callers, reached) = Default::default();
    let mut walk =
        Walk { spec: &spec, facts, globals: &globals, budget: &budget, workload, callers, reached, calls: 0 };
    let mut at = Position { stage: 0, run: Run::once(), boundary: None };
    for name in ["entrypoint", "onExit"].into_iter().filter_map(|key| spec.node.get(key).str()) {
        if let Some(template) = spec.named(name) {
            at.stage += walk.run(template, Some(spec.node), &Parameters::new(), at);
        }
    }
    // A library's templates can each be called. The rest of a workflow's run from a hook, or not at all.
    at.run.is_conditional = !spec.is_library;
    let is_graph = |template: &Node<'a>| calls(*template).next().is_some();
    for template in spec.templates().filter(is_graph).chain(spec.templates().filter(|it| !is_graph(it))) {
        if !walk.reached.contains(&template.span()) {
            at.stage += walk.run(template, None, &Parameters::new(), at);
        }
    }
    let mut workload = walk.workload;
    workload.groups.iter_mut().for_each(|group| group.may_gain_tolerations |= spec.is_library);
    Some(workload)
}

struct Walk<'w, 'a> {
    spec: &'w Spec<'a>,
    facts: Facts<'a>,
    globals: &'w Parameters<'a>,
    budget: &'w Cell<usize>,
    workload: Workload<'a>,
    /// The templates that are being run, outermost first.
    callers: Vec<Span>,
    reached: BTreeSet<Span>,
    calls: usize,
}

/// Where in the graph a template is run.
#[derive(Clone, Copy)]
struct Position<'a> {
    stage: u32,
    run: Run<'a>,
    /// The `steps` or `dag` template that calls it.
    boundary: Option<Node<'a>>,
}

impl<'w, 'a> Walk<'w, 'a> {
    fn scope<'s>(&self, inputs: &'s Parameters<'a>) -> Scope<'s, 'a>
    where
        'w: 's,
    {
        Scope { arena: self.facts.arena, workflow: self.globals, inputs, budget: self.budget }
    }

    /// Gives the number of stages that it takes. `outer` are the inputs of the template that `call` stands in.
    fn run(&mut self, template: Node<'a>, call: Option<Node<'a>>, outer: &Parameters<'a>, at: Position<'a>) -> u32 {
        if self.budget.get() == 0 || self.callers.len() > MOST_DEPTH || self.callers.contains(&template.span()) {
            return 0;
        }
        self.reached.insert(template.span());
        let read = [Some(template), self.spec.node.get("templateDefaults")].into_iter().flatten().map(Node::span);
        self.budget.set(self.budget.get().saturating_sub(read.map(|span| span.end() - span.start()).sum()));
        let inputs = self.inputs(template, call, outer);
        let scope = self.scope(&inputs);
        if let Some(resource) = template.get("resource") {
            // A patch is no whole object, and flags may turn kubectl's checks off.
            let creates = matches!(resource.get("action").str(), Some("create" | "apply" | "replace"));
            let manifest = resource.get("manifest").filter(|_| creates && resource.get("flags").items().is_empty());
            let objects = manifest.and_then(|manifest| scope.read(manifest)).unwrap_or_default();
            let run = Run { stage: Some(at.stage), ..at.run };
            let nest = |root| self.workload.nest(scope.arena.mark_unknown(root, &is_unknown), run, self.facts);
            return objects.into_iter().map(nest).max().unwrap_or(0);
        }
        if let Some(built) = pod::build(self.spec, template, at.boundary, scope) {
            let name = template.get("name").or(call.get("name")).filled().unwrap_or("main");
            let group = Group::new(name, template, built.template, at.run.copies);
            let mut group = group.with_main_container(pod::MAIN).in_team(self.workload.groups.len(), 1);
            group.stages = Stages::only(at.stage);
            group.is_partial = built.has_unread_patch;
            group.is_conditional = at.run.is_conditional || built.has_unread_patch;
            self.workload.groups.push(group);
            return 1;
        }
        self.callers.push(template.span());
        let first_group = self.workload.groups.len();
        let end = self.run_calls(template, &inputs, at);
        self.callers.pop();
        // A daemon stays up until the template that started it ends.
        let is_called = |group: &&mut Group<'a>| {
            group.node.get("daemon").is_true()
                && calls(template).filter_map(|call| self.spec.called_by(call)).any(|it| it.span() == group.node.span())
        };
        self.workload.groups[first_group..]
            .iter_mut()
            .filter(is_called)
            .for_each(|daemon| daemon.stages.last = end - 1);
        end - at.stage
    }

    fn inputs(&self, template: Node<'a>, call: Option<Node<'a>>, outer: &Parameters<'a>) -> Parameters<'a> {
        let arguments = call.at(&["arguments", "parameters"]).items();
        let arguments: BTreeMap<_, _> = arguments.filter_map(|it| Some((it.get("name").str()?, it))).collect();
        let value = |input: Node<'a>| {
            let name = input.get("name").str()?;
            let value = match arguments.get(name) {
                Some(argument) => argument.get("value"),
                None => input.get("value").or(input.get("default")).filter(|_| !input.has("valueFrom")),
            };
            Some((name, self.scope(outer).fill(value?)))
        };
        let mut inputs: Parameters<'a> = template.at(&["inputs", "parameters"]).items().filter_map(value).collect();
        if call.has("inline") {
            inputs.extend(outer);
        }
        inputs
    }

    /// Gives the first stage after the last of a template's steps or tasks.
    fn run_calls(&mut self, template: Node<'a>, inputs: &Parameters<'a>, at: Position<'a>) -> u32 {
        let limits =
            [template, self.spec.node].map(|holder| count(holder.get("parallelism")).filter(|&limit| limit > 0));
        let limit = limits.into_iter().flatten().min().unwrap_or(u64::MAX);
        let is_crowded = calls(template).map(|call| repeats(call).now).sum::<u64>() > limit;
        let (mut end, mut next_turn) = (at.stage, at.stage);
        let mut run = |walk: &mut Self, call: Node<'a>, start: u32| {
            // Calls that may exclude each other, or that `parallelism` holds back, are counted one at a time.
            let takes_turns = is_crowded || call.has("when");
            let stage = if takes_turns { start.max(next_turn) } else { start };
            let (own, mut run) = (repeats(call), at.run);
            run.copies =
                Replicas::fixed(own.now.min(limit).saturating_mul(run.copies.now), own.node.or(run.copies.node));
            run.is_conditional |= may_be_skipped(call) || template.at(&["dag", "target"]).is_some();
            walk.calls += 1;
            let may_repeat = walk.calls <= MOST_CALLS && walk.budget.get() > BUDGET / 2;
            let callee = walk.spec.called_by(call).filter(|it| may_repeat || !walk.reached.contains(&it.span()));
            let position = Position { stage, run, boundary: Some(template) };
            let after = stage + callee.map_or(0, |callee| walk.run(callee, Some(call), inputs, position));
            next_turn = if takes_turns { after } else { next_turn };
            after
        };
        for side_by_side in template.get("steps").items() {
            end = side_by_side.items().map(|step| run(self, step, end)).fold(end, u32::max);
        }
        let mut ends = BTreeMap::new();
        for task in in_order(template) {
            let start = awaited_by(task).iter().filter_map(|(_, name)| ends.get(name).copied()).max();
            ends.insert(task.get("name").str().unwrap_or_default(), run(self, task, start.unwrap_or(at.stage)));
        }
        ends.into_values().fold(end, u32::max)
    }
}

fn may_be_skipped(call: Node<'_>) -> bool {
    call.has("when") || call.get("depends").str().is_some_and(|logic| logic.contains(['.', '|', '!']))
}

/// How often a loop runs its template. Once, if that is not known.
fn repeats(call: Node<'_>) -> Replicas<'_> {
    let sequence = call.get("withSequence");
    let number = |key| sequence.get(key).and_then(|it| it.text().parse::<i32>().ok());
    match (call.get("withItems"), number("count"), number("end")) {
        (Some(items), ..) => Replicas::fixed(items.items().len().max(1) as u64, Some(items)),
        (_, Some(count), _) => Replicas::fixed(count.max(0).unsigned_abs().into(), sequence.get("count")),
        (_, _, Some(end)) if number("start").is_some() || !sequence.has("start") => {
            Replicas::fixed(u64::from(end.abs_diff(number("start").unwrap_or(0))) + 1, sequence.get("end"))
        }
        _ => Replicas::fixed(1, None),
    }
}

/// A DAG's tasks, each after those that it waits for. Those of a cycle are left out.
fn in_order(template: Node<'_>) -> Vec<Node<'_>> {
    let tasks: Vec<_> = template.at(&["dag", "tasks"]).items().collect();
    let positions: BTreeMap<_, _> = tasks.iter().enumerate().map(|(at, task)| (task.get("name").str(), at)).collect();
    let (mut followers, mut waits) = (vec![Vec::new(); tasks.len()], vec![0; tasks.len()]);
    for (at, &task) in tasks.iter().enumerate() {
        for &awaited in awaited_by(task).iter().filter_map(|&(_, name)| positions.get(&Some(name))) {
            followers[awaited].push(at);
            waits[at] += 1;
        }
    }
    let (mut order, mut done) = (Vec::from_iter((0..tasks.len()).filter(|&at| waits[at] == 0)), 0);
    while let Some(&at) = order.get(done) {
        for &follower in &followers[at] {
            waits[follower] -= 1;
            order.extend((waits[follower] == 0).then_some(follower));
        }
        done += 1;
    }
    order.into_iter().map(|at| tasks[at]).collect()
}
