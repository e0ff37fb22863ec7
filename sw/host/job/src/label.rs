//! What a checkpoint says of the job that made it.
//!
//! A label's first line is the CRC-32 of the program's file, and its second the compiler's options. A third
//! has the [`Rest`] as JSON; version 0.1.0 wrote none.

use std::{collections::BTreeMap, fmt, path::PathBuf, str::FromStr};

use anyhow::{Error, Result, ensure};
use serde::{Deserialize, Serialize};
use troop_fields::gauge::Provenance;
use troop_object::{Program, Service};
use troop_tao::{Level, Start};

use crate::{
    Source,
    files::{Digest, digest},
    paths::fixed_name,
    source::Kind,
};

/// The first lines of version 0.1.0's examples, which are no files that a user could have kept.
const FIRST_EXAMPLES: [(&str, &str); 6] = [
    ("heat", "9c9be9ee"),
    ("plaquette", "d1dd0ac7"),
    ("montecarlo", "ba1fdf32"),
    ("dirac", "f6d9d6dd"),
    ("ising", "1b79a3bf"),
    ("flow", "2ed5509d"),
];

#[derive(Default)]
pub(crate) struct Label {
    file: String,
    options: String,
    pub rest: Option<Rest>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Rest {
    pub seed: u64,
    program_words: Option<u32>,
    /// The hash of each, by its path from the program's folder.
    includes: BTreeMap<PathBuf, Digest>,
    /// The same for the files that the run has loaded, as it names them.
    pub loads: BTreeMap<PathBuf, Digest>,
    /// The keys and values that each variable has from its gauge file.
    #[serde(default)]
    provenances: BTreeMap<String, BTreeMap<String, String>>,
    /// The variables that were set before the start.
    #[serde(default)]
    pub inputs: Vec<String>,
    /// The fields of [`Start`], if the run is an extension.
    #[serde(default)]
    start: Option<(usize, i32)>,
}

impl Rest {
    pub fn start(&self) -> Option<Start> {
        self.start.map(|(statement, first)| Start { statement, first })
    }
}

fn file_line(source: &Source) -> Result<String> {
    let bytes = match source.kind() {
        Kind::Built(_) => source.bytes()?,
        _ => source.read()?.into_bytes(),
    };
    Ok(format!("{:08x}", crc32fast::hash(&bytes)))
}

fn options_line(source: &Source) -> String {
    let constants: BTreeMap<_, _> =
        source.constants.iter().map(|(name, to)| (name.trim().to_lowercase(), to.trim())).collect();
    let mut options: Vec<_> =
        constants.iter().map(|(name, value)| format!("--set {name}={value}")).collect();
    options.extend(source.strict.then(|| "--strict".into()));
    options.extend(source.unchecked.then(|| "--unchecked".into()));
    options.extend(source.level.map(|level| format!("-O{}", level as u8)));
    options.join(" ")
}

impl Label {
    /// For `program`, which has just been made of `source`.
    pub fn new(source: &Source, program: &Program, seed: u64, inputs: Vec<String>) -> Result<Self> {
        let entry = |path: PathBuf| {
            (path.strip_prefix(source.folder()).unwrap_or(&path).into(), digest(&path))
        };
        let includes = source.includes(program).into_iter().map(entry).collect();
        let (program_words, (loads, provenances)) = (source.program_words, Default::default());
        let rest =
            Some(Rest { seed, program_words, includes, loads, provenances, inputs, start: None });
        Ok(Self { file: file_line(source)?, options: options_line(source), rest })
    }

    /// What `--set` has given the run.
    pub fn constants(&self) -> Vec<(String, String)> {
        let pairs = self.options.split(' ').filter_map(|word| word.split_once('='));
        pairs.map(|(name, value)| (name.into(), value.into())).collect()
    }

    /// `source`, with the run's options for those that it leaves out.
    pub fn complete(&self, source: &Source) -> Source {
        let has = |option: &str| self.options.split(' ').any(|word| word == option);
        let is_given =
            |name: &str| source.constants.iter().any(|it| it.0.trim().eq_ignore_ascii_case(name));
        let mut whole = source.clone();
        whole.constants.extend(self.constants().into_iter().filter(|(name, _)| !is_given(name)));
        whole.strict |= has("--strict");
        whole.unchecked |= has("--unchecked");
        whole.level =
            source.level.or(Level::ALL.into_iter().find(|&it| has(&format!("-O{}", it as u8))));
        whole.program_words =
            source.program_words.or(self.rest.as_ref().and_then(|it| it.program_words));
        whole
    }

