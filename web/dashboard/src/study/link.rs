//! The link by which participants come.

use tacit_protocol::study::Platform::{Link, Prolific, Qualtrics, Sona};
use tacit_protocol::study::StudyState;

use super::OpenStudy;
use crate::api;
use crate::ui::*;

/// The participants' link, with the placeholders that the recruitment platform fills in.
pub fn participant_link(study: OpenStudy) -> AnyView {
    let study = study.get();
    let recruitment = &study.design.recruitment;
    let parameter = |name: &String| match recruitment.platform {
        Prolific => format!("{name}={{{{%{name}%}}}}"),
        Sona => format!("{name}=%{}%", name.to_uppercase()),
        Qualtrics => format!("{name}=${{e://Field/{name}}}"),
        Link => format!("{name}={}", name.to_uppercase()),
    };
    let query = recruitment.parameters().iter().map(parameter).collect::<Vec<_>>().join("&");
    let separator = if query.is_empty() { "" } else { "?" };
    let link = format!("{}{separator}{query}", api::absolute(&study.summary.link));
    let host = window().location().hostname().unwrap_or_default();
    let caveat = if study.summary.state != StudyState::Open {
        Some("Nobody can join until the study is open.")
    } else if matches!(host.as_str(), "localhost" | "127.0.0.1" | "[::1]") {
        Some("This link works only on this computer. For others, serve Tacit over HTTPS.")
    } else if !window().is_secure_context() {
        Some("Browsers allow the camera only over HTTPS, which this address does not use.")
    } else {
        None
    };
    views![copyable("Participants' link", link), caveat.map(|text| notice(Tone::Neutral, text))]
}
