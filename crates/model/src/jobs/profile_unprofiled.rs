pub use super::profile::Settings;
use super::{About, profile};

pub const ABOUT: About = About {
    label: "Profile Unprofiled",
    summary: "Profiles the tables that have never been profiled, or whose columns have changed since.",
    ..profile::ABOUT
};
