//! The way from a document's root to a node. It is put together only when a finding needs it.

use std::fmt;

use super::Stored;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step<'a> {
    Stay,
    Key(&'a str),
    Index(u32),
    /// The top of every chain: the file in which the spans below it count.
    File(&'a str),
    /// Right below the file: its text, in which a string's own lines can be found.
    Text(&'a str),
    /// The nodes below it were loaded from this tree.
    Stored(&'a Stored),
}

/// One link of the chain that leads from a node back to the root.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place<'a> {
    pub parent: Option<&'a Place<'a>>,
    pub step: Step<'a>,
}

impl<'a> Place<'a> {
    pub fn top(file: &'a str) -> Self {
        Self { parent: None, step: Step::File(file) }
    }

    pub fn with_text(&'a self, text: &'a str) -> Self {
        Self { parent: Some(self), step: Step::Text(text) }
    }

    /// From here up to the top.
    pub fn steps_up(&self) -> impl Iterator<Item = Step<'a>> {
        std::iter::successors(Some(self), |place| place.parent).map(|place| place.step)
    }
}

/// Prints as `spec.containers[0].resources.limits[nvidia.com/gpu]`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Path<'a>(Vec<Step<'a>>);

/// Keys are cut in print, or one huge key would be repeated in every finding below it.
const LONGEST_KEY: usize = 400;

impl<'a> Path<'a> {
    pub(super) fn to(place: &Place<'a>) -> Self {
        let mut steps: Vec<_> = place.steps_up().filter(|step| matches!(step, Step::Key(_) | Step::Index(_))).collect();
        steps.reverse();
        Self(steps)
    }

    pub(super) fn steps(&self) -> &[Step<'a>] {
        &self.0
    }

    pub fn depth(&self) -> usize {
        self.0.len()
    }

    /// As seen from the node that lies `depth` steps along it.
    pub fn below(mut self, depth: usize) -> Self {
        self.0.drain(..depth.min(self.0.len()));
        self
    }

    pub fn join(mut self, key: &'a str) -> Self {
        self.0.push(Step::Key(key));
        self
    }
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_word = |key: &str| {
            (1..=LONGEST_KEY).contains(&key.len())
                && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-')
        };
        self.0.iter().enumerate().try_for_each(|(position, step)| match *step {
            Step::Key(key) if is_word(key) => write!(out, "{}{key}", if position == 0 { "" } else { "." }),
            Step::Key(key) => write!(out, "[{key:.LONGEST_KEY$}]"),
            Step::Index(index) => write!(out, "[{index}]"),
            Step::Stay | Step::File(_) | Step::Text(_) | Step::Stored(_) => Ok(()),
        })
    }
}
