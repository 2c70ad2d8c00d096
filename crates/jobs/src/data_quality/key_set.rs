//! Keys in memory. Most are IDs, which lie close together, so a whole number takes one bit.

use foldhash::HashMap;

use crate::measure::Dictionary;

/// As many as always fit in 64 bits.
const MOST_DIGITS: usize = 18;

#[derive(Default)]
pub(super) struct KeySet {
    /// The bits of 64 numbers in a row.
    numbers: HashMap<Block, u64>,
    others: Dictionary,
}

/// A key's first and last byte, and its number without the last six bits.
type Block = ([u8; 2], u64);

impl KeySet {
    /// Gives whether the key is new.
    #[inline]
    pub fn add(&mut self, key: &[u8]) -> bool {
        let Some((block, bit)) = as_bit(key) else { return self.others.add(key) };
        let bits = self.numbers.entry(block).or_default();
        std::mem::replace(bits, *bits | bit) & bit == 0
    }

    #[inline]
    pub fn contains(&self, key: &[u8]) -> bool {
        match as_bit(key) {
            Some((block, bit)) => self.numbers.get(&block).is_some_and(|bits| bits & bit != 0),
            None => self.others.contains(key),
        }
    }

    pub fn bytes(&self) -> usize {
        self.numbers.capacity() * size_of::<(Block, u64)>() + self.others.bytes()
    }
}

/// For a key that has only digits between its ends. Leading zeros make another key of the same number.
#[inline]
fn as_bit(key: &[u8]) -> Option<(Block, u64)> {
    let [first, digits @ .., last] = key else { return None };
    if matches!(digits, [] | [b'0', _, ..]) || digits.len() > MOST_DIGITS {
        return None;
    }
    let append = |number: u64, digit: &u8| digit.is_ascii_digit().then(|| number * 10 + u64::from(digit - b'0'));
    let number = digits.iter().try_fold(0, append)?;
    Some((([*first, *last], number / 64), 1 << (number % 64)))
}
