//! The workflow file: YAML, or JSON, which is YAML too.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, SeqAccess, Visitor},
};
use serde_saphyr::{Error, MessageFormatter, Options, Spanned, UserMessageFormatter};

use crate::{
    Problem, Workflow, limits,
    plain::Plain,
    validate::{self, Known, names},
};

/// Reads and checks a file. Each problem has its line, and names its step.
pub fn read(text: &str, known: &Known) -> Result<Workflow, Vec<Problem>> {
    let workflow = parse(text).map_err(|problem| vec![problem])?;
    let problems = validate::problems(&workflow, known);
    if problems.is_empty() { Ok(workflow) } else { Err(locate(text, &workflow, problems)) }
}

/// Reads a file that may be a draft with problems.
pub fn parse(text: &str) -> Result<Workflow, Problem> {
    check_size(text.len())?;
    serde_saphyr::from_str_with_options(text, options()).map_err(|error| Problem {
        line: error.location().map(|location| location.line()),
        ..Problem::new(None, "", describe(&error))
    })
}

pub fn check_size(bytes: usize) -> Result<(), Problem> {
    if bytes > limits::WORKFLOW_BYTES {
        let message = format!("the file is larger than the limit of {} MB", limits::WORKFLOW_BYTES / 1_000_000);
        return Err(Problem::new(None, "", message));
    }
    Ok(())
}

pub fn write(workflow: &Workflow) -> String {
    let json = serde_json::to_value(workflow).expect("a workflow is JSON");
    serde_saphyr::to_string(&Plain(&json)).expect("JSON is YAML")
}

/// Gives problems of `workflow` their lines in the `text` that it was read from.
pub fn locate(text: &str, workflow: &Workflow, problems: Vec<Problem>) -> Vec<Problem> {
    let outline: Outline = serde_saphyr::from_str_with_options(text, options()).unwrap_or_default();
    let with_line = |problem: Problem| {
        let step = problem.step.map(|position| position.to_string());
        let within = step.iter().flat_map(|position| ["steps", position]);
        let line = outline.line_of(within.chain(problem.field.split('.')));
        Problem { line, message: problem.describe(workflow), ..problem }
    };
    problems.into_iter().map(with_line).collect()
}

/// YAML 1.1 would turn the country `NO` into false and the postcode `01234` into a number.
fn options() -> Options {
    serde_saphyr::options! { strict_booleans: true, leading_zero_numbers_as_strings: true, with_snippet: false }
}

fn describe(error: &Error) -> String {
    match error.original_error() {
        Error::SerdeUnknownField { field, expected, .. } => names::unknown("key", field, expected),
        Error::SerdeMissingField { field, .. } => format!("the key `{field}` is missing"),
        Error::SerdeUnknownVariant { variant, expected, .. } => names::unknown("value", variant, expected),
        other => UserMessageFormatter.format_message(other).into_owned(),
    }
}

/// A file's keys and list positions, with their lines.
#[derive(Default)]
struct Outline(indexmap::IndexMap<String, (u64, Outline)>);

impl Outline {
    /// The line of the deepest part of `path` that the file has.
    fn line_of<'a>(&self, mut path: impl Iterator<Item = &'a str>) -> Option<u64> {
        let (line, inner) = self.0.get(path.next()?)?;
        inner.line_of(path).or(Some(*line))
    }
}

impl<'de> Deserialize<'de> for Outline {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

macro_rules! scalars_are_leaves {
    ($($visit:ident($($kind:ty)?)),*) => {$(
        fn $visit<E>(self $(, _: $kind)?) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for Outline {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any YAML")
    }

    scalars_are_leaves!(
        visit_unit(),
        visit_none(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element::<Spanned<Self>>()? {
            self.0.insert(self.0.len().to_string(), (item.referenced.line(), item.value));
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some((key, inner)) = entries.next_entry::<Spanned<String>, Self>()? {
            self.0.insert(key.value, (key.referenced.line(), inner));
        }
        Ok(self)
    }
}
