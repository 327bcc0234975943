//! Writes a study's tables as CSV, Parquet and BIDS.
