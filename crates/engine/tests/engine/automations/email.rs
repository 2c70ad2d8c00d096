use jobgrid_model::{access::COMMAND_EXITED, event::Audience};
use jobgrid_testing::{Email, Smtp};

use super::*;

async fn set_up(rig: &Rig, url: &str) {
    let smtp = Channel { url: url.to_owned(), ..Channel::default() };
    let channels = Channels { smtp, smtp_from: "Jobgrid <jobs@example.com>".into(), ..Channels::default() };
    rig.engine.save_channels(channels, "admin").await.unwrap();
}

async fn emails(smtp: &Smtp, count: usize) -> Vec<Email> {
    eventually(|| Some(smtp.emails()).filter(|emails| emails.len() >= count)).await
}

#[tokio::test]
async fn an_email_waits_for_its_server_and_carries_the_data() {
    let Some(smtp) = Smtp::start_with(&["jobs", "p@ss:word"]) else { return };
    let rig = Rig::start(NOW).await;
    let properties = json!({"to": "a@example.com, ops@example.com", "subject": "{{ event.note }}", "attachment": true});
    let automation = automate(&rig, when("dataset", "late", "rates"), "email", properties).await;
    raise(&rig, "late", "rates", json!({"note": "Spät\r\nBcc: thief@example.com"})).await;
    let waiting = after_attempts(&rig, automation, 1).await.remove(0);
    assert!(waiting.attempts[0].result.starts_with("no mail server is set up"));

    set_up(&rig, &smtp.url.replace("//", "//jobs:p%40ss%3Aword@")).await;
    rig.move_to(waiting.retry_at.unwrap()).await;
    assert_eq!(after_attempts(&rig, automation, 2).await[0].outcome, AutomationOutcome::Delivered);

    let [email] = &emails(&smtp, 1).await[..] else { panic!("one email") };
    assert_eq!((&*email.from, email.to.join(" ")), ("jobs@example.com", "a@example.com ops@example.com".to_owned()));
    assert_eq!(email.subject.split_whitespace().collect::<Vec<_>>(), ["Spät", "Bcc:", "thief@example.com"]);
    assert_eq!(email.message_id, format!("<{}@example.com>", waiting.key));
    assert!(email.text.starts_with("Dataset 'rates' is late.") && email.text.contains("jobgrid.test/datasets/rates"));
    let attached: Value = serde_json::from_str(&email.attachments[0].1).unwrap();
    assert_eq!((&*email.attachments[0].0, &attached["id"]), ("data.json", &json!("rates")));
}

#[tokio::test]
async fn notices_go_by_email_to_those_who_chose_that_and_a_failure_is_told_once() {
    let Some(smtp) = Smtp::start() else { return };
    let rig = Rig::start(NOW).await;
    set_up(&rig, &smtp.url).await;
    for (user, address, notices) in
        [("viewer", "v@example.com", true), ("author", "a@example.com", false), ("admin", "refused@example.com", true)]
    {
        let choice = EmailChoice { address: address.into(), notices, available: false };
        assert!(rig.engine.choose_email(&rig.user(user).await, choice).await.unwrap().available);
    }
    let workflow =
        rig.deploy("name: load\nexperts: [viewer, author]\nsteps: [{id: s, type: alert, with: {message: hi}}]").await;
    let error = format!("It broke; {COMMAND_EXITED} 1: the end of its log");
    let event = Event::of_workflow(rig.engine.now(), workflow, "error").saying(error);
    rig.store.record(event.telling(Audience::Subscribers, NoticeKind::Error)).await.unwrap();

    let reports = rig.until(async || Some(automation_notices(&rig, "admin").await).filter(|it| !it.is_empty())).await;
    assert!(reports[0].starts_with("A notice could not be emailed to admin"), "{reports:?}");
    rig.until(async || rig.store.delivery_lanes().await.unwrap().is_empty().then_some(())).await;
    let [email] = &emails(&smtp, 1).await[..] else { panic!("one email") };
    assert_eq!((&*email.to[0], &*email.subject), ("v@example.com", "Workflow 'load' has an error"));
    assert!(email.text.contains("It broke") && !email.text.contains("its log"), "{}", email.text);
    assert_eq!(automation_notices(&rig, "admin").await.len(), 1);
}

