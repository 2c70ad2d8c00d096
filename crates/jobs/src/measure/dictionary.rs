//! Counts keys without an allocation for each.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::{HashTable, hash_table::Entry};

/// Holds less than 4 GB of keys.
#[derive(Default)]
pub(crate) struct Dictionary {
    /// Each key's hash and number. With the hash at hand, the table grows without reading the keys.
    table: HashTable<(u32, u32)>,
    /// The keys end to end, and where each one ends.
    keys: Vec<u8>,
    ends: Vec<u32>,
    counts: Vec<u64>,
    hasher: RandomState,
}

impl Dictionary {
    /// Gives whether the key is new.
    #[inline]
    pub fn add(&mut self, key: &[u8]) -> bool {
        let Self { table, keys, ends, counts, hasher } = self;
        let hash = hasher.hash_one(key) as u32;
        let is_same = |&(other, number): &(u32, u32)| other == hash && are_same(nth(keys, ends, number as usize), key);
        match table.entry(widen(hash), is_same, |&(hash, _)| widen(hash)) {
            Entry::Occupied(known) => {
                counts[known.get().1 as usize] += 1;
                false
            }
            Entry::Vacant(place) => {
                place.insert((hash, ends.len() as u32));
                keys.extend_from_slice(key);
                ends.push(keys.len() as u32);
                counts.push(1);
                true
            }
        }
    }

    pub fn contains(&self, key: &[u8]) -> bool {
        let hash = self.hasher.hash_one(key) as u32;
        let is_same =
            |&(other, at): &(u32, u32)| other == hash && are_same(nth(&self.keys, &self.ends, at as usize), key);
        self.table.find(widen(hash), is_same).is_some()
    }

    pub fn entries(&self) -> impl ExactSizeIterator<Item = (&[u8], u64)> + Clone {
        self.counts.iter().enumerate().map(|(number, &count)| (nth(&self.keys, &self.ends, number), count))
    }

    pub fn bytes(&self) -> usize {
        self.table.allocation_size() + self.keys.len() + size_of_val(&self.ends[..]) + size_of_val(&self.counts[..])
    }
}

#[inline]
fn nth<'a>(keys: &'a [u8], ends: &[u32], number: usize) -> &'a [u8] {
    &keys[number.checked_sub(1).map_or(0, |previous| ends[previous]) as usize..ends[number] as usize]
}

/// Most keys that repeat are short, and their two ends are compared in less time than it takes to call `memcmp`.
#[inline(always)]
fn are_same(left: &[u8], right: &[u8]) -> bool {
    fn have_same_ends<const N: usize>(left: &[u8], right: &[u8]) -> bool {
        left.first_chunk::<N>() == right.first_chunk() && left.last_chunk::<N>() == right.last_chunk()
    }
    left.len() == right.len()
        && match left.len() {
            2..4 => have_same_ends::<2>(left, right),
            4..8 => have_same_ends::<4>(left, right),
            8..=16 => have_same_ends::<8>(left, right),
            _ => left == right,
        }
}

/// The table reads both ends of a hash.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
