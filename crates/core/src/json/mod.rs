//! JSON as traces hold it: many values in a file, some damaged, most never needed in full.

#[cfg(test)]
mod agreement;
mod cursor;
mod framing;
mod members;
mod payload;

pub(crate) use cursor::{Cursor, Parsed, Text};
pub(crate) use framing::Frames;
pub(crate) use members::{Members, flatten};
pub use payload::Payload;
