//! The running server: the API and the pages on one address.

use std::{
    io,
    net::SocketAddr,
    num::NonZeroUsize,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use axum::serve::ListenerExt;
use jobgrid_engine::{DataFolder, LINGERING};
use tokio::net::TcpListener;
use url::Url;

use crate::{
    api::{self, AppState},
    auth::{Proxies, oidc::OidcOptions},
    channels::ChannelOptions,
    headers,
    installation::{Installation, Purpose, Storage},
    memory, pages,
};

/// How long open requests get to finish once the steps have stopped.
const REQUEST_GRACE: Duration = Duration::from_secs(2);
const CLOSING: Duration = Duration::from_secs(10);

#[derive(Clone, clap::Args)]
pub struct Options {
    #[command(flatten)]
    pub storage: Storage,
    /// The address to serve on; port 0 takes a free one
    #[arg(long, value_name = "HOST:PORT", env = "JOBGRID_LISTEN", default_value = "127.0.0.1:3000")]
    pub listen: String,
    /// How many steps run at once
    #[arg(long, value_name = "N", env = "JOBGRID_SLOTS", default_value = "16")]
    pub slots: NonZeroUsize,
    /// How long running steps get to finish after SIGTERM or Ctrl-C; a second signal ends the wait
    #[arg(long, value_name = "DURATION", env = "JOBGRID_GRACE", default_value = "25s")]
    pub grace: jobgrid_model::Duration,
    /// The address that people open, if a proxy stands in front; https:// marks the sign-in cookie Secure
    #[arg(long, value_name = "URL", env = "JOBGRID_PUBLIC_URL")]
    pub public_url: Option<Url>,
    #[command(flatten)]
    pub proxies: Proxies,
    #[command(flatten)]
    pub channels: ChannelOptions,
    #[command(flatten)]
    pub oidc: OidcOptions,
}

pub struct Server {
    listener: TcpListener,
    installation: Installation,
    app: Arc<AppState>,
    /// Where people open it.
    url: String,
    grace: Duration,
    proxies: Proxies,
}

impl Server {
    /// Takes the data and the address, and carries on with any runs that were left unfinished.
    pub async fn start(options: Options) -> Result<Self> {
        // The address comes first: a start that can't serve must not begin any step.
        let listener = match bind(&options.listen).await {
            Ok(listener) => listener,
            Err(error) => {
                if options.storage.database_url.is_none() {
                    DataFolder::open(&options.storage.data)?.lock()?;
                }
                bail!("can't listen on {}: {error}; choose another address with --listen", options.listen);
            }
        };
        let url = match &options.public_url {
            Some(url) => url.origin().ascii_serialization(),
            None => format!("http://{}", listener.local_addr()?),
        };
        let (channels, provider) = (options.channels.into(), options.oidc.provider(&url.parse()?)?);
        let installation =
            Installation::open(&options.storage, options.slots.get(), Purpose::Server(url.clone(), channels)).await?;
        let app = Arc::new(AppState::new(&installation, options.public_url, provider).await?);
        let database = if installation.store.can_be_shared() { "postgres" } else { "sqlite" };
        tracing::info!(address = %listener.local_addr()?, database, version = env!("CARGO_PKG_VERSION"), "serving");
        Ok(Self { listener, installation, app, url, grace: options.grace.0, proxies: options.proxies })
    }

    pub fn address(&self) -> SocketAddr {
        self.listener.local_addr().expect("a bound listener has an address")
    }

    /// The one-time link that creates the first admin, while there is none.
    pub async fn setup_link(&self) -> Option<String> {
        self.app.setup_token.lock().await.as_ref().map(|token| format!("{}/setup?token={token}", self.url))
    }

    /// Serves until `stop`, and then until the running steps have ended, the grace period is over or `hurry` comes.
    /// Steps that are still running then are interrupted, and the next driver carries their runs on.
    pub async fn run(self, stop: impl Future<Output = ()>, hurry: impl Future<Output = ()>) -> Result<()> {
        let Self { listener, installation, app, grace, proxies, .. } = self;
        tokio::spawn(memory::release_when_runs_are_quiet(installation.engine.subscribe(), installation.store.clone()));
        let api = api::router(app.clone());
        let router =
            proxies.see_through(headers::protect(api.clone().merge(pages::router(api)), app.public_url.as_ref()));
        // Describing the API took megabytes.
        memory::release();
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let serving = axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>())
            .with_graceful_shutdown(app.stopping.clone().cancelled_owned());
        let mut serving = tokio::spawn(serving.into_future());

        let ending = tokio::select! {
            () = stop => Ok(()),
            () = installation.engine.stopped() => Err(anyhow::anyhow!("the engine has stopped; the log says why")),
            served = &mut serving => return served?.context("the server stopped"),
        };
        let finishing = async {
            let grace_in_words = jobgrid_model::Duration(grace);
            tracing::info!("stopping; running steps get {grace_in_words} to finish, or until a second signal");
            installation.engine.let_steps_finish(grace).await;
        };
        tokio::select! {
            biased;
            () = hurry => {}
            () = finishing => {}
        }
        app.stopping.cancel();
        installation.engine.shut_down().await;
        if tokio::time::timeout(REQUEST_GRACE, &mut serving).await.is_err() {
            serving.abort();
        }
        // Closing waits for queries under way, which a database that has vanished never answers.
        tokio::time::timeout(CLOSING, installation.close()).await.ok();
        tracing::info!("stopped");
        ending
    }
}

async fn bind(address: &str) -> io::Result<TcpListener> {
    let began = Instant::now();
    loop {
        match TcpListener::bind(address).await {
            Err(error) if error.kind() == io::ErrorKind::AddrInUse && began.elapsed() < LINGERING => {}
            bound => return bound,
        }
        tokio::time::sleep(LINGERING / 50).await;
    }
}
