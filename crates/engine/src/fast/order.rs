use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Mutex;

use unnoticed_model::{Id, Mark, Mutant};
use unnoticed_runner::Test;

use super::reach::Reach;

/// What it costs to run one more test, on top of the test's own time.
const OVERHEAD_SECONDS: f64 = 0.001;

/// Puts the tests that are most likely to kill a mutant, for their time, first.
pub struct Order<'a> {
    reach: &'a Reach<'a>,
    /// Who killed each mutant in an earlier run.
    past: &'a HashMap<Id, String>,
    /// For each test, how its odds stand before any mutant is known.
    promise: Vec<f64>,
    /// Marks are numbered file by file.
    marks_by_file: HashMap<&'a str, RangeInclusive<Mark>>,
    /// For each function, or file outside functions: the kills of each test in this run.
    scores: Mutex<HashMap<(&'a str, &'a str), Kills>>,
}

type Kills = HashMap<usize, u32>;

impl<'a> Order<'a> {
    pub fn new(
        reach: &'a Reach,
        mutants: &'a [Mutant],
        past: &'a HashMap<Id, String>,
        is_changed: impl Fn(&Test) -> bool,
    ) -> Self {
        let tests = &reach.baseline.tests;
        let mut marks_by_file: HashMap<_, RangeInclusive<Mark>> = HashMap::new();
        for (number, mutant) in (0..).zip(mutants) {
            let Some(mark) = reach.mark(number) else { continue };
            let marks = marks_by_file.entry(mutant.file.as_str()).or_insert(mark..=mark);
            *marks = mark.min(*marks.start())..=mark.max(*marks.end());
        }
        // A test that comes where few others do was most likely written for that code.
        let promise = |test: &Test| {
            let rarest = test.trace.hits.iter().map(|hit| reach.hitting(hit.0).len()).min();
            (1.0 + 20.0 / rarest.unwrap_or(usize::MAX) as f64)
                * if is_changed(test) { 4.0 } else { 1.0 }
        };
        Self {
            marks_by_file,
            reach,
            past,
            promise: tests.iter().map(promise).collect(),
            scores: Mutex::default(),
        }
    }

    pub fn note_kill(&self, mutant: &'a Mutant, test: usize) {
        let mut scores = self.scores.lock().expect("no holder panics");
        *scores.entry(neighbourhood(mutant)).or_default().entry(test).or_default() += 1;
    }

    pub fn killers_near(&self, mutant: &'a Mutant) -> Vec<usize> {
        let scores = self.scores.lock().expect("no holder panics");
        let mut killers: Vec<_> =
            scores.get(&neighbourhood(mutant)).into_iter().flatten().collect();
        killers.sort_by_key(|(at, kills)| (std::cmp::Reverse(**kills), **at));
        killers.into_iter().map(|(at, _)| *at).take(3).collect()
    }

    pub fn sort(&self, number: u32, mutant: &'a Mutant, tests: &mut [usize]) {
        let scores =
            self.scores.lock().expect("no holder panics").get(&neighbourhood(mutant)).cloned();
        let (scores, likeness) = (scores.unwrap_or_default(), Likeness::of(mutant));
        let past = self.past.get(&mutant.id);
        let mark = self.reach.mark(number).unwrap_or_default();
        let in_file = &self.marks_by_file[mutant.file.as_str()];
        let mut cases_so_far = HashMap::new();
        let mut cost = |at: &usize| {
            let test = &self.reach.baseline.tests[*at];
            // Where one case of a test has passed, the next says less than another test would.
            let case: &mut f64 = cases_so_far.entry(test.function()).or_default();
            *case += 1.0;
            let factor = |holds: bool, factor: f64| if holds { factor } else { 1.0 };
            let odds = factor(past == Some(&test.name), 1e4)
                * (1.0 + 10.0 * f64::from(scores.get(at).copied().unwrap_or(0)))
                * self.promise[*at]
                // These two tell apart the tests of code that runs at import.
                * factor(test.trace.hits_of(mark) > 0, 2.0)
                * factor(test.trace.hits_any(in_file), 8.0)
                * factor(test.trace.differs.binary_search(&number).is_ok(), 2.0)
                * f64::from(1 + 2 * likeness.to(&self.reach.names[*at]));
            ((test.seconds + OVERHEAD_SECONDS) * case.sqrt() / odds * 1e12) as u64
        };
        let mut costs: Vec<_> = tests.iter().map(|at| (cost(at), *at)).collect();
        costs.sort_unstable();
        tests.iter_mut().zip(costs).for_each(|(test, (_, at))| *test = at);
    }
}

fn neighbourhood(mutant: &Mutant) -> (&str, &str) {
    (&mutant.file, mutant.function.as_ref().map_or("", |function| &function.name))
}

/// The words that a test about a mutant's code is likely to have in its name.
pub struct Likeness(Vec<(String, u32)>);

