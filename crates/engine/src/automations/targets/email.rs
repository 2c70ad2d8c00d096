//! `jobgrid.email`, and notices by email. The delivery's ID is in the `Message-ID`.

use futures::future::join_all;
use jobgrid_store::DueDelivery;
use lettre::{
    Address, AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor,
    address::Envelope,
    message::{
        Attachment, Mailbox, MultiPart, SinglePart,
        header::{ContentType, HeaderName, HeaderValue},
    },
    transport::smtp::{self, authentication::Credentials},
};
use url::Host;

use crate::{
    Engine,
    automations::{
        attempt::{Miss, Receipt, Sent},
        channels::{Endpoint, Kind},
        letter::{self, Letter},
    },
};

const DEFAULT_SENDER: &str = "Jobgrid <jobgrid@localhost>";
/// It leaves room for names to be encoded.
const LONGEST_HEADER: usize = 300;
const COPIES_AT_ONCE: usize = 4;
/// RFC 5321 lets a server refuse more than 100, and some take only 50.
const RECIPIENTS_AT_ONCE: usize = 50;

#[derive(Default)]
struct Email<'a> {
    /// None for a test of the mail server.
    due: Option<&'a DueDelivery>,
    to: Vec<String>,
    subject: String,
    text: String,
    attachment: Option<SinglePart>,
}

impl<'a> Email<'a> {
    fn about(engine: &Engine, due: &'a DueDelivery, to: Vec<String>, text: String) -> Self {
        let link = letter::link(engine, &due.delivery.event).map(|link| format!("\n\n{link}")).unwrap_or_default();
        Self { due: Some(due), to, subject: due.delivery.headline.clone(), text: text + &link, attachment: None }
    }

    async fn send(self, engine: &Engine) -> Sent {
        let (server, from) = engine.mail_server().await?;
        let from = mailbox(from.as_deref().unwrap_or(DEFAULT_SENDER)).map_err(Miss::ForGood)?;
        let id = self.due.map(|due| format!("<{}@{}>", due.delivery.key, from.email.domain()));
        let subject = self.subject.replace(char::is_control, " ");
        let mut builder = Message::builder().from(from).subject(subject).message_id(id);
        let mut tally = Tally::default();
        for address in &self.to {
            match mailbox(address) {
                Ok(mailbox) => builder = builder.to(mailbox),
                Err(cause) => tally.failures.push(cause),
            }
        }
        if !self.to.is_empty() && tally.failures.len() == self.to.len() {
            return tally.result();
        }
        let text = SinglePart::plain(self.text);
        let message = match self.attachment {
            Some(attachment) => builder.multipart(MultiPart::mixed().singlepart(text).singlepart(attachment)),
            None => builder.singlepart(text),
        };
        let mut message = message.map_err(|error| Miss::ForGood(format!("the email can't be written: {error}")))?;
        fold_recipients(&mut message);
        let transport = transport(server.ok_or_else(|| Kind::Smtp.unset())?)?;
        let (envelope, bytes) = (message.envelope(), message.formatted());
        tally.sent = self.due.map(|due| due.reached.clone()).unwrap_or_default();
        let waiting: Vec<_> =
            envelope.to().iter().filter(|to| !tally.sent.contains(&to.to_string())).cloned().collect();
        // With one recipient, the delivery's own outcome says it all.
        let delivery = self.due.filter(|_| self.to.len() > 1).map(|due| due.delivery.id);
        for group in waiting.chunks(RECIPIENTS_AT_ONCE) {
            match send_copy(&transport, envelope, group, &bytes).await {
                None => tally.sent.extend(group.iter().map(Address::to_string)),
                Some(error) if !may_be_about_a_recipient(&error, group) => {
                    tally.may_pass = !error.is_permanent();
                    tally.failures.push(refusal(&error));
                    break;
                }
                Some(error) if group.len() == 1 => tally.note(&group[0], Some(error)),
                // One refusal stops it for all and doesn't say whose it is, so each gets a copy of their own.
                Some(_) => {
                    for some in group.chunks(COPIES_AT_ONCE) {
                        let copies = join_all(some.chunks(1).map(|to| send_copy(&transport, envelope, to, &bytes)));
                        for (error, to) in copies.await.into_iter().zip(some) {
                            tally.note(to, error);
                        }
                        tally.remember(engine, delivery).await?;
                    }
                }
            }
            tally.remember(engine, delivery).await?;
        }
        tally.result()
    }
}

/// Who has got an email, and why the others have not.
#[derive(Default)]
struct Tally {
    sent: Vec<String>,
    failures: Vec<String>,
    may_pass: bool,
}

impl Tally {
    fn note(&mut self, to: &Address, error: Option<smtp::Error>) {
        match error {
            None => self.sent.push(to.to_string()),
            Some(error) if error.is_permanent() => self.failures.push(format!("the mail server refused {to}: {error}")),
            Some(error) => {
                self.may_pass = true;
                self.failures.push(format!("the mail server can't take it for {to} now: {error}"));
            }
        }
    }

