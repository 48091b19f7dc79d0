//! Shows how a run is going: a bar on a terminal, and a plain line now and then in a log.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use unnoticed_model::{Event, Phase};

use crate::output::say;

/// Some runners end a job that is silent for a few minutes.
const LOG_EVERY: Duration = Duration::from_secs(15);
const TICK: Duration = Duration::from_millis(120);

/// Does `work`, which reports its events to the listener that it is given.
pub fn watch<R>(
    also: impl Fn(&Event) + Sync,
    work: impl FnOnce(&(dyn Fn(&Event) + Sync)) -> R,
) -> R {
    let on_terminal = std::io::stderr().is_terminal();
    let bar = if on_terminal { ProgressBar::new(0) } else { ProgressBar::hidden() };
    bar.set_length(0);
    let listener = |event: &Event| {
        also(event);
        show(&bar, event);
    };
    let (done, is_done) = mpsc::channel::<()>();
    let result = std::thread::scope(|scope| {
        let bar = &bar;
        scope.spawn(move || {
            while is_done.recv_timeout(if on_terminal { TICK } else { LOG_EVERY })
                == Err(RecvTimeoutError::Timeout)
            {
                bar.tick();
                if !on_terminal {
                    let (done, all) = (bar.position(), bar.length().unwrap_or_default());
                    let count = (done < all).then(|| format!(", {done} of {all} mutants judged"));
                    let (phase, seconds) = (bar.message(), bar.elapsed().as_secs());
                    say(&format!("unnoticed: {phase} at {seconds} s{}", count.unwrap_or_default()));
                }
            }
        });
        let _done = done;
        work(&listener)
    });
    bar.finish_and_clear();
    result
}

fn show(bar: &ProgressBar, event: &Event) {
    match event {
        Event::Phase { phase } => {
            let template = match phase {
                Phase::Mutants | Phase::RealEdits => {
                    "{msg:>10} [{bar:30}] {pos}/{len}, about {eta} left"
                }
                _ => "{msg:>10} {spinner} {elapsed}",
            };
            let style = ProgressStyle::with_template(template).expect("the templates are valid");
            bar.set_style(style.progress_chars("=> "));
            bar.set_message(phase.name());
            bar.reset_eta();
        }
        Event::Waiting => {
            bar.suspend(|| say("unnoticed: waiting for another run in this repository"))
        }
        Event::Planned { mutants } => bar.inc_length(*mutants as u64),
        Event::Settled { .. } => bar.inc(1),
    }
}