impl Likeness {
    pub fn of(mutant: &Mutant) -> Self {
        let (file, function) = neighbourhood(mutant);
        let stem = camino::Utf8Path::new(file).file_stem().unwrap_or_default();
        let word = |word: &str, weight| (word.trim_matches('_').to_lowercase(), weight);
        let mut names = function.rsplit(['.', ':']).filter(|name| !name.is_empty());
        let words = [
            word(names.next().unwrap_or_default(), 3),
            word(names.next().unwrap_or_default(), 1),
            word(stem, 1),
        ];
        Self(words.into_iter().filter(|(word, _)| word.len() > 2).collect())
    }

    /// `name` is in lower case.
    pub fn to(&self, name: &str) -> u32 {
        self.0.iter().filter(|(word, _)| name.contains(word)).map(|(_, weight)| weight).sum()
    }
}

#[cfg(test)]
mod tests {
    use unnoticed_model::Function;
    use unnoticed_runner::{Baseline, Fate, Instrumented, Trace};

    use super::*;

    /// The order for the mutant at mark 1, of tests given by name, seconds and trace.
    fn sorted(tests: [(&str, f64, &str); 3]) -> [usize; 3] {
        let test = |(name, seconds, log): (&str, f64, &str)| Test {
            name: name.into(),
            seconds,
            trace: Trace::parse(log),
            ..Test::default()
        };
        // These keep the marks of the file from being rare.
        let others = [("other", 0.0, "h 0\nh 1\nh 2"); 3];
        let mut baseline = Baseline::default();
        baseline.tests.extend(tests.map(test).into_iter().chain(others.map(test)));
        baseline.tests[..3].iter_mut().for_each(|it| it.trace.hits.push((9, 1)));
        let fates = [1, 0, 2].map(|mark| Fate::Switched { mark, probed: false, result: None });
        let instrumented = Instrumented { fates: fates.into(), ..Instrumented::default() };
        let mutants = ["io::Lexer::_parse", "io::Lexer::_parse", "far"].map(|name| {
            let function = Some(Function { name: name.into(), ..Function::default() });
            Mutant { file: "src/words.rs".into(), function, ..Mutant::default() }
        });
        let past = HashMap::from([(mutants[0].id.clone(), "past".to_owned())]);
        let reach = Reach::new(&baseline, &instrumented);
        let order = Order::new(&reach, &mutants, &past, |test| test.name == "changed");
        match tests[1].0 {
            "killer" => (0..2).for_each(|_| order.note_kill(&mutants[1], 1)),
            _ => order.note_kill(&mutants[2], 1),
        }
        let mut places = [2, 0, 1];
        order.sort(0, &mutants[0], &mut places);
        places
    }

    #[test]
    fn each_sign_of_a_likely_killer_makes_up_for_a_multiple_of_the_time() {
        let signs = [
            ("past", "", 10_000.0),
            ("killer", "", 21.0),
            ("changed", "", 4.0),
            ("rare", "h 5", 21.0 / (1.0 + 20.0 / 3.0)),
            ("first_in_file", "h 0", 8.0),
            ("last_in_file", "h 2", 8.0),
            ("at_mark", "h 1", 16.0),
            ("differs", "d 0", 2.0),
            ("parses", "", 7.0),
            ("a_LEXER", "", 3.0),
            ("words_parse", "", 9.0),
        ];
        for (name, log, times) in signs {
            let tests = [("quicker", 0.98, ""), (name, times, log), ("slower", 1.02, "")];
            assert_eq!(sorted(tests), [0, 1, 2], "{name}");
        }
    }

    #[test]
    fn signs_count_among_tests_that_take_no_time() {
        assert_eq!(sorted([("t", 0.0, ""), ("changed", 0.0, ""), ("u", 0.0, "")]), [1, 0, 2]);
    }

    #[test]
    fn a_further_case_of_one_test_waits_for_other_tests() {
        assert_eq!(sorted([("t[2]", 1.0, ""), ("u", 1.4, ""), ("t[1]", 1.0, "")]), [2, 1, 0]);
        assert_eq!(sorted([("t[2]", 1.0, ""), ("u", 1.5, ""), ("t[1]", 1.0, "")]), [2, 0, 1]);
    }

    #[test]
    fn the_three_tests_with_most_kills_nearby_are_named() {
        let (baseline, instrumented, past, mutant) = Default::default();
        let reach = Reach::new(&baseline, &instrumented);
        let order = Order::new(&reach, &[], &past, |_| false);
        [0, 1, 2, 3, 4, 5, 6, 6].into_iter().for_each(|test| order.note_kill(&mutant, test));
        assert_eq!(order.killers_near(&mutant), [6, 0, 1]);
    }

    #[test]
    fn a_word_of_two_letters_is_no_likeness() {
        let likeness =
            |file: &str| Likeness::of(&Mutant { file: file.into(), ..Mutant::default() });
        assert_eq!(["io.rs", "ion.rs"].map(|file| likeness(file).to("action")), [0, 1]);
    }
}
