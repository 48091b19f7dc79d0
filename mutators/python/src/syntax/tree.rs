//! Parses a file into a tree with no comments in it, where a step to a parent takes constant time.

use std::ops::Range;
use std::sync::LazyLock;

use tree_sitter::{Language, Parser, TreeCursor};
use unnoticed_model::{Lines, MAX_NESTING, MAX_SOURCE_BYTES, Unparsable};

use super::Node;

/// Stands in for each byte beyond ASCII in a file that is not UTF-8. It is valid in both names
/// and strings, and keeps every offset.
pub const FOREIGN: char = 'Z';

static LANGUAGE: LazyLock<Language> = LazyLock::new(|| tree_sitter_python::LANGUAGE.into());

pub struct Tree<'s> {
    pub source: &'s [u8],
    pub text: String,
    pub lines: Lines<'s>,
    /// Comments and line continuations, in order.
    pub extras: Vec<Range<usize>>,
    pub(super) nodes: Vec<Data>,
}

#[derive(Default)]
pub(super) struct Data {
    pub kind: &'static str,
    pub field: &'static str,
    pub named: bool,
    pub range: Range<usize>,
    pub parent: Option<usize>,
    /// Its place among its parent's children.
    pub position: usize,
    pub height: usize,
    pub children: Vec<usize>,
}

impl<'s> Tree<'s> {
    pub fn parse(source: &'s [u8]) -> Result<Self, Unparsable> {
        if source.len() > MAX_SOURCE_BYTES {
            let message = format!("the file is larger than {} MiB", MAX_SOURCE_BYTES >> 20);
            return Err(Unparsable { line: 1, column: 1, message });
        }
        let text = String::from_utf8(source.to_vec()).unwrap_or_else(|_| {
            source.iter().map(|&byte| if byte.is_ascii() { byte.into() } else { FOREIGN }).collect()
        });

        let mut parser = Parser::new();
        parser.set_language(&LANGUAGE).expect("the grammar suits this tree-sitter");
        let parsed = parser.parse(mask(&text), None).expect("the parser has a language");

        let lines = Lines::new(source);
        let mut tree = Self { source, text, lines, extras: Vec::new(), nodes: Vec::new() };
        if parsed.root_node().has_error() {
            return Err(tree.refusal(first_error(parsed.walk()), "invalid syntax".into()));
        }
        tree.read(&mut parsed.walk(), 0)?;
        Ok(tree)
    }

    pub fn root(&self) -> Node<'_> {
        Node::new(self, 0)
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    fn read(&mut self, cursor: &mut TreeCursor<'_>, depth: usize) -> Result<usize, Unparsable> {
        let node = cursor.node();
        if depth > MAX_NESTING {
            let message = format!("the code is nested more than {MAX_NESTING} levels deep");
            return Err(self.refusal(node.start_byte(), message));
        }
        let id = self.nodes.len();
        let kind = LANGUAGE.node_kind_for_id(node.kind_id()).unwrap_or_default();
        let field = cursor.field_id().and_then(|field| LANGUAGE.field_name_for_id(field.get()));
        let (field, named, range) = (field.unwrap_or_default(), node.is_named(), node.byte_range());
        self.nodes.push(Data { kind, field, named, range, ..Data::default() });

        let mut children = Vec::new();
        if kind != "string_content" && cursor.goto_first_child() {
            loop {
                if cursor.node().is_extra() {
                    self.note_extra(cursor.node().byte_range());
                } else {
                    children.push(self.read(cursor, depth + 1)?);
                }
                if !cursor.goto_next_sibling() {
                    break;
                }
            }
            cursor.goto_parent();
        }
        if kind == "block" && children.is_empty() {
            return Err(self.refusal(node.start_byte(), "expected an indented block".into()));
        }
        Ok(self.join(id, children))
    }

    /// Parts the comments that `mask` joined.
    fn note_extra(&mut self, range: Range<usize>) {
        let mut start = range.start;
        for line in self.text[range].split_inclusive('\n') {
            self.extras.push(start..start + line.len());
            start += line.len();
        }
    }

    /// Gives a node its children, and returns the node that stands in its place. The grammar
    /// may read `*a.b()` as `(*a).b()`, so a leading star is lifted over the expression.
    fn join(&mut self, id: usize, mut children: Vec<usize>) -> usize {
        let binds = matches!(self.nodes[id].kind, "call" | "attribute" | "subscript")
            || self.nodes[id].kind.ends_with("_operator")
            || self.nodes[id].kind == "conditional_expression";
        let splat = children.first().copied().filter(|at| self.nodes[*at].kind == "list_splat");
        let Some(splat) = splat.filter(|_| binds) else {
            self.adopt(id, children);
            return id;
        };
        let (star, operand) = (self.nodes[splat].children[0], self.nodes[splat].children[1]);
        self.nodes[operand].field = self.nodes[splat].field;
        self.nodes[splat].field = std::mem::take(&mut self.nodes[id].field);
        children[0] = operand;
        self.adopt(id, children);
        self.adopt(splat, vec![star, id]);
        splat
    }

    fn adopt(&mut self, id: usize, children: Vec<usize>) {
        for (position, &child) in children.iter().enumerate() {
            (self.nodes[child].parent, self.nodes[child].position) = (Some(id), position);
            self.nodes[id].height = self.nodes[id].height.max(self.nodes[child].height + 1);
        }
        // A block's own range takes in the comments after it. A format's text is no child.
        if let (Some(&first), Some(&last)) = (children.first(), children.last())
            && self.nodes[id].kind != "format_specifier"
        {
            self.nodes[id].range = self.nodes[first].range.start..self.nodes[last].range.end;
        }
        self.nodes[id].children = children;
    }

    fn refusal(&self, offset: usize, message: String) -> Unparsable {
        Unparsable { line: self.lines.line(offset), column: self.lines.column(offset), message }
    }
}

/// The text as the grammar is shown it, with every offset kept. It would take `type(x).a = 1` for
/// an alias, admit Python 2's statements, and scan a run of comments again from each of its lines.
fn mask(text: &str) -> String {
    let text = text.replace("type(", "typE(").replace("print", "prinT").replace("exec", "exeC");
    let mut masked = String::with_capacity(text.len());
    let mut follows_comment = false;
    for line in text.split_inclusive('\n') {
        let is_comment = line.trim_start().starts_with('#');
        let joins = follows_comment && (is_comment || line.trim().is_empty());
        if joins {
            masked.pop();
            masked.push(' ');
        }
        masked.push_str(line);
        follows_comment = joins || is_comment;
    }
    masked
}

fn first_error(mut cursor: TreeCursor<'_>) -> usize {
    loop {
        let start = cursor.node().start_byte();
        if !cursor.goto_first_child() {
            return start;
        }
        while !cursor.node().has_error() {
            if !cursor.goto_next_sibling() {
                return start;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_run_of_comments_becomes_one_line_of_the_same_length() {
        assert_eq!(super::mask("a\n # b\n\t\n # c\nd\n\n# e\n"), "a\n # b \t  # c\nd\n\n# e\n");
    }
}
