use unnoticed_model::{Operator, Rule};

use super::{Context, pure_call};
use crate::edit::Edit;
use crate::syntax::Node;

pub const RULE: Rule = Rule {
    operator: &Operator::ARGUMENT,
    summary: "Drops an optional or keyword argument.",
    before: "return header.strip(_OWS)",
    after: "return header.strip()",
};

/// Methods whose last positional argument is optional, with how many they need.
const METHODS: [(&str, usize); 19] = [
    ("strip", 0),
    ("lstrip", 0),
    ("rstrip", 0),
    ("split", 0),
    ("rsplit", 0),
    ("splitlines", 0),
    ("encode", 0),
    ("decode", 0),
    ("find", 1),
    ("rfind", 1),
    ("index", 1),
    ("startswith", 1),
    ("ljust", 1),
    ("rjust", 1),
    ("center", 1),
    ("get", 1),
    ("pop", 1),
    ("setdefault", 1),
    ("replace", 2),
];

/// The same for functions.
const FUNCTIONS: [(&str, usize); 16] = [
    ("enumerate", 1),
    ("int", 1),
    ("next", 1),
    ("open", 1),
    ("round", 1),
    ("sum", 1),
    ("os.getenv", 1),
    ("re.compile", 1),
    ("getattr", 2),
    ("range", 2),
    ("re.findall", 2),
    ("re.finditer", 2),
    ("re.fullmatch", 2),
    ("re.match", 2),
    ("re.search", 2),
    ("re.sub", 3),
];

pub fn edits<'t>(node: Node<'t>, context: &Context<'t>) -> Option<Vec<Edit<'t>>> {
    let arguments = node.of_kind("call")?.arguments();
    let parameters = context.names.parameters(node);
    let is_optional = |argument: Node<'t>| match &parameters {
        Some(parameters) => match parameter(argument, parameters) {
            Some(parameter) => parameter.field("value").is_some(),
            None => argument.is("keyword_argument"),
        },
        None if argument.is("keyword_argument") => node.name() != "format",
        None => required(node).is_some_and(|count| position(argument) >= count),
    };
    let last =
        arguments.iter().rfind(|it| !it.is("keyword_argument") && !it.is("dictionary_splat"));
    let last = last.filter(|_| !arguments.iter().any(|it| it.is("list_splat")));
    let candidates = arguments.iter().filter(|it| it.is("keyword_argument") || Some(*it) == last);
    let dropped = candidates.filter(|it| it.passed_to() == Some(node) && is_optional(**it));
    let edits = dropped.filter(|it| !it.shapes_scope()).map(|&argument| {
        let is_inert = argument.passed_value().is_inert();
        let probe = is_inert.then(|| pure_call::without(node, argument)).flatten();
        // Other calls may act or give new objects, so comparing their results says nothing.
        let is_pure = probe.is_some();
        let edit = Edit::remove(argument, node).probed(probe);
        if is_pure { edit.differing(node) } else { edit }
    });
    Some(edits.collect())
}

/// The parameter that an argument fills.
pub fn parameter<'t>(argument: Node<'t>, parameters: &[Node<'t>]) -> Option<Node<'t>> {
    let mut parameters = parameters.iter().copied();
    if argument.is("keyword_argument") {
        return parameters.find(|it| it.first().unwrap_or(*it).text() == argument.name());
    }
    parameters.take_while(|it| !it.text().starts_with('*')).nth(position(argument))
}

fn position(argument: Node<'_>) -> usize {
    argument.parent().map_or(0, |list| list.parts().take_while(|it| *it != argument).count())
}

fn required(call: Node<'_>) -> Option<usize> {
    let find = |table: &[(&str, usize)], name| table.iter().find(|it| it.0 == name).map(|it| it.1);
    // These modules have functions named like the methods, which need their argument.
    let modules = ["os", "os.path", "re", "shlex", "codecs"];
    let is_method = call.receiver().is_some_and(|it| !modules.contains(&it.text()));
    if is_method { find(&METHODS, call.name()) } else { find(&FUNCTIONS, call.callee()) }
}
