//! An estimate of how many distinct values there are: HyperLogLog, with a standard error of 0.8%.

use std::hash::{BuildHasher, Hash};

const INDEX_BITS: u32 = 14;
const REGISTERS: usize = 1 << INDEX_BITS;

pub(super) struct Distinct(Vec<u8>);

impl Distinct {
    pub fn new() -> Self {
        Self(vec![0; REGISTERS])
    }

    pub fn add(&mut self, value: impl Hash) {
        // With a fixed seed, the same values always give the same estimate.
        let hash = foldhash::quality::FixedState::default().hash_one(value);
        let register = &mut self.0[hash as usize % REGISTERS];
        *register = (*register).max((hash | (REGISTERS as u64 - 1)).leading_zeros() as u8 + 1);
    }

    pub fn estimate(&self) -> u64 {
        let (all, empty) = (REGISTERS as f64, self.0.iter().filter(|&&register| register == 0).count() as f64);
        let harmonic = 0.7213 * all * all / self.0.iter().map(|&register| 0.5_f64.powi(register.into())).sum::<f64>();
        // While many registers are empty, their number says more.
        (if harmonic < 3.0 * all && empty > 0.0 { all * (all / empty).ln() } else { harmonic }).round() as u64
    }
}
