//! Gives a switch to a private constant, such as `const MAX: usize = 64`, that only running code
//! reads. It becomes a function, and each reader begins with a variable of the constant's name.
//! The constant itself is gone, so a use that is overlooked here fails the build.

use syn::Expr;

use super::anchor::{self, Anchor, Form};
use super::splice::Layer;
use super::{Placer, Target};
use crate::syntax::{Kind, Node, types};

pub struct Variable<'a> {
    name: &'a str,
    ty: &'a str,
    value: Node<'a>,
    /// The functions that read it.
    readers: Vec<Node<'a>>,
}

/// Only a lone literal qualifies: an edit to a calculation may fail to compile.
pub fn find<'a>(Target { node: value, .. }: Target<'a>) -> Option<Variable<'a>> {
    let (constant, tokens) = (value.parent(), value.tree.tokens);
    let (Some(Expr::Lit(_)), Kind::Constant(_), Kind::File) =
        (value.expr(), constant.kind(), constant.parent().kind())
    else {
        return None;
    };
    let [_, name, _, ty, _, _, _] = tokens.within(constant.range()) else { return None };
    let before = tokens.within(0..constant.start()).last();
    // Anything else in front of it is a visibility or an attribute.
    let is_plain = before.is_none_or(|it| matches!(it.text, ";" | "}"))
        && constant.text().starts_with("const ")
        && !constant.text().contains('\n');
    let lends_to_a_file = tokens.all().windows(3).any(|it| {
        matches!((it[0].text, it[1].text, it[2].text), ("mod", _, ";") | ("include", "!", _))
    });
    if !is_plain || !types::is_discrete(ty.text) || lends_to_a_file {
        return None;
    }
    // A format string or an attribute can name it too.
    let mentions = tokens.all().iter().filter(|it| {
        it.start != name.start
            && (it.text == name.text || it.text.contains('"') && it.text.contains(name.text))
    });
    let reader_of = |start| reader(value.tree.covering(start..start + name.text.len()), name.text);
    let mut readers: Vec<_> = mentions.map(|it| reader_of(it.start)).collect::<Option<_>>()?;
    readers.dedup();
    (!readers.is_empty()).then_some(Variable { name: name.text, ty: ty.text, value, readers })
}

/// The function around a use of `name`, if a variable would do there.
fn reader<'a>(used: Node<'a>, name: &str) -> Option<Node<'a>> {
    // A closure would capture the variable, and a borrow of it could not be `'static`.
    let function = used.owner();
    let needs_a_constant = |it: Node| {
        matches!(it.kind(), Kind::Pat(_) | Kind::Expr(Expr::Reference(_) | Expr::Repeat(_)))
    };
    // Types and array lengths have no nodes, so a use in one is no path here.
    let is_read = matches!(used.expr(), Some(Expr::Path(_)))
        && used.text() == name
        && function.signature()?.constness.is_none()
        && anchor::is_instrumentable(used)
        && !used.lineage().take_while(|it| *it != function).any(needs_a_constant);
    is_read.then_some(function)
}

impl Placer<'_> {
    /// `targets` are all the mutants of the constant.
    pub(super) fn vary(&mut self, variable: &Variable, targets: &[Target]) {
        let Variable { name, ty, value, .. } = *variable;
        let constant = value.parent();
        let header = format!("fn __unnoticed_{name}() -> {ty} {{");
        let equals = constant.start() + constant.text().find('=').unwrap_or_default();
        self.splices.replace(constant.start()..equals + 1, &header);
        self.splices.replace(constant.end() - 1..constant.end(), "}");
        self.switch(Anchor { node: value, form: Form::Operand }, targets);
        for body in variable.readers.iter().filter_map(|it| it.children().last()) {
            self.on_entry(body, format!("let {name} = __unnoticed_{name}();"), Layer::Entry);
        }
    }
}
