//! Where participants come from, and where they go afterwards.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

#[derive(Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Recruitment {
    pub platform: Platform,
    /// The link's parameter that tells people apart. If it is set, nobody joins without it.
    pub id_parameter: Option<String>,
    /// Further parameters to keep.
    pub other_parameters: Vec<String>,
    pub exits: BTreeMap<Outcome, Exit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Platform {
    #[default]
    Link,
    Prolific,
    Sona,
    Qualtrics,
}

/// Only `screened_out` can depend on how good the tracking is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Default, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    #[default]
    Completed,
    /// Consent was not given.
    Declined,
    /// The browser or the camera would not do.
    Incompatible,
    /// The study was full or closed, or filled up while the person was away.
    Full,
    /// The person stopped early and let their data stay.
    LeftEarly,
    /// The person stopped and had their data deleted.
    Withdrawn,
    /// The warm-up did not pass the study's quality gate, or a question got no answer that passes.
    ScreenedOut,
}

#[derive(Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Exit {
    pub code: Option<String>,
    /// An http or https address, in which `{code}` stands for the code and `{NAME}` for the
    /// link's parameter of that name.
    pub redirect: Option<String>,
}

impl Outcome {
    pub const ALL: [Self; 7] = [
        Self::Completed,
        Self::Declined,
        Self::Incompatible,
        Self::Full,
        Self::LeftEarly,
        Self::Withdrawn,
        Self::ScreenedOut,
    ];

    /// Whether it can come about before anybody has joined.
    pub fn needs_no_session(self) -> bool {
        matches!(self, Self::Declined | Self::Incompatible | Self::Full)
    }
}

impl Recruitment {
    /// A platform's usual parameters and redirects. The codes, and SONA's and Qualtrics's
    /// addresses, are the researcher's to fill in.
    pub fn preset(platform: Platform) -> Self {
        let (id, others, redirect, outcomes): (_, &[&str], _, &[Outcome]) = match platform {
            Platform::Link => return Self::default(),
            Platform::Prolific => (
                "PROLIFIC_PID",
                &["STUDY_ID", "SESSION_ID"],
                "https://app.prolific.com/submissions/complete?cc={code}",
                &Outcome::ALL,
            ),
            Platform::Sona => (
                "survey_code",
                &[],
                "https://YOUR-SCHOOL.sona-systems.com/webstudy_credit.aspx?experiment_id=ID&credit_token=TOKEN&survey_code={survey_code}",
                &[Outcome::Completed],
            ),
            Platform::Qualtrics => (
                "ResponseID",
                &[],
                "https://YOUR-ORGANISATION.qualtrics.com/jfe/form/SURVEY?ResponseID={ResponseID}",
                &Outcome::ALL,
            ),
        };
        let exit = Exit { code: None, redirect: Some(redirect.to_owned()) };
        Self {
            platform,
            id_parameter: Some(id.to_owned()),
            other_parameters: others.iter().map(|name| name.to_string()).collect(),
            exits: outcomes.iter().map(|&outcome| (outcome, exit.clone())).collect(),
        }
    }

    /// The names of all the parameters that are kept.
    pub fn parameters(&self) -> Vec<String> {
        self.id_parameter.iter().chain(&self.other_parameters).cloned().collect()
    }

    pub fn exit(&self, outcome: Outcome, parameters: &BTreeMap<String, String>) -> Exit {
        self.exits.get(&outcome).map(|exit| exit.filled(parameters)).unwrap_or_default()
    }
}

impl Exit {
    /// What a preview gets in its place, which earns nobody payment or credit. A redirect that does
    /// not ask for the code may itself be what earns them, as SONA's is.
    pub fn for_preview(&self) -> Self {
        let asks_for_code = |redirect: &String| redirect.contains("{code}");
        let code = self.code.as_ref().map(|_| "PREVIEW".to_owned());
        Self { code, redirect: self.redirect.clone().filter(asks_for_code) }
    }

    /// Fills in the redirect. One that asks for a code where there is none is not followed.
    pub fn filled(&self, parameters: &BTreeMap<String, String>) -> Self {
        let fill = |template: &String| {
            let (mut url, mut rest) = (String::new(), template.as_str());
            while let Some((before, after)) = rest.split_once('{')
                && let Some((name, after)) = after.split_once('}')
            {
                let value = match name {
                    "code" => self.code.as_deref()?,
                    name => parameters.get(name).map_or("", String::as_str),
                };
                url.push_str(before);
                url.extend(utf8_percent_encode(value, RESERVED));
                rest = after;
            }
            Some(url + rest)
        };
        Self { code: self.code.clone(), redirect: self.redirect.as_ref().and_then(fill) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parameter_stays_one_value_in_the_redirect() {
        let exit = Exit {
            code: Some("C1".into()),
            redirect: Some("https://lab.example/?cc={code}&id={id}&x={absent}".into()),
        };
        let parameters = BTreeMap::from([("id".to_owned(), "a&cc={code}".to_owned())]);
        assert_eq!(
            exit.filled(&parameters).redirect.unwrap(),
            "https://lab.example/?cc=C1&id=a%26cc%3D%7Bcode%7D&x="
        );
    }

    #[test]
    fn nobody_is_sent_back_to_prolific_without_a_code() {
        let exit = Recruitment::preset(Platform::Prolific).exit(Outcome::Full, &BTreeMap::new());
        assert_eq!(exit, Exit::default());
    }
}
