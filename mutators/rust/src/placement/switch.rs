//! Writes a switch and its copies.

use std::ops::Range;

use syn::Pat;
use unnoticed_model::{Mutant, Switch};

use super::anchor::{self, Anchor, Form};
use super::digest::Digest;
use super::splice::{Layer, Text};
use super::{Placer, Target, mention};
use crate::syntax::tokens::Tokens;
use crate::syntax::{Kind, shape};

/// The name under which a guard sees the value that its arm has matched.
const MATCHED: &str = "__unnoticed_matched";

impl Placer<'_> {
    pub(super) fn switch(&mut self, anchor: Anchor, targets: &[Target]) {
        let mark = self.new_mark();
        let numbers: Vec<_> = targets.iter().map(|it| it.number).collect();
        let head =
            format!("match __unnoticed::pick({mark}, &{numbers:?}, {}) {{ 0 =>", mention(mark));
        let digest = anchor.node.function().and_then(|it| self.functions[&it.index]);

        let mut arms = Text::default();
        let mut unchanged = "true".to_owned();
        for (place, target) in (1..).zip(targets) {
            let (copy, edit) = self.copy(anchor, *target);
            let (open, close) = brackets(anchor, *target, digest);
            let probed = match anchor.form {
                Form::Guard if target.node == anchor.node => false,
                Form::Guard => {
                    unchanged =
                        format!("{}{unchanged})", super::probe::truth(target.number, &copy));
                    true
                }
                _ => self.probe(anchor, *target, &copy),
            };
            arms.code +=
                &if place == targets.len() { ", _ => ".into() } else { format!(", {place} => ") };
            let start = arms.code.len();
            let edit = shifted(edit, start + open.len());
            arms.code += &format!("{open}{copy}{close}");
            let result = digest.map(|it| it.mark);
            arms.switches.push(Switch {
                mutant: target.number,
                mark,
                probed,
                result,
                copy: start..arms.code.len(),
                edit,
            });
        }

        let range = anchor.range();
        match anchor.form {
            Form::Operand => self.splices.wrap(
                range,
                Layer::Switch,
                format!("({head} ("),
                arms.between(")", " })"),
            ),
            Form::Branch => self.splices.wrap(
                range,
                Layer::Switch,
                format!("{{ {head} ("),
                arms.between(")", " } }"),
            ),
            Form::Statements => self.splices.wrap(
                range,
                Layer::Switch,
                format!("{head} {{ "),
                arms.between(" }", " }"),
            ),
            Form::EarlyReturn => self.splices.wrap(
                range,
                Layer::EarlyReturn,
                arms.between(&format!("{head} ()"), " }; "),
                "",
            ),
            Form::Guard => {
                self.guard(anchor, targets, arms.between(&format!("{head} {unchanged}"), " }"))
            }
        }
    }

    fn guard(&mut self, anchor: Anchor, targets: &[Target], test: Text) {
        let (whole, pattern) = (anchor.node.child(0), anchor::pattern(anchor.node));
        if targets.iter().any(|it| it.node != anchor.node) {
            self.splices.wrap(pattern.range(), Layer::Switch, format!("ref {MATCHED} @ ("), ")");
        }
        match whole.kind() {
            Kind::Pat(Pat::Guard(it)) => {
                let (open, close) =
                    if shape::binds(&it.guard) { (" && ", "") } else { (" && (", ")") };
                self.splices.wrap(
                    whole.child(1).range(),
                    Layer::Entry,
                    test.between(" ", open),
                    close,
                );
            }
            _ => self.splices.wrap(pattern.range(), Layer::Entry, "", test.between(" if ", "")),
        }
    }

    /// The anchor with the real edit, on one line, and where the edited node is in that.
    fn copy(&self, anchor: Anchor, Target { mutant, node, .. }: Target) -> (String, Range<usize>) {
        if anchor.form == Form::Guard && node == anchor.node {
            return ("false".into(), 0.."false".len());
        }
        if mutant.operator == Mutant::BODY {
            return (mutant.stand_in().into(), 0..mutant.stand_in().len());
        }
        let range = anchor.range();
        let focus = node.start().max(range.start)..node.end().min(range.end);
        let (code, focus) = self.splices.copy(self.tree.tokens.source, range, mutant, focus);
        let Some(tokens) = Tokens::lex(&code) else { return (code.clone(), focus) };
        let end = tokens.line(0..focus.end).len();
        let (line, edit) = (tokens.line(0..code.len()), end - tokens.line(focus).len()..end);
        if anchor.form != Form::Guard {
            return (line, edit);
        }
        let head = format!("match *{MATCHED} {{ ");
        (format!("{head}{line} => true, _ => false }}"), shifted(edit, head.len()))
    }
}

/// What goes around a copy.
fn brackets(anchor: Anchor, target: Target, digest: Option<Digest>) -> (String, &'static str) {
    let keeps_own_digest =
        matches!(anchor.node.kind(), Kind::Block) && target.mutant.operator != Mutant::BODY;
    match (anchor.form, digest) {
        (Form::Operand | Form::Branch | Form::Guard, _) => ("(".into(), ")"),
        (Form::Statements, _) => ("{ ".into(), " }"),
        (Form::EarlyReturn, Some(digest)) if !keeps_own_digest => {
            (format!("return {}{{ ", digest.call()), " })")
        }
        (Form::EarlyReturn, _) => ("return { ".into(), " }"),
    }
}

pub fn shifted(range: Range<usize>, by: usize) -> Range<usize> {
    range.start + by..range.end + by
}
