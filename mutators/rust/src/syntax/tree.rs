//! syn's nodes with what syn leaves out: byte ranges, parents, and the insides of macros.

use std::collections::{HashMap, HashSet};
use std::iter::successors;
use std::ops::Range;

use syn::{Arm, Attribute, Expr, Ident, Item, Local, Macro, Pat, Signature, Stmt};
use unnoticed_model::Lines;

use super::macros::{self, Body};
use super::tokens::Tokens;

/// How many earlier variables of one name are searched for the one in scope.
const SHADOWS: usize = 32;

pub struct Tree<'a> {
    pub tokens: &'a Tokens<'a>,
    pub lines: Lines<'a>,
    /// The types that it declares or gives a default, and whether each has one.
    pub defaults: HashMap<String, bool>,
    /// The types that it derives `Copy` for.
    pub copies: HashSet<String>,
    pub has_packed_type: bool,
    /// In source order, each before its descendants.
    pub(super) entries: Vec<Entry<'a>>,
    /// The entries of the `let` statements that bind each name.
    pub(super) declarations: HashMap<String, Vec<usize>>,
    /// The entries of the expressions that consist of each name.
    pub(super) uses: HashMap<String, Vec<usize>>,
}

pub(super) struct Entry<'a> {
    pub kind: Kind<'a>,
    pub range: Range<usize>,
    pub parent: Option<usize>,
    /// The entry that follows the last descendant.
    pub after: usize,
    pub attributes: Vec<&'a Attribute>,
    pub surroundings: Surroundings,
}

/// What would otherwise take a walk up the tree for each node.
#[derive(Clone, Copy, Default)]
pub(super) struct Surroundings {
    owner: usize,
    function: Option<usize>,
    sealed: bool,
}

