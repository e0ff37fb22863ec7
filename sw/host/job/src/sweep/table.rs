//! The records as rows and columns.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use crate::sweep::{
    axis::{Point, show},
    record::{Number, Record},
};

/// A row for each run that has ended, in order; or for each point, with the means of its replicas.
pub struct Table {
    pub(super) columns: Vec<Column>,
    /// Whether each row has a run that has ended well.
    pub(super) is_sound: Vec<bool>,
    /// For each run that has failed: its constants, and why.
    pub failures: Vec<(String, String)>,
    /// Each warning, with the constants of the runs that gave it.
    pub warnings: Vec<(String, Vec<String>)>,
    /// How many runs have no row.
    pub unfinished: usize,
    /// Why they have none, unless the console has quit.
    pub cause: Option<String>,
    /// If it has means, the runs that they are of.
    pub runs: Option<Box<Table>>,
}

/// What a column holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Constant,
    Seed,
    Remark,
    /// The last number of a name.
    Result,
    /// One before the last.
    Earlier,
    /// The standard error of the column before it.
    Error,
    /// How many replicas have written that number.
    Count,
}

pub(super) struct Column {
    pub name: String,
    pub role: Role,
    /// An empty one is one that the run did not write.
    pub cells: Vec<String>,
}

/// Columns in the order in which their names first come.
#[derive(Default)]
struct Columns {
    all: Vec<Column>,
    by_name: HashMap<String, usize>,
}

impl Columns {
    fn set(&mut self, name: String, role: Role, row: usize, rows: usize, cell: &str) {
        let at = *self.by_name.entry(name).or_insert_with_key(|name| {
            self.all.push(Column::new(name, role, vec![String::new(); rows]));
            self.all.len() - 1
        });
        self.all[at].cells[row] = cell.into();
    }
}

