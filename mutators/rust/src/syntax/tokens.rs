//! A file as a flat list of tokens, without comments of any kind.

use std::borrow::Cow;
use std::ops::Range;

use proc_macro2::{Literal, TokenStream, TokenTree};
use syn::Lit;

/// Words that an expression may follow, so that they never end an operand.
const KEYWORDS: [&str; 18] = [
    "as", "async", "become", "box", "break", "dyn", "else", "for", "if", "impl", "in", "let",
    "match", "move", "mut", "return", "while", "yield",
];

pub struct Tokens<'a> {
    pub source: &'a str,
    all: Vec<Token<'a>>,
}

pub struct Token<'a> {
    pub start: usize,
    /// Punctuation comes one character at a time.
    pub text: &'a str,
    /// A comma that a formatter may add or take away.
    pub optional: bool,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_keyword(&self) -> bool {
        KEYWORDS.contains(&self.text)
    }

    /// A name or a literal.
    pub fn is_atom(&self) -> bool {
        !self.is_keyword()
            && (self.text.len() > 1
                || self.text.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
    }

    pub fn ends_operand(&self) -> bool {
        self.is_atom() || matches!(self.text, ")" | "]" | "?")
    }
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str, stream: TokenStream) -> Self {
        let mut all = Vec::new();
        let mut push = |range: Range<usize>| {
            all.push(Token { start: range.start, text: &source[range], optional: false })
        };
        let mut open = vec![(stream.into_iter(), None)];
        while let Some((trees, _)) = open.last_mut() {
            let Some(tree) = trees.next() else {
                open.pop().and_then(|(_, close)| close).map(&mut push);
                continue;
            };
            let range = tree.span().byte_range();
            // A doc comment arrives as an attribute, all of whose tokens span the comment.
            if range.len() > 1 && source[range.clone()].starts_with('/') {
                continue;
            }
            match tree {
                TokenTree::Group(group) => {
                    push(range.start..range.start + 1);
                    open.push((group.stream().into_iter(), Some(range.end - 1..range.end)));
                }
                _ => push(range),
            }
        }
        mark_optional_commas(&mut all);
        Self { source, all }
    }

    /// For a fragment with balanced delimiters.
    pub fn lex(source: &'a str) -> Option<Self> {
        Some(Self::new(source, source.parse().ok()?))
    }

    pub fn all(&self) -> &[Token<'a>] {
        &self.all
    }

    /// Those that begin in `range`.
    pub fn within(&self, range: Range<usize>) -> &[Token<'a>] {
        let index = |offset| self.all.partition_point(|token| token.start < offset);
        &self.all[index(range.start)..index(range.end.max(range.start))]
    }

    /// The texts that no formatter changes.
    pub fn words(
        &self,
        range: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = &'a str> + use<'a, '_> {
        self.within(range).iter().filter(|token| !token.optional).map(|token| token.text)
    }

    /// The same code on one line.
    pub fn line(&self, range: Range<usize>) -> String {
        self.join(self.within(range))
    }

    /// The start of the code, short enough for a message.
    pub fn excerpt(&self, range: Range<usize>) -> String {
        const MOST: usize = 40;
        match self.within(range) {
            tokens if tokens.len() > MOST => self.join(&tokens[..MOST]) + " …",
            tokens => self.join(tokens),
        }
    }

    fn join(&self, tokens: &[Token]) -> String {
        let mut line = String::new();
        let mut previous: Option<&Token> = None;
        for token in tokens {
            if let Some(previous) = previous {
                let gap = &self.source[previous.end()..token.start];
                let hugs =
                    matches!(token.text, "." | ")" | "]") || matches!(previous.text, "(" | "[");
                if !(gap.is_empty() || hugs && gap.contains('\n')) {
                    line.push(' ');
                }
            }
            line += &without_line_breaks(token.text);
            previous = Some(token);
        }
        line
    }

    /// What lies between the tokens: layout and comments.
    pub fn gaps(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = [0].into_iter().chain(self.all.iter().map(Token::end));
        let ends = self.all.iter().map(|token| token.start).chain([self.source.len()]);
        starts.zip(ends).map(|(start, end)| start..end)
    }
}

fn without_line_breaks(token: &str) -> Cow<'_, str> {
    if !token.contains('\n') {
        return token.into();
    }
    match syn::parse_str(&token.replace("\r\n", "\n")) {
        Ok(Lit::Str(text)) => Literal::string(&text.value()).to_string().into(),
        Ok(Lit::ByteStr(text)) => Literal::byte_string(&text.value()).to_string().into(),
        Ok(Lit::CStr(text)) => Literal::c_string(&text.value()).to_string().into(),
        _ => token.into(),
    }
}

fn mark_optional_commas(tokens: &mut [Token]) {
    // For each open delimiter, whether a comma in it would be that of a one-element tuple.
    let mut lone = Vec::new();
    for index in 0..tokens.len() {
        let previous = index.checked_sub(1).map(|index| &tokens[index]);
        match tokens[index].text {
            "(" => lone.push(
                !previous.is_some_and(|it| it.ends_operand() || matches!(it.text, "!" | ">")),
            ),
            "[" | "{" => lone.push(false),
            ")" | "]" | "}" => drop(lone.pop()),
            "," => {
                let makes_tuple = lone.last_mut().is_some_and(std::mem::take);
                let trails = tokens
                    .get(index + 1)
                    .is_some_and(|it| matches!(it.text, ")" | "]" | "}" | ">" | "{" | ";"));
                tokens[index].optional =
                    !makes_tuple && (trails || previous.is_some_and(|it| it.text == "}"));
            }
            _ => {}
        }
    }
}
