//! The doc comments of this crate's structs, as `build.rs` has found them.

pub struct Struct {
    pub name: &'static str,
    pub file: &'static str,
    /// It is a module, and no group of signals.
    is_block: bool,
    pub doc: &'static str,
    pub module_doc: &'static str,
    fields: &'static [Field],
}

pub struct Field {
    pub name: &'static str,
    /// Its type, or that of its elements.
    kind: &'static str,
    pub doc: &'static str,
}

static STRUCTS: &[Struct] = include!(concat!(env!("OUT_DIR"), "/comments.rs"));

impl Struct {
    pub fn block(name: &str) -> &'static Self {
        let found = STRUCTS.iter().find(|it| it.is_block && it.name == name);
        found.unwrap_or_else(|| panic!("no block is called {name}"))
    }

    /// The group of signals that `field` is. Of several with its name, that is the nearest in the source tree.
    pub fn group(&self, field: &Field) -> Option<&'static Self> {
        let shared = |other: &&Self| {
            self.file.bytes().zip(other.file.bytes()).take_while(|(a, b)| a == b).count()
        };
        STRUCTS.iter().filter(|it| !it.is_block && it.name == field.kind).max_by_key(shared)
    }

    /// The fields that lead to a Verilog port, from the outermost: `wb` and `dat_r` for `wb_2_dat_r`.
    pub fn trace(&self, port: &str) -> Option<Vec<&'static Field>> {
        self.fields.iter().find_map(|field| {
            let rest = port.strip_prefix(field.name)?;
            if rest.is_empty() {
                return Some(vec![field]);
            }
            let member = rest.strip_prefix('_')?.trim_start_matches(|it: char| it.is_ascii_digit());
            match member.trim_start_matches('_') {
                "" => Some(vec![field]),
                member => Some([vec![field], self.group(field)?.trace(member)?].concat()),
            }
        })
    }
}

/// `doc` with rustdoc's links made plain code, since they lead nowhere from a data sheet.
pub fn unlinked(doc: &str) -> String {
    let mut pieces = doc.split("[`");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_once("`]").unwrap_or((piece, ""));
        let past_target = rest.strip_prefix('(').and_then(|rest| rest.split_once(')'));
        text += &format!("`{name}`{}", past_target.map_or(rest, |(_, rest)| rest));
    }
    text
}
