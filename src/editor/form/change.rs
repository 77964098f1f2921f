//! Turns "set this field" into edits.

use super::spots::{Job, Spot};
use super::{Change, ChangeError, FieldId, FieldKind, command};
use crate::diagnostic::Edit;
use crate::document::edit::{Edits, Value};
use crate::document::{Lookup, Node};
use crate::kube::Quantity;
use crate::workload::Owner;

/// Fields beside a count of replicas that move with it, as long as all of a set are equal to it.
const TIED_COUNTS: [&[&str]; 2] = [&["completions"], &["minReplicas", "maxReplicas"]];

pub(super) fn edits(job: &Job<'_, '_>, change: &Change) -> Result<Vec<Edit>, ChangeError> {
    Ok(job.editor.finish(of_field(job, change)?)?)
}

fn of_field(job: &Job<'_, '_>, change: &Change) -> Result<Vec<Edit>, ChangeError> {
    let FieldId { kind, index, .. } = change.field;
    let value = change.value.as_deref();
    if kind == FieldKind::Role {
        return Ok(job.change_role(index, value).ok_or(ChangeError::NoSuchField)??);
    }
    if let Some(rows) = job.rows(change.field) {
        return Ok(job.change_row(&rows, change.field, value).ok_or(ChangeError::NoSuchField)??);
    }
    // A role, and a TorchX app, is known by having a name.
    let stays_when_empty = kind == FieldKind::RoleName || (kind == FieldKind::Name && !job.has_metadata());
    let value = value.filter(|value| stays_when_empty || !value.trim().is_empty());
    if let Some(edits) =
        job.change_spark_gpu(change.field, value.map(number)).or_else(|| job.change_patch(change.field, value))
    {
        return Ok(edits?);
    }
    let spots = job.spots(change.field);
    let edits = match (kind, value, spots.as_slice()) {
        (_, _, []) => return Err(ChangeError::NoSuchField),
        (_, _, [Spot { target: Err(refusal), .. }, ..]) => Err(refusal.clone()),
        (_, None, spots) => unset(job, change.field, spots),
        (FieldKind::Accelerator, Some(name), [new]) if new.entry().is_none() => add_accelerator(job, new, name),
        (FieldKind::Accelerator, Some(key), spots) => rename(job, spots, key),
        (FieldKind::Command, Some(line), [spot]) if job.has_metadata() => {
            set_list(job, spot, &command::command_words(line))
        }
        (FieldKind::Arguments, Some(line), [spot]) => set_list(job, spot, &command::argument_words(line)),
        (FieldKind::MachineType, Some(names), [spot]) if job.has_pools() && spot.value.is_some_and(Node::is_list) => {
            set_list(job, spot, &command::argument_words(&names.replace(',', " ")))
        }
        (FieldKind::Minimum | FieldKind::Maximum, Some(count), [spot]) => job.set(spot, number(count)),
        (FieldKind::Replicas, Some(count), [spot, ..]) => set_replicas(job, index, spot, count),
        (FieldKind::Cpu | FieldKind::Memory, Some(amount), [request, limit]) if stays_below(amount, request, limit) => {
            set_amount(job, request, amount)
        }
        (FieldKind::Cpu | FieldKind::Memory | FieldKind::AcceleratorCount, Some(amount), spots) => {
            together(spots.iter().map(|spot| set_amount(job, spot, amount)))
        }
        (_, Some(text), [spot, ..]) => job.set(spot, Value::String(text)),
    };
    Ok(edits?)
}

fn together(edits: impl Iterator<Item = Edits>) -> Edits {
    Ok(edits.collect::<Result<Vec<_>, _>>()?.concat())
}

fn set_list<'a>(job: &Job<'_, 'a>, spot: &Spot<'a>, words: &[String]) -> Edits {
    let (node, keys) = spot.target.clone()?;
    match words.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        [] => Ok(Vec::new()),
        words => job.editor.set_list(node, &keys, words),
    }
}

