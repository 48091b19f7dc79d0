//! What a written type shows: its name, and values that it has.

use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Expr, GenericArgument, Item, ItemImpl, PathArguments, ReturnType, Type};

use unnoticed_model::Options;

use super::shape::last_name;
use super::{Kind, Node};

const COLLECTIONS: [&str; 9] = [
    "BTreeMap",
    "BTreeSet",
    "BinaryHeap",
    "HashMap",
    "HashSet",
    "PathBuf",
    "String",
    "Vec",
    "VecDeque",
];

pub fn name(ty: &Type) -> String {
    match ty {
        Type::Path(it) => last_name(&it.path),
        Type::Reference(it) => name(&it.elem),
        _ => ty.to_token_stream().to_string().replace(' ', ""),
    }
}

pub fn trait_name(block: &ItemImpl) -> Option<String> {
    block.trait_.as_ref().map(|(path, _)| last_name(path))
}

pub fn is_unsigned(name: &str) -> bool {
    matches!(name, "u8" | "u16" | "u32" | "u64" | "u128" | "usize")
}

/// A built-in type whose equal values no program can tell apart, and that a constant can compare.
pub fn is_discrete(name: &str) -> bool {
    is_integer(name) || matches!(name, "bool" | "char")
}

pub fn is_integer(name: &str) -> bool {
    is_unsigned(name) || matches!(name, "i8" | "i16" | "i32" | "i64" | "i128" | "isize")
}

pub fn arguments(ty: &Type) -> Vec<&Type> {
    let Type::Path(it) = ty else { return Vec::new() };
    let Some(PathArguments::AngleBracketed(list)) = it.path.segments.last().map(|it| &it.arguments)
    else {
        return Vec::new();
    };
    list.args
        .iter()
        .filter_map(|it| if let GenericArgument::Type(ty) = it { Some(ty) } else { None })
        .collect()
}

impl<'a> Node<'a> {
    pub fn return_type(self) -> Option<&'a Type> {
        match &self.signature()?.output {
            ReturnType::Type(_, ty) => Some(ty),
            ReturnType::Default => None,
        }
    }

    pub fn enclosing_impl(self) -> Option<&'a ItemImpl> {
        self.lineage().find_map(|node| match node.kind() {
            Kind::Item(Item::Impl(block)) => Some(block),
            _ => None,
        })
    }

    /// The name of the type that a parameter or an annotated `let` gives this variable.
    pub fn variable_type(self) -> Option<String> {
        self.written_type().map(name)
    }

    /// Whether this expression is an integer, and no reference to one.
    pub fn is_plainly_an_integer(self) -> bool {
        let ty = match self.expr() {
            Some(Expr::Cast(cast)) => Some(&*cast.ty),
            Some(Expr::MethodCall(call)) => return call.method == "len",
            _ => self.written_type(),
        };
        matches!(ty, Some(ty @ Type::Path(_)) if is_integer(&name(ty)))
    }

    fn written_type(self) -> Option<&'a Type> {
        let variable = super::shape::variable(self.expr()?)?;
        if let Some((_, local)) = self.declaration(&variable) {
            return if let syn::Pat::Type(it) = &local.pat { Some(&it.ty) } else { None };
        }
        self.function()?.signature()?.inputs.iter().find_map(|input| match input {
            syn::FnArg::Typed(it) if super::shape::bound_name(&it.pat)? == &variable => {
                Some(&*it.ty)
            }
            _ => None,
        })
    }

    /// Expressions of this function's return type, the plainest first.
    pub fn results(self, options: &Options) -> Vec<String> {
        let Some(ty) = self.return_type() else { return vec!["()".into()] };
        // A plain value leaves an `impl Trait` with no type, which a switch would hide.
        let is_opaque = self.tree.tokens.words(ty.span().byte_range()).any(|word| word == "impl");
        if is_opaque { Vec::new() } else { values(ty, self, options) }
    }
}

