//! The tracker and the camera, as the pages use them.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::channel::{mpsc, oneshot};
use futures::future::{self, LocalBoxFuture, Shared};
use futures::{FutureExt, StreamExt};
use leptos::prelude::*;
use tacit_gaze::Sample;
use tacit_gaze::framing::Framing;
use tacit_gaze::sample::{Gap, Reading};
use tacit_protocol::study::Text;
use tacit_tracker::{Advice, CameraInfo, Error, Event, Tracker, Tracking};
use web_sys::HtmlVideoElement;

use crate::browser;
use crate::trouble::Trouble;

/// A reader takes each sample at once, but a stalled page gets many in one go.
const SAMPLE_BACKLOG: usize = 1_024;

type Loading = Shared<LocalBoxFuture<'static, Result<Tracker, Error>>>;

/// The tracker, which loads once, and the camera that was last chosen.
#[derive(Default)]
pub struct Equipment {
    /// Emptied when the tracker fails, so that the next attempt loads a new one.
    tracker: Rc<RefCell<Option<Loading>>>,
    loaded: RwSignal<f64>,
    device: RefCell<Option<String>>,
}

impl Equipment {
    /// Starts the download in the background.
    pub fn prepare(&self) {
        wasm_bindgen_futures::spawn_local(self.tracker().map(drop));
    }

    /// How much of the tracker has arrived, from 0 to 1.
    pub fn loaded(&self) -> Signal<f64> {
        self.loaded.into()
    }

    pub fn choose(&self, device: String) {
        self.device.replace(Some(device));
    }

    /// A chosen camera that fails is forgotten, so that the next attempt can find another.
    pub async fn open(&self) -> Result<Camera, Trouble> {
        let device = self.device.take();
        let camera = tacit_tracker::Camera::open(device.as_deref()).await?;
        self.device.replace(device);
        let tracker = self.tracker().await.inspect_err(|_| drop(self.tracker.take()))?;

        let (failed, failure) = oneshot::channel();
        let (failed, loading) = (Cell::new(Some(failed)), self.tracker.clone());
        let latest = Rc::new(Latest::default());
        let heard = latest.clone();
        let tracking = tracker.start(camera, move |event| match event {
            Event::Sample(sample) => {
                let distance_mm = sample.webcam().map(|features| features.head.position.z.into());
                heard.distance_mm.update(|last_mm| distance_mm.or(last_mm));
                let is_tracked = sample.reading != Reading::Gap(Gap::Dropped);
                let face = heard.framing.get().face.filter(|_| is_tracked);
                let seen = Seen { sample, face_brightness: face.map(|face| face.brightness) };
                heard.reader.borrow_mut().as_mut().map(|reader| reader.try_send(seen));
            }
            Event::Framing(framing) => heard.framing.set(framing),
            Event::Failed(error) => {
                loading.borrow_mut().take_if(|_| matches!(error, Error::Model(_)));
                failed.take().map(|failed| failed.send(error));
            }
        })?;
        Ok(Camera { tracking, latest, failure: failure.shared() })
    }

    fn tracker(&self) -> Loading {
        let loaded = self.loaded;
        let load = || Tracker::load("/app/", move |share| loaded.set(share)).boxed_local().shared();
        self.tracker.borrow_mut().get_or_insert_with(load).clone()
    }
}

/// A camera that is on, and tracked, until this is dropped.
pub struct Camera {
    tracking: Tracking,
    latest: Rc<Latest>,
    failure: Shared<oneshot::Receiver<Error>>,
}

#[derive(Default)]
struct Latest {
    reader: RefCell<Option<mpsc::Sender<Seen>>>,
    framing: Cell<Framing>,
    distance_mm: Cell<Option<f64>>,
}

/// One frame. Only its sample is ever sent.
pub struct Seen {
    pub sample: Sample,
    pub face_brightness: Option<f32>,
}

pub struct Samples(mpsc::Receiver<Seen>);

impl Samples {
    pub async fn next(&mut self) -> Seen {
        self.0.select_next_some().await
    }
}

impl Camera {
    /// The samples from now on. There is one reader at a time; unread samples are not kept.
    pub fn samples(&self) -> Samples {
        let (sender, receiver) = mpsc::channel(SAMPLE_BACKLOG);
        self.latest.reader.replace(Some(sender));
        Samples(receiver)
    }

    pub fn advice(&self) -> Advice {
        self.latest.framing.get().advice()
    }

    /// Of the face, when it was last seen.
    pub fn distance_mm(&self) -> Option<f64> {
        self.latest.distance_mm.get()
    }

    /// Takes whoever now sits in front of it for the participant.
    pub fn meet(&self) {
        self.tracking.meet();
    }

    pub async fn failure(&self) -> Trouble {
        match self.failure.clone().await {
            Ok(error) => error.into(),
            Err(oneshot::Canceled) => future::pending().await,
        }
    }

    pub fn info(&self) -> CameraInfo {
        self.tracking.camera().info()
    }

    /// A video element that shows the camera's image.
    pub fn mirror(&self) -> HtmlVideoElement {
        let video: HtmlVideoElement = browser::element("video", "");
        video.set_attribute("playsinline", "").ok();
        video.set_muted(true);
        video.set_autoplay(true);
        video.set_src_object(Some(self.tracking.camera().stream()));
        video
    }
}

/// Says why this browser cannot run a study, if it cannot. It asks for no permission.
pub fn check_browser() -> Result<(), Trouble> {
    tacit_tracker::Camera::check_support()?;
    Ok(document().fullscreen_enabled().then_some(()).ok_or(Error::Unsupported)?)
}

impl From<Error> for Trouble {
    fn from(error: Error) -> Self {
        match error {
            Error::InsecurePage => Text::InsecureAddress.into(),
            Error::Unsupported => Text::UnsupportedBrowser.into(),
            Error::CameraRefused => Text::CameraRefused.into(),
            Error::NoCamera => Text::CameraMissing.into(),
            Error::CameraBusy => Text::CameraBusy.into(),
            Error::CameraLost => Text::CameraLost.into(),
            Error::Download(cause) | Error::Model(cause) => {
                Self { text: Text::TrackerFailed, detail: Some(cause) }
            }
        }
    }
}
