//! The start of a list that may be too long for a step's outputs.

use serde::Serialize;
use serde_json::Value;

use crate::Mask;

pub(crate) struct ListPreview<'a> {
    mask: &'a Mask,
    items: Vec<Value>,
    most_items: usize,
    free_bytes: usize,
    /// How many items were offered, kept or not.
    pub count: usize,
}

impl<'a> ListPreview<'a> {
    pub fn new(most_items: usize, most_bytes: usize, mask: &'a Mask) -> Self {
        Self { mask, items: Vec::new(), most_items, free_bytes: most_bytes, count: 0 }
    }

    pub fn push(&mut self, item: impl Serialize) {
        let is_next = self.is_whole() && self.items.len() < self.most_items;
        self.count += 1;
        if is_next && let Ok(item) = serde_json::to_value(item) {
            // The limit applies after masking, which can lengthen an item.
            let bytes = self.mask.json(item.clone()).to_string().len() + ",".len();
            if let Some(free_bytes) = self.free_bytes.checked_sub(bytes) {
                self.free_bytes = free_bytes;
                self.items.push(item);
            }
        }
    }

    pub fn kept(&self) -> usize {
        self.items.len()
    }

    pub fn is_whole(&self) -> bool {
        self.kept() == self.count
    }
}

impl From<ListPreview<'_>> for Value {
    fn from(preview: ListPreview<'_>) -> Self {
        preview.items.into()
    }
}
