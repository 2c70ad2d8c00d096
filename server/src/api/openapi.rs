//! The API's description of itself.

use axum::{Router, body::Bytes, routing::get};
use http::header;
use jobgrid_model::api::{ApiError, RunColumn};
use utoipa::{
    OpenApi, PartialSchema,
    openapi::{
        Content, ObjectBuilder, Ref, RefOr, Required, ResponseBuilder, Type,
        path::{Operation, ParameterBuilder, ParameterIn},
        security::{ApiKey, ApiKeyValue, Http, HttpAuthScheme, SecurityScheme},
    },
};

use super::{App, Routes};

#[derive(OpenApi)]
#[openapi(
    info(title = "Jobgrid", description = "Errors are RFC 9457 problem details. Lists give the newest first."),
    components(schemas(ApiError, RunColumn)),
    security(("token" = []), ("cookie" = [])),
)]
struct Root;

/// Serves the routes, and their document at `/api/openapi.json`.
pub(super) fn with_document(routes: Routes) -> Router<App> {
    let (router, mut document) = Routes::with_openapi(Root::openapi()).merge(routes).split_for_parts();
    let components = document.components.get_or_insert_default();
    components.add_security_scheme("token", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    components
        .add_security_scheme("cookie", SecurityScheme::ApiKey(ApiKey::Cookie(ApiKeyValue::new("jobgrid_session"))));

    let problem = Content::new(Some(Ref::from_schema_name("ApiError")));
    let problem =
        ResponseBuilder::new().description("Refused or failed").content("application/problem+json", problem).build();
    for (path, item) in &mut document.paths.paths {
        for operation in
            [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete].into_iter().flatten()
        {
            operation.responses.responses.insert("default".to_owned(), problem.clone().into());
            wrap_events(operation);
            if path.contains("{id}") {
                declare_id(operation);
            }
        }
    }
    let json = Bytes::from(document.to_json().expect("the document is JSON"));
    router.route("/api/openapi.json", get(async move || ([(header::CONTENT_TYPE, "application/json")], json.clone())))
}

/// utoipa leaves out a path's parameter whose type is one of our IDs, and a document without it is invalid.
fn declare_id(operation: &mut Operation) {
    let parameters = operation.parameters.get_or_insert_default();
    if !parameters.iter().any(|parameter| matches!(parameter, RefOr::T(parameter) if parameter.name == "id")) {
        let id = ParameterBuilder::new().name("id").parameter_in(ParameterIn::Path).required(Required::True);
        parameters.push(RefOr::T(id.schema(Some(i64::schema())).build()));
    }
}

/// A handler names the type of its events' data, but a stream's schema describes the whole event, whose `data` is text.
fn wrap_events(operation: &mut Operation) {
    let Some(RefOr::T(answer)) = operation.responses.responses.get_mut("200") else { return };
    let Some(RefOr::T(stream)) = answer.content.get_mut("text/event-stream") else { return };
    let json = ObjectBuilder::new().schema_type(Type::String).content_media_type("application/json");
    let data = json.content_schema(stream.schema.take());
    stream.schema = Some(ObjectBuilder::new().property("data", data).required("data").into());
}
