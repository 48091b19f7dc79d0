use unnoticed_model::{Operator, Rule};

use super::Context;
use crate::edit::Edit;
use crate::syntax::Node;

pub const RULE: Rule = Rule {
    operator: &Operator::RETURN_VALUE,
    summary: "Replaces a value that is returned or yielded.",
    before: "total = add(items)\nreturn total",
    after: "total = add(items)\nreturn None",
};

pub fn edits<'t>(node: Node<'t>, _: &Context<'t>) -> Option<Vec<Edit<'t>>> {
    if node.is("lambda") {
        return Some(vec![replace(node.field("body")?)?.spare()]);
    }
    if node.is("yield") {
        let delegates = node.children().any(|word| word.kind() == "from");
        let value = node.first().filter(|value| !value.shapes_scope())?;
        return Some(vec![if delegates { Edit::replace(value, "()") } else { replace(value)? }]);
    }
    let edit = replace(node.of_kind("return_statement")?.first()?)?;
    // Where this is all that the function does, emptying its body already returns something false.
    let repeats_body =
        node.is_whole_body() && matches!(edit.replacement.as_str(), "None" | "False");
    (!repeats_body).then(|| vec![edit])
}

fn replace(value: Node<'_>) -> Option<Edit<'_>> {
    let value = value.bare();
    let new = match value.kind() {
        "none" => return None,
        _ if value.shapes_scope() => return None,
        "true" => "False",
        "false" | "comparison_operator" | "not_operator" => "True",
        _ if value.integer() == Some(0) => "1",
        _ => "None",
    };
    let touches_keyword =
        value.previous().is_some_and(|it| it.end() == value.start() && it.text().len() > 1);
    Some(Edit::replace(value, if touches_keyword { format!("({new})") } else { new.into() }))
}
