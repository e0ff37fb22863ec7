//! Which configuration of which ensemble a field is.

/// NERSC's keys for it. In lower case they are the elements of Grid's XML.
const KEYS: [&str; 8] = [
    "BOUNDARY_1",
    "BOUNDARY_2",
    "BOUNDARY_3",
    "BOUNDARY_4",
    "ENSEMBLE_ID",
    "ENSEMBLE_LABEL",
    "SEQUENCE_NUMBER",
    LFN,
];
/// The logical file name, under which the ILDG's catalogues list a field.
pub const LFN: &str = "ILDG_LFN";

/// The keys that a file gave a value, each of one line.
#[derive(Clone, Debug, Default)]
pub struct Provenance(Vec<(&'static str, String)>);

impl Provenance {
    /// Asks a file for the value of each key.
    pub fn read(value: impl Fn(&str) -> Option<String>) -> Self {
        let line = |key| Some(value(key)?.replace(char::is_control, " ").trim().to_owned());
        let pairs = KEYS.into_iter().filter_map(|key| Some((key, line(key)?)));
        Self(pairs.filter(|(_, value)| !value.is_empty()).collect())
    }

    /// Without the logical file name, which a field that may be changed must not keep.
    pub(super) fn unnamed(&self) -> Self {
        Self(self.0.iter().filter(|it| it.0 != LFN).cloned().collect())
    }

    /// The keys and values that the file gave.
    pub fn given(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.0.iter().map(|(key, value)| (*key, value.as_str()))
    }

    pub(super) fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|it| it.0 == key).map(|it| it.1.as_str())
    }

    /// Its keys and values, with stand-ins for those that other readers cannot do without.
    pub(super) fn entries(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let stand_in = |key: &str| match key {
            "ENSEMBLE_ID" => Some("troop"),
            "SEQUENCE_NUMBER" => Some("0"),
            _ => key.starts_with("BOUNDARY").then_some("PERIODIC"),
        };
        KEYS.into_iter().filter_map(move |key| Some((key, self.get(key).or(stand_in(key))?)))
    }
}
