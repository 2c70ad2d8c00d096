//! Finds the values that an expression reads, such as `steps.load-data.outputs.rows[0]`.

use serde_json::Value;

use super::ROOTS;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    pub root: &'static str,
    pub segments: Vec<Segment>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    Key(String),
    Index(usize),
}

impl Path {
    /// The segment at `depth`, if it is a name.
    pub fn key(&self, depth: usize) -> Option<&str> {
        match self.segments.get(depth)? {
            Segment::Key(key) => Some(key),
            Segment::Index(_) => None,
        }
    }

    pub(super) fn find<'a>(&self, scope: &'a Value) -> Option<&'a Value> {
        self.segments.iter().try_fold(scope.get(self.root)?, |value, segment| match segment {
            Segment::Key(key) => value.get(key),
            Segment::Index(index) => value.get(index),
        })
    }
}

pub(super) struct Scanned {
    pub paths: Vec<Path>,
    /// The expression with its paths in brackets, since Jinja would read a step ID's `-` as a minus.
    pub for_jinja: String,
    has_more_than_paths: bool,
}

impl Scanned {
    pub fn as_bare_path(&self) -> Option<&Path> {
        self.paths.first().filter(|_| self.paths.len() == 1 && !self.has_more_than_paths)
    }
}

pub(super) fn scan(expression: &str) -> Scanned {
    let mut scanned = Scanned { paths: Vec::new(), for_jinja: String::new(), has_more_than_paths: false };
    let mut rest = expression.trim();
    while let Some(next) = rest.chars().next() {
        let word = leading(rest, is_word);
        match ROOTS.into_iter().find(|&root| root == word && !scanned.for_jinja.ends_with('.')) {
            Some(root) => {
                let mut path = Path { root, segments: Vec::new() };
                scanned.for_jinja.push_str(root);
                rest = &rest[root.len()..];
                while let Some((segment, after)) = segment(rest, root == "steps" && path.segments.is_empty()) {
                    scanned.for_jinja += &match &segment {
                        Segment::Key(key) => format!("[{}]", Value::from(key.as_str())),
                        Segment::Index(index) => format!("[{index}]"),
                    };
                    path.segments.push(segment);
                    rest = after;
                }
                scanned.paths.push(path);
            }
            None => {
                let (token, after) = rest.split_at(string_length(rest).unwrap_or(word.len().max(next.len_utf8())));
                scanned.for_jinja.push_str(token);
                scanned.has_more_than_paths = true;
                rest = after;
            }
        }
    }
    scanned
}

/// Reads `.name`, `.0`, `[0]` or `["name"]`.
fn segment(text: &str, is_step_id: bool) -> Option<(Segment, &str)> {
    if let Some(rest) = text.strip_prefix('.') {
        let name = leading(rest, |c| is_word(c) || (is_step_id && c == '-'));
        let index = name.parse().ok().filter(|_| !is_step_id);
        let segment = index.map_or_else(|| Segment::Key(name.to_owned()), Segment::Index);
        return (!name.is_empty()).then(|| (segment, &rest[name.len()..]));
    }
    let rest = text.strip_prefix('[')?.trim_start();
    let (segment, length) = match string_length(rest) {
        Some(length) if rest[..length].contains('\\') => return None,
        Some(length) => (Segment::Key(rest[1..length - 1].to_owned()), length),
        None => {
            let digits = leading(rest, |c| c.is_ascii_digit());
            (Segment::Index(digits.parse().ok()?), digits.len())
        }
    };
    Some((segment, rest[length..].trim_start().strip_prefix(']')?))
}

/// The length of the string literal that `text` starts with.
pub(super) fn string_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate();
    let (_, quote) = bytes.next().filter(|(_, byte)| matches!(byte, b'"' | b'\''))?;
    loop {
        match bytes.next()? {
            (_, b'\\') => drop(bytes.next()),
            (offset, byte) if byte == quote => return Some(offset + 1),
            _ => {}
        }
    }
}

fn leading(text: &str, keep: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !keep(c)).unwrap_or(text.len())]
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
