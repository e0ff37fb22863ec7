//! The numbers that the runs have written. Each is named by the words before it, and the last of a name counts.

use anyhow::Result;

/// Further names are left out.
const MAX_COLUMNS: usize = 100;

/// A row for each run, in order.
pub struct Table {
    /// The constants that were swept, and then the numbers.
    pub(crate) columns: Vec<String>,
    pub(crate) axes: usize,
    /// An empty cell is one that the run did not write.
    pub(crate) rows: Vec<Vec<String>>,
    /// For each run that has failed: its constants, and why.
    pub failures: Vec<(String, String)>,
}

/// A name reaches back to the last number or colon. A value that differs by node or has parts is no number.
fn numbers(line: &str) -> Vec<(String, &str)> {
    let (mut found, mut name, mut depth) = (Vec::new(), Vec::new(), 0_usize);
    for word in line.split_whitespace() {
        let is_inside = depth > 0 || word.starts_with(['{', '[']);
        depth = (depth + word.matches(['{', '[']).count())
            .saturating_sub(word.matches(['}', ']']).count());
        if is_inside {
            name.clear();
        } else if word.parse::<f64>().is_ok() {
            let words = std::mem::take(&mut name).join(" ");
            let words =
                words.trim_end_matches([':', '=', ' ']).rsplit(": ").next().unwrap_or_default();
            found.push((
                if words.is_empty() { format!("value {}", found.len() + 1) } else { words.into() },
                word,
            ));
        } else {
            name.push(word);
        }
    }
    found
}

impl Table {
    pub(crate) fn new(
        points: Vec<Vec<(String, String)>>,
        outcomes: Vec<Result<String, String>>,
    ) -> Self {
        let columns: Vec<_> = points[0].iter().map(|(name, _)| name.clone()).collect();
        let mut table =
            Self { axes: columns.len(), columns, rows: Vec::new(), failures: Vec::new() };
        for (point, outcome) in points.into_iter().zip(outcomes) {
            let mut row: Vec<_> = point.iter().map(|(_, value)| value.clone()).collect();
            for (name, value) in outcome.iter().flat_map(|text| text.lines().flat_map(numbers)) {
                if !table.columns.contains(&name) && table.columns.len() < MAX_COLUMNS {
                    table.columns.push(name.clone());
                }
                row.resize(table.columns.len(), String::new());
                if let Some(column) =
                    table.columns.iter().position(|it| *it == name).filter(|&it| it >= table.axes)
                {
                    row[column] = value.into();
                }
            }
            table.rows.push(row);
            let named = Vec::from_iter(point.iter().map(|(name, value)| format!("{name}={value}")))
                .join(" ");
            table.failures.extend(outcome.err().map(|why| (named, why)));
        }
        table.rows.iter_mut().for_each(|row| row.resize(table.columns.len(), String::new()));
        table
    }

    /// As comma-separated values, under a line of names.
    pub fn csv(&self) -> Result<String> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        // A spreadsheet would take such a name for a formula.
        let quote = |name: &String| {
            if name.starts_with(['=', '+', '-', '@']) { format!("'{name}") } else { name.clone() }
        };
        writer.write_record(self.columns.iter().map(quote))?;
        self.rows.iter().try_for_each(|row| writer.write_record(row))?;
        Ok(String::from_utf8(writer.into_inner()?)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_number_of_each_name_fills_its_column() {
        let points = ["1", "2", "3"].map(|value| vec![("n".to_owned(), value.to_owned())]).into();
        let outcomes = vec![
            Ok("start: heat 5.0 u {1.0, 2.0} 7\nafter 9 steps: heat 4.5".into()),
            Err("it broke".into()),
            Ok("n 8 =a,\"b\" = -1e-5".into()),
        ];
        let table = Table::new(points, outcomes);
        assert_eq!(
            table.csv().unwrap(),
            "n,heat,value 2,after,\"'=a,\"\"b\"\"\"\n1,4.5,7,9,\n2,,,,\n3,,,,-1e-5\n"
        );
        assert_eq!(table.failures, [("n=2".into(), "it broke".into())]);
    }
}
