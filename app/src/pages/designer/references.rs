//! Follows a renamed step into the other steps' needs, conditions and templates.

use jobgrid_model::{JobType, Step};
use serde_json::Value;

pub fn is_id_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-')
}

pub fn rename_in(step: &mut Step, old: &str, new: &str) {
    step.needs.iter_mut().flatten().filter(|need| *need == old).for_each(|need| *need = new.to_owned());
    step.condition.iter_mut().for_each(|condition| *condition = in_expression(condition, old, new));
    step.env.values_mut().for_each(|text| *text = in_template(text, old, new));
    // A command is not a template.
    let settings = step.with.values_mut().filter(|_| step.job_type != JobType::Script);
    step.params.values_mut().chain(settings).for_each(|value| in_value(value, old, new));
}

fn in_value(value: &mut Value, old: &str, new: &str) {
    match value {
        Value::String(text) => *text = in_template(text, old, new),
        Value::Array(items) => items.iter_mut().for_each(|item| in_value(item, old, new)),
        Value::Object(entries) => entries.values_mut().for_each(|entry| in_value(entry, old, new)),
        _ => {}
    }
}

/// Outside braces, `steps.load` may well be a table and its column.
fn in_template(text: &str, old: &str, new: &str) -> String {
    let mut pieces = text.split("{{");
    let before = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(before, |renamed, piece| {
        let (expression, after) = piece.split_at(piece.find("}}").unwrap_or(0));
        renamed + "{{" + &in_expression(expression, old, new) + after
    })
}

fn in_expression(expression: &str, old: &str, new: &str) -> String {
    [("steps.", ""), ("steps[\"", "\""), ("steps['", "'")].iter().fold(expression.to_owned(), |text, (open, close)| {
        let reference = format!("{open}{old}{close}");
        let mut renamed = String::new();
        let mut rest = text.as_str();
        while let Some((before, after)) = rest.split_once(&reference) {
            let is_part_of_more = before.ends_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | '.'))
                || after.starts_with(is_id_char);
            renamed.extend([before, open, if is_part_of_more { old } else { new }, close]);
            rest = after;
        }
        renamed + rest
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_references_in_templates_are_renamed() {
        let query = |id: &str| {
            format!("SELECT steps.a FROM steps WHERE {{{{ steps.{id}.outputs.n + steps['{id}'].outputs.n }}}} > ")
                + "{{ steps.a-2.outputs.n + steps.ab.outputs.n + params.steps.a }}"
        };
        let step = |id: &str| {
            let mut step = Step::new("reader", JobType::Sql);
            step.with.insert("query".into(), query(id).into());
            step.env.insert("N".into(), format!("{{{{steps.{id}}}}}"));
            step.condition = Some(format!("steps.{id}.status == 'success'"));
            step
        };
        let mut renamed = step("a");
        rename_in(&mut renamed, "a", "total");
        assert_eq!(renamed, step("total"));
    }
}
