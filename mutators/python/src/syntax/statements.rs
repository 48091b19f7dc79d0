//! Recognises statements, and the functions and classes around them.

use super::Node;

impl Node<'_> {
    /// Whether it is the whole test of a branch, a loop, a ternary, a filter or a guard.
    pub fn is_condition(self) -> bool {
        self.previous().is_some_and(|word| matches!(word.kind(), "if" | "elif" | "while"))
    }

    pub fn is_statement(self) -> bool {
        self.kind() != ";" && (self.parent_is("block") || self.parent_is("module"))
    }

    /// Whether it is a statement, or begins a line of one as `else` and decorators do.
    pub fn begins_line(self) -> bool {
        let clauses = ["elif_clause", "else_clause", "except_clause", "finally_clause"];
        self.is_statement()
            || clauses.contains(&self.kind())
            || self.parent_is("decorated_definition")
    }

    /// A string that stands as a statement documents, wherever it is.
    pub fn is_docstring(self) -> bool {
        self.is("expression_statement")
            && self.parts().all(|part| part.bare().is_string() && part.is_literal())
    }

    pub fn is_idle(self) -> bool {
        self.is("pass_statement") || self.is("expression_statement") && self.text() == "..."
    }

    /// The statements of a block, without docstrings.
    pub fn statements(self) -> impl DoubleEndedIterator<Item = Self> {
        self.parts().filter(|statement| !statement.is_docstring())
    }

    pub fn only_statement(self) -> Option<Self> {
        let mut statements = self.statements();
        statements.next().filter(|_| statements.next().is_none())
    }

    /// Whether this statement is all that its function does.
    pub fn is_whole_body(self) -> bool {
        let body = self.parent().filter(|block| block.parent_is("function_definition"));
        body.and_then(Self::only_statement).is_some()
    }

    /// The block of a compound statement or a clause.
    pub fn block(self) -> Option<Self> {
        self.children().find(|child| child.is("block"))
    }

    pub fn is_loop(self) -> bool {
        self.is("for_statement") || self.is("while_statement")
    }

    /// The function or loop whose body ends with this statement, with nothing left to run.
    pub fn ends(self) -> Option<Self> {
        let block = self.parent()?.of_kind("block").filter(|it| it.end() <= self.end() + 1)?;
        let owner = block.parent()?;
        let whole = if owner.is_statement() { owner } else { owner.parent()? };
        match owner.kind() {
            "function_definition" | "for_statement" | "while_statement" => Some(owner),
            "case_clause" => owner.parent()?.parent()?.ends(),
            "finally_clause" => None,
            "try_statement" if owner.children().any(|it| it.is("else_clause")) => None,
            _ => whole.ends(),
        }
    }

    /// The function, class or module whose own code it is.
    pub fn scope(self) -> Self {
        self.owners().next().unwrap_or(self.tree.root())
    }

    /// The functions and classes whose bodies hold it, innermost first.
    pub fn owners(self) -> impl Iterator<Item = Self> {
        let bodies = self.ancestors().filter(|node| node.is("block"));
        bodies.filter_map(Self::parent).filter(|owner| owner.kind().ends_with("_definition"))
    }

    pub fn function(self) -> Option<Self> {
        self.owners().find(|owner| owner.is("function_definition"))
    }

    /// What a function's own code holds, without the functions inside it.
    pub fn own_code(self) -> impl Iterator<Item = Self> {
        let inner = |node: Self| node.is("function_definition") || node.is("lambda");
        self.block().into_iter().flat_map(move |body| body.walk(move |node| !inner(node)))
    }

    /// A definition with its decorators.
    pub fn decorated(self) -> Self {
        self.parent().and_then(|it| it.of_kind("decorated_definition")).unwrap_or(self)
    }

    pub fn decorators(self) -> impl Iterator<Item = Self> {
        self.decorated().parts().filter(|part| part.is("decorator")).filter_map(Self::first)
    }

    pub fn qualified_name(self, separator: &str) -> String {
        let mut names: Vec<_> = [self].into_iter().chain(self.owners()).map(Self::name).collect();
        names.reverse();
        names.join(separator)
    }

    /// Whether pytest or unittest would run it. One that returns a value only has such a name.
    pub fn is_test(self) -> bool {
        let holds_tests = |owner: Self| {
            let bases = owner.field("superclasses").map_or("", Self::text);
            owner.is("class_definition")
                && (owner.name().contains("Test") || bases.contains("Test"))
        };
        self.is("function_definition")
            && self.name().starts_with("test")
            && self.owners().all(holds_tests)
            && !self.own_code().any(|node| node.is("return_statement") && node.first().is_some())
    }
}
