//! Headless Chromium, driven as a reader would through its debugging pipe.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::campaign::wait_for;

pub struct Browser {
    chromium: Child,
    answers: BufReader<ChildStdout>,
    session: Option<Value>,
    calls: u64,
    _profile: TempDir,
}

impl Browser {
    /// Every page that it opens first runs `page.js`.
    pub fn start() -> Browser {
        let profile = tempfile::tempdir().unwrap();
        let mut command = Command::new("sh");
        // Chromium reads commands from descriptor 3 and answers on 4.
        command.args(["-c", r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"]);
        command.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
        command.args([
            "--disable-background-networking",
            "--disable-component-update",
            "--remote-debugging-pipe",
        ]);
        // Chromium's sandbox does not start as root.
        command.args((profile.path().metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        let mut chromium = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(chromium.stdout.take().unwrap());
        let mut browser = Browser { chromium, answers, session: None, calls: 0, _profile: profile };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let mut attached = browser.call("Target.attachToTarget", json!({"targetId": tab, "flatten": true}));
        browser.session = Some(attached["sessionId"].take());
        browser.call("Page.enable", json!({}));
        browser.call("Page.addScriptToEvaluateOnNewDocument", json!({"source": include_str!("page.js")}));
        browser.resize(1200, 900);
        browser
    }

    /// The result is null if the call failed, as one does while the page is being replaced.
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        const MISSING: &str = "this test needs Chromium (Debian: chromium)";
        self.calls += 1;
        let mut message = json!({"id": self.calls, "method": method, "params": params});
        self.session.iter().for_each(|session| message["sessionId"] = session.clone());
        self.chromium.stdin.as_mut().unwrap().write_all(format!("{message}\0").as_bytes()).expect(MISSING);
        loop {
            let mut bytes = Vec::new();
            self.answers.read_until(0, &mut bytes).unwrap();
            let mut answer: Value = serde_json::from_slice(bytes.strip_suffix(&[0]).expect(MISSING)).unwrap();
            if answer["id"] == self.calls {
                return answer["result"].take();
            }
        }
    }

    pub fn eval(&mut self, expression: &str) -> Value {
        let params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut evaluated = self.call("Runtime.evaluate", params);
        assert!(evaluated.get("exceptionDetails").is_none(), "{expression}: {evaluated}");
        evaluated.pointer_mut("/result/value").map(Value::take).unwrap_or_default()
    }

    pub fn wait_until(&mut self, condition: &str) {
        wait_for(condition, || (self.eval(condition) == true).then_some(()));
    }

    pub fn open(&mut self, page: &Path) {
        self.eval("window.isOld = true");
        self.call("Page.navigate", json!({"url": format!("file://{}", page.display())}));
        self.wait_for_new_document();
    }

    /// Runs a script that must lead to a new document, and waits for that.
    pub fn load_by(&mut self, script: &str) {
        self.eval(&format!("window.isOld = true; {script}"));
        self.wait_for_new_document();
    }

    fn wait_for_new_document(&mut self) {
        self.wait_until("!window.isOld && document.readyState === 'complete'");
        self.eval("drawn()");
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        let metrics = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    pub fn press(&mut self, letters: &str) {
        for letter in letters.chars() {
            self.call("Input.dispatchKeyEvent", json!({"type": "keyDown", "text": letter}));
            self.call("Input.dispatchKeyEvent", json!({"type": "keyUp"}));
        }
    }
}

impl Drop for Browser {
    /// Chromium ends, with all its processes, when its pipe closes, as `wait` makes it.
    fn drop(&mut self) {
        let _ = self.chromium.wait();
    }
}
