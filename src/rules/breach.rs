//! Words and places an expression in CEL that does not hold, whoever wrote it.

use super::{Context, Finding, Reporter};
use crate::cel::{Breach, MAX_STEPS, Verdict, Witness};
use crate::diagnostic::Span;
use crate::document::{Lookup, Node};
use crate::policy::may_be_filled_in;

const MOST_RELATED: usize = 8;

pub(super) struct Wording<'w, 'a> {
    pub breach: &'w Breach,
    pub help: &'w str,
    /// What the expression stands on.
    pub subject: Node<'a>,
    /// Where its author wants findings to point, from `subject`.
    pub path: Option<&'w str>,
}

/// A value of the object that decided the verdict.
pub(super) struct Clue<'w> {
    pub witness: &'w Witness,
    span: Span,
    pub path: &'w str,
}

impl<'w> Wording<'w, '_> {
    /// The message is the author's own, and the help begins with the value that decided.
    pub fn report<'r>(&self, cx: &Context, report: &'r mut Reporter) -> &'r mut Finding {
        let Breach { verdict, message, evidence } = self.breach;
        let clues = self.clues(cx);
        // Exemptions and guards mostly read shallow values, and stand before the demand.
        let telling = clues.iter().max_by_key(|clue| steps(clue.path).count());
        let main = telling.and_then(|last| clues.iter().find(|clue| clue.witness.is_like(last.witness)));
        let message = match verdict {
            Verdict::Error(why) => format!("{message} (the expression has no value: {why})"),
            Verdict::Exhausted => format!("{message} (the expression was stopped after {MAX_STEPS} steps)"),
            Verdict::Unknown(what) => format!("Not checked, as it depends on {what}: {message}"),
            Verdict::Holds | Verdict::Fails => message.clone(),
        };
        let finding = match (self.path, main) {
            (Some(path), _) => at_path(self.subject, path, message, report),
            (None, Some(clue)) => report.at_shown(clue.span, clue.path.to_owned(), message),
            (None, None) => report.at_span(self.subject.focus(), self.subject.path(), message),
        };
        if let Verdict::Unknown(_) = verdict {
            return finding.info().help("`kubectl apply --dry-run=server` asks the cluster itself");
        }
        for clue in clues.iter().filter(|clue| !clue.witness.is_presence && self.path.is_none()) {
            if finding.related.len() < MOST_RELATED && finding.related.iter().all(|(span, _)| *span != clue.span) {
                finding.related_span(clue.span, &clue.witness.account);
            }
        }
        match main.map(|clue| clue.witness).or_else(|| evidence.as_ref()?.witnesses.last()) {
            Some(witness) => finding.help(format!("Here {}. {}", witness.account, self.help)),
            None => finding.help(self.help),
        }
    }

    /// Lowers the finding if a field that it misses may have been set by the time that the cluster looks.
    pub fn allow_for_defaults(&self, cx: &Context, finding: &mut Finding) {
        let shape = cx.facts.cluster.schemas.shape_of(&cx.object);
        let is_field =
            |path| shape.is_none_or(|root| steps(path).try_fold(root, |shape, key| shape.child(key)).is_some());
        let is_doubtful = |&Clue { witness, path, .. }: &Clue<'w>| {
            witness.is_missing && is_field(path) && may_be_filled_in(path, &cx.object, cx.facts)
        };
        if cx.request.admission.is_none() && self.clues(cx).iter().any(is_doubtful) {
            finding.doubt("unless the cluster fills the missing field in");
        }
    }

    /// Values of the request and of other objects stand at the root, and are left out.
    pub fn clues(&self, cx: &Context) -> Vec<Clue<'w>> {
        let root = cx.object.root.path().to_string();
        let clue = |witness: &'w Witness| {
            let (span, path) = witness.place.as_ref()?;
            let path = path.strip_prefix(&root)?.trim_start_matches('.');
            (!path.is_empty()).then_some(Clue { witness, span: *span, path })
        };
        self.breach.evidence.iter().flat_map(|evidence| &evidence.witnesses).filter_map(clue).collect()
    }
}

/// At the value, or else at the nearest map that is there.
fn at_path<'r>(start: Node<'_>, path: &str, message: String, report: &'r mut Reporter) -> &'r mut Finding {
    let (mut node, mut steps) = (start, steps(path).peekable());
    let child = |node: Node<'_>, step: &str| if node.is_list() { step.parse().ok() } else { None };
    while let Some(next) = steps.peek().and_then(|&it| child(node, it).map_or(node.get(it), |at| node.items().nth(at)))
    {
        node = next;
        steps.next();
    }
    report.at_span(node.focus(), steps.fold(node.path(), |path, key| path.join(key)), message)
}

/// Of a path as findings give it, `a.b[0][x.y]`, or as a CRD does, `.a['x.y']`.
fn steps(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = Some(rest.trim_start_matches('.')).filter(|rest| !rest.is_empty())?;
        let (step, after) = match rest.strip_prefix('[') {
            Some(inner) => inner.split_once(']').unwrap_or((inner, "")),
            None => rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len())),
        };
        rest = after;
        Some(step.trim_matches(['\'', '"']))
    })
}
