//! A tree that outlives its text, for objects that other objects refer to.

use super::Arena;
use super::node::{Content, Data, Node, Origin};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stored {
    key: Box<str>,
    content: Owned,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Owned {
    Null,
    Bool(Box<str>),
    Number(Box<str>),
    String(Box<str>),
    List(Box<[Stored]>),
    Map(Box<[Stored]>),
}

impl Stored {
    pub fn new(node: Node<'_>) -> Self {
        let store = |children: &[Data<'_>]| children.iter().map(|child| Self::new(Node(child))).collect();
        let content = match node.0.content {
            Content::Null => Owned::Null,
            Content::Bool(text) => Owned::Bool(text.into()),
            Content::Number(text) => Owned::Number(text.into()),
            Content::String(text) => Owned::String(text.into()),
            Content::List(items) => Owned::List(store(items)),
            Content::Map(entries) => Owned::Map(store(entries)),
        };
        Self { key: node.key().into(), content }
    }

    /// Brings the tree into another document. Its nodes are inherited, and all point at `reference`.
    pub fn load<'a>(&'a self, arena: Arena<'a>, reference: Node<'a>) -> Node<'a> {
        Node(arena.0.alloc(self.as_data(arena, &arena.stand_in(reference, Origin::Inherited))))
    }

    fn as_data<'a>(&'a self, arena: Arena<'a>, stand_in: &Data<'a>) -> Data<'a> {
        let load = |children: &'a [Stored]| {
            &*arena.0.alloc_slice_fill_iter(children.iter().map(|child| child.as_data(arena, stand_in)))
        };
        let content = match &self.content {
            Owned::Null => Content::Null,
            Owned::Bool(text) => Content::Bool(text),
            Owned::Number(text) => Content::Number(text),
            Owned::String(text) => Content::String(text),
            Owned::List(items) => Content::List(load(items)),
            Owned::Map(entries) => Content::Map(load(entries)),
        };
        Data { key: &self.key, ..stand_in.with_content(content) }
    }
}
