use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use jobgrid_model::{JobType::Crawler, Status};
use serde_json::{Value, json};

use crate::{
    support::{Attempt, failed, on_every_database, succeeded, until},
    web::{Server, page, redirect, status, with_header},
};

on_every_database!(rows_replace_a_table_only_after_a_whole_crawl);

async fn rows_of(html: &str, mut with: Value) -> Value {
    let server = Server::with_pages(&[("/", html)]).await;
    with["url"] = server.url.clone().into();
    let rows = succeeded(Attempt::new().step(Crawler, with).await)["rows"].to_string();
    rows.replace(&server.url, "SITE").parse().unwrap()
}

#[tokio::test]
async fn selectors_give_rows() {
    let html = r#"<base href="/shop/"><h1>Teas</h1>
        <div class=item data-id=1><a href="a?x=1&amp;y=2"> Green<br>tea <script>x()</script></a><b>4.50</b></div>
        <div class=item data-id=2><a>Ro<i>oi</i>bos</a></div><div class=item></div>"#;
    let fields = json!({"id": "@data-id", "name": "a", "link": "a@href", "price": ":scope > b"});
    assert_eq!(
        rows_of(html, json!({"rows": ".item", "fields": fields})).await,
        json!([
            {"id": "1", "name": "Green tea", "link": "SITE/shop/a?x=1&y=2", "price": "4.50"},
            {"id": "2", "name": "Rooibos", "link": null, "price": null},
        ])
    );
    assert_eq!(rows_of(html, json!({"fields": {"title": "h1"}})).await, json!([{"title": "Teas"}]));
    assert_eq!(rows_of(html, json!({"rows": "b"})).await, json!([{"text": "4.50"}]));
}

#[tokio::test]
async fn a_table_names_its_columns_and_fills_its_spans() {
    let html = "<table><thead><tr><th colspan=4>Report<tr><th rowspan=2>Land<th colspan=2>Sales<th rowspan=2>Land
        <tr><th>2026<th>2027<tbody><tr><th rowspan=2>DE<td>1<td>2<td rowspan=9>x<tr class=odd><td colspan=2>3
        <tr><td>FR<td><table><tr><td>4</table><td><tfoot><tr><td>All<td>8</table><table><tr><td>other</table>";
    let row = |[a, b, c, d]: [Option<&str>; 4]| json!({"Land": a, "Sales 2026": b, "Sales 2027": c, "Land_2": d});
    let spanned = row(["DE", "3", "3", "x"].map(Some));
    assert_eq!(
        rows_of(html, json!({})).await,
        json!([
            row(["DE", "1", "2", "x"].map(Some)),
            spanned,
            row([Some("FR"), Some("4"), None, Some("x")]),
            row([Some("All"), Some("8"), None, None]),
        ])
    );
    assert_eq!(rows_of(html, json!({"rows": "tr.odd"})).await, json!([spanned]));
    assert_eq!(rows_of(html, json!({"rows": "table + table"})).await, json!([{"column_1": "other"}]));
}

#[tokio::test]
async fn a_bad_selector_is_named_before_any_request() {
    let server = Server::with_pages(&[]).await;
    let crawl = async |rows, price| {
        Attempt::new().step(Crawler, json!({"url": server.url, "rows": rows, "fields": {"price": price}})).await
    };
    failed(&crawl("div[", "b >").await, "which is no CSS selector");
    failed(&crawl("div", "//b").await, "the field `price` holds `//b`");
    assert!(server.asked().is_empty());
}

#[tokio::test]
async fn pages_are_read_in_their_own_character_set() {
    let server = Server::new(|asked| {
        let (media_type, bytes): (_, &[u8]) = match &*asked.path {
            "/" => {
                ("text/html; charset=windows-1251", b"<p>\xf7\xe0\xe9</p><a href=1></a><a href=2></a><a href=3></a>")
            }
            "/1" => ("text/html", b"<meta http-equiv=Content-Type content='text/html; charset=Shift_JIS'><p>\x92\x83"),
            "/2" => ("text/html", b"\xff\xfe<\0p\0>\0\xe9\0"),
            _ => ("text/html", b"<p>th\xe9 vert"),
        };
        with_header(200, "content-type", media_type, bytes)
    })
    .await;
    let outputs = succeeded(Attempt::new().step(Crawler, json!({"url": server.url, "depth": 1, "rows": "p"})).await);
    assert_eq!(outputs["rows"], json!([{"text": "чай"}, {"text": "茶"}, {"text": "é"}, {"text": "thé vert"}]));
}

#[tokio::test]
async fn it_keeps_to_the_site_the_depth_and_robots_txt() {
    let other = Server::with_pages(&[]).await;
    let away = other.url.clone();
    let server = Server::new(move |asked| match &*asked.path {
        "/robots.txt" => {
            page("User-agent: *\nDisallow: /\n\nUser-agent: jobgrid\nDisallow: /private\nCrawl-delay: 0.2")
        }
        "/" => page(&format!(
            "<a href=a></a><a href=/private/1></a><a href={away}></a><a href=/out></a><a href=/in></a><a href=b.pdf></a>
             <a href=c rel=nofollow></a><a href=mailto:x></a>"
        )),
        "/out" => redirect(302, &away),
        "/in" => redirect(302, "/private/2"),
        _ => page("<a href=deeper></a>"),
    })
    .await;
    let crawl = async |path| Attempt::new().step(Crawler, json!({"url": server.at(path), "depth": 1})).await;
    assert_eq!(succeeded(crawl("/").await)["pages"], 2);
    assert_eq!(server.paths(), ["/robots.txt", "/", "/a", "/out", "/in"]);
    assert!(other.asked().is_empty());
    assert!(server.asked().windows(2).all(|pair| pair[1].at - pair[0].at >= Duration::from_millis(200)));
    assert!(server.last().headers["user-agent"].to_str().unwrap().starts_with("Jobgrid/"));
    failed(&crawl("/private").await, "robots.txt forbids it");
}

