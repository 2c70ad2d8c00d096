//! Automations, through the API of the real binary.

use jobgrid_model::api::*;
use jobgrid_testing::{Certificates, Nats, Receiver, Smtp};
use serde_json::{Value, json};

use crate::{
    access::{Row, admins, signed_in},
    support::{Caller, Jobgrid, eventually},
};

pub fn routes() -> Vec<Row> {
    let none = || Value::Null;
    let notice = document("inbox", json!({}));
    vec![
        ("POST /api/automations", notice.clone(), admins(201)),
        ("GET /api/automations", none(), admins(200)),
        ("GET /api/automations/{id}", none(), admins(200)),
        ("PUT /api/automations/{id}", notice, admins(200)),
        ("POST /api/automations/{id}/pause", none(), admins(200)),
        ("POST /api/automations/{id}/resume", none(), admins(200)),
        ("POST /api/automations/{id}/test", none(), admins(200)),
        ("GET /api/automations/{id}/deliveries", none(), admins(200)),
        ("POST /api/automations/{id}/deliveries/{delivery}/retry", none(), admins(409)),
        ("DELETE /api/automations/{id}", none(), admins(204)),
        ("PUT /api/transformers/{name}", json!({"template": {"n": "{{ event.id }}"}}), admins(200)),
        ("GET /api/transformers", none(), signed_in(200)),
        ("DELETE /api/transformers/{name}", none(), admins(204)),
        ("GET /api/item-names/{service}", none(), admins(400)),
        ("GET /api/channels", none(), admins(200)),
        ("PUT /api/channels", json!({}), admins(200)),
        ("POST /api/channel-tests", json!({"channel": "nats"}), admins(422)),
        ("GET /api/me/email", none(), signed_in(200)),
        ("PUT /api/me/email", json!({"address": "ME@example.com"}), signed_in(200)),
    ]
}

fn document(target: &str, properties: Value) -> Value {
    let conditions = json!([{"service": "package", "action": "create", "id": "Sales"}]);
    json!({"target": format!("jobgrid.{target}"), "conditions": conditions, "properties": properties})
}

async fn add(admin: &Caller, document: Value) -> Automation {
    let reply = admin.call("POST /api/automations", document).await;
    assert_eq!(reply.status, 201, "{}", reply.text);
    serde_json::from_str(&reply.text).unwrap()
}

#[tokio::test]
async fn a_document_is_named_by_its_template_and_can_be_tested() {
    let Some(smtp) = Smtp::start() else { return };
    let jobgrid = Jobgrid::start_with(None, &["--smtp-url", &smtp.url]);
    let admin = jobgrid.admin();
    let document = json!({"target": "jobgrid.email", "enabled": true, "icon": "mail",
        "template": "When 'bank.rates.eur' is late, send an email to [to] with subject [subject]",
        "conditions": [{"service": "dataset", "action": "late", "id": "bank.rates.eur", "source": "private"}],
        "properties": {"to": "ops@example.com", "subject": "No exchange rates yet", "attachment": false}});
    let saved = add(&admin, document.clone()).await;
    let name = "When 'bank.rates.eur' is late, send an email to 'ops@example.com' with subject 'No exchange rates yet'";
    assert_eq!((&*saved.name, &*saved.owner), (name, "admin"));
    assert_eq!(json!(admin.save_automation(&saved).await.unwrap().document()), document);

    let delivery = admin.test_automation(saved.id.unwrap(), &AutomationTest::default()).await.unwrap();
    assert_eq!((delivery.outcome, delivery.test), (AutomationOutcome::Delivered, true));
    let email = eventually(async || smtp.emails().pop()).await;
    assert_eq!((&*email.subject, email.attachments.len()), ("No exchange rates yet", 0));
}

#[tokio::test]
async fn a_delivery_that_a_crash_cuts_short_is_made_again_with_its_id() {
    let (mut jobgrid, receiver) = (Jobgrid::start(), Receiver::start(&[Receiver::SILENCE, 200]));
    let id = add(&jobgrid.admin(), document("webhook", json!({"url": receiver.url}))).await.id.unwrap();
    jobgrid.admin().save_item(&Package { name: "Sales".into(), ..Package::default() }).await.unwrap();
    eventually(async || receiver.calls().pop()).await;
    jobgrid.crash();
    jobgrid.serve(&[]);

    let admin = jobgrid.admin();
    let deliveries = async || admin.automation_deliveries(id, &Paging::default()).await.unwrap().items;
    eventually(async || deliveries().await.pop().filter(|it| it.outcome == AutomationOutcome::Delivered)).await;
    let keys: Vec<String> = receiver.calls().iter().map(|call| call.headers["webhook-id"].clone()).collect();
    let [delivery] = &deliveries().await[..] else { panic!("one delivery") };
    assert_eq!(keys, [delivery.key.as_str(); 2]);
}

