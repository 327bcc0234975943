//! Quality, exclusions, gaze views, frozen analyses, exports and the demo.

mod demo;
mod exports;
mod gaze;
mod groups;
mod quality;
mod reanalysis;
mod recordings;
mod reporting;

use anyhow::Result;
use serde::Serialize;
use tacit_gaze::geometry::StimulusPoint;
use tacit_protocol::analysis::{Area, Areas, Region, Surface};
use tacit_protocol::event::TargetPurpose;
use tacit_protocol::session::{NewSession, Session};
use tacit_protocol::study::{
    Design, NewStudy, Step, StepKind, Study, StudySettings, TargetPattern,
};
use tacit_sim::{Recording, Span};
use tacit_tests::{Api, Server, Take};

use crate::fixtures::{Files, export, left_part, rows};

/// A study that is calibrated on targets, so that its results do not depend on an implicit method.
/// It shows `step` between calibration and validation.
struct Lab {
    api: Api,
    study: Study,
    /// `/studies/ID`.
    path: String,
}

struct Sitting {
    session: Session,
    recording: Recording,
    validation: Span,
}

impl Lab {
    async fn new(step: StepKind) -> Result<Self> {
        let pattern = TargetPattern::Thirteen;
        let steps = vec![
            Step::new("calibration", StepKind::Calibration { pattern }),
            Step::new("trial", step),
            Step::new("validation", StepKind::Validation { pattern }),
        ];
        let design =
            Design { steps, conditions: vec!["a".into(), "=b".into()], ..Design::default() };
        let settings = StudySettings { method: tacit_gaze::Method::Explicit, ..Default::default() };
        let api = Server::shared()?.api();
        let study: Study =
            api.post("/studies", &NewStudy { name: "Lab".into(), design, settings }).await?;
        Ok(Self { api, path: format!("/studies/{}", study.summary.id), study })
    }

    async fn sit(
        &self,
        mut take: Take,
        condition: &str,
        trial: impl FnOnce(&mut Take),
    ) -> Result<Sitting> {
        let points = TargetPattern::Thirteen.points();
        take.targets("calibration", TargetPurpose::Calibration, &points);
        trial(&mut take);
        let validation = take.targets("validation", TargetPurpose::Validation, &points);
        let external_id = Some(format!("recruit-{}", uuid::Uuid::new_v4()));
        let new = NewSession { external_id, condition: Some(condition.into()), simulated: true };
        let joined = self.api.post(&format!("{}/sessions", self.path), &new).await?;
        let recording = take.perform(&self.api, &joined).await?;
        self.api.settled(&self.study).await?;
        let session = self.api.get(&format!("/sessions/{}", joined.plan.session_id)).await?;
        Ok(Sitting { session, recording, validation })
    }

    /// Someone who looks at the left of the screen for `left_ms`, after a second on the right.
    async fn looker(&self, seed: u64, condition: &str, left_ms: f64) -> Result<Sitting> {
        let look = |path: &mut tacit_sim::Scanpath| {
            let (start_ms, screen) = (path.duration_ms(), path.screen.rect());
            for (x, length_ms) in [(0.85, 1000.0), (0.15, left_ms), (0.85, 5000.0 - left_ms)] {
                path.fixate(
                    screen.screen_from_stimulus(StimulusPoint::new(x, 0.5)),
                    length_ms.max(1.0),
                );
            }
            start_ms..path.duration_ms()
        };
        self.sit(Take::new(seed), condition, |take| _ = take.watch("trial", look)).await
    }

    async fn get<T: serde::de::DeserializeOwned>(&self, route: &str) -> Result<T> {
        self.api.get(&format!("{}/{route}", self.path)).await
    }

    async fn put(&self, path: &str, body: &impl Serialize) -> Result<()> {
        self.api.put::<serde_json::Value>(path, body).await.map(drop)
    }

    /// Gives the first surface one area, and returns its route.
    async fn mark(&self, region: Region) -> Result<String> {
        let surfaces: Vec<Surface> = self.api.list(&format!("{}/surfaces", self.path)).await?;
        let route = format!("surfaces/{}", surfaces[0].id);
        let areas = Areas { areas: vec![Area { name: "target".into(), region }], revision: None };
        self.put(&format!("{}/{route}/areas", self.path), &areas).await?;
        Ok(route)
    }

    async fn export(&self, query: &str) -> Result<Files> {
        export(&self.api, &self.study, query).await
    }
}