#[tokio::test]
async fn nothing_is_fetched_while_robots_txt_is_out_of_reach() {
    let server = Server::new(|_| status(500)).await;
    failed(&Attempt::new().step(Crawler, json!({"url": server.url})).await, "robots.txt must be read first");
    assert_eq!(server.paths(), ["/robots.txt"]);
}

#[tokio::test]
async fn it_waits_as_long_as_it_is_asked_to_and_can_be_stopped_meanwhile() {
    let tries = AtomicUsize::new(0);
    let server = Server::new(move |asked| match &*asked.path {
        "/" if tries.fetch_add(1, Relaxed) == 0 => with_header(429, "retry-after", "1", ""),
        "/slow" => with_header(503, "retry-after", "200", ""),
        "/closed" => with_header(503, "retry-after", "Fri, 31 Dec 2100 23:59:59 GMT", ""),
        _ => page(""),
    })
    .await;
    let attempt = Attempt::new();
    let crawl = async |path| attempt.step(Crawler, json!({"url": server.at(path)})).await;
    assert_eq!(succeeded(crawl("/").await)["pages"], 1);
    assert!(server.asked()[2].at - server.asked()[1].at >= Duration::from_secs(1));
    failed(&crawl("/closed").await, "asks for a pause");
    let stop = async {
        until(async || server.last().path == "/slow").await;
        attempt.stop.cancel();
    };
    assert_eq!(tokio::join!(crawl("/slow"), stop).0.status, Status::Killed);
}

#[tokio::test]
async fn d15_fragments_entities_a_redirect_loop_and_endless_pages() {
    let server = Server::new(|asked| match &*asked.path {
        "/robots.txt" => status(404),
        "/self" => redirect(302, "/self"),
        path => {
            let next = path.trim_start_matches("/page/").parse().unwrap_or(0) + 1;
            page(&format!("<a href=#top></a><a href=/self></a><a href='/?a=1&amp;b=2'></a><a href=/page/{next}></a>"))
        }
    })
    .await;
    let outcome = Attempt::new().step(Crawler, json!({"url": server.url, "max_pages": 20})).await;
    assert_eq!(server.paths()[..6], ["/robots.txt", "/", "/self", "/?a=1&b=2", "/page/1", "/page/2"]);
    assert_eq!(server.paths().len(), 1 + 20);
    assert_eq!((outcome.status, &outcome.outputs["pages"]), (Status::PartialSuccess, &json!(19)));
    assert_eq!(outcome.outputs["problems"], json!([{"url": server.at("/self"), "reason": "it is a redirect loop"}]));
}

#[tokio::test]
async fn a_page_or_a_table_that_is_too_large_is_refused() {
    let huge = "x".repeat(10_000_001);
    let server = Server::with_pages(&[("/huge", &huge), ("/wide", "<table><tr><td colspan=999999999>a<td>b")]).await;
    failed(&Attempt::new().step(Crawler, json!({"url": server.at("/huge")})).await, "limit of 10 MB");
    failed(&Attempt::new().step(Crawler, json!({"url": server.at("/wide")})).await, "limit of 1000 columns");
}

async fn rows_replace_a_table_only_after_a_whole_crawl(mut attempt: Attempt) {
    attempt.other_sources.insert("out".into(), attempt.source.clone().unwrap());
    let round = Arc::new(AtomicUsize::new(0));
    let current = round.clone();
    let server = Server::new(move |asked| match (&*asked.path, current.load(Relaxed)) {
        ("/", 0) => page(&format!("<table><tr><th>name{}</table>", "<tr><td>old".repeat(1_001))),
        ("/", 1 | 2) => page("<table><tr><th>name<tr><td>it's é</table><a href=more></a>"),
        ("/more", 1) => page("<table><tr><th>name<tr><td>more</table>"),
        ("/more", 2) => status(500),
        ("/", 3) => page("Closed today"),
        _ => status(404),
    })
    .await;
    let with = json!({"url": server.url, "depth": 1, "to": {"connection": "out", "table": "teas"}});
    let outputs = succeeded(attempt.step(Crawler, with.clone()).await);
    assert_eq!((outputs["rows"].as_array().unwrap().len(), &outputs["row_count"]), (1_000, &json!(1_001)));
    assert_eq!(attempt.column("SELECT count(*) FROM teas").await, json!([1_001]));
    round.store(1, Relaxed);
    succeeded(attempt.step(Crawler, with.clone()).await);
    for reason in ["the crawl is not complete", "no rows were found", "404 Not Found"] {
        round.fetch_add(1, Relaxed);
        failed(&attempt.step(Crawler, with.clone()).await, reason);
        assert_eq!(attempt.column("SELECT name FROM teas ORDER BY name").await, json!(["it's é", "more"]));
    }
}
