//! Async code lives only where the network is, and starts its runtime here.

use tokio::runtime::{Builder, Runtime};

use crate::util::error::{Error, Result};

pub fn single_threaded() -> Result<Runtime> {
    let built = Builder::new_current_thread().enable_all().build();
    built.map_err(|error| {
        Error::new(
            format!("cannot start the network runtime: {error}"),
            "check the limits on threads and open files",
        )
    })
}
