//! Gives a list of strings new items, and touches only those that differ.

use super::intent::Intent;
use super::spelling::{self, Quotes, Style, Value};
use super::{Editor, Edits, Refusal, deletion, insertion};
use crate::diagnostic::Span;
use crate::document::{Lookup, Node};

impl<'a> Editor<'_, 'a> {
    /// `words` must not be empty: `remove` takes a list out.
    pub fn set_list(&self, node: Node<'a>, keys: &[&str], words: &[&str]) -> Edits {
        let meant = Value::List(words.iter().map(|word| Value::String(word)).collect());
        let Some(list) = self.written(node)?.at(keys).filter(|list| !list.items().is_empty()) else {
            return self.set(node, keys, meant);
        };
        let old: Vec<_> = list.items().collect();
        old.iter().try_for_each(|&item| self.site(item).map(drop))?;
        let is_same = |(item, word): &(&Node<'_>, &&str)| item.str() == Some(word);
        let tail = old.iter().rev().zip(words.iter().rev()).take_while(is_same).count();
        let (before, after) = old.split_at(old.len() - tail);
        let words = words.split_at(words.len() - tail).0;

        let mut edits = Vec::new();
        for (&item, word) in before.iter().zip(words).filter(|pair| !is_same(pair)) {
            edits.extend(self.replacement(self.site(item)?, &Value::String(word))?);
        }
        let shared = before.len().min(words.len());
        let ((kept, dropped), added) = (before.split_at(shared), words.split_at(shared).1);
        let style = self.style_inside(list, self.site(list)?.style)?;
        let quotes = old.first().map_or(Quotes::None, |item| Quotes::of(item.span().of(self.scan.0)));
        for word in added {
            let text = spelling::string(word, style, quotes);
            edits.extend(match (after.first(), kept.last()) {
                (Some(&next), _) if style == Style::Block => {
                    let dash = self.dash(list, next).ok_or(Refusal::UnusualSyntax)?;
                    let indent = " ".repeat(self.scan.column(dash));
                    vec![insertion(dash, format!("- {text}{}{indent}", self.scan.newline()))]
                }
                (Some(next), _) => vec![insertion(next.span().start(), format!("{text}, "))],
                (None, Some(last)) if style != Style::Block => vec![insertion(last.span().end(), format!(", {text}"))],
                (None, _) => self.add_to_block(list, None, &Value::String(word))?,
            });
        }
        match (dropped.first().zip(dropped.last()), kept.last(), after.first()) {
            _ if style == Style::Block => {
                for &item in dropped {
                    edits.extend(self.removal(self.site(item)?)?);
                }
            }
            (Some((first, _)), _, Some(next)) => {
                edits.push(deletion(Span::new(first.span().start(), next.span().start())));
            }
            (Some((_, last)), Some(previous), None) => {
                edits.push(deletion(Span::new(previous.span().end(), last.span().end())));
            }
            _ => {}
        }
        self.confirm(edits, &[(list, Intent::Becomes(&|new| meant.is_read_as(new)))])
    }
}
