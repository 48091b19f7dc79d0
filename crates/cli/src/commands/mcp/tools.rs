//! Each tool is its arguments. Their comments are what the agent reads.

use anyhow::{Context, Result};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use unnoticed_model::{Event, Report};
use unnoticed_report::{Format, render};
use unnoticed_review::decision::Choice;
use unnoticed_review::named::Mutation;

use crate::arguments::{Execution, Target};
use crate::commands::{recheck, show, sort, try_mutations};
use crate::session::Session;

type Listener<'a> = &'a (dyn Fn(&Event) + Sync);
type Answer = fn(JsonObject, &Session, Listener) -> Result<String>;

trait Arguments: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const WRITES_TO_CHECKOUT: bool = false;

    fn answer(self, session: &Session, listener: Listener) -> Result<String>;
}

fn all() -> [(Tool, Answer); 5] {
    [tool::<Run>(), tool::<Show>(), tool::<Try>(), tool::<Recheck>(), tool::<Sort>()]
}

pub fn list() -> Vec<Tool> {
    all().map(|(tool, _)| tool).into()
}

pub struct Call {
    answer: Answer,
    arguments: JsonObject,
}

impl Call {
    pub fn new(name: &str, arguments: JsonObject) -> Option<Self> {
        let (_, answer) = all().into_iter().find(|(tool, _)| tool.name == name)?;
        Some(Self { answer, arguments })
    }

    pub fn answer(
        mut self,
        target: Target,
        execution: &Execution,
        listener: Listener,
    ) -> Result<String> {
        let base = self.arguments.remove("base").unwrap_or_default();
        let base: Option<String> = serde_json::from_value(base).context("wrong `base`")?;
        let session = Session::open(&Target { base: base.or(target.base), ..target }, execution)?;
        (self.answer)(self.arguments, &session, listener)
    }
}

fn tool<A: Arguments>() -> (Tool, Answer) {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<A>();
    let description = schema.remove("description").unwrap_or_default();
    let description = description.as_str().unwrap_or_default().replace('\n', " ");
    let mut schema = std::mem::take(schema.ensure_object());
    schema.entry("properties").or_insert(json!({}))["base"] = json!({
        "type": "string",
        "description": "What the change is to be merged into, if not the default branch.",
    });
    let hints = ToolAnnotations::new().read_only(!A::WRITES_TO_CHECKOUT).destructive(false);
    let answer: Answer = |arguments, session, listener| {
        let arguments: A =
            serde_json::from_value(Value::Object(arguments)).context("wrong arguments")?;
        arguments.answer(session, listener)
    };
    (Tool::new(A::NAME, description, schema).with_annotations(hints), answer)
}

fn text(report: &Report) -> String {
    render(Format::Text, report)
}

/// Mutates the changed lines, uncommitted work included, and reports each edit that the tests do
/// not notice, with the input or assertion that is missing. The first line is the verdict.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Run {}

impl Arguments for Run {
    const NAME: &str = "run";

    fn answer(self, session: &Session, listener: Listener) -> Result<String> {
        let report = session.conclude(session.judge_whole(listener)?)?;
        session.keep(&report)?;
        Ok(text(&report))
    }
}

/// Shows one finding or mutant of the last run in full.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Show {
    /// Eight hex digits.
    id: String,
}

impl Arguments for Show {
    const NAME: &str = "show";

    fn answer(self, session: &Session, _: Listener) -> Result<String> {
        show::describe(session, &self.id)
    }
}

/// Tests whether mistakes that you name would be noticed, in any kind of file. The edits are made
/// in a private copy. One that survives is a blocking finding in later runs too.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Try {
    mutations: Vec<Edit>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Edit {
    /// From the repository's root.
    file: String,
    /// Text that occurs exactly once in the file.
    old: String,
    /// What takes its place.
    new: String,
    /// The mistake that the edit stands for.
    #[serde(default)]
    reason: String,
}

impl Arguments for Try {
    const NAME: &str = "try";

    fn answer(self, session: &Session, listener: Listener) -> Result<String> {
        let mutation = |Edit { file, old, new, reason }| Mutation { file, old, new, reason };
        let mutations: Vec<_> = self.mutations.into_iter().map(mutation).collect();
        Ok(text(&try_mutations::report(session, &mutations, listener)?))
    }
}

/// Runs findings again on the work tree: each is killed, still survives, or its code is gone.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Recheck {
    /// By default, every finding of the last run.
    #[serde(default)]
    ids: Vec<String>,
}

impl Arguments for Recheck {
    const NAME: &str = "recheck";

    fn answer(self, session: &Session, listener: Listener) -> Result<String> {
        Ok(recheck::recheck(session, &self.ids, listener)?.text())
    }
}

/// Records a decision on a finding, in a small file to be committed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Sort {
    id: String,
    /// fix: it will be fixed. reject: it does not hold. leave: it holds, but breaks nothing written
    /// down. ask: only a person can decide.
    #[schemars(with = "String", extend("enum" = ["fix", "reject", "leave", "ask"]))]
    decision: Choice,
    /// Needed for reject; for ask, the question.
    evidence: Option<String>,
    /// Needed for leave: where it will be dealt with, such as an issue.
    follow_up: Option<String>,
}

impl Arguments for Sort {
    const NAME: &str = "sort";
    const WRITES_TO_CHECKOUT: bool = true;

    fn answer(self, session: &Session, listener: Listener) -> Result<String> {
        let Self { id, decision, evidence, follow_up } = self;
        let sorted = sort::Sort { id, decision, evidence, follow_up }.record(session, listener)?;
        Ok(format!("recorded in {}", sorted.path.display()))
    }
}
