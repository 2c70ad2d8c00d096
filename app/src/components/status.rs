use icondata_lu::*;
use jobgrid_model::Status;
use leptos::prelude::*;

use super::{Bound, Icon, select};

pub fn status_icon(status: Status) -> icondata_core::Icon {
    match status {
        Status::Queued => LuClock,
        Status::Running => LuLoaderCircle,
        Status::Waiting => LuHourglass,
        Status::Success => LuCircleCheck,
        Status::PartialSuccess => LuTriangleAlert,
        Status::Error => LuCircleX,
        Status::Killed => LuCircleStop,
        Status::Skipped => LuSkipForward,
    }
}

/// A status as an icon, a word and a colour.
#[component]
pub fn StatusLabel(status: Status, #[prop(optional)] badge: bool) -> impl IntoView {
    view! {
        <span class="status" class:badge=badge data-status=status.to_string()>
            <Icon icon=status_icon(status) />
            {status.label()}
        </span>
    }
}

pub fn status_filter(value: Bound<Option<Status>>) -> impl IntoView {
    let statuses = Status::ALL.map(|status| (Some(status), status.label()));
    select("Status", value, [(None, "Any status")].into_iter().chain(statuses))
}

/// A box in the colour of `status`, for what the reader shouldn't miss.
#[component]
pub fn Callout(status: Status, children: Children) -> impl IntoView {
    view! {
        <div class="callout" data-status=status.to_string() role=(status == Status::Error).then_some("alert")>
            <Icon icon=status_icon(status) />
            <div class="callout-text">{children()}</div>
        </div>
    }
}
