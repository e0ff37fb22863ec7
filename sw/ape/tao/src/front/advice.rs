//! Hints for syntax errors, above all for habits from other languages.

use troop_zz::{Token, Value};

use super::kernel::LIBRARIES;
use super::names::{KEYWORDS, Meaning, Names, is_keyword, suggestion};

pub fn advise(names: &Names, read: &[Token], next: Option<&Value>) -> Option<String> {
    let at = |token: Option<&Token>| token.map_or("", |token| token.value.as_word()).to_owned();
    let (first, last) = (at(read.first()), at(read.last()));
    let start = names.find(&first.as_str().into()).map(|entry| &entry.meaning);
    let is_test = matches!(&*first, "if" | "elseif" | "while" | "where" | "assert");
    let is_target = matches!(start, Some(Meaning::Value(_)))
        && read.iter().all(|token| token.value.as_word() != "=");
    let hint = match (&*last, next.map_or("", Value::as_word)) {
        (_, "'" | "“" | "”" | "‘") => "a string stands between plain double quotes, `\"`",
        (_, "!" | "#") | ("/", "/" | "*") => "a comment starts with `!!`",
        (_, "^") | ("*", "*") => "there is no power operator; multiply, or use `exp` and `log`",
        (_, "%") => "the remainder is `mod(i, n)`",
        (_, "\u{fffd}") => "outside comments, a source must be UTF-8",
        ("/", "=") if is_test => "`!=` compares for inequality",
        (_, "+" | "-" | "*" | "/") if is_target => "an assignment is spelled out: `x = x + 1`",
        (_, "=") if is_test => "`==` compares, and `=` assigns",
        (_, "=") if read.len() > 1 && matches!(start, Some(Meaning::Type(_))) => {
            "variables start at zero; assign in a statement of its own, or use `constant`"
        }
        (_, "then") if is_test => "leave it out: the block starts on the next line",
        (_, "and" | "or" | "&" | "|") if is_test => "conditions are joined by `&&` and `||`",
        ("+" | "-" | "*" | "/" | "," | "(" | "=" | "&&" | "||", _)
            if next.is_none() && read.len() > 1 =>
        {
            "expected more; to go on in the next line, end this one with `...`"
        }
        (")", _) if is_test && first != "assert" && matches!(next, Some(Value::Name(_))) => {
            "the block starts on the next line, or after `;`"
        }
        _ => return wrong_start(names, &first, start),
    };
    Some(hint.into())
}

/// A hint that shows how a library spells what looks like a function of this name, if one has it.
pub fn library_forms(name: &str) -> Option<String> {
    let start = format!("-> {name} \"(\"");
    LIBRARIES.iter().find_map(|(library, text)| {
        let form = |rule: &str| {
            let beads = rule.split_once(&start)?.1.split(['{', ':']).next()?.split_whitespace();
            let arguments = Vec::from_iter(beads.filter_map(|it| Some(it.split_once('^')?.1)));
            Some(format!(
                "`{name}({})`",
                if arguments.is_empty() { "…".into() } else { arguments.join(", ") }
            ))
        };
        let forms = std::collections::BTreeSet::from_iter(text.lines().filter_map(form));
        let forms = Vec::from_iter(forms).join(" and ");
        (!forms.is_empty()).then(|| format!("`/include <{library}>` gives {forms}"))
    })
}

/// A hint if the statement's first word means nothing there.
fn wrong_start(names: &Names, word: &str, meaning: Option<&Meaning>) -> Option<String> {
    match meaning {
        Some(Meaning::Subroutine(_)) => Some(format!("run it with `call {word}(…)`")),
        None if word == "double" => Some("it stands before a type, as in `double real x`".into()),
        None if !is_keyword(word) => {
            let types = names.all(|meaning| matches!(meaning, Meaning::Type(_)));
            library_forms(word).or_else(|| suggestion(word, KEYWORDS.split(' ').chain(types)))
        }
        _ => None,
    }
}

pub fn describe(syntagma: &str) -> Option<&'static str> {
    Some(match syntagma {
        "tao_type" | "tao_typed_name" | "tao_typed_names" => "a type",
        "tao_name" | "tao_names" | "tao_constant" | "tao_constants" => "a name",
        "tao_arguments" | "tao_parameters" => "`(`",
        "lattice_axis" | "lattice_axes" => "an axis: x, y, z or t",
        "tao_braces" | "tao_body" => "`{`",
        "tao_else" => "`else`",
        "tao_elseif" => "`elseif`",
        "expr" | "term" | "fact" => "an expression",
        other if other.starts_with("tao_") => "an expression",
        _ => return None,
    })
}
