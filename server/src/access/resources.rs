//! The things that a route's `{id}` can name.

use tacit_protocol::analysis::Analysis;
use tacit_protocol::session::{Session, Subject};
use uuid::Uuid;

use super::Resource;
use crate::calibration::StoredCalibration;
use crate::stimuli::{self, StoredStimulus};
use crate::{analysis, sessions};

impl Resource for StoredCalibration {
    const NAME: &str = "calibration";
    const QUERY: &str = Self::BY_ID;

    fn study_id(&self) -> Uuid {
        self.study_id
    }

    fn session_id(&self) -> Option<Uuid> {
        Some(self.document.session_id)
    }
}

impl Resource for StoredStimulus {
    const NAME: &str = "stimulus";
    const QUERY: &str = stimuli::BY_ID;

    fn study_id(&self) -> Uuid {
        self.stimulus.study_id
    }
}

impl Resource for Session {
    const NAME: &str = "session";
    const QUERY: &str = sessions::BY_ID;

    fn study_id(&self) -> Uuid {
        self.study_id
    }

    fn session_id(&self) -> Option<Uuid> {
        Some(self.id)
    }
}

impl Resource for Subject {
    const NAME: &str = "subject";
    const QUERY: &str = "select * from subjects where id = $1";

    fn study_id(&self) -> Uuid {
        self.study_id
    }
}

impl Resource for Analysis {
    const NAME: &str = "analysis";
    const QUERY: &str = analysis::frozen::BY_ID;

    fn study_id(&self) -> Uuid {
        self.study_id
    }
}
