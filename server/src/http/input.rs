//! Request bodies, read as strictly as the OpenAPI document describes them.

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::{FromRequest, Request};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Error;

/// A JSON body. Serde would also take a list for an object, and fill in the fields by position.
pub struct Input<T>(pub T);

impl<T: DeserializeOwned + Serialize, S: Send + Sync> FromRequest<S> for Input<T> {
    type Rejection = Response;

    async fn from_request(request: Request, state: &S) -> Result<Self, Response> {
        let headers = request.headers().clone();
        let bytes =
            Bytes::from_request(request, state).await.map_err(IntoResponse::into_response)?;
        let mut request = Request::new(Body::from(bytes.clone()));
        *request.headers_mut() = headers;
        axum::extract::DefaultBodyLimit::disable().apply(&mut request);
        let Json(input) =
            Json::from_request(request, state).await.map_err(IntoResponse::into_response)?;
        check_shape(&bytes, &input).map_err(IntoResponse::into_response)?;
        Ok(Self(input))
    }
}

/// Compares what was sent with what was made of it.
pub fn check_shape(sent: &[u8], read: &impl Serialize) -> Result<(), Error> {
    let values = serde_json::from_slice(sent).ok().zip(serde_json::to_value(read).ok());
    match values.and_then(|(sent, read)| list_for_object(&sent, &read)) {
        Some(path) => Err(Error::invalid(
            path.trim_start_matches('.'),
            format!("body{path} must be an object, not a list."),
        )),
        None => Ok(()),
    }
}

fn list_for_object(sent: &Value, read: &Value) -> Option<String> {
    let within = |key: &dyn std::fmt::Display, sent, read| {
        Some(format!(".{key}{}", list_for_object(sent, read)?))
    };
    match (sent, read) {
        (Value::Array(_), Value::Object(_)) => Some(String::new()),
        (Value::Array(sent), Value::Array(read)) => sent
            .iter()
            .zip(read)
            .enumerate()
            .find_map(|(index, (sent, read))| within(&index, sent, read)),
        (Value::Object(sent), Value::Object(read)) => {
            sent.iter().find_map(|(key, sent)| within(key, sent, read.get(key)?))
        }
        _ => None,
    }
}
