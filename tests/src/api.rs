//! A client of the REST API. A refusal is an error that holds the server's [`Problem`].

use anyhow::{Context, Result, anyhow, bail};
use reqwest::{Client, Method, RequestBuilder, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tacit_protocol::account::Account;
use tacit_protocol::calibration::CalibrationDocument;
use tacit_protocol::operations::{Job, JobState};
use tacit_protocol::participation::{Join, Joined};
use tacit_protocol::stimulus::{Stimulus, StimulusState};
use tacit_protocol::study::{Design, NewStudy, Study, StudyChange, StudyState};
use tacit_protocol::{API, Paged, Problem};
use uuid::Uuid;

use crate::{PATIENCE, eventually};

#[derive(Clone)]
pub struct Api {
    pub url: String,
    client: Client,
    headers: Vec<(&'static str, String)>,
}

/// The problem with which a request was refused.
pub fn refusal<T>(result: Result<T>) -> Result<Problem> {
    result.err().context("the request was not refused")?.downcast()
}

impl Api {
    /// With no credentials.
    pub fn new(url: &str) -> Self {
        // Loading the system's certificates is slow, and no test speaks TLS.
        let client = Client::builder().no_proxy().tls_certs_only([]).timeout(PATIENCE).build();
        Self {
            url: url.to_owned(),
            client: client.expect("the settings are fixed"),
            headers: Vec::new(),
        }
    }

    pub fn with_token(&self, token: &str) -> Self {
        self.with_header("authorization", &format!("Bearer {token}"))
    }

    pub fn with_header(&self, name: &'static str, value: &str) -> Self {
        let mut api = self.clone();
        api.headers.retain(|(own, _)| *own != name);
        api.headers.push((name, value.to_owned()));
        api
    }

    /// A request for a path of the server.
    pub fn raw(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.client.request(method, format!("{}{path}", self.url));
        self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value))
    }

    /// A request for a path under `/api/v1`, as all the other methods take.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.raw(method, &format!("{API}{path}"))
    }

    /// An empty answer reads as `()`.
    pub async fn send<T: DeserializeOwned>(request: RequestBuilder) -> Result<T> {
        let body = accepted(request).await?.bytes().await?;
        let json = if body.is_empty() { b"null".as_slice() } else { &body };
        serde_json::from_slice(json).with_context(|| String::from_utf8_lossy(json).into_owned())
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        Self::send(self.request(Method::GET, path)).await
    }

    /// The first page's items.
    pub async fn list<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        Ok(self.get::<Paged<T>>(path).await?.items)
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        Self::send(self.request(Method::POST, path).json(body)).await
    }

    pub async fn put<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        Self::send(self.request(Method::PUT, path).json(body)).await
    }

    pub async fn delete(&self, path: &str) -> Result<()> {
        accepted(self.request(Method::DELETE, path)).await.map(drop)
    }

    /// Signs in or up, and gives the cookie.
    pub async fn log_in(&self, path: &str, form: &impl Serialize) -> Result<(Account, String)> {
        let response = accepted(self.request(Method::POST, path).json(form)).await?;
        let cookie = response.cookies().next().context("no cookie was set")?;
        let cookie = format!("{}={}", cookie.name(), cookie.value());
        Ok((response.json().await?, cookie))
    }

    /// A draft with the default design.
    pub async fn create_study(&self, name: &str) -> Result<Study> {
        self.post("/studies", &NewStudy { name: name.to_owned(), ..NewStudy::default() }).await
    }

    pub async fn change_study(&self, study: &Study, change: StudyChange) -> Result<Study> {
        Self::send(
            self.request(Method::PATCH, &format!("/studies/{}", study.summary.id)).json(&change),
        )
        .await
    }

    pub async fn open_study(&self, study: &Study, design: Design) -> Result<Study> {
        let (state, design) = (Some(StudyState::Open), Some(design));
        self.change_study(study, StudyChange { state, design, ..StudyChange::default() }).await
    }

    /// Uploads a video or a picture, and waits until it is ready.
    pub async fn upload(&self, study: &Study, name: &str, bytes: Vec<u8>) -> Result<Stimulus> {
        self.upload_as(study, &[("name", name)], bytes).await
    }

    /// Uploads an archive, a page or a screenshot as a site, and waits until it is ready.
    pub async fn upload_site(&self, study: &Study, name: &str, bytes: Vec<u8>) -> Result<Stimulus> {
        self.upload_as(study, &[("name", name), ("site", "true")], bytes).await
    }

    async fn upload_as(
        &self,
        study: &Study,
        query: &[(&str, &str)],
        bytes: Vec<u8>,
    ) -> Result<Stimulus> {
        let request = self.request(Method::POST, &format!("/studies/{}/stimuli", study.summary.id));
        let stimulus: Stimulus = Self::send(request.query(query).body(bytes)).await?;
        self.prepared(stimulus.id).await
    }

    pub async fn prepared(&self, stimulus: Uuid) -> Result<Stimulus> {
        eventually("the stimulus is prepared", async || {
            let stimulus: Stimulus = self.get(&format!("/stimuli/{stimulus}")).await?;
            match stimulus.state {
                StimulusState::Failed => bail!("{} failed: {:?}", stimulus.name, stimulus.error),
                state => Ok((state == StimulusState::Ready).then_some(stimulus)),
            }
        })
        .await
    }

    /// Consents as a participant whose link has these parameters.
    pub async fn join(&self, study: &Study, parameters: &[(&str, &str)]) -> Result<Joined> {
        let parameters =
            parameters.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        let form = Join { revision: study.summary.revision, parameters, ..Join::default() };
        self.post(&format!("/join/{}", study.summary.slug), &form).await
    }

    /// Waits for the calibration of the whole of an ended session.
    pub async fn final_calibration(&self, session: Uuid) -> Result<CalibrationDocument> {
        eventually("the session is calibrated", async || {
            let latest: CalibrationDocument =
                self.get(&format!("/sessions/{session}/calibration")).await?;
            Ok(latest.complete.then_some(latest))
        })
        .await
    }

    /// Waits until the study has no jobs left. One that fails is an error.
    pub async fn settled(&self, study: &Study) -> Result<()> {
        eventually("the study's jobs are done", async || {
            match self
                .list::<Job>(&format!("/studies/{}/jobs?limit=1", study.summary.id))
                .await?
                .first()
            {
                Some(job) if job.state == JobState::Failed => bail!("a job failed: {job:?}"),
                job => Ok(job.is_none().then_some(())),
            }
        })
        .await
    }
}

async fn accepted(request: RequestBuilder) -> Result<Response> {
    let response = request.send().await?;
    if response.status().is_success() {
        return Ok(response);
    }
    let (status, text) = (response.status(), response.text().await?);
    Err(serde_json::from_str::<Problem>(&text)
        .map_or_else(|_| anyhow!("{status}: {text}"), Into::into))
}
