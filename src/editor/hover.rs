//! What the word under the pointer means.

use serde::Serialize;

use super::cursor::Place;
use super::outline::{self, Outline, Role};
use super::vocabulary::RESOURCES;
use crate::catalog::tpu::{self, Generation};
use crate::catalog::{self, Machine};
use crate::diagnostic::words::{count, or_list, printable, quote};
use crate::diagnostic::{LineIndex, Position, Range, Span};
use crate::document::{self, Lookup, Node};
use crate::kube::{Object, Quantity, resource};
use crate::schema::{Form, Shape};
use crate::workload::ray::{self, RayCluster, RayGroup};
use crate::{Engine, Source};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Hover {
    pub range: Range,
    /// Markdown with nothing but paragraphs and code spans. Text from a file stands only in the latter.
    pub text: String,
}

pub fn hover(engine: &Engine, source: Source<'_>, position: Position) -> Option<Hover> {
    let text = super::text_of(source)?;
    let lines = LineIndex::new(&text);
    let offset = lines.offset(position);
    let document = outline::document_around(&text, offset);
    let outline = Outline::of(&text, document);
    let word = outline.word_at(offset)?;
    let is_key = word.role() == Role::Key;
    let place =
        Some(Place::under(if is_key { word } else { word.parent() }, engine.cluster())).filter(|it| it.is_known)?;

    let value = if is_key { word.children().next().filter(|it| it.role() == Role::Value) } else { Some(word) };
    let paragraphs = [
        describe_field(&place).filter(|_| is_key),
        value.and_then(|value| describe_value(value.text(), &place)),
        describe_ray_cpu(document.of(&text), offset - document.start(), &place),
    ];
    let text = paragraphs.into_iter().flatten().reduce(|all, next| format!("{all}\n\n{next}"))?;
    Some(Hover { range: lines.range(word.token().span), text })
}

fn code(text: &str) -> String {
    quote(&printable(text).replace('`', "'"))
}

/// "a list of strings"
pub(super) fn type_of(shape: &Shape) -> String {
    let plural = match shape.inner().map(|inner| (inner.record(), &inner.form)) {
        Some((Some(_), _)) if matches!(shape.form, Form::List(_)) => " of maps",
        Some((_, Form::String)) => " of strings",
        Some((_, Form::Quantity)) => " of quantities",
        Some((_, Form::Int32 | Form::Int64)) => " of whole numbers",
        _ => "",
    };
    [shape.noun(), plural].concat()
}

fn describe_field(place: &Place<'_>) -> Option<String> {
    let shape = place.shape?;
    let mut text = format!("{}: {}", code(place.key()), type_of(shape));
    if place.field.is_some_and(|field| field.is_required) {
        text += ", required";
    }
    let limits = shape.limits.as_ref().filter(|_| matches!(shape.form, Form::Int32 | Form::Int64));
    for (bound, words) in
        limits.into_iter().flat_map(|it| [(it.min, ["at least", "above"]), (it.max, ["at most", "below"])])
    {
        text.extend(bound.map(|bound| format!(", {} {}", words[usize::from(bound.is_exclusive)], bound.value as i64)));
    }
    if let choices @ [_, ..] = &place.choices()[..] {
        text += &format!(". It may be {}", or_list(choices.iter().map(|choice| code(choice))));
    }
    let default = shape.default.as_deref().filter(|default| !default.is_empty());
    text.extend(default.map(|default| format!(". The default is {}", code(default))));
    Some(text + ".")
}

fn describe_value(value: &str, place: &Place<'_>) -> Option<String> {
    let meaning = if place.holds_machine_type() {
        describe_machine(&catalog::find(value)?)
    } else if place.node_label() == Some(tpu::TOPOLOGY_LABEL) {
        slice_of(value, place.chosen_tpu())?
    } else if place.outer_key() == "allocatable" || place.shape.is_some_and(|it| matches!(it.form, Form::Quantity)) {
        describe_amount(Quantity::parse(value).filter(|amount| !amount.is_negative())?, place.key())
    } else {
        return None;
    };
    Some(format!("{}: {meaning}.", code(value)))
}

fn describe_amount(amount: Quantity, name: &str) -> String {
    if !resource::is_bytes(name) && name != "sizeLimit" {
        let counts = RESOURCES.iter().find(|(known, _)| *known == name).map_or("units", |&(_, counts)| counts);
        return format!(
            "{amount} {}",
            if amount == Quantity::units(1) { counts.trim_end_matches('s') } else { counts }
        );
    }
    if amount < Quantity::units(1024) {
        return format!("{amount} bytes");
    }
    let bytes = amount.ceil();
    format!("{}, or {} ({} bytes)", in_units(bytes, 1024, "iB"), in_units(bytes, 1000, "B"), with_commas(bytes))
}

