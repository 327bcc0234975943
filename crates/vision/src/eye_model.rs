//! Our own network, which estimates an eye's gaze. `docs/eye-model.md` says what it learnt from.

use std::sync::Arc;

use rten_tensor::NdTensor;
use tacit_gaze::sample::{EMBEDDING, EyeEstimate};

use crate::network::{Graph, sigmoid};
use crate::{EyeView, Frame, Point};

/// `./dev train` writes these. Other weights give another embedding, and so need a new
/// [`tacit_gaze::sample::FEATURE_VERSION`].
const WEIGHTS: &[u8] = include_bytes!("../eye-model.onnx");
/// Two angles, the logarithms of their deviations, the presence's logit, and the embedding.
const OUTPUTS: usize = 5 + EMBEDDING;

/// Cheap to clone, and to share between threads.
#[derive(Clone)]
pub struct EyeModel(Arc<Graph>);

impl EyeModel {
    pub fn load() -> Option<Self> {
        Graph::load(WEIGHTS, 2, &[OUTPUTS]).map(Arc::new).map(Self)
    }

    /// Estimates for eyes of one head. `nose_rad` is where its nose points, in the axes of
    /// [`EyeEstimate::angles_rad`].
    pub fn estimate<const EYES: usize>(
        &self,
        frame: &Frame,
        views: [EyeView; EYES],
        nose_rad: Point,
    ) -> Option<[EyeEstimate; EYES]> {
        let (mut cells, mut noses) = (Vec::new(), Vec::new());
        for view in &views {
            cells.extend(view.picture(frame)?.into_iter().map(f32::from));
            noses.extend(view.view_from_image(nose_rad).iter().copied());
        }
        let outputs = self.0.run(vec![
            NdTensor::from_data([EYES, 1, EyeView::ROWS, EyeView::COLUMNS], cells),
            NdTensor::from_data([EYES, 2, 1, 1], noses),
        ])?;
        let (outputs, _) = outputs[0].as_chunks();
        Some(std::array::from_fn(|eye| read(&outputs[eye], &views[eye])))
    }
}

fn read(outputs: &[f32; OUTPUTS], view: &EyeView) -> EyeEstimate {
    let [across, down, log_across, log_down, presence, embedding @ ..] = *outputs;
    let across_spread = view.image_from_view(Point::new(log_across.exp(), 0.0));
    let down_spread = view.image_from_view(Point::new(0.0, log_down.exp()));
    EyeEstimate {
        angles_rad: view.image_from_view(Point::new(across, down)).into(),
        deviation_rad: across_spread.zip_map(&down_spread, f32::hypot).into(),
        presence: sigmoid(presence),
        embedding: embedding.map(|component| component.round() as i8),
    }
}
