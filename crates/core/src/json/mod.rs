//! JSON as traces hold it: many values in a file, some damaged, most never needed in full.

mod cursor;
mod framing;
mod payload;

pub(crate) use cursor::{Cursor, Parsed, Text};
pub(crate) use framing::Frames;
pub use payload::Payload;
