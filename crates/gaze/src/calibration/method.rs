//! The names of the calibration methods.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    #[default]
    Fused,
    WangJi,
    Choi,
    Sugano,
    CentrePrior,
    SaliencyPrior,
    Explicit,
}

impl Method {
    pub const ALL: &[Self] = &[
        Self::Fused,
        Self::WangJi,
        Self::Choi,
        Self::Sugano,
        Self::CentrePrior,
        Self::SaliencyPrior,
        Self::Explicit,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Fused => "fused",
            Self::WangJi => "wang-ji",
            Self::Choi => "choi",
            Self::Sugano => "sugano",
            Self::CentrePrior => "centre-prior",
            Self::SaliencyPrior => "saliency-prior",
            Self::Explicit => "explicit",
        }
    }
}

impl std::fmt::Display for Method {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(self.name())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a method; choose from {all}", all = Method::ALL.iter().map(|m| m.name()).collect::<Vec<_>>().join(", "))]
pub struct UnknownMethod(String);

impl std::str::FromStr for Method {
    type Err = UnknownMethod;

    fn from_str(name: &str) -> Result<Self, UnknownMethod> {
        let known = Self::ALL.iter().find(|method| method.name() == name);
        known.copied().ok_or_else(|| UnknownMethod(name.to_owned()))
    }
}
