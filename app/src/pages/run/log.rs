//! The end of a step's log, followed while the step runs.

use std::time::Duration;

use icondata_lu::LuDownload;
use jobgrid_client::{Client, LogPart};
use jobgrid_model::{
    RunId,
    api::{LogQuery, StepRun},
};
use leptos::{html, prelude::*};

use crate::{
    browser::{Task, sleep},
    components::{Bound, Icon, remount, select},
};

/// How much of a log the page holds. The rest is a download away.
const KEPT_BYTES: usize = 128_000;
const FOLLOW_EVERY: Duration = Duration::from_millis(600);

#[component]
pub fn Log(run: RunId, step: Memo<StepRun>) -> impl IntoView {
    let attempts = Memo::new(move |_| step.read().attempts);
    let chosen = RwSignal::new(None);
    let attempt = Bound::new(move || chosen.get().unwrap_or(attempts.get()), move |number| chosen.set(Some(number)));
    let choice = move |attempts: u32| {
        (attempts > 1)
            .then(|| select("Attempt", attempt, (1..=attempts).map(|number| (number, format!("Attempt {number}")))))
    };
    let download = move || {
        Client::log_path(run, &step.read().id, &LogQuery { attempt: Some(attempt.get()), ..LogQuery::default() })
    };
    let no_log = || view! { <p class="quiet">"This step has not run, so it has no log."</p> };
    let file_name = format!("execution-{run}-{}.log", step.read_untracked().id);
    view! {
        <Show when=move || attempts.get() != 0 fallback=no_log>
            <div class="spread">
                <span class="actions"><strong>"Log"</strong>{remount(move || Some(attempts.get()), choice)}</span>
                <a class="button small" href=download download=file_name.clone()><Icon icon=LuDownload />"Download"</a>
            </div>
            {remount(move || Some(attempt.get()), move |attempt| view! { <LogText run step attempt /> })}
        </Show>
    }
}

#[component]
fn LogText(run: RunId, step: Memo<StepRun>, attempt: u32) -> impl IntoView {
    let shown = RwSignal::new(None::<LogPart>);
    let pane = NodeRef::<html::Pre>::new();
    let is_open = move |step: &StepRun| {
        step.attempts == attempt && step.history.last().is_some_and(|last| last.ended_at.is_none())
    };
    let append = move |part: LogPart| {
        let Some(pane) = pane.get_untracked() else { return };
        let is_at_end = pane.scroll_height() - pane.client_height() - pane.scroll_top() < 24;
        shown.update(|shown| *shown = Some(joined(shown.take(), part)));
        if is_at_end {
            request_animation_frame(move || pane.set_scroll_top(pane.scroll_height()));
        }
    };

    let task = Task::silent();
    let follow = async move |client: Client| {
        loop {
            // Asked before the read, so that the last read comes after the last write.
            let (id, goes_on) = step.with_untracked(|step| (step.id.clone(), is_open(step)));
            let from = shown.with_untracked(|shown| shown.as_ref().map(|shown| shown.end));
            let query = LogQuery { attempt: Some(attempt), from, tail: Some(KEPT_BYTES as u64) };
            match client.log(run, &id, &query).await {
                Ok(part) if from != Some(part.end) => append(part),
                Err(error) if error.status != 0 || !goes_on => return Err(error),
                _ => {}
            }
            if !goes_on {
                return Ok(());
            }
            sleep(FOLLOW_EVERY).await;
        }
    };
    Effect::new(move || task.run(follow));

    let is_blank = move || shown.read().as_ref().is_none_or(|part| part.text.is_empty());
    let note = move || {
        task.error.get().or_else(|| match shown.read().as_ref()? {
            part if part.start > 0 => Some("This is the end of a long log. Download it to read all of it.".to_owned()),
            part if part.text.is_empty() => Some("Nothing has been written to it.".to_owned()),
            _ => None,
        })
    };
    view! {
        {move || note().map(|note| view! { <p class="quiet small">{note}</p> })}
        <pre class="log" class:blank=is_blank node_ref=pane role="log" aria-live="off" aria-label="Log" tabindex="0">
            {move || shown.read().as_ref().map(|part| part.text.clone())}
        </pre>
    }
}

/// The last `KEPT_BYTES` of both. After a gap, only what is new is kept.
fn joined(earlier: Option<LogPart>, new: LogPart) -> LogPart {
    let mut all = match earlier {
        Some(earlier) if earlier.end == new.start => {
            LogPart { text: earlier.text + &new.text, end: new.end, ..earlier }
        }
        _ => new,
    };
    let cut = all.text.ceil_char_boundary(all.text.len().saturating_sub(KEPT_BYTES));
    all.text.drain(..cut);
    all.start += cut as u64;
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    fn part(start: u64, text: &str) -> LogPart {
        LogPart { text: text.into(), start, end: start + text.len() as u64 }
    }

    #[test]
    fn a_followed_log_grows_until_it_skips_ahead() {
        assert_eq!(joined(Some(part(0, "ab")), part(2, "c")), part(0, "abc"));
        assert_eq!(joined(Some(part(0, "ab")), part(9, "z")), part(9, "z"));
    }

    #[test]
    fn a_long_log_loses_its_start_between_characters() {
        let kept = joined(Some(part(0, &"é".repeat(KEPT_BYTES / 2))), part(KEPT_BYTES as u64, "!"));
        assert_eq!((kept.start, kept.text.len()), (2, KEPT_BYTES - 1));
    }
}
