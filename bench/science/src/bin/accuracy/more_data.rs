//! Whether data that misleads makes a fit worse than it was without, in the simulator.

use tacit_gaze::geometry::{ScreenPx, StimulusPoint};
use tacit_gaze::viewing::{Content, Stimulus, StimulusFixation};
use tacit_gaze::{Method, warmup};
use tacit_sim::{Scene, WebcamSubject};

use tacit_bench_science::session::{Session, error_deg, fit};

const VIDEO_MS: f64 = 90_000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Addition {
    WarmupLookedAround,
    WarmupStaredAt,
    VideoStaredAt,
    VideoLookedPast,
    StaringReference,
    WrongReference,
    OneReference,
    StaringCohort,
}

impl Addition {
    pub const ALL: [(Self, &str); 8] = [
        (Self::WarmupLookedAround, "a warm-up in which the person looks around instead"),
        (Self::WarmupStaredAt, "a warm-up in which they stare at one place"),
        (Self::VideoStaredAt, "a minute of video in which they stare at one place"),
        (Self::VideoLookedPast, "a minute of video in which they look at the keyboard"),
        (Self::StaringReference, "reference gaze of one viewer who stares at the centre"),
        (Self::WrongReference, "reference gaze that was recorded on another video"),
        (Self::OneReference, "reference gaze of one attentive viewer"),
        (Self::StaringCohort, "another participant who stares at the centre"),
    ];

    /// One person's error without the addition and with it. They watch a video, perhaps after the
    /// warm-up.
    pub fn errors_deg(self, seed: u64, with_warmup: bool) -> [f64; 2] {
        let start = Session::new(seed);
        let mut session = if with_warmup { start.warmup(0.7) } else { start };
        session = session.video(VIDEO_MS / 1000.0, false);
        let plain = session.shown.clone();
        let mut session = self.add(session, seed);
        let test = session.test(20.0);
        let recording = WebcamSubject::new(seed).record(&session.path);
        let with = session.viewing(&recording);
        session.shown = plain;
        [session.viewing(&recording), with]
            .map(|viewing| error_deg(&recording, &fit(Method::Fused, &viewing), &test))
    }

    fn add(self, mut session: Session, seed: u64) -> Session {
        let place =
            StimulusPoint::new(0.3 + 0.1 * (seed % 5) as f64, 0.4 + 0.1 * (seed % 3) as f64);
        let own = Scene::new(seed * 16 + session.shown.len() as u64 - 1, VIDEO_MS);
        let centred = |each| StimulusFixation { point: StimulusPoint::new(0.5, 0.5), ..each };
        let staring = own.fixations(1).into_iter().map(centred).collect();
        let (video, _) = session.shown.last_mut().expect("a video was shown");
        match self {
            Self::WarmupLookedAround => return session.warmup(0.0),
            Self::WarmupStaredAt => {
                let point: ScreenPx = session.path.screen.rect().screen_from_stimulus(place);
                let span = session.path.wander(warmup::DURATION_MS, |_| point);
                session.shown.push((Stimulus::new(Content::Warmup), span));
            }
            Self::VideoStaredAt => {
                return session.video_with(60.0, false, |_, at| at.point = place);
            }
            Self::VideoLookedPast => {
                return session
                    .video_with(60.0, false, |_, at| at.point.y = 1.3 + at.point.y / 3.0);
            }
            Self::StaringReference => video.reference = staring,
            Self::WrongReference => {
                let other = Scene::new(!seed, VIDEO_MS);
                video.reference = (1..=12).flat_map(|viewer| other.fixations(viewer)).collect();
            }
            Self::OneReference => video.reference = own.fixations(1),
            Self::StaringCohort => video.cohort = staring,
        }
        session
    }
}
