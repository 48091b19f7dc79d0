//! One test program, so that it is linked once.

mod consumers;
mod page;
mod safety;
mod samples;
mod text;
mod tools;

use unnoticed_model::Report;
use unnoticed_report::Format;

/// As it reaches a file or a log.
fn render(format: Format, report: &Report) -> String {
    let output = unnoticed_report::render(format, report);
    if matches!(format, Format::Text | Format::Github) { unstyled(&output) } else { output }
}

fn json(format: Format, report: &Report) -> serde_json::Value {
    serde_json::from_str(&render(format, report)).unwrap()
}

/// Takes out our own styles alone, so that a test sees any other escape.
fn unstyled(text: &str) -> String {
    let codes = [0, 1, 2, 31, 32, 33, 34];
    codes.iter().fold(text.to_owned(), |text, code| text.replace(&format!("\x1b[{code}m"), ""))
}

#[test]
fn a_format_is_named_in_any_letter_case() {
    for format in Format::ALL {
        assert_eq!(format.to_string().to_uppercase().parse(), Ok(format));
    }
    let error = "xml".parse::<Format>().unwrap_err();
    assert!(error.starts_with("\"xml\" is no format; use one of text, json, jsonl"), "{error}");
}

#[test]
fn the_published_schema_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/report.schema.json");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, unnoticed_report::schema()).unwrap();
    }
    let published = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(published == unnoticed_report::schema(), "stale: run this test with UPDATE_DOCS=1");
}

#[test]
fn the_manual_names_every_format() {
    let manual = include_str!("../../../../docs/formats.md");
    for format in Format::ALL {
        assert!(manual.contains(&format!("| `{format}` | {} |", format.summary())), "{format}");
    }
}
