//! A `const fn` cannot run a destructor. With its `const` gone, a switch would hide that an edit
//! leaves a value to be dropped, and so does not compile.

use syn::{Expr, FnArg, Type};

use super::Target;
use crate::syntax::{Node, shape, types};

/// Whether the edit takes away a use that may have been what moved such a value.
pub fn may_be_left(Target { mutant, node, .. }: Target) -> bool {
    let is_const = node.owner().signature().is_some_and(|it| it.constness.is_some());
    let is_removed = |used: &Node| mutant.range().contains(&used.start());
    let is_lent =
        |used: &Node| matches!(used.parent().expr(), Some(Expr::Field(_) | Expr::Reference(_)));
    let may_need_one = |used: Node| {
        let name = used.expr().and_then(shape::variable);
        name.is_some_and(|name| match used.declaration(&name) {
            Some((declaration, local)) => {
                let is_built = |it: &Expr| matches!(it, Expr::Call(_) | Expr::Struct(_));
                !is_removed(&declaration)
                    && local.init.as_ref().is_some_and(|it| is_built(&it.expr))
            }
            None => is_owned_parameter(used, &name),
        })
    };
    is_const
        && mutant.operator != "condition"
        && node.subtree().filter(is_removed).filter(|it| !is_lent(it)).any(may_need_one)
}

fn is_owned_parameter(used: Node, name: &str) -> bool {
    let is_copied = |ty: &str| {
        let own = used.enclosing_impl().filter(|_| ty == "Self").map(|it| types::name(&it.self_ty));
        let ty = own.as_deref().unwrap_or(ty);
        types::is_discrete(ty) || matches!(ty, "f32" | "f64") || used.tree.copies.contains(ty)
    };
    let mut inputs = used.owner().signature().into_iter().flat_map(|it| &it.inputs);
    inputs.any(|input| match input {
        FnArg::Receiver(it) => {
            name == "self" && matches!(it.kind, syn::ReceiverKind::Value) && !is_copied("Self")
        }
        FnArg::Typed(it) => {
            shape::bound_name(&it.pat).is_some_and(|it| it == name)
                && !matches!(*it.ty, Type::Reference(_) | Type::Ptr(_))
                && !is_copied(&types::name(&it.ty))
        }
    })
}
