use std::ops::Range;

use crate::diagnostic::Span;
use crate::diagnostic::words::quote;
use crate::document::suspects::Suspect;
use crate::document::template::placeholders;
use crate::document::{Fault, FaultKind, Syntax};
use crate::rules::{FileFault, Reporter};

rule! {
    /// The text is not YAML or JSON that kubectl can read.
    ///
    /// Nothing else in that document is checked, but the file's other documents are. Where a tab, a no-break
    /// space, a curly quote or an unfilled `{{ placeholder }}` is the cause, the finding names it.
    ///
    /// ```yaml fails
    /// apiVersion: v1
    /// kind: Namespace
    /// metadata:
    ///   name: ml
    ///   annotations:
    ///     note: owner: vision team
    /// ```
    /// ```yaml passes
    /// apiVersion: v1
    /// kind: Namespace
    /// metadata:
    ///   name: ml
    ///   annotations:
    ///     note: "owner: vision team"
    /// ```
    id: "yaml/syntax",
    severity: Error,
    gate: ApiServer,
    follows: "kubectl 1.34",
    checks: [File(check)],
    in_recipe: InRecipe::Blocks,
}

fn check(fault: &FileFault, report: &mut Reporter) {
    let FileFault::Document(Fault { kind: FaultKind::Syntax(syntax), span, path }) = fault else { return };
    let (span, problem, help) = hidden_cause(syntax, *span, report.text).unwrap_or_else(|| {
        let (problem, help) = describe(syntax, span.of(report.text));
        (*span, problem, help.to_owned())
    });
    report.at_span(span, path.clone(), format!("{problem}, so kubectl cannot read this document")).help(help);
}

/// The parser stumbles on the line of such a cause, or on the next one.
fn hidden_cause(syntax: &Syntax, span: Span, text: &str) -> Option<(Span, String, String)> {
    let line_start = |offset: usize| text.get(..offset).and_then(|before| before.rfind('\n')).map_or(0, |at| at + 1);
    let this_line = line_start(span.start());
    let line_at = |start: usize| (start, text.get(start..).and_then(|rest| rest.lines().next()).unwrap_or_default());
    let may_follow_cause =
        matches!(syntax, Syntax::Indentation | Syntax::StrayColon | Syntax::MissingColon | Syntax::Other(_));
    let earlier_line = if may_follow_cause { this_line.checked_sub(1).map(line_start) } else { None };

    [Some(this_line), earlier_line].into_iter().flatten().map(line_at).find_map(|(start, line)| {
        let code = line.split(" #").next().filter(|code| !code.starts_with('#'))?;
        let (at, length, suspect) = unquoted_placeholder(code).or_else(|| look_alike(code, syntax))?;
        let problem = match suspect {
            Suspect::Placeholder(_) => suspect.cause(),
            Suspect::LookAlike { name, .. } => format!("This line holds {name}"),
        };
        Some((Span::new(start + at, start + at + length), problem, suspect.help()))
    })
}

/// A placeholder breaks YAML only where it begins a key or a value, or has braces between brackets.
fn unquoted_placeholder(line: &str) -> Option<(usize, usize, Suspect<'_>)> {
    let breaks = |range: &Range<usize>| {
        let before = line[..range.start].trim_end();
        let begins_value = before.is_empty() || before.ends_with([':', '-', '[', ',']);
        let is_in_brackets =
            line[range.clone()].starts_with("${") && !before.ends_with(['"', '\'']) && before.contains(['[', '{']);
        is_in_brackets || (begins_value && line[range.clone()].starts_with(['{', '%', '@']))
    };
    let range = placeholders(line).map(|found| found.range).find(breaks)?;
    Some((range.start, range.len(), Suspect::Placeholder(&line[range])))
}

fn look_alike(line: &str, syntax: &Syntax) -> Option<(usize, usize, Suspect<'static>)> {
    if matches!(syntax, Syntax::UnknownEscape | Syntax::UnknownAnchor | Syntax::ControlCharacter(_)) {
        return None;
    }
    let indentation = line.len() - line.trim_start().len();
    line.char_indices()
        .filter(|&(at, character)| character != '\t' || at < indentation)
        .find_map(|(at, character)| Some((at, character.len_utf8(), Suspect::of_character(character)?)))
}

const QUOTE_IT: &str = "Put the whole value in quotes";

fn describe(syntax: &Syntax, found: &str) -> (String, &'static str) {
    let (problem, help) = match syntax {
        Syntax::Tab => ("A tab stands where YAML allows only spaces", "Indent with spaces"),
        Syntax::Indentation => (
            "This line does not line up with those above it",
            "Indent it exactly as far as the keys or items beside it",
        ),
        Syntax::TextAfterBracket => {
            ("Text follows a closing bracket", "Put a value that starts with `{` or `[` in quotes")
        }
        Syntax::StrayColon => (
            "This `:` would start a map inside a value",
            "If it is part of the value, put the value in quotes. If it follows a key, check the indentation, and \
             the `:` on the line above",
        ),
        Syntax::MissingColon => ("A key here has no `:` and space after it", "Write it as `key: value`"),
        Syntax::MissingComma => ("A `,` or a closing bracket is missing before this", "Add the comma or the bracket"),
        Syntax::UnclosedBracket => ("A bracket here is not closed", "Close it, or put the whole value in quotes"),
        Syntax::UnclosedQuote => ("This quote is never closed", "Add the closing quote"),
        Syntax::TextAfterQuote => {
            ("Text follows a closing quote", "Put the whole value in the other kind of quotes, or add a missing comma")
        }
        Syntax::UnknownEscape => {
            ("A `\\` in this double-quoted string starts no known escape", "Use single quotes, or write `\\\\`")
        }
        Syntax::BadSeparator => ("A line that starts with `---` has more on it", "Leave `---` alone on its line"),
        Syntax::BadKey => ("This key is null, a list or a map", "Use text as the key, in quotes if need be"),
        Syntax::BadMerge => ("`<<` is given something other than maps", "Write `<<: *name`, or `<<: [*a, *b]`"),
        Syntax::BadTag => ("This value is not of the type that its `!!` tag states", "Remove the tag"),
        Syntax::ControlCharacter('\0') => {
            ("The file holds zero bytes, as UTF-16 with no byte order mark does", "Save it as UTF-8")
        }
        Syntax::ControlCharacter(character) => {
            return (format!("The control character U+{:04X} stands here", u32::from(*character)), "Delete it");
        }
        Syntax::ReservedCharacter(first) => {
            return (format!("An unquoted value cannot start with `{first}`"), QUOTE_IT);
        }
        Syntax::MarkInBrackets(mark) => {
            return (format!("Between brackets, an unquoted value cannot have `{mark}` here"), QUOTE_IT);
        }
        Syntax::AnchorName => {
            let help = "Name an anchor with letters, digits, `-` and `_`. If the `&` is part of the value, use quotes";
            return (format!("{} is read as an anchor, and is not a valid one", quote(found)), help);
        }
        Syntax::NotFinite => return (format!("{} is a number that JSON cannot carry", quote(found)), QUOTE_IT),
        Syntax::UnknownAnchor => {
            let help = "Define the anchor earlier in the same document. If the `*` is part of the value, use quotes";
            return (format!("{} is read as an alias, and no finished anchor has that name", quote(found)), help);
        }
        Syntax::JsonExpected(wanted) => {
            return (format!("JSON needs {wanted} here"), "Check the commas and brackets. JSON has no comments");
        }
        Syntax::Other(reason) => {
            return (format!("The YAML is broken here ({reason})"), "If this is meant as text, put it in quotes");
        }
    };
    (problem.to_owned(), help)
}
