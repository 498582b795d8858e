//! Bytes to text and back, in the encodings that editors save.

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

/// As far as git looks for a NUL when it decides that a file is binary.
const SNIFFED_BYTES: usize = 8000;
const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8 { bom: bool },
    Utf16 { big_endian: bool, bom: bool },
    Windows1252,
}

/// The text of a file, or `None` if it is binary.
pub fn decode(bytes: Vec<u8>) -> Option<String> {
    (!is_binary(&bytes)).then(|| decode_any(bytes).0)
}

pub fn is_binary(bytes: &[u8]) -> bool {
    memchr::memchr(0, &bytes[..bytes.len().min(SNIFFED_BYTES)]).is_some() && utf16(bytes).is_none()
}

/// Reads even a file with stray NULs, for files whose name says that they are text.
pub fn decode_any(mut bytes: Vec<u8>) -> (String, Encoding) {
    if let Some(encoding @ Encoding::Utf16 { big_endian, .. }) = utf16(&bytes) {
        let decoder = if big_endian { UTF_16BE } else { UTF_16LE };
        return (decoder.decode_with_bom_removal(&bytes).0.into_owned(), encoding);
    }
    let bom = bytes.starts_with(UTF8_BOM);
    if bom {
        bytes.drain(..UTF8_BOM.len());
    }
    match String::from_utf8(bytes) {
        Ok(text) => (text, Encoding::Utf8 { bom }),
        Err(error) => {
            let text = WINDOWS_1252.decode_without_bom_handling(error.as_bytes()).0;
            (text.into_owned(), Encoding::Windows1252)
        }
    }
}

/// Text with `\n` line ends, whatever the file used.
pub fn decode_lines(bytes: Vec<u8>) -> String {
    let text = decode_any(bytes).0;
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

fn utf16(bytes: &[u8]) -> Option<Encoding> {
    let (big_endian, bom) = match bytes {
        [0xFF, 0xFE, ..] => (false, true),
        [0xFE, 0xFF, ..] => (true, true),
        _ => {
            // Without a BOM, only a start in ASCII tells UTF-16 from a binary file.
            let is_text = |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
            let start = || bytes.chunks_exact(2).take(16);
            if bytes.len() < 8 {
                return None;
            } else if start().all(|unit| is_text(unit[0]) && unit[1] == 0) {
                (false, false)
            } else if start().all(|unit| unit[0] == 0 && is_text(unit[1])) {
                (true, false)
            } else {
                return None;
            }
        }
    };
    Some(Encoding::Utf16 { big_endian, bom })
}

impl Encoding {
    /// `None` if the text has a character that this encoding lacks.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        match self {
            Self::Utf8 { bom } => Some([if bom { UTF8_BOM } else { b"" }, text.as_bytes()].concat()),
            Self::Utf16 { big_endian, bom } => {
                let units = bom.then_some(0xFEFF).into_iter().chain(text.encode_utf16());
                let to_bytes = if big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                Some(units.flat_map(to_bytes).collect())
            }
            Self::Windows1252 => {
                let (bytes, _, lossy) = WINDOWS_1252.encode(text);
                (!lossy).then(|| bytes.into_owned())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_reads_back_what_it_wrote() {
        let text = "Status: accepted by the café’s team\r\n";
        for encoding in [
            Encoding::Utf8 { bom: false },
            Encoding::Utf8 { bom: true },
            Encoding::Utf16 { big_endian: false, bom: true },
            Encoding::Utf16 { big_endian: true, bom: true },
            Encoding::Utf16 { big_endian: false, bom: false },
            Encoding::Utf16 { big_endian: true, bom: false },
            Encoding::Windows1252,
        ] {
            assert_eq!(decode_any(encoding.encode(text).unwrap()), (text.to_owned(), encoding));
        }
    }

    #[test]
    fn binary_files_have_no_text() {
        assert_eq!(decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".to_vec()), None);
    }
}
