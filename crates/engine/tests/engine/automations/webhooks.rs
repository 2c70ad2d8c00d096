use base64::{Engine as _, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use jobgrid_testing::{Call, Receiver};

use super::*;

fn body(call: &Call) -> Value {
    serde_json::from_str(&call.body).unwrap()
}

#[tokio::test]
async fn a_webhook_is_signed_and_retried_with_backoff_and_one_id_across_a_restart() {
    let (mut rig, receiver) = (Rig::start(NOW).await, Receiver::start(&[503, 429, 200]));
    rig.engine.vault().set_secret("HOOK", "a signing key", "admin").await.unwrap();
    let properties = json!({"url": format!("{}/in/{{{{ event.id }}}}", receiver.url), "secret": "HOOK"});
    let automation = automate(&rig, when("dataset", "late", "*"), "webhook", properties).await;
    raise(&rig, "late", "a/b?c", json!({"rows": 3})).await;

    let first_retry = after_attempts(&rig, automation, 1).await[0].retry_at.unwrap();
    assert_eq!((first_retry - rig.engine.now()).num_seconds(), 1);
    rig.move_to(first_retry).await;
    let second_retry = after_attempts(&rig, automation, 2).await[0].retry_at.unwrap();
    assert_eq!((second_retry - first_retry).num_seconds(), 3);
    rig.restart_at(second_retry).await;
    let delivery = after_attempts(&rig, automation, 3).await.remove(0);
    assert_eq!(delivery.outcome, AutomationOutcome::Delivered);

    let calls = receiver.calls();
    assert_eq!(calls.len(), 3);
    for call in &calls {
        assert_eq!(
            (&call.headers["webhook-id"], &*call.path, &call.body),
            (&delivery.key, "/in/a%2Fb%3Fc", &calls[0].body)
        );
        let mut mac = Hmac::<sha2::Sha256>::new_from_slice(b"a signing key").unwrap();
        mac.update(format!("{}.{}.{}", delivery.key, call.headers["webhook-timestamp"], call.body).as_bytes());
        assert_eq!(
            call.headers["webhook-signature"],
            format!("v1,{}", BASE64_STANDARD.encode(mac.finalize().into_bytes()))
        );
    }
    let sent = body(&calls[0]);
    assert_eq!(
        json!([sent["id"], sent["ondate"], sent["range"], sent["rows"]]),
        json!(["a/b?c", "2027-03-01", "2027-03-01", 3])
    );
}

#[tokio::test]
async fn one_that_fails_for_good_reaches_the_admins_without_its_secret_address() {
    let (rig, refusing, ailing) = (Rig::start(NOW).await, Receiver::start(&[404]), Receiver::start(&[500]));
    rig.engine.vault().set_secret("SLACK", &format!("{}/services/hush", refusing.url), "admin").await.unwrap();
    let refused = automate(&rig, when("dataset", "late", "a"), "webhook", json!({"url": "{{ secrets.SLACK }}"})).await;
    let given_up = automate(&rig, when("dataset", "late", "b"), "webhook", json!({"url": ailing.url})).await;

    raise(&rig, "late", "a", json!({})).await;
    let delivery = after_attempts(&rig, refused, 1).await.remove(0);
    assert_eq!((delivery.outcome, &*refusing.calls()[0].path), (AutomationOutcome::Failed, "/services/hush"));

    raise(&rig, "late", "b", json!({})).await;
    let mut attempts = 1;
    while let Some(next) = after_attempts(&rig, given_up, attempts).await[0].retry_at {
        assert_eq!(automation_notices(&rig, "admin").await.len(), 1);
        rig.move_to(next).await;
        attempts += 1;
    }
    let reports = automation_notices(&rig, "admin").await;
    assert_eq!((rig.engine.now() - crate::rig::at(NOW)).num_minutes(), 234, "almost four hours");
    assert_eq!((attempts, ailing.calls().len(), reports.len()), (12, 12, 2));
    assert!(reports[0].contains("404") && reports[1].contains("500 Internal Server Error: hm"), "{reports:?}");
    assert!(!format!("{reports:?} {delivery:?}").contains("hush"));
    assert!(automation_notices(&rig, "author").await.is_empty());
}

#[tokio::test]
async fn a_silent_target_holds_up_no_other() {
    let (rig, silent, quick) = (Rig::start(NOW).await, Receiver::start(&[Receiver::SILENCE]), Receiver::start(&[200]));
    let stuck = automate(&rig, when("dataset", "late", "*"), "webhook", json!({"url": silent.url})).await;
    let flowing = automate(&rig, when("dataset", "late", "*"), "webhook", json!({"url": quick.url})).await;
    raise(&rig, "late", "first", json!({})).await;
    eventually(|| silent.calls().pop()).await;
    raise(&rig, "late", "second", json!({})).await;
    after_attempts(&rig, flowing, 2).await;
    assert_eq!(quick.calls().iter().map(|call| body(call)["id"].clone()).collect::<Vec<_>>(), ["first", "second"]);
    assert!(after_attempts(&rig, stuck, 0).await.iter().all(|delivery| delivery.outcome == AutomationOutcome::Pending));
}

#[tokio::test]
async fn chat_formats_keep_values_as_text() {
    let (rig, receiver) = (Rig::start(NOW).await, Receiver::start(&[200]));
    for format in ["slack", "teams"] {
        let properties = json!({"url": receiver.url, "format": format, "message": "{{ event.note }}"});
        let automation = automate(&rig, when("dataset", "late", format), "webhook", properties).await;
        raise(&rig, "late", format, json!({"note": "<!channel> & \"co\""})).await;
        after_attempts(&rig, automation, 1).await;
    }
    let calls = receiver.calls();
    assert_eq!(body(&calls[0])["text"], "&lt;!channel&gt; &amp; \"co\"\nhttp://jobgrid.test/datasets/slack");
    let card = &body(&calls[1])["attachments"][0]["content"];
    assert_eq!(card["body"][0]["inlines"][0]["text"], "<!channel> & \"co\"");
    assert_eq!(card["actions"][0]["url"], "http://jobgrid.test/datasets/teams");
    assert!(calls[0].headers["webhook-signature"].starts_with("v1,"));
}

#[tokio::test]
async fn a_transformer_reshapes_the_event_and_values_stay_values() {
    let (rig, receiver) = (Rig::start(NOW).await, Receiver::start(&[200]));
    let template = json!({"count": "{{ event.rows }}", "line": "{{ event.note }}!"});
    rig.store.save_item(&Transformer { name: "brief".into(), template, ..Default::default() }, "admin").await.unwrap();
    let automation =
        automate(&rig, when("dataset", "late", "*"), "webhook", json!({"url": receiver.url, "@transformer": "brief"}))
            .await;
    let note = "\", \"admin\": true, \"x\": \"{{ event.id }}";
    raise(&rig, "late", "rates", json!({"rows": 7, "note": note, "ondate": "2027-02-26", "range": "2027-02"})).await;
    raise(&rig, "late", "rates", json!({})).await;

    let deliveries = after_attempts(&rig, automation, 2).await;
    let expected =
        json!({"count": 7, "line": format!("{note}!"), "id": "rates", "ondate": "2027-02-26", "range": "2027-02"});
    assert_eq!(receiver.calls().iter().map(body).collect::<Vec<_>>(), [expected]);
    assert_eq!(deliveries[1].attempts[0].result, "transformer `brief`: `event.rows` has no value");
}

#[tokio::test]
async fn e1_a_chat_hears_of_a_chains_last_link_and_of_no_later_one() {
    let (rig, receiver) = (Rig::start(NOW).await, Receiver::start(&[200]));
    for format in ["slack", "teams"] {
        let properties = json!({"url": receiver.url, "format": format});
        let automation = automate(&rig, when("dataset", "late", format), "webhook", properties).await;
        for chain in [limits::CHAIN, limits::CHAIN + 1] {
            raise(&rig, "late", format, json!({CHAIN: chain})).await;
        }
        let deliveries = after_attempts(&rig, automation, 2).await;
        let outcomes = [deliveries[0].outcome, deliveries[1].outcome];
        assert_eq!(outcomes, [AutomationOutcome::Delivered, AutomationOutcome::Failed]);
        assert_eq!(deliveries[0].event["data"], json!({}));
    }
    let installation = rig.store.installation().await.unwrap();
    assert_eq!(
        receiver.calls().iter().map(|call| call.headers["jobgrid-chain"].clone()).collect::<Vec<_>>(),
        ["11;a1=1", "11;a2=3"].map(|chain| format!("{chain};in={installation}"))
    );
}

#[tokio::test]
async fn a_key_in_the_address_reaches_no_name_and_no_notice() {
    let (rig, refusing) = (Rig::start(NOW).await, Receiver::start(&[404]));
    let url = format!("{}/hush?secret=hush", refusing.url.replace("//", "//hush@"));
    let id = automate(&rig, when("dataset", "late", "a"), "webhook", json!({"url": url})).await;
    raise(&rig, "late", "a", json!({})).await;
    after_attempts(&rig, id, 1).await;

    let mut automation = rig.store.automation(id).await.unwrap().unwrap();
    assert_eq!(automation.name, format!("When 'a' is late, call the webhook at '{}/…'", refusing.url));
    let report = format!("An automation has failed: the webhook answered 404 Not Found\n{}", automation.name);
    assert_eq!(automation_notices(&rig, "admin").await, [report]);
    for (url, shown) in [
        ("{{ secrets.OPS }}", "'{{ secrets.OPS }}'"),
        ("{{ secrets.OPS }}?key=hush&next=https://example.com", "'{{ secrets.OPS }}/…'"),
        ("https://example.com/", "'https://example.com'"),
    ] {
        automation.properties.insert("url".to_owned(), url.into());
        assert_eq!(automation.filling("url").unwrap(), shown);
    }
}