/// Anything but a plain whole number stays a string: a custom resource refuses `cpu: 0.5`, and takes `"0.5"`.
fn number(text: &str) -> Value<'_> {
    text.parse().ok().filter(|number: &i64| number.to_string() == text).map_or(Value::String(text), Value::Int)
}

fn set_amount<'a>(job: &Job<'_, 'a>, spot: &Spot<'a>, amount: &str) -> Edits {
    let is_quoted = spot.entry().is_some_and(|entry| entry.span().of(job.text).starts_with(['"', '\'']));
    job.set(spot, if is_quoted { Value::String(amount) } else { number(amount) })
}

/// A limit follows its request if the two were equal, or if the request would pass it.
fn stays_below(amount: &str, request: &Spot<'_>, limit: &Spot<'_>) -> bool {
    let [request, limit] = [request, limit].map(|spot| spot.value.and_then(Quantity::from_node));
    request != limit && Quantity::parse(amount) <= limit
}

fn set_replicas<'a>(job: &Job<'_, 'a>, role: usize, spot: &Spot<'a>, count: &str) -> Edits {
    let holder = job.groups.get(role).map(|group| match group.owner {
        Owner::Job(spec) => spec,
        _ => group.node,
    });
    let holder = holder.and_then(|holder| job.editor.written(holder).ok());
    let is_beside_it =
        spot.entry().is_some_and(|entry| holder.entry(entry.key()).map(Node::span) == Some(entry.span()));
    let is_tied = |keys: &&[&str]| {
        is_beside_it && keys.iter().all(|key| holder.get(key).is_some_and(|tied| tied.int() == spot.value.int()))
    };
    let tied = TIED_COUNTS.into_iter().filter(is_tied).flatten().filter_map(|key| holder.get(key));
    together(tied.map(|tied| job.editor.set(tied, &[], number(count))).chain([job.set(spot, number(count))]))
}

fn add_accelerator<'a>(job: &Job<'_, 'a>, spot: &Spot<'a>, name: &str) -> Edits {
    let (node, keys) = spot.target.clone()?;
    let keys: Vec<&str> =
        keys.split_last().map_or(&[][..], |(_, holder)| holder).iter().copied().chain([name]).collect();
    job.editor.set(node, &keys, Value::Int(1))
}

fn rename<'a>(job: &Job<'_, 'a>, spots: &[Spot<'a>], key: &str) -> Edits {
    together(spots.iter().filter_map(Spot::entry).map(|entry| job.editor.rename(entry, key)))
}

/// Takes out a field's entries, and with them the maps that held nothing else.
fn unset<'a>(job: &Job<'_, 'a>, id: FieldId, spots: &[Spot<'a>]) -> Edits {
    let resources = job.resources(id.index);
    let holders = match id.kind {
        FieldKind::Queue => {
            let of_jobs = job.object.spec().at(&["jobTemplate", "metadata"]);
            vec![job.object.metadata().get("labels"), of_jobs.get("labels"), of_jobs]
        }
        FieldKind::MachineType => vec![job.groups.get(id.index).and_then(|group| group.pod.get("nodeSelector"))],
        _ => vec![resources.get("requests"), resources.get("limits"), resources, job.allocatable(id.index)],
    };
    let mut doomed: Vec<_> = spots.iter().filter_map(Spot::entry).collect();
    for holder in holders.into_iter().flatten().filter_map(|holder| job.editor.written(holder).ok()) {
        let is_in = |nodes: &[Node<'_>], node: Node<'_>| nodes.iter().any(|other| other.key_span() == node.key_span());
        let entries: Vec<_> = holder.entries().collect();
        if !entries.is_empty() && entries.iter().all(|&entry| is_in(&doomed, entry)) {
            doomed.retain(|&node| !is_in(&entries, node));
            doomed.push(holder);
        }
    }
    together(doomed.into_iter().map(|node| job.editor.remove(node)))
}
