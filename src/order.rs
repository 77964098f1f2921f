//! Sorting that is compiled once.
//!
//! The standard sorts are compiled anew for each type and comparison, some 4 kB of wasm each time, and `collect` into
//! a `BTreeMap` or `BTreeSet` holds one too.

use std::cmp::Ordering;

/// Stable sorts, named after those of a slice.
pub trait Order<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    fn order_by_cached_key<K: Ord>(&mut self, key: impl Fn(&T) -> K);

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let sources = sources(self.len(), &|a, b| compare(&self[a], &self[b]));
        rearrange(sources, &mut |a, b| self.swap(a, b));
    }

    fn order_by_cached_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        rearrange(sources(keys.len(), &|a, b| keys[a].cmp(&keys[b])), &mut |a, b| self.swap(a, b));
    }
}

/// `collect`, for a `BTreeMap` or a `BTreeSet`.
pub trait Gather: Iterator + Sized {
    fn gather<C: Default + Extend<Self::Item>>(self) -> C {
        let mut collection = C::default();
        collection.extend(self);
        collection
    }

    /// Absent if any item is.
    fn gather_all<T, C: Default + Extend<T>>(self) -> Option<C>
    where
        Self: Iterator<Item = Option<T>>,
    {
        self.map(|item| item.ok_or(())).try_gather().ok()
    }

    fn try_gather<T, E, C: Default + Extend<T>>(self) -> Result<C, E>
    where
        Self: Iterator<Item = Result<T, E>>,
    {
        Ok(self.collect::<Result<Vec<T>, E>>()?.into_iter().gather())
    }
}

impl<I: Iterator> Gather for I {}

/// For each place, where the item that belongs there stands now. Empty if all is in order.
#[inline(never)]
fn sources(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..length).all(|at| compare(at - 1, at).is_le()) {
        return Vec::new();
    }
    let mut sources: Vec<usize> = (0..length).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    sources
}

#[inline(never)]
fn rearrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut at = start;
        while sources[at] != start {
            let source = std::mem::replace(&mut sources[at], at);
            swap(at, source);
            at = source;
        }
        sources[at] = at;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn orders_as_the_standard_stable_sort_does() {
        let mut rng = fastrand::Rng::with_seed(1);
        for length in 0..200 {
            let mut expected: Vec<_> = (0..length).map(|place| (rng.u8(..20), place)).collect();
            let (mut plain, mut cached) = (expected.clone(), expected.clone());
            expected.sort_by_key(|&(key, _)| key);
            plain.order_by_key(|&(key, _)| key);
            cached.order_by_cached_key(|&(key, _)| key);
            assert_eq!((&plain, &cached), (&expected, &expected));
        }
    }
}
