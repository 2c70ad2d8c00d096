//! A web server on loopback that records what it is asked.

use std::{
    sync::{Arc, Mutex},
    time::Instant,
};

use axum::{
    Router,
    http::{HeaderMap, Method, StatusCode, Uri},
    response::{Html, IntoResponse, Response},
};
use tokio::net::TcpListener;

#[derive(Clone, Debug)]
pub struct Asked {
    pub method: Method,
    /// With its query.
    pub path: String,
    pub headers: HeaderMap,
    pub body: String,
    pub at: Instant,
}

pub struct Server {
    pub url: String,
    asked: Arc<Mutex<Vec<Asked>>>,
}

impl Server {
    pub async fn new(answer: impl Fn(&Asked) -> Response + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), asked: Arc::default() };
        let (record, answer) = (server.asked.clone(), Arc::new(answer));
        let handle = move |method: Method, uri: Uri, headers: HeaderMap, body: String| {
            let asked = Asked { method, path: uri.to_string(), headers, body, at: Instant::now() };
            record.lock().unwrap().push(asked.clone());
            std::future::ready(answer(&asked))
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(handle)).into_future());
        server
    }

    /// Serves these pages by their paths, and nothing else.
    pub async fn with_pages(pages: &[(&'static str, &str)]) -> Self {
        let pages: Vec<_> = pages.iter().map(|&(path, html)| (path, html.to_owned())).collect();
        let find = move |asked: &Asked| pages.iter().find(|(path, _)| *path == asked.path).map(|(_, html)| page(html));
        Self::new(move |asked| find(asked).unwrap_or_else(|| status(404))).await
    }

    pub fn at(&self, path: &str) -> String {
        format!("{}{path}", self.url)
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }

    pub fn last(&self) -> Asked {
        self.asked().pop().unwrap()
    }

    pub fn paths(&self) -> Vec<String> {
        self.asked().into_iter().map(|asked| asked.path).collect()
    }
}

pub fn page(html: &str) -> Response {
    Html(html.to_owned()).into_response()
}

pub fn status(code: u16) -> Response {
    StatusCode::from_u16(code).unwrap().into_response()
}

pub fn with_header(code: u16, name: &'static str, value: &str, body: impl Into<axum::body::Body>) -> Response {
    Response::builder().status(code).header(name, value).body(body.into()).unwrap()
}

pub fn redirect(code: u16, to: &str) -> Response {
    with_header(code, "location", to, "")
}
