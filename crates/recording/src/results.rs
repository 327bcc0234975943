//! From recordings' samples to the tables that a study of them would export.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::Path;

use rayon::prelude::*;
use tacit_export::Folder;
use tacit_gaze::methods::Settings;
use tacit_gaze::{Method, Sample};
use tacit_pipeline::cohort::calibrate_together;
use tacit_pipeline::experiment::RowLooks;
use tacit_pipeline::results::{Entry, Methods, ResultVersion};
use tacit_pipeline::tables::{Sessions, StoredTrial, Study};
use tacit_pipeline::{
    Analysed, AnalysisInput, FitSettings, QualityMeasures, Recipe, SessionViewing, Track,
    TrialRecord, analyse, assess,
};
use tacit_protocol::analysis::{AnalysisSettings, ExclusionRules, ExportQuery, SessionQuality};
use tacit_protocol::session::SessionState;
use tacit_protocol::study::{self, Design};
use tacit_protocol::timeline::{Answer, StepSpan, Timeline};
use uuid::Uuid;

use crate::collection::{Collection, id_of};
use crate::error::TrackError;
use crate::recording::Recording;
use crate::report::{self, Outcome};

/// What a study's settings would say.
#[derive(Clone, Default)]
pub struct Options {
    pub method: Method,
    pub method_settings: Settings,
    pub analysis: AnalysisSettings,
}

/// By session.
struct Results(HashMap<Uuid, (Timeline, Analysed)>);

impl Collection {
    /// `samples` are those of [`Self::track`].
    pub fn write(
        &self,
        samples: Vec<Vec<Sample>>,
        out: &Path,
        options: &Options,
    ) -> Result<Vec<Outcome>, TrackError> {
        let designs: Vec<Design> =
            self.recordings.iter().map(|recording| self.design(recording)).collect();
        let assemble = |((recording, design), samples): ((&Recording, &Design), _)| {
            let record = recording.record(options.method, samples);
            SessionViewing::assemble(
                record,
                design,
                &FitSettings::default(),
                &self.materials(recording),
            )
        };
        let (mut viewings, timelines): (Vec<_>, Vec<_>) =
            self.recordings.iter().zip(&designs).zip(samples).map(assemble).unzip();
        let calibrations =
            calibrate_together(options.method, &options.method_settings, &mut viewings);

        let recipe = Recipe::new(options.analysis);
        let finish = |(index, timeline): (usize, Timeline)| {
            let (recording, design) = (&self.recordings[index], &designs[index]);
            let (viewing, calibration) = (&viewings[index], &calibrations[index]);
            let gaze = viewing.gaze(calibration);
            let quality = assess(id_of(&recording.subject), calibration, viewing, &timeline, &gaze);
            let outcome = report::write(
                out,
                recording,
                &viewing.viewing.samples,
                &gaze,
                &calibration.last,
                quality.report.validation,
            )?;
            let surfaces = &tacit_pipeline::surfaces(design, &timeline);
            // Each of its steps is known to have ended, so no video's length is needed.
            let videos_ms = &HashMap::new();
            let input = AnalysisInput {
                timeline: &timeline,
                design,
                videos_ms,
                surfaces,
                measures: &quality.measures,
            };
            let analysed = analyse(&input, gaze, &recipe);
            let measures = QualityMeasures { lag_ms: analysed.lag_ms, ..quality.measures };
            let revision =
                designs.iter().take_while(|earlier| *earlier != design).count() as u32 + 1;
            let entry = entry(recording, revision, options.method, measures, recipe);
            Ok((outcome, ((entry.quality.session_id, (timeline, analysed)), entry)))
        };
        let (outcomes, (results, entries)): (Vec<_>, (HashMap<_, _>, Vec<_>)) =
            timelines.into_par_iter().enumerate().map(finish).collect::<Result<_, TrackError>>()?;
        let study = self.study(options.method, entries, designs)?;
        tacit_export::export(
            &study,
            &Results(results),
            &ExportQuery::default(),
            &mut Folder::new(out),
        )
        .map_err(TrackError::at(out))?;
        Ok(outcomes)
    }

