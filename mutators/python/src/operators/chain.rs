use unnoticed_model::{Operator, Rule};

use super::{Context, pure_call};
use crate::edit::Edit;
use crate::syntax::Node;

pub const RULE: Rule = Rule {
    operator: &Operator::CHAIN,
    summary: "Drops a call that tidies, orders or copies a value.",
    before: "return name.lower()",
    after: "return name",
};

const METHODS: [&str; 17] = [
    "lower",
    "upper",
    "casefold",
    "title",
    "capitalize",
    "strip",
    "lstrip",
    "rstrip",
    "removeprefix",
    "removesuffix",
    "replace",
    "expandtabs",
    "copy",
    "resolve",
    "absolute",
    "expanduser",
    "astimezone",
];

const FUNCTIONS: [&str; 15] = [
    "sorted",
    "reversed",
    "abs",
    "round",
    "deepcopy",
    "copy.copy",
    "copy.deepcopy",
    "re.escape",
    "html.escape",
    "shlex.quote",
    "textwrap.dedent",
    "os.path.abspath",
    "os.path.normpath",
    "os.path.realpath",
    "os.path.expanduser",
];

pub fn edits<'t>(node: Node<'t>, _: &Context<'t>) -> Option<Vec<Edit<'t>>> {
    if !node.is("call") || node.parent_is("expression_statement") || node.parent_is("await") {
        return None;
    }
    let edit = if FUNCTIONS.contains(&node.callee()) {
        let value = *node.arguments().first()?;
        if value.is_splat() || value.is("keyword_argument") {
            return None;
        }
        let stands_alone = value.is_atom() && !value.text().starts_with('{');
        let text = if stands_alone { value.text().into() } else { format!("({})", value.text()) };
        // Line breaks are only safe inside the parentheses that the call had.
        Edit::replace(node, if text.contains('\n') { format!("({text})") } else { text })
    } else {
        let receiver = node.receiver().filter(|_| METHODS.contains(&node.name()))?;
        if matches!(receiver.text(), "self" | "cls" | "os" | "shutil" | "dataclasses" | "super()") {
            return None;
        }
        Edit::inside(node, receiver.next()?.start()..node.end(), "")
    };
    let drops_scope = node.field("arguments")?.shapes_scope();
    (!drops_scope).then(|| vec![edit.probed(pure_call::skipped(node)).differing(node)])
}
