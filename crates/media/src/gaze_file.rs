//! Reference gaze: other people's fixations on a stimulus.

use std::collections::HashMap;

use tacit_gaze::geometry::StimulusPoint;
use tacit_gaze::viewing::StimulusFixation;

use crate::table::{self, TableError};

/// Reads the columns `viewer,start_ms,duration_ms,x,y`. Rows with no position are a tracker's gaps.
pub fn read_gaze_file(bytes: &[u8]) -> Result<Vec<StimulusFixation>, TableError> {
    let mut viewers = HashMap::new();
    let columns = ["viewer", "start_ms", "duration_ms", "x", "y"];
    let looks = table::read(bytes, columns, |[viewer, start, duration, x, y]| {
        let (start_ms, duration_ms) = (start.number()?, duration.number()?);
        if duration_ms < 0.0 {
            return Err(duration.error("is negative"));
        }
        if !(start_ms + duration_ms).is_finite() {
            return Err(duration.error("is too large"));
        }
        if x.is_missing() || y.is_missing() {
            return Ok(None);
        }
        let next = viewers.len() as u32;
        let viewer = *viewers.entry(viewer.text.to_lowercase()).or_insert(next);
        Ok(Some(StimulusFixation {
            viewer,
            start_ms,
            duration_ms,
            point: StimulusPoint::new(x.number()?, y.number()?),
        }))
    })?;
    let outside =
        looks.iter().filter(|look| look.point.distance(StimulusPoint::new(0.5, 0.5)) > 1.0);
    if outside.count() * 2 > looks.len() {
        let problem = "Most positions lie far outside the stimulus. Give x and y as fractions of its width and height, from 0 to 1, not in pixels or percent.";
        return Err(TableError::Content(problem.to_owned()));
    }
    Ok(looks)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "viewer,start_ms,duration_ms,x,y\na,0,250,0.5,0.25\nb,1200,300,0.125,1\n";

    fn error(text: &str) -> String {
        read_gaze_file(text.as_bytes()).unwrap_err().to_string()
    }

    #[test]
    fn files_as_people_save_them_give_the_clean_result() {
        let clean = read_gaze_file(CLEAN.as_bytes()).unwrap();
        let point = StimulusPoint::new(0.125, 1.0);
        assert_eq!(
            clean[1],
            StimulusFixation { viewer: 1, start_ms: 1200.0, duration_ms: 300.0, point }
        );
        let utf16 = format!("\u{feff}{}", CLEAN.replace(',', "\t"));
        for saved in [
            CLEAN.replace(',', ";").replace('.', ",").into_bytes(),
            CLEAN.to_uppercase().replace('\n', "\r\n,,,,\r\n").into_bytes(),
            format!("\u{feff}Pilot, March\n\n{CLEAN}a,400,90,NA,NA\n").into_bytes(),
            b"Y,note,X,Viewer,Start (ms),Duration ms\n0.25,,0.5,a,0,250\n1,ok,0.125,b,1200,300"
                .to_vec(),
            utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ] {
            assert_eq!(read_gaze_file(&saved).unwrap(), clean);
        }
    }

    #[test]
    fn errors_name_their_cause() {
        assert!(error(&CLEAN.replace("duration_ms", "length")).contains("lacks duration_ms"));
        assert!(error(&CLEAN.replace("1200", "soon")).contains("Line 3: `soon`"));
        assert!(error(&CLEAN.replace("1200", "\"1,200\"")).contains("thousands mark"));
        assert!(error(&CLEAN.replace("0.5", "0,5")).contains("more cells"));
        assert!(error("viewer,start_ms,duration_ms,x,y\na,0,9,640,400").contains("pixels"));
        let german = CLEAN.replace(',', ";").replace('.', ",");
        assert!(error(&german.replace("1200", "1.200")).contains("thousands mark"));
        assert!(error("").contains("No header"));
    }
}
