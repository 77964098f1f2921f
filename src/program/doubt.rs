//! What takes away the proof of an error about a launcher or a server. Every rule that can give one asks here.

use std::fmt;

use super::{Command, Meaning, Process};
use crate::diagnostic::words::quote;

/// An input that could change the result, and that is not known.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Doubt<'l> {
    Conditional,
    /// A job gives the image or the arguments, and the other half of its pod may give another command.
    UnknownCommand,
    NewerVersion(&'static str),
    UnknownWord,
    /// No known version has it, or it is short for more than one.
    UnknownOption(&'l str),
    ConfigFile(&'l str),
    /// A cause of one program's own.
    Other(&'static str),
}

impl<'l> Process<'l> {
    /// For a finding that holds whatever options the command has.
    pub(crate) fn doubt_of_program(&self, command: &Command) -> Option<Doubt<'static>> {
        if !command.is_certain {
            Some(Doubt::Conditional)
        } else if self.group.is_partial && self.runs_image_entrypoint() {
            Some(Doubt::UnknownCommand)
        } else {
            let image = command.declared.image?;
            self.is_newer_than_table(command).then_some(Doubt::NewerVersion(image.product))
        }
    }

    /// For a finding about the value of one option. A later one could replace it, but a config file cannot.
    pub(crate) fn doubt_of_value(&self, command: &'l Command<'l>) -> Option<Doubt<'l>> {
        let options = command.options();
        self.doubt_of_program(command)
            .or_else(|| (!options.are_all_known()).then_some(Doubt::UnknownWord))
            .or_else(|| options.first_undeclared().map(Doubt::UnknownOption))
    }

    /// For a finding that also rests on the options that are absent.
    pub(crate) fn doubt(&self, command: &'l Command<'l>) -> Option<Doubt<'l>> {
        self.doubt_of_value(command)
            .or_else(|| command.option(Meaning::ConfigFile).map(|file| Doubt::ConfigFile(file.name)))
            .or_else(|| (command.declared.doubt)(self, command).map(Doubt::Other))
    }

    fn runs_image_entrypoint(&self) -> bool {
        self.line.commands.first().is_some_and(Command::is_image_entrypoint)
    }
}

/// A remark for the end of a message.
impl fmt::Display for Doubt<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Conditional => write!(out, "if the script reaches this command"),
            Self::UnknownCommand => write!(out, "unless the pod is given another command"),
            Self::NewerVersion(product) => {
                write!(out, "unless that has changed: this {product} is newer than willrun knows")
            }
            Self::UnknownWord => write!(out, "unless a variable brings further options"),
            Self::UnknownOption(name) => {
                let name = quote(&name.replace(super::UNKNOWN, "…"));
                write!(out, "unless {name}, which willrun does not know, changes that")
            }
            Self::ConfigFile(name) => write!(out, "unless the file of {} changes that", quote(name)),
            Self::Other(remark) => write!(out, "{remark}"),
        }
    }
}
