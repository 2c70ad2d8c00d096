//! Answers that are easy to describe wrongly, held against the API's document.

use jobgrid_model::file;
use serde_json::{Value, json};

use crate::support::Jobgrid;

const WORKFLOW: &str = "name: w\nsteps: [{id: a, type: alert, with: {message: m}}]";

/// `reference` names the schema of an object, which has each of the `value`'s keys and requires no other.
#[track_caller]
fn assert_describes(document: &Value, reference: &Value, value: &Value) {
    let schema = document.pointer(&reference["$ref"].as_str().unwrap()[1..]).unwrap();
    assert!(value.as_object().unwrap().keys().all(|key| schema["properties"].get(key).is_some()), "{value}");
    assert!(schema["required"].as_array().unwrap().iter().all(|key| value.get(key.as_str().unwrap()).is_some()));
}

#[tokio::test]
async fn an_export_and_an_event_are_what_the_document_says() {
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    admin.save(WORKFLOW).await;
    let document: Value = admin.call("GET /api/openapi.json", Value::Null).await.text.parse().unwrap();
    let schema_of =
        |path: &str, kind: &str| &document["paths"][path]["get"]["responses"]["200"]["content"][kind]["schema"];

    let export = file::parse(&admin.call("GET /api/workflows/w/export", Value::Null).await.text).unwrap();
    assert_describes(&document, schema_of("/api/workflows/{name}/export", "application/yaml"), &json!(export));

    let event = admin.events().await.chunk().await.unwrap().unwrap();
    let data: Value = serde_json::from_slice(event.strip_prefix(b"data: ").unwrap()).unwrap();
    let described = &schema_of("/api/events", "text/event-stream")["properties"]["data"];
    assert_eq!(described["type"], "string");
    assert_describes(&document, &described["contentSchema"], &data);
}

#[tokio::test]
async fn no_date_is_kept_that_rfc_3339_cannot_write() {
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    admin.deploy(WORKFLOW).await;
    let starts = json!({"target": "jobgrid.workflow", "properties": {"workflow": "w"},
        "conditions": [{"service": "dataset", "action": "complete", "id": "*"}]});
    assert_eq!(admin.call("POST /api/automations", starts).await.status, 201);

    for (date, is_kept) in [("+20270-01-01", false), ("-0001-01-01", false), ("1960-01-01", true)] {
        let calendar = admin.call("PUT /api/business-calendars/c", json!({"holidays": [date]})).await;
        let delivery = admin.call("POST /api/automations/1/test", json!({"data": {"ondate": date}})).await;
        for answer in [calendar.text, delivery.text] {
            assert_eq!(answer.contains("is not from 0000 to 9999"), !is_kept, "{answer}");
        }
    }
    assert_eq!(admin.all_runs().await.iter().map(|run| run.date.to_string()).collect::<Vec<_>>(), ["1960-01-01"]);
}
