//! Reads videos, pictures and gaze files, and computes their attention maps.