    /// Whether `source` sets a constant to what the run's is not set to.
    pub fn has_other_constants(&self, source: &Source) -> bool {
        let whole = self.complete(source);
        options_line(&whole) != options_line(&Source { constants: self.constants(), ..whole })
    }

    /// Makes it that of an extension.
    pub fn extend(&mut self, longer: &Source, Start { statement, first }: Start) {
        self.options = options_line(longer);
        self.rest.iter_mut().for_each(|rest| rest.start = Some((statement, first)));
    }

    /// Brings it up to date with the run.
    pub fn note(&mut self, loads: &BTreeMap<PathBuf, Digest>, all: &BTreeMap<String, Provenance>) {
        let pairs = |it: &Provenance| it.given().map(|(key, to)| (key.into(), to.into())).collect();
        if let Some(rest) = &mut self.rest {
            rest.loads.clone_from(loads);
            rest.provenances = all.iter().map(|(name, it)| (name.clone(), pairs(it))).collect();
        }
    }

    pub fn provenances(&self) -> BTreeMap<String, Provenance> {
        let all = self.rest.iter().flat_map(|rest| &rest.provenances);
        all.map(|(name, it)| (name.clone(), Provenance::read(|key| it.get(key).cloned()))).collect()
    }

    /// Checks that the files which `program` has loaded are the same or gone, unless it may have replaced them.
    pub fn check_loads(&self, program: &Program) -> Result<()> {
        let saved = Vec::from_iter(program.services.iter().filter_map(|service| match service {
            Service::Save(_, name) => Some(fixed_name(name)),
            _ => None,
        }));
        for (path, &sum) in self.rest.iter().flat_map(|rest| &rest.loads) {
            let may_be = |name: &Option<PathBuf>| {
                name.as_ref().is_none_or(|name| troop_fields::is_same_file(name, path))
            };
            let is_sound =
                sum.is_none() || !path.is_file() || saved.iter().any(may_be) || digest(path) == sum;
            ensure!(is_sound, "was made before {} changed", path.display());
        }
        Ok(())
    }

    /// The files that were included, if `source` is where the program lies.
    pub fn includes(&self, source: &Source) -> Vec<(PathBuf, Digest)> {
        let includes = self.rest.iter().flat_map(|rest| &rest.includes);
        includes.map(|(name, &sum)| (source.folder().join(name), sum)).collect()
    }

    /// Checks that the files of `source` are those that it was made of.
    pub fn check_files(&self, source: &Source) -> Result<()> {
        let is_first_example = FIRST_EXAMPLES.iter().any(|&(name, line)| {
            line == self.file && troop_tao::example(name.as_ref()) == source.text.as_deref()
        });
        ensure!(
            is_first_example || self.file == file_line(source)?,
            "is of another program, or {} has changed",
            source.path.display()
        );
        for (path, sum) in self.includes(source) {
            ensure!(
                sum.is_some() && digest(&path) == sum,
                "was made before {} changed",
                path.display()
            );
        }
        Ok(())
    }

    /// Checks that the options of `source` are left out, or are those that `program` was made with.
    pub fn check_options(&self, source: &Source, program: &Program) -> Result<()> {
        let (asked, mesh) = (options_line(&self.complete(source)), program.mesh);
        let words = self.rest.as_ref().map_or(source.program_words, |rest| rest.program_words);
        let is_same = source.mesh.is_none_or(|it| it == mesh)
            && source.program_words.is_none_or(|it| Some(it) == words)
            && asked == self.options;
        let words = words.map(|it| format!(" --program-words {it}")).unwrap_or_default();
        ensure!(is_same, "is of a run with other options: --mesh {mesh} {}{words}", self.options);
        Ok(())
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.file, self.options)?;
        self.rest.iter().try_for_each(|rest| write!(f, "\n{}", serde_json::json!(rest)))
    }
}

impl FromStr for Label {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut lines = text.splitn(3, '\n');
        let [file, options] = [(); 2].map(|()| lines.next().unwrap_or_default().to_owned());
        Ok(Self { file, options, rest: lines.next().map(serde_json::from_str).transpose()? })
    }
}
