//! The command palette: whatever can be done or opened, found by typing.

use std::sync::Arc;

use jobgrid_model::Role;
use leptos::{ev, prelude::*};
use wasm_bindgen::JsCast;

use super::Session;
use crate::{
    Route,
    browser::{chord, find, on_window},
    components::{Dialog, Show},
    format,
    routing::Navigator,
};

const MOST_LISTED: usize = 60;

#[derive(Clone)]
pub struct Command {
    label: String,
    /// Shown quietly after the label: its keys, or what kind of thing it is.
    note: String,
    run: Arc<dyn Fn() + Send + Sync>,
}

impl Command {
    pub fn new(label: String, note: &str, run: impl Fn() + Send + Sync + 'static) -> Self {
        Self { label, note: note.to_owned(), run: Arc::new(run) }
    }
}

#[derive(Clone, Copy)]
pub struct Commands {
    /// What is typed, while the palette is open.
    typed: RwSignal<Option<String>>,
    of_page: StoredValue<Option<Callback<(), Vec<Command>>>>,
    session: Session,
}

impl Commands {
    pub fn provide() -> Self {
        let commands = Self { typed: RwSignal::new(None), of_page: StoredValue::new(None), session: expect_context() };
        provide_context(commands);
        on_window(ev::keydown, move |key| {
            if chord(&key) == "Ctrl+K" && commands.session.is_signed_in() {
                key.prevent_default();
                if find("dialog[open]").is_none() {
                    commands.open("");
                }
            }
        });
        commands
    }

    /// Lists these first, for as long as the calling page lives.
    pub fn offer(self, commands: Callback<(), Vec<Command>>) {
        self.of_page.set_value(Some(commands));
    }

    pub fn open(self, typed: &str) {
        self.typed.set(Some(typed.to_owned()));
    }

    pub fn view(self) -> impl IntoView {
        expect_context::<Navigator>().on_next_page(Callback::new(move |()| self.typed.set(None)));
        view! { <Show when=move || self.typed.read().is_some()>{untrack(|| self.palette())}</Show> }
    }

    fn palette(self) -> AnyView {
        let mut all = self.of_page.get_value().and_then(|commands| commands.try_run(())).unwrap_or_default();
        all.extend(pages(self.session));
        let all = StoredValue::new(all);
        let typed = move || self.typed.get().unwrap_or_default();
        let found = Memo::new(move |_| matching(&all.read_value(), &typed()));
        let active = RwSignal::new(0);

        let run = move |place: usize| {
            let Some(command) = found.read_untracked().get(place).map(|&at| all.read_value()[at].clone()) else {
                return;
            };
            // Closed first, since the page behind a modal dialog can't take the focus.
            if let Some(dialog) = find("dialog.commands") {
                dialog.unchecked_into::<web_sys::HtmlDialogElement>().close();
            }
            self.typed.set(None);
            (command.run)();
        };
        let on_key = move |key: ev::KeyboardEvent| {
            let count = found.read_untracked().len().clamp(1, MOST_LISTED);
            match chord(&key).as_str() {
                "ArrowDown" => active.update(|place| *place = (*place + 1) % count),
                "ArrowUp" => active.update(|place| *place = (*place + count - 1) % count),
                "Enter" => run(active.get_untracked()),
                _ => return,
            }
            key.prevent_default();
            let option = active.try_get_untracked().and_then(|place| find(&format!("#command-{place}")));
            option.inspect(|option| option.scroll_into_view_with_bool(false));
        };
        let on_input = move |event| {
            active.set(0);
            self.open(&event_target_value(&event));
        };
        let option = move |(place, at): (usize, usize)| {
            let Command { label, note, .. } = all.read_value()[at].clone();
            view! {
                <li
                    id=format!("command-{place}")
                    role="option"
                    aria-selected=move || (active.get() == place).to_string()
                    on:click=move |_| run(place)
                >
                    <span class="truncate">{label}</span>
                    <span class="menu-note">{note}</span>
                </li>
            }
        };
        let is_empty = move || found.read().is_empty();
        let note = move || match found.read().len() {
            0 => Some("Nothing matches. Try fewer words.".to_owned()),
            total => format::left_out(total, MOST_LISTED).map(|more| more + "; type to find one"),
        };
        view! {
            <Dialog title="Commands" class="commands" on_close=move || self.typed.set(None)>
                <input
                    role="combobox"
                    aria-label="Command"
                    aria-controls="commands"
                    aria-expanded=move || (!is_empty()).to_string()
                    aria-activedescendant=move || (!is_empty()).then(|| format!("command-{}", active.get()))
                    placeholder="Type a command or a name"
                    autocomplete="off"
                    spellcheck="false"
                    prop:value=typed
                    on:input=on_input
                    on:keydown=on_key
                />
                <ul id="commands" role="listbox" aria-label="Matches" tabindex="-1" hidden=is_empty>
                    {move || found.get().into_iter().take(MOST_LISTED).enumerate().map(option).collect_view()}
                </ul>
                <p class="quiet" aria-live="polite">{note}</p>
            </Dialog>
        }
        .into_any()
    }
}

/// The positions of the commands that hold every typed word, best first.
fn matching(commands: &[Command], typed: &str) -> Vec<usize> {
    let typed = typed.trim().to_lowercase();
    let mut ranks: [Vec<usize>; 4] = Default::default();
    for (position, command) in commands.iter().enumerate() {
        let label = command.label.to_lowercase();
        let rank = match label.find(&typed) {
            Some(0) if label == typed => 0,
            Some(0) => 1,
            Some(_) if label.ends_with(&format!(" {typed}")) => 2,
            _ if typed.split(' ').all(|word| label.contains(word)) => 3,
            _ => continue,
        };
        ranks[rank].push(position);
    }
    ranks.into_iter().flatten().collect()
}

fn pages(session: Session) -> Vec<Command> {
    let navigator = expect_context::<Navigator>();
    let pages = [
        (Role::Viewer, "Home", "/"),
        (Role::Viewer, "Workflows", "/workflows"),
        (Role::Viewer, "Templates", "/templates"),
        (Role::Viewer, "Executions", "/executions"),
        (Role::Viewer, "Running", "/running"),
        (Role::Viewer, "Calendar", "/calendar"),
        (Role::Viewer, "Tasks", "/tasks"),
        (Role::Viewer, "Inbox", "/inbox"),
        (Role::Viewer, "Account", "/account"),
        (Role::Author, "Catalog", "/catalog"),
        (Role::Author, "Datasets", "/datasets"),
        (Role::Author, "Alerts", "/alerts"),
        (Role::Author, "Library", "/library"),
        (Role::Admin, "Automations", "/automations"),
        (Role::Admin, "Connections", "/admin/connections"),
        (Role::Admin, "Secrets", "/admin/secrets"),
        (Role::Admin, "Users", "/admin/users"),
        (Role::Admin, "Audit trail", "/admin/audit"),
    ];
    let allowed = pages.into_iter().filter(|(role, ..)| session.is(*role));
    let routes = allowed.filter_map(|(_, name, address)| Some((name, Route::parse(address)?)));
    routes.map(|(name, route)| Command::new(format!("Go to {name}"), "Page", move || navigator.go(&route))).collect()
}
