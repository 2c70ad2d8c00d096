//! What could stand at the caret.

use super::{known_tables::Schema, sql_names};
use crate::components::{Choice, Language};

pub(super) const MOST_OFFERS: usize = 50;

#[derive(Clone, PartialEq)]
pub(super) struct Offer {
    pub choice: Choice,
    /// What it puts in place of the word.
    pub text: String,
}

/// The half-typed word that ends at the caret, and what may replace it, best first.
pub(super) struct Completion<'a> {
    pub word: &'a str,
    pub offers: Vec<Offer>,
}

pub(super) struct Request<'a> {
    pub language: Language,
    pub before: &'a str,
    pub after: &'a str,
    /// Asked for with a key, and not just on the way.
    pub is_asked: bool,
    pub values: &'a dyn Fn() -> Vec<Choice>,
    pub schema: Option<&'a Schema>,
}

pub(super) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(super) fn last_word(text: &str, belongs: fn(char) -> bool) -> &str {
    &text[text.trim_end_matches(belongs).len()..]
}

impl<'a> Request<'a> {
    pub fn complete(&self) -> Completion<'a> {
        let in_template = self.before.rfind("{{") > self.before.rfind("}}");
        let (word, offers) = match self.language {
            Language::Shell => self.variables(),
            Language::Expression => self.values("", ""),
            Language::Text | Language::Template | Language::Sql if in_template => {
                let is_closed = self.after.split("{{").next().is_some_and(|rest| rest.contains("}}"));
                let is_tight = self.before.trim_end_matches(is_path).ends_with("{{");
                self.values(if is_tight { " " } else { "" }, if is_closed { "" } else { " }}" })
            }
            Language::Sql => sql_names::complete(self),
            Language::Text | Language::Template if self.is_asked => self.values("{{ ", " }}"),
            _ => ("", Vec::new()),
        };
        let mut offers = best_first(offers, word.rsplit(['"', '`']).next().unwrap_or(word));
        // Enter after a finished word starts a new line, and doesn't pick a longer one.
        if !self.is_asked && offers.iter().any(|offer| offer.choice.name.eq_ignore_ascii_case(word)) {
            offers.clear();
        }
        Completion { word, offers }
    }

    fn values(&self, opening: &str, closing: &str) -> (&'a str, Vec<Offer>) {
        let word = last_word(self.before, is_path);
        let lead = &self.before[..self.before.len() - word.len()];
        let expression = lead.rsplit("{{").next().unwrap_or(lead);
        let in_quotes = ['\'', '"'].iter().any(|&quote| expression.matches(quote).count() % 2 == 1);
        let is_operator = ["and", "or", "not", "in", "is", "if", "else"].contains(&word);
        let has_begun = word.starts_with(char::is_alphabetic) || word.is_empty() && lead.trim_end().ends_with("{{");
        let is_wanted = self.is_asked || has_begun && !in_quotes && !is_operator && !lead.trim_end().ends_with('|');
        (word, self.offer_values(is_wanted, opening, closing))
    }

    fn variables(&self) -> (&'a str, Vec<Offer>) {
        let word = last_word(self.before, is_word);
        let lead = &self.before[..self.before.len() - word.len()];
        let offers = if lead.ends_with("${") {
            self.offer_values(true, "", if self.after.starts_with('}') { "" } else { "}" })
        } else if lead.ends_with('$') {
            self.offer_values(true, "", "")
        } else {
            self.offer_values(self.is_asked, "\"$", "\"")
        };
        (word, offers)
    }

    fn offer_values(&self, is_wanted: bool, opening: &str, closing: &str) -> Vec<Offer> {
        let values = if is_wanted { (self.values)() } else { Vec::new() };
        values.into_iter().map(|choice| Offer { text: format!("{opening}{}{closing}", choice.name), choice }).collect()
    }
}

fn is_path(c: char) -> bool {
    is_word(c) || matches!(c, '.' | '-' | '[' | ']')
}

/// Those that start with the word, then those with a later part that does.
fn best_first(offers: Vec<Offer>, word: &str) -> Vec<Offer> {
    let word = word.to_lowercase();
    let (mut first, mut second) = (Vec::<Offer>::new(), Vec::<Offer>::new());
    for offer in offers {
        let name = offer.choice.name.to_lowercase();
        let rank = if name.starts_with(&word) {
            &mut first
        } else if name.match_indices(['.', '_', ' ']).any(|(at, _)| name[at + 1..].starts_with(&word)) {
            &mut second
        } else {
            continue;
        };
        if rank.len() < MOST_OFFERS && rank.iter().all(|other| other.text != offer.text) {
            rank.push(offer);
        }
    }
    first.into_iter().chain(second).take(MOST_OFFERS).collect()
}

