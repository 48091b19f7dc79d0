//! The one list of languages.

use unnoticed_engine::Language;
use unnoticed_python::Python;
use unnoticed_runner::{Cargo, Pytest};
use unnoticed_rust::Rust;

use crate::settings::Settings;

pub fn languages(settings: &Settings) -> Vec<Language> {
    vec![
        Language { mutator: &Rust, adapter: Box::new(Cargo(settings.rust.clone())) },
        Language { mutator: &Python, adapter: Box::new(Pytest(settings.python.clone())) },
    ]
}
