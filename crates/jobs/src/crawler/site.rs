//! Fetches one site's pages politely: one at a time, with pauses, and only where its robots.txt allows.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use reqwest::{StatusCode, header::HeaderMap};
use texting_robots::Robot;
use tokio::time::{Instant, sleep_until};
use url::{Origin, Position, Url};

use crate::http::{AGENT, Answer, MOST_REDIRECTS, Request, Web};

const PAGE_BYTES: usize = 10_000_000;
/// As much as RFC 9309 asks a crawler to read.
const ROBOTS_BYTES: usize = 512_000;
const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
/// A site that answers slowly gets as long again to recover, up to this.
const LONGEST_OWN_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_secs(300);
const TRIES: u32 = 3;

/// Why a page gave no rows.
pub(super) enum Miss {
    /// It is not to be read, and nothing is wrong.
    Skipped(String),
    Broken(String),
    /// It may well be there another time.
    Outage(String),
    /// The crawl can't go on.
    Refused(String),
}

impl Miss {
    pub fn reason(&self) -> &str {
        let (Self::Skipped(reason) | Self::Broken(reason) | Self::Outage(reason) | Self::Refused(reason)) = self;
        reason
    }
}

pub(super) struct Site {
    web: Web,
    start: Request,
    robots: HashMap<Origin, Robot>,
    crawl_delay: Duration,
    /// When the last answer ended, and how long to wait from then.
    rest: Option<(Instant, Duration)>,
    /// Paths with their queries.
    fetched: HashSet<String>,
    pages_requested: usize,
}

impl Site {
    pub fn new(start: Request) -> Self {
        let (web, robots, crawl_delay, rest, fetched, pages_requested) = Default::default();
        Self { web, start, robots, crawl_delay, rest, fetched, pages_requested }
    }

    /// A page counts once, with its redirects and retries.
    pub fn pages_requested(&self) -> usize {
        self.pages_requested
    }

    /// Sites commonly move between `http` and `https`, and to or from `www.`.
    pub fn holds(&self, url: &Url) -> bool {
        let site = |url: &Url| (url.host_str().map(|host| host.trim_start_matches("www.").to_owned()), url.port());
        site(url) == site(&self.start.url)
    }

    pub async fn fetch(&mut self, mut url: Url) -> Result<Answer, Miss> {
        let mut trail: Vec<Url> = Vec::new();
        loop {
            if !trail.iter().any(|earlier| path(earlier) == path(&url)) && !self.fetched.insert(path(&url).to_owned()) {
                return Err(Miss::Skipped("it leads to a page that was fetched already".to_owned()));
            }
            if !self.is_allowed(&url).await? {
                return Err(Miss::Skipped("the site's robots.txt forbids it".to_owned()));
            }
            self.pages_requested += usize::from(trail.is_empty());
            let answer = self.request(&url, false).await?;
            trail.push(url);
            url = match answer.redirect() {
                Some(next) => next.map_err(Miss::Broken)?,
                None => return as_page(answer),
            };
            if trail.contains(&url) || trail.len() > MOST_REDIRECTS {
                return Err(Miss::Broken("it is a redirect loop".to_owned()));
            }
            if !self.holds(&url) {
                let origin = url.origin().ascii_serialization();
                return Err(Miss::Skipped(format!("it redirects to another site, {origin}")));
            }
        }
    }

    async fn is_allowed(&mut self, url: &Url) -> Result<bool, Miss> {
        if !self.robots.contains_key(&url.origin()) {
            let robot = self.read_robots(url).await.map_err(|reason| {
                let message = format!("the site's robots.txt must be read first, but {reason}");
                if url.origin() == self.start.url.origin() { Miss::Refused(message) } else { Miss::Broken(message) }
            })?;
            let seconds = robot.delay.filter(|seconds| *seconds > 0.0).unwrap_or_default();
            self.crawl_delay = self.crawl_delay.max(Duration::try_from_secs_f32(seconds).unwrap_or(Duration::MAX));
            self.robots.insert(url.origin(), robot);
        }
        Ok(self.robots[&url.origin()].allowed(url.as_str()))
    }

    /// By RFC 9309, a missing file allows everything, and one that is out of reach allows nothing.
    async fn read_robots(&mut self, url: &Url) -> Result<Robot, String> {
        let address = url.join("/robots.txt").map_err(|error| error.to_string())?;
        let answer = self.request(&address, true).await.map_err(|miss| miss.reason().to_owned())?;
        let rules = if answer.status.is_success() { &answer.body[..] } else { &[] };
        Robot::new(AGENT, rules).map_err(|error| format!("it can't be understood: {error}"))
    }

    async fn request(&mut self, url: &Url, is_robots: bool) -> Result<Answer, Miss> {
        let start = &self.start;
        let is_as_safe =
            url.origin() == start.url.origin() || (url.scheme() == "https" && url.host() == start.url.host());
        let headers = if is_as_safe { start.headers.clone() } else { HeaderMap::new() };
        let request = Request { url: url.clone(), headers, shown: path(url).to_owned(), ..start.clone() };
        let mut tries = 0;
        loop {
            self.pause().await?;
            let began = Instant::now();
            let answer = if is_robots {
                self.web.send(&request, ROBOTS_BYTES).await
            } else {
                self.web.send_once(&request, PAGE_BYTES).await
            };
            let pause = began.elapsed().clamp(SHORTEST_PAUSE, LONGEST_OWN_PAUSE);
            self.rest = Some((Instant::now(), pause));
            let answer = answer.map_err(Miss::Outage)?;
            let is_busy = matches!(answer.status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE);
            tries += 1;
            if is_busy {
                let asked = answer.retry_after().unwrap_or(Duration::from_secs(tries.into()));
                self.rest = Some((Instant::now(), pause.max(asked)));
            }
            match answer.status {
                _ if is_busy && tries < TRIES => {}
                status if is_busy || status.is_server_error() => {
                    return Err(Miss::Outage(format!("the server answered with {status}")));
                }
                _ => return Ok(answer),
            }
        }
    }

    async fn pause(&self) -> Result<(), Miss> {
        let Some((since, pause)) = self.rest else { return Ok(()) };
        let pause = pause.max(self.crawl_delay);
        if pause > LONGEST_WAIT {
            let (asked, limit) = (pause.as_secs(), LONGEST_WAIT.as_secs());
            return Err(Miss::Refused(format!(
                "the site asks for a pause of {asked} seconds, over the limit of {limit}"
            )));
        }
        sleep_until(since + pause).await;
        Ok(())
    }
}

fn path(url: &Url) -> &str {
    &url[Position::BeforePath..]
}

fn as_page(answer: Answer) -> Result<Answer, Miss> {
    let media_type = answer.media_type();
    if !answer.status.is_success() {
        Err(Miss::Broken(format!("the server answered with {}", answer.status)))
    } else if !media_type.is_empty() && !media_type.contains("html") {
        Err(Miss::Skipped(format!("it is {media_type}, and not a web page")))
    } else if answer.is_cut {
        Err(Miss::Broken(format!("it is larger than the limit of {} MB", PAGE_BYTES / 1_000_000)))
    } else {
        Ok(answer)
    }
}
