//! Sends requests and follows their redirects.

use std::{error::Error, time::Duration};

use reqwest::{
    Client, ClientBuilder, Method, StatusCode,
    header::{CONTENT_LENGTH, CONTENT_TYPE},
};
use tokio::{sync::OnceCell, time::timeout};
use url::Url;

use super::{Answer, Request};

/// The name that sites see, and that a robots.txt can address.
pub(crate) const AGENT: &str = "Jobgrid";
pub(crate) const MOST_REDIRECTS: usize = 10;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Starts a client for addresses of the same scheme as `url`. It follows no redirect.
pub fn http_client(url: &Url) -> ClientBuilder {
    #[allow(deprecated, reason = "sqlx already brings ring, and a second provider would add minutes to the build")]
    rustls::crypto::ring::default_provider().install_default().ok();
    let builder = Client::builder().connect_timeout(CONNECT_TIMEOUT).redirect(reqwest::redirect::Policy::none());
    // Reading the system's certificates takes longer than most requests do.
    if url.scheme() == "http" { builder.tls_certs_only([]) } else { builder }
}

/// One attempt's connections, which close with it.
#[derive(Default)]
pub(crate) struct Web {
    plain: OnceCell<Client>,
    secure: OnceCell<Client>,
}

impl Web {
    /// Follows redirects, and reads the answer up to `most_bytes`.
    pub async fn send(&self, request: &Request, most_bytes: usize) -> Result<Answer, String> {
        in_time(request, async {
            let mut next = request.clone();
            for _ in 0..=MOST_REDIRECTS {
                let answer = self.exchange(&next, most_bytes).await?;
                match answer.redirect() {
                    Some(url) => redirect(&mut next, answer.status, url?)?,
                    None => return Ok(answer),
                }
            }
            Err(format!("it redirects in a loop, or more than {MOST_REDIRECTS} times"))
        })
        .await
        .map_err(|reason| format!("{request} failed: {reason}"))
    }

    /// Follows no redirect. An error gives only the reason.
    pub async fn send_once(&self, request: &Request, most_bytes: usize) -> Result<Answer, String> {
        in_time(request, self.exchange(request, most_bytes)).await
    }

    async fn exchange(&self, request: &Request, most_bytes: usize) -> Result<Answer, String> {
        let client = self.client_for(&request.url).await?;
        let mut builder = client.request(request.method.clone(), request.url.clone()).headers(request.headers.clone());
        match &request.body {
            Some(body) => builder = builder.body(body.clone()),
            // Many servers refuse these without a length.
            None if [Method::POST, Method::PUT, Method::PATCH].contains(&request.method) => {
                builder = builder.header(CONTENT_LENGTH, 0);
            }
            None => {}
        }
        Answer::read(builder.send().await.map_err(explain)?, most_bytes).await.map_err(explain)
    }

    async fn client_for(&self, url: &Url) -> Result<&Client, String> {
        let build = async || {
            let builder = http_client(url).user_agent(format!("{AGENT}/{}", env!("CARGO_PKG_VERSION")));
            let built = tokio::task::spawn_blocking(|| builder.build()).await;
            built.map_err(|error| error.to_string())?.map_err(explain)
        };
        if url.scheme() == "http" { &self.plain } else { &self.secure }.get_or_try_init(build).await
    }
}

async fn in_time(request: &Request, work: impl Future<Output = Result<Answer, String>>) -> Result<Answer, String> {
    let late =
        |_| format!("there was no whole answer within the timeout of {}", jobgrid_model::Duration(request.timeout));
    timeout(request.timeout, work).await.map_err(late)?
}

/// Any header and any body may hold a credential, so neither leaves the origin that it was written for.
fn redirect(request: &mut Request, status: StatusCode, url: Url) -> Result<(), String> {
    let becomes_get = match status {
        StatusCode::SEE_OTHER => request.method != Method::HEAD,
        StatusCode::MOVED_PERMANENTLY | StatusCode::FOUND => request.method == Method::POST,
        _ => false,
    };
    if becomes_get {
        (request.method, request.body) = (Method::GET, None);
        request.headers.remove(CONTENT_TYPE);
        request.headers.remove(CONTENT_LENGTH);
    }
    if url.origin() != request.url.origin() {
        if request.body.is_some() {
            let origin = url.origin().ascii_serialization();
            return Err(format!(
                "it redirects to {origin}, and a body is not sent on to another site; use that address"
            ));
        }
        request.headers.clear();
    }
    request.url = url;
    Ok(())
}

/// The innermost cause says what happened, and unlike the outermost it doesn't quote the address.
fn explain(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    let cause = causes.last().map(ToString::to_string).unwrap_or_default();
    if error.is_connect() { format!("can't connect ({cause}); check the address") } else { cause }
}
