//! After any edit, the text reads as the expected tree, and nothing but the edited node has changed.

use fastrand::Rng;
use serde_json::{Value as Json, json};
use willrun::diagnostic::Edit;
use willrun::document::edit::{self, Value};
use willrun::document::{self, Lookup, Node};

use super::{edits, printer};

const CASES: u64 = 6000;

/// The tree of a text, and how each key and scalar in it is spelt.
fn read(text: &str) -> (Json, Vec<String>) {
    fn spell(node: Node<'_>, text: &str, spellings: &mut Vec<String>) {
        let scalar = if node.is_map() || node.is_list() { None } else { Some(node.span()) };
        spellings.extend([node.key_span()].into_iter().chain(scalar).map(|span| span.of(text).trim().to_owned()));
        node.entries().chain(node.items()).for_each(|child| spell(child, text, spellings));
    }
    let (mut tree, mut spellings) = (Json::Null, Vec::new());
    document::read(text, |document| {
        assert!(document.faults.is_empty(), "{:?} in\n{text}", document.faults);
        tree = json!(document.root);
        spell(document.root.unwrap(), text, &mut spellings);
    });
    spellings.retain(|spelling| !spelling.is_empty());
    (tree, spellings)
}

fn comments(text: &str) -> Vec<&str> {
    text.match_indices("#c").filter_map(|(at, _)| text[at..].lines().next()).collect()
}

fn as_value(json: &Json) -> Value<'_> {
    match json {
        Json::Bool(value) => Value::Bool(*value),
        Json::Number(value) => Value::Int(value.as_i64().unwrap()),
        Json::String(text) => Value::String(text),
        Json::Array(items) => Value::List(items.iter().map(as_value).collect()),
        Json::Object(entries) => {
            Value::Map(entries.iter().map(|(key, value)| (key.as_str(), as_value(value))).collect())
        }
        Json::Null => unreachable!("new values hold no null"),
    }
}

fn random_path(rng: &mut Rng, mut node: &Json) -> Vec<String> {
    let mut path = Vec::new();
    while rng.usize(..5) > 0 {
        let step = match node {
            Json::Object(entries) => rng.choice(entries).map(|(key, child)| (key.clone(), child)),
            Json::Array(items) => rng.choice(items.iter().enumerate()).map(|(at, child)| (at.to_string(), child)),
            _ => None,
        };
        let Some((step, child)) = step else { break };
        path.push(step);
        node = child;
    }
    path
}

fn follow<'j>(tree: &'j mut Json, path: &[&str]) -> &'j mut Json {
    path.iter().fold(tree, |node, &step| match node.is_array() {
        true => &mut node[step.parse::<usize>().unwrap()],
        false => &mut node[step],
    })
}

/// What an edit may take away from the text.
#[derive(PartialEq)]
enum Loss {
    Nothing,
    OneSpelling,
    Node,
}

/// Makes one random edit, both to `text` and to its `tree`.
fn edit_both(rng: &mut Rng, text: &str, tree: &mut Json) -> (Vec<Edit>, Loss) {
    let path = random_path(rng, tree);
    let path: Vec<&str> = path.iter().map(String::as_str).collect();
    let (key, string) = (printer::string(rng), printer::string(rng));
    let new = rng.choice([json!(string), json!(7), json!([string, {key: true}]), json!({key: [[1], []]})]).unwrap();
    let (edits, loss) = match (path.split_last(), rng.usize(..4)) {
        (Some((&last, above)), 0) => {
            match follow(tree, above) {
                Json::Array(items) => drop(items.remove(last.parse().unwrap())),
                map => drop(map.as_object_mut().unwrap().remove(last)),
            }
            (edits(text, &path, &|editor, node| editor.remove(node)), Loss::Node)
        }
        (Some((&last, above)), 1) if follow(tree, above).as_object().is_some_and(|map| !map.contains_key(key)) => {
            let map = follow(tree, above);
            map[key] = map.as_object_mut().unwrap().remove(last).unwrap();
            (edits(text, &path, &|editor, node| editor.rename(node, key)), Loss::OneSpelling)
        }
        _ => match follow(tree, &path) {
            Json::Array(items) => {
                items.push(new.clone());
                (edits(text, &path, &|editor, node| editor.append(node, &[], as_value(&new))), Loss::Nothing)
            }
            Json::Object(entries) => {
                entries.insert("new".into(), json!({key: new}));
                (edits(text, &path, &|editor, node| editor.set(node, &["new", key], as_value(&new))), Loss::Nothing)
            }
            scalar => {
                *scalar = new.clone();
                (edits(text, &path, &|editor, node| editor.set(node, &[], as_value(&new))), Loss::OneSpelling)
            }
        },
    };
    (edits.unwrap_or_else(|refusal| panic!("{refusal} at {path:?} in\n{text}")), loss)
}

/// How many of `all`, in order, are missing from `kept`, when those missing are one stretch.
fn missing<T: PartialEq>(all: &[T], kept: &[T]) -> usize {
    let head = all.iter().zip(kept).take_while(|(a, b)| a == b).count();
    let tail = all[head..].iter().rev().zip(kept[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    all.len() - head - tail
}

#[test]
fn an_edit_changes_its_own_node_and_nothing_else() {
    for seed in 0..CASES {
        let rng = &mut Rng::with_seed(seed);
        let mut tree = printer::map(rng, 3, 1);
        let before = printer::print(rng, &tree);
        let (read_before, spelt_before) = read(&before);
        assert_eq!(read_before, tree, "the printer is wrong for seed {seed}:\n{before}");

        let (edits, loss) = edit_both(rng, &before, &mut tree);
        let after = edit::apply(&before, &edits).expect("the edits overlap");
        let account = format!("seed {seed}\n{before}\n=== became ===\n{after}");
        let (read_after, spelt_after) =
            std::panic::catch_unwind(|| read(&after)).unwrap_or_else(|_| panic!("{account}"));
        assert_eq!(read_after, tree, "{account}");

        match loss {
            Loss::Nothing => assert!(edits.iter().all(|edit| edit.span.is_empty()), "{account}"),
            Loss::OneSpelling => assert!(missing(&spelt_before, &spelt_after) <= 1, "{account}"),
            Loss::Node => {
                assert_eq!(missing(&spelt_after, &spelt_before), 0, "{account}");
                assert_eq!(missing(&comments(&after), &comments(&before)), 0, "{account}");
            }
        }
        if loss != Loss::Node {
            assert_eq!(comments(&after), comments(&before), "{account}");
        }
        if before.contains("\r\n") {
            assert_eq!(after.matches('\n').count(), after.matches("\r\n").count(), "{account}");
        }
        if serde_json::from_str::<Json>(&before).is_ok() {
            assert_eq!(serde_json::from_str::<Json>(&after).ok(), Some(tree), "{account}");
        }
    }
}