/// Whether `code` is one of [`Node::results`], perhaps in another of its usual spellings.
pub fn spells<'a>(code: impl Iterator<Item = &'a str>, value: &str) -> bool {
    let empty_texts = ["\"\".into()", "\"\".to_owned()", "\"\".to_string()", "String::from(\"\")"];
    let code = code.collect::<String>().replace("vec![]", "Vec::new()");
    let code = empty_texts.iter().fold(code, |code, it| code.replace(it, "String::new()"));
    code == value.replace(' ', "")
}

fn values(ty: &Type, function: Node, options: &Options) -> Vec<String> {
    let texts = |texts: &[&str]| texts.iter().map(|text| text.to_string()).collect();
    match ty {
        Type::Tuple(tuple) => {
            let parts: Option<Vec<_>> = tuple
                .elems
                .iter()
                .map(|it| values(it, function, options).into_iter().next())
                .collect();
            let comma = if tuple.elems.len() == 1 { "," } else { "" };
            parts.map(|parts| format!("({}{comma})", parts.join(", "))).into_iter().collect()
        }
        Type::Reference(it) => match (&*it.elem, it.mutability) {
            (Type::Slice(_), None) => texts(&["&[]"]),
            (Type::Slice(_), Some(_)) => texts(&["&mut []"]),
            (Type::Path(target), None) if target.path.is_ident("str") => {
                texts(&["\"\"", "\"mutated\""])
            }
            _ => Vec::new(),
        },
        Type::Path(it) if it.qself.is_none() => named_values(ty, &it.path, function, options),
        Type::Ptr(it) if is_integer(&name(&it.elem)) => {
            vec![format!("0 as {}", function.tree.tokens.line(ty.span().byte_range()))]
        }
        _ => Vec::new(),
    }
}

fn named_values(ty: &Type, path: &syn::Path, function: Node, options: &Options) -> Vec<String> {
    let written =
        path.segments.iter().map(|it| it.ident.to_string()).collect::<Vec<_>>().join("::");
    let arguments = arguments(ty);
    let wrapped = |variant: &str| -> Vec<String> {
        let inner = arguments.first().map(|ty| values(ty, function, options)).unwrap_or_default();
        inner.iter().map(|value| format!("{variant}({value})")).collect()
    };
    let function_name = function.signature().map(|it| it.ident.to_string()).unwrap_or_default();
    // `Self::String` and its like are associated types.
    if path.segments.len() > 1 && written.starts_with(char::is_uppercase) {
        return Vec::new();
    }
    match &*last_name(path) {
        "bool" => vec!["false".into(), "true".into()],
        "char" => vec!["'\\0'".into()],
        "f32" | "f64" => vec!["0.0".into(), "1.0".into()],
        name if is_integer(name) => vec!["0".into(), "1".into()],
        name if name.starts_with("NonZeroU") => vec![format!("{written}::MIN")],
        "Option" => ["None".into()].into_iter().chain(wrapped("Some")).collect(),
        "Result" if arguments.is_empty() && function_name == "fmt" => vec!["Ok(())".into()],
        "Result" => wrapped("Ok"),
        "Ordering"
            if written.contains("cmp")
                || function_name.contains("cmp")
                || function_name.contains("compare") =>
        {
            vec![format!("{written}::Equal"), format!("{written}::Less")]
        }
        "String" | "Vec" if arguments.len() < 2 => vec![format!("{written}::new()")],
        _ if function.signature().is_some_and(|it| it.constness.is_some()) => Vec::new(),
        // A third argument is a hasher or an allocator, which may have no default.
        name if COLLECTIONS.contains(&name)
            && arguments.len() <= 1 + usize::from(name.ends_with("Map")) =>
        {
            vec!["Default::default()".into()]
        }
        // A constructor and `default` tend to be one and the same, or to call each other.
        _ if matches!(&*function_name, "default" | "new") || function_name.starts_with("with_") => {
            Vec::new()
        }
        _ => {
            let own =
                function.enclosing_impl().filter(|_| written == "Self").map(|it| name(&it.self_ty));
            let name = own.unwrap_or(written);
            let elsewhere = name.ends_with("Duration") || options.defaulted.contains(&name);
            let known = function.tree.defaults.get(&name).copied().unwrap_or(elsewhere);
            known.then(|| "Default::default()".into()).into_iter().collect()
        }
    }
}
