//! Carries a page's API calls straight to the API's router.

use axum::{Router, body::Body};
use futures::future::BoxFuture;
use http::{
    HeaderMap, Request, Response,
    header::{AUTHORIZATION, COOKIE},
};
use jobgrid_client::Transport;
use tower::ServiceExt;

pub struct InProcess {
    api: Router,
    credentials: HeaderMap,
}

impl InProcess {
    pub fn on_behalf_of(page: &Request<Body>, api: Router) -> Self {
        let credentials = page.headers().iter().filter(|(name, _)| [COOKIE, AUTHORIZATION].contains(name));
        Self { api, credentials: credentials.map(|(name, value)| (name.clone(), value.clone())).collect() }
    }
}

impl Transport for InProcess {
    fn send(&self, mut request: Request<Vec<u8>>) -> BoxFuture<'static, Result<Response<Vec<u8>>, String>> {
        request.headers_mut().extend(self.credentials.clone());
        let api = self.api.clone();
        Box::pin(async move {
            let Ok(response) = api.oneshot(request.map(Body::from)).await;
            let (head, body) = response.into_parts();
            let body = axum::body::to_bytes(body, usize::MAX).await.map_err(|error| error.to_string())?;
            Ok(Response::from_parts(head, body.into()))
        })
    }
}
