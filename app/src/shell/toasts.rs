//! A brief word on how an action went.

use std::time::Duration;

use icondata_lu::{LuCircleAlert, LuCircleCheck, LuX};
use leptos::prelude::*;

use crate::components::{Icon, IconButton, Prose, remount};

#[derive(Clone, PartialEq, Eq, Hash)]
struct Toast {
    number: u64,
    text: String,
    failed: bool,
}

/// Shows the latest toast only.
#[derive(Clone, Copy)]
pub struct Toasts {
    shown: RwSignal<Option<Toast>>,
    count: StoredValue<u64>,
}

impl Toasts {
    pub fn provide() -> Self {
        let toasts = Self { shown: RwSignal::new(None), count: StoredValue::new(0) };
        provide_context(toasts);
        toasts
    }

    pub fn success(self, text: impl Into<String>) {
        self.show(text.into(), false, Duration::from_secs(3));
    }

    pub fn error(self, text: impl Into<String>) {
        self.show(text.into(), true, Duration::from_secs(8));
    }

    fn show(self, text: String, failed: bool, length: Duration) {
        let number = self.count.get_value() + 1;
        self.count.set_value(number);
        self.shown.set(Some(Toast { number, text, failed }));
        let hide = move || {
            if self.count.get_value() == number {
                self.shown.set(None);
            }
        };
        set_timeout(hide, length);
    }

    pub fn view(self) -> impl IntoView {
        let toast = move |toast: Toast| {
            view! {
                <div class="toast" class:failed=toast.failed>
                    <Icon icon=if toast.failed { LuCircleAlert } else { LuCircleCheck } />
                    <Prose text=toast.text />
                    <IconButton icon=LuX label="Dismiss" on_click=move || self.shown.set(None) />
                </div>
            }
        };
        view! { <div class="toasts" role="status">{remount(move || self.shown.get(), toast)}</div> }
    }
}
