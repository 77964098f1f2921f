//! A container's `command` is a list of words, and people write it as a line.

use crate::document::{Lookup, Node};

const SHELL: [&str; 2] = ["sh", "-c"];

/// The words of a line, which the kubelet runs with no shell. A line that needs one is handed to `sh -c` whole.
pub(super) fn command_words(line: &str) -> Vec<String> {
    match split(line) {
        (_, true) => SHELL.into_iter().chain([line.trim()]).map(str::to_owned).collect(),
        (words, false) => words,
    }
}

pub(super) fn argument_words(line: &str) -> Vec<String> {
    split(line).0
}

/// The line that gives these words again.
pub(super) fn line(list: Node<'_>, is_command: bool) -> String {
    let words: Vec<_> = list.items().map(Node::text).collect();
    match words.as_slice() {
        [shell, flag, script] if is_command && [*shell, *flag] == SHELL && split(script).1 => (*script).to_owned(),
        [] => list.text().to_owned(),
        words => words.iter().map(|word| quoted(word, is_command)).collect::<Vec<_>>().join(" "),
    }
}

fn quoted(word: &str, is_command: bool) -> String {
    let (words, needs_shell) = split(&format!("x {word}"));
    let is_plain = words.len() == 2 && words.last().is_some_and(|read| read == word) && !(is_command && needs_shell);
    match is_plain {
        true => word.to_owned(),
        false if word.contains('\'') => format!("\"{}\"", escaped(word)),
        false => format!("'{word}'"),
    }
}

fn escaped(word: &str) -> String {
    word.chars().flat_map(|c| matches!(c, '"' | '\\' | '$').then_some('\\').into_iter().chain([c])).collect()
}

/// Also says whether only a shell would do what the line says. `$(NAME)` is Kubernetes' own, and needs none.
fn split(line: &str) -> (Vec<String>, bool) {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut needs_shell = false;
    let mut characters = line.chars().peekable();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None, ' ' | '\t' | '\n') => words.extend(word.take()),
            (None, '\'' | '"') => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            (Some(open), _) if open == character => quote = None,
            (None | Some('"'), '\\') => {
                let is_escaped = |next: &char| quote.is_none() || matches!(next, '"' | '\\' | '$');
                word.get_or_insert_default().push(characters.next_if(is_escaped).unwrap_or('\\'));
            }
            _ => {
                let opens_name = |next: &char| next.is_ascii_alphabetic() || matches!(next, '_' | '{');
                needs_shell |= match character {
                    '$' => quote != Some('\'') && characters.peek().is_some_and(opens_name),
                    '&' | '|' | ';' | '<' | '>' => quote.is_none(),
                    '=' => quote.is_none() && words.is_empty(),
                    _ => false,
                };
                word.get_or_insert_default().push(character);
            }
        }
    }
    words.extend(word);
    (words, needs_shell)
}
