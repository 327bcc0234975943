//! A table of reference gaze.

use tacit_media::read_gaze_file;

pub fn seed() -> Vec<u8> {
    b"Pilot\nviewer,start_ms,duration_ms,x,y\na,0,250,0.5,0.25\n\"b\",1200,300,0.125,1\nb,1500,90,NA,NA\n"
        .to_vec()
}

/// Whatever is accepted has finite times and places.
pub fn check(bytes: &[u8]) -> bool {
    let Ok(looks) = read_gaze_file(bytes) else { return false };
    for look in &looks {
        assert!(look.point.is_finite() && look.duration_ms >= 0.0, "{look:?}");
        assert!((look.start_ms + look.duration_ms).is_finite(), "{look:?}");
        assert!((look.viewer as usize) < looks.len(), "{look:?}");
    }
    true
}
