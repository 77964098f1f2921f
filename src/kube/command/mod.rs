//! What a container runs, as far as its `command`, `args` and `env` tell.
//!
//! A value that depends on anything else is unknown, and no rule may guess at it.

mod options;
mod program;
mod script;
mod shell;
mod variables;

use std::borrow::Cow;

pub use options::{Options, Value};
pub use program::{Program, base_name, is_known, is_python, is_shell, script_position};
pub use variables::references;

use self::variables::Variables;
use super::Container;
use crate::document::{Lookup, Node};

/// Stands in a word for a part that is not known. No real argument can hold it.
const UNKNOWN: char = '\0';
/// A container that runs more than this is a program in its own right, and the rest is not read.
const MOST_COMMANDS: usize = 200;

/// One argument, with its variables expanded.
#[derive(Clone, Debug)]
struct Word<'a> {
    text: Cow<'a, str>,
    /// The item or the script that holds it.
    node: Node<'a>,
}

/// One program with its arguments, without wrappers such as `exec`, `env` and `python -m`.
#[derive(Clone, Debug)]
pub struct Command<'a> {
    pub program: Program,
    /// What a message calls a known program.
    pub name: &'static str,
    /// Where the program is named.
    pub node: Node<'a>,
    /// It surely runs: no condition guards it.
    pub is_certain: bool,
    /// Its first word. Empty for an image's entrypoint.
    path: Cow<'a, str>,
    arguments: Vec<Word<'a>>,
    /// `NAME=value` words, which hold for this command alone.
    assignments: Vec<Word<'a>>,
    /// How many commands come before it.
    position: usize,
}

/// A slip in a shell script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Slip {
    UnclosedQuote(char),
    /// A line starts with this option, so the shell takes it for a program.
    StrayOption(String),
    /// A backslash and a blank stand before this option, where a line was meant to continue.
    EscapedBlank(String),
}

#[derive(Clone, Debug)]
pub struct CommandLine<'a> {
    pub commands: Vec<Command<'a>>,
    /// The first slip, and the script that has it.
    pub slip: Option<(Slip, Node<'a>)>,
    /// The first word of the outermost script that only bash knows, and that script.
    pub bash_word: Option<(&'static str, Node<'a>)>,
    variables: Variables<'a>,
}

/// The items of `command`, then those of `args`.
pub fn items<'a>(container: &Container<'a>) -> impl Iterator<Item = Node<'a>> + Clone + use<'a> {
    container.get("command").items().chain(container.get("args").items())
}

impl<'a> CommandLine<'a> {
    /// `is_overridden` tells the variables that an operator sets over the user's.
    pub fn of_container(container: &Container<'a>, is_overridden: fn(&str) -> bool) -> Self {
        let mut line = Self::empty(container, is_overridden);
        let runs_entrypoint = container.get("command").items().is_empty();
        let served = container.get("image").filter(|_| runs_entrypoint).and_then(program::of_image);
        if served.is_none() && !items(container).any(|item| program::is_of_interest(item.text())) {
            return line;
        }
        let words = items(container).map(|node| Word { text: line.variables.expand_references(node.text()), node });
        let words: Vec<_> = words.collect();
        match served {
            Some(command) => line.commands.push(Command { arguments: words, ..command }),
            None => line.run(words, true, 0),
        }
        line
    }

    /// A shell line that runs with the container's variables, as a RayJob's entrypoint does.
    pub fn of_script(script: Node<'a>, container: &Container<'a>) -> Self {
        let mut line = Self::empty(container, |_| false);
        if program::is_of_interest(script.text()) {
            line.run_script(script.text(), script, true, 0);
        }
        line
    }

    fn empty(container: &Container<'a>, is_overridden: fn(&str) -> bool) -> Self {
        Self { commands: Vec::new(), slip: None, bash_word: None, variables: Variables::new(container, is_overridden) }
    }

    /// A variable as `command` sees it. `None` means that the manifest cannot be setting it.
    pub fn variable<'l>(&'l self, command: &'l Command<'a>, name: &'l str) -> Option<Value<'l>> {
        let own = command
            .assignments
            .iter()
            .rev()
            .find_map(|word| Some(Value::new(name, word.text.strip_prefix(name)?.strip_prefix('=')?, word.node)));
        own.or_else(|| self.variables.exported(name, command.position))
    }

    /// A variable as the first command would see it, without assignments of its own.
    pub fn variable_at_start<'l>(&'l self, name: &'l str) -> Option<Value<'l>> {
        self.variables.exported(name, 0)
    }
}

impl<'a> Command<'a> {
    /// The file that is executed.
    pub fn executable(&self) -> Value<'_> {
        Value::new(&self.path, &self.path, self.node)
    }

    /// The options of the program itself.
    pub fn options(&self) -> Options<'_> {
        Options(self.arguments.split_at(self.own_arguments()).0)
    }

    /// The options of what a launcher starts. For any other program, its own.
    pub fn script_options(&self) -> Options<'_> {
        Options(self.arguments.split_at(if self.program.is_launcher() { self.own_arguments() } else { 0 }).1)
    }

    fn own_arguments(&self) -> usize {
        if self.program.is_launcher() { options::before_script(&self.arguments) } else { self.arguments.len() }
    }
}
