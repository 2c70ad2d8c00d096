//! The workflow on screen, and the one way to change it.

use jobgrid_model::{Cell, JobType, Problem, Step, Workflow, api::WorkflowDetail, jobs::Need, limits};
use leptos::prelude::*;

use super::{
    catalog::Catalog,
    edits::{self, Axis, Place},
};
use crate::{
    browser::{Debounce, Reload, Task},
    components::Bound,
    format,
    grid::{Layout, Size},
    shell::{Questions, Session},
};

const SMALLEST_AT_FIRST: Size = Size { columns: 4, rows: 5 };

#[derive(Clone, Copy)]
pub struct Editor {
    pub may_edit: bool,
    pub catalog: StoredValue<Catalog>,
    /// The selected step's position.
    pub selected: RwSignal<Option<usize>>,
    /// `None` until the first check has come back.
    pub problems: RwSignal<Option<Vec<Problem>>>,
    pub workflow: ReadSignal<Workflow>,
    pub layout: ReadSignal<Layout>,
    pub size: ReadSignal<Size>,
    set_workflow: WriteSignal<Workflow>,
    set_layout: WriteSignal<Layout>,
    set_size: WriteSignal<Size>,
    questions: Questions,
    deleting: Task,
}

impl Editor {
    pub fn new(saved: Option<&WorkflowDetail>, catalog: Catalog) -> Self {
        let may_edit = saved.is_none_or(|saved| saved.may.edit);
        let workflow = saved.map_or_else(|| Workflow::new(""), |saved| saved.definition.clone());
        let layout = Layout::new(&workflow);
        let (size, set_size) = signal(if may_edit { layout.extent.covering(SMALLEST_AT_FIRST) } else { layout.extent });
        let ((workflow, set_workflow), (layout, set_layout)) = (signal(workflow), signal(layout));
        let editor = Self {
            may_edit,
            catalog: StoredValue::new(catalog),
            selected: RwSignal::new(None),
            problems: RwSignal::new(None),
            workflow,
            layout,
            size,
            set_workflow,
            set_layout,
            set_size,
            questions: expect_context(),
            deleting: Task::new(),
        };
        if may_edit {
            editor.check_as_it_changes();
        }
        editor
    }

    fn check_as_it_changes(self) {
        let check = Reload::new(move |client| async move {
            let checked = self.workflow.get_untracked();
            let problems = client.validate(&checked).await?.problems;
            // Problems name steps by position, so those of an earlier state could land on the wrong step.
            if *self.workflow.read_untracked() == checked {
                self.problems.set(Some(problems));
            }
            Ok(())
        });
        let typing = Debounce::new();
        let session = expect_context::<Session>();
        let is_signed_in = Memo::new(move |_| session.is_signed_in());
        Effect::new(move |earlier: Option<()>| {
            self.workflow.track();
            match earlier {
                _ if !is_signed_in.get() => {}
                None => check.request(),
                Some(()) => typing.then(move || check.request()),
            }
        });
    }

    /// Binds a setting. It must not be one that changes the layout: an ID, a cell or `needs`.
    pub fn bind<T: Clone + PartialEq + Send + Sync>(
        self,
        read: impl Fn(&Workflow) -> T + Send + Sync + 'static,
        write: impl Fn(&mut Workflow, T) + Send + Sync + 'static,
    ) -> Bound<T> {
        Bound::new(move || self.workflow.with(&read), move |value| self.set_workflow.update(|it| write(it, value)))
    }

    /// A step that has just been deleted reads as an empty one, until its card and its form are gone too.
    pub fn step(self, position: usize) -> Bound<Step> {
        self.bind(
            move |workflow| workflow.steps.get(position).cloned().unwrap_or_else(|| Step::new("", JobType::Alert)),
            move |workflow, changed| {
                workflow.steps.get_mut(position).into_iter().for_each(|step| step.clone_from(&changed))
            },
        )
    }

