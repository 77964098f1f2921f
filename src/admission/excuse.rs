//! Finds the errors of an update that the stored object already had, so that it can still be edited.

use std::collections::BTreeMap;

use super::verdict::Note;
use crate::workload::{Group, Workload};

/// What an update does to a job's replicas and requests.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Growth {
    /// Something is less, and nothing more.
    Shrunk,
    Same,
    Grown,
}

impl Growth {
    pub fn between(old: Option<&Workload<'_>>, new: Option<&Workload<'_>>) -> Self {
        let (old, new) = (old.map_or(&[][..], |it| &it.groups), new.map_or(&[][..], |it| &it.groups));
        match (fits_within(new, old), fits_within(old, new)) {
            (false, _) => Self::Grown,
            (true, false) => Self::Shrunk,
            (true, true) => Self::Same,
        }
    }
}

fn fits_within(small: &[Group<'_>], large: &[Group<'_>]) -> bool {
    let mut large = large.iter();
    small.iter().all(|group| {
        large.find(|other| other.role == group.role).is_some_and(|other| {
            let room = other.pod.requests();
            let has_room = |(resource, amount)| amount <= room.get(resource).copied().unwrap_or_default();
            group.replicas.now <= other.replicas.now
                && group.replicas.max <= other.replicas.max
                && group.pod.requests().into_iter().all(has_room)
        })
    })
}

/// Takes the excused errors out of `new`. Each old error excuses one at most, and the likest first.
pub(super) fn take_excused(new: &mut Vec<Note>, mut old: Vec<Note>, growth: Growth) -> Vec<Note> {
    // A message gives the values that clash, so it differs when they do. An item can move within its list.
    let mut excused = pair_off(new, &mut old, &|it| Some([&*it.rule, &it.message, &it.path].join("\n")));
    excused.append(&mut pair_off(new, &mut old, &|it| Some([&*it.rule, &it.message].join("\n"))));
    if growth == Growth::Same {
        return excused;
    }
    // A change of size rewords errors that are not about size: "the pod" becomes "each pod".
    let by_value = |it: &Note| (!it.depends_on_size).then(|| [&*it.rule, &it.path, &it.written].join("\n"));
    excused.append(&mut pair_off(new, &mut old, &by_value));
    if growth == Growth::Shrunk {
        // A step in the right direction, even if another bound is now the first in the way.
        excused.append(&mut pair_off(new, &mut old, &|it| it.depends_on_size.then(String::new)));
    }
    excused
}

/// Pairs the errors that have the same key. Removes both of each pair, and returns the new ones.
fn pair_off(new: &mut Vec<Note>, old: &mut Vec<Note>, key_of: &dyn Fn(&Note) -> Option<String>) -> Vec<Note> {
    let old_keys: Vec<_> = old.iter().map(key_of).collect();
    let mut unpaired: BTreeMap<&str, usize> = BTreeMap::new();
    for key in old_keys.iter().flatten() {
        *unpaired.entry(key).or_default() += 1;
    }
    let mut take = |key: Option<&str>| {
        key.and_then(|key| unpaired.get_mut(key)).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
    };
    let paired = new.extract_if(.., |error| take(key_of(error).as_deref())).collect();
    let mut keys = old_keys.iter().map(Option::as_deref);
    old.retain(|_| keys.next().flatten().is_none_or(|key| take(Some(key))));
    paired
}
