//! The patterns of a `.gitignore`.

use std::str::Chars;

const MOST_ALTERNATIVES: usize = 64;
const NAMED_CLASSES: [(&str, &[(char, char)]); 6] = [
    ("[:digit:]", &[('0', '9')]),
    ("[:lower:]", &[('a', 'z')]),
    ("[:upper:]", &[('A', 'Z')]),
    ("[:alpha:]", &[('a', 'z'), ('A', 'Z')]),
    ("[:alnum:]", &[('a', 'z'), ('A', 'Z'), ('0', '9')]),
    ("[:xdigit:]", &[('a', 'f'), ('A', 'F'), ('0', '9')]),
];

#[derive(Default)]
pub(super) struct Patterns(Vec<Pattern>);

struct Pattern {
    /// For the names on the way from the file's folder. `Many` is `**`.
    names: Vec<Part<Glob>>,
    is_negated: bool,
    is_for_folders: bool,
}

/// For the characters of one name. `Many` is `*`.
type Glob = Vec<Part<Class>>;

enum Part<T> {
    /// Any number of items, none included.
    Many,
    One(T),
}

enum Class {
    Any,
    Only(char),
    Ranges { ranges: Vec<(char, char)>, is_negated: bool },
}

impl Patterns {
    /// A malformed pattern matches nothing, as in git.
    pub fn read(text: &str) -> Self {
        Self(
            text.trim_start_matches('\u{feff}')
                .lines()
                .flat_map(alternatives)
                .filter_map(|it| Pattern::read(&it))
                .collect(),
        )
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the last pattern that matches ignores the entry, or brings it back. The folders above it do not count.
    pub fn ignore(&self, path: &[String], is_folder: bool) -> Option<bool> {
        self.0.iter().rfind(|pattern| pattern.matches(path, is_folder)).map(|pattern| !pattern.is_negated)
    }
}

/// One line for each choice of `{a,b}`, which `.ignore` files have. Past the limit, braces stand for themselves.
fn alternatives(line: &str) -> Vec<String> {
    let (mut lines, mut rest) = (vec![String::new()], line);
    while let Some((before, inner)) = rest.split_once('{')
        && let Some((choices, after)) = inner.split_once('}')
        && !before.ends_with(['\\', '['])
        && choices.contains(',')
        && lines.len() * choices.split(',').count() <= MOST_ALTERNATIVES
    {
        lines =
            lines.iter().flat_map(|start| choices.split(',').map(move |it| format!("{start}{before}{it}"))).collect();
        rest = after;
    }
    lines.into_iter().map(|start| start + rest).collect()
}

impl Pattern {
    fn read(line: &str) -> Option<Self> {
        let line = if line.ends_with("\\ ") { line } else { line.trim_end_matches(' ') };
        if line.is_empty() || line.starts_with('#') {
            return None;
        }
        let (is_negated, line) = line.strip_prefix('!').map_or((false, line), |rest| (true, rest));
        let (is_for_folders, line) = line.strip_suffix('/').map_or((false, line), |rest| (true, rest));
        let mut names = if line.contains('/') { Vec::new() } else { vec![Part::Many] };
        for name in line.strip_prefix('/').unwrap_or(line).split('/') {
            names.push(if name == "**" { Part::Many } else { Part::One(read_glob(name)?) });
        }
        // `a/**` is all that is in `a`, and not `a` itself.
        if let Some(Part::Many) = names.last() {
            names.push(Part::One(vec![Part::Many]));
        }
        Some(Self { names, is_negated, is_for_folders })
    }

    fn matches(&self, path: &[String], is_folder: bool) -> bool {
        let is_name = |glob: &Glob, name: &String| matches_all(glob, name.chars(), Class::has);
        match (self.names.as_slice(), path.last()) {
            _ if self.is_for_folders && !is_folder => false,
            // Most patterns are one name at any depth.
            ([Part::Many, Part::One(glob)], Some(name)) => is_name(glob, name),
            (names, _) => matches_all(names, path.iter(), is_name),
        }
    }
}

fn read_glob(name: &str) -> Option<Glob> {
    let (mut glob, mut rest) = (Vec::new(), name.chars());
    while let Some(next) = rest.next() {
        glob.push(match next {
            '*' => Part::Many,
            '?' => Part::One(Class::Any),
            '[' => Part::One(Class::read(&mut rest)?),
            _ => Part::One(Class::Only(unescaped(next, &mut rest)?)),
        });
    }
    Some(glob)
}

fn unescaped(first: char, rest: &mut Chars<'_>) -> Option<char> {
    if first == '\\' { rest.next() } else { Some(first) }
}

impl Class {
    /// What follows a `[`.
    fn read(rest: &mut Chars<'_>) -> Option<Self> {
        let is_negated = rest.as_str().starts_with(['!', '^']);
        if is_negated {
            rest.next();
        }
        let mut ranges = Vec::new();
        loop {
            if let Some((name, named)) = NAMED_CLASSES.iter().find(|(name, _)| rest.as_str().starts_with(name)) {
                ranges.extend(*named);
                rest.nth(name.len() - 1);
                continue;
            }
            let first = match rest.next()? {
                ']' if !ranges.is_empty() => return Some(Self::Ranges { ranges, is_negated }),
                next => unescaped(next, rest)?,
            };
            let is_range = rest.as_str().starts_with('-') && !rest.as_str().starts_with("-]");
            ranges.push((first, if is_range { unescaped(rest.nth(1)?, rest)? } else { first }));
        }
    }

    fn has(&self, character: char) -> bool {
        match self {
            Self::Any => true,
            Self::Only(only) => character == *only,
            Self::Ranges { ranges, is_negated } => {
                ranges.iter().any(|&(first, last)| (first..=last).contains(&character)) != *is_negated
            }
        }
    }
}

/// Goes back only to the latest `Many`, so no pattern takes exponential time.
fn matches_all<T, I: Iterator + Clone>(
    mut parts: &[Part<T>],
    mut items: I,
    is_match: impl Fn(&T, I::Item) -> bool,
) -> bool {
    let mut after_many = None;
    loop {
        if let [Part::Many, later @ ..] = parts {
            (parts, after_many) = (later, Some((later, items.clone())));
            continue;
        }
        let Some(item) = items.next() else { return parts.is_empty() };
        match (parts, &mut after_many) {
            ([Part::One(wanted), later @ ..], _) if is_match(wanted, item) => parts = later,
            (_, Some((later, unmatched))) => {
                unmatched.next();
                (parts, items) = (later, unmatched.clone());
            }
            (_, None) => return false,
        }
    }
}
