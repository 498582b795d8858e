//! The records as their authors wrote them.

use crate::engine::LoadedRepo;
use crate::util::encoding::decode_lines;
use crate::util::error::Result;

/// One for each record: its whole file, or its part of a log.
pub fn texts(loaded: &LoadedRepo<'_>) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for file in loaded.graph.records.chunk_by(|a, b| a.path == b.path) {
        let text = loaded.snapshot().read(&file[0].path, usize::MAX)?.map(decode_lines).unwrap_or_default();
        let lines: Vec<&str> = text.lines().collect();
        for (position, record) in file.iter().enumerate() {
            let start = if record.heading.is_some() { record.line as usize - 1 } else { 0 };
            let end = file.get(position + 1).map_or(lines.len(), |next| next.line as usize - 1);
            texts.push(lines.get(start..end).unwrap_or_default().join("\n"));
        }
    }
    Ok(texts)
}
