//! Tracks and calibrates webcam recordings made elsewhere.
