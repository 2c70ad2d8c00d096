//! Takes files from the reader's computer.

use icondata_lu::LuUpload;
use jobgrid_client::Result;
use jobgrid_model::api::ApiError;
use js_sys::{Array, Reflect, Uint8Array};
use leptos::prelude::*;
use send_wrapper::SendWrapper;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;

use super::Icon;
use crate::format;

#[derive(Clone)]
pub struct ChosenFile {
    pub name: String,
    blob: SendWrapper<web_sys::Blob>,
}

impl ChosenFile {
    pub fn bytes(&self) -> u64 {
        self.blob.size() as u64
    }

    /// A file that the server would refuse for its size is not read at all.
    pub async fn read(&self, most_bytes: u64) -> Result<Vec<u8>> {
        let refusal = |reason: String| {
            let detail = format!("`{}` {reason}", self.name);
            ApiError { status: 0, title: "Not uploaded".into(), detail, problems: Vec::new() }
        };
        if self.bytes() > most_bytes {
            return Err(refusal(format!("is larger than the limit of {}", format::bytes(most_bytes))));
        }
        let content = JsFuture::from(self.blob.array_buffer()).await;
        Ok(Uint8Array::new(&content.map_err(|_| refusal("can't be read; choose it again".into()))?).to_vec())
    }
}

/// A place to drop files on, or to click. The input lies over all of it, so the browser handles both.
#[component]
pub fn FileDrop(
    label: &'static str,
    #[prop(into)] hint: Signal<String>,
    accept: &'static str,
    #[prop(optional)] multiple: bool,
    #[prop(optional, into)] disabled: Signal<bool>,
    on_files: Callback<Vec<ChosenFile>>,
) -> impl IntoView {
    let take = move |event: web_sys::Event| {
        let input = event_target::<web_sys::HtmlInputElement>(&event);
        let property = |of: &JsValue, name: &str| Reflect::get(of, &name.into()).unwrap_or_default();
        let chosen = |file: JsValue| ChosenFile {
            name: property(&file, "name").as_string().unwrap_or_default(),
            blob: SendWrapper::new(file.unchecked_into()),
        };
        on_files.run(Array::from(&property(&input, "files")).iter().map(chosen).collect());
        // So that choosing the same file again is a change too.
        input.set_value("");
    };
    view! {
        <div class="file-drop">
            <Icon icon=LuUpload />
            <strong>{label}</strong>
            <span class="quiet small">{hint}</span>
            <input
                type="file"
                aria-label=label
                title=""
                accept=accept
                multiple=multiple
                disabled=disabled
                on:change=take
            />
        </div>
    }
}
