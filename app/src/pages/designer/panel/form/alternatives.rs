//! Settings of which only one may be given, shown as a choice between them.

use jobgrid_model::{Values, jobs::Field};
use leptos::prelude::*;

use super::Group;
use crate::components::{Bound, remount, segments};

pub(super) fn view(group: Group, first: &Field, fields: &[Field]) -> AnyView {
    let is_way = |field: &&Field| field.name == first.name || field.instead_of.as_ref() == Some(&first.name);
    // Each way is a setting, and then those that go with it.
    let way = |field: &Field| {
        let companions = fields.iter().filter(|other| other.goes_with.as_ref() == Some(&field.name));
        [field].into_iter().chain(companions).cloned().collect::<Vec<_>>()
    };
    let ways: Vec<Vec<Field>> = fields.iter().filter(is_way).map(way).collect();
    let labels = ways.iter().map(|way| way[0].label.clone()).collect();
    let given = group.values.peek();
    let current = RwSignal::new(ways.iter().position(|way| given.contains_key(&way[0].name)).unwrap_or(0));
    let ways = StoredValue::new(ways);

    // What was typed for another way comes back with it, for as long as the form is open.
    let set_aside = StoredValue::new(Values::new());
    let choose = move |chosen: usize| {
        group.values.update(|values| {
            let mut set_aside = set_aside.write_value();
            for (index, way) in ways.read_value().iter().enumerate() {
                let (from, to) =
                    if index == chosen { (&mut *set_aside, &mut *values) } else { (&mut *values, &mut *set_aside) };
                to.extend(way.iter().filter_map(|field| from.shift_remove_entry(&field.name)));
            }
        });
        current.set(chosen);
    };
    let settings = move |chosen: usize| {
        let (ways, given) = (ways.get_value(), group.values.peek());
        // A file may give two ways at once. Both show then, so that nothing saved is hidden.
        let (others, absent): (Vec<Field>, Vec<Field>) = (ways.concat().into_iter())
            .filter(|field| !ways[chosen].contains(field))
            .partition(|field| given.contains_key(&field.name));
        let mut absent: Vec<String> = absent.into_iter().map(|field| field.name).collect();
        let shown = ways[chosen].iter().cloned().chain(others);
        untrack(|| shown.map(|field| group.setting(field, std::mem::take(&mut absent))).collect_view())
    };
    view! {
        <div class="settings alternatives">
            {segments(Bound::new(move || current.get(), choose), labels)}
            {remount(move || Some(current.get()), settings)}
        </div>
    }
    .into_any()
}
