//! Errors as they travel up through the expansions.

use crate::Span;

/// The result of reading or expanding text.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, where, and what to do. [`Sources::explain`](crate::Sources::explain) makes
/// it fit to show.
#[derive(Clone, Debug)]
pub struct Error(pub(crate) Box<Details>);

#[derive(Clone, Debug)]
pub(crate) struct Details {
    pub span: Span,
    pub message: String,
    pub hint: String,
    /// Where each rule under way was used, and the rule, innermost first.
    pub expansions: Vec<(Span, String)>,
}

impl Error {
    /// An error at `span`.
    pub fn new(span: Span, message: impl Into<String>, hint: impl Into<String>) -> Self {
        let (message, hint) = (message.into(), hint.into());
        Self(Box::new(Details { span, message, hint, expansions: Vec::new() }))
    }
}

/// The candidate of which `word` is most likely a misspelling.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 64;
    let slips = if word.len() > LONGEST { 0 } else { (word.len() + 1) / 3 };
    candidates
        .into_iter()
        .filter(|candidate| slips > 0 && candidate.len().abs_diff(word.len()) <= slips)
        .map(|candidate| (strsim::osa_distance(word, candidate), candidate))
        .filter(|(distance, _)| (1..=slips).contains(distance))
        .min()
        .map(|(_, candidate)| candidate)
}
