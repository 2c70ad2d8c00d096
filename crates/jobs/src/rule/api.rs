//! The rows in an API's answer. Parsed, a row takes many times its size, so each stays text until its turn.

use std::sync::Arc;

use jobgrid_model::{
    Values,
    jobs::{http, rule::Settings},
};
use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use crate::{
    Job,
    background::in_background,
    database::values::{self, DEEPEST_JSON},
    http::{Request, Web},
};

const ANSWER_BYTES: usize = 20_000_000;
const ROW_BYTES: usize = 4_000_000;
/// What APIs commonly call their list, where they have several.
const USUAL_NAMES: [&str; 6] = ["data", "items", "results", "rows", "records", "value"];

/// Gives each row's text, for [`parse_row`].
#[derive(Clone)]
pub(super) struct Rows {
    /// Valid JSON: the items of a list, or one object.
    items: Arc<str>,
    read_bytes: usize,
}

pub(super) async fn fetch(settings: &Settings, job: &Job) -> Result<Rows, String> {
    let url = settings.url.as_deref().unwrap_or_default();
    let asked = http::Settings { headers: settings.headers.clone(), ..http::Settings::get(url) };
    let request = Request::new(&asked, &job.scope, &job.mask)?;
    let answer = Web::default().send(&request, ANSWER_BYTES).await?;
    answer.check(&request, &job.mask)?;
    if answer.is_cut {
        let megabytes = ANSWER_BYTES / 1_000_000;
        return Err(format!("the answer to {request} is larger than the limit of {megabytes} MB; ask for fewer rows"));
    }
    let path = settings.list.clone();
    let read = move || match answer.status.as_u16() {
        204 => rows_in("[]", None),
        _ => rows_in(answer.text().trim(), path),
    };
    let rows = in_background(|| Ok(read())).await?;
    rows.map_err(|reason| format!("the answer to {request} {reason}"))
}

fn rows_in(answer: &str, path: Option<String>) -> Result<Rows, String> {
    if !answer.starts_with(['[', '{']) || serde_json::from_str::<IgnoredAny>(answer).is_err() {
        return Err("is not a JSON list or object".to_owned());
    }
    let keys = match &path {
        Some(path) => path.split('.').map(str::to_owned).collect(),
        None => find_list(answer)?,
    };
    let found = keys
        .iter()
        .try_fold(answer, |object, key| entries(object).filter(|(name, _)| name == key).last().map(|(_, value)| value));
    let items = found.and_then(|found| found.strip_prefix('[').or(found.starts_with('{').then_some(found)));
    let items = items.ok_or_else(|| format!("has no list at `{}`; correct `list`", keys.join(".")))?;
    Ok(Rows { items: items.into(), read_bytes: 0 })
}

impl Iterator for Rows {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        let mut unread = &self.items[self.read_bytes..];
        let item = take_value(&mut unread)?;
        self.read_bytes = self.items.len() - unread.len();
        Some(item.to_owned())
    }
}

pub(super) fn parse_row(item: String) -> Result<Values, String> {
    if item.len() > ROW_BYTES {
        let megabytes = ROW_BYTES / 1_000_000;
        return Err(format!("a row of the answer has over {megabytes} MB; check that `list` names the rows"));
    }
    match values::json(&item) {
        Value::Object(row) => Ok(row),
        Value::String(unparsed) if unparsed == item => {
            Err(format!("a row of the answer is nested over {DEEPEST_JSON} deep, or holds text that is not Unicode"))
        }
        other => Ok(Values::from_iter([("value".to_owned(), other)])),
    }
}

/// The next item, key or value inside a valid list or object.
fn take_value<'a>(unread: &mut &'a str) -> Option<&'a str> {
    let text: &'a str = unread.trim_start_matches([',', ':', ' ', '\t', '\r', '\n']);
    let mut values = Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    let (value, rest) = text.split_at(values.byte_offset());
    *unread = rest;
    Some(value)
}

/// None for what is no object.
fn entries(object: &str) -> impl Iterator<Item = (String, &str)> {
    let mut unread = object.strip_prefix('{').unwrap_or_default();
    std::iter::from_fn(move || {
        let key: String = serde_json::from_str(take_value(&mut unread)?).unwrap_or_default();
        Some((key, take_value(&mut unread)?))
    })
}

/// The keys that lead to the list. An object that holds none is itself the only row.
fn find_list(answer: &str) -> Result<Vec<String>, String> {
    let mut likeliest = Likeliest::default();
    likeliest.search(answer, &mut Vec::new());
    match &likeliest.paths[..] {
        [first, second] => Err(format!(
            "holds several lists, such as `{}` and `{}`; name the one with the rows in `list`",
            first.join("."),
            second.join(".")
        )),
        _ => Ok(likeliest.paths.pop().unwrap_or_default()),
    }
}

/// The lists that look most like the rows.
#[derive(Default)]
struct Likeliest {
    /// Whether all their items are objects, and whether they have a usual name.
    rank: (bool, bool),
    /// The keys that lead to the first two.
    paths: Vec<Vec<String>>,
}

impl Likeliest {
    fn search(&mut self, value: &str, keys: &mut Vec<String>) {
        if let Some(mut unread) = value.strip_prefix('[') {
            let has_only_objects = std::iter::from_fn(|| take_value(&mut unread)).all(|item| item.starts_with('{'));
            let rank = (has_only_objects, keys.last().is_some_and(|key| USUAL_NAMES.contains(&key.as_str())));
            if rank > self.rank {
                *self = Self { rank, paths: Vec::new() };
            }
            if rank == self.rank && self.paths.len() < 2 {
                self.paths.push(keys.clone());
            }
        } else if keys.len() < DEEPEST_JSON {
            for (key, inner) in entries(value) {
                keys.push(key);
                self.search(inner, keys);
                keys.pop();
            }
        }
    }
}
