//! The rules that keep sessions out of the results.

use tacit_gaze::Method;
use tacit_protocol::analysis::ExclusionRules;

use crate::api;
use crate::study::OpenStudy;
use crate::ui::*;

pub fn edit_rules(study: OpenStudy, changed: impl Fn() + Copy + Send + Sync + 'static) {
    let path = move || study.path("/exclusion-rules");
    let edit = move |saved: &ExclusionRules| {
        let rules = Bind::new(saved.clone());
        let limit = |label, max, value| {
            Field::new(label).placeholder("No limit").optional_number(0.0..=max, value)
        };
        let loss = rules.part(|all| &mut all.max_data_loss).percent();
        let limits = views![
            limit(
                "Most measured error (°)",
                90.0,
                rules.part(|all| &mut all.max_measured_error_deg)
            ),
            limit(
                "Most expected error (°)",
                90.0,
                rules.part(|all| &mut all.max_expected_error_deg)
            ),
            limit("Most data loss (%)", 100.0, loss),
            limit("Lowest rate (Hz)", 1000.0, rules.part(|all| &mut all.min_rate_hz)),
        ];
        let about = "A session that breaks any rule leaves every view and export, as does one whose \
            calibration failed. A limit on measured error also excludes those without validation.";
        let fields = views![
            prose(about),
            block("fields", limits),
            live(move || inapplicable(study.get().settings.method, &rules.get())),
            Field::new("Exclude those who dropped out")
                .check(rules.part(|all| &mut all.require_completed)),
        ];
        form("Apply rules", fields, move || async move {
            api::put::<ExclusionRules>(path(), rules.peek()).await?;
            changed();
            overlay::close();
            Ok(())
        })
    };
    overlay::open("Exclusion rules", move || Remote::at(path).once(edit));
}

/// Says that the limit on expected error does nothing under a method that gives none.
fn inapplicable(method: Method, rules: &ExclusionRules) -> AnyView {
    if method == Method::Fused {
        return nothing();
    }
    let tone = if rules.max_expected_error_deg.is_some() { Tone::Warning } else { Tone::Neutral };
    let text = format!(
        "A limit on expected error cannot apply: the study's method, {method}, gives no expected \
        error, so that limit excludes nobody who is calibrated by it."
    );
    notice(tone, text)
}