/// A spreadsheet would take some texts for formulas.
fn inert(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

/// The headings, less the words with which all of them start or end.
fn differences(headings: HashSet<&str>) -> HashMap<&str, String> {
    let all = Vec::from_iter(headings.into_iter().map(|it| (it, Vec::from_iter(it.split(' ')))));
    let mut rests = Vec::from_iter(all.iter().map(|it| &it.1[..]));
    while rests.iter().all(|it| !it.is_empty() && it.first() == rests[0].first()) {
        rests.iter_mut().for_each(|it| *it = &it[1..]);
    }
    while rests.iter().all(|it| !it.is_empty() && it.last() == rests[0].last()) {
        rests.iter_mut().for_each(|it| *it = &it[..it.len() - 1]);
    }
    // `converged` is all within `NOT converged`, and still has to be said.
    let is_any_lost = rests.iter().any(|it| it.is_empty());
    let own = |whole: &str, rest: &[&str]| if is_any_lost { whole.into() } else { rest.join(" ") };
    all.iter().zip(&rests).map(|(it, rest)| (it.0, own(it.0, rest))).collect()
}

/// For each name that stands under several headings, the words that tell each of those from the others.
fn prefixes(records: &[Record]) -> HashMap<&str, HashMap<&str, String>> {
    let mut headings = HashMap::<&str, HashSet<&str>>::new();
    for Number { heading, name, .. } in records.iter().flat_map(|record| &record.numbers) {
        headings.entry(name).or_default().insert(heading);
    }
    let shared = headings.into_iter().filter(|(_, headings)| headings.len() > 1);
    shared.map(|(name, headings)| (name, differences(headings))).collect()
}

/// The last number of each name, and the earlier ones as `NAME #1`, `NAME #2` and so on.
fn numbers(records: &[Record]) -> [Vec<Column>; 2] {
    let (mut last, mut earlier) = (Columns::default(), Columns::default());
    let prefixes = prefixes(records);
    for (row, record) in records.iter().enumerate() {
        let mut seen = HashMap::new();
        for Number { heading, name, text } in &record.numbers {
            let name = match prefixes.get(&**name).map(|it| &it[&**heading]) {
                Some(prefix) if !prefix.is_empty() => format!("{prefix}: {name}"),
                _ => name.clone(),
            };
            let count = seen.get(&name).map_or(0, |&(count, _)| count) + 1;
            if let Some((count, before)) = seen.insert(name.clone(), (count, text)) {
                earlier.set(format!("{name} #{count}"), Role::Earlier, row, records.len(), before);
            }
            last.set(name, Role::Result, row, records.len(), text);
        }
    }
    [last.all, earlier.all]
}

/// What is not a number, in the columns that some run has needed.
fn remarks(records: &[Record]) -> Vec<Column> {
    let column = |name, role, cell: fn(&Record) -> String| {
        Column::new(name, role, records.iter().map(|record| inert(&cell(record))))
    };
    let all = [
        column("seed", Role::Seed, |it| it.seed.iter().map(u64::to_string).collect()),
        column("text", Role::Remark, |it| it.texts.join("; ")),
        column("warnings", Role::Remark, |it| it.warnings.join("; ")),
        column("failure", Role::Remark, |it| {
            it.failure.iter().flat_map(|why| why.lines().take(1)).collect()
        }),
    ];
    all.into_iter().filter(|column| column.cells.iter().any(|cell| !cell.is_empty())).collect()
}

/// Where two have one name, what the program has written gives way.
pub(super) fn name_apart(columns: &mut [Column]) {
    let (mut taken, mut columns) = (HashSet::new(), Vec::from_iter(columns));
    columns.sort_by_key(|it| {
        (it.role != Role::Constant, matches!(it.role, Role::Result | Role::Earlier))
    });
    for column in columns {
        while !taken.insert(column.name.clone()) {
            column.name += " (written)";
        }
    }
}

impl Column {
    pub fn new(name: &str, role: Role, cells: impl IntoIterator<Item = String>) -> Self {
        Self { name: inert(name), role, cells: cells.into_iter().collect() }
    }

    /// Whether it only writes a swept constant out again.
    fn repeats(&self, axis: &Self) -> bool {
        let is_same = |(own, given): (&String, &String)| {
            own.is_empty()
                || own == given
                || own.contains(['.', 'e']) && own.parse::<f32>() == given.parse()
        };
        self.name == axis.name && self.cells.iter().zip(&axis.cells).all(is_same)
    }
}

impl Table {
    pub(super) fn new(
        points: Vec<Point>,
        records: Vec<Option<Record>>,
        cause: Option<String>,
    ) -> Self {
        let (names, all) = (Vec::from_iter(points[0].iter().map(|it| it.0.clone())), points.len());
        let (points, records): (Vec<_>, Vec<_>) =
            points.into_iter().zip(records).filter_map(|(point, it)| Some((point, it?))).unzip();
        let axes = Vec::from_iter(names.iter().enumerate().map(|(at, name)| {
            Column::new(name, Role::Constant, points.iter().map(|point| point[at].1.clone()))
        }));
        let [mut last, earlier] = numbers(&records);
        last.retain(|column| !axes.iter().any(|axis| column.repeats(axis)));
        let mut columns =
            Vec::from_iter([axes, last, remarks(&records), earlier].into_iter().flatten());
        name_apart(&mut columns);

        let (mut failures, mut warnings) = (Vec::new(), Vec::<(String, Vec<_>)>::new());
        let mut places = HashMap::new();
        for (point, record) in points.iter().zip(&records) {
            failures.extend(record.failure.clone().map(|why| (show(point), why)));
            for warning in &record.warnings {
                let at = *places.entry(warning).or_insert_with(|| {
                    warnings.push((warning.clone(), Vec::new()));
                    warnings.len() - 1
                });
                warnings[at].1.push(show(point));
            }
        }
        Self {
            columns,
            is_sound: records.iter().map(|record| record.failure.is_none()).collect(),
            unfinished: all - records.len(),
            failures,
            warnings,
            cause,
            runs: None,
        }
    }

    pub(super) fn with(&self, role: Role) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(move |column| column.role == role)
    }

    pub(super) fn sound_rows(&self) -> impl Iterator<Item = usize> {
        (0..self.is_sound.len()).filter(|&row| self.is_sound[row])
    }

    /// Whether any run has ended well.
    pub fn has_results(&self) -> bool {
        self.is_sound.contains(&true)
    }

    /// Its rows under a line of names, with `separator` between the cells.
    pub fn csv(&self, separator: u8) -> Result<String> {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(self.columns.iter().map(|column| &column.name))?;
        for row in 0..self.is_sound.len() {
            writer.write_record(self.columns.iter().map(|column| &column.cells[row]))?;
        }
        Ok(String::from_utf8(writer.into_inner()?)?)
    }
}
