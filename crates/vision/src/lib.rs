//! Turns camera frames into eye samples, natively and in the browser.
