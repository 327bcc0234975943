//! What the simulated subjects watch, and where they look in it.

use std::path::Path;
use std::sync::Arc;

use rand::prelude::*;
use tacit_bench_science::data::Clip;
use tacit_gaze::attention::{BoxKind, LayoutBox};
use tacit_gaze::geometry::StimulusPoint;
use tacit_gaze::viewing::{Content, Stimulus, StimulusFixation};
use tacit_media::{Ffmpeg, attention_maps};
use tacit_sim::{Scanpath, Scene, Span};

#[derive(Clone, Copy, PartialEq)]
pub enum Pattern {
    Uniform,
    Centred,
    Video,
    Web,
}

impl Pattern {
    pub const ALL: [Self; 4] = [Self::Uniform, Self::Centred, Self::Video, Self::Web];
    pub const NATURAL: [Self; 2] = [Self::Video, Self::Web];

    pub fn name(self) -> &'static str {
        ["uniform", "centred", "video", "web"][self as usize]
    }
}

pub struct Stimuli {
    pub source: &'static str,
    videos: Vec<(Clip, Content)>,
    pages: Vec<(Clip, Content)>,
}

fn blank() -> Content {
    Content::Layout(Arc::new([]))
}

/// A page of which nothing is known but that it is one.
fn page() -> Content {
    let [top_left, bottom_right] = [0.0, 1.0].map(|at| StimulusPoint::new(at, at));
    let kind = BoxKind::Container;
    Content::Layout(Arc::new([LayoutBox { id: 0, kind, top_left, bottom_right, fixed: false }]))
}

impl Stimuli {
    pub fn new(data: Option<&Path>) -> anyhow::Result<Self> {
        let Some(data) = data else { return Ok(Self::simulated()) };
        let (ffmpeg, networks) = (Ffmpeg::find()?, tacit_models::networks(None)?);
        let with_maps = |clip: Clip| {
            eprintln!("saliency of {}", clip.file.display());
            let maps = attention_maps(&ffmpeg, &networks, &clip.file, |_| ())?;
            Ok((clip, Content::Maps(Arc::new(maps))))
        };
        let videos = Clip::read_all(&data.join("videos"))?.into_iter().map(with_maps);
        let pages = Clip::read_all(&data.join("pages"))?.into_iter().map(|clip| (clip, page()));
        Ok(Self {
            source: "real",
            videos: videos.collect::<anyhow::Result<_>>()?,
            pages: pages.collect(),
        })
    }

    /// Made-up videos, and as pages the same with the fixations drawn to the top left.
    fn simulated() -> Self {
        let clip = |scene: &Scene, skew: f64| {
            let skewed = |fixation: StimulusFixation| {
                let [x, y] = [fixation.point.x, fixation.point.y].map(|at| at.powf(skew));
                StimulusFixation { point: StimulusPoint::new(x, y), ..fixation }
            };
            let fixations =
                (0..32).flat_map(|viewer| scene.fixations(viewer)).map(skewed).collect();
            Clip { file: Default::default(), duration_ms: scene.duration_ms, fixations }
        };
        let scenes: Vec<_> = (0..30).map(|seed| Scene::new(seed, 10_000.0)).collect();
        let video = |scene| (clip(scene, 1.0), Content::Maps(Arc::new(Scene::maps(scene))));
        Self {
            source: "simulated",
            videos: scenes.iter().map(video).collect(),
            pages: scenes.iter().map(|scene| (clip(scene, 1.4), page())).collect(),
        }
    }

    /// Appends one viewer's gaze, on clips in an order of their own, and says what was shown when.
    pub fn watch(
        &self,
        path: &mut Scanpath,
        pattern: Pattern,
        viewer: u64,
        duration_ms: f64,
    ) -> Vec<(Stimulus, Span)> {
        let mut clips: Vec<_> = match pattern {
            Pattern::Uniform => return vec![(Stimulus::new(blank()), path.uniform(duration_ms))],
            Pattern::Centred => return vec![(Stimulus::new(blank()), path.centred(duration_ms))],
            Pattern::Video => self.videos.iter().collect(),
            Pattern::Web => self.pages.iter().collect(),
        };
        clips.shuffle(&mut StdRng::seed_from_u64(viewer));
        let (end_ms, rect) = (path.duration_ms() + duration_ms, path.screen.rect());
        let mut shown = Vec::new();
        for (lap, (clip, content)) in
            (0..).flat_map(|lap| clips.iter().map(move |clip| (lap, clip)))
        {
            let left_ms = end_ms - path.duration_ms();
            if left_ms < 1.0 {
                break;
            }
            let span = path.replay(&clip.viewer(viewer + lap), rect, clip.duration_ms.min(left_ms));
            shown.push((Stimulus::new(content.clone()), span));
        }
        shown
    }
}
