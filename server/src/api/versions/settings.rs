//! Settings as people read them, and how they differ line by line.

use std::{
    collections::{HashMap, HashSet},
    time::{Duration, Instant},
};

use jobgrid_engine::DataFolder;
use jobgrid_model::{
    Pins, Step, Values, Workflow,
    api::{ComparedLine, ComparedSetting, LineMark},
    jobs::{Field, FieldKind},
    schedule::words,
    wording::counted,
};
use serde_json::Value;
use similar::{Algorithm, DiffTag};

/// The unchanged lines that are shown on each side of a change.
const CONTEXT_LINES: usize = 5;
/// After this, lines are no longer matched up as closely as they could be. No change is left out.
const PATIENCE: Duration = Duration::from_secs(1);
const BUNDLE_FILES: usize = 20;

/// The keys whose labels are not just their words.
const LABELS: [(&str, &str); 8] = [
    ("needs", "Waits for"),
    ("when", "Runs on"),
    ("if", "Only if"),
    ("params", "Parameters"),
    ("env", "Environment"),
    ("sla", "SLA"),
    ("max_parallel", "Steps at once"),
    ("notify", "Notify of"),
];

pub(super) struct Setting {
    /// Unique among its neighbours, unlike the label.
    key: String,
    label: String,
    kind: FieldKind,
    value: Value,
}

impl Setting {
    fn new(label: impl Into<String>, kind: FieldKind, value: impl Into<Value>) -> Self {
        let label = label.into();
        Self { key: label.clone(), label, kind, value: value.into() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Pinned<'a> {
    query: Option<&'a str>,
    pub bundle: Option<&'a str>,
}

pub(super) fn pinned<'a>(step: &Step, pins: &'a Pins) -> Pinned<'a> {
    let name = |key| step.with.get(key).map(jobgrid_model::template::to_text);
    Pinned {
        query: name(Pins::QUERY_KEY).and_then(|name| pins.queries.get(&name)).map(String::as_str),
        bundle: name(Pins::BUNDLE_KEY).and_then(|name| pins.bundles.get(&name)).map(String::as_str),
    }
}

pub(super) fn of_workflow(workflow: &Workflow) -> Vec<Setting> {
    let mut settings = own_keys(&Workflow { steps: Vec::new(), ..workflow.clone() }, &["steps"]);
    let shown = settings.iter_mut().find(|setting| setting.key == "Schedule");
    if let Some((shown, schedule)) = shown.zip(workflow.schedule.as_ref()) {
        shown.value = format!("{}\n{}", words::describe(&schedule.cron), text(&shown.value)).into();
    }
    settings
}

pub(super) fn of_step(step: &Step, pins: &Pins) -> Vec<Setting> {
    let mut settings = own_keys(step, &["id", "type", "cell", "with"]);
    add_fields(&mut settings, &step.with, step.job_type.fields(), ("with", ""));
    let Pinned { query, bundle } = pinned(step, pins);
    settings.extend(query.map(|text| Setting::new("Text of the saved query", FieldKind::Sql, text)));
    settings.extend(bundle.map(|hash| Setting::new("Hash of the bundle", FieldKind::Code, hash)));
    settings
}

/// Goes by what the file would hold, so that no key, present or future, escapes a review.
fn own_keys(item: &impl serde::Serialize, but: &[&str]) -> Vec<Setting> {
    let Ok(Value::Object(keys)) = serde_json::to_value(item) else { return Vec::new() };
    let setting = |(key, value): (String, Value)| {
        let label = LABELS.iter().find(|(known, _)| *known == key).map(|(_, label)| (*label).to_owned());
        let label = label.unwrap_or_else(|| key[..1].to_uppercase() + &key[1..].replace('_', " "));
        Setting::new(label, if key == "if" { FieldKind::Expression } else { FieldKind::Text }, value)
    };
    keys.into_iter().filter(|(key, _)| !but.contains(&key.as_str())).map(setting).collect()
}

/// `within` is the key and the label of the group that the values are in.
fn add_fields(settings: &mut Vec<Setting>, values: &Values, fields: &[Field], within: (&str, &str)) {
    for (name, value) in values {
        let field = fields.iter().find(|field| field.name == *name);
        let (key, label) =
            (format!("{}.{name:?}", within.0), within.1.to_owned() + field.map_or(name, |field| &field.label));
        match (field, value) {
            (Some(field), Value::Object(inner)) if field.kind == FieldKind::Group && !inner.is_empty() => {
                add_fields(settings, inner, &field.fields, (&key, &format!("{label} › ")));
            }
            _ => {
                let kind = field.map_or(FieldKind::Text, |field| field.kind);
                settings.push(Setting { key, label, kind, value: value.clone() });
            }
        }
    }
}

/// Named values, such as parameters: those that differ.
pub fn compare_values(before: Values, after: Values) -> Vec<ComparedSetting> {
    let settings =
        |values: Values| values.into_iter().map(|(name, it)| Setting::new(name, FieldKind::Value, it)).collect();
    Comparer::new(false).settings(settings(before), settings(after))
}

pub(super) struct Comparer {
    keeps_same: bool,
    deadline: Instant,
    /// The hashes of the bundles whose files are listed under some step.
    listed_bundles: HashSet<(String, String)>,
}

impl Comparer {
    pub fn new(keeps_same: bool) -> Self {
        Self { keeps_same, deadline: Instant::now() + PATIENCE, listed_bundles: HashSet::new() }
    }

