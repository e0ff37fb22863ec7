//! The files with which a user's own board begins.

use toml_edit::{DocumentMut, Item, value};

use super::Board;

/// What was true only of the board that is copied, and is worked out afresh.
const MEASURED: [&str; 8] = [
    "clock_mhz",
    "cautious_mhz",
    "seed",
    "mesh",
    "node_words",
    "program_words",
    "data_words",
    "station_words",
];

const ADVICE: &str = "
# A profile gets the largest sizes that fit the chip, and a cautious clock. To choose, give it any of
# mesh = \"2x1x1\", node_words, program_words, data_words, station_words, clock_mhz and seed.
";

impl Board {
    /// The files of a board called `name` that is like this one, each with its text. The board's own is first.
    pub fn template(&self, name: &str) -> Vec<(String, String)> {
        let mut document: DocumentMut = self.text.parse().expect("it has been read before");
        let mut files = Vec::new();
        let mut copy = |key: &mut Item, suffix: &str, pins: &str| {
            let file = format!("{name}{suffix}.{}", self.chip.family.pins_extension());
            *key = value(&file);
            files.push((file, pins.to_owned()));
        };
        copy(&mut document["pins"], "", &self.pins);
        self.header_pins
            .iter()
            .for_each(|pins| copy(&mut document["header_pins"], "-header", pins));
        self.sdram.iter().for_each(|it| copy(&mut document["sdram"]["pins"], "-sdram", &it.pins));
        for profile in
            document["profile"].as_array_of_tables_mut().into_iter().flat_map(|it| it.iter_mut())
        {
            profile.retain(|key, _| !MEASURED.contains(&key));
        }
        let text = document.to_string().replace(ADVICE, "") + ADVICE;
        let untitled =
            text.strip_prefix('#').and_then(|it| it.split_once('\n')).map_or(&*text, |it| it.1);
        files.insert(
            0,
            (format!("{name}.toml"), format!("# Started from {}.\n{untitled}", self.name)),
        );
        files
    }
}
