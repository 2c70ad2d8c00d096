//! The run state machine and what drives it.
