//! Verdicts as JUnit XML, which CI servers display.

use std::io::{self, Write};

use quick_xml::{
    ElementWriter, Writer,
    events::{BytesDecl, BytesText, Event},
};

use crate::Verdict;

/// Writes a `testsuite` for each run of verdicts of one suite, with a `testcase` for each seed.
pub fn junit(verdicts: &[Verdict], out: impl Write) -> io::Result<()> {
    let mut xml = Writer::new_with_indent(out, b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    totals(xml.create_element("testsuites"), "troop regress", verdicts).write_inner_content(
        |xml| {
            for suite in verdicts.chunk_by(|a, b| a.suite == b.suite) {
                totals(xml.create_element("testsuite"), suite[0].suite, suite)
                    .write_inner_content(|xml| suite.iter().try_for_each(|it| case(xml, it)))?;
            }
            Ok(())
        },
    )?;
    xml.into_inner().write_all(b"\n")
}

fn totals<'a, W>(tag: ElementWriter<'a, W>, name: &str, all: &[Verdict]) -> ElementWriter<'a, W> {
    let failures = all.iter().filter(|verdict| verdict.failure.is_some()).count();
    let seconds: f64 = all.iter().map(|verdict| verdict.time.as_secs_f64()).sum();
    tag.with_attributes([
        ("name", name),
        ("tests", &all.len().to_string()),
        ("failures", &failures.to_string()),
        ("errors", "0"),
        ("time", &format!("{seconds:.3}")),
    ])
}

fn case<W: Write>(xml: &mut Writer<W>, verdict: &Verdict) -> io::Result<()> {
    let tag = xml.create_element("testcase").with_attributes([
        ("classname", verdict.suite),
        ("name", &format!("seed {}", verdict.seed)),
        ("time", &format!("{:.3}", verdict.time.as_secs_f64())),
    ]);
    match &verdict.failure {
        None => tag.write_empty(),
        Some(failure) => tag.write_inner_content(|xml| {
            let summary = ("message", failure.lines().next().unwrap_or_default());
            let tag = xml.create_element("failure").with_attribute(summary);
            tag.write_text_content(BytesText::new(failure)).map(drop)
        }),
    }
    .map(drop)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn failures_are_counted_and_stay_text() {
        let time = Duration::from_millis(250);
        let failure = Some("a < b && c\nreplay".into());
        let verdicts = [
            Verdict { suite: "fma", seed: 1, time, failure: None },
            Verdict { suite: "mad", seed: 2, time, failure },
        ];
        let mut xml = Vec::new();
        junit(&verdicts, &mut xml).unwrap();
        let expected = r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="troop regress" tests="2" failures="1" errors="0" time="0.500">
  <testsuite name="fma" tests="1" failures="0" errors="0" time="0.250">
    <testcase classname="fma" name="seed 1" time="0.250"/>
  </testsuite>
  <testsuite name="mad" tests="1" failures="1" errors="0" time="0.250">
    <testcase classname="mad" name="seed 2" time="0.250">
      <failure message="a &lt; b &amp;&amp; c">a &lt; b &amp;&amp; c
replay</failure>
    </testcase>
  </testsuite>
</testsuites>
"#;
        assert_eq!(String::from_utf8(xml).unwrap(), expected);
    }
}
