//! The ILDG's files and SciDAC's, which are [LIME records](super::lime). The records before one of binary
//! data describe it, in the terms of either or of both, and the one after it has its checksum.

use super::{
    Encoding, Error, Gauge, LINK, Layout,
    lime::{self, Record, Xml},
    number,
    provenance::{LFN, Provenance},
    rotated_sums, verify,
};

/// The most records of binary data that are searched for a field.
const MAX_DATA: usize = 1000;

const ILDG_FORMAT: &str = "ildg-format";
const ILDG_LFN: &str = "ildg-data-lfn";
const ILDG_DATA: &str = "ildg-binary-data";
const LATTICE: &str = "scidac-private-file-xml";
const ABOUT_FILE: &str = "scidac-file-xml";
const SITE_TYPE: &str = "scidac-private-record-xml";
const ABOUT_DATA: &str = "scidac-record-xml";
const SCIDAC_DATA: &str = "scidac-binary-data";
const CHECKSUM: &str = "scidac-checksum";
const GRID_FORMAT: &str = "grid-format";

/// One record of binary data among the others.
#[derive(Clone, Copy)]
struct Data<'a> {
    before: &'a [Record<'a>],
    own: &'a Record<'a>,
    after: &'a [Record<'a>],
}

fn is_data(record: &Record) -> bool {
    [ILDG_DATA, SCIDAC_DATA].contains(&&*record.name)
}

fn checksums(layout: Layout, data: &[u8]) -> [u32; 2] {
    rotated_sums(data.chunks(layout.site_bytes()).map(crc32fast::hash))
}

fn ildg_layout(format: &Xml) -> Result<Layout, Error> {
    let field = format.get("field").unwrap_or("su3gauge");
    if !field.eq_ignore_ascii_case("su3gauge") {
        return Err(Error::other_field(field));
    }
    let wrong = |name: &str, value| Err(Error::Header(format!("its <{name}> is {value}")));
    let is_double = match format.number("precision", 10)? {
        bits @ (32 | 64) => bits == 64,
        bits => return wrong("precision", bits),
    };
    let rows = match number("<rows>", format.get("rows").or(Some("3")), 10)? {
        rows @ (2 | 3) => rows as usize,
        rows => return wrong("rows", rows),
    };
    let [x, y, z, t] = ["lx", "ly", "lz", "lt"].map(|name| format.number(name, 10));
    Layout::new([x?, y?, z?, t?], Encoding { is_double, is_big: true }, rows)
}

fn scidac_extents(lattice: &Xml) -> Result<[u32; 4], Error> {
    if lattice.get("volfmt").is_some_and(|it| it != "0") {
        return Err(Error::Header(
            "it is one part of a field; join the parts with QIO's tools".into(),
        ));
    }
    let dims = lattice.get("dims").unwrap_or_default().split_whitespace();
    let extents: Vec<_> =
        dims.map(|it| number("<dims>", Some(it), 10)).collect::<Result<_, _>>()?;
    let count = extents.len();
    extents.try_into().map_err(|_| Error::Header(format!("its lattice has {count} axes, not 4")))
}

fn scidac_layout(lattice: &Xml, site: &Xml) -> Result<Layout, Error> {
    let is_double = site.get("precision") == Some("D");
    let encoding = Encoding { is_double, is_big: true };
    let [size, count] = ["typesize", "datacount"].map(|name| site.number(name, 10));
    let (size, count) = (size? as usize, count?);
    let link = LINK * encoding.width();
    if [(link, 4), (4 * link, 1)].contains(&(size, count)) {
        return Layout::new(scidac_extents(lattice)?, encoding, 3);
    }
    let datatype = site.get("datatype").unwrap_or_default();
    Err(Error::of_other_colours(size, encoding)
        .filter(|_| count == 4)
        .unwrap_or(Error::OtherField(format!("{count} × {datatype:?} at each site"))))
}

impl<'a> Data<'a> {
    fn described_by(self, name: &str) -> Option<&'a Record<'a>> {
        self.before.iter().rfind(|it| it.name == name)
    }

    fn followed_by(self, name: &str) -> Option<&'a Record<'a>> {
        self.after.iter().take_while(|it| !is_data(it)).find(|it| it.name == name)
    }

    fn layout(self) -> Result<Layout, Error> {
        let need = |name| {
            let record = self.described_by(name).or(self.followed_by(name));
            Xml::read(record.ok_or_else(|| Error::Header(format!("it has no {name} record")))?)
        };
        if self.own.name == SCIDAC_DATA {
            return scidac_layout(&need(LATTICE)?, &need(SITE_TYPE)?);
        }
        let layout = ildg_layout(&need(ILDG_FORMAT)?)?;
        match need(LATTICE).and_then(|it| scidac_extents(&it)) {
            Ok(extents) if extents.map(|it| it as usize) != layout.extents => Err(Error::Header(
                format!("its {ILDG_FORMAT} and {LATTICE} records give different extents"),
            )),
            _ => Ok(layout),
        }
    }

