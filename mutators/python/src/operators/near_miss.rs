use unnoticed_model::{Operator, Rule};

use super::{Context, pure_call};
use crate::edit::Edit;
use crate::syntax::Node;

pub const RULE: Rule = Rule {
    operator: &Operator::NEAR_MISS,
    summary: "Calls a similar function or method instead.",
    before: "return name.startswith(prefix)",
    after: "return name.endswith(prefix)",
};

const METHODS: [(&str, &str); 22] = [
    ("strip", "lstrip"),
    ("lstrip", "strip"),
    ("rstrip", "strip"),
    ("startswith", "endswith"),
    ("endswith", "startswith"),
    ("removeprefix", "removesuffix"),
    ("removesuffix", "removeprefix"),
    ("partition", "rpartition"),
    ("rpartition", "partition"),
    ("find", "rfind"),
    ("rfind", "find"),
    ("rindex", "index"),
    ("ljust", "rjust"),
    ("rjust", "ljust"),
    ("fullmatch", "match"),
    ("search", "match"),
    ("floor", "ceil"),
    ("ceil", "floor"),
    ("popleft", "pop"),
    ("appendleft", "append"),
    ("issubset", "issuperset"),
    ("issuperset", "issubset"),
];

const FUNCTIONS: [(&str, &str); 8] = [
    ("min", "max"),
    ("max", "min"),
    ("any", "all"),
    ("all", "any"),
    ("re.match", "re.search"),
    ("copy.deepcopy", "copy.copy"),
    ("bisect.bisect_left", "bisect.bisect_right"),
    ("bisect.bisect_right", "bisect.bisect_left"),
];

pub fn edits<'t>(node: Node<'t>, context: &Context<'t>) -> Option<Vec<Edit<'t>>> {
    let (callee, name) = (node.of_kind("call")?.field("function")?, node.last_name()?);
    let own = context.swaps.iter().filter_map(|(old, new)| {
        let replaced = [callee, name].into_iter().find(|it| it.text() == old)?;
        Some(Edit::inside(node, replaced.range(), new).differing(node))
    });
    Some(own.chain(built_in(node, name, context)).collect())
}

fn built_in<'t>(call: Node<'t>, name: Node<'t>, context: &Context<'t>) -> Option<Edit<'t>> {
    let find =
        |table: &[(&str, &'static str)], old| table.iter().find(|it| it.0 == old).map(|it| it.1);
    let receiver = call.receiver().map(Node::text);
    let is_limited = call.arguments().len() == 2 && !matches!(receiver, Some("re" | "shlex"));
    let new = match (find(&FUNCTIONS, call.callee()), receiver, name.text()) {
        (Some(new), ..) => new
            .rsplit('.')
            .next()
            .filter(|new| receiver.is_some() || !context.names.is_bound(new))?,
        (_, None | Some("self" | "cls"), _) => return None,
        // Without a limit, the two ends split alike.
        (.., "split") if is_limited => "rsplit",
        (.., "rsplit") if is_limited => "split",
        (.., old) => find(&METHODS, old)?,
    };
    Some(
        Edit::inside(call, name.range(), new).probed(pure_call::renamed(call, new)).differing(call),
    )
}