#[tokio::test]
async fn what_cannot_work_is_refused_with_the_cause() {
    let jobgrid = Jobgrid::start();
    let listening = |condition: Value| json!({"target": "jobgrid.inbox", "conditions": [condition]});
    let refusals = [
        (document("sms", json!({})), "`jobgrid.sms`, expected one of `jobgrid.workflow`"),
        (listening(json!({"service": "datset", "action": "late", "id": "*"})), "`datset`, expected one of"),
        (listening(json!({"service": "workflow", "action": "fail", "id": "*"})), "did you mean `failed`"),
        (listening(json!({"service": "table", "action": "invalid", "id": "*", "source": "public"})), "source `public`"),
        (listening(json!({"service": "queue", "action": "message", "id": "a b"})), "NATS subject"),
        (json!({"target": "jobgrid.inbox", "conditions": []}), "from 1 to 100 conditions"),
        (document("email", json!({"to": "a@example.com", "subjet": "x"})), "did you mean `subject`"),
        (document("email", json!({})), "needs the property `to`"),
        (document("email", json!({"to": "nobody"})), "not an email address"),
        (document("email", json!({"to": "a@example.com", "attachment": "yes"})), "true or false"),
        (document("inbox", json!({"to": ["ghost"]})), "no user named `ghost`"),
        (document("inbox", json!({"@propertyValue": 1})), "needs a `@propertyName`"),
        (document("inbox", json!({"@transformer": "gone"})), "no transformer named `gone`"),
        (document("inbox", json!({"message": "{{ rows }}"})), "write `event.rows`"),
        (document("workflow", json!({"workflow": "w", "params": {"k": "{{ secrets.KEY }}"}})), "can read secrets"),
        (document("workflow", json!({"workflow": "{{ event.id }}"})), "with no `{{ }}` in it"),
        (document("webhook", json!({"url": "example.com/in"})), "starts with https://"),
        (document("webhook", json!({"url": "https://me:hush@example.com"})), "in a secret"),
        (document("webhook", json!({"url": "https://example.com", "secret": "hush"})), "not the name of a secret"),
        (document("queue", json!({"subject": "orders.>"})), "NATS subject"),
    ];
    for (document, cause) in refusals {
        let reply = jobgrid.admin().call("POST /api/automations", document).await;
        assert!(
            reply.status == 422 && reply.text.contains(cause) && !reply.text.contains("hush"),
            "{cause}: {}",
            reply.text
        );
    }
}

#[tokio::test]
async fn every_item_offers_sentences_that_only_lack_their_blanks() {
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    let offers = async |caller: &Caller, path: &str| {
        caller.call(&format!("GET /api/{path}?_function=listAutomations"), Value::Null).await
    };
    for (path, sentence) in [
        ("workflows/a%2Fb%20c", "When 'a/b c' has failed, run [workflow]"),
        ("datasets/bank.rates.eur", "When 'bank.rates.eur' is late, send an email to [to] with subject [subject]"),
        ("catalog/shop/Invoice", "When 'shop.Invoice' fails validation, post a message to Slack"),
        ("secrets/KEY", "When 'KEY' is updated, publish to the queue [subject]"),
        ("queries/top", "When 'top' is deleted, call the webhook at [url]"),
    ] {
        let offered: List<Automation> = serde_json::from_str(&offers(&admin, path).await.text).unwrap();
        assert!(offered.items.iter().any(|offer| offer.template == sentence), "{path}");
        let notice = offered.items.iter().find(|offer| offer.target == AutomationTarget::Inbox).unwrap();
        assert!(admin.save_automation(notice).await.unwrap().name.ends_with("send a notice to the admins"));
    }
    assert_eq!(offers(&jobgrid.user("author"), "workflows/a").await.status, 403);
    assert_eq!(offers(&jobgrid.nobody(), "workflows/a").await.status, 401);
    assert_eq!(offers(&admin, "runs/1").await.status, 404);
}

