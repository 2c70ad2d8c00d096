//! A stretch of a file's records, split into fields that are still text. Every format is read into these.

use std::ops::Range;

/// A piece of this size stays in the processor's cache while it is split and read.
pub(super) const PIECE_BYTES: usize = 256 << 10;
/// As many as a spreadsheet has.
pub(super) const MOST_COLUMNS: usize = 16_384;

/// What the file itself says about a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(super) enum Mark {
    Null,
    /// It is whatever it looks like.
    Bare,
    /// The same, in quotes.
    Quoted,
    /// Text, whatever it looks like.
    Text,
    /// Text or, since JSON has no other way to write one, a date.
    JsonText,
    /// A number whose point is a decimal point.
    Number,
    /// A JSON list or object.
    Nested,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Field {
    start: u32,
    end: u32,
    pub mark: Mark,
}

impl Field {
    pub const NULL: Self = Self { start: 0, end: 0, mark: Mark::Null };

    #[inline(always)]
    pub fn new(range: Range<usize>, mark: Mark) -> Self {
        Self { start: range.start as u32, end: range.end as u32, mark }
    }

    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Record {
    first: u32,
    width: u32,
    /// From one. In JSON, the record's number.
    pub line: u64,
}

#[derive(Debug, Default)]
pub(super) struct Grid {
    pub text: String,
    pub fields: Vec<Field>,
    pub records: Vec<Record>,
    /// What is wrong with it. The records still show the file's layout.
    pub flaw: Option<String>,
}

impl Grid {
    /// Keeps `text` for a field.
    pub fn keep(&mut self, text: &str, mark: Mark) -> Field {
        self.text.push_str(text);
        Field::new(self.text.len() - text.len()..self.text.len(), mark)
    }

    /// Sets a field of the record that is being built.
    pub fn set(&mut self, column: usize, text: &str, mark: Mark) {
        let at = self.next_first() + column;
        self.fields.resize(self.fields.len().max(at + 1), Field::NULL);
        self.fields[at] = self.keep(text, mark);
    }

    #[inline]
    pub fn end_record(&mut self, line: u64) {
        let first = self.next_first();
        self.records.push(Record { first: first as u32, width: (self.fields.len() - first) as u32, line });
    }

    /// As [`Self::end_record`], but an empty row is left out. A null that is spelt out isn't empty.
    #[inline(never)]
    pub fn end_row(&mut self, line: u64) {
        let first = self.next_first();
        if self.fields[first..].iter().all(|field| field.mark != Mark::Text && field.range().is_empty()) {
            self.fields.truncate(first);
        } else {
            self.end_record(line);
        }
    }

    #[inline]
    fn next_first(&self) -> usize {
        self.records.last().map_or(0, |last| (last.first + last.width) as usize)
    }

    pub fn is_full(&self) -> bool {
        self.text.len() + self.fields.len() * size_of::<Field>() + self.records.len() >= PIECE_BYTES
    }

    #[inline(always)]
    pub fn fields_of(&self, record: &Record) -> &[Field] {
        &self.fields[record.first as usize..][..record.width as usize]
    }

    /// A record that ends early is null from there on.
    #[inline(always)]
    pub fn field(&self, record: &Record, column: usize) -> Field {
        if column < record.width as usize { self.fields[record.first as usize + column] } else { Field::NULL }
    }

    #[inline(always)]
    pub fn text_of(&self, field: Field) -> &str {
        &self.text[field.range()]
    }

    /// Quicker than its text, whose ends are checked to lie between characters.
    #[inline(always)]
    pub fn bytes_of(&self, field: Field) -> &[u8] {
        &self.text.as_bytes()[field.range()]
    }

    /// The eight bytes from a field's start, which may go beyond its end.
    #[inline(always)]
    pub fn word_at(&self, field: Field) -> Option<u64> {
        Some(u64::from_le_bytes(*self.text.as_bytes().get(field.range().start..)?.first_chunk()?))
    }

    /// The fields that hold something, with their columns.
    pub fn filled(&self, record: &Record) -> impl DoubleEndedIterator<Item = (usize, Field)> + use<'_> {
        let fields = self.fields_of(record).iter().copied().enumerate();
        fields.filter(|(_, field)| field.mark != Mark::Null && !field.range().is_empty())
    }
}
