use std::collections::BTreeSet;

use super::{KINDS, webhook};
use crate::document::{Lookup, Node};
use crate::rules::demands::no_repeats;
use crate::rules::graph::refuse_unknown;
use crate::rules::{Context, Reporter};
use crate::workload::grove::scaling_groups;

rule! {
    /// A name in a PodCliqueSet stands twice, names no clique, or makes the pods' names too long.
    ///
    /// Cliques differ in `name` and in `roleName`, and each is in one scaling group at most. The names of the set, a
    /// clique and its group have 45 characters at most together.
    ///
    /// ```yaml fails PodCliqueSet
    /// template: {cliques: {1: {spec: {roleName: leader}}}}
    /// ```
    /// ```yaml passes PodCliqueSet
    /// template: {cliques: {1: {spec: {roleName: follower}}}}
    /// ```
    id: "grove/name",
    severity: Error,
    gate: Operator,
    follows: "Grove 0.1",
    checks: [Kinds(KINDS, check)],
}

const LONGEST: usize = 45;

fn check(cx: &Context, report: &mut Reporter) {
    let (server, set) = (&mut webhook(cx, report), cx.object.spec().get("template"));
    let (cliques, groups) = (set.get("cliques").items(), set.get("podCliqueScalingGroups").items());
    let names = || cliques.clone().filter_map(|clique| clique.get("name"));
    let members = || groups.clone().flat_map(|group| group.get("cliqueNames").items());
    no_repeats(server, "The role", &mut cliques.clone().filter_map(|it| it.at(&["spec", "roleName"])));
    no_repeats(server, "The scaling group", &mut groups.clone().filter_map(|it| it.get("name")));
    no_repeats(server, "In the scaling groups, the clique", &mut members());
    for name in names().chain(groups.clone().filter_map(|it| it.get("name"))) {
        server.value(name).object_name();
    }
    let known: BTreeSet<_> = names().map(Node::text).collect();
    for member in members().filter(|member| !known.contains(member.text())) {
        refuse_unknown(member, "clique", member.text(), &mut known.iter().copied(), server);
    }

    let group_of = scaling_groups(set);
    let length = |name: Node| {
        name.text().len() + group_of.get(name.text()).and_then(|it| it.1.get("name").str()).map_or(0, str::len)
    };
    if let Some((own, clique)) = cx.object.name_node().zip(names().max_by_key(|&name| length(name))) {
        let together = cx.object.stored_name().len() + length(clique);
        if together > LONGEST {
            let name = clique.describe();
            server
                .refuse(own, format_args!("With the clique {name} and any group of it, the names have {together} characters, and {LONGEST} is the most"))
                .help("Shorten the name of the set, the clique or its scaling group")
                .related(clique, "the clique");
        }
    }
}
