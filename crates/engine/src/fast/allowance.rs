use std::time::Duration;

use unnoticed_runner::Allowance;

/// What a test, or the import before the tests, took with no mutant on.
#[derive(Clone, Copy)]
pub struct Usual {
    pub steps: u64,
    pub seconds: f64,
    /// Set-up that other tests did for it in the baseline, and that it may now do itself.
    pub warm_up: f64,
}

/// Running out of a `First` allowance only casts suspicion, so it can be short.
#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    First,
    Final,
}

impl Usual {
    pub fn allowance(self, patience: Patience) -> Allowance {
        let time = |times: f64, plus: f64| {
            Duration::from_secs_f64(self.seconds * times + self.warm_up * 2.0 + plus)
        };
        let (stuck, clock) = if patience == Patience::First { (0.05, 1.0) } else { (0.2, 6.0) };
        Allowance {
            steps: self.steps.saturating_mul(10).saturating_add(10_000),
            processor: time(3.0, 0.15),
            stuck: time(3.0, stuck),
            clock: time(5.0, clock),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_gets_a_multiple_of_its_usual_work_and_twice_its_warm_up() {
        let limits = |patience| {
            let it = Usual { steps: 7, seconds: 10.0, warm_up: 100.0 }.allowance(patience);
            (it.steps, [it.processor, it.stuck, it.clock].map(|it| (it.as_micros() + 500) / 1000))
        };
        assert_eq!(limits(Patience::First), (10_070, [230_150, 230_050, 251_000]));
        assert_eq!(limits(Patience::Final), (10_070, [230_150, 230_200, 256_000]));
        let endless = Usual { steps: 1 << 63, seconds: 0.0, warm_up: 0.0 };
        assert_eq!(endless.allowance(Patience::First).steps, u64::MAX);
    }
}