#[cfg(test)]
mod tests {
    use jobgrid_model::api::ConnectionKind;

    use super::{super::known_tables::Table, *};

    /// `¦` is the caret.
    fn offers(language: Language, code: &str) -> Vec<String> {
        let choices = |names: &[&str]| names.iter().map(|&name| Choice::new(name, "")).collect::<Vec<_>>();
        let table = |name: &str, columns: &[&str]| Table { choice: Choice::new(name, ""), columns: choices(columns) };
        let tables = vec![
            table("orders", &["id", "total", "order", "ordered_on"]),
            table("orders_old", &["id"]),
            table("crm.People", &["id", "Full name"]),
        ];
        let schema = Schema { kind: ConnectionKind::Postgres, tables };
        let values = || match language {
            Language::Shell => choices(&["top", "REGION"]),
            _ => choices(&["params.top", "steps.load-data.status", "run.id"]),
        };
        let (before, after) = code.split_once('¦').expect("there is a caret");
        let request = Request { language, before, after, is_asked: false, values: &values, schema: Some(&schema) };
        let Completion { word, offers } = request.complete();
        offers.iter().map(|offer| format!("{}{}{after}", &before[..before.len() - word.len()], offer.text)).collect()
    }

    #[test]
    fn values_are_completed_and_closed() {
        assert_eq!(offers(Language::Text, "é {{to¦"), ["é {{ params.top }}"]);
        assert_eq!(offers(Language::Sql, "LIMIT {{ steps.load-d¦ }}"), ["LIMIT {{ steps.load-data.status }}"]);
        assert_eq!(offers(Language::Expression, "1 < r¦"), ["1 < run.id"]);
        assert_eq!(offers(Language::Shell, "echo ${re¦"), ["echo ${REGION}"]);
        assert_eq!(offers(Language::Shell, "echo $¦").len(), 2);
    }

    #[test]
    fn sql_gets_tables_and_their_columns_through_aliases() {
        let sql = |code| offers(Language::Sql, code);
        assert_eq!(sql("SELECT 1 FROM orde¦"), ["SELECT 1 FROM orders", "SELECT 1 FROM orders_old"]);
        assert_eq!(sql("FROM orders o, peo¦"), [r#"FROM orders o, crm."People""#]);
        assert_eq!(sql("FROM crm.¦"), [r#"FROM crm."People""#]);
        assert_eq!(sql(r#"SELECT p.f¦ FROM crm."People" AS p"#), [r#"SELECT p."Full name" FROM crm."People" AS p"#]);
        assert_eq!(
            sql("SELECT o.¦ FROM orders_old o; FROM orders o"),
            ["SELECT o.id FROM orders_old o; FROM orders o"]
        );
        assert_eq!(sql("FROM orders WHERE ord¦"), [r#"FROM orders WHERE "order""#, "FROM orders WHERE ordered_on"]);
    }

    #[test]
    fn nothing_is_offered_where_enter_should_start_a_line() {
        let sql = [
            "FROM orders¦",
            "FROM orders o¦",
            "FROM orders ORDER¦",
            "SELECT 'tot¦",
            "-- tot¦",
            "1 AS tot¦",
            "LIMIT 1.¦",
        ];
        for code in sql {
            assert_eq!(offers(Language::Sql, code), [""; 0], "{code}");
        }
        for (language, code) in [(Language::Text, "{{ run.id }} to¦"), (Language::Shell, "to¦")] {
            assert_eq!(offers(language, code), [""; 0], "{code}");
        }
    }

    #[test]
    fn fuzz_an_offer_keeps_what_follows_the_caret() {
        let samples = [r#"SELECT o.t, {{ par }} FROM crm."People" AS p JOIN orders o; echo ${re} $t"#];
        for code in jobgrid_testing::mutants(&samples, "{{ }} ` , ; $ FROM\t", 10) {
            for (before, after) in code.char_indices().take(100).map(|(at, _)| code.split_at(at)) {
                for language in [Language::Sql, Language::Shell, Language::Expression] {
                    assert!(offers(language, &format!("{before}¦{after}")).iter().all(|code| code.ends_with(after)));
                }
            }
        }
    }
}
