//! Builds the tree in one pass. A node's range is that of its own tokens and its children's,
//! since asking syn for a span prints the whole node.

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, ImplItem, Item, Stmt, TraitItem};
use unnoticed_model::Lines;

use super::macros::{Bodies, Body};
use super::tokens::Tokens;
use super::tree::{Entry, Kind, Tree};
use super::{attributes, shape, types};

pub fn tree<'a>(tokens: &'a Tokens, file: &'a syn::File, bodies: &'a Bodies) -> Tree<'a> {
    let tree = Tree {
        tokens,
        lines: Lines::new(tokens.source.as_bytes()),
        defaults: Default::default(),
        copies: Default::default(),
        has_packed_type: tokens.all().iter().any(|token| token.text == "packed"),
        entries: Vec::new(),
        declarations: Default::default(),
        uses: Default::default(),
    };
    let mut builder = Builder { tree, bodies, current: None };
    builder.node(Kind::File, [], |it| visit::visit_file(it, file));
    builder.tree.entries[0].range = 0..tokens.source.len();
    builder.tree
}

struct Builder<'a> {
    tree: Tree<'a>,
    bodies: &'a Bodies,
    current: Option<usize>,
}

impl<'a> Builder<'a> {
    fn node(
        &mut self,
        kind: Kind<'a>,
        own: impl IntoIterator<Item = Span>,
        children: impl FnOnce(&mut Self),
    ) {
        let (index, parent) = (self.tree.entries.len(), self.current);
        let own = own.into_iter().map(|span| span.byte_range()).filter(|range| !range.is_empty());
        let nothing = std::ops::Range { start: usize::MAX, end: 0 };
        let range = own.fold(nothing, |a, b| a.start.min(b.start)..a.end.max(b.end));
        let surroundings =
            parent.map(|at| self.tree.entries[at].inner_surroundings(at)).unwrap_or_default();
        self.tree.entries.push(Entry {
            kind,
            range,
            parent,
            after: 0,
            attributes: Vec::new(),
            surroundings,
        });
        self.current = Some(index);
        children(self);
        self.current = parent;
        let entries = &mut self.tree.entries;
        entries[index].after = entries.len();
        let Some(parent) = parent else { return };
        let (inner, outer) = (entries[index].range.clone(), entries[parent].range.clone());
        if inner.is_empty() {
            return entries.truncate(index);
        }
        entries[parent].range = inner.start.min(outer.start)..inner.end.max(outer.end);
    }

    fn note_copy(&mut self, item: &Item) {
        let (Item::Struct(syn::ItemStruct { attrs, ident, .. })
        | Item::Enum(syn::ItemEnum { attrs, ident, .. })) = item
        else {
            return;
        };
        if attrs.iter().any(|it| attributes::derives(it, "Copy")) {
            self.tree.copies.insert(ident.to_string());
        }
    }

    fn note_default(&mut self, item: &Item) {
        let derived =
            |all: &[syn::Attribute]| all.iter().any(|it| attributes::derives(it, "Default"));
        // A derived one asks for a default of each parameter.
        let declared = |attributes, generics: &syn::Generics| {
            derived(attributes) && generics.type_params().next().is_none()
        };
        let (name, has_default) = match item {
            Item::Struct(it) => (it.ident.to_string(), declared(&it.attrs, &it.generics)),
            Item::Enum(it) => (it.ident.to_string(), declared(&it.attrs, &it.generics)),
            Item::Impl(it)
                if it.attrs.iter().all(|it| attributes::condition(it).is_none())
                    && types::trait_name(it).is_some_and(|name| name == "Default") =>
            {
                let free = it.generics.type_params().filter(|it| it.bounds.is_empty()).count();
                let is_for_all = it.generics.where_clause.is_none()
                    && free == types::arguments(&it.self_ty).len();
                (types::name(&it.self_ty), is_for_all)
            }
            _ => return,
        };
        *self.tree.defaults.entry(name).or_default() |= has_default;
    }
}

