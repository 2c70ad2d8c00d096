//! Splits code into pieces to colour. It only has to look right; the server is what reads SQL and templates.

use jobgrid_model::jobs::FieldKind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// Prose that may hold templates.
    Text,
    /// Code, such as an address, that may hold templates.
    Template,
    /// Code that is taken as it is written.
    Verbatim,
    Sql,
    Shell,
    /// A condition, written without braces.
    Expression,
}

const SQL_KEYWORDS: &str = "all alter and as asc begin between by case cast commit create cross delete desc distinct \
    drop else end except exists from full group having if in index inner insert intersect into is join left like limit \
    not null offset on or order outer over partition recursive replace returning right select set table then union \
    update using values view when where with";

impl Language {
    pub fn of(kind: FieldKind) -> Self {
        match kind {
            FieldKind::Sql => Self::Sql,
            FieldKind::Command => Self::Shell,
            FieldKind::Line | FieldKind::Json => Self::Template,
            FieldKind::Code => Self::Verbatim,
            FieldKind::Expression => Self::Expression,
            _ => Self::Text,
        }
    }

    /// How a value such as `params.top` is written in this language.
    pub(super) fn reference(self, value: &str) -> String {
        match self {
            Self::Text | Self::Template | Self::Sql => format!("{{{{ {value} }}}}"),
            Self::Shell => format!("\"${value}\""),
            Self::Expression | Self::Verbatim => value.to_owned(),
        }
    }

    /// All of `code`, in pieces with their CSS classes.
    pub(super) fn pieces(self, code: &str) -> Vec<(&'static str, String)> {
        let mut pieces: Vec<(&str, String)> = Vec::new();
        let mut rest = code;
        while let Some(first) = rest.chars().next() {
            let (class, length) = self.piece(rest, first);
            let (piece, after) = rest.split_at(length);
            match pieces.last_mut() {
                Some((last, text)) if *last == class => text.push_str(piece),
                _ => pieces.push((class, piece.to_owned())),
            }
            rest = after;
        }
        pieces
    }

    fn piece(self, code: &str, first: char) -> (&'static str, usize) {
        let through = |end: &str| code[1..].find(end).map_or(code.len(), |at| 1 + at + end.len());
        let word = |text: &str| text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
        match (self, first) {
            (Self::Text | Self::Template | Self::Sql, '{') if code.starts_with("{{") => ("value", through("}}")),
            (Self::Sql, '-') if code.starts_with("--") => ("comment", through("\n")),
            (Self::Sql, '/') if code.starts_with("/*") => ("comment", through("*/")),
            (Self::Shell, '#') if code.starts_with("# ") => ("comment", through("\n")),
            (Self::Shell, '$') => ("value", 1 + word(&code[1..])),
            (Self::Sql | Self::Expression, '\'') => ("string", through("'")),
            _ => {
                let length = word(code).max(first.len_utf8());
                let is_keyword =
                    || SQL_KEYWORDS.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(&code[..length]));
                (if self == Self::Sql && length > 1 && is_keyword() { "keyword" } else { "" }, length)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sql_is_split_without_losing_a_character() {
        let code = "select é, 'from' -- as\nLIMIT {{ params.n }} 'open";
        let pieces = Language::Sql.pieces(code);
        assert_eq!(pieces.iter().map(|(_, text)| text.as_str()).collect::<String>(), code);
        let classes: Vec<_> = pieces.iter().map(|(class, _)| *class).filter(|class| !class.is_empty()).collect();
        assert_eq!(classes, ["keyword", "string", "comment", "keyword", "value", "string"]);
    }
}