/// "1.5 GiB", to two decimals.
fn in_units(bytes: i128, base: i128, suffix: &str) -> String {
    let step = (1..=6).rev().find(|&step| bytes >= base.pow(step)).unwrap_or(1);
    let hundredths = (bytes * 100 + base.pow(step) / 2) / base.pow(step);
    let prefix = char::from(b"KMGTPE"[step as usize - 1]);
    format!("{} {prefix}{suffix}", Quantity::millis(10) * u64::try_from(hundredths).unwrap_or(u64::MAX))
}

fn with_commas(number: i128) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", with_commas(number / 1000), number % 1000) }
}

/// "96 vCPUs · 1152 GiB · 8 × A100"
pub(super) fn sizes_of(machine: &Machine) -> String {
    let memory = Quantity::millis(10) * ((u64::from(machine.memory_mib) * 100 + 512) / 1024);
    let mut text = format!("{} · {memory} GiB", count(machine.vcpus.into(), "vCPU"));
    if let Some(accelerator) = machine.accelerator {
        text += " · ";
        text.extend(accelerator.count.map(|count| format!("{count} × ")));
        text += accelerator.model;
    }
    text
}

fn describe_machine(machine: &Machine) -> String {
    let mut text = sizes_of(machine);
    let device_memory = machine.accelerator.and_then(|accelerator| accelerator.memory_mib);
    text.extend(device_memory.map(|mib| format!(" of {}", in_units(i128::from(mib) << 20, 1024, "iB"))));
    if machine.efa_interfaces > 0 {
        text += &format!(" · {}", count(machine.efa_interfaces.into(), "EFA interface"));
    }
    let retired = if machine.is_retired { " · retired" } else { "" };
    format!("{text} · {}{retired}. Pods get less CPU and memory than that", machine.architecture.name())
}

/// "16 chips on 4 hosts"
pub(super) fn slice_of(topology: &str, generation: Option<Generation>) -> Option<String> {
    let chips = tpu::chips(topology)?;
    Some(match generation.map_or(&[][..], |generation| generation.chips_a_host(topology)) {
        [] => count(chips, "chip"),
        sizes => {
            format!("{} on {}", count(chips, "chip"), or_list(sizes.iter().map(|each| count(chips / each, "host"))))
        }
    })
}

/// On a Ray group's name, and on each field that its CPU figure could come from.
fn describe_ray_cpu(document: &str, offset: usize, place: &Place<'_>) -> Option<String> {
    let keys = ["headGroupSpec", "groupName", "rayStartParams", "CPU", "num-cpus", resource::CPU];
    if !keys.contains(&place.key()) || !ray::KINDS.contains(&place.kind?) {
        return None;
    }
    let holds = |span: Span| (span.start()..span.end()).contains(&offset);
    let is_on = |node: &Node<'_>| holds(node.key_span()) || (node.entries().is_empty() && holds(node.span()));
    let mut text = None;
    document::read(document, |document| {
        let objects = document.root.into_iter().flat_map(Object::all_in).flatten();
        for group in objects.filter_map(RayCluster::of).flat_map(RayCluster::groups) {
            let names = [Some(group.node), group.get("groupName"), group.get("rayStartParams")];
            if names.iter().chain(&cpu_sources(group).map(|(node, _)| node)).flatten().any(is_on) {
                text = Some(explain_cpu(group));
            }
        }
    });
    text
}

/// In the order in which they count.
fn cpu_sources(group: RayGroup<'_>) -> [(Option<Node<'_>>, &'static str); 4] {
    [
        (group.get("resources").get("CPU"), "the group's `resources.CPU`"),
        (group.param("num-cpus"), "`num-cpus` in `rayStartParams`"),
        (group.container_resources("limits").get(resource::CPU), "the first container's CPU limit"),
        (group.container_resources("requests").get(resource::CPU), "the first container's CPU request"),
    ]
}

fn explain_cpu(group: RayGroup<'_>) -> String {
    let sources = cpu_sources(group);
    let mut written = sources.iter().filter(|(node, _)| node.is_some()).map(|&(_, source)| source);
    let Some(source) = written.next() else {
        return format!("Ray finds no CPU figure for this group. It looks at {}.", or_list(sources.map(|it| it.1)));
    };
    let cpus = ray::node_resources(group).ok().and_then(|resources| u64::try_from(*resources.get("CPU")?).ok());
    let figure = cpus.map_or("the CPUs".to_owned(), |cpus| count(cpus, "CPU"));
    let outranked = written.next().map(|next| format!(", which outranks {next}")).unwrap_or_default();
    format!("Ray counts {figure} for each pod of this group, from {source}{outranked}.")
}