    fn study(
        &self,
        method: Method,
        entries: Vec<Entry>,
        designs: Vec<Design>,
    ) -> Result<Study, TrackError> {
        let (version, rules) = (env!("CARGO_PKG_VERSION"), ExclusionRules::default());
        let methods = Methods {
            version,
            rules: &rules,
            design: &Design::default(),
            entries: &Vec::from_iter(&entries),
            condition: None,
            group: None,
            amendment: None,
        };
        Ok(Study {
            name: "Recordings".to_owned(),
            version: version.to_owned(),
            method,
            methods_paragraph: methods.paragraph(),
            rules,
            frozen: None,
            condition: None,
            by: None,
            group: None,
            alignment: Default::default(),
            entries,
            designs: (1..).zip(designs).collect(),
            file_names: self.files.iter().map(|file| (file.id, file.name.clone())).collect(),
            surfaces: self.areas()?,
        })
    }
}

fn entry(
    recording: &Recording,
    revision: u32,
    method: Method,
    measures: QualityMeasures,
    recipe: Recipe,
) -> Entry {
    let id = id_of(&recording.subject);
    let steps: Vec<_> = recording.trials.iter().map(|trial| trial.id.clone()).collect();
    let quality = SessionQuality {
        session_id: id,
        subject_id: id,
        pseudonym: recording.subject.clone(),
        condition: recording.condition.clone(),
        group: None,
        state: SessionState::Finished,
        outcome: Some(study::Outcome::Completed),
        simulated: false,
        started_at: Default::default(),
        last_step: steps.last().cloned(),
        steps,
        calibration_id: Some(id),
        calibration_version: Some(1),
        method: Some(method),
        grade: None,
        reasons: Vec::new(),
        measured_error_deg: None,
        expected_error_deg: None,
        data_loss: None,
        rate_hz: None,
        degrees_estimated: false,
        device: None,
        browser: Some(crate::recording::CLIENT.to_owned()),
        methods: Vec::new(),
        exclusion: None,
        manual: None,
    };
    let result = Some(ResultVersion { id, recipe });
    Entry { quality, revision, measures: Some(measures), result, tags: Default::default() }
        .judged(&ExclusionRules::default())
}

impl Results {
    fn of(&self, entry: &Entry) -> &(Timeline, Analysed) {
        &self.0[&entry.quality.session_id]
    }
}

impl Sessions for Results {
    fn events(&self, entry: &Entry) -> io::Result<(Vec<StepSpan>, Vec<Answer>)> {
        Ok((self.of(entry).0.steps.clone(), Vec::new()))
    }

    fn timeline(&self, entry: &Entry) -> io::Result<Timeline> {
        Ok(self.of(entry).0.clone())
    }

    fn trials(&self, entry: &Entry) -> io::Result<Vec<StoredTrial>> {
        let stored = |TrialRecord { surface, exclusion, quality, scanpath, .. }: &TrialRecord| {
            StoredTrial::new(surface.clone(), *exclusion, quality, scanpath.clone())
        };
        Ok(self.of(entry).1.trials.iter().map(stored).collect())
    }

    fn rows(&self, entry: &Entry) -> io::Result<Vec<RowLooks>> {
        Ok(self.of(entry).1.rows.clone())
    }

    fn tracks(&self, entry: &Entry) -> io::Result<Vec<(Option<String>, Track)>> {
        let Analysed { trials, rest, .. } = &self.of(entry).1;
        let placed = trials.iter().map(|trial| (Some(trial.surface.clone()), trial.track.clone()));
        Ok(placed.chain([(None, rest.clone())]).collect())
    }

    fn samples(&self, _: &Entry) -> io::Result<Vec<Sample>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn recruitment(&self, _: &Entry) -> io::Result<BTreeMap<String, String>> {
        Ok(BTreeMap::new())
    }
}