    pub fn settings(&self, before: Vec<Setting>, after: Vec<Setting>) -> Vec<ComparedSetting> {
        let old: HashMap<&str, &Value> = before.iter().map(|it| (&*it.key, &it.value)).collect();
        let kept: HashSet<&str> = after.iter().map(|setting| &*setting.key).collect();
        let present = after.iter().map(|new| self.setting(new, old.get(&*new.key).copied(), Some(&new.value)));
        let gone =
            before.iter().filter(|old| !kept.contains(&*old.key)).map(|old| self.setting(old, Some(&old.value), None));
        present.chain(gone).filter(|setting| self.keeps_same || setting.text.is_none()).collect()
    }

    pub fn renamed(&self, before: &str, after: &str) -> ComparedSetting {
        self.changed("ID".into(), FieldKind::Text, [Some(before.into()), Some(after.into())])
    }

    pub fn bundle_files(&mut self, folder: &DataFolder, before: &str, after: &str) -> Vec<ComparedSetting> {
        if before == after || !self.listed_bundles.insert((before.into(), after.into())) {
            return Vec::new();
        }
        let note = |text| ComparedSetting {
            label: "Files of the bundle".into(),
            kind: FieldKind::Text,
            text: None,
            lines: vec![ComparedLine { mark: LineMark::Gap, text }],
        };
        let mut files =
            match jobgrid_jobs::changed_bundle_files([&folder.bundle(before), &folder.bundle(after)], BUNDLE_FILES) {
                Ok(files) => files,
                Err(reason) => return vec![note(format!("They can't be compared: {reason}"))],
            };
        let more = files.len().saturating_sub(BUNDLE_FILES);
        files.truncate(BUNDLE_FILES);
        let file = |(path, texts)| self.changed(format!("File {path}"), FieldKind::Code, texts);
        files.into_iter().map(file).chain((more > 0).then(|| note(format!("{more} more differ")))).collect()
    }

    fn setting(&self, setting: &Setting, before: Option<&Value>, after: Option<&Value>) -> ComparedSetting {
        let (label, kind) = (setting.label.clone(), setting.kind);
        if before == after {
            return ComparedSetting { label, kind, text: Some(text(&setting.value)), lines: Vec::new() };
        }
        let texts = [before, after].map(|value| value.map(text));
        // Such as the number 1 and the text "1".
        let look_alike = texts[0] == texts[1];
        self.changed(label, kind, if look_alike { [before, after].map(|it| it.map(Value::to_string)) } else { texts })
    }

    fn changed(&self, label: String, kind: FieldKind, texts: [Option<String>; 2]) -> ComparedSetting {
        // A last line break counts only where it is the whole difference.
        let trimmed = texts.each_ref().map(|text| text.as_deref().map(|text| text.strip_suffix('\n').unwrap_or(text)));
        let texts = if trimmed[0] == trimmed[1] { texts.each_ref().map(Option::as_deref) } else { trimmed };
        let [old, new] = texts.map(|text| text.into_iter().flat_map(|text| text.split('\n')).collect::<Vec<_>>());
        let marked = |mark, lines: &[&str]| {
            lines.iter().map(|&text| ComparedLine { mark, text: text.into() }).collect::<Vec<_>>()
        };
        let gap = |lines: usize| {
            let text = counted(lines as u64, "unchanged line");
            (lines > 0).then_some(ComparedLine { mark: LineMark::Gap, text })
        };

        let edits = similar::capture_diff_slices_deadline(Algorithm::Patience, &old, &new, Some(self.deadline));
        let (mut lines, mut shown) = (Vec::new(), 0);
        for edit in similar::group_diff_ops(edits, CONTEXT_LINES).into_iter().flatten() {
            let (tag, removed, added) = edit.as_tag_tuple();
            if tag == DiffTag::Equal {
                lines.extend(gap(removed.start.saturating_sub(shown)));
                lines.extend(marked(LineMark::Same, &old[removed.clone()]));
            } else {
                lines.extend(marked(LineMark::Removed, &old[removed.clone()]));
                lines.extend(marked(LineMark::Added, &new[added]));
            }
            shown = shown.max(removed.end);
        }
        lines.extend(gap(old.len().saturating_sub(shown)));
        ComparedSetting { label, kind, text: None, lines }
    }
}

/// A line for each entry of an object, and for each object in a list.
fn text(value: &Value) -> String {
    match value {
        Value::Array(items) if items.iter().any(Value::is_object) => joined(value, "\n"),
        Value::Object(_) => joined(value, "\n"),
        _ => joined(value, ", "),
    }
}

fn joined(value: &Value, between: &str) -> String {
    let inner = |value: &Value| match value {
        Value::Array(_) | Value::Object(_) => format!("({})", joined(value, ", ")),
        _ => joined(value, ", "),
    };
    let parts: Vec<String> = match value {
        Value::Array(items) if between == "\n" => items.iter().map(|item| joined(item, ", ")).collect(),
        Value::Array(items) => items.iter().map(inner).collect(),
        Value::Object(entries) => entries.iter().map(|(name, entry)| format!("{name}: {}", inner(entry))).collect(),
        Value::String(text) => return text.clone(),
        _ => return value.to_string(),
    };
    if parts.is_empty() { "nothing".to_owned() } else { parts.join(between) }
}
