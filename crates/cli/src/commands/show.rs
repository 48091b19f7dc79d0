use anyhow::Result;
use clap::Args;
use unnoticed_engine::Request;
use unnoticed_model::Report;

use super::recheck::{typed_id, unknown};
use crate::arguments::{Execution, Target};
use crate::output::print;
use crate::session::Session;

/// Show one finding or mutant of the last run in full
#[derive(Args)]
#[command(after_help = "Example:\n  unnoticed show a41f09c2")]
pub struct Show {
    id: String,
}

impl Show {
    pub fn run(&self, target: &Target) -> Result<u8> {
        print(&describe(&Session::open(target, &Execution::default())?, &self.id)?)?;
        Ok(0)
    }
}

/// A mutant that was only listed can be shown too.
pub fn describe(session: &Session, id: &str) -> Result<String> {
    let id = typed_id(id);
    let show = |report: Report| unnoticed_report::text::show(&report, &id);
    if let Some(text) = session.last_report().and_then(show) {
        return Ok(text);
    }
    for request in [Request::default(), Request::whole_repository()] {
        if let Some(text) = show(Report { judgement: session.list(&request)?, ..Report::default() })
        {
            return Ok(text);
        }
    }
    Err(unknown(&id))
}
