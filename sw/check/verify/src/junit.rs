//! Verdicts as JUnit XML, which CI servers display.

use std::collections::HashMap;

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::{Suite, Verdict};

/// If a suite has more cases with no verdict, one error stands for them all.
const MAX_LISTED: usize = 1000;

/// A `testsuite` for each run of `cases` of one suite, with a `testcase` for each seed. One that has no
/// verdict is an error.
pub fn junit(cases: &[(&Suite, u64)], verdicts: &[Verdict]) -> Result<String> {
    let verdicts: HashMap<_, _> = verdicts.iter().map(|it| ((it.suite, it.seed), it)).collect();
    let mut report = Report::new("troop regress");
    for cases in cases.chunk_by(|a, b| a.0.name == b.0.name) {
        let name = cases[0].0.name;
        let finished = Vec::from_iter(cases.iter().filter_map(|it| verdicts.get(&(name, it.1))));
        let left = cases.iter().filter(|it| !verdicts.contains_key(&(name, it.1)));
        let unrun = match cases.len() - finished.len() {
            ..=MAX_LISTED => left.map(|(_, seed)| unrun(format!("seed {seed}"))).collect(),
            count => vec![unrun(format!("{count} more seeds"))],
        };
        let mut suite = TestSuite::new(name);
        for mut case in finished.iter().map(|it| case(it)).chain(unrun) {
            case.set_classname(name);
            suite.add_test_case(case);
        }
        suite.set_time(finished.iter().map(|it| it.time).sum());
        report.add_test_suite(suite);
    }
    report.set_time(verdicts.values().map(|it| it.time).sum());
    Ok(report.to_string()?)
}

fn case(verdict: &Verdict) -> TestCase {
    let status = verdict.failure.as_ref().map_or(TestCaseStatus::success(), |failure| {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(failure.lines().next().unwrap_or_default()).set_description(failure);
        status
    });
    let mut case = TestCase::new(format!("seed {}", verdict.seed), status);
    case.set_time(verdict.time);
    case
}

fn unrun(name: String) -> TestCase {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message("the regression had not run this when the report was written");
    TestCase::new(name, status)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::SUITES;

    #[test]
    fn failures_stay_text_and_a_case_that_has_not_run_is_an_error() {
        let (suite, time) = (SUITES[0].name, Duration::from_millis(250));
        let verdicts = [
            Verdict { suite, seed: 2, time, failure: Some("a < b\x07 && c\nreplay".into()) },
            Verdict { suite, seed: 1, time, failure: None },
        ];
        let xml = junit(&[1, 2, 3].map(|seed| (&SUITES[0], seed)), &verdicts).unwrap();
        let report = Report::deserialize_from_str(&xml).unwrap();
        assert_eq!((report.tests, report.failures, report.errors), (3, 1, 1));
        assert_eq!(report.time, Some(2 * time));
        assert!(xml.contains(">a &lt; b &amp;&amp; c\nreplay</failure>"), "{xml}");
    }
}
