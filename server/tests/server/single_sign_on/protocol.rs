use std::sync::atomic::Ordering;

use jobgrid_model::Role;
use serde_json::{Value, json};

use super::{Site, Trip, flags, provider};
use crate::support::{Jobgrid, exited};

#[tokio::test]
async fn a_trip_outlives_its_server_and_works_once_in_the_browser_that_began_it() {
    let mut site = Site::start(None, &["--public-url", "https://jobs.example"]).await;
    let trip = site.leave("next=%2Fexecutions%3Fstatus%3Derror").await;
    let asked = ["scope", "code_challenge_method", "redirect_uri"].map(|name| trip.asked[name].as_str());
    assert_eq!(asked, ["openid profile groups", "S256", "https://jobs.example/sign-in/oidc/callback"]);
    assert!(["HttpOnly", "Secure", "SameSite=Lax"].iter().all(|it| trip.cookie.contains(it)), "{}", trip.cookie);
    site.jobgrid.crash();
    site.jobgrid.serve(&flags(&site.provider.issuer));

    let answer = site.answer(&trip, json!({}), Value::Null);
    for cookie in [site.leave("").await.cookie, "other=1".into()] {
        site.come_back(&Trip { cookie, asked: trip.asked.clone() }, &answer).await.refuses(400, "another browser");
    }
    let ending = site.come_back(&trip, &answer).await;
    assert_eq!(ending.text, "/executions?status=error");
    assert!(ending.cookie.as_ref().unwrap().contains("Max-Age=43200"), "{ending:?}");
    assert_eq!(site.signed_in(ending).me().await.unwrap().user.name, "newcomer");
    site.come_back(&trip, &answer).await.refuses(400, "already used");

    for next in ["//jobs.example.net", "https://jobs.example.net/", "/%5Cjobs.example.net"] {
        let trip = site.leave(&format!("next={next}")).await;
        assert_eq!(site.come_back(&trip, &site.answer(&trip, json!({}), Value::Null)).await.text, "/");
    }
}

#[tokio::test]
async fn a_trip_may_end_on_another_server() {
    let Some(url) = jobgrid_testing::postgres().await else { return };
    let mut site = Site::start(Some(url), &[]).await;
    let mut second = site.jobgrid.second_server();
    second.serve(&flags(&site.provider.issuer));
    let trip = site.leave("").await;
    let answer = site.answer(&trip, json!({}), Value::Null);

    std::mem::swap(&mut site.jobgrid, &mut second);
    let ending = site.come_back(&trip, &answer).await;
    std::mem::swap(&mut site.jobgrid, &mut second);
    assert_eq!(site.signed_in(ending).me().await.unwrap().user.role, Role::Author);
    site.come_back(&trip, &answer).await.refuses(400, "already used");
}

#[tokio::test]
async fn only_a_token_that_the_provider_now_vouches_for_signs_in() {
    let site = Site::start(None, &[]).await;
    let untrusted = [
        (json!({"iss": "https://id.example"}), "Invalid issuer"),
        (json!({"aud": "another"}), "Invalid audiences"),
        (json!({"aud": ["jobgrid", "another"]}), "another client"),
        (json!({"aud": ["jobgrid", "another"], "azp": "another"}), "another client"),
        (json!({"exp": 1_000_000_000}), "Expired"),
        (json!({"nonce": "of another trip"}), "Invalid nonce"),
        (json!({"nonce": null}), "Invalid nonce"),
        (json!({"sub": ""}), "names nobody"),
    ];
    for (changes, words) in untrusted {
        site.attempt(changes, Value::Null).await.refuses(502, words);
    }
    site.attempt(json!({"groups": null}), json!({"sub": "2", "groups": ["ops"]})).await.refuses(502, "someone else");

    site.sign_in(json!({"aud": ["jobgrid", "another"], "azp": "jobgrid", "iat": 1.5, "updated_at": 2.25})).await;
    site.provider.key.store(2, Ordering::SeqCst);
    site.sign_in(json!({})).await;
    for unpublished in [0, 1] {
        let trip = site.leave("").await;
        let code = provider::code(&site.claims(&trip, json!({})), unpublished, &Value::Null);
        site.come_back(&trip, &format!("code={code}")).await.refuses(502, "be trusted");
    }
}

#[tokio::test]
async fn groups_come_from_the_chosen_claim_of_the_token_or_of_userinfo() {
    let site = Site::start(None, &["--oidc-groups-claim", "realm.roles", "--oidc-name-claim", "login"]).await;
    let cases = [
        (json!({"realm": {"roles": ["staff", "CN=root,OU=it", "data"]}}), json!({}), Role::Admin),
        (json!({"realm.roles": "data"}), json!({"realm.roles": "ops"}), Role::Author),
        (json!({"groups": ["ops"]}), json!({"realm": {"roles": [4711]}, "email_verified": "true"}), Role::Viewer),
        (json!({"realm.roles": {"data": {}, "ops": false}}), json!({}), Role::Author),
    ];
    for (token, mut user_info, role) in cases {
        (user_info["sub"], user_info["login"]) = ("1".into(), "n.c".into());
        let user = site.signed_in(site.attempt(token, user_info).await).me().await.unwrap().user;
        assert_eq!((user.name.as_str(), user.role), ("n.c", role));
    }
    site.attempt(json!({}), json!({"sub": "1"})).await.refuses(403, "realm.roles");
}

#[tokio::test]
async fn a_providers_errors_are_shown_in_words_and_as_text() {
    let site = Site::start(None, &[]).await;
    let answers = [
        ("error=access_denied&error_description=%3Cb%3ENo", "denied it. It said: &lt;b&gt;No."),
        ("error=invalid_scope", "refused the request (invalid scope)"),
        ("", "sent no code"),
    ];
    for (answer, words) in answers {
        let ending = site.come_back(&site.leave("next=/inbox").await, answer).await;
        ending.refuses(403, words);
        assert!(ending.text.contains("/sign-in/oidc?next=%2Finbox"), "{ending:?}");
    }
}

#[tokio::test]
async fn a_provider_that_fails_stops_nothing_else() {
    let broken = jobgrid_testing::Receiver::start(&[503]);
    let jobgrid = Jobgrid::start_with(None, &flags(&broken.url));
    let nobody = jobgrid.nobody();
    assert!(nobody.signed_in_as("admin").await.me().await.is_ok());
    assert!(nobody.call("GET /sign-in", Value::Null).await.text.contains("Continue with single sign-on"));
    let reply = nobody.call("GET /sign-in/oidc", Value::Null).await;
    assert!(reply.status == 502 && reply.text.contains("503 Service Unavailable"), "{}", reply.text);
}

#[test]
fn flags_that_can_not_work_stop_the_start() {
    let jobgrid = Jobgrid::without_users(None);
    let refusal =
        |flags: &[&str]| exited(&jobgrid.local(&[&["serve", "--listen", "127.0.0.1:0"], flags].concat(), ""), 2);
    assert!(refusal(&flags("http://id.invalid")).contains("must be an https:// address"));
    assert!(refusal(&["--oidc-issuer", "https://id.invalid", "--oidc-client-id", "j"]).contains("--oidc-admin-groups"));
    assert!(refusal(&["--oidc-client-id", "j"]).contains("--oidc-issuer"));
}
