//! A device that a test plays over HTTP, to say what no real one would, and when.

use serde_json::{Value, json};

use super::text;
use crate::board::board_with;
use crate::board::http::Api;
use crate::machine::Machine;

pub const WHERE: [&str; 6] = ["--device", "box", "--harness", "codex", "--project", "/work"];

pub struct Played(pub Api);

/// A board with `lead` and `other` on it, and the device `box`.
pub fn scene() -> (Machine, Played) {
    let machine = board_with(&["lead", "other"]);
    let device = Played::enrol(&Api::person(&machine), "box");
    (machine, device)
}

/// The arguments of a `dispatch new` to the device `box`.
pub fn new<'a>(rest: &[&'a str]) -> Vec<&'a str> {
    [&["dispatch", "new"], &WHERE[..], rest].concat()
}

pub fn facts(native_id: &str) -> Value {
    json!({
        "harness": "codex", "native_id": native_id, "folder": "/work", "active_at": "2026-01-02T03:04:05Z",
        "state": "unknown", "attended": false, "gone": false,
    })
}

pub fn progress(step: u32, state: &str, more: Value) -> Value {
    let mut progress = json!({"claim": "ours", "step": step, "state": state, "seated": false, "looks": 0});
    progress.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    progress
}

pub fn replied(order: &Value, step: u32) -> Value {
    let native_id = format!("native-{}", text(&order["id"]));
    progress(step, "replied", json!({"native_id": native_id, "created": "seen", "replied": "heard", "reply": "Done."}))
}

impl Played {
    pub fn enrol(person: &Api, name: &str) -> Played {
        let device = Played(person.bearing(text(&person.ok("POST", "/v1/devices", json!({"name": name}))["secret"])));
        device.list(&[]);
        device
    }

    pub fn list(&self, sessions: &[Value]) {
        self.0.ok("POST", "/v1/device/report", json!({"sessions": sessions}));
    }

    pub fn orders(&self) -> Vec<Value> {
        self.0.ok("POST", "/v1/device/work", json!({}))["orders"].as_array().unwrap().clone()
    }

    #[track_caller]
    pub fn newest(&self) -> Value {
        self.orders().pop().expect("the device has work")
    }

    pub fn route(order: &Value) -> String {
        format!("/v1/device/dispatches/{}/{}", text(&order["id"]), text(&order["mark"]))
    }

    #[track_caller]
    pub fn report(&self, order: &Value, progress: Value) -> Value {
        self.0.ok("PUT", &Played::route(order), progress)
    }

    /// Reports that the newest dispatch has replied.
    #[track_caller]
    pub fn finish(&self) {
        let order = self.newest();
        self.report(&order, replied(&order, 9));
    }
}