impl<'a> Visit<'a> for Builder<'a> {
    fn visit_attribute(&mut self, attribute: &'a syn::Attribute) {
        if let Some(index) =
            self.current.filter(|_| attribute.pound_token.span.byte_range().len() == 1)
        {
            self.tree.entries[index].attributes.push(attribute);
        }
    }

    fn visit_item(&mut self, item: &'a Item) {
        self.note_default(item);
        self.note_copy(item);
        let (kind, own) = match item {
            Item::Fn(it) => (Kind::Function(&it.sig), [it.vis.span(), it.sig.span()]),
            Item::Const(it) => {
                (Kind::Constant(&it.ident), [it.const_token.span, it.semi_token.span])
            }
            Item::Static(it) => {
                (Kind::Constant(&it.ident), [it.static_token.span, it.semi_token.span])
            }
            Item::Enum(it) => (Kind::Item(item), [it.enum_token.span, it.brace_token.span.close()]),
            Item::Impl(it) => (Kind::Item(item), [it.impl_token.span, it.brace_token.span.close()]),
            Item::Trait(it) => {
                (Kind::Item(item), [it.trait_token.span, it.brace_token.span.close()])
            }
            Item::Macro(it) => (Kind::Item(item), [it.mac.bang_token.span; 2]),
            Item::Mod(it) => {
                let end =
                    it.content.as_ref().map_or(it.ident.span(), |(brace, _)| brace.span.close());
                (Kind::Item(item), [it.mod_token.span, end])
            }
            _ => return,
        };
        self.node(kind, own, |it| visit::visit_item(it, item));
    }

    fn visit_impl_item(&mut self, item: &'a ImplItem) {
        let (kind, own) = match item {
            ImplItem::Fn(it) => (Kind::Function(&it.sig), [it.vis.span(), it.sig.span()]),
            ImplItem::Const(it) => {
                (Kind::Constant(&it.ident), [it.const_token.span, it.semi_token.span])
            }
            ImplItem::Macro(it) => (Kind::Part, [it.mac.bang_token.span; 2]),
            _ => return,
        };
        self.node(kind, own, |it| visit::visit_impl_item(it, item));
    }

    fn visit_trait_item(&mut self, item: &'a TraitItem) {
        let (kind, own) = match item {
            TraitItem::Fn(it) if it.default.is_some() => (Kind::Function(&it.sig), it.sig.span()),
            TraitItem::Const(it) => (Kind::Constant(&it.ident), it.const_token.span),
            TraitItem::Macro(it) => (Kind::Part, it.mac.bang_token.span),
            _ => return,
        };
        self.node(kind, [own], |it| visit::visit_trait_item(it, item));
    }

    fn visit_variant(&mut self, variant: &'a syn::Variant) {
        if variant.discriminant.is_some() {
            self.node(Kind::Constant(&variant.ident), [variant.ident.span()], |it| {
                visit::visit_variant(it, variant)
            });
        }
    }

    fn visit_block(&mut self, block: &'a syn::Block) {
        self.node(Kind::Block, [block.brace_token.span.join()], |it| visit::visit_block(it, block));
    }

    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        let index = self.tree.entries.len();
        let own = match stmt {
            Stmt::Local(local) => vec![local.let_token.span, local.semi_token.span],
            Stmt::Item(item) => vec![item.span()],
            Stmt::Expr(_, semi) | Stmt::Macro(syn::StmtMacro { semi_token: semi, .. }) => {
                semi.iter().map(|it| it.span).collect()
            }
        };
        self.node(Kind::Stmt(stmt), own, |it| visit::visit_stmt(it, stmt));
        // syn hangs a statement's attributes on its leftmost operand.
        if let (Stmt::Expr(..), Some([outer, inner @ ..])) =
            (stmt, self.tree.entries.get_mut(index..))
        {
            for entry in inner.iter_mut().take_while(|entry| entry.range.start == outer.range.start)
            {
                outer.attributes.append(&mut entry.attributes);
            }
        }
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        if let Some(name) = shape::variable(expr) {
            self.tree.uses.entry(name).or_default().push(self.tree.entries.len());
        }
        self.node(Kind::Expr(expr), outer_tokens(expr), |it| visit::visit_expr(it, expr));
    }

    /// A length is part of a type, and hardly compiles once it is changed.
    fn visit_expr_repeat(&mut self, repeat: &'a syn::ExprRepeat) {
        self.visit_expr(&repeat.expr);
    }

    fn visit_field_value(&mut self, field: &'a syn::FieldValue) {
        self.node(Kind::Part, [field.member.span()], |it| visit::visit_field_value(it, field));
    }

    fn visit_arm(&mut self, arm: &'a syn::Arm) {
        self.node(Kind::Arm(arm), arm.comma.map(|it| it.span), |it| visit::visit_arm(it, arm));
    }

    fn visit_pat(&mut self, pat: &'a syn::Pat) {
        let entries = &self.tree.entries;
        let mut holders = std::iter::successors(self.current, |index| entries[*index].parent);
        if let Some(name) = shape::bound_name(pat)
            && let Some(holder) =
                holders.find(|index| !matches!(entries[*index].kind, Kind::Pat(_)))
            && matches!(entries[holder].kind, Kind::Stmt(_))
        {
            self.tree.declarations.entry(name.to_string()).or_default().push(holder);
        }
        self.node(Kind::Pat(pat), [pat.span()], |it| visit::visit_pat(it, pat));
    }

    fn visit_macro(&mut self, mac: &'a syn::Macro) {
        let body = self.bodies.get(mac);
        self.node(Kind::Macro(mac, body), [mac.path.span(), mac.delimiter.span().close()], |it| {
            match body {
                Some(Body::Branches(branches)) => {
                    for (conditions, stmts) in branches {
                        it.node(Kind::Part, [], |it| {
                            it.tree
                                .entries
                                .last_mut()
                                .into_iter()
                                .for_each(|entry| entry.attributes.extend(conditions));
                            stmts.iter().for_each(|stmt| it.visit_stmt(stmt));
                        });
                    }
                }
                Some(body) => body.visit(it),
                None => {}
            }
        });
    }

    fn visit_fields(&mut self, _: &'a syn::Fields) {}
    fn visit_generic_argument(&mut self, _: &'a syn::GenericArgument) {}
    fn visit_generics(&mut self, _: &'a syn::Generics) {}
    fn visit_signature(&mut self, _: &'a syn::Signature) {}
    fn visit_type(&mut self, _: &'a syn::Type) {}
}

/// The tokens of its own that an expression may begin or end with.
fn outer_tokens(expr: &Expr) -> Vec<Span> {
    match expr {
        Expr::Array(it) => vec![it.bracket_token.span.join()],
        Expr::Assign(_) | Expr::Binary(_) | Expr::Macro(_) => vec![],
        Expr::Async(it) => vec![it.async_token.span],
        Expr::Await(it) => vec![it.await_token.span],
        Expr::Block(it) => vec![it.label.span()],
        Expr::Break(it) => vec![it.break_token.span, it.label.span()],
        Expr::Call(it) => vec![it.paren_token.span.close()],
        Expr::Cast(it) => vec![it.ty.span()],
        Expr::Closure(it) => {
            vec![
                it.lifetimes.span(),
                it.constness.span(),
                it.asyncness.span(),
                it.capture.span(),
                it.inputs_begin.span,
            ]
        }
        Expr::Const(it) => vec![it.const_token.span],
        Expr::Continue(it) => vec![it.continue_token.span, it.label.span()],
        Expr::Field(it) => vec![it.member.span()],
        Expr::ForLoop(it) => vec![it.label.span(), it.for_token.span],
        Expr::If(it) => vec![it.if_token.span],
        Expr::Index(it) => vec![it.bracket_token.span.close()],
        Expr::Let(it) => vec![it.let_token.span],
        Expr::Lit(it) => vec![it.lit.span()],
        Expr::Loop(it) => vec![it.label.span(), it.loop_token.span],
        Expr::Match(it) => vec![it.match_token.span, it.brace_token.span.close()],
        Expr::MethodCall(it) => vec![it.paren_token.span.close()],
        Expr::Paren(it) => vec![it.paren_token.span.join()],
        Expr::Path(it) => {
            it.qself.iter().map(|it| it.lt_token.span).chain([it.path.span()]).collect()
        }
        Expr::Range(it) => vec![it.limits.span()],
        Expr::RawAddr(it) => vec![it.and_token.span],
        Expr::Reference(it) => vec![it.and_token.span],
        Expr::Repeat(it) => vec![it.bracket_token.span.join()],
        Expr::Return(it) => vec![it.return_token.span],
        Expr::Struct(it) => vec![it.path.span(), it.brace_token.span.close()],
        Expr::Try(it) => vec![it.question_token.span],
        Expr::Tuple(it) => vec![it.paren_token.span.join()],
        Expr::Unary(it) => vec![it.op.span()],
        Expr::Unsafe(it) => vec![it.unsafe_token.span],
        Expr::While(it) => vec![it.label.span(), it.while_token.span],
        _ => vec![expr.span()],
    }
}
