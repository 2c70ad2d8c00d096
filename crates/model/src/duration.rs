use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

const LONGEST: std::time::Duration = std::time::Duration::from_secs(366 * 24 * 3600);

/// A length of time as people write it: `90s`, `1h 30m` or `1 hour`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(try_from = "String", into = "String")]
pub struct Duration(pub std::time::Duration);

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(self.0).fmt(f)
    }
}

impl FromStr for Duration {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // In lower case, `30M` is the minutes that people mean, and not humantime's months.
        match humantime::parse_duration(&text.to_lowercase()) {
            Ok(duration) if duration <= LONGEST => Ok(Self(duration)),
            Ok(_) => Err(format!("`{text}` is longer than the limit of one year")),
            Err(_) => Err(format!("`{text}` is not a duration; write it like 90s, 30m, 1h 30m or 1 hour")),
        }
    }
}

impl TryFrom<String> for Duration {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Duration> for String {
    fn from(duration: Duration) -> Self {
        duration.to_string()
    }
}