impl Entry<'_> {
    /// Those of the children of this entry, which is at `index`.
    pub(super) fn inner_surroundings(&self, index: usize) -> Surroundings {
        let outer = self.surroundings;
        match self.kind {
            Kind::Function(_) => Surroundings { owner: index, function: Some(index), ..outer },
            Kind::Constant(_) | Kind::Expr(Expr::Closure(_) | Expr::Async(_) | Expr::Const(_)) => {
                Surroundings { owner: index, ..outer }
            }
            Kind::Macro(mac, Some(Body::Arguments(_))) if !macros::is_transparent(mac) => {
                Surroundings { sealed: true, ..outer }
            }
            _ => outer,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Kind<'a> {
    File,
    /// A module, an `impl`, a trait, an enum or a macro call.
    Item(&'a Item),
    Function(&'a Signature),
    /// A constant, a static or a variant with a discriminant.
    Constant(&'a Ident),
    Block,
    Stmt(&'a Stmt),
    Expr(&'a Expr),
    Arm(&'a Arm),
    Pat(&'a Pat),
    /// Only holds attributes: a field of a struct literal, or a branch of `cfg_if!`.
    Part,
    Macro(&'a Macro, Option<&'a Body>),
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub tree: &'a Tree<'a>,
    pub index: usize,
}

impl<'a> Tree<'a> {
    pub fn nodes(&'a self) -> impl Iterator<Item = Node<'a>> {
        (0..self.entries.len()).map(|index| Node { tree: self, index })
    }

    /// The smallest node that holds all of `range`.
    pub fn covering(&'a self, range: Range<usize>) -> Node<'a> {
        let index = self.entries.partition_point(|entry| entry.range.start <= range.start) - 1;
        let covers = |node: &Node| node.start() <= range.start && range.end <= node.end();
        Node { tree: self, index }.lineage().find(covers).unwrap_or(Node { tree: self, index: 0 })
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry<'a> {
        &self.tree.entries[self.index]
    }

    fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }

    pub fn kind(self) -> Kind<'a> {
        self.entry().kind
    }

    pub fn expr(self) -> Option<&'a Expr> {
        match self.kind() {
            Kind::Expr(expr) => Some(expr),
            _ => None,
        }
    }

    pub fn signature(self) -> Option<&'a Signature> {
        match self.kind() {
            Kind::Function(signature) => Some(signature),
            _ => None,
        }
    }

    /// Without its outer attributes.
    pub fn range(self) -> Range<usize> {
        self.entry().range.clone()
    }

    pub fn start(self) -> usize {
        self.entry().range.start
    }

    pub fn end(self) -> usize {
        self.entry().range.end
    }

    pub fn range_with_attributes(self) -> Range<usize> {
        let first = self.attributes().first().map(|it| it.pound_token.span.byte_range().start);
        first.unwrap_or(usize::MAX).min(self.start())..self.end()
    }

    /// The statements of a block, which follow its inner attributes.
    pub fn inside(self) -> Range<usize> {
        let last = self.at(self.entry().after - 1).lineage().find(|node| node.parent() == self);
        match (self.children().next(), last) {
            (Some(first), Some(last)) => first.range_with_attributes().start..last.end(),
            _ => self.end() - 1..self.end() - 1,
        }
    }

    /// Doc comments are left out.
    pub fn attributes(self) -> &'a [&'a Attribute] {
        &self.entry().attributes
    }

    pub fn text(self) -> &'a str {
        &self.tree.tokens.source[self.range()]
    }

    pub fn words(self) -> impl DoubleEndedIterator<Item = &'a str> {
        self.tree.tokens.words(self.range())
    }

    pub fn mentions(self, words: &[&str]) -> bool {
        self.words().any(|word| words.contains(&word))
    }

    pub fn line(self) -> String {
        self.tree.tokens.line(self.range())
    }

    pub fn excerpt(self) -> String {
        self.tree.tokens.excerpt(self.range())
    }

    /// The file is its own parent.
    pub fn parent(self) -> Self {
        self.at(self.entry().parent.unwrap_or(0))
    }

    /// Itself, then its ancestors.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        successors(Some(self), |node| node.entry().parent.map(|index| node.at(index)))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let inside = move |index| (index < self.entry().after).then(|| self.at(index));
        successors(inside(self.index + 1), move |child| inside(child.entry().after))
    }

    /// For a child that the node's kind always has.
    pub fn child(self, position: usize) -> Self {
        self.children().nth(position).unwrap_or(self)
    }

    pub fn next(self) -> Option<Self> {
        (!self.is_last()).then(|| self.at(self.entry().after))
    }

    pub fn is_first(self) -> bool {
        self.index == self.parent().index + 1
    }

    pub fn is_last(self) -> bool {
        self.entry().after == self.parent().entry().after
    }

    /// Itself, then its descendants.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        (self.index..self.entry().after).map(move |index| self.at(index))
    }

    /// The innermost named function around it.
    pub fn function(self) -> Option<Self> {
        self.entry().surroundings.function.map(|index| self.at(index))
    }

    /// The function, closure, async block or constant whose code this is.
    pub fn owner(self) -> Self {
        self.at(self.entry().surroundings.owner)
    }

    /// Inside a macro that may quote its arguments, as `assert!` does, or match on their form.
    pub fn is_sealed(self) -> bool {
        self.entry().surroundings.sealed
    }

    /// The nearest earlier `let` of the same function that binds `name`.
    pub fn declaration(self, name: &str) -> Option<(Self, &'a Local)> {
        let all = self.tree.declarations.get(name)?;
        let earlier = all[..all.partition_point(|index| *index < self.index)].iter().rev();
        let is_in_scope = |it: &Self| it.end() <= self.start() && self.end() <= it.parent().end();
        let node = earlier.take(SHADOWS).map(|index| self.at(*index)).find(is_in_scope)?;
        match node.kind() {
            Kind::Stmt(Stmt::Local(local)) if node.function() == self.function() => {
                Some((node, local))
            }
            _ => None,
        }
    }

    /// The uses of `name` from here to the end of the enclosing block.
    pub fn later_uses(self, name: &str) -> impl Iterator<Item = Self> {
        let all = self.tree.uses.get(name).map_or(&[][..], Vec::as_slice);
        let later = all[all.partition_point(|index| *index < self.index)..].iter();
        later
            .take_while(move |index| **index < self.parent().entry().after)
            .map(move |index| self.at(*index))
    }
}
