//! The limit on wrong passwords.

use std::{
    collections::VecDeque,
    net::IpAddr,
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

const WINDOW: Duration = Duration::from_secs(5 * 60);
/// Counted for each address, so that a stranger's guesses don't lock the user out.
const FOR_A_NAME_FROM_AN_ADDRESS: usize = 10;
const FOR_A_NAME: usize = 100;
const FROM_AN_ADDRESS: usize = 200;

/// Recent attempts that have not succeeded, oldest first.
#[derive(Default)]
pub struct Attempts(Mutex<VecDeque<Attempt>>);

struct Attempt {
    at: Instant,
    address: IpAddr,
    name: String,
}

impl Attempts {
    /// Counts an attempt before its password is checked, so that many sent at once can't pass the limit together.
    /// The error is how long to wait.
    pub fn begin(&self, address: IpAddr, name: &str, now: Instant) -> Result<(), Duration> {
        let name = key(name);
        let mut recent = self.recent();
        while recent.pop_front_if(|attempt| now >= attempt.at + WINDOW).is_some() {}
        let full_since = |limit: usize, by_address: bool, by_name: bool| {
            let is_alike =
                |other: &&Attempt| (!by_address || other.address == address) && (!by_name || other.name == name);
            recent.iter().rev().filter(is_alike).nth(limit - 1).map(|attempt| attempt.at)
        };
        let full = [
            full_since(FOR_A_NAME_FROM_AN_ADDRESS, true, true),
            full_since(FOR_A_NAME, false, true),
            full_since(FROM_AN_ADDRESS, true, false),
        ];
        if let Some(since) = full.into_iter().flatten().max() {
            return Err(since + WINDOW - now);
        }
        recent.push_back(Attempt { at: now, address, name });
        Ok(())
    }

    pub fn succeeded(&self, address: IpAddr, name: &str) {
        let name = key(name);
        self.recent().retain(|attempt| attempt.address != address || attempt.name != name);
    }

    fn recent(&self) -> MutexGuard<'_, VecDeque<Attempt>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn key(name: &str) -> String {
    super::digest(&name.to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    const HERE: IpAddr = IpAddr::V4(std::net::Ipv4Addr::new(127, 0, 0, 1));
    const THERE: IpAddr = IpAddr::V4(std::net::Ipv4Addr::new(127, 0, 0, 2));

    #[test]
    fn the_eleventh_guess_waits_for_the_first_to_expire() {
        let (attempts, start) = (Attempts::default(), Instant::now());
        let at = |seconds| start + Duration::from_secs(seconds);
        (0..10).for_each(|second| attempts.begin(THERE, "ada", at(second)).unwrap());
        assert_eq!(attempts.begin(THERE, "ADA", at(60)), Err(Duration::from_secs(240)));
        assert_eq!(attempts.begin(HERE, "ada", at(60)), Ok(()));
        assert_eq!(attempts.begin(THERE, "ada", at(300)), Ok(()));
    }

    #[test]
    fn right_passwords_are_not_counted() {
        let (attempts, now) = (Attempts::default(), Instant::now());
        for _ in 0..500 {
            assert_eq!(attempts.begin(HERE, "ada", now), Ok(()));
            attempts.succeeded(HERE, "ada");
        }
    }
}
