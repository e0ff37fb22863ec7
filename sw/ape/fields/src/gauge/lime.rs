//! LIME, the container of the ILDG's and SciDAC's files. A record's header has a magic number, a version,
//! flags, the length of its content and its type; the content is padded to a multiple of eight bytes.

use roxmltree::{Document, Node, ParsingOptions};

use super::{Error, number};

const MAGIC: [u8; 4] = [0x45, 0x67, 0x89, 0xab];
const HEADER: usize = 144;
/// Far more than a description of a field has. It also bounds the parser's recursion.
const MAX_NODES: u32 = 500;

pub struct Record<'a> {
    pub name: String,
    pub content: &'a [u8],
}

/// The name and the text of each element of a record.
pub struct Xml(Vec<(String, String)>);

pub fn starts(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC)
}

/// Text that may be followed by zeros.
pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_matches(|it: char| it == '\0' || it.is_whitespace()).into()
}

/// Some writers end the file with a line feed.
pub fn records(mut bytes: &[u8]) -> Result<Vec<Record<'_>>, Error> {
    let mut records = Vec::new();
    while !bytes.trim_ascii_start().is_empty() {
        let cut_off = |found, needed| Error::CutOff { part: "a record", found, needed };
        let (header, rest) = bytes.split_at_checked(HEADER).ok_or(cut_off(bytes.len(), HEADER))?;
        if !starts(header) {
            return Err(Error::Header(format!("record {} is not one of LIME", records.len() + 1)));
        }
        let length = u64::from_be_bytes(header.as_chunks().0[1]) as usize;
        let content = rest.get(..length).ok_or(cut_off(rest.len(), length))?;
        records.push(Record { name: text(&header[16..]), content });
        bytes = rest.get(length.next_multiple_of(8)..).unwrap_or_default();
    }
    Ok(records)
}

/// Appends one message, of these types and contents.
pub fn write(file: &mut Vec<u8>, message: &[(&str, &[u8])]) {
    for (n, (name, content)) in message.iter().enumerate() {
        let flags = u8::from(n == 0) << 7 | u8::from(n + 1 == message.len()) << 6;
        let (start, length) = (file.len(), content.len() as u64);
        file.extend(
            [&MAGIC[..], &[0, 1, flags, 0], &length.to_be_bytes(), name.as_bytes()].concat(),
        );
        file.resize(start + HEADER, 0);
        file.extend(*content);
        file.resize(file.len().next_multiple_of(8), 0);
    }
}

impl Xml {
    pub fn read(record: &Record) -> Result<Self, Error> {
        let text = text(record.content);
        let options = ParsingOptions { nodes_limit: MAX_NODES, ..ParsingOptions::default() };
        let document = Document::parse_with_options(&text, options)
            .map_err(|error| Error::Header(format!("in its {} record: {error}", record.name)))?;
        let pair = |it: Node| (it.tag_name().name().into(), it.text().unwrap_or("").trim().into());
        Ok(Self(document.descendants().filter(Node::is_element).map(pair).collect()))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|it| it.0.eq_ignore_ascii_case(name)).map(|it| it.1.as_str())
    }

    pub fn number(&self, name: &str, radix: u32) -> Result<u32, Error> {
        number(&format!("<{name}>"), self.get(name), radix)
    }

    /// A flat document, on one line as QIO's parser needs it. `root` may have attributes.
    pub fn write(root: &str, elements: &[(impl AsRef<str>, impl AsRef<str>)]) -> Vec<u8> {
        let mut xml = format!(r#"<?xml version="1.0" encoding="UTF-8"?><{root}>"#);
        for (name, text) in elements {
            let text =
                text.as_ref().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            xml += &format!("<{0}>{text}</{0}>", name.as_ref());
        }
        format!("{xml}</{}>", root.split(' ').next().unwrap_or(root)).into()
    }
}
