//! Finds the semicolons that end statements, as against those in the body of a trigger or a routine.

use super::{
    Dialect, Statement,
    tokens::{Kind, Token},
};
use crate::api::ConnectionKind::{Mysql, Postgres, Sqlite};

pub(super) fn split<'a>(query: &'a str, tokens: &[Token<'a>], dialect: Dialect) -> Vec<Statement<'a>> {
    let mut statements = Vec::new();
    for mut rest in tokens.split(|token| token.kind == Kind::Delimiter) {
        // A comment before a statement is sent with it, since it may be a hint to the planner.
        let mut comments_from = None;
        while let Some(first) = rest.first() {
            let (own, after) = rest.split_at(statement_length(rest, dialect));
            if !own.is_empty() {
                let start = comments_from.unwrap_or(if dialect.kind == Mysql { first.start } else { 0 });
                statements.push(Statement { query, start, tokens: own.to_vec(), dialect });
            }
            comments_from = after.first().map(Token::end);
            rest = after.get(1..).unwrap_or_default();
        }
    }
    statements
}

fn statement_length(tokens: &[Token], dialect: Dialect) -> usize {
    let mut blocks = (dialect.kind == Mysql && may_hold_blocks(tokens)).then(Blocks::default);
    let mut in_body = dialect.kind == Sqlite && creates_trigger(tokens);
    let mut parentheses = 0_usize;
    for (at, token) in tokens.iter().enumerate() {
        let follows = |choices| at > 0 && tokens[at - 1].is(choices);
        if token.is("(") {
            parentheses += 1;
        } else if token.is(")") {
            parentheses = parentheses.saturating_sub(1);
        } else if parentheses > 0 {
            continue;
        } else if token.is(";") && !in_body {
            return at;
        } else if let Some(blocks) = &mut blocks {
            blocks.read(token, tokens[..at].last());
            in_body = blocks.open > 0;
        } else if dialect.kind == Postgres && token.is("ATOMIC") && follows("BEGIN") {
            in_body = true;
        } else if token.is("END") && follows("; ATOMIC") {
            in_body = false;
        }
    }
    tokens.len()
}

fn creates_trigger(tokens: &[Token]) -> bool {
    let mut words = tokens.iter().filter(|token| !token.is("EXPLAIN QUERY PLAN TEMP TEMPORARY"));
    ["CREATE", "TRIGGER"].iter().all(|keyword| words.next().is_some_and(|word| word.is(keyword)))
}

/// Whether a MySQL statement defines a stored program, or is one of MariaDB's compound statements.
fn may_hold_blocks(tokens: &[Token]) -> bool {
    const PROGRAMS: &str = "PROCEDURE FUNCTION TRIGGER EVENT";
    match tokens {
        [first, rest @ ..] if first.is("CREATE ALTER") => {
            let object = rest.iter().find(|token| token.is(PROGRAMS) || token.is("TABLE VIEW INDEX DATABASE USER ;"));
            object.is_some_and(|object| object.is(PROGRAMS))
        }
        [first, second, ..] => first.is(BLOCKS) || (first.is("BEGIN") && second.is("NOT")) || second.is(":"),
        _ => false,
    }
}

const BLOCKS: &str = "IF CASE LOOP WHILE REPEAT FOR";

/// MySQL's nested blocks. `IF` and `REPEAT` are also functions, and `begin` and `end` may name columns, so a keyword
/// counts only where a statement can start.
#[derive(Default)]
struct Blocks {
    open: usize,
    case_expressions: usize,
    /// A handler's body follows its conditions directly.
    in_declaration: bool,
}

impl Blocks {
    fn read(&mut self, token: &Token, previous: Option<&Token>) {
        let follows = |choices| previous.is_some_and(|previous| previous.is(choices));
        let starts_statement = self.case_expressions == 0
            && (previous.is_none()
                || follows("; : THEN ELSE DO LOOP REPEAT BEGIN ATOMIC")
                || (self.open == 0 && follows(") ROW") && !token.is("FOR")));
        if token.is("; DECLARE") {
            self.in_declaration = token.is("DECLARE");
        } else if follows(". @") {
            // A column or a variable.
        } else if follows("END") && token.is(BLOCKS) {
            // Only this `END` follows a condition, and not a semicolon.
            self.open = self.open.saturating_sub(token.is("REPEAT").into());
        } else if token.is("END") && self.case_expressions > 0 {
            self.case_expressions -= 1;
        } else if token.is("END") && follows("; BEGIN ATOMIC") {
            self.open = self.open.saturating_sub(1);
        } else if (token.is("BEGIN") && (starts_statement || self.open == 0 || self.in_declaration))
            || (token.is(BLOCKS) && starts_statement)
        {
            self.open += 1;
        } else if token.is("CASE") {
            self.case_expressions += 1;
        }
    }
}
