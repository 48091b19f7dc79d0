//! What a warden and its owner say to each other, as one line of JSON each.
//!
//! The warden's stdin is a socket that carries requests and their answers. Outcomes come on its
//! stdout, so that one thread can wait for a job while another asks for something else.

use std::io::{self, BufRead, Write};
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use unnoticed_model::UsageError;

use super::Caps;
use crate::confinement::Boundary;
use crate::{Ended, Job, Streams};

/// The first argument of a warden. The second is its `Setup`.
pub const FLAG: &str = "--serve-as-warden";

#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub boundaries: Vec<Boundary>,
    pub sealed_to: Option<Vec<PathBuf>>,
    pub caps: Option<Caps>,
    pub slot: u32,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Has no answer but its `Outcome`.
    Run(Job, Streams),
    Stop,
    Kill(u32),
    Weakness,
}

pub type Outcome = Result<Ended, NotStarted>;

#[derive(Serialize, Deserialize)]
pub enum NotStarted {
    Usage(String),
    Other(String),
}

impl From<anyhow::Error> for NotStarted {
    fn from(error: anyhow::Error) -> NotStarted {
        match error.downcast() {
            Ok(UsageError(message)) => NotStarted::Usage(message),
            Err(error) => NotStarted::Other(format!("{error:#}")),
        }
    }
}

impl From<NotStarted> for anyhow::Error {
    fn from(error: NotStarted) -> anyhow::Error {
        match error {
            NotStarted::Usage(message) => UsageError(message).into(),
            NotStarted::Other(message) => anyhow::Error::msg(message),
        }
    }
}

pub fn send(mut to: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    to.write_all(&line)
}

/// Fails once the other side has gone.
pub fn receive<T: DeserializeOwned>(from: &mut impl BufRead) -> io::Result<T> {
    let mut line = String::new();
    from.read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}
