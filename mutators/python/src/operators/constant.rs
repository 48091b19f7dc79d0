use unnoticed_model::{Operator, Rule};

use super::Context;
use crate::edit::{Edit, Host};
use crate::syntax::Node;

pub const RULE: Rule = Rule {
    operator: &Operator::CONSTANT,
    summary: "Changes a number, a boolean or a string.",
    before: "retries = 3",
    after: "retries = 4",
};

pub fn edits<'t>(node: Node<'t>, _: &Context<'t>) -> Option<Vec<Edit<'t>>> {
    let edit = match node.kind() {
        "true" => Edit::replace(node, "False"),
        "false" => Edit::replace(node, "True"),
        "integer" => Edit::replace(node, (node.integer()? + 1).to_string()),
        "float" => {
            let value = node.text().replace('_', "").parse::<f64>().ok()?;
            let new = Some(value * 2.0 + 1.0).filter(|new| new.is_finite())?;
            Edit::replace(node, format!("{new:?}"))
        }
        "string" => {
            let quote = node.first()?;
            let whole = node.parent()?.of_kind("concatenated_string").unwrap_or(node);
            let edit = Edit::inside(node, quote.range(), format!("{}XX", quote.text()));
            edit.hosted(Host::Expression(whole))
        }
        _ => return None,
    };
    let parent = node.dressed().parent()?;
    let statement = node.ancestors().find(|it| it.is_statement())?;
    let is_covered = parent.is("slice") || parent.is("return_statement") && !node.is("string");
    if node.within("case_pattern") || statement.is_docstring() || is_covered || node.is_condition()
    {
        return None;
    }
    // A number or a flag that has a name is a decision. Others mostly serve the code around them.
    let is_named = !node.is("string")
        && (parent.is("assignment") || parent.kind().ends_with("default_parameter"));
    Some(vec![if is_named { edit } else { edit.spare() }])
}
