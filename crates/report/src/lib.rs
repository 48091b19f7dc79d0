//! The output formats of unnoticed. Each is a pure function of the report.

mod backticks;
mod diagnostic;
mod edit;
mod escape;
mod format;
mod github;
mod gitlab;
mod html;
mod index;
mod json;
mod junit;
mod markdown;
mod rdjson;
mod sarif;
mod stryker;
mod summary;
pub mod text;
mod words;

use unnoticed_model::Report;

pub use format::Format;
pub use json::{event_line, schema};

const TOOL: &str = "unnoticed";

/// Text and GitHub hold ANSI styles, which the caller strips where they are unwanted.
/// JSON Lines is only the end of a stream that [`event_line`] began.
pub fn render(format: Format, report: &Report) -> String {
    match format {
        Format::Text => text::render(report),
        Format::Json => json::render(report),
        Format::Jsonl => json::closing_lines(report),
        Format::Markdown => markdown::render(report),
        Format::Github => github::render(report),
        Format::Gitlab => gitlab::render(report),
        Format::Sarif => sarif::render(report),
        Format::Junit => junit::render(report),
        Format::Rdjson => rdjson::render(report),
        Format::Stryker => stryker::render(report),
        Format::Html => html::render(report),
    }
}
