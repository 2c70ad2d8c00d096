//! A query's statements, all checked and filled in before the first one runs.

use std::ops::Range;

use jobgrid_model::{
    api::ConnectionKind,
    sql::{self, Dialect, Statement, Transaction},
    template::Scope,
};

use crate::{Mask, database::QueryError, outcome::shorten};

const SUMMARY_CHARS: usize = 100;

pub(super) struct Plan<'a> {
    kind: ConnectionKind,
    pub statements: Vec<Planned<'a>>,
}

pub(super) struct Planned<'a> {
    pub statement: Statement<'a>,
    pub number: usize,
    /// Its beginning on one line, with templates and not their values.
    pub summary: String,
    pub sql: String,
}

impl<'a> Plan<'a> {
    pub fn new(query: &'a str, dialect: Dialect, scope: &Scope, mask: &Mask) -> Result<Self, QueryError> {
        let plan = |(number, statement): (usize, Statement<'a>)| {
            let masked = mask.text(statement.text());
            let words: Vec<_> = masked.split_whitespace().take(SUMMARY_CHARS).collect();
            let summary = shorten(&words.join(" "), SUMMARY_CHARS);
            let mut planned = Planned { statement, number, summary, sql: String::new() };
            planned.sql = render(&planned.statement, scope).map_err(|reason| planned.explain(reason.into()))?;
            Ok(planned)
        };
        let statements = sql::statements(query, dialect).map_err(|error| error.to_string())?;
        Ok(Self { kind: dialect.kind, statements: (1..).zip(statements).map(plan).collect::<Result<_, QueryError>>()? })
    }

    /// The statements that make up the step's transaction. Those that can't be in one may come before or after them.
    pub fn transaction(&self) -> Option<Range<usize>> {
        // On PostgreSQL a procedure is all or nothing by itself, and only outside a transaction may it commit.
        if let [only] = &self.statements[..]
            && self.kind == ConnectionKind::Postgres
            && only.statement.starts_with("CALL DO")
        {
            return None;
        }
        let stands: Vec<_> = self.statements.iter().map(|planned| planned.statement.transaction()).collect();
        let joins = |stand: &Transaction| *stand == Transaction::Joins;
        let span = stands.iter().position(joins)?..stands.iter().rposition(joins)? + 1;
        (!stands.contains(&Transaction::Controls) && stands[span.clone()].iter().all(joins)).then_some(span)
    }

    /// Whether it leaves nothing behind in its session, such as a setting or a temporary table.
    pub fn only_touches_rows(&self) -> bool {
        self.statements.iter().all(|Planned { statement, .. }| statement.changes_rows() || statement.is_query())
    }

    pub fn will_write(&self) -> bool {
        !self.statements.iter().all(|planned| planned.statement.is_query())
    }
}

impl Planned<'_> {
    pub fn has_values(&self) -> bool {
        self.statement.expressions().next().is_some()
    }

    pub fn explain(&self, error: QueryError) -> QueryError {
        let mut reason = error.message.as_str();
        // MySQL quotes 80 characters after a syntax error. They may end in half a secret, which no mask would know.
        if self.statement.expressions().any(|expression| expression.contains("secrets")) {
            reason = reason.split_once(" near '").map_or(reason, |(before, _)| before);
        }
        let Self { number, summary, .. } = self;
        let message = format!("statement {number} on line {} (`{summary}`) failed: {reason}", self.statement.line());
        QueryError { message, ..error }
    }
}

fn render(statement: &Statement, scope: &Scope) -> Result<String, String> {
    if statement.starts_with("COPY") && statement.holds("STDIN STDOUT") {
        return Err("a step has no STDIN or STDOUT to copy through; use INSERT or SELECT".to_owned());
    }
    statement.render(scope)
}
