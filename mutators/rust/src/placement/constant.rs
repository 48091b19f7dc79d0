//! Has the compiler try out the mutants in constants, where no switch can stand.

use syn::{Expr, Item, Stmt};
use unnoticed_model::Evaluation;

use super::splice::{Layer, Text};
use super::{Placer, Target};
use crate::syntax::tokens::Tokens;
use crate::syntax::{Kind, Node, Tree, attributes, shape, types};

/// Functions of the standard library that constants often call.
const LOOPLESS: [&str; 7] =
    ["from_millis", "from_secs", "len", "new_unchecked", "pow", "transmute", "unwrap"];

/// The constant that the edit is in, if a copy of it can show anything.
pub fn around(Target { mutant, node, .. }: Target) -> Option<Node> {
    let constant = node.owner();
    // An associated constant is evaluated only where it is used, so its failure may be harmless.
    let is_free =
        matches!(constant.parent().kind(), Kind::File | Kind::Item(Item::Mod(_)) | Kind::Stmt(_));
    if !is_free || !matches!(constant.kind(), Kind::Constant(_)) || constant.is_sealed() {
        return None;
    }
    let value = constant.children().last()?;
    // A copy would declare an item twice, and a macro may do that or tell where it stands.
    let is_unique = |it: Node| match it.kind() {
        Kind::Stmt(Stmt::Item(_)) => true,
        Kind::Macro(mac, _) => !mac.path.is_ident("cfg"),
        _ => false,
    };
    let shows_something = constant.words().next() == Some("const")
        && value.start() <= mutant.start
        && !matches!(value.expr(), Some(Expr::Lit(_)))
        && !value.subtree().any(|it| is_unique(it) || may_not_end(it));
    shows_something.then_some(constant)
}

/// An edit may make a loop endless, here or in a function that it passes a value to. That would
/// hang the build of every mutant, where a real edit has a deadline of its own.
fn may_not_end(node: Node) -> bool {
    let ends = |name: String| name.starts_with(char::is_uppercase) || LOOPLESS.contains(&&*name);
    match node.expr() {
        Some(Expr::Loop(_) | Expr::While(_)) => true,
        Some(Expr::MethodCall(call)) => !ends(call.method.to_string()),
        Some(Expr::Call(call)) => {
            let is_known =
                matches!(&*call.func, Expr::Path(it) if ends(shape::last_name(&it.path)));
            !call.args.is_empty() && !is_known
        }
        _ => false,
    }
}

/// Whether some constant of the file depends on a `cfg`, and so may those that use it.
pub fn values_vary(tree: &Tree) -> bool {
    tree.nodes().filter(|it| matches!(it.kind(), Kind::Constant(_))).any(|constant| {
        let mut marks = constant.lineage().flat_map(Node::attributes);
        constant.mentions(&["cfg"]) || marks.any(|it| attributes::condition(it).is_some())
    })
}

pub fn copied_size(constant: Node) -> usize {
    2 * constant.range().len()
}

impl Placer<'_> {
    /// The check fails the build on a difference, and not on equality, because a crate is compiled
    /// under several `cfg`s and only a build that succeeds has seen them all.
    pub(super) fn evaluate(&mut self, constant: Node, target: Target, values_vary: bool) {
        let Target { number, mutant, .. } = target;
        let (tokens, Some(value)) = (self.tree.tokens, constant.children().last()) else { return };
        let [_const, _name, colon, .., equals] = tokens.within(constant.start()..value.start())
        else {
            return;
        };
        let ty = tokens.line(colon.end()..equals.start);
        let (before, after) =
            (&tokens.source[value.start()..mutant.start], &tokens.source[mutant.end..value.end()]);
        let edited = format!("{before}{}{after}", mutant.replacement);
        let Some(copy) = Tokens::lex(&edited).map(|it| it.line(0..edited.len())) else { return };

        let mut code = format!("{{ const __UNNOTICED_COPY: {ty} = {copy}; ");
        let copy = "{ ".len()..code.len();
        let compared = types::is_discrete(&ty);
        if compared {
            code += &format!("const __UNNOTICED_VALUE: {ty} = {}; ", value.line());
            // The error names the index, and so the copy's value, unless that is too wide for one
            // or may be another in the next compilation.
            let value = if ty.ends_with("128") || values_vary {
                format!("{number}")
            } else {
                "__UNNOTICED_COPY as usize".into()
            };
            code += &format!(
                "const _: () = if __UNNOTICED_COPY != __UNNOTICED_VALUE {{ [(); 0][{value}] }}; "
            );
        }
        code += "}";
        let evaluations = vec![Evaluation {
            mutant: number,
            constant: constant.start(),
            whole: 0..code.len(),
            copy,
            compared,
        }];
        let text = Text { code, evaluations, ..Text::default() };
        self.splices.wrap(value.range(), Layer::Entry, text.between("{ ", "; ("), ") }");
    }
}
