//! Causes that hide behind a fault: a template that was never rendered, or a character that looks like another.

use super::template::{Style, placeholders};
use crate::diagnostic::Span;
use crate::diagnostic::words::quote;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suspect<'t> {
    Placeholder(&'t str),
    LookAlike { name: &'static str, instead: &'static str },
}

impl<'t> Suspect<'t> {
    pub fn in_text(text: &'t str) -> Option<Self> {
        placeholder(text).map(Self::Placeholder).or_else(|| text.chars().find_map(Self::of_character))
    }

    pub fn of_character(character: char) -> Option<Self> {
        let (name, instead) = match character {
            '\t' => ("a tab", "spaces"),
            '\u{a0}' | '\u{2007}' | '\u{202f}' => ("a no-break space", "an ordinary space, or nothing"),
            '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}' => ("an invisible character", "nothing"),
            '\u{3000}' => ("a full-width space", "an ordinary space"),
            '‘' | '’' | '“' | '”' | '„' => ("a curly quote", "a straight quote"),
            '\u{2010}'..='\u{2015}' | '\u{2212}' => ("a typographic dash", "a hyphen"),
            '：' => ("a full-width colon", "`:` and a space"),
            '\u{fffd}' => ("a byte that is not UTF-8", "a plain letter"),
            _ => return None,
        };
        Some(Self::LookAlike { name, instead })
    }

    /// A clause that names the cause.
    pub fn cause(self) -> String {
        match self {
            Self::Placeholder(text) => format!("{} is an unfilled placeholder", quote(text)),
            Self::LookAlike { name, .. } => format!("it holds {name}"),
        }
    }

    pub fn help(self) -> String {
        match self {
            Self::Placeholder(_) => "Fill it in, or pipe the rendered text to `willrun check -`".to_owned(),
            Self::LookAlike { name, instead } => format!("In place of {name}, type {instead}"),
        }
    }
}

/// The first `{{ x }}`, `${X}`, `$X`, `<X>` or their like. Kubernetes' own `$(X)` is not one.
pub fn placeholder(text: &str) -> Option<&str> {
    placeholders(text).find(|it| !matches!(it.style, Style::Reference | Style::Format)).map(|it| &text[it.range])
}

/// The first `{{` of a file that lies in a chart's `templates/`.
pub fn chart_template(file: &str, text: &str) -> Option<Span> {
    let is_in_chart = file.rsplit(['/', '\\']).skip(1).any(|folder| folder == "templates");
    is_in_chart.then(|| text.find("{{"))?.map(|at| Span::new(at, at + 2))
}

/// It uses what only Helm has, so it is not the template of some other tool that likes `templates/` folders.
pub(crate) fn uses_helm(text: &str) -> bool {
    let words = [".Values", ".Release", ".Chart", ".Capabilities", ".Files", "include \"", "template \""];
    words.iter().any(|word| text.contains(word))
}

/// The first line that is a Helm or Jinja control block. Block scalars are passed over: a template in one is data.
pub fn control_block(text: &str) -> Option<Span> {
    let (mut offset, mut block_scalar_parent) = (0, None);
    for line in text.split_inclusive('\n') {
        let (content, indent) = (line.trim(), line.len() - line.trim_start().len());
        let start = offset + indent;
        offset += line.len();
        if content.is_empty() || block_scalar_parent.is_some_and(|parent| indent > parent) {
            continue;
        }
        if is_control_block(content) {
            return Some(Span::new(start, start + content.len()));
        }
        block_scalar_parent = content.trim_end_matches(['+', '-']).ends_with(['|', '>']).then_some(indent);
    }
    None
}

fn is_control_block(line: &str) -> bool {
    const KEYWORDS: [&str; 11] =
        ["if", "else", "end", "range", "with", "define", "block", "include", "template", "toYaml", "tpl"];
    let Some(action) = line.strip_prefix("{{") else { return line.starts_with("{%") };
    let action = action.trim_start_matches(['-', ' ']);
    let keyword = action.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    KEYWORDS.contains(&keyword) || action.starts_with("/*") || (action.starts_with('$') && action.contains(":="))
}
