//! The one error type. Every error means "could not check", and exits 2.

use std::fmt::{self, Display};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A cause, and what the user can do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub cause: String,
    pub fix: String,
}

impl Error {
    pub fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { cause: cause.into(), fix: fix.into() }
    }

    pub fn too_large(what: impl Display, bytes: usize) -> Self {
        Self::new(
            format!("{what} has {} MB, and there is not enough memory to check it", bytes / 1_000_000),
            "allow four times that much, or list the file under `exclude` in cavdax.toml",
        )
    }

    pub fn read(path: impl Display, error: &std::io::Error) -> Self {
        Self::new(format!("cannot read {path}: {error}"), "check that it exists and that you may read it")
    }

    pub fn write(path: impl Display, error: &std::io::Error) -> Self {
        Self::new(
            format!("cannot write {path}: {error}"),
            "check the folder's permissions and the free space on its disk",
        )
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", self.cause, self.fix)
    }
}

impl std::error::Error for Error {}
