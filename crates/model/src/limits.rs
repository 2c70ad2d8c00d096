//! The limits that docs/limits.md states.

pub const STEPS: usize = 5_000;
pub const WORKFLOW_BYTES: usize = 5_000_000;
pub const NESTING: usize = 10;
pub const LOG_BYTES: u64 = 50_000_000;
pub const OUTPUT_BYTES: usize = 1_000_000;
/// The rows that a SQL step keeps in its outputs.
pub const PREVIEW_ROWS: usize = 1_000;
pub const BUNDLE_BYTES: u64 = 200_000_000;
pub const UNPACKED_BUNDLE_BYTES: u64 = 1_000_000_000;
/// The files, folders and links in a code bundle.
pub const BUNDLE_ENTRIES: usize = 100_000;
pub const UPLOAD_BYTES: u64 = 1_000_000_000;
/// How many runs can follow from one another through Rule steps.
pub const CHAIN: u32 = 10;
/// How often a run can lead to a run of its own workflow, and a delivery to one of its own automation.
pub const LOOP_TURNS: usize = 100;
/// Deeper expressions would overflow the stack of the parser.
pub const EXPRESSION_BYTES: usize = 1_000;
/// In a value that an expression makes, counting those inside others.
pub const EXPRESSION_ITEMS: usize = 1_000_000;
/// How deep a parameter or an output may nest lists and objects; JSON's readers stop not far beyond.
pub const VALUE_DEPTH: usize = 100;
/// A workflow's experts, or an alert's recipients.
pub const RECIPIENTS: usize = 1_000;
/// An error can quote a whole value, and errors are shown in tables and notices.
pub const ERROR_CHARS: usize = 2_000;
/// The runs that one Rule step starts.
pub const RULE_STARTS: usize = 10_000;
/// The rows that a Rule with `only_changed` reads.
pub const REMEMBERED_ROWS: usize = 2_000_000;
/// A notice is read in an inbox, and every recipient's list carries it.
pub const ALERT_CHARS: usize = 20_000;
/// The pairs of a user or role and a table in one database.
pub const GRANTS: usize = 1_000_000;
pub const BACKFILL_RUNS: usize = 10_000;
/// A comment on a task.
pub const COMMENT_CHARS: usize = 2_000;
/// The body of a request to a workflow's webhook.
pub const WEBHOOK_BYTES: usize = 1_000_000;
pub const RETRIES: u32 = 100;
pub const RESTARTS: u32 = 100;
/// Rows, and columns, of the grid.
pub const GRID_SIDE: u32 = 10_000;
pub const NAME_CHARS: usize = 200;
pub const PAGE_ITEMS: u32 = 1_000;

pub fn is_too_deep(value: &serde_json::Value) -> bool {
    fn passes(value: &serde_json::Value, depth: usize) -> bool {
        let mut inside =
            value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|map| map.values()));
        inside.any(|inner| depth == 0 || passes(inner, depth - 1))
    }
    passes(value, VALUE_DEPTH)
}

/// Mask `text` first: half a secret is no longer recognised.
pub fn shorten(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
