//! Fetches, checks and converts the tracker's networks.
