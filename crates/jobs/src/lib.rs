//! The job types, and the adapters for users' databases.
