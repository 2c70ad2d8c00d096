//! The job types that can be put on the grid.

use jobgrid_model::{JobType, jobs::Group};
use leptos::prelude::*;

use super::{drag::Drag, editor::Editor, landing::Source};
use crate::components::{JobIcon, SearchBox};

#[component]
pub fn Palette(editor: Editor, drag: Drag) -> impl IntoView {
    let search = RwSignal::new(String::new());
    let item = move |job_type: JobType| {
        let add = move |click| {
            if drag.is_click(&click) {
                editor.append(job_type);
            }
        };
        view! {
            <button
                class="job-type"
                title=format!("{}\n{}", job_type.about().label, job_type.about().summary)
                on:pointerdown=move |event| drag.press(Source::JobType(job_type), &event)
                on:click=add
            >
                <JobIcon job_type />
                <span class="truncate">{job_type.about().label}</span>
            </button>
        }
    };
    let groups = move || {
        let wanted = search.get().trim().to_lowercase();
        let section = |group: Group| {
            let found = JobType::ALL.iter().copied().filter(|job_type| {
                let about = job_type.about();
                about.group == group
                    && format!("{job_type} {} {}", about.label, about.summary).to_lowercase().contains(&wanted)
            });
            let items: Vec<_> = found.map(item).collect();
            (!items.is_empty())
                .then(|| view! { <section><h2 class="overline">{group.to_string()}</h2>{items}</section> })
        };
        let sections: Vec<_> = Group::ALL.into_iter().filter_map(section).collect();
        (sections.is_empty().then(|| view! { <p class="quiet small">"No job type matches."</p> }), sections)
    };
    view! {
        <aside class="palette" aria-label="Job types">
            <SearchBox value=search label="Job types" />
            {groups}
            <p class="palette-hint">"Drag one onto a cell, or between two columns."</p>
        </aside>
    }
}
