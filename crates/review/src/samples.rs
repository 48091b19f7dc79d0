//! Outcomes to test with.

use unnoticed_model::{
    Block, Difference, Evidence, Function, Id, Judged, Judgement, Mutant, Outcome, Report, Tier,
    TurnAway, Witness,
};

use crate::{Context, Decisions, Policy, conclude};

pub const TEST: &str = "tests/test_age.py::test_thirty";

/// A boundary mutant in `adult`. Each line is a hundred bytes long.
pub fn survivor(id: &str, line: u32) -> Judged {
    let start = line as usize * 100;
    let mutant = Mutant {
        id: Id(id.to_owned()),
        file: "src/age.py".to_owned(),
        line,
        start,
        end: start + 2,
        site: start,
        operator: "boundary".to_owned(),
        function: Some(Function {
            name: "adult".to_owned(),
            fingerprint: "logic".to_owned(),
            ..Function::default()
        }),
        blocks: vec![block(1, "`adult` is called")],
        ..Mutant::default()
    };
    Judged::new(mutant, Outcome::Survived)
}

pub fn block(line: u32, entry: &str) -> Block {
    Block { start: line as usize * 100 + 50, line, entry: entry.to_owned() }
}

pub trait Sample: Sized {
    fn with(self, edit: impl FnOnce(&mut Judged)) -> Judged;

    fn seen(self, difference: Difference) -> Judged {
        let tests = vec![TEST.to_owned()];
        let evidence =
            Evidence { test_count: 3, hits: 5, tests, difference, ..Evidence::default() };
        self.with(|it| it.evidence = Some(evidence))
    }

    fn witness(self, condition: &str) -> Judged {
        let witness = Witness { condition: condition.to_owned(), subject: Some("age".to_owned()) };
        self.with(|it| it.mutant.witness = Some(witness))
    }

    fn operator(self, operator: &str) -> Judged {
        self.with(|it| it.mutant.operator = operator.to_owned())
    }

    fn outcome(self, outcome: Outcome) -> Judged {
        self.with(|it| it.outcome = outcome)
    }

    fn advisory(self) -> Judged {
        self.with(|it| it.mutant.tier = Tier::Advisory)
    }

    fn evidence(self, edit: impl FnOnce(&mut Evidence)) -> Judged {
        self.with(|it| edit(it.evidence.get_or_insert_default()))
    }

    /// In the function `minor` of the same file.
    fn elsewhere(self) -> Judged {
        let minor = Function { name: "minor".to_owned(), start: 9000, ..Function::default() };
        self.with(|it| it.mutant.function = Some(minor))
    }

    fn within(self, block: &Block) -> Judged {
        self.with(|it| it.mutant.blocks.push(block.clone()))
    }

    /// Unreached, although tests enter the block that it is in.
    fn left_before(self) -> Judged {
        self.seen(Difference::Unknown).outcome(Outcome::Unreached).with(|it| {
            let turn_away = it.mutant.blocks.last().cloned().map(TurnAway::LeavesEarly);
            it.evidence.get_or_insert_default().turn_away = turn_away;
        })
    }

    /// Unreached, inside these nested blocks.
    fn behind(self, blocks: &[&Block]) -> Judged {
        self.seen(Difference::Unknown).outcome(Outcome::Unreached).with(|it| {
            it.mutant.blocks.extend(blocks.iter().copied().cloned());
            let turn_away = TurnAway::NeverEnters(blocks[0].clone());
            it.evidence.get_or_insert_default().turn_away = Some(turn_away);
        })
    }
}

impl Sample for Judged {
    fn with(mut self, edit: impl FnOnce(&mut Judged)) -> Judged {
        edit(&mut self);
        self
    }
}

pub fn judgement(mutants: impl IntoIterator<Item = Judged>) -> Judgement {
    Judgement { mutants: mutants.into_iter().collect(), ..Judgement::default() }
}

pub fn report(mutants: impl IntoIterator<Item = Judged>) -> Report {
    report_under(judgement(mutants), &Policy::default(), &Decisions::default(), None)
}

pub fn after(previous: &Report, judgement: Judgement) -> Report {
    report_under(judgement, &Policy::default(), &Decisions::default(), Some(previous))
}

pub fn report_under(
    judgement: Judgement,
    policy: &Policy,
    decisions: &Decisions,
    previous: Option<&Report>,
) -> Report {
    conclude(judgement, &Context { policy, decisions, previous })
}

pub fn names(ids: &[Id]) -> Vec<&str> {
    ids.iter().map(|id| id.0.as_str()).collect()
}
