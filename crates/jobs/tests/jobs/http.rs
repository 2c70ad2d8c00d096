use std::time::{Duration, Instant};

use axum::{Json, response::IntoResponse};
use jobgrid_model::{JobType::Http, Plan, Status, Step, Workflow, jobs::Settings};
use proptest::{prelude::*, test_runner::TestRunner};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpListener,
};

use crate::{
    support::{Attempt, exact, failed, seeded, succeeded},
    web::{Server, redirect, status, with_header},
};

const AWKWARD: &str = "a \"b\"/c?d=e&f#g\\\n{{ é }}";

#[tokio::test]
async fn the_answer_is_json_with_all_its_digits_or_else_text() {
    let server = Server::new(|asked| match &*asked.path {
        "/json" => with_header(201, "content-type", "application/json", r#"{"n": 12345678901234567890.10}"#),
        _ => with_header(200, "content-type", "text/plain; charset=iso-8859-1", &b"caf\xe9"[..]),
    })
    .await;
    let get = async |path| succeeded(Attempt::new().step(Http, json!({"url": server.at(path)})).await);
    assert_eq!(get("/json").await, exact(r#"{"status": 201, "body": {"n": 12345678901234567890.10}}"#));
    assert_eq!(get("/text").await["body"], "café");
}

#[tokio::test]
async fn values_are_encoded_unless_they_start_the_address() {
    let server = Server::new(|_| status(200)).await;
    let attempt = Attempt::new().param("base", server.at("/v1")).param("it", "a/b?c=d&e #é").param("up", "..");
    let attempt = attempt.param("host", server.url.trim_start_matches("http://"));
    let get = async |url: &str| attempt.step(Http, json!({"url": url})).await;
    succeeded(get("{{ params.base }}").await);
    succeeded(get("{{ params.base }}/{{ params.it }}?q={{ params.it }}&r={{ params.up }}").await);
    succeeded(get("http://{{ params.host }}/x").await);
    let encoded = "a%2Fb%3Fc%3Dd%26e%20%23%C3%A9";
    assert_eq!(server.paths(), ["/v1", &format!("/v1/{encoded}?q={encoded}&r=.."), "/x"]);
    failed(&get("{{ params.base }}/{{ params.up }}/admin").await, "would lead to another path");
    failed(&get("{{ params.it }}").await, "is no web address");
}

#[test]
fn any_value_arrives_unchanged_in_a_query_and_in_json() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let server = runtime.block_on(Server::new(|_| status(200)));
    let bodies = [
        json!({"a": "<{{ params.it }}>", "b": "{{ params.it }}", "n": "{{ params.n }}"}),
        json!(r#"{"a": "<{{ params.it }}>", "b": {{ params.it }}, "n": {{ params.n }}}"#),
    ];
    let texts = prop_oneof![Just(AWKWARD.to_owned()), any::<String>(), "[\"\\\\{}&=%+ \n]{0,8}"];
    let checked = TestRunner::new(ProptestConfig { cases: 24, ..seeded() }).run(&texts, |text| {
        for body in &bodies {
            let with = json!({"url": server.at("/?q={{ params.it }}"), "method": "POST", "body": body});
            succeeded(runtime.block_on(Attempt::new().param("it", &*text).param("n", 5).step(Http, with)));
            let asked = server.last();
            assert_eq!(exact(&asked.body), json!({"a": format!("<{text}>"), "b": text, "n": 5}));
            assert_eq!(asked.headers["content-type"], "application/json");
            let query: Vec<_> = url::form_urlencoded::parse(&asked.path.as_bytes()[2..]).into_owned().collect();
            assert_eq!(query, [("q".to_owned(), text.clone())]);
        }
        Ok(())
    });
    checked.unwrap();
}

#[tokio::test]
async fn other_bodies_follow_their_content_type() {
    let server = Server::new(|_| status(200)).await;
    let attempt = Attempt::new().param("it", "a&b <c>").param("list", json!([1, "x"]));
    let send = async |media_type: Option<&str>, body: Value| {
        let headers = media_type.map(|media_type| json!({"Content-Type": media_type}));
        attempt.step(Http, json!({"url": server.url, "method": "put", "headers": headers, "body": body})).await
    };
    let form = Some("application/x-www-form-urlencoded");
    for (media_type, body, expected) in [
        (None, json!("[note] {{ params.it }}"), "[note] a&b <c>"),
        (None, json!("{{ params.list }}\n"), r#"[1,"x"]"#),
        (form, json!("q={{ params.it }}"), "q=a%26b%20%3Cc%3E"),
        (form, json!({"q": "{{ params.it }}", "l": "{{ params.list }}"}), "q=a%26b%20%3Cc%3E&l=1&l=x"),
        (Some("text/xml"), json!("<q>{{ params.it }}</q>"), "<q>a&amp;b &lt;c&gt;</q>"),
    ] {
        succeeded(send(media_type, body).await);
        assert_eq!(server.last().body, expected);
    }
    failed(&send(None, json!(r#"{"a": {{ params.it }},}"#)).await, "the body is not valid JSON");
}

#[tokio::test]
async fn a_value_cannot_break_a_header() {
    let server = Server::new(|_| status(200)).await;
    let with = json!({"url": server.url, "headers": {"X-Note": "{{ params.it }}"}});
    failed(&Attempt::new().param("it", "a\r\nX-Other: b").step(Http, with).await, "`X-Note` can't hold a line break");
    assert!(server.asked().is_empty());
}

#[tokio::test]
async fn a_refusal_fails_the_step_and_keeps_its_outputs() {
    let server =
        Server::new(|_| (axum::http::StatusCode::CONFLICT, Json(json!({"why": "taken"}))).into_response()).await;
    let outcome = Attempt::new().step(Http, json!({"url": server.url})).await;
    failed(&outcome, r#"409 Conflict: {"why":"taken"}"#);
    assert_eq!(Value::from(outcome.outputs), json!({"status": 409, "body": {"why": "taken"}}));
}

#[tokio::test]
async fn an_endless_answer_is_refused_at_the_limit() {
    let endless = || futures::stream::repeat(Ok::<_, String>(vec![b'x'; 50_000]));
    let server = Server::new(move |_| axum::body::Body::from_stream(endless()).into_response()).await;
    let outcome = Attempt::new().step(Http, json!({"url": server.url})).await;
    failed(&outcome, "over the limit of 1 MB");
    assert_eq!(outcome.outputs["status"], 200);
}

#[tokio::test]
async fn d14_a_dripping_answer_ends_at_a_timeout_or_a_stop_and_the_connection_closes() {
    for is_stopped in [false, true] {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let attempt = Attempt::new();
        let drip_until_closed = async {
            let (mut socket, _) = listener.accept().await.unwrap();
            assert!(socket.read(&mut [0; 1_000]).await.unwrap() > 0);
            socket.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
            if is_stopped {
                attempt.stop.cancel();
            }
            while socket.write_all(b"x").await.is_ok() {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        };
        let began = Instant::now();
        let with = json!({"url": url, "timeout": (!is_stopped).then_some("500ms")});
        let (outcome, ()) = tokio::join!(attempt.step(Http, with), drip_until_closed);
        assert!(began.elapsed() < Duration::from_secs(10));
        match is_stopped {
            true => assert!(outcome.status == Status::Killed && attempt.log().contains("with a timeout of 1m")),
            false => failed(&outcome, "no whole answer within the timeout of 500ms"),
        }
    }
}

#[test]
fn settings_are_checked_and_take_the_steps_timeout() {
    let plan = |with: Value| {
        let (with, timeout) = (serde_json::from_value(with).unwrap(), "10m".parse().ok());
        Plan::new(Workflow { steps: vec![Step { with, timeout, ..Step::new("it", Http) }], ..Workflow::new("test") })
    };
    let planned = plan(json!({"url": "http://127.0.0.1"})).unwrap();
    assert!(matches!(&planned.steps[0].settings, Settings::Http(request) if request.timeout == "10m".parse().ok()));
    let problems = format!("{:?}", plan(json!({"url": "127.0.0.1/x", "headers": {"a b": "c"}})).err().unwrap());
    assert!(problems.contains("start the address with") && problems.contains("can't name a header"), "{problems}");
}

#[tokio::test]
async fn x9_no_header_and_no_body_follows_a_redirect_to_another_origin() {
    let other = Server::new(|_| status(200)).await;
    let away = other.at("/there");
    let first = Server::new(move |asked| match &*asked.path {
        "/" => redirect(302, "/within"),
        "/loop" => redirect(302, "/loop"),
        _ => redirect(307, &away),
    })
    .await;
    let attempt = Attempt::new().secret("k9/Tz+q@71");
    let url = first.url.replace("://", "://me:{{ secrets.KEY }}@");
    succeeded(attempt.step(Http, json!({"url": url, "headers": {"X-Key": "{{ secrets.KEY }}"}})).await);
    let within = first.last();
    assert_eq!((&*within.path, within.headers["x-key"].to_str().unwrap()), ("/within", "k9/Tz+q@71"));
    assert_eq!(within.headers["authorization"], "Basic bWU6azkvVHorcUA3MQ==");
    let mut names: Vec<_> = other.last().headers.keys().map(ToString::to_string).collect();
    names.sort();
    assert_eq!(names, ["accept", "host", "user-agent"]);

    let post = async |path| attempt.step(Http, json!({"url": first.at(path), "method": "post", "body": "x"})).await;
    failed(&post("/within").await, "a body is not sent on to another site");
    assert_eq!(other.asked().len(), 1);
    succeeded(post("/").await);
    assert_eq!((other.last().method.as_str(), &*other.last().body), ("GET", ""));
    failed(&post("/loop").await, "redirects in a loop");
}

#[tokio::test]
async fn x5_a_secret_in_a_failing_address_is_hidden() {
    let server = Server::new(|asked| match asked.path.contains("loop") {
        true => redirect(302, &asked.path),
        false => with_header(500, "content-type", "text/plain", asked.path.clone()),
    })
    .await;
    for (secret, url) in [
        ("k9/Tz+q@71".to_owned(), server.at("/?key={{ secrets.KEY }}")),
        (server.at("/loop/k9 Tz+q@71"), "{{ secrets.KEY }}".to_owned()),
        ("k9/Tz+q@71".to_owned(), "{{ secrets.KEY }}".to_owned()),
    ] {
        let attempt = Attempt::new().secret(&secret);
        let outcome = attempt.step(Http, json!({"url": url})).await;
        failed(&outcome, "***");
        assert!(!format!("{outcome:?} {}", attempt.log()).contains("Tz"), "{outcome:?}");
    }
}
