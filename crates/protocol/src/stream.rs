//! The WebSocket at [`PATH`].
//!
//! The client sends [`Hello`] as JSON text, then each [`crate::batch::Batch`] as a binary message;
//! it need not wait for replies in between. The server sends [`Reply`] as JSON text. After a lost
//! connection, the client connects again and sends every batch that was not acknowledged.

use serde::{Deserialize, Serialize};

use crate::Problem;

pub const PATH: &str = "/api/v1/stream";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Hello {
    /// The session's token.
    pub token: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
#[cfg_attr(feature = "schema", schema(as = StreamReply))]
pub enum Reply {
    /// The token was accepted.
    Ready,
    /// The batch is committed, now or earlier.
    Ack { run: u32, number: u32 },
    /// The batch was not stored. Send it again after a pause if the problem's code is temporary;
    /// otherwise it will never be taken.
    Refused { run: u32, number: u32, problem: Problem },
    /// The server closes the connection. Connect again if the problem's code is temporary.
    Closing { problem: Problem },
}
