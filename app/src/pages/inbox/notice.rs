use icondata_lu::*;
use jobgrid_model::{
    Role,
    api::{MarkRead, Notice, NoticeKind, Service, Tick, TickOutcome},
};
use leptos::prelude::*;

use crate::{
    Route,
    browser::{Reload, Task},
    components::{Icon, IconButton, StatusLabel, Time},
    pages::{
        control::{AnswerButtons, Question},
        run::{Repeat, RepeatButton},
    },
    routing::Navigator,
    shell::Session,
};

#[component]
pub fn NoticeRow(notice: Notice, mark_read: Callback<MarkRead>, reload: Reload) -> impl IntoView {
    let Notice { id, read, .. } = notice;
    let mark = move || {
        if !read {
            mark_read.run(MarkRead::Notice(id));
        }
    };
    let (actions, facts) = (actions(&notice, reload, mark), facts(&notice));
    let link = target(&notice).map(|(words, route)| {
        view! { <a href=notice.may_open.then(|| route.to_string()) on:click=move |_| mark()>{words}</a> }
    });
    let badge = badge(&notice).map(|(class, icon, words)| view! { <span class=class><Icon icon />{words}</span> });
    let message = notice.message.map(|message| {
        view! { <p class="notice-message">{notice.step.map(|step| view! { <code>{step}</code> })}{message}</p> }
    });
    let title = notice.workflow.unwrap_or_else(|| match notice.service {
        Service::Automation => format!("Automation {}", notice.item),
        Service::Alert => format!("Alert {}", notice.item),
        _ => notice.item,
    });
    view! {
        <li class="notice" class:unread=!read>
            <div class="notice-body">
                <div class="notice-title">
                    {(!read).then(|| view! { <span class="unseen">"Unread"</span> })}
                    <strong class="truncate">{title}</strong>
                    {badge}
                    {notice.status.map(|status| view! { <StatusLabel status badge=true /> })}
                </div>
                {message}
                <p class="facts">{link}{facts}</p>
            </div>
            <div class="actions">
                {actions}
                {(!read).then(|| view! { <IconButton icon=LuCheck label="Mark read" on_click=mark /> })}
            </div>
        </li>
    }
}

fn badge(notice: &Notice) -> Option<(&'static str, icondata_core::Icon, &'static str)> {
    let (warning, accent) = ("badge warning", "badge accent");
    Some(match notice.kind {
        NoticeKind::Error | NoticeKind::Success | NoticeKind::PartialSuccess => return None,
        NoticeKind::Alert => (warning, LuBell, "Alert"),
        NoticeKind::SlaMissed => (warning, LuAlarmClock, "SLA missed"),
        NoticeKind::SlaAtRisk => (warning, LuAlarmClock, "SLA at risk"),
        NoticeKind::Due => (accent, LuCalendarClock, "Due"),
        NoticeKind::Task => (accent, LuUserCheck, "Task"),
        NoticeKind::Review => (accent, LuGitCompare, "Review requested"),
        NoticeKind::Automation => (accent, LuZap, "Automation"),
    })
}

/// What it is about, in words and as a page.
fn target(notice: &Notice) -> Option<(String, Route)> {
    if let Some(id) = notice.run.or(notice.tick.as_ref().and_then(|tick| tick.run)) {
        let step = notice.step.clone().filter(|_| notice.kind != NoticeKind::Alert);
        return Some((format!("Execution {id}"), Route::Run { id, step }));
    }
    let (words, route) = match (notice.service, notice.workflow.clone()) {
        (Service::Automation, _) => ("Open the automation", Route::Automation(notice.item.parse().ok()?)),
        (Service::Alert, _) => ("Open the alert", Route::Alert(notice.item.parse().ok()?)),
        (Service::Dataset, _) => ("Open the dataset", Route::Dataset(notice.item.clone(), Default::default())),
        (_, Some(name)) if notice.kind == NoticeKind::Review => ("Review the draft", Route::Review(name)),
        (_, Some(name)) if notice.tick.is_some() => ("Its ticks", Route::Ticks(name, Default::default())),
        (_, name) => ("Open the workflow", Route::Designer(name?)),
    };
    Some((words.to_owned(), route))
}

fn facts(notice: &Notice) -> AnyView {
    let (when, at) = match (notice.executed_at, &notice.tick) {
        (Some(at), _) => ("Executed ", at),
        (None, Some(tick)) => ("Due ", tick.at),
        (None, None) => ("", notice.created_at),
    };
    let done = notice.tick.as_ref().and_then(|Tick { done_by, reason, .. }| {
        Some(format!(
            "Done by {}{}",
            done_by.as_ref()?,
            reason.as_ref().map(|it| format!(": {it}")).unwrap_or_default()
        ))
    });
    let words = [
        notice.job_id.map(|id| format!("Job ID {id}")),
        notice.actor.as_ref().map(|user| format!("From {user}")),
        done,
    ];
    let restarted = notice.restarted_as.map(|again| {
        let address = notice.may_open.then(|| Route::run(again).to_string());
        view! { <a href=address>{format!("Restarted as execution {again}")}</a> }
    });
    view! {
        {words.into_iter().flatten().map(|words| view! { <span>{words}</span> }).collect_view()}
        <span>{when}<Time at /></span>
        {restarted}
    }
    .into_any()
}

fn actions(notice: &Notice, then: Reload, mark: impl Fn() + Copy + 'static) -> Option<AnyView> {
    let answer = |question| Some(view! { <AnswerButtons question then /> }.into_any());
    let workflow = notice.workflow.clone()?;
    match (&notice.tick, notice.run) {
        (Some(tick), _) if tick.outcome == TickOutcome::Assigned => answer(Question::Tick(workflow, tick.at)),
        (Some(tick), _) if tick.is_runnable() && expect_context::<Session>().is(Role::Admin) => {
            let (navigator, task, at) = (expect_context::<Navigator>(), Task::of_page(), tick.at);
            let run = move |_| {
                let workflow = workflow.clone();
                mark();
                task.run(async move |client| {
                    client.run_tick(&workflow, at).await.map(|run| navigator.go(&Route::run(run.id)))
                });
            };
            Some(
                view! { <button class="button small primary" on:click=run><Icon icon=LuPlay />"Run"</button> }
                    .into_any(),
            )
        }
        (_, Some(run)) if notice.awaits_answer => answer(Question::Step(run, notice.step.clone()?)),
        (_, Some(run)) if notice.may_restart && notice.kind == NoticeKind::Error => Some(
            view! { <span on:click=move |_| mark()><RepeatButton run how=Repeat::Restart small=true /></span> }
                .into_any(),
        ),
        _ => None,
    }
}
