//! A running `cavdax serve`, and plain HTTP.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use super::{CAVDAX, Repo};

pub const TOKEN: &str = "a-token-for-the-tests";

/// Killed when dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The process, and its address without a closing slash.
pub fn serve(repo: &Repo, arguments: &[&str], host: &str) -> (Process, String) {
    let mut command =
        repo.env("CAVDAX_TOKEN", TOKEN).env("TMPDIR", repo.at("").dir.display()).command(CAVDAX, arguments);
    let mut process =
        Process(command.args(["--listen", &format!("{host}:0")]).stdout(Stdio::piped()).spawn().unwrap());
    let line = BufReader::new(process.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let port = line.rsplit(':').next().unwrap().split('/').next().unwrap();
    (process, format!("http://127.0.0.1:{port}"))
}

pub fn http(method: &str, url: &str, headers: &[(&str, &str)], body: &str) -> (u16, String) {
    let request = headers
        .iter()
        .fold(ureq::http::Request::builder().method(method).uri(url), |request, (name, value)| {
            request.header(*name, *value)
        });
    let agent = ureq::Agent::new_with_config(
        ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build(),
    );
    let mut response = if body.is_empty() {
        agent.run(request.body(()).unwrap())
    } else {
        agent.run(request.body(body).unwrap())
    }
    .unwrap();
    (response.status().as_u16(), response.body_mut().read_to_string().unwrap())
}
