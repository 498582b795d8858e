//! The bytes that a file would have after a replacement.

use std::path::Path;

use crate::util::encoding::{Encoding, decode_any};
use crate::util::error::{Error, Result};

pub struct Document {
    pub text: String,
    encoding: Encoding,
}

impl Document {
    /// Empty if the file does not exist.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = match std::fs::read(path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
            other => other.map_err(|error| Error::read(path.display(), &error))?,
        };
        let (text, encoding) = decode_any(bytes);
        Ok(Self { text, encoding })
    }

    pub fn replace(&mut self, old: &str, new: &str, everywhere: bool) -> Result<()> {
        // Models write `\n` whatever the file has.
        let uses_crlf = self.text.contains("\r\n") && !old.contains('\r') && !new.contains('\r');
        let [old, new] =
            [old, new].map(|text| if uses_crlf { text.replace('\n', "\r\n") } else { text.to_owned() });
        match self.text.matches(&old).count() {
            0 => {
                return Err(Error::new(
                    "old_string is not in the file",
                    "read the file again, and quote it exactly",
                ));
            }
            found if found > 1 && (!everywhere || old.is_empty()) => {
                return Err(Error::new(
                    format!("old_string is in the file {found} times"),
                    "quote more of the text around it",
                ));
            }
            _ => self.text = self.text.replace(&old, &new),
        }
        Ok(())
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        self.encoding.encode(&self.text).ok_or_else(|| {
            Error::new(
                "the file's encoding, Windows-1252, lacks a character of the new text",
                "keep to ASCII",
            )
        })
    }
}
