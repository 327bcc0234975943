//! The demo's design.

use tacit_gaze::Method;
use tacit_gaze::measures::Area;
use tacit_protocol::study::{
    AnswerFormat, Design, Question, SiteSource, Step, StepKind, StudySettings, TargetPattern,
};
use uuid::Uuid;

use crate::{meadow, shop};

pub const PARTICIPANTS: u64 = 20;
pub(crate) const PRIMED: &str = "sheep story";
pub(crate) const PICTURE_MS: u32 = 8_000;
pub(crate) const SHOP_MS: u32 = 18_000;

pub struct Uploads {
    pub video: Uuid,
    pub picture: Uuid,
    pub shop: Uuid,
}

/// Does a story about a sheep draw the eye to sheep and to wool?
pub fn design(uploads: &Uploads) -> Design {
    let story = StepKind::Instructions {
        title: "A short story".to_owned(),
        text: "Last night a sheep slipped out of the barn. The farmer is still looking for it."
            .to_owned(),
    };
    let website = StepKind::Website {
        source: SiteSource::Hosted { stimulus: uploads.shop },
        task: "Choose a present for a friend.".to_owned(),
        time_limit_ms: SHOP_MS,
        page_width: None,
    };
    let choice = StepKind::Question(Question {
        prompt: "What did you choose?".to_owned(),
        format: AnswerFormat::Choice {
            options: shop::PRODUCTS.map(str::to_owned).to_vec(),
            multiple: false,
        },
        required: true,
    });
    let steps = [
        ("warm-up", "Warm-up", StepKind::Warmup),
        ("story", "Story", story),
        ("video", "Meadow video", StepKind::Video { stimulus: uploads.video, muted: true }),
        (
            "picture",
            "Meadow picture",
            StepKind::Picture { stimulus: uploads.picture, duration_ms: PICTURE_MS },
        ),
        ("shop", "Farm shop", website),
        ("choice", "Choice", choice),
        ("validation", "Validation", StepKind::Validation { pattern: TargetPattern::Thirteen }),
    ];
    let step = |(id, name, kind): (&str, &str, StepKind)| Step {
        name: name.to_owned(),
        conditions: (id == "story").then(|| PRIMED.to_owned()).into_iter().collect(),
        ..Step::new(id, kind)
    };
    let conditions = vec!["control".to_owned(), PRIMED.to_owned()];
    Design { steps: steps.map(step).to_vec(), conditions, ..Design::default() }
}

pub fn settings() -> StudySettings {
    let compare_methods = vec![Method::WangJi, Method::Choi, Method::CentrePrior];
    StudySettings { compare_methods, ..StudySettings::default() }
}

/// The areas of the step with this id.
pub fn areas(step: &str) -> Vec<Area> {
    match step {
        "video" => {
            meadow::areas(&[0.0, 0.25, 0.5, 0.75, 1.0].map(|part| part * meadow::DURATION_MS))
        }
        "picture" => meadow::areas(&[meadow::PICTURE_MS]),
        "shop" => shop::areas(),
        _ => Vec::new(),
    }
}
