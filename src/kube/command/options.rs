//! A program's options, in any of the usual spellings: `-n 8`, `--num-gpus 8`, `--num_gpus=8`.

use super::program::is_python;
use super::{UNKNOWN, Word};
use crate::document::Node;

/// Launchers' options that take no value, so that the word after them may be the script.
const SWITCHES: &str = "m module standalone no-python run-path use-env no-local-rank no-ssh no-ssh-check force-multi \
    allow-run-as-root oversubscribe tag-output report-bindings display-map verbose v gloo mpi multi-gpu cpu \
    use-deepspeed use-fsdp same-network use-hwthread-cpus bind-cores-to-rank";
/// MPI's options that take a name and a value.
const PAIRS: &str = "mca gmca prtemca pmixmca genv env";

#[derive(Clone, Copy)]
pub struct Options<'l>(pub(super) &'l [Word<'l>]);

/// What an option, a variable or a field is set to.
#[derive(Clone, Copy, Debug)]
pub struct Value<'l> {
    /// As it is spelt in the manifest.
    pub name: &'l str,
    pub node: Node<'l>,
    text: &'l str,
}

impl<'l> Value<'l> {
    pub(super) fn new(name: &'l str, text: &'l str, node: Node<'l>) -> Self {
        Self { name, node, text }
    }

    pub fn of_field(node: Node<'l>) -> Self {
        Self::new(node.key(), node.text(), node)
    }

    /// Absent when any part of it is unknown.
    pub fn text(self) -> Option<&'l str> {
        Some(self.text).filter(|text| !text.contains(UNKNOWN))
    }

    pub fn count(self) -> Option<u64> {
        self.text.trim().parse::<u32>().ok().map(u64::from)
    }

    /// The host of an address, which may have a scheme and a port.
    pub fn host(self) -> Option<&'l str> {
        self.text.trim_start_matches("tcp://").split(':').next().filter(|host| !host.contains(UNKNOWN))
    }

    pub fn is_loopback(self) -> bool {
        matches!(self.host(), Some("localhost" | "127.0.0.1"))
    }

    /// As a switch: it is given alone, or with a word for yes.
    pub fn is_on(self) -> bool {
        matches!(self.text, "" | "true" | "True" | "1")
    }

    pub fn is_named(self, names: &str) -> bool {
        is_among(self.name, names)
    }
}

impl<'l> Options<'l> {
    /// The last option with one of these names, which are given without dashes in front and with blanks between.
    /// The value of a switch is whatever follows it.
    pub fn get(self, names: &str) -> Option<Value<'l>> {
        self.all().rfind(|option| option.is_named(names))
    }

    pub fn has(self, names: &str) -> bool {
        self.get(names).is_some()
    }

    pub fn all(self) -> impl DoubleEndedIterator<Item = Value<'l>> {
        self.0.iter().enumerate().filter(|(_, word)| word.text.starts_with('-')).map(move |(index, word)| {
            match (word.text.split_once('='), self.0.get(index + 1)) {
                (Some((name, text)), _) => Value::new(name, text, word.node),
                (None, Some(next)) if !next.text.starts_with("--") => Value::new(&word.text, &next.text, next.node),
                (None, _) => Value::new(&word.text, "", word.node),
            }
        })
    }

    /// No unknown word stands where it could bring further options.
    pub fn are_all_known(self) -> bool {
        let mut takes_value = false;
        self.0.iter().all(|word| {
            let is_value = std::mem::replace(&mut takes_value, expects_value(&word.text));
            is_value || !word.text.starts_with(UNKNOWN)
        })
    }

    pub fn mentions(self, part: &str) -> bool {
        self.0.iter().any(|word| word.text.contains(part))
    }
}

/// How many of a launcher's arguments are its own, and come before the program that it starts.
pub(super) fn before_script(arguments: &[Word<'_>]) -> usize {
    let (mut option, mut values_left) = ("", 0);
    let is_script = |word: &'_ Word<'_>, option: &str, values_left: u8| {
        let text = &*word.text;
        let takes_path = ["file", "dir", "prefix", "path", "script"].iter().any(|end| option.ends_with(end));
        let is_program = is_python(text) || text.ends_with(".py") || text.starts_with(['/', '.']) && !takes_path;
        !text.starts_with(UNKNOWN) && (values_left == 0 || is_program && !is_among(option, PAIRS))
    };
    for (index, word) in arguments.iter().enumerate() {
        if word.text.starts_with('-') && !(values_left > 0 && is_among(option, PAIRS)) {
            option = &word.text;
            values_left = u8::from(expects_value(option)) + u8::from(is_among(option, PAIRS));
        } else if is_script(word, option, values_left) {
            return index;
        } else {
            values_left = values_left.saturating_sub(1);
        }
    }
    arguments.len()
}

fn expects_value(word: &str) -> bool {
    word.starts_with('-') && !word.contains('=') && !is_among(word, SWITCHES)
}

fn is_among(option: &str, names: &str) -> bool {
    let dashed = option.trim_start_matches('-').bytes().map(|byte| if byte == b'_' { b'-' } else { byte });
    let length = option.trim_start_matches('-').len();
    names
        .as_bytes()
        .split(|&byte| byte == b' ')
        .any(|name| name.len() == length && dashed.clone().eq(name.iter().copied()))
}
