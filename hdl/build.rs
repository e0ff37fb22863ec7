//! Collects the doc comments of the public structs, for the data sheets. `src/package/comments.rs` has the types.

use std::{env, error::Error, fmt::Write, fs, path::Path};

use syn::{
    Attribute, Expr, ExprLit, GenericArgument, Item, ItemStruct, Lit, Meta, PathArguments, Type,
    Visibility,
};
use walkdir::WalkDir;

fn doc(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
            _ => None,
        },
        _ => None,
    });
    Vec::from_iter(lines.map(|line| line.strip_prefix(' ').unwrap_or(&line).to_owned())).join("\n")
}

/// The name of a type, or of the elements of a list.
fn element(kind: &Type) -> Option<String> {
    let last = match kind {
        Type::Array(array) => return element(&array.elem),
        Type::Path(path) => path.path.segments.last()?,
        _ => return None,
    };
    match &last.arguments {
        PathArguments::AngleBracketed(list) if last.ident == "Vec" => match list.args.first()? {
            GenericArgument::Type(inner) => element(inner),
            _ => None,
        },
        _ => Some(last.ident.to_string()),
    }
}

fn is_block(item: &ItemStruct) -> bool {
    let mut lists = item.attrs.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    lists.any(|list| list.tokens.to_string().contains("LogicBlock"))
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo:rerun-if-changed=src");
    let mut table = String::from("&[\n");
    for entry in WalkDir::new("src").sort_by_file_name() {
        let path = entry?.into_path();
        // The compiler gives the better message for a file that does not parse.
        let parsed = fs::read_to_string(&path).ok().and_then(|text| syn::parse_file(&text).ok());
        let Some(file) = parsed else { continue };
        let structs = file.items.into_iter().filter_map(|item| match item {
            Item::Struct(item) => Some(item),
            Item::Macro(call) if call.mac.path.is_ident("bundle") => call.mac.parse_body().ok(),
            _ => None,
        });
        for item in structs.filter(|item| matches!(item.vis, Visibility::Public(_))) {
            let (name, own, module) = (item.ident.to_string(), doc(&item.attrs), doc(&file.attrs));
            let is_block = is_block(&item);
            write!(table, "Struct {{ name: {name:?}, file: {path:?}, is_block: {is_block}, ")?;
            write!(table, "doc: {own:?}, module_doc: {module:?}, fields: &[")?;
            for field in &item.fields {
                let is_port = !is_block || matches!(field.vis, Visibility::Public(_));
                if let (true, Some(name), Some(kind)) = (is_port, &field.ident, element(&field.ty))
                {
                    let (name, doc) = (name.to_string(), doc(&field.attrs));
                    write!(table, "Field {{ name: {name:?}, kind: {kind:?}, doc: {doc:?} }},")?;
                }
            }
            table += "] },\n";
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("comments.rs"), table + "]")?)
}
