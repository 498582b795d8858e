//! Identifiers that nobody can guess and no other process repeats.

use crate::util::error::{Error, Result};

/// 32 hex digits.
pub fn token() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| {
        Error::new(
            format!("the system gives no random numbers: {error}"),
            "check the sandbox that cavdax runs in",
        )
    })?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}
