//! Collects text to put around ranges of the source, and puts it all in at once.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use unnoticed_model::{Evaluation, Mutant, Placed, Switch};

use super::switch::shifted;

/// Of two wraps around one range, the earlier layer goes outside.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    /// The mark of a loop. Copies keep it, so that their runaways are stopped.
    Step,
    Entry,
    EarlyReturn,
    /// Copies keep this too, so that their results count.
    Digest,
    Switch,
    Probe,
    Operands,
}

/// Code to insert, and the copies that are in it.
#[derive(Default)]
pub struct Text {
    pub code: String,
    pub switches: Vec<Switch>,
    pub evaluations: Vec<Evaluation>,
}

impl Text {
    pub fn between(self, before: &str, after: &str) -> Self {
        let mut text = Self::from(before);
        text.append(&self);
        text.code += after;
        text
    }

    fn append(&mut self, other: &Self) {
        let by = self.code.len();
        self.code += &other.code;
        self.switches.extend(other.switches.iter().cloned().map(|it| Switch {
            copy: shifted(it.copy, by),
            edit: shifted(it.edit, by),
            ..it
        }));
        self.evaluations.extend(other.evaluations.iter().cloned().map(|it| Evaluation {
            whole: shifted(it.whole, by),
            copy: shifted(it.copy, by),
            ..it
        }));
    }
}

impl<T: Into<String>> From<T> for Text {
    fn from(code: T) -> Self {
        Self { code: code.into(), ..Self::default() }
    }
}

/// The order of what goes in at one offset, such that wraps nest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Close { start: Reverse<usize>, layer: Reverse<Layer>, serial: Reverse<usize> },
    Open { end: Reverse<usize>, layer: Layer, serial: usize },
    Replace { end: usize },
}

#[derive(Default)]
pub struct Splices {
    at: BTreeMap<usize, BTreeMap<Turn, Text>>,
    wraps: usize,
}

impl Splices {
    pub fn wrap(
        &mut self,
        range: Range<usize>,
        layer: Layer,
        before: impl Into<Text>,
        after: impl Into<Text>,
    ) {
        self.wraps += 1;
        let open = Turn::Open { end: Reverse(range.end), layer, serial: self.wraps };
        let close = Turn::Close {
            start: Reverse(range.start),
            layer: Reverse(layer),
            serial: Reverse(self.wraps),
        };
        self.at.entry(range.start).or_default().insert(open, before.into());
        self.at.entry(range.end).or_default().insert(close, after.into());
    }

    pub fn replace(&mut self, range: Range<usize>, text: &str) {
        self.at
            .entry(range.start)
            .or_default()
            .insert(Turn::Replace { end: range.end }, text.into());
    }

    pub fn apply(&self, source: &str, placed: Placed) -> Placed {
        let mut text = Text::default();
        let mut from = 0;
        for (&offset, turns) in &self.at {
            text.code += &source[from..offset];
            from = offset;
            for (turn, inserted) in turns {
                text.append(inserted);
                if let Turn::Replace { end } = turn {
                    from = *end;
                }
            }
        }
        text.code += &source[from..];
        text.switches.sort_by_key(|it| it.mutant);
        let Text { code, switches, evaluations } = text;
        Placed { source: code.into_bytes(), switches, evaluations, ..placed }
    }

    /// `range` with the mutant's edit and the wraps that copies keep, and where `focus` is then.
    pub fn copy(
        &self,
        source: &str,
        range: Range<usize>,
        mutant: &Mutant,
        focus: Range<usize>,
    ) -> (String, Range<usize>) {
        let is_kept = |wrapped: Range<usize>, layer| {
            let is_inside =
                range.start <= wrapped.start && wrapped.end <= range.end && wrapped != range;
            let is_edited_out = mutant.start <= wrapped.start
                && wrapped.end <= mutant.end
                && wrapped != mutant.range();
            matches!(layer, Layer::Step | Layer::Digest) && is_inside && !is_edited_out
        };
        let mut pieces = Vec::new();
        for (&offset, turns) in self.at.range(range.start..=range.end) {
            for (turn, text) in turns {
                let kept = match *turn {
                    Turn::Open { end, layer, .. } => is_kept(offset..end.0, layer),
                    Turn::Close { start, layer, .. } => is_kept(start.0..offset, layer.0),
                    Turn::Replace { .. } => false,
                };
                pieces.extend(kept.then_some((offset..offset, &*text.code)));
            }
        }
        pieces.push((mutant.range(), &mutant.replacement));
        pieces.sort_by_key(|(replaced, _)| (replaced.start, replaced.end));

        let (mut code, mut from, mut moved) =
            (String::new(), range.start, shifted(0..focus.len(), focus.start - range.start));
        for (replaced, text) in pieces {
            code += &source[from..replaced.start];
            code += text;
            from = replaced.end;
            if replaced.end <= focus.start {
                moved = shifted(moved, text.len());
            } else if replaced.start < focus.end {
                moved.end = moved.end + text.len() - replaced.len();
            }
        }
        (code + &source[from..range.end], moved)
    }
}