    /// At once, so that an attempt that runs out of time doesn't repeat it for them either.
    async fn remember(&self, engine: &Engine, delivery: Option<i64>) -> Sent<()> {
        let Some(delivery) = delivery else { return Ok(()) };
        Ok(engine.shared.store.note_reached(delivery, &self.sent).await?)
    }

    fn result(self) -> Sent {
        let is_whole = self.failures.is_empty();
        let mut parts = self.failures;
        parts.extend((!self.sent.is_empty()).then(|| format!("sent to {}", self.sent.join(", "))));
        match (is_whole, self.may_pass) {
            (true, _) => Ok(Receipt::from(parts.join("; "))),
            (false, true) => Err(Miss::ForNow(parts.join("; "))),
            (false, false) => Err(Miss::ForGood(parts.join("; "))),
        }
    }
}

/// A line may have 998 bytes, and the library writes all recipients on one.
fn fold_recipients(message: &mut Message) {
    if message.headers().get_raw("To").is_some_and(|line| line.len() > LONGEST_HEADER) {
        let to: Vec<_> = message.envelope().to().iter().map(Address::to_string).collect();
        let name = HeaderName::new_from_ascii_str("To");
        message.headers_mut().insert_raw(HeaderValue::dangerous_new_pre_encoded(
            name,
            to.join(", "),
            to.join(",\r\n "),
        ));
    }
}

/// Gives the error, if there is one.
async fn send_copy(
    transport: &AsyncSmtpTransport<Tokio1Executor>,
    original: &Envelope,
    to: &[Address],
    bytes: &[u8],
) -> Option<smtp::Error> {
    let envelope = Envelope::new(original.from().cloned(), to.to_vec()).expect("it has a recipient");
    transport.send_raw(&envelope, bytes).await.err()
}

/// The codes 53x and 454 are about signing in, and trying that again and again would lock the account. With 421 the
/// server closes. The library itself refuses an address that is not ASCII, unless the server can take it.
fn may_be_about_a_recipient(error: &smtp::Error, group: &[Address]) -> bool {
    match error.status() {
        Some(code) => !["53", "454", "421"].iter().any(|start| code.to_string().starts_with(start)),
        None => error.is_client() && group.iter().any(|to| !to.to_string().is_ascii()),
    }
}

pub(in crate::automations) async fn send(engine: &Engine, letter: &Letter<'_>) -> Sent {
    let mut email = Email::about(engine, letter.due, letter.recipients()?, letter.message()?);
    email.subject = letter.text("subject")?.unwrap_or(email.subject);
    if letter.automation.properties.get("attachment").is_some_and(|wanted| wanted == true) {
        let json = ContentType::parse("application/json").expect("it is a media type");
        email.attachment = Some(match &letter.document {
            Some(text) => Attachment::new("data.txt".to_owned()).body(text.clone(), ContentType::TEXT_PLAIN),
            None => Attachment::new("data.json".to_owned()).body(letter.json(), json),
        });
    }
    email.send(engine).await
}

pub(in crate::automations) async fn send_notice(engine: &Engine, due: &DueDelivery, address: &str) -> Sent {
    Email::about(engine, due, vec![address.to_owned()], letter::account(due)).send(engine).await
}

/// With an empty `to` it only connects and signs in.
pub(in crate::automations) async fn test(engine: &Engine, to: &str) -> Sent {
    if !to.is_empty() {
        let (subject, text) = ("A test from Jobgrid".to_owned(), "Jobgrid can send email.".to_owned());
        return Email { to: vec![to.to_owned()], subject, text, ..Email::default() }.send(engine).await;
    }
    let server = engine.mail_server().await?.0.ok_or_else(|| Kind::Smtp.unset())?;
    match transport(server)?.test_connection().await.map_err(|error| Miss::ForNow(refusal(&error)))? {
        true => Ok(Receipt::from("the mail server answers".to_owned())),
        false => Err(Miss::ForNow("the mail server hung up".to_owned())),
    }
}

pub(in crate::automations) fn mailbox(address: &str) -> Result<Mailbox, String> {
    address.parse().map_err(|_| format!("`{address}` is not an email address; write one such as ops@example.com"))
}

pub(in crate::automations) fn transport(
    Endpoint { mut url, user, password }: Endpoint,
) -> Sent<AsyncSmtpTransport<Tokio1Executor>> {
    let is_local = match url.host() {
        Some(Host::Ipv6(address)) => address.is_loopback(),
        _ => matches!(url.host_str(), Some("localhost" | "127.0.0.1")),
    };
    // A password never crosses a network in the clear.
    if password.is_some() && url.scheme() == "smtp" && !is_local {
        url.set_query(Some("tls=required"));
    }
    let builder = AsyncSmtpTransport::<Tokio1Executor>::from_url(url.as_str());
    let builder = builder.map_err(|error| Miss::ForGood(format!("the mail server's URL can't be used: {error}")))?;
    Ok(match password {
        Some(password) => builder.credentials(Credentials::new(user, password)).build(),
        None => builder.build(),
    })
}

fn refusal(error: &smtp::Error) -> String {
    match error.is_permanent() {
        true => format!("the mail server refused: {error}"),
        false => format!("the mail server can't take it now: {error}"),
    }
}
