//! JSON and JSON Lines, one record at a time.

use std::{
    fmt,
    io::{BufReader, Read},
};

use indexmap::IndexSet;
use jobgrid_model::Values;
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::{
    grid::{Grid, MOST_COLUMNS, Mark},
    layout::too_many_columns,
    location::{Entry, Format},
};

/// An empty list under one of these is an answer without records. Under another key, it is a value of one record.
const LIST_KEYS: [&str; 6] = ["data", "items", "records", "results", "rows", "value"];

/// Where a file's records are.
#[derive(Clone, Debug)]
pub(super) enum Shape {
    /// Records, or lists of them, one after another.
    Records,
    /// Under this key of an object, as APIs answer.
    Under(String),
}

pub(super) fn shape(entry: &Entry) -> Result<Shape, String> {
    let mut bytes = BufReader::new(entry.open_text()?).bytes();
    let start = bytes.find(|byte| !byte.as_ref().is_ok_and(u8::is_ascii_whitespace));
    let start = start.ok_or("it is empty; a table needs at least one record, or `[]`")?;
    if start.map_err(|error| error.to_string())? != b'{' || entry.format == Format::JsonLines {
        return Ok(Shape::Records);
    }
    let mut values = open(entry)?.into_iter::<Outline>();
    match values.next().transpose().map_err(explain)? {
        Some(Outline::Object(lists)) if values.next().is_none() => match &lists[..] {
            [] => Ok(Shape::Records),
            [key] => Ok(Shape::Under(key.clone())),
            [one, other, ..] => Err(format!("both `{one}` and `{other}` hold records; give each a file of its own")),
        },
        _ => Ok(Shape::Records),
    }
}

/// Hands over the records, and gives their keys in the order of their columns.
pub(super) fn read(
    entry: &Entry,
    shape: &Shape,
    emit: &mut dyn FnMut(Grid) -> Result<(), String>,
) -> Result<Vec<String>, String> {
    let mut records = Records { shape, emit, names: IndexSet::new(), grid: Grid::default(), count: 0 };
    let mut json = open(entry)?;
    // `end` only skips white space and looks whether anything follows.
    while json.end().is_err() {
        records.deserialize(&mut json).map_err(explain)?;
    }
    (records.emit)(records.grid)?;
    Ok(records.names.into_iter().collect())
}

fn open(entry: &Entry) -> Result<serde_json::Deserializer<impl serde_json::de::Read<'static> + use<>>, String> {
    Ok(serde_json::Deserializer::from_reader(BufReader::new(entry.open_text()?)))
}

fn explain(error: serde_json::Error) -> String {
    match error.classify() {
        serde_json::error::Category::Syntax => format!("it is not valid JSON in UTF-8: {error}; correct it there"),
        serde_json::error::Category::Eof => format!("it is cut short: {error}; export it again"),
        _ => error.to_string(),
    }
}

struct Records<'a> {
    shape: &'a Shape,
    emit: &'a mut dyn FnMut(Grid) -> Result<(), String>,
    names: IndexSet<String>,
    grid: Grid,
    count: u64,
}

impl Records<'_> {
    fn add(&mut self, record: Values) -> Result<(), String> {
        for (name, value) in record {
            let column = self.names.insert_full(name).0;
            match value {
                _ if column >= MOST_COLUMNS => return Err(too_many_columns()),
                Value::Null => {}
                Value::String(text) => self.grid.set(column, &text, Mark::JsonText),
                Value::Number(number) => self.grid.set(column, number.as_str(), Mark::Number),
                Value::Bool(flag) => self.grid.set(column, if flag { "true" } else { "false" }, Mark::Bare),
                nested => self.grid.set(column, &nested.to_string(), Mark::Nested),
            }
        }
        self.count += 1;
        self.grid.end_record(self.count);
        if self.grid.is_full() { (self.emit)(std::mem::take(&mut self.grid)) } else { Ok(()) }
    }

    fn add_value<E: de::Error>(&mut self, value: Value) -> Result<(), E> {
        let Value::Object(record) = value else {
            let number = self.count + 1;
            return Err(E::custom(format!("record {number} must be an object such as {{\"id\": 1}}, but is not")));
        };
        self.add(record).map_err(E::custom)
    }
}

impl<'de> DeserializeSeed<'de> for &mut Records<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Records<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object or a list of objects")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(value) = list.next_element()? {
            self.add_value(value)?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let Shape::Under(wanted) = self.shape else {
            return self.add_value(Value::deserialize(de::value::MapAccessDeserializer::new(object))?);
        };
        while let Some(key) = object.next_key::<String>()? {
            if key == *wanted {
                object.next_value_seed(&mut *self)?;
            } else {
                object.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}

/// A value, read without keeping it.
enum Outline {
    /// With its keys that hold lists of objects or, if none does, the one that would.
    Object(Vec<String>),
    Objects,
    EmptyList,
    Other,
}

impl<'de> Deserialize<'de> for Outline {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(Self::Other)
    }
}

macro_rules! visit_as_other {
    ($($method:ident($($value:ty)?)),*) => {$(
        fn $method<E>(self $(, _: $value)?) -> Result<Self, E> {
            Ok(Self::Other)
        }
    )*};
}

impl<'de> Visitor<'de> for Outline {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("JSON")
    }

    visit_as_other!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str), visit_unit());

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self, A::Error> {
        let Some(first) = list.next_element::<Value>()? else { return Ok(Self::EmptyList) };
        IgnoredAny.visit_seq(list)?;
        Ok(if first.is_object() { Self::Objects } else { Self::Other })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self, A::Error> {
        let (mut lists, mut empty) = (Vec::new(), Vec::new());
        while let Some((key, value)) = object.next_entry::<String, _>()? {
            match value {
                Self::Objects => lists.push(key),
                Self::EmptyList if empty.is_empty() && LIST_KEYS.contains(&key.as_str()) => empty.push(key),
                _ => {}
            }
        }
        Ok(Self::Object(if lists.is_empty() { empty } else { lists }))
    }
}
