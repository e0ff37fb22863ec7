//! Small programs, each followed by what it prints, which was worked out from the language's rules.
//!
//! In the files, a paragraph is a program. Its first line is a comment that starts with the mesh,
//! and the lines after `> ` are its output, then any failure, then the run's warnings.

use rstest::rstest;
use troop_tao::{Level, Options};

use crate::{Run, on, strictly};

pub struct Case<'a> {
    pub source: &'a str,
    pub mesh: &'a str,
    expected: Vec<&'a str>,
}

pub fn cases(file: &str) -> impl Iterator<Item = Case<'_>> {
    file.split("\n\n").map(|paragraph| {
        let (source, expected) = paragraph.split_once("\n> ").unwrap();
        let mesh = source.split([' ', ':']).nth(1).unwrap();
        Case { source, mesh, expected: expected.trim_end().split("\n> ").collect() }
    })
}

fn transcript(source: &str, options: &Options) -> Vec<String> {
    let mut run = match Run::load(source, options, 0) {
        Ok(run) => run,
        Err(message) => return vec![message],
    };
    let mut lines = run.resume();
    let warnings = troop_runtime::warnings(&run.0.report().unwrap());
    lines.extend(warnings.iter().map(|warning| format!("warning: {warning}")));
    lines
}

#[rstest]
#[case::scalars(include_str!("transcripts/scalars.txt"))]
#[case::structures(include_str!("transcripts/structures.txt"))]
#[case::control(include_str!("transcripts/control.txt"))]
#[case::nodes(include_str!("transcripts/nodes.txt"))]
#[case::subroutines(include_str!("transcripts/subroutines.txt"))]
#[case::extension(include_str!("transcripts/extension.txt"))]
#[case::libraries(include_str!("transcripts/libraries.txt"))]
#[case::doubles(include_str!("transcripts/doubles.txt"))]
#[case::exits(include_str!("transcripts/exits.txt"))]
#[case::services(include_str!("transcripts/services.txt"))]
fn each_program_prints_its_transcript(#[case] file: &str) {
    let mut wrong = Vec::new();
    for Case { source, mesh, expected } in cases(file) {
        let fails = expected.iter().any(|line| line.starts_with("line "));
        let ways = [(false, false, None), (true, false, None), (false, !fails, None)];
        for (strict, unchecked, level) in
            ways.into_iter().chain(Level::ALL.map(|it| (false, false, Some(it))))
        {
            let mut options = strictly(mesh, strict).at(level);
            options.unchecked = unchecked;
            let found = transcript(source, &options);
            if found != expected {
                let found = found.join("\n+ ");
                wrong.push(format!(
                    "{source}\n> {expected:?}\nstrict {strict}, unchecked {unchecked}, {level:?}:\n+ {found}"
                ));
                break;
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn a_source_may_be_saved_in_any_common_way() {
    let source =
        b"\xef\xbb\xbf!! temp\xe9rature\r\n\tREAL X\r\n\r\nx = 1 + ...\r\n\t2 \r\nWrite \"X\", X";
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, source).unwrap();
    let source = troop_tao::read_source(file.path()).unwrap();
    assert_eq!(transcript(&source, &on("1x1x1")), ["X 3.0"]);
}

#[test]
fn a_setting_overrides_a_constant_and_those_built_on_it() {
    let source = "constant n = 5 / nx, twice = 2 * n, rate = 0.5, scale = 1, kept = 7
                  write n, twice, rate / 2, scale, kept";
    let settings = [("n", "1"), ("N", " -3"), ("rate", "3"), ("scale", "2.5e-1")];
    let mut options = on("2x1x1");
    options.constants = settings.map(|(name, value)| (name.into(), value.into())).into();
    assert_eq!(transcript(source, &options), ["-3 -6 1.5 0.25 7"]);
}

#[test]
fn a_setting_has_the_type_of_its_text() {
    for (text, expected) in [("1", "0"), ("1.0", "0.5"), ("1e0", "0.5"), ("+3", "1")] {
        let mut options = on("1x1x1");
        options.constants = vec![("j".into(), text.into())];
        assert_eq!(transcript("constant j = 2\nwrite j / 2", &options), [expected]);
    }
}

#[test]
fn a_condition_that_doubles_sixty_times_is_refused() {
    let source = "integer i\n/c = i == 0\n/for k = 1 to 60 { /c = c && c }\nif (c); write 1; endif";
    assert!(
        transcript(source, &on("1x1x1"))[0].contains("does not fit the largest program memory")
    );
}