#[tokio::test]
async fn a_channels_password_is_kept_and_never_comes_back() {
    let Some(smtp) = Smtp::start_with(&["jobs", "hush-hush"]) else { return };
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    let test = ChannelTest::Smtp { to: "ops@example.com".into() };
    let mut channels = Channels::default();
    channels.smtp.url = smtp.url.replace("//", "//jobs:wrong-one@");
    admin.save_channels(&channels).await.unwrap();
    assert!(admin.test_channel(&test).await.unwrap_err().detail.contains("refused"));

    channels.smtp.url = smtp.url.replace("//", "//jobs:hush-hush@");
    let saved = admin.save_channels(&channels).await.unwrap();
    let saved = admin.save_channels(&Channels { smtp_from: "jobs@example.com".into(), ..saved }).await.unwrap();
    assert!(saved.smtp.has_password);
    admin.test_channel(&test).await.unwrap();
    assert_eq!(eventually(async || smtp.emails().pop()).await.from, "jobs@example.com");
    for path in ["channels", "audit", "secrets"] {
        assert!(!admin.call(&format!("GET /api/{path}"), Value::Null).await.text.contains("hush-hush"), "{path}");
    }
}

#[tokio::test]
async fn an_automation_and_its_page_say_how_its_subjects_are_heard() {
    let Some(nats) = Nats::start(&[]) else { return };
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    let conditions = json!([{"service": "queue", "action": "message", "id": "orders"}]);
    let saved = add(&admin, json!({"target": "jobgrid.inbox", "conditions": conditions})).await;
    assert_eq!(json!(saved.subjects), json!([{"subject": "orders", "hearing": "not_yet"}]));

    let mut channels = Channels::default();
    channels.nats.url = nats.url.clone();
    admin.save_channels(&channels).await.unwrap();
    eventually(async || admin.automation(1).await.ok().filter(|it| it.subjects[0].hearing == Hearing::Live)).await;
    assert!(admin.call("GET /automations/1", Value::Null).await.text.contains("is heard without a JetStream stream"));
}

#[tokio::test]
async fn a_workflow_runs_when_its_inputs_change() {
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    std::fs::write(jobgrid.path("shop.db"), "").unwrap();
    let url = format!("sqlite://{}", jobgrid.path("shop.db").display());
    admin.add_connection(&NewConnection { name: "shop".into(), url, ..Default::default() }).await.unwrap();
    let sql = |query: &str| format!("steps: [{{id: s, type: sql, connection: shop, with: {{query: '{query}'}}}}]");
    admin.deploy(&format!("name: report\ntriggers: {{inputs_change: true}}\n{}", sql("SELECT n FROM sales"))).await;
    admin.run_to_end(&format!("name: load\n{}", sql("CREATE TABLE sales AS SELECT 1 AS n"))).await;

    let run = eventually(async || admin.all_runs().await.into_iter().find(|run| run.workflow == "report")).await;
    assert_eq!((admin.ended(run.id).await.status, run.method), (jobgrid_model::Status::Success, Method::Automation));
    let managed = admin.automation(1).await.unwrap();
    assert_eq!(admin.save_automation(&managed).await.unwrap_err().status, 409);
    assert_eq!(admin.delete_automation(1).await.unwrap_err().status, 409);
}

#[tokio::test]
async fn email_goes_over_tls_only_to_a_server_that_is_vouched_for() {
    let (Some(trusted), Some(unknown)) = (Certificates::issue(), Certificates::issue()) else { return };
    let Some(plain) = Smtp::start() else { return };
    let mut jobgrid = Jobgrid::with_users(None);
    jobgrid.variables.push(("SSL_CERT_FILE", trusted.authority.clone()));
    jobgrid.serve(&[]);
    let admin = jobgrid.admin();
    let send = async |smtp: &Smtp, options: &str| {
        let mut channels = Channels::default();
        channels.smtp.url = smtp.url.replace("//", "//jobs:hush-hush@") + options;
        admin.save_channels(&channels).await.unwrap();
        admin.test_channel(&ChannelTest::Smtp { to: "ops@example.com".into() }).await.map_err(|error| error.detail)
    };
    for (scheme, options) in [("smtps", ""), ("smtp", "?tls=required")] {
        let [real, other] = [&trusted, &unknown].map(|it| Smtp::with_tls(scheme, it, &["jobs", "hush-hush"]).unwrap());
        send(&real, options).await.unwrap();
        assert_eq!(eventually(async || real.emails().pop()).await.to, ["ops@example.com"]);
        let refusal = send(&other, options).await.unwrap_err();
        assert!(refusal.contains("certificate"), "{refusal}");
    }
    assert!(send(&plain, "?tls=required").await.unwrap_err().contains("STARTTLS"));
}
