//! A program's options, in any of the usual spellings: `-n 8`, `--num-gpus 8`, `--num_gpus=8`.

use super::declaration::Program;
use super::{Meaning, UNKNOWN, Word, is_python};
use crate::document::Node;

/// Some arguments, and the program whose table they are read by.
#[derive(Clone, Copy)]
pub struct Options<'l> {
    pub(super) words: &'l [Word<'l>],
    pub(super) program: &'static Program,
}

/// What an option, a variable or a field is set to.
#[derive(Clone, Copy, Debug)]
pub struct Value<'l> {
    /// As it is spelt in the manifest.
    pub name: &'l str,
    pub node: Node<'l>,
    /// The item that holds the name, where the value is an item of its own.
    pub(crate) name_node: Node<'l>,
    text: &'l str,
}

impl<'l> Value<'l> {
    pub(super) fn new(name: &'l str, text: &'l str, node: Node<'l>) -> Self {
        Self { name, node, name_node: node, text }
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

    pub(crate) fn with_count(self) -> Option<(Self, u64)> {
        Some((self, self.count()?))
    }

    /// A number, or `least:most`.
    pub(crate) fn range(self) -> Option<(u64, u64)> {
        let text = self.text()?;
        let (least, most) = text.split_once(':').unwrap_or((text, text));
        least.trim().parse().ok().zip(most.trim().parse().ok())
    }

    /// The numbers in a list such as `0,1`.
    pub(crate) fn indices(self) -> Option<Vec<u64>> {
        self.text()?.split(',').map(|index| index.trim().parse().ok()).collect()
    }

    /// It is written as a reference to this variable, as in `--nnodes=$NAME`.
    pub(crate) fn is_taken_from(self, variable: &str) -> bool {
        let text = self.node.text();
        let written = text.split_once(self.name).map_or(text, |(_, rest)| rest);
        let mut names = written.trim_start_matches(['=', ' ', '"', '$', '{', '(']).split(['}', ')', '"', ' ', '\n']);
        names.next() == Some(variable)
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
    pub(super) fn new(words: &'l [Word<'l>], program: &'static Program) -> Self {
        Self { words, program }
    }

    /// The option that has this meaning. Of several with one name, the last.
    pub(crate) fn find(self, meaning: Meaning) -> Option<Value<'l>> {
        self.program.options_for(meaning).find_map(|option| self.get(option.names))
    }

    /// How many options have this meaning.
    pub(crate) fn count(self, meaning: Meaning) -> usize {
        self.all().filter(|&option| self.program.means(option, meaning)).count()
    }

    /// The last option with one of these names, which are given without dashes in front and with blanks between.
    /// The value of a switch is whatever follows it.
    pub fn get(self, names: &str) -> Option<Value<'l>> {
        self.all().rfind(|option| option.is_named(names))
    }

    pub fn all(self) -> impl DoubleEndedIterator<Item = Value<'l>> {
        self.words.iter().enumerate().filter(|(_, word)| word.text.starts_with('-')).map(move |(index, word)| {
            match (word.text.split_once('='), self.words.get(index + 1)) {
                (Some((name, text)), _) => Value::new(name, text, word.node),
                (None, Some(next)) if !next.text.starts_with("--") => {
                    Value { name_node: word.node, ..Value::new(&word.text, &next.text, next.node) }
                }
                (None, _) => Value::new(&word.text, "", word.node),
            }
        })
    }

    /// No unknown word stands where it could bring further options.
    pub fn are_all_known(self) -> bool {
        let mut unknown = self.words.iter().enumerate().filter(|(_, word)| word.text.starts_with(UNKNOWN));
        unknown.all(|(index, _)| index > 0 && self.values_after(&self.words[index - 1].text) > 0)
    }

    /// How many of a launcher's arguments are its own, and come before the program that it starts.
    pub(super) fn before_script(self) -> usize {
        let (mut option, mut values_left, mut is_pair) = ("", 0, false);
        for (index, word) in self.words.iter().enumerate() {
            let text = &*word.text;
            if text.starts_with('-') && !(values_left > 0 && is_pair) {
                (option, values_left) = (text, self.values_after(text));
                is_pair = values_left == 2;
            } else if !text.starts_with(UNKNOWN) && (values_left == 0 || !is_pair && looks_like_program(text, option)) {
                return index;
            } else {
                values_left = values_left.saturating_sub(1);
            }
        }
        self.words.len()
    }

    /// How many of the following words belong to this one.
    fn values_after(self, word: &str) -> u8 {
        if !word.starts_with('-') || word.contains('=') {
            return 0;
        }
        let mut exceptions = self.program.options().filter(|option| option.values != 1);
        exceptions.find(|option| is_among(word, option.names)).map_or(1, |option| option.values)
    }
}

/// The option before it may be a switch that is not declared.
fn looks_like_program(word: &str, option: &str) -> bool {
    let takes_path = ["file", "dir", "prefix", "path", "script"].iter().any(|end| option.ends_with(end));
    is_python(word) || word.ends_with(".py") || word.starts_with(['/', '.']) && !takes_path
}

fn is_among(option: &str, names: &str) -> bool {
    let dashed = option.trim_start_matches('-').bytes().map(|byte| if byte == b'_' { b'-' } else { byte });
    let length = option.trim_start_matches('-').len();
    names
        .as_bytes()
        .split(|&byte| byte == b' ')
        .any(|name| name.len() == length && dashed.clone().eq(name.iter().copied()))
}