    fn decode(self, layout: Layout) -> Result<Gauge, Error> {
        let data = layout.data(self.own.content)?;
        // The ILDG leaves the checksum to a catalogue, but most programs add SciDAC's.
        let sums = self.followed_by(CHECKSUM).map(Xml::read).transpose()?;
        if let Some(sums) = &sums {
            verify([sums.number("suma", 16)?, sums.number("sumb", 16)?], checksums(layout, data))?;
        }
        // A writer may put anything in these, XML or not.
        let about = |name| Xml::read(self.described_by(name)?).ok();
        let (grid, file, usqcd) = (about(GRID_FORMAT), about(ABOUT_FILE), about(ABOUT_DATA));
        let lfn = self.described_by(ILDG_LFN).or(self.followed_by(ILDG_LFN));
        let provenance = Provenance::read(|key| match lfn {
            Some(lfn) if key == LFN => Some(lime::text(lfn.content)),
            _ => grid.iter().chain(&file).find_map(|it| it.get(key)).map(Into::into),
        });
        let gauge = layout.decode(data, provenance)?;
        let usqcd = usqcd.filter(|it| it.get("usqcdInfo").is_some());
        for (xml, names) in [(usqcd, ["plaq", "linktr"]), (grid, ["plaquette", "link_trace"])] {
            let stated = names.map(|name| xml.as_ref()?.get(name));
            // Grid leaves both at zero where it has not measured them.
            if stated.iter().flatten().any(|it| it.parse() != Ok(0.0)) {
                gauge.check_traces(stated[0], stated[1])?;
            }
        }
        if sums.is_none() {
            gauge.check_unitary()?;
        }
        Ok(gauge)
    }
}

/// The file may hold other data beside its one gauge field.
pub fn decode(bytes: &[u8]) -> Result<Gauge, Error> {
    let records = lime::records(bytes)?;
    let (mut fields, mut fault) = (Vec::new(), None);
    for (at, own) in records.iter().enumerate().filter(|it| is_data(it.1)).take(MAX_DATA) {
        let data = Data { before: &records[..at], own, after: &records[at + 1..] };
        match data.layout() {
            Ok(layout) => fields.push((data, layout)),
            Err(error) => fault = fault.or(Some(error)),
        }
    }
    match fields[..] {
        [(data, layout)] => data.decode(layout),
        [] => Err(fault.unwrap_or(Error::Header("it has no record of binary data".into()))),
        _ => Err(Error::OtherField(format!("{} gauge fields", fields.len()))),
    }
}

/// The records of both standards, in the order in which QIO reads them for MILC and Chroma.
pub fn encode(gauge: &Gauge) -> Vec<u8> {
    let layout = gauge.big_endian();
    let (data, width) = (layout.encoding.encode(&gauge.reals), layout.encoding.width());
    let [suma, sumb] = checksums(layout, &data).map(|it| format!("{it:08x}"));
    let [x, y, z, t] = gauge.extents.map(|it| it.to_string());
    let (precision, traces) = (if gauge.is_double { "D" } else { "F" }, gauge.traces_to_state());
    let lfn = gauge.provenance.get(LFN).map_or(format!("lfn://troop/{suma}{sumb}"), Into::into);
    let provenance = gauge.provenance.entries().filter(|it| it.0 != LFN);
    let provenance = Vec::from_iter(provenance.map(|(key, value)| (key.to_lowercase(), value)));

    let dims = format!("{x} {y} {z} {t} ");
    let lattice = [("version", "1.1"), ("spacetime", "4"), ("dims", &dims), ("volfmt", "0")];
    let site = [
        ("version", "1.1"),
        ("recordtype", "0"),
        ("datatype", &format!("QDP_{precision}3_ColorMatrix")),
        ("precision", precision),
        ("colors", "3"),
        ("typesize", &(LINK * width).to_string()),
        ("datacount", "4"),
    ];
    let usqcd = [
        ("version", "1.0"),
        ("plaq", &format!("{:?}", traces.plaquette)),
        ("linktr", &format!("{:?}", traces.link)),
        ("info", "Troop"),
    ];
    let format = [
        ("version", "1.0"),
        ("field", "su3gauge"),
        ("precision", &(8 * width).to_string()),
        ("lx", &x),
        ("ly", &y),
        ("lz", &z),
        ("lt", &t),
    ];
    let sums = [("version", "1.0"), ("suma", &suma), ("sumb", &sumb)];

    let mut file = Vec::new();
    let first: [(_, &[u8]); _] = [
        (LATTICE, &Xml::write("scidacFile", &lattice)),
        (ABOUT_FILE, &Xml::write("provenance", &provenance)),
    ];
    let second: [(_, &[u8]); _] = [
        (SITE_TYPE, &Xml::write("scidacRecord", &site)),
        (ABOUT_DATA, &Xml::write("usqcdInfo", &usqcd)),
        (ILDG_FORMAT, &Xml::write(r#"ildgFormat xmlns="http://www.lqcd.org/ildg""#, &format)),
        (ILDG_LFN, lfn.as_bytes()),
        (ILDG_DATA, &data),
        (CHECKSUM, &Xml::write("scidacChecksum", &sums)),
    ];
    lime::write(&mut file, &first);
    lime::write(&mut file, &second);
    file
}
