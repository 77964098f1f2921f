//! Edits at a path: text in, text out.

mod fixes;
mod generated;
mod printer;

use willrun::diagnostic::{Edit, Span};
use willrun::document::edit::{self, Editor, Edits, Refusal, Value};
use willrun::document::{self, Lookup, Node};

type Operation<'o> = &'o dyn for<'a> Fn(&Editor<'_, 'a>, Node<'a>) -> Edits;

/// The edits of an operation on the node at `path` in the first document. A number in the path is an index.
fn edits(text: &str, path: &[&str], operation: Operation<'_>) -> Edits {
    let mut edits = None;
    document::read(text, |document| {
        edits.get_or_insert_with(|| {
            let root = document.root.unwrap_or_else(|| panic!("not YAML: {:?}\n{text}", document.faults));
            let node = path.iter().fold(root, |node, step| {
                node.entry(step).or_else(|| node.items().nth(step.parse().ok()?)).expect("the path leads nowhere")
            });
            operation(&Editor::new(text, root), node)
        });
    });
    edits.unwrap()
}

fn edited(text: &str, path: &str, operation: Operation<'_>) -> Result<String, Refusal> {
    Ok(edit::apply(text, &edits(text, &steps(path), operation)?).expect("the edits overlap"))
}

fn steps(path: &str) -> Vec<&str> {
    path.split_terminator('.').collect()
}

fn set(text: &str, path: &str, keys: &str, value: &str) -> Result<String, Refusal> {
    edited(text, path, &|editor, node| editor.set(node, &steps(keys), Value::String(value)))
}

fn append(text: &str, keys: &str) -> Result<String, Refusal> {
    let item = Value::Map(vec![("k", Value::Int(1)), ("on", Value::Bool(true))]);
    edited(text, "", &|editor, root| editor.append(root, &steps(keys), item.clone()))
}

fn rename(text: &str, path: &str, key: &str) -> Result<String, Refusal> {
    edited(text, path, &|editor, node| editor.rename(node, key))
}

fn remove(text: &str, path: &str) -> Result<String, Refusal> {
    edited(text, path, &|editor, node| editor.remove(node))
}

#[test]
fn a_scalar_keeps_its_quotes_and_its_comment() {
    for (before, after) in [
        ("a:   old  # why\n", "a:   it's  # why\n"),
        ("a: 'old'\n", "a: 'it''s'\n"),
        ("a: \"old\"\n", "a: \"it's\"\n"),
        ("a: # why\nb: 1\n", "a: it's # why\nb: 1\n"),
        ("a: |- # why\n  one\n  # two\n\nb: 1\n", "a: it's # why\n\nb: 1\n"),
        ("a: &unused old\n", "a: &unused it's\n"),
        ("{\"a\":1}", "{\"a\":\"it's\"}"),
    ] {
        assert_eq!(set(before, "a", "", "it's").unwrap(), after);
    }
}

#[test]
fn a_string_is_quoted_only_when_it_must_be() {
    for text in ["no", "On", "~", "1e3", "0x10", "1_000", "12:30", "2024-01-02", "", "a: b", "a #b", "*a", "x:", " x"] {
        assert_eq!(set("a: 1", "a", "", text).unwrap(), format!("a: \"{text}\""));
    }
    for text in ["nope", "32Gi", "500m", "repo/image:1.2", "--flag=a,b", "1.2.3", "é"] {
        assert_eq!(set("a: 1", "a", "", text).unwrap(), format!("a: {text}"));
    }
    assert_eq!(set("{a: 1}", "a", "", "x,z").unwrap(), "{a: \"x,z\"}");
    assert_eq!(set("a: 'x'", "a", "", "1\n2\u{85}").unwrap(), "a: \"1\\n2\\u0085\"");
}

#[test]
fn a_new_key_follows_the_layout_around_it() {
    for (before, after) in [
        ("m:\n    x: 1 # one\n\n# next\nz: 2\n", "m:\n    x: 1 # one\n    a:\n        b: v\n\n# next\nz: 2\n"),
        ("m:\r\n  x:\r\n  - 1\r\n", "m:\r\n  x:\r\n  - 1\r\n  a:\r\n    b: v\r\n"),
        ("m: # none yet\nz: 2", "m: # none yet\n  a:\n    b: v\nz: 2"),
        ("m:\n  x: |+\n    kept\n\nz: 2\n", "m:\n  x: |+\n    kept\n\n  a:\n    b: v\nz: 2\n"),
        ("m: {}\n", "m: {a: {b: v}}\n"),
        ("m: { x: 1 }\n", "m: { x: 1, a: {b: v} }\n"),
        ("m: {\n  x: 1, # one\n}\n", "m: {\n  x: 1, # one\n  a: {b: v},\n}\n"),
        ("{\"m\": {\n\t\"x\": 1\n}}", "{\"m\": {\n\t\"x\": 1,\n\t\"a\": {\"b\": \"v\"}\n}}"),
    ] {
        assert_eq!(set(before, "m", "a.b", "v").unwrap(), after);
    }
    assert_eq!(set("a: 1\n---\nb: 2\n", "", "c", "v").unwrap(), "a: 1\nc: v\n---\nb: 2\n");
}

#[test]
fn an_item_joins_its_list_or_starts_one() {
    assert_eq!(append("l:\n- [1]\nz: 2\n", "l").unwrap(), "l:\n- [1]\n- k: 1\n  \"on\": true\nz: 2\n");
    assert_eq!(append("l: [1]\n", "l").unwrap(), "l: [1, {k: 1, \"on\": true}]\n");
    assert_eq!(append("z: 2\n", "l").unwrap(), "z: 2\nl:\n  - k: 1\n    \"on\": true\n");
    assert_eq!(append("l: 2\n", "l").unwrap_err().to_string(), "The text has a number here, not a list");
}

