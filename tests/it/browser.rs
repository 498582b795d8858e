//! The page in headless Chromium, driven over WebDriver.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::server::{Process, http, serve};
use crate::support::*;
use crate::web::HOSTILE_TITLE;

struct Browser {
    url: String,
    _driver: Process,
}

impl Browser {
    fn open(repo: &Repo, page: &str) -> Self {
        let mut driver = Process(
            Command::new("chromedriver")
                .arg("--port=0")
                .stdout(Stdio::piped())
                .spawn()
                .expect("install chromium and chromium-driver"),
        );
        let mut lines = BufReader::new(driver.0.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port = lines
            .find_map(|line| {
                Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned())
            })
            .unwrap();
        let mut arguments = vec![
            "--headless", "--disable-gpu", "--disable-quic", "--disable-background-networking",
            "--disable-component-update", "--window-size=1400,900",
        ];
        // Chromium will not start its sandbox as root.
        arguments.extend((repo.dir.metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
        let mut browser = Self { url: format!("http://127.0.0.1:{port}/session"), _driver: driver };
        let capabilities = json!({"alwaysMatch": {"timeouts": {"implicit": 60_000}, "goog:chromeOptions": {"args": arguments}}});
        browser.url = format!(
            "{}/{}",
            browser.url,
            browser.post("", &json!({"capabilities": capabilities}))["sessionId"].as_str().unwrap()
        );
        browser.post("/url", &json!({"url": page}));
        browser
    }

    #[track_caller]
    fn post(&self, path: &str, body: &Value) -> Value {
        let (status, reply) = http("POST", &format!("{}{path}", self.url), &[], &body.to_string());
        assert_eq!(status, 200, "{body}: {reply}");
        serde_json::from_str::<Value>(&reply).unwrap()["value"].take()
    }

    /// Waits until the page has such an element.
    #[track_caller]
    fn find(&self, selector: &str) -> String {
        let using = if selector.starts_with("//") { "xpath" } else { "css selector" };
        let element = self.post("/element", &json!({"using": using, "value": selector}));
        format!("/element/{}", element.as_object().unwrap().values().next().unwrap().as_str().unwrap())
    }

    #[track_caller]
    fn click(&self, selector: &str) {
        self.post(&format!("{}/click", self.find(selector)), &json!({}));
    }

    fn keys(&self, selector: &str, text: &str) {
        self.post(&format!("{}/value", self.find(selector)), &json!({"text": text}));
    }

    fn texts(&self, selector: &str) -> Value {
        self.post("/execute/sync", &json!({"script": "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", "args": [selector]}))
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        http("DELETE", &self.url, &[], "");
    }
}

#[test]
#[ignore = "needs Chromium: scripts/test"]
fn a_stale_node_lights_its_path_and_a_supersession_turns_another() {
    let repo = Repo::with_stale_decision();
    repo.record("DEC-6", &format!("title: {}\ndepends_on: ADR-2", json!(HOSTILE_TITLE)))
        .write("a.js", "// DEC-5\n")
        .commit("More");
    let (_server, url) = serve(&repo, &["serve"], "127.0.0.1");
    let browser = Browser::open(&repo, &url);

    browser.click(".node.stale[data-id='DEC-5']");
    assert_eq!(browser.texts(".node.lit .id"), json!(["ADR-1", "DEC-5", "F-poll"]));
    assert_has(&browser.texts("#panel").to_string(), &[SUPERSEDED, "superseded by ADR-2", "a.js:1"]);

    browser.click(".node[data-id='ADR-2']");
    browser.click("#what-if");
    assert_eq!(browser.texts(".node.falls .id"), json!(["ADR-2", "DEC-6"]));
    browser.click(".node[data-id='DEC-6']");
    browser.find(".node.valid.selected[data-id='DEC-6']");
    repo.record("ADR-3", "supersedes: ADR-2").commit("Supersede again");
    browser.find(".node.stale.selected[data-id='DEC-6']");
    assert_eq!(
        (browser.texts("img"), browser.texts("#panel h2")),
        (json!([]), json!([format!("DEC-6 {HOSTILE_TITLE}")]))
    );

    browser.keys("#verify-id", "DEC-404\n");
    browser.find("//aside//*[contains(text(), 'BLOCKED_UNKNOWN_DECISION')]");
}

#[test]
#[ignore = "needs Chromium: scripts/test"]
fn the_exported_page_works_with_no_server() {
    let repo = Repo::with_stale_decision();
    repo.record("ADR-3", "title: Backups").run(0, &["graph", "-o", "graph.html"]);
    let browser = Browser::open(&repo, &format!("file://{}/graph.html", repo.dir.display()));
    assert_eq!(browser.texts("#panel b"), json!(["DEC-5", "ADR-3"]));
    browser.keys("body", "n");
    assert_eq!(browser.texts(".selected .id"), json!(["DEC-5"]));
    browser.keys("#search", "backup");
    assert_eq!(browser.texts("#panel b"), json!(["ADR-3"]));
}

#[test]
#[ignore = "needs Chromium: scripts/test"]
fn the_demo_steps_through_its_acts() {
    let repo = Repo::new();
    let (_server, url) = serve(&repo, &["demo", "--serve"], "127.0.0.1");
    let browser = Browser::open(&repo, &url);
    for (act, state) in (1..).zip(["valid", "stale", "stale", "retired"]) {
        browser.click(&format!("//button[contains(text(), 'Play act {act}')]"));
        browser.find(&format!("//h2[starts-with(text(), 'Act {act}.')]"));
        browser.find(&format!(".node.{state}[data-id='DEC-102']"));
        assert_has(&browser.texts("#demo pre").to_string(), &[if act == 3 { SUPERSEDED } else { "passed" }]);
    }
}
