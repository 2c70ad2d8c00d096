//! The mail server and the NATS server. Their addresses are a stored item, and their passwords are secrets.

use jobgrid_model::api::{Channel, ChannelTest, Channels, EmailChoice, Item, User, decoded, encoded};
use url::Url;

use super::{
    attempt::{Miss, in_time},
    targets::{email, queue},
};
use crate::{Engine, EngineError, Result, workers::NatsOptions};

/// The channels that the server was started with. They count where an admin has set none.
#[derive(Clone, Default)]
pub struct Presets {
    pub smtp_url: Option<String>,
    pub smtp_from: Option<String>,
    pub nats: NatsOptions,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Smtp,
    Nats,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Endpoint {
    /// Without the user and the password.
    pub url: Url,
    pub user: String,
    pub password: Option<String>,
}

impl Kind {
    fn label(self) -> &'static str {
        if self == Self::Smtp { "mail server" } else { "NATS server" }
    }

    fn secret(self) -> &'static str {
        if self == Self::Smtp { "SMTP_CHANNEL_PASSWORD" } else { "NATS_CHANNEL_PASSWORD" }
    }

    /// Deliveries wait for an admin to put that right.
    pub fn unset(self) -> Miss {
        Miss::ForNow(format!("no {} is set up; an admin can set one under Admin, Channels", self.label()))
    }

    /// `password` counts if the URL has none. The error doesn't quote the URL, which may hold one.
    fn parse(self, text: &str, password: Option<&str>) -> Result<Endpoint> {
        let [plain, secure] = if self == Self::Smtp { ["smtp", "smtps"] } else { ["nats", "tls"] };
        let is_usable = |url: &Url| [plain, secure].contains(&url.scheme()) && url.host().is_some();
        let mut url = Url::parse(text.trim()).ok().filter(is_usable).ok_or_else(|| {
            EngineError::Invalid(format!(
                "the {}'s URL must read {plain}://HOST:PORT or {secure}://HOST:PORT",
                self.label()
            ))
        })?;
        let mut user = decoded(url.username());
        let mut password = url.password().map(decoded).or(password.map(str::to_owned)).filter(|it| !it.is_empty());
        // To NATS, a user alone is a token.
        if self == Self::Nats && password.is_none() && !user.is_empty() {
            password = Some(std::mem::take(&mut user));
        }
        url.set_password(None).and_then(|()| url.set_username("")).ok();
        Ok(Endpoint { url, user, password })
    }
}

impl Endpoint {
    pub fn of_nats(url: &str) -> Result<Self> {
        Kind::Nats.parse(url, None)
    }

    /// With its user, and never its password.
    pub(super) fn shown(&self) -> String {
        let mut url = self.url.clone();
        url.set_username(&encoded(&self.user).to_string()).ok();
        url.into()
    }
}

impl Engine {
    pub async fn channels(&self) -> Result<Channels> {
        let Channels { smtp, smtp_from, nats } = self.stored_channels().await?;
        let describe = |kind: Kind, channel: Channel| Channel {
            has_password: self.stored_password(kind).is_some(),
            preset: self.preset(kind).and_then(|url| kind.parse(url, None).ok()).map(|server| server.shown()),
            ..channel
        };
        Ok(Channels { smtp: describe(Kind::Smtp, smtp), smtp_from, nats: describe(Kind::Nats, nats) })
    }

