//! What a listener hears, and how a run is cut short.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use unnoticed_engine::Examine;
use unnoticed_git::Worktree;
use unnoticed_model::{Event, Judgement};
use unnoticed_process::interrupt;

use crate::checkout::{Checkout, count, outcomes};
use crate::has_own_process;

crate::scenarios![
    a_listener_hears_each_phase_and_outcome,
    a_listener_hears_what_stands_and_what_is_taken_back,
    a_run_says_that_it_waits_for_the_worktree,
    a_spent_budget_ends_the_run,
];

fn listen(checkout: &mut Checkout) -> (Judgement, String) {
    let heard = Mutex::new(Vec::new());
    let listener = |event: &Event| {
        heard.lock().unwrap().push(match event {
            Event::Phase { phase } => phase.name().to_owned(),
            Event::Planned { mutants } => format!("+{mutants}"),
            Event::Settled { mutant } => mutant.mutant.original.clone(),
            Event::Waiting => "waiting".to_owned(),
        })
    };
    (checkout.try_judge(&listener).unwrap(), heard.into_inner().unwrap().join(", "))
}

fn a_listener_hears_each_phase_and_outcome() {
    let mut checkout = Checkout::new();
    checkout.project("p", "a", "t fails:a");
    checkout.commit();
    checkout.project("p", "a", "t runs:a");
    checkout.project("q", "b; c; d fate:edit", "u runs:bc flakes:2,4,5");
    (checkout.request.lost_kills, checkout.request.examine) = (true, Examine::Changed);
    let started = Instant::now();
    let (Judgement { timings, .. }, heard) = listen(&mut checkout);
    // The kill of `b` is taken back, so it is planned once more.
    let expected = "plan, +3, worktree, build, baseline, mutants, b, confirm, c, +1, b, weak tests, \
                    real edits, d, lost kills, +1, build, baseline, mutants, confirm, a, weak tests";
    assert_eq!(heard, expected);
    assert_eq!(timings.len(), 9, "a phase that comes again adds to its time");
    assert!(timings.iter().all(|it| it.seconds > 0.0));
    assert!(timings.iter().map(|it| it.seconds).sum::<f64>() < started.elapsed().as_secs_f64());

    let mut checkout = Checkout::new();
    checkout.project("p", "a", "t runs:a");
    assert_eq!(listen(&mut checkout).1, "plan, +1, worktree, build, baseline, mutants, confirm, a");
    checkout.project("p", "a", "t runs:a; u runs:a");
    assert_eq!(listen(&mut checkout).1, "plan, +1, worktree, build, baseline, mutants, confirm, a");
    checkout.settings.plain = true;
    checkout.project("q", "b", "t red");
    checkout.project("r", "c", "t red");
    assert_eq!(
        listen(&mut checkout).1,
        "plan, +1, worktree, baseline, real edits, a, +1, baseline, +1"
    );
}

fn a_listener_hears_what_stands_and_what_is_taken_back() {
    let mut checkout =
        Checkout::of(&[["", "a probed; b; c; d", "t runs:a fails:c; u soils:d", ""]]);
    checkout.settings.jobs = 2;
    let heard = Mutex::new(Vec::new());
    let listener = |event: &Event| match event {
        Event::Settled { mutant } => heard.lock().unwrap().push(mutant.outcome.name()),
        Event::Planned { .. } => heard.lock().unwrap().push("+"),
        _ => {}
    };
    checkout.try_judge(&listener).unwrap();
    assert_eq!(heard.lock().unwrap().join(" "), "+ survived unreached killed + killed survived");
}

fn a_run_says_that_it_waits_for_the_worktree() {
    let mut checkout = Checkout::of(&[["", "a", "t", ""]]);
    let held = Mutex::new(Some(Worktree::open(&checkout.repository, "head", &|| {}).unwrap()));
    let let_go =
        |event: &Event| drop(held.lock().unwrap().take_if(|_| matches!(event, Event::Waiting)));
    assert_eq!(outcomes(&checkout.try_judge(&let_go).unwrap(), "0"), "unreached");
}

fn a_spent_budget_ends_the_run() {
    if !has_own_process("a_spent_budget_ends_the_run") {
        return;
    }
    let mut checkout = Checkout::of(&[["", "a", "t patient fails:a", ""], ["", "b", "t", ""]]);
    for milliseconds in [0, 100] {
        checkout.settings.budget = Some(Duration::from_millis(milliseconds));
        let judgement = checkout.judge();
        assert_eq!(count(&judgement.problems, "the budget ran out"), 1);
        assert_eq!(outcomes(&judgement, "0"), "inconclusive");
        assert!(!interrupt::requested(), "the next run starts afresh");
    }
    checkout.settings.budget = Some(Duration::from_secs(3600));
    checkout.project("0", "a", "t fails:a");
    assert_eq!(outcomes(&checkout.judge(), "0"), "killed::t");
    std::thread::sleep(Duration::from_millis(10));
    assert!(!interrupt::requested(), "the alarm is called off");
    // An interrupt may show as any error of the tool that it stops.
    checkout.project("0", "a", "t crash");
    let stop = |event: &Event| {
        if matches!(event, Event::Phase { phase } if phase.name() == "build") {
            interrupt::request();
        }
    };
    assert_eq!(count(&checkout.try_judge(&stop).unwrap().problems, "interrupted"), 1);
    assert!(interrupt::requested(), "the user's request stands");
}