    /// Makes a change that may move steps or arrows.
    pub fn arrange<T>(self, change: impl FnOnce(&mut Workflow) -> T) -> T {
        let outcome = change(&mut self.set_workflow.write());
        let layout = Layout::new(&self.workflow.read_untracked());
        self.set_size.update(|size| *size = size.covering(layout.extent));
        self.set_layout.set(layout);
        outcome
    }

    pub fn add(self, job_type: JobType, place: Place) {
        let connections = self.catalog.read_value().connections();
        let position = self.arrange(|workflow| {
            let position = edits::add(workflow, job_type, place);
            if let ([only], true) = (&connections[..], job_type.about().connection == Need::Always) {
                workflow.steps[position].connection = Some(only.name.clone());
            }
            position
        });
        self.selected.set(Some(position));
    }

    /// Adds a step that runs after all the others.
    pub fn append(self, job_type: JobType) {
        let column = self.layout.read_untracked().extent.columns;
        if column < limits::GRID_SIDE {
            self.add(job_type, Place::Cell(Cell { column, row: 0 }));
        }
    }

    pub fn ask_to_delete(self, position: usize) {
        let title = format!("Delete {}?", self.layout.read_untracked().id_of(position));
        self.deleting.run(async move |_| {
            if self.questions.confirm(title, "The step and its settings are taken out of this draft.", "Delete").await {
                self.delete(position);
            }
            Ok(())
        });
    }

    fn delete(self, position: usize) {
        self.selected.set(None);
        self.arrange(|workflow| edits::remove(workflow, position));
        if let Some(problems) = self.problems.write().as_mut() {
            problems.retain(|problem| problem.step != Some(position));
            problems.iter_mut().filter_map(|it| it.step.as_mut()).filter(|at| **at > position).for_each(|at| *at -= 1);
        }
    }

    pub fn length(self, axis: Axis) -> u32 {
        *length_of(&mut self.size.get(), axis)
    }

    pub fn grow(self, axis: Axis) {
        self.set_size.update(|size| *length_of(size, axis) += 1);
    }

    /// The row or column that `shrink` would take out.
    pub fn spare_line(self, axis: Axis) -> Option<u32> {
        let length = Some(self.length(axis)).filter(|&length| length > 1)?;
        edits::last_empty_line(self.layout.read().occupants().map(|(cell, _)| cell), axis, length)
    }

    pub fn shrink(self, axis: Axis) {
        if let Some(line) = self.spare_line(axis) {
            self.arrange(|workflow| edits::close_line(workflow, axis, line));
            self.set_size.update(|size| *length_of(size, axis) -= 1);
        }
    }

    /// The messages about a step, or with `None` about the workflow itself, in the fields that `includes` accepts.
    pub fn problems_where(
        self,
        step: Option<usize>,
        includes: impl Fn(&str) -> bool + Send + Sync + 'static,
    ) -> Signal<Vec<String>> {
        let messages = move |_: Option<&Vec<String>>| {
            let problems = self.problems.read();
            let found = problems.iter().flatten().filter(|problem| problem.step == step && includes(&problem.field));
            found.map(|problem| format::sentence(&problem.message)).collect()
        };
        Memo::new(messages).into()
    }

    /// The messages about one field and its parts: `env` includes `env.REGION`.
    pub fn problems_in(self, step: Option<usize>, field: impl Into<String>) -> Signal<Vec<String>> {
        let field = field.into();
        self.problems_where(step, move |at| {
            at.strip_prefix(&field).is_some_and(|it| it.is_empty() || it.starts_with('.'))
        })
    }
}

fn length_of(size: &mut Size, axis: Axis) -> &mut u32 {
    match axis {
        Axis::Rows => &mut size.rows,
        Axis::Columns => &mut size.columns,
    }
}

/// `setting!(editor.timeout)` binds one of the workflow's own keys, without copying its steps.
macro_rules! setting {
    ($editor:ident . $key:ident) => {
        $editor.bind(|workflow| workflow.$key.to_owned(), |workflow, value| workflow.$key = value)
    };
}
pub(super) use setting;
