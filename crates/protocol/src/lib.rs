//! The REST and stream types, written once for both ends.