#[tokio::test]
async fn a_refused_recipient_is_named_and_the_others_get_the_email() {
    let Some(smtp) = Smtp::start() else { return };
    let rig = Rig::start(NOW).await;
    set_up(&rig, &smtp.url).await;
    let properties = json!({"to": "a@example.com, refused@example.com, {{ event.who }}, b@example.com"});
    let automation = automate(&rig, when("dataset", "late", "rates"), "email", properties).await;
    raise(&rig, "late", "rates", json!({"who": "nobody"})).await;

    let delivery = after_attempts(&rig, automation, 1).await.remove(0);
    assert_eq!(delivery.outcome, AutomationOutcome::Failed);
    let report = automation_notices(&rig, "admin").await.remove(0);
    for part in ["`nobody` is not an email", "refused refused@example.com", "sent to a@example.com, b@example.com"] {
        assert!(report.contains(part), "{report}");
    }
    let mut got: Vec<_> = emails(&smtp, 2).await.into_iter().map(|it| (it.to.join(" "), it.message_id)).collect();
    got.sort();
    let id = format!("<{}@example.com>", delivery.key);
    assert_eq!(got, ["a@example.com", "b@example.com"].map(|to| (to.to_owned(), id.clone())));
}

#[tokio::test]
async fn more_recipients_than_a_server_takes_at_once_all_get_the_email() {
    let Some(smtp) = Smtp::start() else { return };
    let rig = Rig::start(NOW).await;
    set_up(&rig, &smtp.url).await;
    let to: Vec<_> = (0..120).map(|n| format!("user{n}@example.com")).collect();
    let automation = automate(&rig, when("dataset", "late", "rates"), "email", json!({"to": to.join(", ")})).await;
    raise(&rig, "late", "rates", json!({})).await;
    assert_eq!(after_attempts(&rig, automation, 1).await[0].outcome, AutomationOutcome::Delivered);
    assert_eq!(emails(&smtp, 3).await.into_iter().flat_map(|email| email.to).collect::<Vec<_>>(), to);
}

#[tokio::test]
async fn a_mailbox_that_stays_full_does_not_keep_the_email_from_the_others() {
    let Some(smtp) = Smtp::start() else { return };
    let rig = Rig::start(NOW).await;
    set_up(&rig, &smtp.url).await;
    let properties = json!({"to": "full@example.com, ops@example.com"});
    let automation = automate(&rig, when("dataset", "late", "rates"), "email", properties).await;
    raise(&rig, "late", "rates", json!({})).await;
    assert!(after_attempts(&rig, automation, 1).await[0].attempts[0].result.ends_with("sent to ops@example.com"));
    for attempts in 1..12 {
        rig.move_to(after_attempts(&rig, automation, attempts).await[0].retry_at.unwrap()).await;
    }
    assert_eq!(after_attempts(&rig, automation, 12).await[0].outcome, AutomationOutcome::Failed);
    assert!(automation_notices(&rig, "admin").await[0].contains("can't take it for full@example.com"));
    let [email] = &emails(&smtp, 1).await[..] else { panic!("one email") };
    assert_eq!(email.to, ["ops@example.com"]);
}

#[tokio::test]
async fn a_retry_goes_only_to_those_who_lack_the_email_also_after_a_restart() {
    let Some(smtp) = Smtp::start() else { return };
    let mut rig = Rig::start(NOW).await;
    set_up(&rig, &smtp.url).await;
    let mut to: Vec<_> = (0..50).map(|n| format!("user{n}@example.com")).collect();
    to.push("busy@example.com".to_owned());
    let automation = automate(&rig, when("dataset", "late", "rates"), "email", json!({"to": to.join(", ")})).await;
    raise(&rig, "late", "rates", json!({})).await;
    rig.restart_at(after_attempts(&rig, automation, 1).await[0].retry_at.unwrap()).await;
    assert_eq!(after_attempts(&rig, automation, 2).await[0].outcome, AutomationOutcome::Delivered);
    assert_eq!(emails(&smtp, 2).await.into_iter().flat_map(|email| email.to).collect::<Vec<_>>(), to);
}
