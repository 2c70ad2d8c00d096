//! Works out expressions and fills in templates.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use minijinja::value::Serde;
use serde_json::{Value, json};

use super::{
    HIDDEN_SECRET, Path, Piece, ROOTS, TemplateError, condition, invalid, operators, paths, pieces, to_text,
    with_compiled,
};
use crate::{RunId, Values, plain::Plain};

/// The values that one step's templates can read.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Scope {
    values: Value,
    /// The row's columns whose values are binary data, which JSON holds as text.
    binary_columns: Vec<String>,
    /// How many Rule steps and automations led to the run.
    pub chain_links: u32,
    /// What the step sets off carries this, so that a loop ends.
    pub chain_header: String,
    /// All but the row, converted once: a Rule tests many rows beside the same outputs, which may be large.
    #[serde(skip)]
    converted: OnceLock<Vec<(&'static str, minijinja::Value)>>,
    #[serde(skip)]
    compiled: Arc<Mutex<HashMap<String, Arc<Compiled>>>>,
}

enum Compiled {
    /// A bare path skips Jinja, whose numbers would round a long decimal.
    Path(Path),
    Jinja(minijinja::Expression<'static, 'static>),
}

impl Scope {
    pub fn new(run: RunId, date: chrono::NaiveDate) -> Self {
        let values = json!({"params": {}, "steps": {}, "secrets": {}, "run": {"id": run, "date": date}});
        Self {
            values,
            chain_links: 0,
            chain_header: String::new(),
            binary_columns: Vec::new(),
            converted: OnceLock::new(),
            compiled: Arc::default(),
        }
    }

    pub fn set_params(&mut self, params: Values) {
        self.change()["params"] = params.into();
    }

    pub fn params(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.values["params"].as_object().into_iter().flatten()
    }

    pub fn set_step(&mut self, id: &str, status: crate::Status, outputs: Values) {
        self.change()["steps"][id] =
            Values::from_iter([("status".into(), json!(status)), ("outputs".into(), outputs.into())]).into();
    }

    /// The row that a Rule step is testing.
    pub fn set_row(&mut self, row: Values) {
        self.values["row"] = row.into();
    }

    pub fn set_binary_columns(&mut self, columns: Vec<String>) {
        self.binary_columns = columns;
    }

    /// The row's binary values that an expression reads. Other text may look just like them, and stays text.
    pub fn binary_values(&self, expression: &str) -> Vec<&Value> {
        let paths = if self.binary_columns.is_empty() { Vec::new() } else { paths::scan(expression).paths };
        let reads = |path: &Path, column: &str| path.root == "row" && path.key(0).is_none_or(|key| key == column);
        let read = self.binary_columns.iter().filter(|column| paths.iter().any(|path| reads(path, column)));
        read.filter_map(|column| self.values["row"].get(column)).collect()
    }

    /// What triggered the run.
    pub fn set_event(&mut self, event: Values) {
        self.change()["event"] = event.into();
    }

    pub fn set_secret(&mut self, name: &str, value: &str) {
        self.change()["secrets"][name] = value.into();
    }

    /// For showing what a template comes to. No mask would know a secret that a filter has changed.
    pub fn without_secrets(&self) -> Self {
        let mut scope = self.clone();
        let secrets = scope.change()["secrets"].as_object_mut().into_iter().flat_map(Values::values_mut);
        secrets.for_each(|secret| *secret = HIDDEN_SECRET.into());
        scope
    }

    fn change(&mut self) -> &mut Value {
        self.converted.take();
        &mut self.values
    }

    fn for_jinja(&self) -> minijinja::Value {
        let convert = |root: &'static str| Some((root, Serde(Plain(self.values.get(root)?)).into()));
        let lasting = || ROOTS.into_iter().filter(|root| *root != "row").filter_map(convert).collect();
        minijinja::Value::from_pairs(self.converted.get_or_init(lasting).iter().cloned().chain(convert("row")))
    }

    fn compile(&self, expression: &str) -> Result<Arc<Compiled>, TemplateError> {
        let mut known = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(compiled) = known.get(expression) {
            return Ok(compiled.clone());
        }
        let scanned = paths::scan(expression);
        let compiled = match scanned.as_bare_path() {
            Some(path) => Compiled::Path(path.clone()),
            None => with_compiled(expression, &scanned, Compiled::Jinja)?,
        };
        Ok(known.entry(expression.to_owned()).or_insert(compiled.into()).clone())
    }

    pub fn value_at(&self, path: &Path) -> Option<&Value> {
        path.find(&self.values)
    }

    pub fn eval(&self, expression: &str) -> Result<Value, TemplateError> {
        let undefined = || TemplateError::Undefined { expression: expression.to_owned() };
        let value = match &*self.compile(expression)? {
            Compiled::Path(path) => return self.value_at(path).cloned().ok_or_else(undefined),
            Compiled::Jinja(compiled) => compiled
                .eval(self.for_jinja())
                .and_then(operators::bounded)
                .map_err(|error| invalid(expression, &error))?,
        };
        if value.is_undefined() {
            return Err(undefined());
        }
        serde_json::to_value(&value)
            .map_err(|error| TemplateError::Invalid { expression: expression.to_owned(), reason: error.to_string() })
    }

    /// Whether an `if` holds. Null, false, zero and what is empty don't; nor does the text `false` or `0`, which is how
    /// a script's outputs say so.
    pub fn holds(&self, text: &str) -> Result<bool, TemplateError> {
        Ok(match self.eval(condition(text))? {
            Value::Null => false,
            Value::Bool(holds) => holds,
            Value::Number(number) => number.as_f64() != Some(0.0),
            Value::String(text) => !operators::says_no(&text),
            Value::Array(items) => !items.is_empty(),
            Value::Object(entries) => !entries.is_empty(),
        })
    }

    pub fn render(&self, template: &str) -> Result<String, TemplateError> {
        let render_piece = |piece: Piece<'_>| match piece {
            Piece::Text(text) => Ok(text.to_owned()),
            Piece::Expression(expression) => self.eval(expression).map(|value| to_text(&value)),
        };
        pieces(template)?.into_iter().map(render_piece).collect()
    }

    /// Fills in the templates in named values. One that is a single expression keeps that expression's type.
    pub fn resolve(&self, values: &Values) -> Result<Values, TemplateError> {
        values.iter().map(|(name, value)| Ok((name.clone(), self.resolve_value(value)?))).collect()
    }

    pub fn resolve_value(&self, value: &Value) -> Result<Value, TemplateError> {
        match value {
            Value::String(template) => match pieces(template)?[..] {
                [Piece::Expression(expression)] => self.eval(expression),
                _ => self.render(template).map(Value::from),
            },
            Value::Array(items) => items.iter().map(|item| self.resolve_value(item)).collect(),
            Value::Object(entries) => self.resolve(entries).map(Value::from),
            other => Ok(other.clone()),
        }
    }
}
