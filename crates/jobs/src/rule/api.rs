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
/// What APIs commonly call their list, where they have several.
const USUAL_NAMES: [&str; 6] = ["data", "items", "results", "rows", "records", "value"];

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
    type Item = Result<Values, String>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut unread = &self.items[self.read_bytes..];
        let item = take_value(&mut unread)?;
        self.read_bytes = self.items.len() - unread.len();
        Some(match values::json(item) {
            Value::Object(row) => Ok(row),
            Value::String(unparsed) if unparsed == item => Err(format!(
                "a row of the answer is nested over {DEEPEST_JSON} deep, or holds text that is not Unicode"
            )),
            other => Ok(Values::from_iter([("value".to_owned(), other)])),
        })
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
    let mut lists = Vec::new();
    collect_lists(answer, &mut Vec::new(), &mut lists);
    if lists.iter().any(|(_, has_only_objects)| *has_only_objects) {
        lists.retain(|(_, has_only_objects)| *has_only_objects);
    }
    let is_usual = |keys: &[String]| keys.last().is_some_and(|key| USUAL_NAMES.contains(&key.as_str()));
    if lists.iter().any(|(keys, _)| is_usual(keys)) {
        lists.retain(|(keys, _)| is_usual(keys));
    }
    match &lists[..] {
        [] => Ok(Vec::new()),
        [(keys, _)] => Ok(keys.clone()),
        [(first, _), (second, _), ..] => Err(format!(
            "holds several lists, such as `{}` and `{}`; name the one with the rows in `list`",
            first.join("."),
            second.join(".")
        )),
    }
}

/// Each by the keys that lead to it, with whether all its items are objects.
fn collect_lists(value: &str, keys: &mut Vec<String>, lists: &mut Vec<(Vec<String>, bool)>) {
    if let Some(mut unread) = value.strip_prefix('[') {
        lists.push((keys.clone(), std::iter::from_fn(|| take_value(&mut unread)).all(|item| item.starts_with('{'))));
    } else if keys.len() < DEEPEST_JSON {
        for (key, inner) in entries(value) {
            keys.push(key);
            collect_lists(inner, keys, lists);
            keys.pop();
        }
    }
}