#[test]
fn a_renamed_key_stays_in_place() {
    assert_eq!(rename("'a': 1 # one\nb: 2\n", "a", "c").unwrap(), "'c': 1 # one\nb: 2\n");
    assert_eq!(rename("a: 1\nb: 2\n", "a", "b"), Err(Refusal::KeyTaken("b".into())));
    assert_eq!(rename("a: 1\n", "a", &"k".repeat(2000)), Err(Refusal::KeyTooLong));
}

#[test]
fn removal_leaves_the_comments_of_other_lines() {
    for (before, path, after) in [
        ("# above\na: # own\n  x: 1\n  # inner\n# below\nb: 2\n", "a", "# above\n# below\nb: 2\n"),
        ("a:\n- 1\n- 2\nb: 2\n", "a", "b: 2\n"),
        ("l:\n  - a: 1\n    b: 2\n", "l.0.a", "l:\n  - b: 2\n"),
        ("m: # map\n  a: 1\nz: 2\n", "m.a", "m: {} # map\nz: 2\n"),
        ("l:\n- 1\n", "l.0", "l: []\n"),
        ("{a: 1, b: 2, c: 3}", "b", "{a: 1, c: 3}"),
        ("{a: 1, b: 2}", "b", "{a: 1}"),
        ("m: { a: 1 }", "m.a", "m: {}"),
        ("{\n  a: 1, # one\n  b: 2 # two\n}", "b", "{\n  a: 1 # one\n}"),
    ] {
        assert_eq!(remove(before, path).unwrap(), after);
    }
}

const ANCHORS: &str = "base:\n  m: &m {x: 1}\nsame: *m\nmore:\n  own: 1\n  <<: *m\nlist: [*m]\nlast:\n- *m\n";

#[test]
fn nothing_is_edited_through_an_anchor_in_use() {
    for path in ["base.m", "same", "more", "list.0"] {
        assert_eq!(set(ANCHORS, path, "x", "v"), Err(Refusal::Shared), "{path}");
    }
    assert_eq!(set(ANCHORS, "base.m", "new", "v"), Err(Refusal::Shared));
    assert_eq!(rename(ANCHORS, "more.x", "z"), Err(Refusal::Shared));
    assert_eq!(remove(ANCHORS, "base"), Err(Refusal::Shared));
}

#[test]
fn what_stands_beside_an_alias_can_be_edited() {
    assert!(set(ANCHORS, "more", "new", "v").unwrap().contains("  <<: *m\n  new: v\nlist"));
    assert!(append(ANCHORS, "list").unwrap().contains("list: [*m, {k: 1"));
    assert!(append(ANCHORS, "last").unwrap().contains("last:\n- *m\n- k: 1"));
    assert!(remove(ANCHORS, "more").unwrap().contains("same: *m\nlist:"));
    assert!(remove(ANCHORS, "more.own").unwrap().contains("more:\n  <<: *m\n"));
}

#[test]
fn tags_and_explicit_keys_are_left_alone() {
    assert_eq!(set("a: !!int 1\n", "a", "", "v"), Err(Refusal::UnusualSyntax));
    assert_eq!(set("l: [a: 1]\n", "l.0", "b", "v"), Err(Refusal::UnusualSyntax));
    assert_eq!(remove("? a\n: 1\nb: 2\n", "a"), Err(Refusal::UnusualSyntax));
}

#[test]
fn an_edit_that_would_change_another_value_is_refused() {
    // Each would bring to light a value that another hides, or add a line break to one.
    assert_eq!(remove("a: 1\na: 2\nb: 3\n", "a"), Err(Refusal::UnusualSyntax));
    assert_eq!(rename("m:\n  <<: {a: 1}\n  a: 2\n", "m.a", "b"), Err(Refusal::UnusualSyntax));
    assert_eq!(remove("a: |+\n  x\nb: 1\n\nc: 2\n", "b"), Err(Refusal::UnusualSyntax));
}

#[test]
fn a_derived_node_is_edited_where_it_is_written() {
    document::read("spec:\n  image: old\n", |document| {
        let (root, arena) = (document.root.unwrap(), document.arena);
        let (editor, spec) = (Editor::new("spec:\n  image: old\n", root), root.get("spec").unwrap());
        let derived = arena.set(spec, &["added"], arena.int(spec, 1));
        let edits = editor.set(derived, &["added"], Value::Int(2)).unwrap();
        assert_eq!(edit::apply("spec:\n  image: old\n", &edits).unwrap(), "spec:\n  image: old\n  added: 2\n");
        assert_eq!(editor.remove(derived.get("added").unwrap()), Err(Refusal::NotWritten));
    });
}

#[test]
fn edits_that_overlap_or_miss_the_text_are_not_applied() {
    let edit = |start, end| Edit { span: Span::new(start, end), text: "x".into() };
    assert_eq!(edit::apply("abcd", &[edit(3, 4), edit(0, 2)]).unwrap(), "xcx");
    assert_eq!(edit::apply("abcd", &[edit(0, 2), edit(1, 3)]), None);
    assert_eq!(edit::apply("abcd", &[edit(3, 5)]), None);
    assert_eq!(edit::apply("é", &[edit(1, 2)]), None);
}
