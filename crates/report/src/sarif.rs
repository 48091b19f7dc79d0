use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use unnoticed_model::{Operator, Report, Verdict};

use crate::diagnostic::{self, Diagnostic};
use crate::{TOOL, escape, json, words};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
const NOT_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn render(report: &Report) -> String {
    let diagnostics = diagnostic::all(report);
    let names: BTreeSet<_> = diagnostics.iter().map(|diagnostic| &diagnostic.rule).collect();
    let rules: Vec<_> = names.iter().map(|name| rule(name)).collect();
    let notifications = |level: &str, texts: &[String]| -> Vec<Value> {
        let texts = texts.iter().map(|text| message(&escape::plain(text)));
        texts.map(|message| json!({ "level": level, "message": message })).collect()
    };
    let judgement = &report.judgement;
    let notifications =
        [notifications("error", &judgement.problems), notifications("note", &judgement.notices)];
    json::pretty(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": TOOL, "version": report.tool, "rules": rules } },
            "invocations": [{
                "executionSuccessful": report.verdict != Verdict::CouldNotJudge,
                "exitCode": report.verdict.exit_status(),
                "exitCodeDescription": words::verdict(report.verdict),
                "toolExecutionNotifications": notifications.concat(),
            }],
            "columnKind": "utf16CodeUnits",
            "results": diagnostics.iter().map(result).collect::<Vec<_>>(),
        }],
    }))
}

fn rule(name: &str) -> Value {
    let [short, full, help] = match Operator::named(name) {
        Some(it) => [it.gap, "An edit to this code leaves every test passing.", it.remedy],
        None => [name, "A finding of the review of this change.", "Follow the result's message."],
    }
    .map(|text| message(&escape::one_line(text)));
    json!({ "id": name, "shortDescription": short, "fullDescription": full, "help": help })
}

fn result(diagnostic: &Diagnostic) -> Value {
    let mut region = json!({ "startLine": diagnostic.line, "endLine": diagnostic.line });
    if let Some([from, to]) = diagnostic.span {
        region["startColumn"] = from.utf16_column().into();
        region["endColumn"] = to.utf16_column().into();
    }
    let uri = utf8_percent_encode(diagnostic.file, NOT_IN_PATH).to_string();
    json!({
        "ruleId": diagnostic.rule,
        "level": if diagnostic.blocks() { "error" } else { "note" },
        "message": message(&diagnostic.text()),
        "locations": [{
            "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region },
        }],
        "partialFingerprints": { "primaryLocationLineHash": diagnostic.id },
    })
}

/// Even in SARIF's plain text, `{0}` is a placeholder and `[text](target)` a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('{', "{{").replace('}', "}}").replace("](", "]\\(") })
}
