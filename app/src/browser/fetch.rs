//! The API client's transport in the browser.

use futures::future::BoxFuture;
use http::{Request, Response, StatusCode};
use jobgrid_client::Transport;
use js_sys::{Array, Uint8Array};
use leptos::prelude::*;
use send_wrapper::SendWrapper;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;

pub struct Fetch {
    /// Called whenever the server no longer knows the caller.
    pub on_unauthorized: Callback<()>,
}

impl Transport for Fetch {
    fn send(&self, request: Request<Vec<u8>>) -> BoxFuture<'static, Result<Response<Vec<u8>>, String>> {
        let on_unauthorized = self.on_unauthorized;
        Box::pin(SendWrapper::new(async move {
            let unreachable = |_| "Jobgrid can't be reached. Check your connection, and try again.".to_owned();
            let response = fetch(&request).await.map_err(unreachable)?;
            if response.status() == StatusCode::UNAUTHORIZED {
                on_unauthorized.run(());
            }
            Ok(response)
        }))
    }
}

async fn fetch(request: &Request<Vec<u8>>) -> Result<Response<Vec<u8>>, JsValue> {
    let headers = web_sys::Headers::new()?;
    for (name, value) in request.headers() {
        headers.append(name.as_str(), value.to_str().unwrap_or_default())?;
    }
    let options = web_sys::RequestInit::new();
    options.set_method(request.method().as_str());
    options.set_headers(&headers);
    if !request.body().is_empty() {
        options.set_body(&Uint8Array::from(request.body().as_slice()));
    }

    let answer = window().fetch_with_str_and_init(&request.uri().to_string(), &options);
    let answer: web_sys::Response = JsFuture::from(answer).await?.unchecked_into();
    let mut response = Response::builder().status(answer.status());
    for header in Array::from(&answer.headers()) {
        let text = |index| header.unchecked_ref::<Array>().get(index).as_string().unwrap_or_default();
        response = response.header(text(0), text(1));
    }
    let body = Uint8Array::new(&JsFuture::from(answer.array_buffer()?).await?).to_vec();
    response.body(body).map_err(|error| error.to_string().into())
}
