//! No text and no position may make an editor's call panic. `CASES` and `SEED` make a longer or another run.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use willrun::diagnostic::{LineIndex, Position, Range};
use willrun::editor::{self, ActionKind};
use willrun::{Engine, Source};

use super::actions::applied;
use crate::support::mutate::{add_typo, setting};
use crate::support::{Site, example, project_path, yaml};

fn point_at(engine: &Engine, text: &str, position: Position) {
    let source = Source::new("job.yaml", text);
    let Range { start, end } = editor::complete(engine, source, position).range;
    assert!(start <= end && start.line == end.line, "{position:?}");
    assert!(editor::hover(engine, source, position).is_none_or(|hover| !hover.text.is_empty()), "{position:?}");
}

fn exercise(engine: &Engine, text: &str) {
    let (source, lines) = (Source::new("job.yaml", text), LineIndex::new(text));
    let offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
    offsets.for_each(|offset| point_at(engine, text, lines.position(offset)));
    editor::lenses(engine, source);
    let findings = editor::diagnose(engine, source).len();
    for action in editor::actions(engine, source, Range { start: lines.position(0), end: lines.position(text.len()) }) {
        let left = editor::diagnose(engine, Source::new("job.yaml", &applied(text, &action))).len();
        assert!(action.kind != ActionKind::Ignore || left < findings, "{action:?}");
    }
}

#[test]
fn every_offset_of_broken_text() {
    let folders = ["jobs", "faults", "clusters"].map(|folder| project_path("examples").join(folder));
    let mut paths: Vec<_> = folders.iter().flat_map(|it| it.read_dir().unwrap()).map(|it| it.unwrap().path()).collect();
    paths.sort();
    let samples: Vec<_> = paths.iter().filter_map(|path| std::fs::read_to_string(path).ok()).collect();
    let engine = Site::cluster(&example("clusters/pools.yaml")).engine().unwrap();
    let mut rng = Rng::with_seed(setting("SEED", 1));
    for _ in 0..setting("CASES", 25) {
        let sample = &samples[rng.usize(..samples.len())];
        let sample = if rng.u8(..4) == 0 { yaml(sample).to_string() } else { sample.clone() };
        let text = (0..rng.u8(1..12)).fold(sample, |text, _| add_typo(&text, &mut rng));
        assert!(catch_unwind(AssertUnwindSafe(|| exercise(&engine, &text))).is_ok(), "on this input:\n{text}");
    }
}

#[test]
fn every_offset_of_short_nonsense() {
    let engine = Site::default().engine().unwrap();
    let mut rng = Rng::with_seed(setting("SEED", 1));
    for _ in 0..40 * setting("CASES", 25) {
        let start = rng.choice(["", "---", "kind: Pod\n", "a\n---\r", "\u{feff}"]).unwrap().to_owned();
        let text = (0..rng.u8(..12)).fold(start, |text, _| add_typo(&text, &mut rng));
        assert!(catch_unwind(AssertUnwindSafe(|| exercise(&engine, &text))).is_ok(), "on this input: {text:?}");
    }
}

#[test]
fn positions_outside_the_text_and_extreme_texts() {
    let engine = Site::default().engine().unwrap();
    let huge = "kind: Pod\nspec: {overhead: {memory: 99999999999999999999999999999999999999E";
    for text in ["[".repeat(100_000), "- ".repeat(100_000), "a: 1\n".repeat(20_000), huge.to_owned()] {
        for (line, column) in [(0, 0), (2, 30), (1, usize::MAX), (usize::MAX, 1)] {
            point_at(&engine, &text, Position { line, column });
        }
    }
}
