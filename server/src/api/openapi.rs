//! Fills in what every operation of the OpenAPI document has in common.

use tacit_protocol::Problem;
use tacit_protocol::analysis::{ExportFormat, QualitySort};
use tacit_protocol::stream::{Hello, Reply};
use utoipa::OpenApi;
use utoipa::openapi::path::{Operation, ParameterBuilder, ParameterIn};
use utoipa::openapi::schema::{KnownFormat, ObjectBuilder, SchemaFormat, Type};
use utoipa::openapi::security::{ApiKey, ApiKeyValue, Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{self, Content, Ref, RefOr, Required, ResponseBuilder};

use crate::accounts::LOGIN_COOKIE;
use crate::error::PROBLEM_JSON;
use crate::http::Routes;

/// The schemas named here occur in no body, and so are not found by themselves.
#[derive(OpenApi)]
#[openapi(
    info(title = "Tacit", license(name = "MIT OR Apache-2.0", identifier = "MIT OR Apache-2.0")),
    components(schemas(Problem, Hello, Reply, ExportFormat, QualitySort)),
    security(("token" = []), ("cookie" = []))
)]
struct Common;

fn operations(document: &mut openapi::OpenApi) -> impl Iterator<Item = (&str, &mut Operation)> {
    document.paths.paths.iter_mut().flat_map(|(path, item)| {
        [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete]
            .into_iter()
            .flatten()
            .map(|operation| (path.as_str(), operation))
    })
}

pub fn tagged(tag: &str, mut routes: Routes) -> Routes {
    for (_, operation) in operations(routes.get_openapi_mut()) {
        operation.tags = Some(vec![tag.to_owned()]);
    }
    routes
}

pub fn finish(routes: openapi::OpenApi) -> openapi::OpenApi {
    let mut document = Common::openapi().merge_from(routes);
    let components = document.components.get_or_insert_default();
    components
        .add_security_scheme("token", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    let cookie = ApiKey::Cookie(ApiKeyValue::new(LOGIN_COOKIE));
    components.add_security_scheme("cookie", SecurityScheme::ApiKey(cookie));

    let problem = ResponseBuilder::new()
        .description("What went wrong")
        .content(PROBLEM_JSON, Content::new(Some(Ref::from_schema_name("Problem"))))
        .build();
    for (path, operation) in operations(&mut document) {
        add_path_parameters(path, operation);
        for status in ["4XX", "503"] {
            operation.responses.responses.insert(status.to_owned(), RefOr::T(problem.clone()));
        }
    }
    document
}

/// Declares those that an extractor reads, which the operation's function does not name.
fn add_path_parameters(path: &str, operation: &mut Operation) {
    if path.contains("{id}") {
        let format = SchemaFormat::KnownFormat(KnownFormat::Uuid);
        let id = ParameterBuilder::new()
            .name("id")
            .parameter_in(ParameterIn::Path)
            .required(Required::True)
            .schema(Some(ObjectBuilder::new().schema_type(Type::String).format(Some(format))));
        let parameters = operation.parameters.get_or_insert_default();
        parameters.retain(|parameter| !matches!(parameter, RefOr::T(own) if own.name == "id"));
        parameters.insert(0, RefOr::T(id.build()));
    }
}