    pub async fn save_channels(&self, new: Channels, by: &str) -> Result<Channels> {
        let parse = |kind: Kind, channel: &Channel| {
            let password = channel.password.clone().or_else(|| self.stored_password(kind));
            (!channel.url.trim().is_empty()).then(|| kind.parse(&channel.url, password.as_deref())).transpose()
        };
        let (smtp, nats) = (parse(Kind::Smtp, &new.smtp)?, parse(Kind::Nats, &new.nats)?);
        let smtp_from = new.smtp_from.trim().to_owned();
        if !smtp_from.is_empty() {
            email::mailbox(&smtp_from).map_err(EngineError::Invalid)?;
        }
        smtp.clone().map(email::transport).transpose()?;

        for (kind, server) in [(Kind::Smtp, &smtp), (Kind::Nats, &nats)] {
            match server.as_ref().and_then(|server| server.password.clone()) {
                password if password == self.stored_password(kind) => {}
                Some(password) => drop(self.vault().set_secret(kind.secret(), &password, by).await?),
                None => drop(self.vault().delete_secret(kind.secret(), by).await?),
            }
        }
        let stored = |server: Option<Endpoint>| Channel {
            url: server.map(|it| it.shown()).unwrap_or_default(),
            ..Channel::default()
        };
        self.shared.store.save_item(&Channels { smtp: stored(smtp), smtp_from, nats: stored(nats) }, by).await?;
        self.reach_listener().await;
        self.channels().await
    }

    /// Says what answered.
    pub async fn test_channel(&self, test: &ChannelTest) -> Result<String> {
        let receipt = match test {
            ChannelTest::Smtp { to } => in_time(email::test(self, to.trim())).await,
            ChannelTest::Nats => in_time(queue::test(self)).await,
        };
        let masked = |text: String| self.vault().contents().mask.text(&text);
        receipt.map(|it| it.result).map_err(|miss| EngineError::Invalid(masked(EngineError::from(miss).to_string())))
    }

    pub async fn email_choice(&self, user: &User) -> Result<EmailChoice> {
        let available = !self.stored_channels().await?.smtp.url.is_empty() || self.preset(Kind::Smtp).is_some();
        Ok(EmailChoice { available, ..self.shared.store.email_choice(user).await? })
    }

    pub async fn choose_email(&self, user: &User, mut choice: EmailChoice) -> Result<EmailChoice> {
        choice.address = choice.address.trim().to_owned();
        if choice.notices || !choice.address.is_empty() {
            choice.address = email::mailbox(&choice.address).map_err(EngineError::Invalid)?.email.to_string();
        }
        self.shared.store.choose_email(user, &choice).await?;
        self.email_choice(user).await
    }

    /// The server, and the sender.
    pub(super) async fn mail_server(&self) -> Result<(Option<Endpoint>, Option<String>)> {
        let Channels { smtp, smtp_from, .. } = self.stored_channels().await?;
        let senders = [Some(smtp_from), self.shared.hub.presets.smtp_from.clone()];
        Ok((self.endpoint(Kind::Smtp, &smtp)?, senders.into_iter().flatten().find(|from| !from.is_empty())))
    }

    pub(super) async fn nats_server(&self) -> Result<Option<Endpoint>> {
        self.endpoint(Kind::Nats, &self.stored_channels().await?.nats)
    }

    fn endpoint(&self, kind: Kind, stored: &Channel) -> Result<Option<Endpoint>> {
        match stored.url.is_empty() {
            true => self.preset(kind).map(|url| kind.parse(url, None)).transpose(),
            false => kind.parse(&stored.url, self.stored_password(kind).as_deref()).map(Some),
        }
    }

    async fn stored_channels(&self) -> Result<Channels> {
        let unset = Channels::default();
        Ok(self.shared.store.item(unset.name()).await?.unwrap_or(unset))
    }

    fn stored_password(&self, kind: Kind) -> Option<String> {
        self.vault().contents().secrets.get(kind.secret()).cloned()
    }

    fn preset(&self, kind: Kind) -> Option<&str> {
        let presets = &self.shared.hub.presets;
        if kind == Kind::Smtp { &presets.smtp_url } else { &presets.nats.url }.as_deref().filter(|url| !url.is_empty())
    }
}

impl From<Miss> for EngineError {
    fn from(miss: Miss) -> Self {
        let (Miss::Skipped(reason) | Miss::ForNow(reason) | Miss::ForGood(reason)) = miss;
        Self::Invalid(reason)
    }
}
